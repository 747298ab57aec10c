package optimize

import "vonk/internal/engine/plan"

// removeDependentKeys computes a grouping key after the aggregate, once for each group, if it is a constant
// or a function of other keys:
//
//	GROUP BY a, a + 1, 'x'  =>  GROUP BY a
//
// Rows that agree in a also agree in the others, so the groups are the same. Floating-point keys determine
// nothing, since grouping treats -0.0 as 0.0.
func (o *optimizer) removeDependentKeys(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		agg, ok := n.(*plan.Aggregate)
		if !ok || len(agg.Keys) < 2 {
			return n
		}
		keys, derived := splitDependentKeys(agg)
		if len(derived) == 0 {
			return n
		}

		// A key that passed a column through now defines its id, so the input must no longer give that column.
		reduced := &plan.Aggregate{At: agg.At, Child: agg.Child, Keys: keys, Calls: agg.Calls}
		for _, key := range derived {
			if !hasColumn(reduced.Child.Output(), key.Column) {
				continue
			}
			if readBy(plan.Exprs(reduced)...)[key.Column.ID] {
				return n
			}
			p := reduced.Child.(*plan.Project)
			_, items := split(p.Items, func(item plan.Item) bool { return item.Column.ID == key.Column.ID })
			reduced.Child = &plan.Project{At: p.At, Child: p.Child, Items: items}
		}
		return withColumns(extend(reduced, derived...), agg.Output())
	})
}

// splitDependentKeys returns the keys that must stay, and the others as expressions over the aggregate's output.
func splitDependentKeys(agg *plan.Aggregate) (keys, derived []plan.Item) {
	var below bindings
	p, isOverProject := agg.Child.(*plan.Project)
	if isOverProject {
		below = definitions(p.Items)
	}

	// The determining keys are bare columns. outputs has the aggregate's column for each.
	outputs := bindings{}
	isDetermining := make([]bool, len(agg.Keys))
	for i, key := range agg.Keys {
		col, ok := key.Expr.(*plan.Column)
		if ok && below[col.ID] == nil && outputs[col.ID] == nil && !mayHaveTwoZeros(col) {
			outputs[col.ID] = key.Column
			isDetermining[i] = true
		}
	}

	determining := outputs.columns()
	for i, key := range agg.Keys {
		e := plan.Substitute(key.Expr, below)
		isDependent := !isDetermining[i] && determining.Covers(e) && !plan.IsVolatile(e) && !e.DataType().IsFloating()
		canBeRedefined := !key.Passes() || isOverProject
		// One key must stay, or the aggregate would give a row for no input.
		isOnlyKeyLeft := i == len(agg.Keys)-1 && len(keys) == 0 && len(outputs) == 0
		if isDependent && canBeRedefined && !isOnlyKeyLeft {
			derived = append(derived, plan.Item{Column: key.Column, Expr: plan.Substitute(e, outputs)})
		} else {
			keys = append(keys, key)
		}
	}
	return keys, derived
}
