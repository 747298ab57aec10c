package physical

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/window"
)

func (p *planner) window(n *plan.Window, filters []keyFilter) *Node {
	// A filter on a key of PARTITION BY drops whole window partitions, and leaves the others as they are.
	filters = slices.DeleteFunc(slices.Clone(filters), func(f keyFilter) bool { return !containsExpr(n.PartitionBy, columnOf(f.key)) })
	child := p.sortedForWindow(n, p.clustered(n.Child, p.plan(n.Child, filters), n.PartitionBy))
	node := newInPlaceNode(KindWindow, n, n.String, child)
	return p.runsOperator(node, duration, func(t *exec.Task, in exec.Input, emit kernel.Emit) error { return window.Run(t, n, in, emit) })
}

// sortedForWindow returns the rows of child with those of each window partition together and in order.
func (p *planner) sortedForWindow(n *plan.Window, child *Node) *Node {
	keys := slices.Concat(plan.Ascending(n.PartitionBy), n.OrderBy)
	withinSegments := child.distribution.isHashedBy(n.PartitionBy) // No window partition spans two.
	if hasPrefix(child.order, keys) || (withinSegments && hasPrefix(child.segmentOrder, keys)) {
		return child
	}

	// Under Spark's hash the whole partition is sorted, so that the rows come in Spark's order.
	if r := child.reader(); !withinSegments || r == nil || r.Murmur3 {
		return p.sortedLocally(n, child, keys)
	}
	sorted := p.sorted(n, child, sortSpec{keys: keys, bySegment: true})
	sorted.order = nil
	sorted.segmentOrder = keys
	return sorted
}

func (p *planner) groupLimit(n *plan.GroupLimit, filters []keyFilter) *Node {
	node := newInPlaceNode(KindGroupLimit, n, n.String, p.plan(n.Child, filters))
	return p.runsOperator(node, duration, func(t *exec.Task, in exec.Input, emit kernel.Emit) error { return window.Limit(t, n, in, emit) })
}
