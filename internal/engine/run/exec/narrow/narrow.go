// Package narrow holds the operators that take rows as they come, and keep their order.
package narrow

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
)

// Project computes expressions.
func Project(t *exec.Task, exprs []plan.Expr, columns []*plan.Column, in exec.Input, emit kernel.Emit) error {
	program := eval.Compile(exprs, columns)
	return in(func(batch *vector.Batch) error {
		values, err := program.Eval(t.Context, batch)
		if err != nil {
			return err
		}
		return emit(&vector.Batch{Len: batch.Len, Cols: values})
	})
}

// Filter keeps the rows for which a condition is true.
func Filter(t *exec.Task, cond plan.Expr, columns []*plan.Column, in exec.Input, emit kernel.Emit) error {
	program := eval.Compile([]plan.Expr{cond}, columns)
	return in(func(batch *vector.Batch) error {
		rows, err := program.Select(t.Context, batch)
		switch {
		case len(rows) == 0 || err != nil:
			return err
		case len(rows) == batch.Len:
			return emit(batch)
		}
		return emit(batch.Select(t.Arena, rows))
	})
}

// Range emits count numbers from start on.
func Range(t *exec.Task, node *plan.Range, start, count int64, emit kernel.Emit) error {
	return t.Chunks(int(count), func(lo, hi int) error {
		col, values := vector.Make[int64](t.Arena, node.Column.Type, hi-lo)
		next := start + int64(lo)*node.Step
		for row := range values {
			values[row] = next
			next += node.Step
		}
		t.InputRows += int64(hi - lo)
		return emit(&vector.Batch{Len: hi - lo, Cols: []*vector.Vector{col}})
	})
}
