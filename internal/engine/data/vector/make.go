package vector

import (
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
)

// New returns an empty flat vector to append to, with room for capacity rows.
func New(a *Arena, t *types.Type, capacity int) *Vector {
	v := &Vector{Type: t, Layout: LayoutOf(t), arena: a}
	v.Data = Alloc[byte](a, capacity*v.Layout.Width())[:0]
	for _, child := range t.Children() {
		v.Children = append(v.Children, New(a, child, capacity))
	}
	return v
}

// Make returns a flat vector of n rows, and its values, all of which the caller must fill.
func Make[T Fixed](a *Arena, t *types.Type, n int) (*Vector, []T) {
	values := Alloc[T](a, n)
	v := Of(t, values)
	v.arena = a
	return v, values
}

// Of wraps values as a flat vector. With Spans, the caller also sets Heap or Children.
func Of[T Fixed](t *types.Type, values []T) *Vector {
	v := &Vector{Type: t, Len: len(values), Layout: LayoutOf(t), Data: BytesOf(values)}
	if _, wide := any((*T)(nil)).(*decimal.Int128); wide {
		v.Layout = Int128
	}
	return v
}

// StructOf returns a struct or variant vector of n rows with the given fields.
func StructOf(t *types.Type, n int, fields []*Vector) *Vector {
	return &Vector{Type: t, Len: n, Layout: Struct, Children: fields}
}

// Const returns value, as types.Kind describes it or nil for NULL, n times.
func Const(t *types.Type, value any, n int) *Vector {
	base := New(nil, t, 1)
	base.AppendValue(value)
	return &Vector{Type: t, Len: n, Layout: base.Layout, Base: base}
}

// SetNull makes a row of a flat vector that the caller owns NULL.
func (v *Vector) SetNull(row int) {
	if v.Nulls == nil {
		v.Nulls = NewBitmap(v.arena, v.Len)
	}
	v.Nulls.Set(row)
}

// As returns v's values under another type of the same layout.
func (v *Vector) As(t *types.Type) *Vector {
	if t == v.Type {
		return v
	}
	retyped := *v
	retyped.Type = t
	if v.Base != nil {
		retyped.Base = v.Base.As(t)
		retyped.Base.Stable = v.Base.Stable && retyped.Base == v.Base
	}
	return &retyped
}

// Wide returns a decimal vector as a flat one of layout Int128.
func (v *Vector) Wide(a *Arena) *Vector {
	v = v.Flat(a)
	if v.Layout == Int128 {
		return v
	}
	wide, values := Make[decimal.Int128](a, v.Type, v.Len)
	for row, x := range Values[int64](v) {
		values[row] = decimal.FromInt64(x)
	}
	wide.Nulls = v.Nulls
	return wide
}

// Narrow returns a flat decimal vector in layout Int64 if every value fits, and otherwise v. Code
// that computes in Int128 calls it on its result, as it must for types of up to 18 digits.
func (v *Vector) Narrow(a *Arena) *Vector {
	if v.Layout != Int128 {
		return v
	}
	narrow, values := Make[int64](a, v.Type, v.Len)
	for row, x := range Values[decimal.Int128](v) {
		if !x.IsInt64() && !v.Nulls.Get(row) {
			return v
		}
		values[row] = int64(x.Lo)
	}
	narrow.Nulls = v.Nulls
	return narrow
}
