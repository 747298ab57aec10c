package schedule

import (
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec/scan"
	"vonk/internal/engine/table"
)

// declareScans tells a sink that detects conflicts what an optimized plan asks of each table.
func declareScans(sink table.Sink, root plan.Node) {
	selective, ok := sink.(table.Selective)
	if !ok {
		return
	}
	var previous plan.Node // Walk reaches a filter just before the scan under it.
	plan.Walk(root, func(n plan.Node) {
		filter, _ := previous.(*plan.Filter)
		previous = n
		scanned, ok := n.(*plan.Scan)
		if !ok {
			return
		}
		if lazy := lazyTableOf(n); lazy != nil {
			if source := lazy.Plan(); source != nil {
				declareScans(sink, source)
			}
		}

		var conditions []plan.Expr
		if filter != nil && filter.Child == n {
			conditions = slices.DeleteFunc(plan.Conjuncts(filter.Cond), cannotBeRepeated)
		}
		selective.Scans(scanned.Table, scan.Push(scanned, conditions).Request(scanned, nil))
	})
}

// cannotBeRepeated reports whether a condition needs more than a row to give its value again.
func cannotBeRepeated(condition plan.Expr) bool {
	return plan.IsVolatile(condition) || plan.Any(condition, func(e plan.Expr) bool {
		_, isSubquery := e.(*plan.Subquery)
		call, isCall := e.(*plan.Call)
		return isSubquery || (isCall && call.Fn.Python != "")
	})
}
