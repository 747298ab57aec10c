package estimate_test

import (
	"math"
	"testing"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
)

func numbers(count int64) *plan.Range {
	return &plan.Range{Column: plan.NewColumn("id", types.Long, false), End: count, Step: 1}
}

func compare(op kernel.Op, left, right plan.Expr) plan.Expr {
	return &plan.Call{Fn: &kernel.Scalar{Op: op, Type: types.Boolean}, Args: []plan.Expr{left, right}}
}

func constant(value int64) plan.Expr { return &plan.Literal{Type: types.Long, Value: value} }

// TestEstimatesOfUniformKeys checks cases in which the assumptions hold, so that the true count is known.
func TestEstimatesOfUniformKeys(t *testing.T) {
	many, few := numbers(100_000), numbers(1000)
	where := func(conds ...plan.Expr) plan.Node { return &plan.Filter{Child: many, Cond: plan.And(conds...)} }
	join := func(joinType plan.JoinType) plan.Node {
		return &plan.Join{Left: many, Right: few, Type: joinType, Cond: compare(kernel.OpEqual, many.Column, few.Column)}
	}
	below := compare(kernel.OpLess, many.Column, constant(30_000))

	for name, c := range map[string]struct {
		plan plan.Node
		rows float64
	}{
		"equality":       {where(compare(kernel.OpEqual, many.Column, constant(7))), 1},
		"one bound":      {where(below), 30_000},
		"two bounds":     {where(below, compare(kernel.OpLessOrEqual, constant(20_000), many.Column)), 10_000},
		"groups":         {&plan.Aggregate{Child: join(plan.Inner), Keys: plan.Pass(few.Output())}, 1000},
		"cross join":     {&plan.Join{Left: many, Right: few}, 100_000_000},
		"inner join":     {join(plan.Inner), 1000},
		"semi join":      {join(plan.LeftSemi), 1000},
		"anti join":      {join(plan.LeftAnti), 99_000},
		"left join":      {join(plan.LeftOuter), 100_000},
		"right join":     {join(plan.RightOuter), 1000},
		"full join":      {join(plan.FullOuter), 100_000},
		"single join":    {join(plan.LeftSingle), 100_000},
		"existence join": {join(plan.Existence), 100_000},
	} {
		const tolerance = 0.01
		if got := estimate.New(t.Context()).Profile(c.plan).Rows; math.Abs(got-c.rows) > tolerance*c.rows {
			t.Errorf("%s: got %.0f rows, want %.0f", name, got, c.rows)
		}
	}
}
