package connector

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/sqlparse"
	"vonk/internal/engine/table"
)

// providers has the built-in ones.
var providers Registry

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func schemaOf(ddl string) *types.Type { return must(sqlparse.Schema(ddl, conf.Conf{})) }

func newTask() *table.Task {
	return &table.Task{Context: &kernel.Context{Context: context.Background(), Arena: new(vector.Arena)}, BatchSize: 100}
}

// place is a table of rows with an id and a part, unless it has a schema of its own.
type place struct {
	format, path string
	schema       string
	partitionBy  []string
	options      option.Map
}

// with returns the place with one more option.
func (p place) with(name, value string) place {
	p.options = maps.Collect(maps.All(p.options))
	p.options[name] = value
	return p
}

func (p place) spec(mode table.SaveMode) table.WriteSpec {
	if p.schema == "" {
		p.schema = "id int, part string"
	}
	return table.WriteSpec{
		Format:      p.format,
		Path:        p.path,
		Mode:        mode,
		Options:     p.options,
		Schema:      schemaOf(p.schema),
		PartitionBy: p.partitionBy,
		Session:     noSession{},
	}
}

// noSession serves writes that have no conditions.
type noSession struct{ table.Session }

func (noSession) Report(_, _ string) {}

// rowsOf makes a row of each word, such as 1a, of a digit for its id and then its part.
func rowsOf(words string) (rows [][]any) {
	for word := range strings.FieldsSeq(words) {
		rows = append(rows, []any{int32(word[0] - '0'), word[1:]})
	}
	return rows
}

// stage does all of a write but its commit. The write is nil if there is nothing to do.
func stage(spec table.WriteSpec, rows [][]any) (table.Write, error) {
	sink, err := providers.Sink(context.Background(), spec)
	if err != nil {
		return nil, err
	}
	write, err := sink.Begin(context.Background())
	if write == nil || err != nil {
		return nil, err
	}
	batch := vector.NewBatch(nil, spec.Schema.Children(), len(rows))
	for _, row := range rows {
		for col, value := range row {
			batch.Cols[col].AppendValue(value)
		}
		batch.Len++
	}
	w := must(write.Open(newTask()))
	if err := errors.Join(w.Write(batch), w.Close()); err != nil {
		write.Abort()
		return nil, err
	}
	return write, nil
}

func commit(write table.Write, err error) error {
	if write == nil {
		return err
	}
	if err = write.Commit(context.Background()); err != nil {
		write.Abort()
	}
	return err
}

func (p place) write(mode table.SaveMode, words string) error {
	return commit(stage(p.spec(mode), rowsOf(words)))
}

func (p place) open() (table.Table, error) {
	return providers.Open(context.Background(), table.Ref{Format: p.format, Paths: []string{p.path}, Options: p.options})
}

// read returns the sorted rows that a scan gives, each as its values run together, or else the error's condition.
func (p place) read(filters ...table.Filter) string {
	opened, err := p.open()
	if err != nil {
		return sparkerr.Condition(err)
	}
	var words []string
	scan := must(opened.Scan(context.Background(), table.Request{Schema: opened.Schema(), Filters: filters}))
	for partition := range scan.Partitions {
		found, err := readPartition(scan, partition, opened.Schema())
		if err != nil {
			return sparkerr.Condition(err)
		}
		words = append(words, found...)
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func readPartition(scan *table.Scan, partition int, schema *types.Type) (words []string, err error) {
	r := must(scan.Open(newTask(), partition))
	defer func() { err = errors.Join(err, r.Close()) }()
	for {
		n, err := r.Next()
		if n == 0 {
			return words, err
		}
		batch := make([]string, n)
		for col := range schema.Fields {
			v, err := r.Column(col, nil)
			if err != nil {
				return nil, err
			}
			for row := range batch {
				batch[row] += fmt.Sprint(v.Value(row))
			}
		}
		words = append(words, batch...)
	}
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// fails checks an error's condition; the empty one stands for success.
func fails(t *testing.T, err error, condition string) {
	t.Helper()
	if sparkerr.Condition(err) != condition || (err == nil) != (condition == "") {
		t.Fatalf("got %v, want the condition %q", err, condition)
	}
}
