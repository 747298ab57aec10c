// Package physical decides how a logical plan runs: which joins, which exchanges, how many partitions.
//
// An exchange cuts the plan. What lies between cuts is a stage, and runs as one fused pipeline for each
// partition. The whole plan is made anew after each stage, with every finished exchange as a leaf whose
// true size is known; that is all there is to adaptive execution.
//
//	logical plan ─▶ Query.Plan ─▶ Ready exchanges ─▶ Stage ─▶ (the scheduler runs it) ─┐
//	                    ▲──────────────────────────────────────────────────────────────┘
package physical

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/sorting"
	"vonk/internal/engine/table"
)

// Node is an operator.
type Node struct {
	Name     string
	Children []*Node
	Columns  []*plan.Column
	Metrics  []*exec.Metric
	Source   string // the user's file:line

	// Text is the node's line in explain. Metadata, which may be nil, is what the log adds to that.
	Text     func() string
	Metadata func() map[string]string

	logical plan.Node
	role    string // tells it from others of its name that serve the same logical node
	layout  layout
	order   []plan.SortKey // of each partition
	// segmentOrder holds within each of the segments that a partition came in, one after the other.
	segmentOrder []plan.SortKey
	open         func(*Stage) (*pipeline, error)

	reader  *reader     // set where the node reads an exchange
	buildOf *Node       // the child whose stages run first
	filters []keyFilter // that a scan applies
	table   *sharedTable
}

// Fused returns the children that run in the node's own stage, or that read an exchange for it.
func (n *Node) Fused() []*Node {
	if n.reader != nil {
		return nil
	}
	return n.Children
}

// pipeline is a node that is ready to run.
type pipeline struct {
	partitions int
	run        func(t *exec.Task, partition int, emit kernel.Emit) error

	// segments, if set, gives a partition as inputs that share no key of the node's layout.
	segments func(t *exec.Task, partition int) []exec.Input
	// sorted, if set, gives a partition to pull from.
	sorted func(t *exec.Task, partition int) (*sorting.Cursor, error)
}

func (p *pipeline) input(t *exec.Task, partition int) exec.Input {
	return func(emit kernel.Emit) error { return p.run(t, partition, emit) }
}

// inputs returns a partition in segments if it has them. Each then has a hash table of its own, small
// enough for the processor's cache.
func (p *pipeline) inputs(t *exec.Task, partition int) []exec.Input {
	if p.segments != nil {
		return p.segments(t, partition)
	}
	return []exec.Input{p.input(t, partition)}
}

// Stage is tasks that can run now.
type Stage struct {
	Root    *Node
	Tasks   int
	Parents []*Exchange
	Tables  []table.Table // that it scans
	// Run runs the task of t.Partition. Only the last stage of a query emits.
	Run func(t *exec.Task, emit kernel.Emit) error

	driver *exec.Task // for the work before the tasks
}

// Open prepares the stage that gives a node's rows. Every exchange under it must be done.
func Open(driver *exec.Task, root *Node) (*Stage, error) {
	s := &Stage{Root: root, driver: driver}
	pipe, err := root.open(s)
	if err != nil {
		return nil, err
	}
	s.Tasks, s.Run = pipe.partitions, func(t *exec.Task, emit kernel.Emit) error { return pipe.run(t, t.Partition, emit) }
	return s, nil
}

const outputRows = "number of output rows"

// node returns an operator that serves a logical node, and gives its columns.
func (q *Query) node(logical plan.Node, name string, text func() string, children ...*Node) *Node {
	return &Node{Name: name, Children: children, Columns: logical.Output(), Source: logical.Origin(), Text: text, logical: logical}
}

// metric adds a metric to a node. It keeps its id however often the node is planned again.
func (q *Query) metric(n *Node, name, kind string) *exec.Metric {
	key := metricKey{n.logical, n.Name, n.role, name}
	if q.metrics[key] == nil {
		q.metrics[key] = &exec.Metric{ID: q.NextID(), Name: name, Type: kind}
	}
	n.Metrics = append(n.Metrics, q.metrics[key])
	return q.metrics[key]
}

type metricKey struct {
	logical          plan.Node
	node, role, name string
}

// runs gives a node its code, counted and timed.
func (q *Query) runs(n *Node, timer string, open func(*Stage) (*pipeline, error)) *Node {
	rows := q.metric(n, outputRows, "sum")
	time := q.metric(n, timer, "nsTiming")
	n.open = func(s *Stage) (*pipeline, error) {
		pipe, err := open(s)
		if err != nil {
			return nil, err
		}
		measured := *pipe
		measured.run = func(t *exec.Task, partition int, emit kernel.Emit) error {
			return measure(t, rows, time, pipe.input(t, partition), exec.Validating(n.Name, n.Columns, emit))
		}
		return &measured, nil
	}
	return n
}

// measure counts what an input emits, and charges it only the time that is its own.
func measure(t *exec.Task, rows, time *exec.Metric, in exec.Input, emit kernel.Emit) error {
	count, timer := t.Counter(rows), t.Counter(time)
	consumer := t.Charge(timer)
	defer t.Charge(consumer)
	return in(func(batch *vector.Batch) error {
		*count += int64(batch.Len)
		t.Charge(consumer)
		defer t.Charge(timer)
		return emit(batch)
	})
}

// maps gives a node with one child the code that turns each of the child's partitions into its own.
func (q *Query) maps(n *Node, timer string, op func(t *exec.Task, in exec.Input, emit kernel.Emit) error) *Node {
	return q.runs(n, timer, over(n.Children[0], func(t *exec.Task, child *pipeline, partition int, emit kernel.Emit) error {
		return op(t, child.input(t, partition), emit)
	}))
}

func over(child *Node, run func(t *exec.Task, child *pipeline, partition int, emit kernel.Emit) error) func(*Stage) (*pipeline, error) {
	return func(s *Stage) (*pipeline, error) {
		pipe, err := child.open(s)
		if err != nil {
			return nil, err
		}
		return &pipeline{partitions: pipe.partitions, run: func(t *exec.Task, partition int, emit kernel.Emit) error {
			return run(t, pipe, partition, emit)
		}}, nil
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

// inPlace says that a node leaves its child's rows where they are, and in their order.
func inPlace(n *Node) *Node {
	child := n.Children[0]
	n.layout = child.layout
	n.order = child.order
	n.segmentOrder = child.segmentOrder
	return n
}
