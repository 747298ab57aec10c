package optimize

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
)

// countRows turns a count of values that are never NULL into one of rows, so that they are not computed.
//
//	SELECT count(id * 2) FROM range(9)  =>  SELECT count(1) FROM range(9)
//
// Both count every row. It must run before Decorrelate, whose outer joins give NULLs to expressions that had none.
func (o *optimizer) countRows(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		if !is[*plan.Aggregate](n) {
			return n
		}
		return plan.MapExprs(n, func(e plan.Expr) plan.Expr {
			call, ok := e.(*plan.AggregateCall)
			if !ok || !countsEveryRow(call) || all(call.Args, isConstant) {
				return e
			}
			rows := copyOf(o.call("count", intLiteral(1)).(*plan.AggregateCall))
			rows.Filter = call.Filter
			return rows
		})
	})
}

func countsEveryRow(call *plan.AggregateCall) bool {
	return call.Fn.Op == kernel.OpCount && !call.Distinct && !plan.AnyNullable(call.Args)
}
