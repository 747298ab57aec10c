package collection

import (
	"cmp"
	"slices"
	"strconv"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

func bindConcat(c *function.Call) (plan.Expr, error) {
	// Errors name the function that the user wrote.
	written := &function.Call{Env: c.Env, Name: "concat", Args: c.Args}
	for arg := range c.Args {
		if c.Type(arg).Kind != types.KindArray {
			return nil, written.DifferentTypes(plan.TypesOf(c.Args))
		}
	}
	t, err := written.Unify(0)
	if err != nil {
		return nil, err
	}
	c.Args = written.Args
	return c.Scalar(t, concat), nil
}

// concat joins arrays, or the entries of maps.
func concat(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
	if len(args) == 0 {
		return vector.Const(result, [][2]any{}, n), nil
	}
	all, parts := concatVectors(ctx.Arena, result, args...)
	return pick(ctx, result, all.Children, vector.NullsOf(ctx.Arena, n, args...), n, func(picked []int32, row int) ([]int32, error) {
		for _, part := range parts {
			lo, hi := part.Range(row)
			picked = appendRange(picked, lo, hi)
		}
		return picked, nil
	})
}

func bindFlatten(c *function.Call) (plan.Expr, error) {
	t := c.Type(0)
	if t.Kind != types.KindArray || t.Elem.Kind != types.KindArray {
		return nil, c.WrongType(0, "an ARRAY of ARRAY")
	}
	return c.Scalar(t.Elem, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		inner := args[0].Elements()
		pickRow := func(picked []int32, row int) ([]int32, error) {
			for i, end := args[0].Range(row); i < end; i++ {
				if inner.IsNull(i) {
					return nil, function.ErrNull
				}
				lo, hi := inner.Range(i)
				picked = appendRange(picked, lo, hi)
			}
			return picked, nil
		}
		return pick(ctx, result, inner.Storage().Children, vector.NullsOf(ctx.Arena, n, args...), n, pickRow)
	}, nullableIf(t.ElemNullable)), nil
}

func bindReverse(c *function.Call) (plan.Expr, error) {
	if _, err := expectArray(c, 0); err != nil {
		return nil, err
	}
	return c.Scalar(c.Type(0), rearrange(func(_ []*vector.Vector, _ int, rows []int32) { slices.Reverse(rows) }), function.Total), nil
}

// rearrange adapts a function that reorders the rows of an array's elements.
func rearrange(f func(args []*vector.Vector, row int, rows []int32)) function.Body {
	return picker(func(_ *kernel.Context, args []*vector.Vector) elementPicker {
		return func(picked []int32, row, lo, hi int) ([]int32, error) {
			all := appendRange(picked, lo, hi)
			f(args, row, all[len(picked):])
			return all, nil
		}
	})
}

// dropElements adapts a test for the elements that an array is to lose.
func dropElements(drop func(args []*vector.Vector, row, element int) bool) function.Body {
	return picker(func(_ *kernel.Context, args []*vector.Vector) elementPicker {
		return func(picked []int32, row, lo, hi int) ([]int32, error) {
			for i := lo; i < hi; i++ {
				if !drop(args, row, i) {
					picked = append(picked, int32(i))
				}
			}
			return picked, nil
		}
	})
}

func bindCompact(c *function.Call) (plan.Expr, error) {
	t, err := expectArray(c, 0)
	if err != nil {
		return nil, err
	}
	isNull := func(args []*vector.Vector, _, element int) bool { return args[0].Elements().IsNull(element) }
	return c.Scalar(types.Array(t.Elem, false), dropElements(isNull), function.Total), nil
}

func bindRemove(c *function.Call) (plan.Expr, error) {
	if c.Type(0).Kind != types.KindArray {
		return nil, c.Mismatch("ARRAY_FUNCTION_DIFF_TYPES", "argument 1 must be an ARRAY, but it is %s", c.Type(0).SQL())
	}
	t, err := unifyElement(c, 1, c.ElementType)
	if err != nil {
		return nil, err
	}
	return c.Scalar(t, dropElements(func(args []*vector.Vector, row, i int) bool {
		return vector.Compare(args[0].Elements(), i, args[1], row) == 0
	}), function.Total), c.ExpectOrderable(t.Elem)
}

func bindSlice(c *function.Call) (plan.Expr, error) {
	t, err := expectArray(c, 0)
	if err != nil {
		return nil, err
	}
	return c.Typed(t, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		spans := vector.Zeroed[vector.Span](ctx.Arena, n)
		nulls := vector.NullsOf(ctx.Arena, n, args...)
		for row := range spans {
			if nulls.Get(row) {
				continue
			}
			lo, hi := args[0].Range(row)
			start, length := int(args[1].Int(row)), int(args[2].Int(row))
			if start == 0 {
				return nil, sparkerr.Runtime.New("INVALID_PARAMETER_VALUE.START",
					"`slice` cannot start at 0: the first element is 1, and the last is -1.")
			}
			if length < 0 {
				return nil, sparkerr.Runtime.New("INVALID_PARAMETER_VALUE.LENGTH",
					"The length of `slice` must not be negative, but it is %d.", length)
			}
			if at := offsetOf(start, 1, hi-lo); at != absent {
				spans[row] = vector.Span{Off: uint32(lo + at), Len: uint32(min(length, hi-lo-at))}
			}
		}
		return listOf(result, spans, nulls, args[0].Elements()), nil
	}, 0, nil, types.Int)
}

func bindRepeat(c *function.Call) (plan.Expr, error) {
	if err := c.ExpectOneOf(1, types.Int); err != nil {
		return nil, err
	}
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		return pick(ctx, result, args[:1], vector.NullsOf(ctx.Arena, n, args[1]), n, func(picked []int32, row int) ([]int32, error) {
			count := args[1].Int(row)
			if err := CheckSize(int64(len(picked)) + count); err != nil {
				return nil, err
			}
			return appendRepeated(picked, int32(row), int(count)), nil
		})
	}
	call := c.Scalar(types.Array(c.Type(0), c.Args[0].IsNullable()), body, function.SeesNulls)
	call.Fn.Nullable = c.Args[1].IsNullable()
	return call, nil
}

func bindAppend(c *function.Call) (plan.Expr, error)  { return bindAddition(c, -1) }
func bindPrepend(c *function.Call) (plan.Expr, error) { return bindAddition(c, 1) }

func bindAddition(c *function.Call, position int32) (plan.Expr, error) {
	if _, err := unifyElement(c, 1, c.ElementType); err != nil {
		return nil, err
	}
	c.Args = []plan.Expr{c.Args[0], function.IntLiteral(position), c.Args[1]}
	return insertion(c, false), nil
}

var negativeIndexBefore = conf.Declare("spark.sql.legacy.negativeIndexInArrayInsert", "false", conf.Bool,
	"array_insert at -1 goes before the last element.")

func bindInsert(c *function.Call) (plan.Expr, error) {
	if c.Type(0).Kind != types.KindArray {
		return nil, c.Mismatch("ARRAY_FUNCTION_DIFF_TYPES", "argument 1 must be an ARRAY, but it is %s", c.Type(0).SQL())
	}
	if !c.Type(1).FitsInt() {
		return nil, c.WrongType(1, "INT")
	}
	if _, err := unifyElement(c, 2, c.ElementType); err != nil {
		return nil, err
	}
	return insertion(c, function.Obey(c, negativeIndexBefore)), nil
}

// insertion puts a value at a position of an array, which is padded with NULL to reach it.
func insertion(c *function.Call, before bool) plan.Expr {
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		all, arrays := concatVectors(ctx.Arena, result, args[0])
		firstValue := all.Elements().Len
		all.Elements().Append(args[2])
		pickRow := func(picked []int32, row int) ([]int32, error) {
			lo, hi := arrays[0].Range(row)
			at := int(args[1].Int(row))
			if err := CheckSize(int64(len(picked) + max(at, -at))); err != nil {
				return nil, err
			}
			switch {
			case at == 0:
				return nil, errIndexZero
			case at > 0:
				at--
			case before:
				at += hi - lo
			default:
				at += hi - lo + 1
			}
			cut := lo + min(max(at, 0), hi-lo)
			picked = appendRange(picked, lo, cut)
			picked = appendRepeated(picked, absent, at-(hi-lo)) // NULLs up to a position past the end
			picked = append(picked, int32(firstValue+row))
			picked = appendRepeated(picked, absent, -at) // NULLs from a position before the start
			return appendRange(picked, cut, hi), nil
		}
		return pick(ctx, result, all.Children, vector.NullsOf(ctx.Arena, n, args[:2]...), n, pickRow)
	}
	call := c.Scalar(types.Array(c.Type(0).Elem, true), body, function.SeesNulls)
	call.Fn.Nullable = plan.AnyNullable(c.Args[:2])
	return call
}

func bindZip(c *function.Call) (plan.Expr, error) {
	fields := make([]types.Field, len(c.Args))
	for arg := range c.Args {
		t, err := expectArray(c, arg)
		if err != nil {
			return nil, err
		}
		fields[arg] = types.Field{Name: cmp.Or(argName(c, arg), strconv.Itoa(arg)), Type: t.Elem, Nullable: true}
	}
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		u, err := zip(ctx.Arena, args, n)
		if err != nil {
			return nil, err
		}
		return u.list(result, vector.StructOf(result.Elem, len(u.Owners), u.Children)), nil
	}
	return c.Scalar(types.Array(types.Struct(fields...), false), body, function.Total), nil
}

// zip lines up the elements of several arrays, as a child each, padding the shorter with NULL.
func zip(a *vector.Arena, arrays []*vector.Vector, n int) (*Unnested, error) {
	u := &Unnested{Spans: vector.Zeroed[vector.Span](a, n), Nulls: vector.NullsOf(a, n, arrays...)}
	for row := range u.Spans {
		span := &u.Spans[row]
		span.Off = uint32(len(u.Owners))
		for _, array := range arrays {
			if !u.Nulls.Get(row) {
				span.Len = max(span.Len, vector.At[vector.Span](array, row).Len)
			}
		}
		if err := CheckSize(int64(span.Off + span.Len)); err != nil {
			return nil, err
		}
		u.Owners = appendRepeated(u.Owners, int32(row), int(span.Len))
	}

	for _, array := range arrays {
		rows := vector.Alloc[int32](a, len(u.Owners))[:0]
		for row, span := range u.Spans {
			lo, hi := array.Range(row)
			if span.Len > 0 {
				rows = appendRepeated(appendRange(rows, lo, hi), absent, int(span.Len)-(hi-lo))
			}
		}
		u.Children = append(u.Children, Gather(a, array.Elements(), rows))
	}
	return u, nil
}
