package function

import (
	"errors"
	"unsafe"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// Body is a kernel that is told its result type. The adapters here make one from the logic for
// one value; a hot function writes its own loop.
type Body func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error)

// Returning fixes the result type.
func (b Body) Returning(result *types.Type) kernel.Func {
	return func(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Vector, error) {
		return b(ctx, result, args, n)
	}
}

// ErrNull, returned by the logic for one value, makes that row NULL.
var ErrNull = errors.New("the result is NULL")

// Value is the Go type of an argument or result, as types.Kind lists them. A string argument is a
// view that must not be kept; a string result is copied.
type Value interface {
	bool | int8 | int16 | int32 | int64 | float32 | float64 | decimal.Int128 | types.CalendarInterval | string
}

// Unary adapts a function of one value. Like the other adapters it skips rows with a NULL argument.
func Unary[A, R Value](f func(A) (R, error)) Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		a := Read[A](ctx.Arena, args[0])
		return Fill(ctx, result, args, n, func(row int) (R, error) { return f(a.At(row)) })
	}
}

// Binary adapts a function of two values.
func Binary[A, B, R Value](f func(A, B) (R, error)) Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		a, b := Read[A](ctx.Arena, args[0]), Read[B](ctx.Arena, args[1])
		return Fill(ctx, result, args, n, func(row int) (R, error) { return f(a.At(row), b.At(row)) })
	}
}

// Ternary adapts a function of three values.
func Ternary[A, B, C, R Value](f func(A, B, C) (R, error)) Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		a := Read[A](ctx.Arena, args[0])
		b := Read[B](ctx.Arena, args[1])
		c := Read[C](ctx.Arena, args[2])
		return Fill(ctx, result, args, n, func(row int) (R, error) { return f(a.At(row), b.At(row), c.At(row)) })
	}
}

// MapValues adapts a function that is safe for any value, even one under a NULL, so that its loop needs no test.
func MapValues[A, R Number](f func(A) R) Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		in := args[0].Flat(ctx.Arena)
		out, values := vector.Make[R](ctx.Arena, result, n)
		for row, x := range vector.Values[A](in)[:len(values)] {
			values[row] = f(x)
		}
		out.Nulls = in.Nulls
		return out, nil
	}
}

// RowFunc appends exactly one value to out, for a row of args. On ErrNull it must have appended no
// field of a struct.
type RowFunc func(out *vector.Vector, args []*vector.Vector, row int) error

// Rows adapts a function of any arguments and result, nested ones included.
func Rows(f RowFunc) Body { return appendRows(f, true) }

// RowsWithNulls is Rows for a function that is also called where an argument is NULL.
func RowsWithNulls(f RowFunc) Body { return appendRows(f, false) }

func appendRows(f RowFunc, strict bool) Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		var nulls vector.Bitmap
		if strict {
			nulls = vector.NullsOf(ctx.Arena, n, args...)
		}
		out := vector.New(ctx.Arena, result, n)
		for row := range n {
			if nulls.Get(row) {
				out.AppendNull()
			} else if err := f(out, args, row); errors.Is(err, ErrNull) {
				out.AppendNull()
			} else if err != nil {
				return nil, err
			}
		}
		return out, nil
	}
}

// Column reads the values of an argument by row.
type Column[T Value] struct {
	values []T
	spans  []vector.Span // instead of values, for strings
	heap   []byte
	mask   int // 0 for a constant, so that every row is the first
}

// Read prepares to read a vector of any form.
func Read[T Value](a *vector.Arena, v *vector.Vector) *Column[T] {
	c := &Column[T]{mask: -1}
	if v.IsConst() {
		v = v.Base
		c.mask = 0
	}
	v = v.Flat(a)
	switch any(c).(type) {
	case *Column[string]:
		c.spans = vector.Values[vector.Span](v)
		c.heap = v.Heap
		return c
	case *Column[decimal.Int128]:
		v = v.Wide(a)
	}
	c.values = viewAs[T](v.Data)
	return c
}

func viewAs[T Value](data []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(zero)))
}

// At returns a row's value.
func (c *Column[T]) At(row int) T {
	if c.spans == nil {
		return c.values[row&c.mask]
	}
	// T is string here, which Go's generics have no cheaper way to say.
	s := c.spans[row&c.mask].In(c.heap)
	return *(*T)(unsafe.Pointer(&s))
}

// Fill returns the vector of f's value for each of n rows, and NULL where any of args is.
func Fill[R Value](
	ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, f func(row int) (R, error),
) (*vector.Vector, error) {
	if text, ok := any(f).(func(int) (string, error)); ok {
		return Rows(func(out *vector.Vector, _ []*vector.Vector, row int) error {
			s, err := text(row)
			if err == nil {
				out.AppendString(s)
			}
			return err
		})(ctx, result, args, n)
	}

	out := &vector.Vector{Type: result, Len: n, Layout: vector.LayoutOf(result), Nulls: vector.NullsOf(ctx.Arena, n, args...)}
	if _, wide := any((*R)(nil)).(*decimal.Int128); wide {
		out.Layout = vector.Int128
	}
	out.Data = vector.Zeroed[byte](ctx.Arena, n*out.Layout.Width())
	values := viewAs[R](out.Data)
	for row := range values {
		if out.Nulls.Get(row) {
			continue
		}
		value, err := f(row)
		switch {
		case err == nil:
			values[row] = value
		case errors.Is(err, ErrNull):
			out.SetNull(row)
		default:
			return nil, err
		}
	}
	return out.Narrow(ctx.Arena), nil
}
