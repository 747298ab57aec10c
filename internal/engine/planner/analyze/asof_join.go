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
	leftKey := a.binder(b.clause, left).scalar(r.LeftKey).expr
	rightKey := a.binder(b.clause, right).scalar(r.RightKey).expr

	inDirection, distance := a.asOfDistance(r, leftKey, rightKey)
	conditions := []plan.Expr{inDirection}
	if r.Tolerance != nil {
		conditions = append(conditions, a.asOfBefore(r, distance, b.tolerance(r.Tolerance)))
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
	nearest := a.firstBy(candidates, distance, 1)
	out := joined(&plan.Join{At: a.at, Left: b.supply(left.node), Right: nearest, Type: joinTypes[r.Type], Lateral: true}, left, right)
	out.fields = slices.DeleteFunc(out.fields, func(f field) bool { return merged[f.ID] })
	out.node = a.narrow(out.node, out.columns())
	return out
}

// asOfDistance returns the condition that a right key lies in the join's direction from a left one, and how far apart they are.
func (a *analyzer) asOfDistance(r *ast.AsOfJoin, left, right plan.Expr) (inDirection, distance plan.Expr) {
	switch r.Direction {
	case "backward":
		return a.asOfBefore(r, right, left), a.apply("-", left, right)
	case "forward":
		return a.asOfBefore(r, left, right), a.apply("-", right, left)
	case "nearest":
		distance = a.apply("abs", a.apply("-", left, right))
		if r.AllowExact {
			return a.apply("isnotnull", distance), distance
		}
		return a.apply("!=", left, right), distance
	}
	fail("AS_OF_JOIN.UNSUPPORTED_DIRECTION",
		"The direction of an as-of join must be backward, forward or nearest, but it is %q.", r.Direction)
	return nil, nil
}

// asOfBefore is x < y, or x <= y if the join allows exact matches.
func (a *analyzer) asOfBefore(r *ast.AsOfJoin, x, y plan.Expr) plan.Expr {
	if r.AllowExact {
		return a.apply("<=", x, y)
	}
	return a.apply("<", x, y)
}

func (b *binder) tolerance(e ast.Expr) *plan.Literal {
	tolerance := must(b.env.Fold(b.scalar(e).expr))
	if tolerance == nil {
		fail("AS_OF_JOIN.TOLERANCE_IS_UNFOLDABLE", "The tolerance of an as-of join must be a constant.")
	}
	if isNegative(tolerance) {
		fail("AS_OF_JOIN.TOLERANCE_IS_NON_NEGATIVE", "The tolerance of an as-of join must be non-negative.")
	}
	return tolerance
}
