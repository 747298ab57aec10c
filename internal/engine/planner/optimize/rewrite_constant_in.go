package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// rewriteConstantIn keeps the NULL of `constant IN (subquery)`. It is required because it decides results. Spark makes
// a join of an IN subquery, as Decorrelate does, and that is never NULL. But it makes none in two cases:
//
//	NULL IN (q)                                    =>  CASE WHEN EXISTS (q) THEN NULL ELSE false END
//	1 IN (q), in a condition that stays in a join  =>  a scalar subquery that is true, false or NULL
func (o *optimizer) rewriteConstantIn(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		n = mapOwnSubqueries(n, func(sub *plan.Subquery) plan.Expr {
			if sub.Kind != plan.InSubquery || len(sub.Values) != 1 || !isNullLiteral(sub.Values[0]) {
				return sub
			}
			if function.NullInEmptyListIsNull(o.env.Conf) {
				return null(types.Boolean)
			}
			return ifElse(&plan.Subquery{Kind: plan.ExistsSubquery, Plan: sub.Plan}, null(types.Boolean), plan.False)
		})

		j, ok := n.(*plan.Join)
		if !ok || j.Cond == nil || !hasSubquery(j.Cond) {
			return n
		}
		j = copyOf(j)
		j.Cond = plan.And(lists.Map(plan.Conjuncts(j.Cond), func(cond plan.Expr) plan.Expr {
			if !staysInJoin(j, cond) {
				return cond
			}
			return plan.TransformExpr(cond, func(e plan.Expr) plan.Expr { return o.threeValuedIn(j, e) })
		})...)
		return j
	})
}

// staysInJoin reports whether a part of a join's condition cannot become a filter of one side.
func staysInJoin(j *plan.Join, cond plan.Expr) bool {
	keepsLeft, keepsRight := j.Type.KeepsUnmatched()
	switch {
	case !reads(cond, outputSet(j.Right)):
		return keepsLeft
	case !reads(cond, outputSet(j.Left)):
		return keepsRight
	}
	return true
}

// threeValuedIn returns e as a scalar subquery if it looks for a constant in an uncorrelated subquery.
func (o *optimizer) threeValuedIn(j *plan.Join, e plan.Expr) plan.Expr {
	sub, ok := e.(*plan.Subquery)
	if !ok || sub.Kind != plan.InSubquery || len(sub.Values) != 1 || len(plan.Free(sub.Plan)) > 0 {
		return e
	}
	value := plan.Substitute(plan.Substitute(sub.Values[0], constantColumns(j.Left)), constantColumns(j.Right))
	if len(plan.Free(value)) > 0 || hasSubquery(value) {
		return e
	}

	equal := o.callOp(kernel.OpEqual, value, sub.Plan.Output()[0])
	found := plan.Define("found", o.callOp(kernel.OpMax, equal))
	unknown := plan.Define("unknown", o.callOp(kernel.OpMax, o.callOp(kernel.OpIsNull, equal)))
	verdict := &plan.Case{
		When: []plan.Expr{found.Column, unknown.Column},
		Then: []plan.Expr{plan.True, null(types.Boolean)},
		Else: plan.False,
		Type: types.Boolean,
	}
	rows := &plan.Aggregate{At: j.At, Child: sub.Plan, Calls: []plan.Item{found, unknown}}
	return &plan.Subquery{Kind: plan.ScalarSubquery, Plan: project(rows, []plan.Item{plan.Define("in", verdict)})}
}

// constantColumns returns the columns that the topmost projection of a plan defines as literals.
func constantColumns(n plan.Node) bindings {
	switch n := n.(type) {
	case *plan.Project:
		return definitions(slices.DeleteFunc(slices.Clone(n.Items), func(item plan.Item) bool { return !isConstant(item.Expr) }))
	case *plan.Filter, *plan.Sort, *plan.Limit, *plan.Hint, *plan.Repartition:
		return constantColumns(plan.Inputs(n)[0])
	}
	return nil
}
