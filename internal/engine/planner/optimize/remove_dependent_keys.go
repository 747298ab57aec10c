package optimize

import "vonk/internal/engine/plan"

// removeDependentKeys computes a grouping key after the aggregate, once a group, if it is a constant
// or a function of other keys:
//
//	GROUP BY a, a + 1, 'x'  =>  GROUP BY a
//
// Floating-point keys determine nothing, since grouping takes -0.0 for 0.0.
func (o *optimizer) removeDependentKeys(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		agg, ok := n.(*plan.Aggregate)
		if !ok || len(agg.Keys) < 2 {
			return n
		}
		below := bindings{}
		if p, ok := agg.Child.(*plan.Project); ok {
			below = definitions(p.Items)
		}
		determining := plan.ColumnSet{}
		outputs := bindings{}
		firsts := map[int]bool{}
		for i, key := range agg.Keys {
			col, ok := key.Expr.(*plan.Column)
			if ok && below[col.ID] == nil && !determining[col.ID] && !col.Type.IsFloating() && !col.Type.IsNested() {
				determining[col.ID] = true
				outputs[col.ID] = key.Column
				firsts[i] = true
			}
		}
		var keys, derived []plan.Item
		for i, key := range agg.Keys {
			e := plan.Substitute(key.Expr, below)
			isLast := len(keys) == 0 && len(firsts) == 0 && i == len(agg.Keys)-1
			if firsts[i] || isLast || !determining.Covers(e) || plan.IsVolatile(e) || e.DataType().IsFloating() || (key.Passes() && !is[*plan.Project](agg.Child)) {
				keys = append(keys, key)
			} else {
				derived = append(derived, plan.Item{Column: key.Column, Expr: plan.Substitute(e, outputs)})
			}
		}
		if len(derived) == 0 {
			return n
		}
		// A key that passed a column through now defines its id, which the input must then not.
		child := agg.Child
		for _, key := range derived {
			if hasColumn(child.Output(), key.Column) {
				if reads(&plan.Logical{Args: append(plan.ExprsOf(keys), plan.ExprsOf(agg.Calls)...)}, plan.ColumnSet{key.Column.ID: true}) {
					return n
				}
				p := child.(*plan.Project)
				_, items := split(p.Items, func(item plan.Item) bool { return item.Column.ID == key.Column.ID })
				child = &plan.Project{At: p.At, Child: p.Child, Items: items}
			}
		}
		return withColumns(extend(&plan.Aggregate{At: agg.At, Child: child, Keys: keys, Calls: agg.Calls}, derived...), agg.Output())
	})
}
