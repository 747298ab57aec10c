package physical

import (
	"fmt"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/narrow"
)

// This file plans the narrow operators, each of whose partitions comes from one partition of one input.

func hasVolatile(exprs []plan.Expr) bool { return slices.ContainsFunc(exprs, plan.IsVolatile) }

func (p *planner) project(n *plan.Project, filters []keyFilter) *Node {
	if hasVolatile(plan.ExprsOf(n.Items)) {
		filters = nil
	}
	return p.projectOver(n, p.plan(n.Child, throughItems(filters, n.Items)))
}

func (p *planner) projectOver(n *plan.Project, child *Node) *Node {
	node := newInPlaceNode(KindProject, n, n.String, child)
	node.distribution = node.distribution.renamed(n.Items)
	exprs := plan.ExprsOf(n.Items)
	timer := duration
	project := narrow.Project

	// Prepare gives each Python call a Project of its own, with the call as its last item.
	if last := len(exprs) - 1; last >= 0 && isPython(exprs[last]) {
		fn := exprs[last].(*plan.Call).Fn
		node.Kind = KindPythonProject
		node.Name = fn.Python
		node.text = func() string { return fmt.Sprintf("%s [%s], [%s]", fn.Python, exprs[last], n.Items[last].Column) }
		timer = timeIn(fn.Name)
		project = narrow.ProjectInLargeBatches
		if fn.Stream != nil {
			project = narrow.ProjectStreamed
		}
	}
	return p.runsOperator(node, timer, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return project(t, exprs, child.Columns, in, emit)
	})
}

func (p *planner) filter(n *plan.Filter, filters []keyFilter) *Node {
	if plan.IsVolatile(n.Cond) {
		filters = nil
	} else if scan, ok := n.Child.(*plan.Scan); ok {
		return p.scan(scan, n, filters)
	}
	input := n.Child.Output()
	node := newInPlaceNode(KindFilter, n, n.String, p.plan(n.Child, filters))
	return p.runsOperator(node, duration, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return narrow.Filter(t, n.Cond, input, in, emit)
	})
}

func (p *planner) expand(n *plan.Expand) *Node {
	child := p.plan(n.Child, nil)
	node := newNode(KindExpand, n, n.String, child)
	node.distribution = child.distribution.withoutKeys()
	return p.runsOperator(node, duration, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		if n.InOrder {
			return narrow.ExpandInOrder(t, n.Rows, n.Child.Output(), in, emit)
		}
		return narrow.Expand(t, n.Rows, n.Child.Output(), in, emit)
	})
}

func (p *planner) generate(n *plan.Generate) *Node {
	node := newInPlaceNode(KindGenerate, n, n.String, p.plan(n.Child, nil))
	return p.runsOperator(node, duration, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return narrow.Generate(t, n, in, emit)
	})
}

func (p *planner) sample(n *plan.Sample) *Node {
	node := newInPlaceNode(KindSample, n, n.String, p.plan(n.Child, nil))
	return p.runsOperator(node, duration, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return narrow.Sample(t, n, in, emit)
	})
}

func (p *planner) mapPartitions(n *plan.MapPartitions) *Node {
	child := p.plan(n.Child, nil)
	node := newNode(KindMapPartitions, n, n.String, child)
	node.Name = n.Fn.Node
	node.distribution = child.distribution.withoutKeys()
	return p.runsOperator(node, timeIn(n.Fn.Name), func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return narrow.MapPartitions(t, n, in, emit)
	})
}
