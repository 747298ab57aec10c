package optimize

import (
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
)

// restrictAggregates keeps an aggregate from computing groups that a join above it would throw away, as happens
// after a subquery is decorrelated. It finds a part of the join's other side that is cheap to run
// again and has few of the keys, and semi joins a copy of it below the aggregate:
//
//	few JOIN (SELECT k, avg(x) FROM big GROUP BY k) USING (k)
//	=>  few JOIN (SELECT k, avg(x) FROM big SEMI JOIN few USING (k) GROUP BY k) USING (k)
//
// The semi join drops whole groups, and only those that would have found no match.
func (o *optimizer) restrictAggregates(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		written, ok := n.(*plan.Join)
		if !ok || written.NullAware {
			return n
		}
		j := copyOf(written)
		keepsLeft, keepsRight := j.Type.KeepsUnmatched()
		for _, cond := range plan.Conjuncts(j.Cond) {
			x, y, ok := equatedAcross(cond, j.Left, j.Right)
			if !ok {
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
const (
	// groupCost is the work of aggregating a row into a large table, counted in scanned rows.
	groupCost = 4
	// maxRestrictedCost is the most that the new plan may cost, as a share of the old one. It reads some tables twice, so a
	// small expected gain is not worth the risk.
	maxRestrictedCost = 0.5
)

// restrict returns n, perhaps without groups whose key is not among the values of wanted in other.
func (o *optimizer) restrict(n plan.Node, key *plan.Column, other plan.Node, wanted *plan.Column) plan.Node {
	if isVolatile(n) {
		return n
	}
	switch n := n.(type) {
	case *plan.Filter:
		return plan.WithInput(n, o.restrict(n.Child, key, other, wanted))
	case *plan.Project:
		if source := sourceOf(n.Items, key); source != nil {
			return plan.WithInput(n, o.restrict(n.Child, source, other, wanted))
		}
	case *plan.Aggregate:
		if source := sourceOf(n.Keys, key); source != nil && o.isLarge(n.Child) {
			return plan.WithInput(n, o.restrictInput(n.Child, source, other, wanted))
		}
	}
	return n
}

// restrictInput semi joins an aggregate's input with the cheapest supplier of the wanted keys, if that pays.
func (o *optimizer) restrictInput(input plan.Node, key *plan.Column, other plan.Node, wanted *plan.Column) plan.Node {
	best := input
	bestCost := maxRestrictedCost * groupCost * o.sizes.Profile(input).Rows
	forEachSupplier(other, wanted, func(supplier plan.Node, col *plan.Column) {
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

// forEachSupplier calls f with each part of n, and its column, that has all of n's values of col, except NULL.
func forEachSupplier(n plan.Node, col *plan.Column, f func(plan.Node, *plan.Column)) {
	if col == nil || !hasColumn(n.Output(), col) {
		return
	}
	f(n, col)
	switch n := n.(type) {
	case *plan.Project:
		forEachSupplier(n.Child, sourceOf(n.Items, col), f)
	case *plan.Aggregate:
		forEachSupplier(n.Child, sourceOf(n.Keys, col), f)
	case *plan.Filter:
		forEachSupplier(n.Child, col, f)
	case *plan.Join:
		own, other := sidesBy(n, col)
		forEachSupplier(own, col, f)
		if !dropsUnmatched(n) {
			return
		}
		for _, cond := range plan.Conjuncts(n.Cond) {
			x, y, ok := estimate.Equality(cond, plan.ColumnSet{col.ID: true}, outputSet(other))
			if ok && plan.Equal(x, col) && isColumn(y) {
				forEachSupplier(other, y.(*plan.Column), f)
				return
			}
		}
	}
}

// scannedRows is a rough estimate of the work of running n.
func (o *optimizer) scannedRows(n plan.Node) (rows float64) {
	plan.Walk(n, func(n plan.Node) {
		if len(plan.Inputs(n)) == 0 {
			rows += o.sizes.Profile(n).Rows
		}
	})
	return rows
}
