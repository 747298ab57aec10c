package physical

import (
	"fmt"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/narrow"
	"vonk/internal/engine/run/exec/sorting"
	"vonk/internal/engine/run/exec/window"
)

type sortOrder = sorting.Order

// sorted returns a node that sorts each partition of the rows of a logical node.
func (p *planner) sorted(logical plan.Node, child *Node, keys []plan.SortKey, global bool) *Node {
	ranges := global && begins(child.layout.ranged, keys) && len(child.layout.ranged) == len(keys)
	return p.sortNode(logical, child, keys, global, ranges)
}

// sortNode sorts each segment of a partition on its own if bySegment, which keeps the work in the cache.
func (p *planner) sortNode(logical plan.Node, child *Node, keys []plan.SortKey, global, bySegment bool) *Node {
	node := p.node(logical, "Sort", func() string { return fmt.Sprintf("Sort [%s], %t", plan.List(keys), global) }, child)
	node.Columns = child.Columns
	node.layout = child.layout
	node.order = keys
	node.role = plan.List(keys)
	timer := p.metric(node, "sort time", "nsTiming")
	sort := func(t *exec.Task, in exec.Input) (*sorting.Cursor, error) {
		defer t.Charge(t.Charge(t.Counter(timer)))
		return sorting.Sort(t, keys, child.Columns, in)
	}
	node.open = func(s *Stage) (*pipeline, error) {
		pipe, err := child.open(s)
		if err != nil {
			return nil, err
		}
		if !bySegment {
			pipe.segments = nil
		}
		return &pipeline{
			partitions: pipe.partitions,
			sorted:     func(t *exec.Task, partition int) (*sorting.Cursor, error) { return sort(t, pipe.input(t, partition)) },
			run: func(t *exec.Task, partition int, emit kernel.Emit) error {
				for _, in := range pipe.inputs(t, partition) {
					cursor, err := sort(t, in)
					if err != nil {
						return err
					}
					if err := measure(t, &exec.Metric{}, timer, cursor.Drain, emit); err != nil {
						return err
					}
				}
				return nil
			},
		}, nil
	}
	return node
}

func cursorsOf(t *exec.Task, pipes []*pipeline, partition int) (cursors []*sorting.Cursor, _ error) {
	for _, pipe := range pipes {
		cursor, err := pipe.sorted(t, partition)
		if err != nil {
			return nil, err
		}
		cursors = append(cursors, cursor)
	}
	return cursors, nil
}

func (p *planner) sort(n *plan.Sort, filters []keyFilter) *Node {
	child := p.plan(n.Child, filters)
	if n.Global && !child.layout.isSingle() && !begins(child.layout.ranged, n.Keys) {
		child = p.exchange(part{node: n.Child}, child, placement{kind: ranged, keys: n.Keys, count: p.shufflePartitions(), cause: ensureRequirements})
	}
	if begins(child.order, n.Keys) {
		return child
	}
	return p.sorted(n, child, n.Keys, n.Global)
}

func (p *planner) window(n *plan.Window, filters []keyFilter) *Node {
	// A filter on a partition key drops whole partitions, and leaves the others as they are.
	filters = slices.DeleteFunc(slices.Clone(filters), func(f keyFilter) bool { return !contains(n.PartitionBy, columnOf(f.key)) })
	child := p.clustered(n.Child, p.plan(n.Child, filters), n.PartitionBy)
	keys := slices.Concat(plan.Ascending(n.PartitionBy), n.OrderBy)
	whole := child.layout.positions(n.PartitionBy) != nil // no window partition spans two segments
	switch {
	case begins(child.order, keys), whole && begins(child.segmentOrder, keys):
	case whole && child.reader != nil && !child.reader.murmur3:
		child = p.sortNode(n, child, keys, false, true)
		child.order, child.segmentOrder = nil, keys
	default:
		child = p.sorted(n, child, keys, false)
	}
	return p.maps(inPlace(p.node(n, "Window", n.String, child)), duration, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return window.Run(t, n, in, emit)
	})
}

func (p *planner) groupLimit(n *plan.GroupLimit, filters []keyFilter) *Node {
	node := inPlace(p.node(n, "WindowGroupLimit", n.String, p.plan(n.Child, filters)))
	return p.maps(node, duration, func(t *exec.Task, in exec.Input, emit kernel.Emit) error { return window.Limit(t, n, in, emit) })
}

func (p *planner) mapGroups(n *plan.MapGroups) *Node {
	var inputs []*Node
	for _, input := range n.Inputs {
		inputs = append(inputs, p.plan(input, nil))
	}
	if len(inputs) == 1 {
		inputs[0] = p.clustered(n.Inputs[0], inputs[0], n.Keys[0])
	} else {
		inputs = p.alike(n.Inputs, inputs, n.Keys)
	}
	for i, input := range inputs {
		keys := n.Keys[i]
		if len(keys) == 0 {
			keys = []plan.Expr{plan.True}
		}
		inputs[i] = p.sorted(n.Inputs[i], input, plan.Ascending(keys), false)
	}
	node := p.node(n, n.Fn.Node, n.String, inputs...)
	node.layout = inputs[0].layout.unkeyed()
	return p.runs(node, "time in "+n.Fn.Name, func(s *Stage) (*pipeline, error) {
		pipes, err := openAll(s, inputs)
		if err != nil {
			return nil, err
		}
		return &pipeline{partitions: pipes[0].partitions, run: func(t *exec.Task, partition int, emit kernel.Emit) error {
			cursors, err := cursorsOf(t, pipes, partition)
			if err != nil {
				return err
			}
			return narrow.MapGroups(t, n, cursors, emit)
		}}, nil
	})
}
