package parquet

import (
	"errors"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/variant"
	"vonk/internal/engine/data/vector"
)

var errBadShape = errors.New("the columns of a nested field do not fit together")

// read returns some of n rows of a top-level field, from row first of the row group on.
func (f *field) read(a *vector.Arena, first int64, n int, rows []int32) (*vector.Vector, error) {
	switch {
	case rows != nil && len(rows) == 0 && f.shredded:
		return vector.New(a, types.Variant, 0), nil
	case rows != nil && len(rows) == 0:
		return vector.New(a, f.typ, 0), nil
	case f.guide == nil && rows != nil:
		return vector.Const(f.typ, nil, len(rows)), nil
	case f.guide == nil:
		return vector.Const(f.typ, nil, n), nil
	case f.column != nil && !f.column.nested:
		return f.column.read(a, first, n, rows)
	}
	if rows != nil {
		first += int64(rows[0])
		n = int(rows[len(rows)-1]-rows[0]) + 1
		rows = shifted(a, rows, rows[0])
	}
	v, err := f.assemble(a, first, n)
	switch {
	case err != nil:
		return nil, err
	case v.Len != n:
		return nil, errBadShape
	case rows != nil:
		return v.Select(a, rows), nil
	}
	return v, nil
}

// assemble returns a value for each of the field's slots in n rows.
func (f *field) assemble(a *vector.Arena, first int64, n int) (*vector.Vector, error) {
	if f.column != nil {
		v, err := f.column.read(a, first, n, nil)
		if err != nil {
			return nil, err
		}
		slots := f.slots(a)
		if f.typ.Kind == types.KindNull {
			return vector.Const(f.typ, nil, f.count(slots)), nil
		}
		if slots != nil {
			v = v.Select(a, slots)
		}
		return v, nil
	}
	children := make([]*vector.Vector, len(f.children))
	for i, child := range f.children {
		if child.guide != nil {
			var err error
			if children[i], err = child.assemble(a, first, n); err != nil {
				return nil, err
			}
		}
	}
	slots, defs := f.slots(a), f.guide.defs
	if slots != nil {
		defs = vector.Gather(a, defs, slots)
	}
	v := &vector.Vector{Type: f.typ, Len: len(defs), Layout: vector.LayoutOf(f.typ), Children: children}
	v.Nulls, _ = below(a, defs, f.present)
	size := v.Len
	if v.Layout == vector.List {
		spans := vector.Alloc[vector.Span](a, v.Len)
		v.Data, size = vector.BytesOf(spans), f.measure(spans)
	} else {
		v.Children = children[:len(f.typ.Fields)]
	}
	for i, child := range children {
		if child == nil {
			children[i] = vector.Const(f.children[i].typ, nil, size)
		} else if child.Len != size {
			return nil, errBadShape
		}
	}
	if f.shredded {
		return variant.Unshred(a, v)
	}
	return v, nil
}

// slots returns the guide's entries that begin a value of the field, or nil if all do.
func (f *field) slots(a *vector.Arena) []int32 {
	defs, reps := f.guide.defs, f.guide.reps
	if len(reps) == 0 {
		return nil
	}
	slots, n := vector.Alloc[int32](a, len(defs)), 0
	for i, def := range defs {
		slots[n] = int32(i)
		n += int(^uint32((def-f.within.def)|(f.within.rep-reps[i])) >> 31)
	}
	if n == len(defs) {
		return nil
	}
	return slots[:n]
}

func (f *field) count(slots []int32) int {
	if slots == nil {
		return len(f.guide.defs)
	}
	return len(slots)
}

// measure finds the elements of each of a list's values, and returns their number, or -1 if there
// are some that belong to no value.
func (f *field) measure(spans []vector.Span) int {
	slot, elements := -1, uint32(0)
	for i, def := range f.guide.defs {
		rep := f.guide.reps[i]
		if rep <= f.within.rep && def >= f.within.def {
			slot++
			spans[slot] = vector.Span{Off: elements}
		}
		if rep <= f.entry.rep && def >= f.entry.def {
			if slot < 0 {
				return -1
			}
			spans[slot].Len++
			elements++
		}
	}
	return int(elements)
}
