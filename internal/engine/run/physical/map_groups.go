package physical

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/narrow"
	"vonk/internal/lists"
)

// mapGroups plans applyInPandas and its like, over one input or the two of a cogroup.
func (p *planner) mapGroups(n *plan.MapGroups) *Node {
	inputs := lists.Map(n.Inputs, func(input plan.Node) *Node { return p.plan(input, nil) })
	if len(inputs) == 1 {
		inputs[0] = p.clustered(n.Inputs[0], inputs[0], n.Keys[0])
	} else {
		inputs = p.coPartitioned(n.Inputs, inputs, n.Keys)
	}
	for i, keys := range n.Keys {
		if len(keys) == 0 { // All rows are one group.
			keys = []plan.Expr{plan.True}
		}
		inputs[i] = p.sortedLocally(n.Inputs[i], inputs[i], plan.Ascending(keys))
	}

	node := newNode(KindMapGroups, n, n.String, inputs...)
	node.Name = n.Fn.Node
	node.distribution = inputs[0].distribution.withoutKeys()
	return p.runsPipeline(node, timeIn(n.Fn.Name), func(s *Stage) (*pipeline, error) {
		sorts, err := openAll(s, inputs)
		if err != nil {
			return nil, err
		}
		run := func(t *exec.Task, partition int, emit kernel.Emit) error {
			cursors, err := cursorsOf(t, sorts, partition)
			if err != nil {
				return err
			}
			return narrow.MapGroups(t, n, cursors, emit)
		}
		return &pipeline{partitions: sorts[0].partitions, run: run}, nil
	})
}
