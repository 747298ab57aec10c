package optimize

import (
	"slices"

	"vonk/internal/engine/plan"
)

// removeSortsAndRepartitions drops a Sort whose order the operator above destroys or ignores, and a
// Repartition whose placement another undoes:
//
//	Sort [a] over Filter over Sort [b]     =>  Sort [a] over Filter
//	Repartition 4 over Repartition 100     =>  Repartition 4
//
// Neither changes which rows there are, and no volatile call may be left to see them in another order.
func (o *optimizer) removeSortsAndRepartitions(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		if isVolatile(n) {
			return n
		}
		switch n := n.(type) {
		case *plan.Join:
			return plan.MapInputs(n, withoutTopmost[*plan.Sort])
		case *plan.Sort:
			if n.Global {
				return plan.MapInputs(n, withoutTopmost[*plan.Sort])
			}
		case *plan.Aggregate:
			if len(n.Calls) > 0 && all(n.Calls, ignoresOrder) {
				return plan.MapInputs(n, withoutTopmost[*plan.Sort])
			}
		case *plan.Repartition:
			if n.Distribution != plan.Coalesced {
				return plan.MapInputs(n, withoutTopmost[*plan.Repartition])
			}
		}
		return n
	})
}

// ignoresOrder is false for a sum of floating-point numbers too, which users sort to make repeatable.
func ignoresOrder(item plan.Item) bool {
	fn := aggregateCall(item).Fn
	return !fn.Ordered && !fn.Holistic && !fn.Type.IsFloating()
}

// withoutTopmost removes the nodes of a type from the top of n, looking through what works row by row.
func withoutTopmost[T plan.Node](n plan.Node) plan.Node {
	switch {
	case isVolatile(n):
	case is[T](n):
		return withoutTopmost[T](plan.Inputs(n)[0])
	case is[*plan.Project](n), is[*plan.Filter](n):
		if !slices.ContainsFunc(computedExprs(n), callsPython) { // a Repartition below spreads a costly function's work
			return plan.MapInputs(n, withoutTopmost[T])
		}
	}
	return n
}
