package optimize

import (
	"cmp"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
)

// sparkLocalRelationRule is the one rule of Spark's whose exclusion changes rows here too.
const sparkLocalRelationRule = "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation"

// evaluateLocalRows computes volatile expressions that stand directly over local rows:
//
//	SELECT monotonically_increasing_id() FROM VALUES (7), (8), (9)  =>  VALUES (0), (1), (2)
//
// It is required because it decides results. Spark computes projections, filters and limits of local rows while it
// plans, as one partition, and only then splits the rows. If nothing is volatile the result is the same, so tasks do the work.
func (o *optimizer) evaluateLocalRows(n plan.Node) plan.Node {
	if slices.Contains(o.excluded, sparkLocalRelationRule) {
		return n
	}
	result, _ := o.localRows(n)
	return result
}

// localRows also reports whether the result is local rows under nothing but projections, filters and limits.
func (o *optimizer) localRows(n plan.Node) (_ plan.Node, local bool) {
	switch n := n.(type) {
	case *plan.Values:
		return n, !n.Distributed && n.Partitions != 1
	case *plan.Recursion: // whose step must draw other numbers in each round
		anchored := copyOf(n)
		anchored.Anchor = o.evaluateLocalRows(n.Anchor)
		return anchored, false
	}
	n = plan.MapInputs(n, func(input plan.Node) plan.Node {
		input, local = o.localRows(input)
		return input
	})

	if !local || !isRowByRow(n) {
		return n, false
	}
	if !isVolatile(n) {
		return n, true
	}
	if len(plan.Free(n)) > 0 { // It is part of a correlated subquery.
		return n, false
	}

	ctx := &kernel.Context{Context: o.env.Context, Arena: &vector.Arena{}}
	defer ctx.Close()
	rows, err := o.evaluate(ctx, n)
	if err != nil {
		o.fail(err)
		return n, false
	}
	return &plan.Values{At: originOf(n), Columns: n.Output(), Rows: rows}, true
}

// isRowByRow reports whether n is a projection, a filter or a limit that needs neither Python nor another query.
func isRowByRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Project, *plan.Filter:
		return !slices.ContainsFunc(computedExprs(n), func(e plan.Expr) bool { return callsPython(e) || hasSubquery(e) })
	case *plan.Limit:
		return n.Offset == 0 && !n.Tail
	}
	return false
}

// evaluate returns the rows of a plan that localRows found to be local.
func (o *optimizer) evaluate(ctx *kernel.Context, n plan.Node) (*vector.Batch, error) {
	if values, ok := n.(*plan.Values); ok {
		return values.Rows, nil
	}
	child := plan.Inputs(n)[0]
	rows, err := o.evaluate(ctx, child)
	if err != nil {
		return nil, err
	}
	if limit, ok := n.(*plan.Limit); ok {
		if limit.Count < 0 || limit.Count >= int64(rows.Len) {
			return rows, nil
		}
		return rows.Slice(nil, 0, int(limit.Count)), nil
	}

	program := o.compile(plan.Exprs(n), child.Output())
	out := vector.NewBatch(nil, plan.TypesOf(n.Output()), 0)
	for lo := 0; lo < rows.Len; lo += vector.BatchSize {
		batch := rows.Slice(ctx.Arena, lo, min(lo+vector.BatchSize, rows.Len))
		values, err := program.Eval(ctx, batch)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if is[*plan.Filter](n) {
			out.Append(batch.Select(ctx.Arena, values[0].TrueRows(ctx.Arena)))
		} else {
			out.Append(&vector.Batch{Len: batch.Len, Cols: values})
		}
		ctx.Arena.Release(vector.Mark{})
	}
	return out, nil
}
