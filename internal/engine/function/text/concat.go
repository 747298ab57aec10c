package text

import (
	"slices"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

func isArray(e plan.Expr) bool { return e.DataType().Kind == types.KindArray }

var (
	concatGivesString = conf.Declare("spark.sql.function.concatBinaryAsString", "false", conf.Bool, "concat of binary values is a string.")
	eltGivesString    = conf.Declare("spark.sql.function.eltOutputAsString", "false", conf.Bool, "elt of binary values is a string.")
)

// maxFlattenedArguments bounds the copying of argument lists in a long chain of ||, which would be quadratic.
const maxFlattenedArguments = 64

func bindConcat(c *function.Call) (plan.Expr, error) {
	c.ShowAs("concat")
	if slices.ContainsFunc(c.Args, isArray) {
		return c.Apply("array_concat", c.Args...)
	}
	t := commonText(c.Args...)
	if concatGivesString.In(c.Conf) {
		t = types.String
	}
	if err := c.Expect(t); err != nil {
		return nil, err
	}

	// a || b || c would otherwise copy a twice.
	var parts []plan.Expr
	for _, arg := range c.Args {
		if inner, ok := arg.(*plan.Call); ok && inner.Fn.Op == kernel.OpConcat && len(parts)+len(inner.Args) < maxFlattenedArguments {
			parts = append(parts, inner.Args...)
		} else {
			parts = append(parts, arg)
		}
	}
	c.Args = parts
	return c.Scalar(t, concat, function.Total), nil
}

// concat measures every row first, and then copies a column at a time.
func concat(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
	out, spans := vector.Make[vector.Span](ctx.Arena, result, n)
	out.Nulls = vector.NullsOf(ctx.Arena, n, args...)
	sizes := vector.Zeroed[int64](ctx.Arena, n)
	flats := make([]*vector.Vector, len(args))
	for i, arg := range args {
		flats[i] = arg.Flat(ctx.Arena)
		for row, span := range vector.Values[vector.Span](flats[i]) {
			sizes[row] += int64(span.Len)
		}
	}

	total := 0
	for row, size := range sizes {
		spans[row] = vector.Span{Off: uint32(total)}
		total += int(size)
	}
	if err := function.CheckLength(total); err != nil {
		return nil, err
	}

	out.Heap = vector.Alloc[byte](ctx.Arena, total)
	for _, in := range flats {
		for row, span := range vector.Values[vector.Span](in) {
			to := &spans[row]
			if span.Len == 1 {
				out.Heap[to.Off+to.Len] = in.Heap[span.Off]
			} else {
				copy(out.Heap[to.Off+to.Len:], span.In(in.Heap))
			}
			to.Len += span.Len
		}
	}
	return out, nil
}

func bindConcatWith(c *function.Call) (plan.Expr, error) {
	for arg, e := range c.Args {
		wanted := types.String
		if arg > 0 && isArray(e) {
			wanted = types.Array(types.String, true)
		}
		if err := c.ExpectOneOf(arg, wanted); err != nil {
			return nil, err
		}
	}

	call := c.Scalar(types.String, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		return function.FillText(ctx, result, args[:1], n, func(dst []byte, row int) ([]byte, error) {
			separator := args[0].Str(row)
			before := ""
			for _, arg := range args[1:] {
				lo, hi := row, row+1
				if arg.Layout == vector.List && !arg.IsNull(row) {
					lo, hi = arg.Range(row)
					arg = arg.Elements()
				}
				for i := lo; i < hi; i++ {
					if !arg.IsNull(i) {
						dst = append(append(dst, before...), arg.Str(i)...)
						before = separator
					}
				}
			}
			return dst, nil
		})
	}, function.Total, function.SeesNulls)
	call.Fn.Nullable = c.Args[0].IsNullable()
	return call, nil
}

func bindElt(c *function.Call) (plan.Expr, error) {
	t := commonText(c.Args[1:]...)
	ansi := c.ANSI()
	if eltGivesString.In(c.Conf) {
		t = types.String
	}
	if err := c.Expect(types.Int, t); err != nil {
		return nil, err
	}

	call := c.Scalar(t, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		return function.FillText(ctx, result, args[:1], n, func(dst []byte, row int) ([]byte, error) {
			switch i := int(args[0].Int(row)); {
			case i >= 1 && i < len(args) && !args[i].IsNull(row):
				return append(dst, args[i].Str(row)...), nil
			case ansi && (i < 1 || i >= len(args)):
				return nil, sparkerr.ArrayIndex.New("INVALID_ARRAY_INDEX",
					"The index %d is out of bounds: `elt` has %d choices.", i, len(args)-1)
			}
			return nil, function.ErrNull
		})
	}, function.Nullable|function.SeesNulls)
	call.Fn.Reads = func(args []*vector.Vector, arg, row int) bool {
		return arg == 0 || (!args[0].IsNull(row) && args[0].Int(row) == int64(arg))
	}
	return call, nil
}

// appendTimes appends count copies of s.
func appendTimes(dst []byte, s string, count int) ([]byte, error) {
	if count <= 0 || s == "" {
		return dst, nil
	}
	start := len(dst)
	end := len(dst) + len(s)*count
	if err := function.CheckLength(end); err != nil {
		return nil, err
	}
	dst = append(slices.Grow(dst, end-start), s...)
	for len(dst) < end {
		dst = append(dst, dst[start:min(len(dst), start+end-len(dst))]...)
	}
	return dst, nil
}

func repeat(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
	return appendTimes(dst, args[0].Str(row), int(args[1].Int(row)))
}

func appendSpaces(dst []byte, count int32) ([]byte, error) { return appendTimes(dst, " ", int(count)) }

func bindPad(at side) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if c.Type(0).Kind == types.KindBinary && len(c.Args) == 2 {
			c.Args = append(c.Args[:2:2], &plan.Literal{Type: types.Binary, Value: "\x00"})
			c.ShowAs(c.Name, "X'00'")
		} else {
			c.Defaults(2, function.TextLiteral(" "))
		}

		t := commonText(c.Args[0], c.Args[2])
		take := advance
		if t == types.Binary {
			take = func(s string, n int) (int, int) { return min(n, len(s)), max(n-len(s), 0) }
		}
		return c.Typed(t, function.RowAppender(func(dst []byte, args []*vector.Vector, row int) (_ []byte, err error) {
			s, fill := args[0].Str(row), args[2].Str(row)
			kept, missing := take(s, max(int(args[1].Int(row)), 0))
			if missing == 0 || fill == "" {
				return append(dst, s[:kept]...), nil
			}
			if at == trailing {
				dst = append(dst, s...)
			}
			_, unused := take(fill, len(fill))
			size := len(fill) - unused
			if dst, err = appendTimes(dst, fill, missing/size); err != nil {
				return nil, err
			}
			rest, _ := take(fill, missing%size)
			dst = append(dst, fill[:rest]...)
			if at == leading {
				dst = append(dst, s...)
			}
			return dst, nil
		}), 0, t, types.Int, t)
	}
}
