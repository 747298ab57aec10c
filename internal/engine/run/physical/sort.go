package physical

import (
	"fmt"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/sorting"
	"vonk/internal/engine/run/shuffle"
)

// sortSpec says how a KindSort sorts each partition.
type sortSpec struct {
	keys   []plan.SortKey
	global bool // the partitions are in order too; it is only shown
	// bySegment sorts each segment on its own, which keeps the work within the processor's cache.
	bySegment bool
}

func (p *planner) sort(n *plan.Sort, filters []keyFilter) *Node {
	child := p.plan(n.Child, filters)
	if n.Global && !child.distribution.isSingle() && !hasPrefix(child.distribution.rangeKeys, n.Keys) {
		ranges := shuffle.Partitioning{Scheme: shuffle.ByRange, Keys: n.Keys, Count: p.shufflePartitions()}
		child = p.exchange(rowsOf(n.Child), child, required(ranges))
	}
	if hasPrefix(child.order, n.Keys) {
		return child
	}
	segmentsAreInOrder := n.Global && sameSortKeys(child.distribution.rangeKeys, n.Keys)
	return p.sorted(n, child, sortSpec{keys: n.Keys, global: n.Global, bySegment: segmentsAreInOrder})
}

// sortedLocally returns a node that sorts each partition of child for the operator of a logical node.
func (p *planner) sortedLocally(logical plan.Node, child *Node, keys []plan.SortKey) *Node {
	return p.sorted(logical, child, sortSpec{keys: keys})
}

func (p *planner) sorted(logical plan.Node, child *Node, spec sortSpec) *Node {
	node := newNode(KindSort, logical, func() string { return fmt.Sprintf("Sort %s, %t", bracketed(spec.keys), spec.global) }, child)
	node.Columns = child.Columns
	node.distribution = child.distribution
	node.order = spec.keys
	node.role = plan.List(spec.keys)

	timer := p.metric(node, "sort time", nanosMetric)
	uncounted := &exec.Metric{} // Spark's Sort has no count of rows.
	sort := func(t *exec.Task, in exec.Input) (*sorting.Cursor, error) {
		defer t.Charge(t.Charge(t.Counter(timer)))
		return sorting.Sort(t, spec.keys, child.Columns, in)
	}

	node.newPipeline = func(s *Stage) (*pipeline, error) {
		rows, err := child.open(s)
		if err != nil {
			return nil, err
		}
		if !spec.bySegment {
			rows.segments = nil
		}
		run := func(t *exec.Task, partition int, emit kernel.Emit) error {
			for _, in := range rows.inputs(t, partition) {
				cursor, err := sort(t, in)
				if err != nil {
					return err
				}
				if err := measure(t, uncounted, timer, cursor.Drain, emit); err != nil {
					return err
				}
			}
			return nil
		}
		cursor := func(t *exec.Task, partition int) (*sorting.Cursor, error) { return sort(t, rows.input(t, partition)) }
		return &pipeline{partitions: rows.partitions, run: run, cursor: cursor}, nil
	}
	return node
}
