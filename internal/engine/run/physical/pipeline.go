package physical

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/sorting"
	"vonk/internal/invariants"
	"vonk/internal/lists"
)

// pipeline is a node that is ready to run, together with the nodes below it in its stage.
type pipeline struct {
	partitions int
	run        func(t *exec.Task, partition int, emit kernel.Emit) error

	// segments gives a partition as inputs that share no key. Only the reader of a shuffle has it.
	segments func(t *exec.Task, partition int) []exec.Input
	// cursor gives a partition to pull from. Only a sort has it.
	cursor func(t *exec.Task, partition int) (*sorting.Cursor, error)
}

// opener makes the pipeline of a node, once the first phase of its stage is over.
type opener func(*Stage) (*pipeline, error)

// operator turns the rows of one partition into other rows.
type operator func(t *exec.Task, in exec.Input, emit kernel.Emit) error

// partitionOperator is an operator that chooses how to read its child's partition.
type partitionOperator func(t *exec.Task, child *pipeline, partition int, emit kernel.Emit) error

func (p *pipeline) input(t *exec.Task, partition int) exec.Input {
	return func(emit kernel.Emit) error { return p.run(t, partition, emit) }
}

// inputs returns a partition in segments if it has them, and otherwise as one input.
func (p *pipeline) inputs(t *exec.Task, partition int) []exec.Input {
	if p.segments != nil {
		return p.segments(t, partition)
	}
	return []exec.Input{p.input(t, partition)}
}

// open returns the node's pipeline. With -tags invariants, every batch that it gives is validated.
func (n *Node) open(s *Stage) (*pipeline, error) {
	pipe, err := n.newPipeline(s)
	if err != nil || !invariants.Enabled {
		return pipe, err
	}
	validated := func(in exec.Input) exec.Input {
		return func(emit kernel.Emit) error { return in(exec.Validating(n.Name, n.Columns, emit)) }
	}
	checked := *pipe
	checked.run = func(t *exec.Task, partition int, emit kernel.Emit) error {
		return validated(pipe.input(t, partition))(emit)
	}
	if pipe.segments != nil {
		checked.segments = func(t *exec.Task, partition int) []exec.Input {
			return lists.Map(pipe.segments(t, partition), validated)
		}
	}
	return &checked, nil
}

// runsPipeline gives a node its code, with a count of its rows and a timer of the given name. It returns the node.
func (q *Query) runsPipeline(n *Node, timer string, open opener) *Node {
	rows := q.metric(n, outputRows, countMetric)
	time := q.metric(n, timer, nanosMetric)
	n.newPipeline = func(s *Stage) (*pipeline, error) {
		pipe, err := open(s)
		if err != nil {
			return nil, err
		}
		measured := *pipe
		measured.run = func(t *exec.Task, partition int, emit kernel.Emit) error {
			return measure(t, rows, time, pipe.input(t, partition), emit)
		}
		return &measured, nil
	}
	return n
}

// runsOperator is runsPipeline for a node that applies an operator to each partition of its one child.
func (q *Query) runsOperator(n *Node, timer string, op operator) *Node {
	onPartition := func(t *exec.Task, child *pipeline, partition int, emit kernel.Emit) error {
		return op(t, child.input(t, partition), emit)
	}
	return q.runsPipeline(n, timer, perPartition(n.Children[0], onPartition))
}

// perPartition returns the opener of a node that has one partition for each of its child's.
func perPartition(child *Node, op partitionOperator) opener {
	return func(s *Stage) (*pipeline, error) {
		pipe, err := child.open(s)
		if err != nil {
			return nil, err
		}
		run := func(t *exec.Task, partition int, emit kernel.Emit) error { return op(t, pipe, partition, emit) }
		return &pipeline{partitions: pipe.partitions, run: run}, nil
	}
}

func openAll(s *Stage, nodes []*Node) (pipes []*pipeline, _ error) {
	for _, n := range nodes {
		pipe, err := n.open(s)
		if err != nil {
			return nil, err
		}
		pipes = append(pipes, pipe)
	}
	return pipes, nil
}

// cursorsOf sorts one partition of each pipeline.
func cursorsOf(t *exec.Task, sorts []*pipeline, partition int) (cursors []*sorting.Cursor, _ error) {
	for _, sort := range sorts {
		cursor, err := sort.cursor(t, partition)
		if err != nil {
			return nil, err
		}
		cursors = append(cursors, cursor)
	}
	return cursors, nil
}
