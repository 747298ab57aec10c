package sqltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// valueType is the type of a generated value. None is floating, so that sums do not depend on their order.
type valueType int

const (
	integer valueType = iota
	money
	text
	valueTypes
)

type column struct {
	name      string
	valueType valueType
}

// query is a SELECT that raises no error, and whose rows do not depend on how it is run.
type query struct {
	sql     string
	columns []column
}

// generator makes random queries over the views that tables defines.
type generator struct {
	*rand.Rand
	large bool // thousands of rows instead of dozens, and so fewer partners for each
	names int
}

var tableTypes = []valueType{integer, integer, money, text}

const tableCount = 4

// tables returns the statements that define t0, t1, ...: rows with NULLs, repeated keys, and one key
// that is far more common than the rest.
func (g *generator) tables() (statements []string) {
	rows, spread := pick(g, 10, 50, 50), 1
	if g.large {
		rows, spread = 4000, 100
	}
	for table := range tableCount {
		count := 1 + g.IntN(rows)
		draw := func(values int) string {
			return fmt.Sprintf("nullif(pmod(hash(id, %d), %d), 3)", g.IntN(1000), values)
		}
		columns := []string{
			fmt.Sprintf("CAST(if(id %% %d = 0, 1, %s) AS BIGINT) AS c0", 4*spread, draw(count/2+5)),
			fmt.Sprintf("CAST(%s AS BIGINT) AS c1", draw(7*spread)),
			fmt.Sprintf("CAST(%s / 4 AS DECIMAL(9, 2)) AS c2", draw(40*spread)),
			fmt.Sprintf("repeat(conv(10 + %s, 10, 36), 1 + CAST(id %% 2 AS INT) * 12) AS c3", draw(6*spread)),
		}
		rows := fmt.Sprintf("SELECT %s FROM range(0, %d, 1, %d)", strings.Join(columns, ", "), count, 1+g.IntN(4))
		statements = append(statements, fmt.Sprintf("CREATE OR REPLACE TEMP VIEW t%d AS %s", table, rows))
	}
	return statements
}

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("x", g.names)
}

func names(columns []column) string {
	list := make([]string, len(columns))
	for i, col := range columns {
		list[i] = col.name
	}
	return strings.Join(list, ", ")
}

func (q query) from() string { return "(" + q.sql + ")" }

// item is one value of a select list.
type item struct {
	sql       string
	valueType valueType
}

func (g *generator) selecting(items []item, rest string, args ...any) query {
	var q query
	var list []string
	for _, it := range items {
		col := column{g.name(), it.valueType}
		q.columns = append(q.columns, col)
		list = append(list, it.sql+" AS "+col.name)
	}
	q.sql = "SELECT " + strings.Join(list, ", ") + " " + fmt.Sprintf(rest, args...)
	return q
}

// some returns a few of the columns.
func (g *generator) some(columns []column) (items []item) {
	for _, i := range g.Perm(len(columns))[:1+g.IntN(min(len(columns), 4))] {
		items = append(items, item{columns[i].name, columns[i].valueType})
	}
	return items
}

func (g *generator) query(depth int) query {
	if depth == 0 {
		items := make([]item, len(tableTypes))
		for i, s := range tableTypes {
			items[i] = item{fmt.Sprint("c", i), s}
		}
		return g.selecting(items, "FROM t%d", g.IntN(tableCount))
	}
	step := pick(g,
		g.project, g.filter, g.filter, g.join, g.join, g.join,
		g.aggregate, g.aggregate, g.window, g.setOperation, g.limit, g.explode)
	return step(g.query(depth-1), g.IntN(depth))
}

func (g *generator) project(in query, _ int) query {
	items := g.some(in.columns)
	for range 1 + g.IntN(2) {
		s := valueType(g.IntN(int(valueTypes)))
		items = append(items, item{g.value(in.columns, s, 2), s})
	}
	if g.IntN(3) == 0 {
		items = append(items, item{g.scalarSubquery(in.columns), integer})
	}
	return g.selecting(items, "FROM %s", in.from())
}

func (g *generator) filter(in query, depth int) query {
	cond := g.condition(in.columns, 2)
	if g.IntN(2) == 0 {
		cond = pick(g, "", "", cond+" AND ", cond+" OR ") + g.subqueryCondition(in.columns, min(depth, 1))
	}
	return query{fmt.Sprintf("SELECT * FROM %s WHERE %s", in.from(), cond), in.columns}
}

func (g *generator) join(left query, depth int) query {
	right := g.query(depth)
	kind := pick(g, "INNER", "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")
	both := slices.Concat(left.columns, right.columns)
	cond := g.link(left.columns, right.columns)
	if g.IntN(2) == 0 {
		cond += " AND " + pick(g, g.link(left.columns, right.columns), g.condition(both, 1))
	}
	if kind == "SEMI" || kind == "ANTI" {
		both = left.columns
	}
	alias := g.name()
	hint := pick(g, "", "", "", "BROADCAST", "MERGE", "SHUFFLE_HASH", "SHUFFLE_REPLICATE_NL")
	items := slices.Concat(g.some(left.columns), g.some(both))
	q := g.selecting(items, "FROM %s %s JOIN %s %s ON %s", left.from(), kind, right.from(), alias, cond)
	if hint != "" {
		q.sql = strings.Replace(q.sql, "SELECT", fmt.Sprintf("SELECT /*+ %s(%s) */", hint, alias), 1)
	}
	return q
}

// link compares a value of each side, mostly for equality.
func (g *generator) link(left, right []column) string {
	col := pick(g, right...)
	if g.IntN(2) == 0 {
		col = right[0]
	}
	operator := pick(g, " = ", " = ", " = ", " = ", " = ", " <=> ", " < ")
	if g.large {
		operator = " = "
	}
	return g.value(left, col.valueType, g.IntN(5)/4) + operator + col.name
}

func (g *generator) aggregateCall(columns []column, distinct bool) item {
	s := valueType(g.IntN(int(valueTypes)))
	arg := g.value(columns, s, g.IntN(2))
	name := pick(g, "min", "max", "count", "sum")
	if name == "count" || (name == "sum" && s == text) {
		name, s = "count", integer
	}
	if g.IntN(5) == 0 {
		arg = "CASE WHEN " + g.condition(columns, 0) + " THEN " + arg + " END"
	}
	if distinct && g.IntN(4) == 0 {
		arg = "DISTINCT " + arg
	}
	return item{name + "(" + arg + ")", s}
}

func (g *generator) aggregate(in query, _ int) query {
	keys := g.some(in.columns)
	keys = keys[:g.IntN(min(len(keys), 2)+1)]
	var list []string
	for _, key := range keys {
		list = append(list, key.sql)
	}
	items, groupBy := keys, ""
	if len(keys) > 0 {
		grouping := pick(g, "%s", "%s", "%s", "ROLLUP (%s)", "CUBE (%s)")
		groupBy = "GROUP BY " + fmt.Sprintf(grouping, strings.Join(list, ", "))
	}
	for range 1 + g.IntN(3) {
		call := g.aggregateCall(in.columns, true)
		if g.IntN(5) == 0 {
			call.sql += " FILTER (WHERE " + g.condition(in.columns, 0) + ")"
		}
		items = append(items, call)
	}
	return g.selecting(items, "FROM %s %s", in.from(), groupBy)
}

func (g *generator) window(in query, _ int) query {
	partition := pick(g, "", "PARTITION BY "+pick(g, in.columns...).name+" ")
	direction := pick(g, "", " DESC", " NULLS LAST")
	loose := partition + "ORDER BY " + pick(g, in.columns...).name + direction
	total := loose + ", " + names(in.columns) // only equal rows are tied
	col := pick(g, in.columns...)
	frame := fmt.Sprintf(" BETWEEN %s AND %s",
		pick(g, "UNBOUNDED PRECEDING", "2 PRECEDING", "CURRENT ROW"), pick(g, "CURRENT ROW", "1 FOLLOWING", "UNBOUNDED FOLLOWING"))
	aggregate := g.aggregateCall(in.columns, false)
	over := func(call item, spec string) item { return item{call.sql + " OVER (" + spec + ")", call.valueType} }
	offset := pick(g, "lag(%s)", "lead(%s, 2)", "lag(%s) IGNORE NULLS", "nth_value(%s, 2)")
	call := pick(g,
		over(item{pick(g, "rank()", "dense_rank()"), integer}, loose),
		over(item{pick(g, "row_number()", "ntile(3)"), integer}, total),
		over(item{fmt.Sprintf(offset, col.name), col.valueType}, total),
		over(aggregate, pick(g, partition, loose)),
		over(aggregate, total+" ROWS"+frame),
		over(aggregate, partition+"ORDER BY "+g.value(in.columns, integer, 0)+" + 0"+direction+" RANGE"+frame))
	q := g.selecting(append([]item{call}, g.some(in.columns)...), "FROM %s", in.from())
	if call.valueType == integer && g.IntN(2) == 0 {
		q.sql = fmt.Sprintf("SELECT * FROM %s WHERE %s %s %d", q.from(), q.columns[0].name, pick(g, "<", "<=", "="), g.IntN(4))
	}
	return q
}

func (g *generator) setOperation(left query, depth int) query {
	right := g.query(depth)
	var items []item
	for _, col := range left.columns {
		items = append(items, item{g.value(right.columns, col.valueType, 0), col.valueType})
	}
	operator := pick(g, "UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL")
	return query{fmt.Sprintf("%s %s %s", left.from(), operator, g.selecting(items, "FROM %s", right.from()).from()), left.columns}
}

func (g *generator) limit(in query, _ int) query {
	order := pick(g, in.columns...).name + pick(g, "", " DESC") + ", " + names(in.columns)
	return query{fmt.Sprintf("SELECT * FROM %s ORDER BY %s LIMIT %d%s", in.from(), order, g.IntN(30), pick(g, "", " OFFSET 2")), in.columns}
}

func (g *generator) explode(in query, _ int) query {
	list := fmt.Sprintf("array_compact(array(%s, %s))", g.value(in.columns, integer, 0), g.value(in.columns, integer, 1))
	items := append(g.some(in.columns), item{pick(g, "explode", "explode_outer") + "(" + list + ")", integer})
	return g.selecting(items, "FROM %s", in.from())
}

func (g *generator) correlated(outer []column, depth int) (inner query, rest string) {
	inner = g.query(depth)
	cond := pick(g, g.link(outer, inner.columns), g.link(outer, inner.columns), g.condition(inner.columns, 0))
	if g.IntN(3) == 0 {
		cond += pick(g, " AND ", " AND ", " OR ") + g.condition(slices.Concat(outer, inner.columns), 0)
	}
	return inner, fmt.Sprintf("FROM %s WHERE %s", inner.from(), cond)
}

func (g *generator) scalarSubquery(outer []column) string {
	inner, rest := g.correlated(outer, g.IntN(2))
	return fmt.Sprintf("(SELECT %s(%s) %s)", pick(g, "count", "sum", "max"), g.value(inner.columns, integer, 0), rest)
}

func (g *generator) subqueryCondition(outer []column, depth int) string {
	inner, rest := g.correlated(outer, depth)
	col := pick(g, inner.columns...)
	return pick(g,
		fmt.Sprintf("%sEXISTS (SELECT 1 %s)", pick(g, "", "NOT "), rest),
		fmt.Sprintf("%s %sIN (SELECT %s %s)", g.value(outer, col.valueType, 0), pick(g, "", "NOT "), col.name, rest),
		g.value(outer, integer, 0)+pick(g, " = ", " < ", " >= ")+g.scalarSubquery(outer))
}

func (g *generator) literal(s valueType) string {
	switch s {
	case integer:
		return fmt.Sprint(g.IntN(7), "L")
	case money:
		return fmt.Sprintf("%d.%s", g.IntN(9), pick(g, "00", "25"))
	default:
		return pick(g, "'A'", "'B'", "'E'", "''")
	}
}

func (g *generator) value(columns []column, s valueType, depth int) string {
	if depth == 0 {
		fitting := slices.DeleteFunc(slices.Clone(columns), func(col column) bool { return col.valueType != s })
		if len(fitting) == 0 || g.IntN(15) == 0 {
			return g.literal(s)
		}
		return pick(g, fitting...).name
	}
	x, y := g.value(columns, s, depth-1), g.value(columns, s, g.IntN(depth))
	var operation string
	switch s {
	case integer:
		operation = pick(g, "(%s + %s)", "(%s - %s)", "(%s %% 5 * %s)")
	case money:
		operation = "(%s + %s)"
	default:
		operation = "left(concat(%s, %s), 14)"
	}
	return fmt.Sprintf(pick(g, operation, operation, "coalesce(%s, %s)", "nullif(%s, %s)", "greatest(%s, %s)",
		"CASE WHEN "+strings.ReplaceAll(g.condition(columns, 0), "%", "%%")+" THEN %s ELSE %s END"), x, y)
}

func (g *generator) condition(columns []column, depth int) string {
	if depth > 0 && g.IntN(2) == 0 {
		connective := pick(g, "(%s AND %s)", "(%s OR %s)", "(%s OR %s)", "NOT (%s AND %s)")
		return fmt.Sprintf(connective, g.condition(columns, depth-1), g.condition(columns, depth-1))
	}
	s := pick(g, columns...).valueType
	operator := pick(g, " = ", " <> ", " <> ", " < ", " <= ", " > ", " >= ", " <=> ")
	return g.value(columns, s, min(depth, g.IntN(2))) + pick(g,
		operator+g.literal(s), operator+g.literal(s), operator+g.value(columns, s, 0),
		pick(g, " IS NULL", " IS NOT NULL"),
		fmt.Sprintf(" %sIN (%s, %s)", pick(g, "", "NOT "), g.literal(s), pick(g, g.literal(s), g.literal(s), "NULL")))
}
