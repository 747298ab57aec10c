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
//	Filter rank <= 3 over Window  =>  Filter rank <= 3 over Window over GroupLimit 3
//
// Every call of the window must be a rank, which later rows do not change.
func (o *optimizer) limitWindowGroups(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		f, ok := n.(*plan.Filter)
		if !ok || isVolatile(f) {
			return n
		}
		w, ok := f.Child.(*plan.Window)
		if !ok || !onlyRanks(w) || !o.isLarge(w.Child) {
			return n
		}

		for _, item := range w.Calls {
			count := upperBound(f.Cond, item.Column)
			if count <= 0 || count > windowGroupLimit.In(o.env.Conf) {
				continue
			}
			return plan.WithInput(f, plan.WithInput(w, &plan.GroupLimit{
				At:          w.At,
				Child:       w.Child,
				PartitionBy: w.PartitionBy,
				OrderBy:     w.OrderBy,
				Count:       count,
				Dense:       item.Expr.(*plan.WindowCall).Op == kernel.OpDenseRank,
			}))
		}
		return n
	})
}

// onlyRanks reports whether a window computes nothing but ranks, by keys that a GroupLimit can compute again.
func onlyRanks(w *plan.Window) bool {
	if len(w.OrderBy) == 0 || isVolatile(w) || !all(w.Calls, isRank) {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(w.PartitionBy, plan.KeyExprs(w.OrderBy)), callsPython)
}

func isRank(item plan.Item) bool {
	op := item.Expr.(*plan.WindowCall).Op
	return op == kernel.OpRowNumber || op == kernel.OpRank || op == kernel.OpDenseRank
}

// upperBound returns a value that an INT column cannot exceed where cond holds, or 0 if it finds none.
func upperBound(cond plan.Expr, col *plan.Column) int {
	for _, part := range plan.Conjuncts(cond) {
		args, ok := argsOf(part, kernel.OpLess, kernel.OpLessOrEqual, kernel.OpEqual)
		if ok && plan.Equal(args[0], col) && isConstant(args[1]) {
			bound, _ := args[1].(*plan.Literal).Value.(int32)
			if plan.OpOf(part) == kernel.OpLess {
				return int(bound) - 1
			}
			return int(bound)
		}
	}
	return 0
}
