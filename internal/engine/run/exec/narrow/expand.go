package narrow

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// Expand computes each of several lists of expressions.
func Expand(t *exec.Task, lists [][]plan.Expr, columns []*plan.Column, in exec.Input, emit kernel.Emit) error {
	width := len(lists[0])
	return Project(t, slices.Concat(lists...), columns, in, func(all *vector.Batch) error {
		for i := range lists {
			out := &vector.Batch{Len: all.Len, Cols: slices.Clip(all.Cols[i*width : (i+1)*width])}
			if err := t.Scoped(func() error { return emit(out) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// ExpandInOrder is Expand that gives all the rows of one input row before those of the next.
func ExpandInOrder(t *exec.Task, lists [][]plan.Expr, columns []*plan.Column, in exec.Input, emit kernel.Emit) error {
	width := len(lists[0])
	return Project(t, slices.Concat(lists...), columns, in, func(all *vector.Batch) error {
		stacks := make([]stack, width)
		for col := range stacks {
			stacks[col] = stackOf(t.Arena, all.Cols[col:], width)
		}
		return t.Chunks(all.Len*len(lists), func(lo, hi int) error {
			out := &vector.Batch{Len: hi - lo}
			for _, stack := range stacks {
				out.Cols = append(out.Cols, stack.interleaved(t.Arena, lo, hi))
			}
			return emit(out)
		})
	})
}

// stack is one column of an Expand for one batch: the values that each of its lists gives. To unpivot the
// columns x and y of two rows:
//
//	column   values        listStep   rowStep   interleaved
//	id       7 8           0          1         7 7 8 8
//	label    "x" "y"       1          0         "x" "y" "x" "y"
//	value    x0 x1 y0 y1   2          1         x0 y0 x1 y1
type stack struct {
	values *vector.Vector
	lists  int
	// Row r of list l is at l*listStep + r*rowStep. A step is 0 where the values do not differ that way.
	listStep, rowStep int
}

// stackOf takes the column's value in the first list at values[0], in the second at values[width], and so on.
func stackOf(a *vector.Arena, values []*vector.Vector, width int) stack {
	first := values[0]
	lists := (len(values) + width - 1) / width
	same, constant := true, true
	for at := 0; at < len(values); at += width {
		same = same && values[at] == first
		constant = constant && values[at].IsConst()
	}
	if same { // an id column, which need not be copied
		return stack{values: first, lists: lists, rowStep: 1}
	}
	s := stack{lists: lists, listStep: first.Len, rowStep: 1}
	if constant { // the labels
		s.listStep = 1
		s.rowStep = 0
	}
	s.values = vector.New(a, first.Type, lists*s.listStep)
	for at := 0; at < len(values); at += width {
		s.values.Append(values[at].Slice(a, 0, s.listStep))
	}
	return s
}

// interleaved returns rows lo up to hi of the column, where the lists take turns.
func (s stack) interleaved(a *vector.Arena, lo, hi int) *vector.Vector {
	index := vector.Alloc[int32](a, hi-lo)
	row := lo / s.lists
	list := lo % s.lists
	for i := range index {
		index[i] = int32(list*s.listStep + row*s.rowStep)
		list++
		if list == s.lists {
			list = 0
			row++
		}
	}
	return s.values.Select(a, index)
}
