package optimize

import (
	"slices"

	"vonk/internal/engine/plan"
)

func hasSubquery(e plan.Expr) bool {
	return plan.Any(e, func(e plan.Expr) bool { return is[*plan.Subquery](e) })
}

// mapSubqueries rewrites each subquery of a plan, and none inside those.
func mapSubqueries(n plan.Node, f func(*plan.Subquery) plan.Expr) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node { return mapOwnSubqueries(n, f) })
}

func mapOwnSubqueries(n plan.Node, f func(*plan.Subquery) plan.Expr) plan.Node {
	if !slices.ContainsFunc(computedExprs(n), hasSubquery) {
		return n
	}
	return transformOwn(n, func(e plan.Expr) plan.Expr {
		if sub, ok := e.(*plan.Subquery); ok {
			return f(sub)
		}
		return e
	})
}

// hasOuterReferences reports whether e has a subquery that is yet to become a join.
func hasOuterReferences(e plan.Expr) bool {
	return plan.Any(e, func(e plan.Expr) bool {
		sub, ok := e.(*plan.Subquery)
		return ok && !runsSeparately(sub)
	})
}

// runsSeparately reports whether a subquery is executed as it is, before the query around it.
func runsSeparately(sub *plan.Subquery) bool {
	return sub.Kind == plan.ScalarSubquery && len(plan.Free(sub.Plan)) == 0 && !readsRecursion(sub.Plan)
}

// readsRecursion reports whether n reads the last round of a recursive CTE that is around it.
func readsRecursion(n plan.Node) bool {
	inside := map[int64]bool{}
	return containsNode(n, func(n plan.Node) bool {
		if recursion, ok := n.(*plan.Recursion); ok {
			inside[recursion.ID] = true
		}
		previous, ok := n.(*plan.Previous)
		return ok && !inside[previous.ID]
	})
}
