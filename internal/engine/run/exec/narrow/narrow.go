// Package narrow holds the operators that take rows as they come, and keep their order.
package narrow

import (
	"errors"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
)

// Project computes expressions.
func Project(t *exec.Task, exprs []plan.Expr, columns []*plan.Column, in exec.Input, emit kernel.Emit) error {
	return Expand(t, [][]plan.Expr{exprs}, columns, in, emit)
}

// Expand computes each of several lists of expressions.
func Expand(t *exec.Task, lists [][]plan.Expr, columns []*plan.Column, in exec.Input, emit kernel.Emit) error {
	program := eval.Compile(slices.Concat(lists...), columns)
	width := len(lists[0])
	return in(func(batch *vector.Batch) error {
		values, err := program.Eval(t.Context, batch)
		if len(lists) == 1 && err == nil {
			return emit(&vector.Batch{Len: batch.Len, Cols: values})
		}
		for i := 0; i < len(lists) && err == nil; i++ {
			err = t.Scoped(func() error {
				return emit(&vector.Batch{Len: batch.Len, Cols: slices.Clip(values[i*width : (i+1)*width])})
			})
		}
		return err
	})
}

// ExpandInOrder is Expand that gives all the rows of one input row before those of the next.
func ExpandInOrder(t *exec.Task, lists [][]plan.Expr, columns []*plan.Column, in exec.Input, emit kernel.Emit) error {
	program := eval.Compile(slices.Concat(lists...), columns)
	width := len(lists[0])
	return in(func(batch *vector.Batch) error {
		values, err := program.Eval(t.Context, batch)
		if err != nil {
			return err
		}
		stacks := make([]stack, width)
		for col := range stacks {
			stacks[col] = stackOf(t.Arena, values[col:], width)
		}
		return t.Chunks(batch.Len*len(lists), func(lo, hi int) error {
			out := &vector.Batch{Len: hi - lo}
			for _, stack := range stacks {
				out.Cols = append(out.Cols, stack.interleaved(t.Arena, lo, hi))
			}
			return emit(out)
		})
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

// Limit skips offset rows and then keeps count, or all if count is negative. It stops its input
// as soon as it has them.
func Limit(a *vector.Arena, offset, count int64, in exec.Input, emit kernel.Emit) error {
	if count == 0 {
		return nil
	}
	enough := errors.New("enough rows") // its own, so that a limit below does not take it for its own
	err := in(func(batch *vector.Batch) error {
		lo, hi := min(offset, int64(batch.Len)), int64(batch.Len)
		offset -= lo
		if count >= 0 {
			hi = min(hi, lo+count)
			count -= hi - lo
		}
		if lo < hi {
			if err := emit(batch.Slice(a, int(lo), int(hi))); err != nil {
				return err
			}
		}
		if count == 0 {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

// Tail keeps the last count rows.
func Tail(t *exec.Task, count int64, in exec.Input, emit kernel.Emit) error {
	var kept []*vector.Batch
	var rows, bytes int64
	memory := t.Reserve()
	err := in(func(batch *vector.Batch) error {
		batch = batch.Clone()
		kept = append(kept, batch)
		rows += int64(batch.Len)
		bytes += batch.Size()
		for len(kept) > 0 && rows-int64(kept[0].Len) >= count {
			rows, bytes = rows-int64(kept[0].Len), bytes-kept[0].Size()
			kept[0], kept = nil, kept[1:]
		}
		return memory.Require(bytes, "tail")
	})
	if err != nil {
		return err
	}
	return Limit(nil, max(rows-count, 0), -1, t.InputOf(kept), emit)
}

// Range emits count numbers from start on.
func Range(t *exec.Task, node *plan.Range, start, count int64, emit kernel.Emit) error {
	return t.Chunks(int(count), func(lo, hi int) error {
		col, values := vector.Make[int64](t.Arena, node.Column.Type, hi-lo)
		next := start + int64(lo)*node.Step
		for row := range values {
			values[row], next = next, next+node.Step
		}
		t.InputRows += int64(hi - lo)
		return emit(&vector.Batch{Len: hi - lo, Cols: []*vector.Vector{col}})
	})
}
