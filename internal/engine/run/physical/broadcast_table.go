package physical

import (
	"time"

	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/join"
	"vonk/internal/lists"
)

// broadcastTable is the build side of a broadcast join. It is built before the tasks of the first stage that needs it, which
// is the join's own stage or an earlier one that its keys filter.
type broadcastTable struct {
	buildSide plan.Node
	spec      join.Spec
	exchange  *Exchange // that collects its rows
	memory    *memory.Reservation
	built     *join.Table // nil until then
}

// broadcastTableOf returns the table of a build side, which is the same in every plan of the query.
func (q *Query) broadcastTableOf(buildSide plan.Node, spec join.Spec, ex *Exchange) *broadcastTable {
	table := q.broadcastTables[buildSide]
	if table == nil {
		table = &broadcastTable{buildSide: buildSide, spec: spec, memory: q.Pool.Reserve(0)}
		q.broadcastTables[buildSide] = table
	}
	table.exchange = ex // Each plan makes a new one, until one has run.
	return table
}

// buildSteps returns the phase before the tasks of a stage: a step for each broadcast table that its joins or scans use.
func buildSteps(root *Node) []Step {
	var tables []*broadcastTable
	filteringKeys := map[*broadcastTable][]int{}
	need := func(table *broadcastTable, keys ...int) {
		if _, seen := filteringKeys[table]; !seen {
			tables = append(tables, table)
		}
		filteringKeys[table] = append(filteringKeys[table], keys...)
	}

	var visit func(n *Node)
	visit = func(n *Node) {
		if table := n.broadcastTable(); table != nil {
			need(table)
		}
		for _, f := range n.keyFilters() {
			need(f.table, f.position)
		}
		for _, child := range n.Fused() {
			visit(child)
		}
	}
	visit(root)

	return lists.Map(tables, func(table *broadcastTable) Step {
		return func(t *exec.Task) error { return table.prepare(t, filteringKeys[table]) }
	})
}

// prepare builds the table and the filters of some of its keys, unless an earlier stage has.
func (b *broadcastTable) prepare(t *exec.Task, filteringKeys []int) error {
	if b.built == nil {
		if err := b.build(t); err != nil {
			return err
		}
	}
	for _, position := range filteringKeys {
		if err := t.Err(); err != nil {
			return err
		}
		b.built.Filter(position) // The table keeps it.
	}
	return nil
}

func (b *broadcastTable) build(t *exec.Task) error {
	const what = "The broadcast side of a join"
	start := time.Now()
	if err := b.memory.Require(b.exchange.bytes+join.Overhead(b.exchange.rows), what); err != nil {
		return err
	}
	rows, err := b.exchange.store.Concat(t)
	if err != nil {
		return err
	}
	if b.built, err = join.Build(t.Context, b.spec, rows); err != nil {
		return err
	}

	*t.Counter(b.exchange.metrics.buildTime) = int64(time.Since(start))
	return b.memory.Require(min(b.built.Size(), b.memory.Size()), what) // gives back what the estimate was over
}

func (b *broadcastTable) free() {
	b.memory.Release()
	b.built = nil
}
