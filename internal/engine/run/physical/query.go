package physical

import (
	"context"
	"maps"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/shuffle"
	"vonk/internal/engine/run/spill"
	"vonk/internal/engine/table"
)

// Resources is what a query has of its engine.
type Resources struct {
	Cores  int
	Pool   *memory.Pool
	Disk   spill.Disk
	Space  *shuffle.Space
	NextID func() int64 // for metrics
}

// Query is what planning remembers from one stage to the next. It serves a query and its subqueries.
type Query struct {
	Resources
	ctx      context.Context // ends the reading of tables' statistics
	conf     conf.Conf
	adaptive bool

	// Write is the write that the plan's Write node adds to. The scheduler begins and ends it.
	Write table.Write

	finished map[part]*reader
	twins    map[signature]*Exchange // finished ones that others may read too
	digests  map[digestKey]plan.Digest
	tables   map[plan.Node]*sharedTable // by built side
	metrics  map[metricKey]*exec.Metric
	observed []*observation
	opened   []*Exchange
}

// part names what an exchange holds: a logical node's rows, or the first half of its work.
type part struct {
	node    plan.Node
	partial bool
}

// NewQuery returns a query that has run nothing.
func NewQuery(ctx context.Context, resources Resources, c conf.Conf) *Query {
	return &Query{
		Resources: resources, ctx: ctx, conf: c, adaptive: conf.Adaptive.In(c),
		finished: map[part]*reader{}, twins: map[signature]*Exchange{}, digests: map[digestKey]plan.Digest{},
		tables: map[plan.Node]*sharedTable{}, metrics: map[metricKey]*exec.Metric{},
	}
}

// planner makes one plan.
type planner struct {
	*Query
	estimator *estimate.Estimator
	pending   map[signature]*Exchange
}

func (q *Query) planner() *planner {
	p := &planner{Query: q, estimator: estimate.New(q.ctx), pending: map[signature]*Exchange{}}
	for at, r := range q.finished {
		rows := float64(r.exchange.rows)
		if q.adaptive && at.partial {
			p.estimator.Bound(at.node, min(rows, 1), max(rows, 1))
		} else if q.adaptive {
			p.estimator.Bound(at.node, rows, rows)
		}
	}
	return p
}

// Metrics returns how many metrics the query's plans have had. It grows when a plan has new operators.
func (q *Query) Metrics() int { return len(q.metrics) }

// Plan plans what is left of a prepared plan.
func (q *Query) Plan(logical plan.Node) *Node { return q.planner().plan(logical, nil) }

// Ready returns the exchanges to run next, at the same time, or none if only the root's stage is left.
// The built side of a join goes first: its size may spare the other side a shuffle, and its keys filter it.
func Ready(root *Node) (ready []*Exchange) {
	var visit func(n *Node) (waits bool)
	visit = func(n *Node) (waits bool) {
		if n.reader != nil {
			ex := n.reader.exchange
			if !ex.done && !slices.Contains(ready, ex) && !visit(ex.node) {
				ready = append(ready, ex)
			}
			return !ex.done
		}
		if n.buildOf != nil {
			waits = visit(n.buildOf)
		}
		for _, child := range n.Children {
			waits = (child != n.buildOf && visit(child)) || waits
		}
		return waits || slices.ContainsFunc(n.filters, func(f keyFilter) bool { return !f.table.exchange.done })
	}
	visit(root)
	if len(ready) > 0 && ready[0].kind != broadcast {
		return ready[:1]
	}
	return slices.DeleteFunc(ready, func(ex *Exchange) bool { return ex.kind != broadcast })
}

// Trim frees the exchanges and tables that a plan has no more use for.
func (q *Query) Trim(root *Node) {
	exchanges, tables := map[*Exchange]bool{}, map[*sharedTable]bool{}
	var visit func(n *Node)
	visit = func(n *Node) {
		tables[n.table] = true
		if n.reader != nil {
			ex := n.reader.exchange
			if seen := exchanges[ex]; seen || ex.done {
				exchanges[ex] = true
				return
			}
			exchanges[ex] = true
		}
		for _, child := range n.Children {
			visit(child)
		}
	}
	if root != nil {
		visit(root)
	}
	for side, table := range q.tables {
		if !tables[table] {
			table.memory.Release()
			table.Table = nil
			delete(q.tables, side)
		}
	}
	q.opened = slices.DeleteFunc(q.opened, func(ex *Exchange) bool {
		if !exchanges[ex] {
			ex.close(q.Space)
			delete(q.twins, ex.signature)
		}
		return !exchanges[ex]
	})
	maps.DeleteFunc(q.finished, func(_ part, r *reader) bool { return !exchanges[r.exchange] })
}

// Close frees everything.
func (q *Query) Close() { q.Trim(nil) }
