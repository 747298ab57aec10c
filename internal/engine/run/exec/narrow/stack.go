package narrow

import "vonk/internal/engine/data/vector"

// stack is one column of an Expand for one batch: the values that each of its lists gives.
type stack struct {
	values *vector.Vector
	lists  int
	// Row r of list l is at l*listStep + r*rowStep. A step is 0 where the values do not differ that way.
	listStep, rowStep int
}

// stackOf takes the column's value in the first list at values[0], in the second at values[width], and so on.
func stackOf(a *vector.Arena, values []*vector.Vector, width int) stack {
	first, lists := values[0], (len(values)+width-1)/width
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
		s.listStep, s.rowStep = 1, 0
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
			row, list = row+1, 0
		}
	}
	return s.values.Select(a, index)
}
