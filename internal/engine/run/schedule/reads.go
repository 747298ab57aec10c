package schedule

import (
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/cache"
	"vonk/internal/engine/run/exec/scan"
	"vonk/internal/engine/table"
)

// declareScans tells a sink that detects conflicts what an optimized plan asks of each table.
func declareScans(sink table.Sink, n plan.Node) {
	selective, ok := sink.(table.Selective)
	if !ok {
		return
	}
	// Walk reaches a filter just before the scan under it.
	var above *plan.Filter
	plan.Walk(n, func(n plan.Node) {
		filter := above
		above, _ = n.(*plan.Filter)
		table, ok := n.(*plan.Scan)
		if !ok {
			return
		}
		if cached, ok := table.Table.(*cache.Table); ok && cached.Plan() != nil {
			declareScans(sink, cached.Plan())
		}
		var conditions []plan.Expr
		if filter != nil && filter.Child == n {
			conditions = slices.DeleteFunc(plan.Conjuncts(filter.Cond), cannotBeRepeated)
		}
		selective.Scans(table.Table, scan.Push(table, conditions).Request(table, nil))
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
