package collection

import (
	"errors"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/sparkerr"
)

// MaxElements bounds the elements that one call makes for one batch. Their indexes alone take 1 GiB.
const MaxElements = 1 << 28

// CheckSize refuses more elements than MaxElements, before they are made.
func CheckSize(elements int64) error {
	if elements > MaxElements {
		return sparkerr.Runtime.New("COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER",
			"An array, or the arrays of one batch, would have more than %d elements. Use smaller arrays, or lower spark.vonk.batchSize.",
			MaxElements)
	}
	return memory.CheckValue(4 * elements) // Each takes at least its index.
}

// absent, among rows to gather, stands for NULL.
const absent = -1

// Gather returns the given rows of v, and NULL for a negative one. It overwrites the negative entries of rows.
func Gather(a *vector.Arena, v *vector.Vector, rows []int32) *vector.Vector {
	var nulls vector.Bitmap
	for i, row := range rows {
		if row < 0 {
			if nulls == nil {
				nulls = vector.NewBitmap(a, len(rows))
			}
			nulls.Set(i)
			rows[i] = 0
		}
	}
	if nulls != nil && v.Len == 0 {
		return vector.Const(v.Type, nil, len(rows))
	}
	return v.Select(a, rows).WithNulls(a, nulls)
}

func listOf(t *types.Type, spans []vector.Span, nulls vector.Bitmap, children ...*vector.Vector) *vector.Vector {
	out := vector.Of(t, spans)
	out.Nulls, out.Children = nulls, children
	return out
}

// withChildren returns the lists of v, over other children of the same length.
func withChildren(a *vector.Arena, t *types.Type, v *vector.Vector, children ...*vector.Vector) *vector.Vector {
	v = v.Flat(a)
	return listOf(t, vector.Values[vector.Span](v), v.Nulls, children...)
}

// initialElementsPerRow sizes the first buffer of a result. A larger result moves out of the arena.
const initialElementsPerRow = 16

// pickFunc appends to picked the rows of the children that make up one row's result.
type pickFunc func(picked []int32, row int) ([]int32, error)

// pick returns n lists of rows of the children. f is not called for rows in nulls, which is taken over.
func pick(ctx *kernel.Context, t *types.Type, children []*vector.Vector, nulls vector.Bitmap, n int, f pickFunc) (*vector.Vector, error) {
	out := listOf(t, vector.Zeroed[vector.Span](ctx.Arena, n), nulls)
	spans := vector.Values[vector.Span](out)
	picked := vector.Alloc[int32](ctx.Arena, min(children[0].Len, initialElementsPerRow*n))[:0]
	for row := range spans {
		if nulls.Get(row) {
			continue
		}
		grown, err := f(picked, row)
		if err == nil {
			err = CheckSize(int64(len(grown)))
		}
		switch {
		case err == nil:
			spans[row] = vector.Span{Off: uint32(len(picked)), Len: uint32(len(grown) - len(picked))}
			picked = grown
		case errors.Is(err, function.ErrNull):
			out.SetNull(row)
		default:
			return nil, err
		}
	}
	for _, child := range children {
		out.Children = append(out.Children, Gather(ctx.Arena, child, picked))
	}
	return out, nil
}

// elementPicker is a pickFunc that chooses among the elements, from lo up to hi, of the first argument.
type elementPicker func(picked []int32, row, lo, hi int) ([]int32, error)

// picker adapts a function that makes an elementPicker for each batch.
func picker(prepare func(ctx *kernel.Context, args []*vector.Vector) elementPicker) function.Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		f := prepare(ctx, args)
		pickRow := func(picked []int32, row int) ([]int32, error) {
			lo, hi := args[0].Range(row)
			return f(picked, row, lo, hi)
		}
		return pick(ctx, result, args[0].Storage().Children, vector.NullsOf(ctx.Arena, n, args...), n, pickRow)
	}
}

func appendRange(rows []int32, lo, hi int) []int32 {
	rows = slices.Grow(rows, max(hi-lo, 0))
	for row := lo; row < hi; row++ {
		rows = append(rows, int32(row))
	}
	return rows
}

func appendRepeated(rows []int32, row int32, count int) []int32 {
	rows = slices.Grow(rows, max(count, 0))
	for range count {
		rows = append(rows, row)
	}
	return rows
}

// concatVectors copies vectors into one, so that a result can pick from all. It returns views of them in it.
func concatVectors(a *vector.Arena, t *types.Type, parts ...*vector.Vector) (all *vector.Vector, views []*vector.Vector) {
	all = vector.New(a, t, len(parts)*parts[0].Len)
	starts := make([]int, len(parts))
	for i, part := range parts {
		starts[i] = all.Len
		if part.IsConst() {
			part = part.Base
		}
		all.Append(part)
	}
	for i, part := range parts {
		if part.IsConst() {
			views = append(views, all.Repeat(a, starts[i], part.Len))
		} else {
			views = append(views, all.Slice(a, starts[i], starts[i]+part.Len))
		}
	}
	return all, views
}

// Unnested is the elements of a batch of arrays or maps, one list after the other. For [a, b], NULL and [c]:
//
//	Spans     0+2  2+0  2+1
//	Owners    0 0 2
//	Children  a b c
type Unnested struct {
	Spans    []vector.Span // by row, into Children; empty for a NULL
	Nulls    vector.Bitmap // by row
	Owners   []int32       // by element: its row
	Children []*vector.Vector
}

// Unnest lines up the elements of v.
func Unnest(a *vector.Arena, v *vector.Vector) (*Unnested, error) {
	v = v.Flat(a)
	u := &Unnested{Spans: vector.Alloc[vector.Span](a, v.Len), Nulls: v.Nulls}
	from := vector.Values[vector.Span](v)
	total := int64(0)
	inPlace := true
	for row, span := range from {
		if v.Nulls.Get(row) {
			span.Len = 0
		}
		inPlace = inPlace && (span.Len == 0 || int64(span.Off) == total)
		u.Spans[row] = vector.Span{Off: uint32(total), Len: span.Len}
		total += int64(span.Len)
	}

	if err := CheckSize(total); err != nil {
		return nil, err
	}
	u.Owners = vector.Alloc[int32](a, int(total))[:0]
	for row, span := range u.Spans {
		u.Owners = appendRepeated(u.Owners, int32(row), int(span.Len))
	}

	if inPlace && int(total) == v.Children[0].Len {
		u.Children = slices.Clone(v.Children)
		return u, nil
	}
	rows := vector.Alloc[int32](a, int(total))[:0]
	for row, span := range u.Spans {
		rows = appendRange(rows, int(from[row].Off), int(from[row].Off+span.Len))
	}
	for _, child := range v.Children {
		u.Children = append(u.Children, child.Select(a, rows))
	}
	return u, nil
}

// Positions returns each element's place in its list, from 0.
func (u *Unnested) Positions(a *vector.Arena) *vector.Vector {
	positions := vector.Alloc[int32](a, len(u.Owners))[:0]
	for _, span := range u.Spans {
		positions = appendRange(positions, 0, int(span.Len))
	}
	return vector.Of(types.Int, positions)
}

func (u *Unnested) list(t *types.Type, children ...*vector.Vector) *vector.Vector {
	return listOf(t, u.Spans, u.Nulls, children...)
}
