package exec_test

import (
	"slices"
	"testing"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec/exectest"
	"vonk/internal/engine/run/exec/narrow"
)

const everyLayout = "b BOOLEAN, y TINYINT, i INT, l BIGINT, f FLOAT, d DOUBLE, p DECIMAL(9, 2), w DECIMAL(30, 4), s STRING, " +
	"a ARRAY<INT>, m MAP<STRING, INT>, r STRUCT<x: DOUBLE, tags: ARRAY<STRING>>"

// bind binds a query over the table t, which has the columns of everyLayout.
func bind(t *testing.T, query string) plan.Node {
	table := randomTable(t, vectortest.Rand(*seed), everyLayout, 160)
	return exectest.Bind(t, query, map[string]exectest.Table{"t": table})
}

// eachQuery runs a test for each query, in parallel.
func eachQuery(t *testing.T, queries []string, test func(t *testing.T, root plan.Node)) {
	for _, query := range queries {
		t.Run(query, func(t *testing.T) {
			t.Parallel()
			test(t, bind(t, query))
		})
	}
}

// likePlain returns the check that a plan always gives the rows that it gives when it runs in the plainest way.
func likePlain(t *testing.T, root plan.Node) check {
	want := plainRows(t, root)
	if len(want) == 0 {
		t.Fatal("the query gives no rows, and so tests nothing")
	}
	return check{root: root, operator: (*runner).run, want: want}
}

func TestNarrowOperators(t *testing.T) {
	eachQuery(t, []string{
		"SELECT i + l, d * 2, w + p, upper(s), r.x, m['a'], CASE WHEN b THEN a WHEN i > 3 THEN array(i) END, coalesce(w, p), 1 FROM t",
		"SELECT * FROM t WHERE (i > 2 AND s LIKE '%a%') OR w IS NULL OR NOT b",
		"SELECT * FROM t WHERE b",
		"SELECT s, explode(a) FROM t",
		"SELECT i, posexplode_outer(m) FROM t",
		"SELECT w, inline_outer(array(r, r)) FROM t",
		"SELECT * FROM (SELECT s, r, i, l, y FROM t) UNPIVOT INCLUDE NULLS (value FOR name IN (i, l, y))",
		"SELECT * FROM t TABLESAMPLE (40 PERCENT) REPEATABLE (7)",
		"SELECT * FROM t LIMIT 50 OFFSET 13",
	}, func(t *testing.T, root plan.Node) { likePlain(t, root).run(t) })
}

func TestSampleWithReplacement(t *testing.T) {
	likePlain(t, &plan.Sample{Child: bind(t, "SELECT * FROM t"), Upper: 2, WithReplacement: true, Seed: 7}).run(t)
}

func TestTail(t *testing.T) {
	all := bind(t, "SELECT * FROM t")
	rows := plainRows(t, all)
	check{root: &plan.Limit{Child: all, Count: 30, Tail: true}, operator: (*runner).run, want: rows[len(rows)-30:]}.run(t)
}

func TestProjectInLargeBatches(t *testing.T) {
	c := likePlain(t, bind(t, "SELECT r, w, concat(s, i) FROM t"))
	c.operator = projectInLargeBatches
	c.run(t)
}

// readingAhead is a user's function that gives its argument, but holds rows back until it has 40.
type readingAhead struct {
	emit kernel.Emit
	held *vector.Batch
}

func (s readingAhead) Push(args *vector.Batch) error {
	s.held.Append(args)
	if s.held.Len < 40 {
		return nil
	}
	return s.Flush()
}

func (s readingAhead) Flush() error {
	defer s.held.Reset()
	return s.emit(s.held)
}

func (s readingAhead) Finish() error { return s.Flush() }

func TestProjectStreamed(t *testing.T) {
	c := likePlain(t, bind(t, "SELECT r, w, s FROM t"))
	c.operator = func(r *runner, root plan.Node, emit kernel.Emit) error {
		node := root.(*plan.Project)
		start := func(_ *kernel.Context, emit kernel.Emit) (kernel.ScalarStream, error) {
			return readingAhead{emit, vector.NewBatch(nil, []*types.Type{types.String}, 0)}, nil
		}
		exprs := plan.ExprsOf(node.Items)
		exprs[2] = &plan.Call{Fn: &kernel.Scalar{Type: types.String, Stream: start}, Args: []plan.Expr{exprs[2]}}
		return narrow.ProjectStreamed(r.task, exprs, node.Child.Output(), r.input(node.Child), emit)
	}
	c.run(t)
}

func TestAggregates(t *testing.T) {
	const calls = "count(*), count(s), sum(l), sum(d), sum(w), avg(p), min(s), max(a), first(r), last(f, true), collect_list(y), " +
		"sum(i) FILTER (WHERE b)"
	var queries []string
	for _, keys := range []string{"i", "l * 1000000007", "s", "i, l", "s, i, b", "d, f", "w, p", "a, r", "ROLLUP (s, i)"} {
		queries = append(queries, "SELECT "+calls+" FROM t GROUP BY "+keys)
	}
	queries = append(queries, "SELECT "+calls+" FROM t", "SELECT median(l), max(s) FROM t GROUP BY b", "SELECT DISTINCT s, a, w FROM t")
	eachQuery(t, queries, func(t *testing.T, root plan.Node) {
		node := exectest.Find[*plan.Aggregate](t, root)
		c := likePlain(t, node)
		c.anyOrder = true
		c.mustSpill = len(c.want) > 50
		c.run(t)
		c.operator = twoPhaseAggregate
		c.run(t)
	})
}

func TestSortAndTopK(t *testing.T) {
	var queries []string
	for _, keys := range []string{
		"i", "l DESC", "s, d DESC NULLS FIRST", "b, y NULLS LAST, f", "w DESC, p", "a, r DESC", "concat(s, s, i)",
	} {
		queries = append(queries, "SELECT * FROM t ORDER BY "+keys)
	}
	eachQuery(t, queries, func(t *testing.T, root plan.Node) {
		node := exectest.Find[*plan.Sort](t, root)
		want := sortedByComparing(t, node)
		check{root: node, operator: (*runner).run, want: want, mustSpill: true}.run(t)
		check{root: &plan.Limit{Child: node, Count: 20}, operator: topK, want: want[:20]}.run(t)
	})
}

// sortedByComparing sorts stably with the standard library, as a reference.
func sortedByComparing(t *testing.T, node *plan.Sort) []string {
	rows := exectest.Find[*plan.Values](t, node).Rows
	keys := evaluate(t, plan.KeyExprs(node.Keys), node.Child.Output(), rows)
	order := vector.Sequence(nil, 0, rows.Len)
	slices.SortStableFunc(order, func(x, y int32) int {
		for i, key := range node.Keys {
			reversed := key.Descending
			if keys[i].IsNull(int(x)) || keys[i].IsNull(int(y)) {
				reversed = !key.NullsFirst
			}
			switch order := vector.Compare(keys[i], int(x), keys[i], int(y)); {
			case order != 0 && reversed:
				return -order
			case order != 0:
				return order
			}
		}
		return 0
	})
	return vectortest.Rows(rows.Select(nil, order))
}

func TestWindows(t *testing.T) {
	const (
		ranks      = "row_number() OVER v, rank() OVER v, dense_rank() OVER v, percent_rank() OVER v, cume_dist() OVER v, ntile(3) OVER v"
		offsets    = "lag(s) OVER v, lead(r, 9) OVER v, lag(w, 2, p) OVER v, lead(a) IGNORE NULLS OVER v, nth_value(d, 3) OVER v"
		aggregates = "count(s) OVER v, sum(l) OVER v, sum(w) OVER v, avg(d) OVER v, min(s) OVER v, max(p) OVER v, last(a, true) OVER v"
	)
	query := func(calls, window string) string { return "SELECT " + calls + " FROM t WINDOW v AS (" + window + ")" }
	eachQuery(t, []string{
		query(ranks, "PARTITION BY b ORDER BY s, i DESC"),
		query(ranks, "PARTITION BY s, a ORDER BY d"),
		query(offsets, "PARTITION BY b ORDER BY i"),
		query(aggregates, "PARTITION BY i"),
		query(aggregates, "ORDER BY l"),
		query(aggregates, "PARTITION BY b ORDER BY l ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING"),
		query(aggregates, "ORDER BY l ROWS BETWEEN 90 PRECEDING AND 30 FOLLOWING"),
		query(aggregates, "ORDER BY l DESC RANGE BETWEEN 3 PRECEDING AND 2 FOLLOWING"),
		query("collect_list(i) OVER v", "PARTITION BY s ORDER BY l ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING"),
	}, func(t *testing.T, root plan.Node) {
		c := likePlain(t, exectest.Find[*plan.Window](t, root))
		c.mustSpill = true
		c.run(t)
	})
}

// A GroupLimit may drop more or fewer rows, but never one whose rank is within the limit.
func TestGroupLimit(t *testing.T) {
	for _, rank := range []string{"rank", "dense_rank"} {
		root := bind(t, "SELECT * FROM (SELECT *, "+rank+"() OVER (PARTITION BY b ORDER BY s DESC, i) AS n FROM t) WHERE n <= 4")
		c := likePlain(t, root)
		node := exectest.Find[*plan.Window](t, root)
		limit := &plan.GroupLimit{Child: node.Child, PartitionBy: node.PartitionBy, OrderBy: node.OrderBy, Count: 4, Dense: rank != "rank"}
		if kept, all := len(plainRows(t, limit)), len(plainRows(t, limit.Child)); kept > all/2 {
			t.Errorf("%s: the limit kept %d of %d rows", rank, kept, all)
		}
		node.Child = limit
		c.run(t)
	}
}

// groupSizes is a user's function that gives the key and the size of each group.
type groupSizes struct{ emit kernel.Emit }

func (g groupSizes) Group(key *vector.Batch, inputs []*vector.Batch) error {
	return g.emit(vectortest.BatchOf(key.Cols[0], vector.FromValues(types.Long, int64(inputs[0].Len))))
}

func (groupSizes) Finish() error { return nil }

func TestMapGroups(t *testing.T) {
	counts := exectest.Find[*plan.Aggregate](t, bind(t, "SELECT s, count(*) FROM t GROUP BY s"))
	start := func(_ *kernel.Context, emit kernel.Emit) (kernel.GroupStream, error) { return groupSizes{emit}, nil }
	root := &plan.MapGroups{
		Inputs:  []plan.Node{counts.Child},
		Keys:    [][]plan.Expr{plan.ExprsOf(counts.Keys)},
		Widths:  []int{len(counts.Child.Output())},
		Fn:      &kernel.GroupTransform{Start: start},
		Columns: counts.Output(),
	}
	check{root: root, operator: (*runner).run, want: plainRows(t, counts), anyOrder: true, mustSpill: true}.run(t)
}
