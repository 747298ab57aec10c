package physical

import (
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/aggregate"
	"vonk/internal/lists"
)

const aggregationTime = "time in aggregation build"

// aggregate usually plans a partial aggregate, a shuffle of its states and a final one. It plans one complete aggregate if the
// rows of each group are together already, or if a state would be as large as the rows that it stands for.
func (p *planner) aggregate(n *plan.Aggregate, filters []keyFilter) *Node {
	if r := p.finished[partialRowsOf(n)]; r != nil {
		return p.lastAggregate(n, p.read(r), aggregate.Final)
	}
	volatile := hasVolatile(plan.Exprs(n))
	if volatile {
		filters = nil
	}
	child := p.plan(n.Child, throughItems(filters, n.Keys))
	keys := plan.ExprsOf(n.Keys)
	child.distribution.keepHashing(keys) // Even a partial aggregate gains from having each group in one task.

	holistic := anyAggregate(n, func(fn *kernel.Aggregate) bool { return fn.Holistic })
	needsMerge := !holistic && anyAggregate(n, func(fn *kernel.Aggregate) bool { return fn.MergeChangesState })
	isClustered := child.distribution.clusters(keys) && !needsMerge
	shufflesRows := holistic && !volatile && len(keys) > 0
	if isClustered || shufflesRows {
		node := p.lastAggregate(n, p.clustered(n.Child, child, keys), aggregate.Complete)
		node.distribution = node.distribution.renamed(n.Keys)
		return node
	}

	partial := newAggregateNode(n, "partial_", child)
	partial.Columns = aggregate.StateColumns(n)
	p.runsOperator(partial, aggregationTime, func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return aggregate.Partial(t, n, in, emit)
	})
	how := toOnePartition
	if len(keys) > 0 {
		how = p.hashedBy(plan.Refs(plan.ColumnsOf(n.Keys)), p.estimator.Of(n).Rows)
	}
	return p.lastAggregate(n, p.exchange(partialRowsOf(n), partial, how), aggregate.Final)
}

func anyAggregate(n *plan.Aggregate, holds func(*kernel.Aggregate) bool) bool {
	return slices.ContainsFunc(n.Calls, func(call plan.Item) bool { return holds(call.Expr.(*plan.AggregateCall).Fn) })
}

// newAggregateNode returns a node that shows a prefix before each function.
func newAggregateNode(n *plan.Aggregate, prefix string, child *Node) *Node {
	text := func() string {
		calls := lists.Map(n.Calls, func(call plan.Item) string { return prefix + call.Expr.String() })
		return fmt.Sprintf("HashAggregate(keys=%s, functions=[%s])", bracketed(n.Keys), strings.Join(calls, ", "))
	}
	node := newNode(KindAggregate, n, text, child)
	node.role = prefix
	return node
}

// aggregator is aggregate.Final or aggregate.Complete. Its inputs share no key.
type aggregator func(*exec.Task, *plan.Aggregate, []exec.Input, kernel.Emit) error

// lastAggregate returns the node that gives the results, over a child that has each group in one partition.
func (p *planner) lastAggregate(n *plan.Aggregate, child *Node, finish aggregator) *Node {
	node := newAggregateNode(n, "", child)
	node.distribution = child.distribution
	node.distribution.rangeKeys = nil

	// Segments divide the rows by the keys of the shuffle. Those need not be ours, if it merely came out as one partition.
	readsStates := child.reader() != nil && child.reader().exchange.content.partial
	bySegment := readsStates || child.distribution.isHashedBy(plan.ExprsOf(n.Keys))
	run := func(t *exec.Task, child *pipeline, partition int, emit kernel.Emit) error {
		if bySegment {
			return finish(t, n, child.inputs(t, partition), emit)
		}
		return finish(t, n, []exec.Input{child.input(t, partition)}, emit)
	}
	return p.runsPipeline(node, aggregationTime, perPartition(child, run))
}
