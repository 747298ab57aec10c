package optimize

import (
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
)

// restrictAggregates spares an aggregate the groups that a join above it would throw away, as it does
// after a subquery is decorrelated. It finds a part of the join's other side that is cheap to run
// again and has few of the keys, and semi joins a copy of it below the aggregate:
//
//	few JOIN (SELECT k, avg(x) FROM big GROUP BY k) USING (k)
//	=>  few JOIN (SELECT k, avg(x) FROM big SEMI JOIN few USING (k) GROUP BY k) USING (k)
func (o *optimizer) restrictAggregates(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		written, ok := n.(*plan.Join)
		if !ok || written.NullAware {
			return n
		}
		j := copyOf(written)
		keepsLeft, keepsRight := j.Type.KeepsUnmatched()
		for _, cond := range plan.Conjuncts(j.Cond) {
			x, y, ok := equatedColumns(cond)
			if ok && !hasColumn(j.Left.Output(), x) {
				x, y = y, x
			}
			if !ok || !hasColumn(j.Left.Output(), x) || !hasColumn(j.Right.Output(), y) {
				continue
			}
			if !keepsRight {
				j.Right = o.restrict(j.Right, y, j.Left, x)
			}
			if !keepsLeft {
				j.Left = o.restrict(j.Left, x, j.Right, y)
			}
		}
		return j
	})
}

// groupCost is that of aggregating a row into a large table, in scanned rows.
const groupCost = 4

// restrict returns n, perhaps without groups whose key is no value of wanted in other.
func (o *optimizer) restrict(n plan.Node, key *plan.Column, other plan.Node, wanted *plan.Column) plan.Node {
	if isVolatile(n) {
		return n
	}
	switch n := n.(type) {
	case *plan.Filter:
		return withInput(n, o.restrict(n.Child, key, other, wanted))
	case *plan.Project:
		if source := sourceOf(n.Items, key); source != nil {
			return withInput(n, o.restrict(n.Child, source, other, wanted))
		}
	case *plan.Aggregate:
		if source := sourceOf(n.Keys, key); source != nil && o.isLarge(n.Child) {
			return withInput(n, o.restrictInput(n.Child, source, other, wanted))
		}
	}
	return n
}

// sourceOf returns the input column that an item copies into col, or nil.
func sourceOf(items []plan.Item, col *plan.Column) *plan.Column {
	for _, item := range items {
		if source, ok := item.Expr.(*plan.Column); ok && item.Column.ID == col.ID {
			return source
		}
	}
	return nil
}

func (o *optimizer) restrictInput(input plan.Node, key *plan.Column, other plan.Node, wanted *plan.Column) plan.Node {
	rows := o.sizes.Profile(input).Rows
	best, bestCost := input, rows*groupCost/2 // it must promise to halve the work
	suppliers(other, wanted, func(supplier plan.Node, col *plan.Column) {
		semi := join(plan.LeftSemi, input, supplier, o.call("=", key, col))
		cost := o.scannedRows(supplier) + buildCost*o.sizes.Profile(supplier).Rows + groupCost*o.sizes.Profile(semi).Rows
		if cost < bestCost && isRepeatable(supplier) {
			fresh, columns := refreshed(supplier, []*plan.Column{col})
			best = join(plan.LeftSemi, input, fresh, o.call("=", key, columns[0]))
			bestCost = cost
		}
	})
	if best == input {
		return input
	}
	return o.reorderJoins(best)
}

// suppliers calls f with each part of n, and its column, that has all of n's values of col but NULL.
func suppliers(n plan.Node, col *plan.Column, f func(plan.Node, *plan.Column)) {
	if col == nil || !hasColumn(n.Output(), col) {
		return
	}
	f(n, col)
	switch n := n.(type) {
	case *plan.Project:
		suppliers(n.Child, sourceOf(n.Items, col), f)
	case *plan.Aggregate:
		suppliers(n.Child, sourceOf(n.Keys, col), f)
	case *plan.Filter:
		suppliers(n.Child, col, f)
	case *plan.Join:
		own, other := n.Left, n.Right
		if !hasColumn(own.Output(), col) {
			own, other = other, own
		}
		suppliers(own, col, f)
		if n.Type != plan.Inner && n.Type != plan.LeftSemi {
			return
		}
		for _, cond := range plan.Conjuncts(n.Cond) {
			if x, y, ok := estimate.Equality(cond, plan.ColumnSet{col.ID: true}, outputSet(other)); ok && plan.Equal(x, col) && is[*plan.Column](y) {
				suppliers(other, y.(*plan.Column), f)
				return
			}
		}
	}
}

// scannedRows is a rough price of running n.
func (o *optimizer) scannedRows(n plan.Node) (rows float64) {
	plan.Walk(n, func(n plan.Node) {
		if len(plan.Inputs(n)) == 0 {
			rows += o.sizes.Profile(n).Rows
		}
	})
	return rows
}
