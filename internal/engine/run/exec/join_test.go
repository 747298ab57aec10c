package exec_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec/exectest"
	"vonk/internal/engine/run/exec/join"
	"vonk/internal/engine/sparkerr"
)

var joinTypes = map[string]plan.JoinType{
	"inner": plan.Inner, "left": plan.LeftOuter, "right": plan.RightOuter, "full": plan.FullOuter,
	"semi": plan.LeftSemi, "anti": plan.LeftAnti, "existence": plan.Existence,
}

// bindJoin returns an inner join of two random tables, x and y.
func bindJoin(t *testing.T, condition string) *plan.Join {
	const columns = "i INT, l BIGINT, d DOUBLE, w DECIMAL(30, 4), s STRING, r STRUCT<a: ARRAY<INT>>"
	r := vectortest.Rand(*seed)
	tables := map[string]exectest.Table{"x": randomTable(t, r, columns, 60), "y": randomTable(t, r, columns, 70)}
	return exectest.Find[*plan.Join](t, exectest.Bind(t, "SELECT * FROM x JOIN y ON "+condition, tables))
}

func TestJoins(t *testing.T) {
	for _, condition := range []string{
		"x.i = y.i + 5",                        // dense integers
		"x.l * 1000000007 = y.l * 1000000007",  // sparse ones
		"x.s <=> y.s AND x.i < y.i",            // NULL matches NULL, and a residual condition
		"x.d = y.d AND x.w = y.w",              // several keys
		"x.r = y.r AND x.l = y.l",              // a nested key
		"x.i BETWEEN y.i AND y.l - 8",          // a range join
		"x.i * 0 = y.i * 0 AND x.l + y.l = 20", // one hot key
	} {
		for name, joinType := range joinTypes {
			t.Run(condition+"/"+name, func(t *testing.T) {
				t.Parallel()
				node := bindJoin(t, condition)
				node.Type = joinType
				if joinType == plan.Existence {
					node.Mark = plan.NewColumn("exists", types.Boolean, false)
				}
				checkJoin(t, node)
			})
		}
	}
}

func TestNotInJoin(t *testing.T) {
	for _, condition := range []string{"x.i = y.i", "x.i = coalesce(y.i, 0) * 2", "x.s = coalesce(left(y.s, 1), '')"} {
		node := bindJoin(t, condition)
		node.Type = plan.LeftAnti
		node.NullAware = true
		checkJoin(t, node)
	}
}

func TestScalarSubqueryJoin(t *testing.T) {
	node := bindJoin(t, "x.i = y.i")
	node.Type = plan.LeftSingle
	for _, op := range []operator{broadcastJoin(false), shuffledHashJoin(false), sortMergeJoin} {
		task := exectest.NewTask(t)
		_, err := rowsOf(&runner{task: task}, op, node)
		task.Close()
		if sparkerr.Condition(err) != "SCALAR_SUBQUERY_TOO_MANY_ROWS" {
			t.Errorf("got %v for a second match", err)
		}
	}

	right := exectest.Find[*plan.Values](t, node.Right).Rows
	for row := range right.Len {
		vector.Values[int32](right.Cols[0])[row] = int32(2 * row)
	}
	checkJoin(t, node)
}

// checkJoin compares every way to run a join with nested loops.
func checkJoin(t *testing.T, node *plan.Join) {
	t.Helper()
	c := check{root: node, want: nestedLoops(t, node), anyOrder: true, takesTurns: true, turn: int(node.Type) + *seed}
	spec := joinSpec(node, false)
	for _, buildLeft := range []bool{false, true} {
		if buildLeft && !spec.MayBuildLeft() {
			continue
		}
		c.operator, c.mustSpill = broadcastJoin(buildLeft), false
		c.run(t)
		c.operator, c.mustSpill = shuffledHashJoin(buildLeft), true
		c.run(t)
	}
	if len(spec.Left.Keys) > 0 && !node.NullAware {
		c.operator = sortMergeJoin
		c.run(t)
	}
}

// nestedLoops joins by the definition: it tests the condition on every pair of rows.
func nestedLoops(t *testing.T, node *plan.Join) []string {
	left := exectest.Find[*plan.Values](t, node.Left).Rows
	right := exectest.Find[*plan.Values](t, node.Right).Rows
	out := vector.NewBatch(nil, plan.TypesOf(node.Output()), 0)
	add := func(parts ...[]any) {
		for col, value := range slices.Concat(parts...) {
			out.Cols[col].AppendValue(value)
		}
		out.Len++
	}
	givesPairs := !slices.Contains([]plan.JoinType{plan.LeftSemi, plan.LeftAnti, plan.Existence}, node.Type)
	padsLeftRows := slices.Contains([]plan.JoinType{plan.LeftOuter, plan.FullOuter, plan.LeftSingle}, node.Type)
	padsRightRows := node.Type == plan.RightOuter || node.Type == plan.FullOuter

	rightMatched := make([]bool, right.Len)
	for leftRow := range left.Len {
		matches := matchesOf(t, node, left.Select(nil, slices.Repeat([]int32{int32(leftRow)}, right.Len)), right)
		for _, rightRow := range matches {
			rightMatched[rightRow] = true
			if givesPairs {
				add(left.Row(leftRow), right.Row(rightRow))
			}
		}
		switch matched := len(matches) > 0; {
		case node.Type == plan.Existence:
			add(left.Row(leftRow), []any{matched})
		case (node.Type == plan.LeftSemi && matched) || (node.Type == plan.LeftAnti && !matched):
			add(left.Row(leftRow))
		case padsLeftRows && !matched:
			add(left.Row(leftRow), make([]any, len(right.Cols)))
		}
	}
	for rightRow, matched := range rightMatched {
		if padsRightRows && !matched {
			add(make([]any, len(left.Cols)), right.Row(rightRow))
		}
	}
	return vectortest.Rows(out)
}

// matchesOf returns the rows in which two batches, side by side, meet a join's condition.
func matchesOf(t *testing.T, node *plan.Join, left, right *vector.Batch) (rows []int) {
	pairs := vectortest.BatchOf(slices.Concat(left.Cols, right.Cols)...)
	cond := evaluate(t, []plan.Expr{node.Cond}, slices.Concat(node.Left.Output(), node.Right.Output()), pairs)[0]
	for row := range cond.Len {
		if value := cond.Value(row); value == true || (value == nil && node.NullAware) {
			rows = append(rows, row)
		}
	}
	return rows
}

func evaluate(t *testing.T, exprs []plan.Expr, columns []*plan.Column, rows *vector.Batch) []*vector.Vector {
	values, err := eval.Compile(exprs, columns).Eval(kernel.Background(), rows)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func TestBuildStopsWhenTheQueryIsCancelled(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, condition := range []string{"x.i = y.i", "x.s = y.s"} {
		node := bindJoin(t, condition)
		rows := exectest.Find[*plan.Values](t, node.Right).Rows
		if _, err := join.Build(&kernel.Context{Context: cancelled}, joinSpec(node, false), rows); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", condition, err)
		}
	}
}
