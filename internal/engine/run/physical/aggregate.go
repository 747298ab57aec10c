package physical

import (
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/aggregate"
)

// clustered returns a node's rows so that those with equal keys share a partition.
func (p *planner) clustered(logical plan.Node, n *Node, keys []plan.Expr) *Node {
	switch {
	case n.layout.clusters(keys):
		return n
	case len(keys) == 0:
		return p.exchange(part{node: logical}, n, toOne)
	}
	return p.exchange(part{node: logical}, n, p.hashBy(keys, p.estimator.Of(logical).Rows))
}

func (p *planner) aggregate(n *plan.Aggregate, filters []keyFilter) *Node {
	keys, half := plan.ExprsOf(n.Keys), part{n, true}
	volatile := slices.ContainsFunc(plan.Exprs(n), plan.IsVolatile)
	if volatile {
		filters = nil
	}
	if r := p.finished[half]; r != nil {
		return p.lastAggregate(n, p.read(r), aggregate.Final)
	}
	child := p.plan(n.Child, throughItems(filters, n.Keys))
	var holistic, twoPhased bool
	for _, call := range n.Calls {
		fn := call.Expr.(*plan.AggregateCall).Fn
		holistic, twoPhased = holistic || fn.Holistic, twoPhased || fn.MergeChangesState
	}
	if (child.layout.clusters(keys) && (holistic || !twoPhased)) || (holistic && !volatile && len(keys) > 0) {
		node := p.lastAggregate(n, p.clustered(n.Child, child, keys), aggregate.Complete)
		node.layout = node.layout.renamed(n.Keys)
		return node
	}
	partial := p.aggregateNode(n, "partial_", child)
	partial.Columns = aggregate.StateColumns(n)
	p.maps(partial, "time in aggregation build", func(t *exec.Task, in exec.Input, emit kernel.Emit) error {
		return aggregate.Partial(t, n, in, emit)
	})
	how := toOne
	if len(keys) > 0 {
		how = p.hashBy(plan.Refs(plan.ColumnsOf(n.Keys)), p.estimator.Of(n).Rows)
	}
	return p.lastAggregate(n, p.exchange(half, partial, how), aggregate.Final)
}

func (p *planner) aggregateNode(n *plan.Aggregate, prefix string, child *Node) *Node {
	node := p.node(n, "HashAggregate", func() string {
		calls := make([]string, len(n.Calls))
		for i, call := range n.Calls {
			calls[i] = prefix + call.Expr.String()
		}
		return fmt.Sprintf("HashAggregate(keys=[%s], functions=[%s])", plan.List(n.Keys), strings.Join(calls, ", "))
	}, child)
	node.role = prefix
	return node
}

func (p *planner) lastAggregate(n *plan.Aggregate, child *Node, finish func(*exec.Task, *plan.Aggregate, []exec.Input, kernel.Emit) error) *Node {
	node := p.aggregateNode(n, "", child)
	node.layout = child.layout
	node.layout.ranged = nil
	// Segments divide by the keys of the shuffle, which need not be these if it merely came out small.
	segmented := child.layout.positions(plan.ExprsOf(n.Keys)) != nil || (child.reader != nil && child.reader.exchange.part.partial)
	return p.runs(node, "time in aggregation build", over(child, func(t *exec.Task, child *pipeline, partition int, emit kernel.Emit) error {
		if segmented {
			return finish(t, n, child.inputs(t, partition), emit)
		}
		return finish(t, n, []exec.Input{child.input(t, partition)}, emit)
	}))
}
