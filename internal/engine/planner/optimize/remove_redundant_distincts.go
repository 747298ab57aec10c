package optimize

import (
	"slices"

	"vonk/internal/engine/plan"
)

// removeRedundantDistincts drops a DISTINCT whose input has no duplicates, as in a chain of INTERSECT.
func (o *optimizer) removeRedundantDistincts(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		agg, ok := n.(*plan.Aggregate)
		if ok && len(agg.Calls) == 0 && len(agg.Keys) > 0 && all(agg.Keys, plan.Item.Passes) &&
			isUniqueOn(agg.Child, outputSet(agg)) && !slices.ContainsFunc(agg.Output(), mayBeNegativeZero) {
			return withColumns(agg.Child, agg.Output())
		}
		return n
	})
}

// mayBeNegativeZero reports whether grouping by a column can change its values.
func mayBeNegativeZero(col *plan.Column) bool { return col.Type.IsFloating() || col.Type.IsNested() }

// isUniqueOn reports whether no two rows of n can agree in all of the given columns.
func isUniqueOn(n plan.Node, columns plan.ColumnSet) bool {
	switch n := n.(type) {
	case *plan.Aggregate:
		return len(neededItems(n.Keys, columns)) == len(n.Keys)
	case *plan.Filter:
		return isUniqueOn(n.Child, columns)
	case *plan.Join:
		return (n.Type == plan.LeftSemi || n.Type == plan.LeftAnti) && isUniqueOn(n.Left, columns)
	case *plan.Project:
		bare := slices.DeleteFunc(plan.ExprsOf(neededItems(n.Items, columns)), func(e plan.Expr) bool { return !is[*plan.Column](e) })
		return isUniqueOn(n.Child, also(nil, bare...))
	}
	return false
}
