package simulation

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
)

// workload is the table of a history, and how its statements reach it.
type workload struct {
	random *rand.Rand
	root   string
	format string
	named  bool // in the catalog, or else by its path
	drops  bool
	writes int // so far
}

// statement is something that a process may do to the table.
type statement struct {
	text    string
	command ast.Statement
	apply   func(state) (state, bool)
	deletes bool // files, so that a read beside it may fail
}

var tableNames = [names]string{"t", "u"}

func (w *workload) path() string { return w.root + "/warehouse/t" }

func isDataFile(path string) bool { return strings.Contains(path, "/part-") }

func parse(text string) ast.Statement {
	parsed, err := sqlparse.Statement(text, conf.Conf{}, sqlparse.Params{})
	if err != nil {
		panic(err)
	}
	return parsed
}

func parseQuery(text string) ast.Relation { return parse(text).(*ast.Query).Relation }

// batch is the rows of one write.
type batch struct {
	table
	query string
}

// nextBatch has rows in at least two partitions, so that half of it can be told from all.
func (w *workload) nextBatch(column string) batch {
	w.writes++
	b := batch{table: table{exists: true, column: column}}
	leftOut := w.random.IntN(partitions + 1)
	var rows []string
	for partition := range partitions {
		if partition != leftOut {
			b.writes[partition] = 1 << w.writes
			rows = append(rows, fmt.Sprintf("(%d, %d)", w.writes, partition))
		}
	}
	b.query = fmt.Sprintf("SELECT * FROM VALUES %s AS batch(%s, p)", strings.Join(rows, ", "), column)
	return b
}

func (b batch) appendedTo(t table) table {
	for partition := range partitions {
		t.writes[partition] |= b.writes[partition]
	}
	return t
}

func (b batch) overwritingItsPartitionsOf(t table) table {
	for partition, writes := range b.writes {
		if writes != 0 {
			t.writes[partition] = writes
		}
	}
	return t
}

// onTable makes the effect of a statement on the table of one name.
func onTable(name int, apply func(table) (table, bool)) func(state) (state, bool) {
	return func(s state) (_ state, possible bool) {
		s[name], possible = apply(s[name])
		return s, possible
	}
}

// save writes as DataFrameWriter does, by save or by saveAsTable.
func (w *workload) save(mode ast.SaveMode, b batch, options map[string]string, apply func(table) (table, bool)) statement {
	layout := ast.Layout{Format: w.format, PartitionBy: []string{"p"}, Options: options}
	modes := map[ast.SaveMode]string{ast.ErrorIfExists: "create", ast.Append: "append", ast.Overwrite: "overwrite"}
	s := statement{text: fmt.Sprint(modes[mode], " ", options, " ", b.table), apply: onTable(0, apply), deletes: mode == ast.Overwrite}
	if w.named {
		s.command = &ast.CreateTable{Layout: layout, Name: tableNames[:1], Mode: mode, Query: parseQuery(b.query), SaveAsTable: true}
	} else {
		s.command = &ast.Save{Layout: layout, Path: w.path(), Mode: mode, Query: parseQuery(b.query)}
	}
	return s
}

func (w *workload) create() statement {
	b := w.nextBatch("a")
	return w.save(ast.ErrorIfExists, b, nil, func(t table) (table, bool) { return b.table, !t.exists })
}

func (w *workload) appendRows(column string) statement {
	b := w.nextBatch(column)
	return w.save(ast.Append, b, nil, func(t table) (table, bool) {
		if !t.exists {
			return b.table, true
		}
		return b.appendedTo(t), t.column == column
	})
}

// overwrite may give a table of the catalog other columns.
func (w *workload) overwrite() statement {
	b := w.nextBatch("a")
	options := map[string]string{}
	if w.named && w.random.IntN(2) == 0 {
		b = w.nextBatch("b")
	}
	if w.format == "delta" {
		options["overwriteSchema"] = "true"
	}
	return w.save(ast.Overwrite, b, options, func(table) (table, bool) { return b.table, true })
}

func (w *workload) overwritePartitions() statement {
	b := w.nextBatch("a")
	if w.named {
		return statement{
			text: fmt.Sprint("overwritePartitions ", b.table), deletes: true,
			command: &ast.Insert{Table: tableNames[:1], Overwrite: true, Dynamic: true, Query: parseQuery(b.query)},
			apply:   onTable(0, func(t table) (table, bool) { return b.overwritingItsPartitionsOf(t), t.exists }),
		}
	}
	return w.save(ast.Overwrite, b, map[string]string{"partitionOverwriteMode": "dynamic"}, func(t table) (table, bool) {
		t.exists, t.column = true, b.column
		return b.overwritingItsPartitionsOf(t), true
	})
}

// sql is a statement that needs the table to exist.
func sql(text string, deletes bool, apply func(table) table) statement {
	ifExists := func(t table) (table, bool) { return apply(t), t.exists }
	return statement{text: text, command: parse(text), deletes: deletes, apply: onTable(0, ifExists)}
}

func (w *workload) insert() statement {
	b := w.nextBatch("a")
	return sql("INSERT INTO t "+b.query, false, b.appendedTo)
}

func (w *workload) insertOverwrite() statement {
	b := w.nextBatch("a")
	return sql("INSERT OVERWRITE t "+b.query, true, func(t table) table {
		t.writes = b.writes
		return t
	})
}

func (w *workload) createEmpty() statement {
	text := fmt.Sprintf("CREATE TABLE t (a INT, p INT) USING %s PARTITIONED BY (p)", w.format)
	apply := func(t table) (table, bool) { return table{exists: true, column: "a"}, !t.exists }
	return statement{text: text, command: parse(text), apply: onTable(0, apply)}
}

func (w *workload) truncate() statement {
	return sql("TRUNCATE TABLE t", true, func(t table) table { return table{exists: true, column: t.column} })
}

func (w *workload) dropPartition() statement {
	partition := w.random.IntN(partitions)
	return sql(fmt.Sprintf("ALTER TABLE t DROP IF EXISTS PARTITION (p = %d)", partition), true, func(t table) table {
		t.writes[partition] = 0
		return t
	})
}

func (w *workload) drop() statement {
	return sql("DROP TABLE t", true, func(table) table { return table{} })
}

func (w *workload) rename() statement {
	from := pick(w.random, 0, 0, 1) // Only a rename makes the second table, so most of the time it is missing.
	to := 1 - from
	text := fmt.Sprintf("ALTER TABLE %s RENAME TO %s", tableNames[from], tableNames[to])
	return statement{text: text, command: parse(text), deletes: true, apply: func(s state) (state, bool) {
		possible := s[from].exists && !s[to].exists
		s[to], s[from] = s[from], table{}
		return s, possible
	}}
}

// next returns a random statement that changes the table.
func (w *workload) next() statement {
	appendRows := func() statement { return w.appendRows("a") }
	kinds := []func() statement{w.create, appendRows, appendRows, appendRows, w.overwrite, w.overwritePartitions}
	if w.named {
		kinds = append(kinds, w.insert, w.insertOverwrite, w.createEmpty, w.truncate)
	}
	if w.named && w.format != "delta" {
		kinds = append(kinds, w.dropPartition)
	}
	if w.drops {
		kinds = append(kinds, w.drop, w.drop)
	}
	if w.drops && w.root == diskRoot {
		kinds = append(kinds, w.rename, w.rename, w.rename)
	}
	return pick(w.random, kinds...)()
}

// query returns a way to read all of a table.
func (w *workload) query(name int, byGlob bool) ast.Relation {
	switch {
	case w.named:
		return &ast.Table{Name: tableNames[name : name+1]}
	case byGlob && w.format != "delta":
		return &ast.Read{Format: w.format, Paths: []string{w.path() + "/p=*"}, Options: map[string]string{"basePath": w.path()}}
	}
	return &ast.Read{Format: w.format, Paths: []string{w.path()}}
}
