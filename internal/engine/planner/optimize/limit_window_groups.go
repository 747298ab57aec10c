package optimize

import (
	"math"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
)

var windowGroupLimit = conf.Declare("spark.sql.optimizer.windowGroupLimitThreshold", "1000", conf.Between(-1, math.MaxInt32),
	"The highest bound on a rank for which rows are dropped before the window's shuffle; -1 for none.")

// limitWindowGroups drops most rows that cannot be among the first of their partition, before they are
// shuffled and sorted:
//
//	Filter rank <= 3, Window  =>  Filter rank <= 3, Window, GroupLimit 3
//
// Every call of the window must be a rank, which later rows do not change.
func (o *optimizer) limitWindowGroups(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		f, ok := n.(*plan.Filter)
		if !ok || isVolatile(f) {
			return n
		}
		w, ok := f.Child.(*plan.Window)
		if !ok || len(w.OrderBy) == 0 || isVolatile(w) || !all(w.Calls, isRank) || !o.isLarge(w.Child) ||
			slices.ContainsFunc(slices.Concat(w.PartitionBy, plan.KeyExprs(w.OrderBy)), callsPython) {
			return n
		}
		for _, item := range w.Calls {
			if count := upperBound(f.Cond, item.Column); count > 0 && count <= windowGroupLimit.In(o.env.Conf) {
				return withInput(f, withInput(w, &plan.GroupLimit{At: w.At, Child: w.Child, PartitionBy: w.PartitionBy, OrderBy: w.OrderBy,
					Count: count, Dense: item.Expr.(*plan.WindowCall).Op == kernel.OpDenseRank}))
			}
		}
		return n
	})
}

func isRank(item plan.Item) bool {
	op := item.Expr.(*plan.WindowCall).Op
	return op == kernel.OpRowNumber || op == kernel.OpRank || op == kernel.OpDenseRank
}

func callsPython(e plan.Expr) bool {
	return plan.Any(e, func(e plan.Expr) bool { call, ok := e.(*plan.Call); return ok && call.Fn.Python != "" })
}

// upperBound returns a value that an INT column cannot exceed where cond holds, or 0 if it finds none.
func upperBound(cond plan.Expr, col *plan.Column) int {
	for _, part := range plan.Conjuncts(cond) {
		args, ok := called(part, kernel.OpLess, kernel.OpLessOrEqual, kernel.OpEqual)
		if ok && plan.Equal(args[0], col) && isConstant(args[1]) {
			bound, _ := args[1].(*plan.Literal).Value.(int32)
			if _, strict := called(part, kernel.OpLess); strict {
				return int(bound) - 1
			}
			return int(bound)
		}
	}
	return 0
}
