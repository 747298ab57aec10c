package cache

import (
	"context"
	"runtime"
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/spill"
)

// count returns the nodes of a plan, subqueries aside, and notes that for each.
func count(n plan.Node, counts map[plan.Node]int) int {
	if counts[n] == 0 {
		total := 1
		for _, input := range plan.Inputs(n) {
			total += count(input, counts)
		}
		counts[n] = total
	}
	return counts[n]
}

// Substitute returns a plan in which each largest part that is persisted is the scan of a Table.
func (c *Cache) Substitute(ctx context.Context, n plan.Node) plan.Node {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.persisted) == 0 {
		return n
	}
	counts := map[plan.Node]int{}
	var substitute func(n plan.Node) plan.Node
	inExpr := func(e plan.Expr) plan.Expr {
		return plan.TransformExpr(e, func(e plan.Expr) plan.Expr { return plan.MapInputs(e, substitute) })
	}
	substitute = func(n plan.Node) plan.Node {
		below := plan.MapExprs(plan.MapInputs(n, substitute), inExpr)
		// Comparing sizes first spares a deep plan a digest at every level.
		if nodes := count(n, counts); slices.ContainsFunc(c.persisted, func(e *entry) bool { return e.nodes == nodes }) {
			if e := c.find(plan.DigestAsWritten(n)); e != nil {
				return newTable(ctx, e, atTime(below, e.planned), "InMemoryTableScan").scan(n.Output())
			}
		}
		return below
	}
	return substitute(n)
}

// Checkpoint returns a plan that has the rows of another, computed once, and none of its lineage. With
// a disk they are kept only there. They are freed when no plan refers to them any more.
func (c *Cache) Checkpoint(ctx context.Context, n plan.Node, disk spill.Disk) (*plan.Scan, *Table) {
	e := c.newEntry("Checkpoint", Level{Disk: true, Memory: disk == nil, Replication: 1})
	t := newTable(ctx, e, atTime(c.Substitute(ctx, n), e.planned), "Scan ExistingRDD")
	t.Disk, t.final = disk, true
	runtime.AddCleanup(t, func(e *entry) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.drop(e)
	}, e)
	return t.scan(n.Output()), t
}
