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
	wantsNone := rows != nil && len(rows) == 0
	switch {
	case wantsNone && f.shredded:
		return vector.New(a, types.Variant, 0), nil
	case wantsNone:
		return vector.New(a, f.typ, 0), nil
	case f.levelSource == nil && rows != nil:
		return vector.Const(f.typ, nil, len(rows)), nil
	case f.levelSource == nil:
		return vector.Const(f.typ, nil, n), nil
	case f.column != nil && !f.column.nested:
		return f.column.read(a, first, n, rows)
	}

	if rows != nil {
		first, n, rows = narrowToRows(a, first, rows)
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
		return f.assembleLeaf(a, first, n)
	}
	children := make([]*vector.Vector, len(f.children))
	for i, child := range f.children {
		if child.levelSource != nil {
			var err error
			if children[i], err = child.assemble(a, first, n); err != nil {
				return nil, err
			}
		}
	}

	defs := f.levelSource.defs
	if slots := f.slots(a); slots != nil {
		defs = vector.Gather(a, defs, slots)
	}
	v := &vector.Vector{Type: f.typ, Len: len(defs), Layout: vector.LayoutOf(f.typ), Children: children}
	v.Nulls, _ = markBelow(a, defs, f.present)
	size := v.Len
	if v.Layout == vector.List {
		spans := vector.Alloc[vector.Span](a, v.Len)
		size = f.findElements(spans)
		v.Data = vector.BytesOf(spans)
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

func (f *field) assembleLeaf(a *vector.Arena, first int64, n int) (*vector.Vector, error) {
	v, err := f.column.read(a, first, n, nil)
	if err != nil {
		return nil, err
	}
	slots := f.slots(a)
	switch {
	case f.typ.Kind == types.KindNull && slots == nil:
		return vector.Const(f.typ, nil, len(f.column.defs)), nil
	case f.typ.Kind == types.KindNull:
		return vector.Const(f.typ, nil, len(slots)), nil
	case slots == nil:
		return v, nil
	}
	return v.Select(a, slots), nil
}

// slots returns the entries that begin a value of the field, or nil if all do.
func (f *field) slots(a *vector.Arena) []int32 {
	defs, reps := f.levelSource.defs, f.levelSource.reps
	if len(reps) == 0 {
		return nil
	}
	slots := vector.Alloc[int32](a, len(defs))
	n := 0
	for i, def := range defs {
		slots[n] = int32(i)
		// Without a branch, this counts the entry if def >= within.def and rep <= within.rep.
		n += int(^uint32((def-f.within.def)|(f.within.rep-reps[i])) >> 31)
	}
	if n == len(defs) {
		return nil
	}
	return slots[:n]
}

// findElements finds the elements of each of a list's values, and returns their number, or -1 if there
// are some that belong to no value.
func (f *field) findElements(spans []vector.Span) int {
	slot := -1
	var elements uint32
	for i, def := range f.levelSource.defs {
		rep := f.levelSource.reps[i]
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
