package optimize

import (
	"slices"

	"vonk/internal/engine/plan"
)

// removeRedundantDistincts drops a DISTINCT whose input has no duplicates, as in a chain of INTERSECT:
//
//	SELECT DISTINCT k, n FROM (SELECT k, count(*) n FROM t GROUP BY k)  =>  SELECT k, count(*) n FROM t GROUP BY k
//
// One of floating-point columns stays, because it also turns -0.0 into 0.0.
func (o *optimizer) removeRedundantDistincts(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		agg, ok := n.(*plan.Aggregate)
		if !ok || !isPlainDistinct(agg) || slices.ContainsFunc(plan.ExprsOf(agg.Keys), mayHaveTwoZeros) {
			return n
		}
		if isUniqueOn(agg.Child, outputSet(agg)) {
			return withColumns(agg.Child, agg.Output())
		}
		return n
	})
}

func isPlainDistinct(agg *plan.Aggregate) bool {
	return len(agg.Calls) == 0 && len(agg.Keys) > 0 && all(agg.Keys, plan.Item.Passes)
}
