package physical

import (
	"context"
	"maps"
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/shuffle"
	"vonk/internal/engine/run/spill"
	"vonk/internal/engine/table"
)

// Resources is what a query uses of its engine.
type Resources struct {
	Cores        int
	Pool         *memory.Pool
	Disk         spill.Disk
	Space        *shuffle.Space
	NextMetricID func() int64
}

// Query is what planning remembers from one stage to the next. It serves a query and its subqueries.
type Query struct {
	Resources
	ctx      context.Context // ends the reading of tables' statistics
	conf     conf.Conf
	adaptive bool

	// Write is the write that the plan's Write node adds to. The scheduler begins and ends it.
	Write table.Write

	opened          []*Exchange // those that hold rows
	finished        map[content]*reader
	reusable        exchangeIndex // of the finished ones
	digests         map[plan.Node]plan.Digest
	broadcastTables map[plan.Node]*broadcastTable // by build side
	metrics         map[metricKey]*exec.Metric
	observations    []*observation
}

// NewQuery returns a query that has run nothing.
func NewQuery(ctx context.Context, resources Resources, c conf.Conf) *Query {
	return &Query{
		Resources:       resources,
		ctx:             ctx,
		conf:            c,
		adaptive:        conf.Adaptive.In(c),
		finished:        map[content]*reader{},
		reusable:        exchangeIndex{},
		digests:         map[plan.Node]plan.Digest{},
		broadcastTables: map[plan.Node]*broadcastTable{},
		metrics:         map[metricKey]*exec.Metric{},
	}
}

// IsAdaptive reports whether true sizes may change the plan.
func (q *Query) IsAdaptive() bool { return q.adaptive }

// Plan plans what is left to run of a plan from Prepare.
func (q *Query) Plan(logical plan.Node) *Node { return q.newPlanner().plan(logical, nil) }

// Ready returns the exchanges to run next, at the same time, or none if only the root's stage is left. That is either one
// shuffle or all broadcasts that can run. The build side of a join goes first: its size may save the other side a shuffle,
// and its keys filter that side.
func Ready(root *Node) (ready []*Exchange) {
	var visit func(n *Node) (waits bool)
	visit = func(n *Node) (waits bool) {
		if r := n.reader(); r != nil {
			ex := r.exchange
			if !ex.done && !slices.Contains(ready, ex) && !visit(ex.node) {
				ready = append(ready, ex)
			}
			return !ex.done
		}

		children := n.Children
		if join := n.join(); join != nil && !join.spec.BuildLeft {
			children = []*Node{children[1], children[0]}
		}
		for _, child := range children {
			waits = visit(child) || waits
		}
		return waits || slices.ContainsFunc(n.keyFilters(), func(f keyFilter) bool { return !f.table.exchange.done })
	}
	visit(root)

	if len(ready) > 0 && !ready[0].isBroadcast() {
		return ready[:1]
	}
	return slices.DeleteFunc(ready, func(ex *Exchange) bool { return !ex.isBroadcast() })
}

// Trim frees the exchanges and the broadcast tables that a plan no longer needs.
func (q *Query) Trim(root *Node) {
	needed := holdings{exchanges: map[*Exchange]bool{}, tables: map[*broadcastTable]bool{}}
	needed.add(root)
	q.freeAllBut(needed)
}

// Close frees everything.
func (q *Query) Close() { q.freeAllBut(holdings{}) }

// holdings is a set of things that hold rows.
type holdings struct {
	exchanges map[*Exchange]bool
	tables    map[*broadcastTable]bool
}

// add adds what a node needs in order to run. A finished exchange needs nothing that is under it.
func (h holdings) add(n *Node) {
	if table := n.broadcastTable(); table != nil {
		h.tables[table] = true
	}
	if r := n.reader(); r != nil {
		seen := h.exchanges[r.exchange]
		h.exchanges[r.exchange] = true
		if seen || r.exchange.done {
			return
		}
	}
	for _, child := range n.Children {
		h.add(child)
	}
}

func (q *Query) freeAllBut(needed holdings) {
	for side, table := range q.broadcastTables {
		if !needed.tables[table] {
			table.free()
			delete(q.broadcastTables, side)
		}
	}

	isUnneeded := func(ex *Exchange) bool { return !needed.exchanges[ex] }
	for _, ex := range q.opened {
		if isUnneeded(ex) {
			ex.free(q.Space)
			q.reusable.remove(ex)
		}
	}
	q.opened = slices.DeleteFunc(q.opened, isUnneeded)
	maps.DeleteFunc(q.finished, func(_ content, r *reader) bool { return isUnneeded(r.exchange) })
}
