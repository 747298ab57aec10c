package collection

import (
	"math/bits"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// set holds distinct rows of one vector, NULL included. One set serves list after list.
type set struct {
	of    *vector.Vector
	slots []member
	shift int
}

type member struct {
	hash uint64
	row  int32 // from 1; 0 in a free slot
	tag  int32 // the caller's
}

// reset empties the set, and makes room for size rows.
func (s *set) reset(size int) {
	width := bits.Len(uint(2 * size))
	if cap(s.slots) < 1<<width {
		s.slots = make([]member, 1<<width)
	}
	s.slots = s.slots[:1<<width]
	s.shift = 64 - width
	clear(s.slots)
}

// slot returns the member that equals a row, or the free slot where it belongs.
func (s *set) slot(row int) *member {
	hash := vector.Mix(0, vector.HashRow(s.of, row))
	for i := int(hash >> s.shift); ; i = (i + 1) & (len(s.slots) - 1) {
		m := &s.slots[i]
		if m.row == 0 {
			m.hash = hash
			return m
		}
		other := int(m.row - 1)
		if m.hash == hash && vector.Compare(s.of, other, s.of, row) == 0 && isNegativeZero(s.of, other) == isNegativeZero(s.of, row) {
			return m
		}
	}
}

// isNegativeZero is for sets, where Spark tells it from 0.
func isNegativeZero(v *vector.Vector, row int) bool {
	if v.Layout == vector.Float64 {
		return vector.At[uint64](v, row) == 1<<63 && !v.IsNull(row)
	}
	return v.Layout == vector.Float32 && vector.At[uint32](v, row) == 1<<31 && !v.IsNull(row)
}

// add returns the member that equals a row, and whether it is new.
func (s *set) add(row int) (*member, bool) {
	m := s.slot(row)
	if m.row != 0 {
		return m, false
	}
	m.row = int32(row + 1)
	return m, true
}

// appendNew adds the rows from lo up to hi, and appends those that are new.
func (s *set) appendNew(picked []int32, lo, hi int) []int32 {
	for row := lo; row < hi; row++ {
		if _, isNew := s.add(row); isNew {
			picked = append(picked, int32(row))
		}
	}
	return picked
}

func (s *set) addAll(lo, hi int) {
	for row := lo; row < hi; row++ {
		s.add(row)
	}
}

func bindDistinct(c *function.Call) (plan.Expr, error) {
	t, err := expectOrderedArray(c, 0)
	if err != nil {
		return nil, err
	}
	return c.Scalar(t, picker(func(_ *kernel.Context, args []*vector.Vector) elementPicker {
		seen := set{of: args[0].Elements()}
		return func(picked []int32, _, lo, hi int) ([]int32, error) {
			seen.reset(hi - lo)
			return seen.appendNew(picked, lo, hi), nil
		}
	}), function.Total), nil
}

// unifyArrays gives two arrays one type of element, and returns that.
func unifyArrays(c *function.Call) (*types.Type, error) {
	x, y := c.Type(0), c.Type(1)
	if x.Kind == types.KindArray && y.Kind == types.KindArray {
		if elem, ok := c.ElementType(x.Elem, y.Elem); ok {
			c.SetArg(0, c.Cast(c.Args[0], types.Array(elem, x.ElemNullable)))
			c.SetArg(1, c.Cast(c.Args[1], types.Array(elem, y.ElemNullable)))
			return elem, c.ExpectOrderable(elem)
		}
	}
	return nil, c.Mismatch("BINARY_ARRAY_DIFF_TYPES",
		"the arguments must be arrays of the same type, but they are %s and %s", x.SQL(), y.SQL())
}

func bindUnion(c *function.Call) (plan.Expr, error) {
	return bindSetOperation(c, union, c.Type(0).ElemNullable || c.Type(1).ElemNullable)
}

func bindIntersect(c *function.Call) (plan.Expr, error) {
	return bindSetOperation(c, intersect, c.Type(0).ElemNullable && c.Type(1).ElemNullable)
}

func bindExcept(c *function.Call) (plan.Expr, error) {
	return bindSetOperation(c, except, c.Type(0).ElemNullable)
}

// setOperation appends the elements of the result for the lists x and y. It is given an empty set to work with.
type setOperation func(picked []int32, seen *set, x, y vector.Span) []int32

func bindSetOperation(c *function.Call, operation setOperation, nullable bool) (plan.Expr, error) {
	elem, err := unifyArrays(c)
	if err != nil {
		return nil, err
	}
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		all, sides := concatVectors(ctx.Arena, result, args...)
		seen := set{of: all.Elements()}
		return pick(ctx, result, all.Children, vector.NullsOf(ctx.Arena, n, args...), n, func(picked []int32, row int) ([]int32, error) {
			x := vector.At[vector.Span](sides[0], row)
			y := vector.At[vector.Span](sides[1], row)
			seen.reset(int(x.Len + y.Len))
			return operation(picked, &seen, x, y), nil
		})
	}
	return c.Scalar(types.Array(elem, nullable), body, function.Total), nil
}

func union(picked []int32, seen *set, x, y vector.Span) []int32 {
	picked = seen.appendNew(picked, int(x.Off), int(x.Off+x.Len))
	return seen.appendNew(picked, int(y.Off), int(y.Off+y.Len))
}

func except(picked []int32, seen *set, x, y vector.Span) []int32 {
	seen.addAll(y.Bounds())
	return seen.appendNew(picked, int(x.Off), int(x.Off+x.Len))
}

func intersect(picked []int32, seen *set, x, y vector.Span) []int32 {
	seen.addAll(y.Bounds())
	for row, end := x.Bounds(); row < end; row++ {
		if m := seen.slot(row); m.row != 0 && m.tag == 0 {
			picked = append(picked, int32(row))
			m.tag = 1
		}
	}
	return picked
}

func bindOverlap(c *function.Call) (plan.Expr, error) {
	if _, err := unifyArrays(c); err != nil {
		return nil, err
	}
	return c.Scalar(types.Boolean, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		all, sides := concatVectors(ctx.Arena, args[0].Type, args...)
		seen := set{of: all.Elements()}
		return function.Fill(ctx, result, args, n, func(row int) (bool, error) {
			xLo, xHi := sides[0].Range(row)
			yLo, yHi := sides[1].Range(row)
			seen.reset(yHi - yLo)
			seen.addAll(yLo, yHi)
			for i := xLo; i < xHi; i++ {
				if !seen.of.IsNull(i) && seen.slot(i).row != 0 {
					return true, nil
				}
			}
			if xLo < xHi && yLo < yHi && (hasNull(seen.of, xLo, xHi) || hasNull(seen.of, yLo, yHi)) {
				return false, function.ErrNull
			}
			return false, nil
		})
	}, function.Total, nullableIf(c.Type(0).ElemNullable || c.Type(1).ElemNullable)), nil
}
