package analyze

import (
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
)

// asOfJoin is a lateral join with the one right row whose key is nearest to the left row's.
func (a *analyzer) asOfJoin(r *ast.AsOfJoin) *relation {
	if r.Type != ast.InnerJoin && r.Type != ast.LeftJoin {
		refuse("an as-of join that is neither inner nor left outer")
	}
	left, right := a.relation(r.Left), a.relation(r.Right)
	b := a.binder("an as-of join", left, right)
	l := a.binder(b.clause, left).scalar(r.LeftKey).expr
	k := a.binder(b.clause, right).scalar(r.RightKey).expr
	atMost := "<"
	if r.AllowExact {
		atMost = "<="
	}
	var conditions []plan.Expr
	var distance plan.Expr
	switch r.Direction {
	case "backward":
		conditions = []plan.Expr{a.apply(atMost, k, l)}
		distance = a.apply("-", l, k)
	case "forward":
		conditions = []plan.Expr{a.apply(atMost, l, k)}
		distance = a.apply("-", k, l)
	case "nearest":
		distance = a.apply("abs", a.apply("-", l, k))
		conditions = []plan.Expr{a.apply("isnotnull", distance)}
		if !r.AllowExact {
			conditions = []plan.Expr{a.apply("!=", l, k)}
		}
	default:
		fail("AS_OF_JOIN.UNSUPPORTED_DIRECTION", "The direction of an as-of join is backward, forward or nearest, and not %q.", r.Direction)
	}
	if r.Tolerance != nil {
		tolerance := must(a.env.Fold(b.scalar(r.Tolerance).expr))
		if tolerance == nil {
			fail("AS_OF_JOIN.TOLERANCE_IS_UNFOLDABLE", "The tolerance of an as-of join must be a constant.")
		}
		if tolerance.String()[0] == '-' {
			fail("AS_OF_JOIN.TOLERANCE_IS_NON_NEGATIVE", "The tolerance of an as-of join cannot be negative.")
		}
		conditions = append(conditions, a.apply(atMost, distance, tolerance))
	}
	if r.Condition != nil {
		conditions = append(conditions, b.condition(b.scalar(r.Condition), "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE"))
	}
	merged := plan.ColumnSet{}
	for _, name := range r.Using {
		key := a.usingKey(right, "right", name)
		conditions = append(conditions, a.apply("=", a.usingKey(left, "left", name).Column, key.Column))
		merged[key.ID] = true
	}
	candidates := &plan.Filter{At: a.at, Child: b.supply(right.node), Cond: plan.And(conditions...)}
	nearest := &plan.Limit{At: a.at, Count: 1, Child: &plan.Sort{At: a.at, Child: candidates, Keys: plan.Ascending([]plan.Expr{distance}), Global: true}}
	out := joined(&plan.Join{At: a.at, Left: b.supply(left.node), Right: nearest, Type: joinTypes[r.Type], Lateral: true}, left, right)
	out.fields = slices.DeleteFunc(out.fields, func(f field) bool { return merged[f.ID] })
	out.node = a.narrow(out.node, out.columns())
	return out
}
