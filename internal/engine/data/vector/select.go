package vector

import "slices"

// Select returns the given rows of v, in that order, without copying values.
func (v *Vector) Select(a *Arena, rows []int32) *Vector {
	switch {
	case v.IsConst():
		return v.view(len(rows), nil)
	case len(rows) == 0:
		return v.view(0, []int32{})
	case v.IsFlat():
		return v.view(len(rows), rows)
	}
	return v.view(len(rows), Gather(a, v.Index, rows))
}

func (v *Vector) view(n int, index []int32) *Vector {
	return &Vector{Type: v.Type, Len: n, Layout: v.Layout, Base: v.Storage(), Index: index}
}

// Repeat returns one row of v, n times.
func (v *Vector) Repeat(a *Arena, row, n int) *Vector {
	if v.IsConst() {
		return v.view(n, nil)
	}
	return v.Slice(a, row, row+1).Flat(a).view(n, nil)
}

// Slice returns the rows from lo up to hi without copying values.
func (v *Vector) Slice(a *Arena, lo, hi int) *Vector {
	switch {
	case lo == 0 && hi == v.Len:
		return v
	case v.IsConst():
		return v.view(hi-lo, nil)
	case !v.IsFlat():
		return v.view(hi-lo, v.Index[lo:hi])
	}
	width := v.Layout.Width()
	data := v.Data[lo*width : hi*width : hi*width]
	out := &Vector{Type: v.Type, Len: hi - lo, Layout: v.Layout, Data: data, Heap: v.Heap, Children: v.Children}
	if v.Nulls != nil {
		out.Nulls = v.Nulls.slice(a, lo, hi)
	}
	if v.Layout == Struct {
		out.Children = make([]*Vector, len(v.Children))
		for i, child := range v.Children {
			out.Children[i] = child.Slice(a, lo, hi)
		}
	}
	return out
}

// Flat returns v in flat form. Bytes and list elements are shared, not copied.
func (v *Vector) Flat(a *Arena) *Vector {
	if v.IsFlat() {
		return v
	}
	base := v.Base
	nulls := NullsOf(a, v.Len, v)
	out := &Vector{Type: v.Type, Len: v.Len, Layout: v.Layout, Nulls: nulls, Heap: base.Heap, Children: base.Children, arena: a}
	if v.Layout == Struct {
		out.Children = make([]*Vector, len(base.Children))
		for i := range out.Children {
			out.Children[i] = v.Field(a, i)
		}
		return out
	}
	out.Data = Alloc[byte](a, v.Len*v.Layout.Width())
	copyValues(out.Data, v)
	return out
}

// copyValues fills dst with the fixed-width part of every row of v.
func copyValues(dst []byte, v *Vector) {
	if v.IsFlat() {
		copy(dst, v.Data)
		return
	}
	switch v.Layout.Width() {
	case 1:
		expand(dst, v)
	case 2:
		expand(Cast[uint16](dst), v)
	case 4:
		expand(Cast[uint32](dst), v)
	case 8:
		expand(Cast[uint64](dst), v)
	case 16:
		expand(Cast[[2]uint64](dst), v)
	}
}

func expand[T Fixed](dst []T, v *Vector) {
	src := Values[T](v.Base)
	if v.Index == nil {
		value := src[0]
		for i := range dst {
			dst[i] = value
		}
		return
	}
	gatherInto(dst, src, v.Index)
}

// gatherInto copies four values in each step. It is not inlined, so that its loop has the registers to itself.
// BenchmarkGather checks both choices.
//
//go:noinline
func gatherInto[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	i := 0
	for ; i+4 <= len(rows); i += 4 {
		from, to := rows[i:i+4:i+4], dst[i:i+4:i+4]
		to[0] = src[from[0]]
		to[1] = src[from[1]]
		to[2] = src[from[2]]
		to[3] = src[from[3]]
	}
	for ; i < len(rows); i++ {
		dst[i] = src[rows[i]]
	}
}

// Gather returns src[row] for each of rows.
func Gather(a *Arena, src, rows []int32) []int32 {
	dst := Alloc[int32](a, len(rows))[:len(rows)]
	gatherInto(dst, src, rows)
	return dst
}

// WithNulls returns v with the rows in nulls made NULL as well.
func (v *Vector) WithNulls(a *Arena, nulls Bitmap) *Vector {
	if nulls == nil {
		return v
	}
	out := *v.Flat(a)
	out.Stable = false
	out.Nulls = NullsOf(a, v.Len, &out, &Vector{Nulls: nulls})
	return &out
}

// Interleave merges parts into one vector of n rows: row i of parts[p] becomes row rows[p][i].
// Rows that no part covers are NULL. It is how the branches of a CASE come together again.
func Interleave(a *Arena, parts []*Vector, rows [][]int32, n int) *Vector {
	all := New(a, parts[0].Type, n+1)
	index := Alloc[int32](a, n)
	covered := 0
	for _, part := range parts {
		covered += part.Len
	}
	if covered < n {
		all.AppendNull()
		clear(index)
	}

	for p, part := range parts {
		for i, row := range rows[p] {
			index[row] = int32(all.Len + i)
		}
		all.Append(part)
	}
	return all.Select(a, index)
}

// TrueRows returns the rows of a boolean vector that are true, and so not NULL.
func (v *Vector) TrueRows(a *Arena) []int32 {
	flat := v.Flat(a)
	rows := Alloc[int32](a, v.Len)
	n := 0
	// Always storing and advancing by 0 or 1 leaves no branch to mispredict.
	for row, value := range flat.Data {
		rows[n] = int32(row)
		n += int(value & 1)
	}
	if flat.Nulls == nil {
		return rows[:n]
	}
	return slices.DeleteFunc(rows[:n], func(row int32) bool { return flat.Nulls.Get(int(row)) })
}

// Complement returns the rows below n that are not among the ascending rows.
func Complement(a *Arena, rows []int32, n int) []int32 {
	taken := Zeroed[uint8](a, n)
	for _, row := range rows {
		taken[row] = 1
	}
	rest := Alloc[int32](a, n)
	count := 0
	for row, isTaken := range taken {
		rest[count] = int32(row)
		count += int(1 - isTaken)
	}
	return rest[:count]
}
