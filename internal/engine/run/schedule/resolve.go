package schedule

import (
	"cmp"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/cache"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/physical"
	"vonk/internal/engine/run/shuffle"
	"vonk/internal/engine/run/spill"
	"vonk/internal/engine/sparkerr"
)

// resolve runs what a plan needs before its own stages: caches, scalar subqueries and recursions. A
// subquery becomes a literal, which a scan can then push down like any other.
func (x *execution) resolve(n plan.Node) (plan.Node, error) { return x.resolveUpTo(n, -1) }

// resolveUpTo is resolve where only so many rows are wanted, or all if that is negative.
func (x *execution) resolveUpTo(n plan.Node, wanted int64) (_ plan.Node, err error) {
	switch n := n.(type) {
	case *plan.Recursion:
		return x.recurse(n, wanted)
	case *plan.Scan:
		if table, ok := n.Table.(*cache.Table); ok {
			if _, _, _, cached := table.RDD(); cached {
				return n, x.acquire(table)
			}
		}
		return n, nil
	case *plan.Limit:
		wanted = -1
		if n.Count >= 0 && !n.Tail {
			wanted = n.Offset + n.Count
		}
	case *plan.Project:
	default:
		wanted = -1
	}
	n = plan.MapInputs(n, func(input plan.Node) plan.Node {
		if err == nil {
			input, err = x.resolveUpTo(input, wanted)
		}
		return input
	})
	if err != nil {
		return nil, err
	}
	n = plan.MapExprs(n, func(e plan.Expr) plan.Expr {
		return plan.TransformExpr(e, func(e plan.Expr) plan.Expr {
			if subquery, ok := e.(*plan.Subquery); ok && err == nil {
				var value *plan.Literal
				if value, err = x.value(subquery); err == nil {
					return value
				}
			}
			return e
		})
	})
	return n, err
}

func (x *execution) value(subquery *plan.Subquery) (*plan.Literal, error) {
	digest := plan.DigestOf(subquery.Plan)
	if known := x.values[digest]; known != nil {
		return known, nil
	}
	logical, err := x.resolve(physical.Prepare(subquery.Plan))
	if err != nil {
		return nil, err
	}
	value, rows := &plan.Literal{Type: subquery.DataType()}, 0
	root, err := x.collect(logical, false, func(batch *vector.Batch) error {
		rows += batch.Len
		if rows > 1 {
			return sparkerr.Spark.New("SCALAR_SUBQUERY_TOO_MANY_ROWS", "A subquery that is used as a value returned more than one row.")
		}
		value.Value = batch.Cols[0].Value(0)
		return nil
	})
	if err != nil {
		return nil, err
	}
	x.values[digest], x.subqueries = value, append(x.subqueries, showSubquery(subquery, root))
	return value, nil
}

func showSubquery(subquery *plan.Subquery, root *physical.Node) *physical.Node {
	return physical.Label("Subquery", "Subquery "+subquery.String(), root.Shown())
}

// fill is a cache.Fill.
func (x *execution) fill(table *cache.Table) (*shuffle.Store, *physical.Node, error) {
	logical, err := x.optimized(table.Plan())
	if err != nil {
		return nil, nil, err
	}
	disk := x.resources.Disk
	if table.Disk != nil {
		disk = table.Disk
	}
	return x.store(logical, disk, table)
}

// store runs a plan, and keeps each partition of its rows as the output of a map task.
func (x *execution) store(logical plan.Node, disk spill.Disk, fills *cache.Table) (*shuffle.Store, *physical.Node, error) {
	logical, err := x.resolve(logical)
	if err != nil {
		return nil, nil, err
	}
	last, err := x.lastStage(func() *physical.Node { return x.planned.Plan(logical) }, false)
	if err != nil {
		return nil, nil, err
	}
	store := shuffle.NewStore(x.resources.Pool, disk, plan.TypesOf(logical.Output()), last.Tasks, 1)
	rows := last.Run
	x.resources.Space.Add(store)
	defer x.resources.Space.Remove(store)
	last.Run = func(t *exec.Task, _ kernel.Emit) error {
		writer := store.Writer(t, t.Partition)
		return cmp.Or(rows(t, func(batch *vector.Batch) error { return writer.Add(batch, nil) }), writer.Finish())
	}
	if fills != nil {
		last.Tables = append(last.Tables, fills)
	}
	if err := x.newStage(last, "ResultTask").run(x.ctx); err != nil {
		store.Close()
		return nil, nil, err
	}
	return store, last.Root.Shown(), nil
}

// recurse runs the rounds of a recursive CTE, and returns the union of their rows.
func (x *execution) recurse(n *plan.Recursion, wanted int64) (plan.Node, error) {
	union, round := &plan.Union{At: n.At, Columns: n.Columns}, n.Anchor
	var rows int64
	for level := 1; ; level++ {
		store, _, err := x.store(round, x.resources.Disk, nil)
		if err != nil {
			return nil, err
		}
		x.resources.Space.Add(store)
		x.driver.Defer(func() { x.resources.Space.Close(store) })
		union.Inputs = append(union.Inputs, cache.Over(store, plan.NewColumns(plan.SchemaOf(n.Columns))))
		rows += store.Rows
		if store.Rows == 0 || (wanted >= 0 && rows >= wanted) {
			return union, nil
		}
		if n.MaxLevels >= 0 && level >= n.MaxLevels+1 {
			return nil, sparkerr.Spark.New("RECURSION_LEVEL_LIMIT_EXCEEDED", "The recursive query has not ended after %d levels. Check its stop condition, or raise spark.sql.cteRecursionLevelLimit.", n.MaxLevels)
		}
		round = plan.Transform(n.Round(level-1), func(step plan.Node) plan.Node {
			if previous, ok := step.(*plan.Previous); ok && previous.ID == n.ID {
				return &plan.Repartition{Child: cache.Over(store, previous.Columns), Distribution: plan.Coalesced, Partitions: x.Cores}
			}
			return step
		})
	}
}

// subqueriesOf returns the scalar subqueries of a plan, without those inside them.
func subqueriesOf(n plan.Node) (found []*plan.Subquery) {
	for _, e := range plan.Exprs(n) {
		plan.Any(e, func(e plan.Expr) bool {
			if subquery, ok := e.(*plan.Subquery); ok {
				found = append(found, subquery)
			}
			return false
		})
	}
	for _, input := range plan.Inputs(n) {
		found = slices.Concat(found, subqueriesOf(input))
	}
	return found
}
