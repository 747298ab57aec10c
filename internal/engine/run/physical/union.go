package physical

import (
	"cmp"
	"fmt"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// This file plans union and coalesce, which give partitions other numbers without an exchange.

// union has the partitions of its first input, then those of its second, and so on.
func (p *planner) union(n *plan.Union, filters []keyFilter) *Node {
	node := newNode(KindUnion, n, func() string { return "Union" })
	for _, input := range n.Inputs {
		items := plan.Pass(n.Columns)
		for i, col := range input.Output() {
			items[i].Expr = col
		}
		node.Children = append(node.Children, p.plan(input, throughItems(filters, items)))
	}

	return p.runsPipeline(node, duration, func(s *Stage) (*pipeline, error) {
		var inputs []*pipeline
		total := 0
		for _, child := range node.Children {
			input, err := s.openRenumbered(child, func(partition, _ int) int { return total + partition })
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, input)
			total += input.partitions
		}

		run := func(t *exec.Task, partition int, emit kernel.Emit) error {
			i := 0
			for ; partition >= inputs[i].partitions; i++ {
				partition -= inputs[i].partitions
			}
			return runRenumbered(t, inputs[i], partition, emit)
		}
		return &pipeline{partitions: total, run: run}, nil
	})
}

// coalesce runs several neighboring partitions of its child in each of its own, one after the other.
func (p *planner) coalesce(n *plan.Repartition, child *Node) *Node {
	node := newNode(KindCoalesce, n, func() string { return fmt.Sprint("Coalesce ", n.Partitions) }, child)
	node.distribution.single = n.Partitions == 1

	return p.runsPipeline(node, duration, func(s *Stage) (*pipeline, error) {
		input, err := s.openRenumbered(child, func(partition, partitions int) int {
			return newCoalescing(partitions, n.Partitions).outputOf(partition)
		})
		if err != nil {
			return nil, err
		}

		merged := newCoalescing(input.partitions, n.Partitions)
		run := func(t *exec.Task, partition int, emit kernel.Emit) (err error) {
			for i := merged.firstInput(partition); i < merged.firstInput(partition+1) && err == nil; i++ {
				err = cmp.Or(runRenumbered(t, input, i, emit), t.Err())
			}
			return err
		}
		return &pipeline{partitions: merged.outputs, run: run}, nil
	})
}

// coalescing divides some input partitions evenly among fewer outputs. Of 5 inputs and 2 outputs, output 0 has the inputs
// 0 and 1, and output 1 has 2, 3 and 4.
type coalescing struct{ inputs, outputs int }

func newCoalescing(inputs, asked int) coalescing {
	return coalescing{inputs: inputs, outputs: max(min(asked, inputs), 1)}
}

func (c coalescing) firstInput(output int) int { return output * c.inputs / c.outputs }

// outputOf is the inverse of firstInput.
func (c coalescing) outputOf(input int) int { return ((input+1)*c.outputs - 1) / c.inputs }

// runRenumbered runs a partition that has another number than the task. The kernels below see its own number.
func runRenumbered(t *exec.Task, pipe *pipeline, partition int, emit kernel.Emit) error {
	outer := t.Partition
	t.Partition = partition
	defer func() { t.Partition = outer }()
	return pipe.run(t, partition, func(batch *vector.Batch) error {
		t.Partition = outer
		defer func() { t.Partition = partition }()
		return emit(batch)
	})
}
