package operator

import (
	"math/bits"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// onIntegers adapts a function of two integers of any widths. Its result is cut to the result type.
func onIntegers(f func(x, y int64) (int64, error)) function.Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		switch result.Kind {
		case types.KindByte:
			return fillIntegers[int8](ctx, result, args, n, f)
		case types.KindShort:
			return fillIntegers[int16](ctx, result, args, n, f)
		case types.KindInt:
			return fillIntegers[int32](ctx, result, args, n, f)
		default:
			return fillIntegers[int64](ctx, result, args, n, f)
		}
	}
}

func fillIntegers[T function.Integer](
	ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int, f func(x, y int64) (int64, error),
) (*vector.Vector, error) {
	x, y := args[0], args[len(args)-1]
	return function.Fill(ctx, result, args, n, func(row int) (T, error) {
		value, err := f(x.Int(row), y.Int(row))
		return T(value), err
	})
}

// bitwise is an operator by which bits it keeps: those in which the operands differ, and those that
// both have. Each is all ones or none.
type bitwise struct{ differing, common int8 }

func (op bitwise) bind(c *function.Call) (plan.Expr, error) {
	showInfix(c, c.Name)
	promoteString(c)
	typeNulls(c, types.Int)
	t, err := unify(c, "integers", (*types.Type).IsIntegral)
	if err != nil {
		return nil, err
	}

	var body function.Body
	switch t.Kind {
	case types.KindByte:
		body = combineBits[int8](op)
	case types.KindShort:
		body = combineBits[int16](op)
	case types.KindInt:
		body = combineBits[int32](op)
	default:
		body = combineBits[int64](op)
	}
	return c.Scalar(t, body, function.Total), nil
}

func combineBits[T function.Integer](op bitwise) function.Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		xs := vector.Values[T](args[0].Flat(ctx.Arena))
		ys := vector.Values[T](args[1].Flat(ctx.Arena))
		out, values := vector.Make[T](ctx.Arena, result, n)
		differing, common := T(op.differing), T(op.common)
		for row := range values {
			values[row] = (xs[row]^ys[row])&differing | xs[row]&ys[row]&common
		}
		out.Nulls = vector.NullsOf(ctx.Arena, n, args...)
		return out, nil
	}
}

// expectIntegral lets only an untyped NULL become an integer.
func expectIntegral(c *function.Call) error {
	if c.Type(0).Kind == types.KindNull {
		return c.ExpectOneOf(0, types.Int)
	}
	if !c.Type(0).IsIntegral() {
		return c.WrongType(0, "an integer")
	}
	return nil
}

func width(t *types.Type) int64 { return int64(8 * vector.LayoutOf(t).Width()) }

func bindComplement(c *function.Call) (plan.Expr, error) {
	c.Display = func(args []string) string { return "~" + args[0] }
	if err := expectIntegral(c); err != nil {
		return nil, err
	}
	return c.Scalar(c.Type(0), onIntegers(func(x, _ int64) (int64, error) { return ^x, nil }), function.Total), nil
}

func bindBitCount(c *function.Call) (plan.Expr, error) {
	if c.Type(0).Kind == types.KindBoolean {
		c.SetArg(0, c.Cast(c.Args[0], types.Int))
	}
	if err := expectIntegral(c); err != nil {
		return nil, err
	}
	countBits := func(x, _ int64) (int64, error) { return int64(bits.OnesCount64(uint64(x))), nil }
	return c.Scalar(types.Int, onIntegers(countBits), function.Total), nil
}

func bindBitGet(c *function.Call) (plan.Expr, error) {
	if err := expectIntegral(c); err != nil {
		return nil, err
	}
	if err := c.ExpectOneOf(1, types.Int); err != nil {
		return nil, err
	}
	size := width(c.Type(0))
	return c.Scalar(types.Byte, onIntegers(func(x, position int64) (int64, error) {
		if position < 0 || position >= size {
			return 0, sparkerr.IllegalArgument.New("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE",
				"The bit position must be from 0 to %d, but it is %d.", size-1, position)
		}
		return x >> position & 1, nil
	})), nil
}

func shiftLeft(x, by, _ int64) int64  { return x << by }
func shiftRight(x, by, _ int64) int64 { return x >> by }

func shiftRightUnsigned(x, by, size int64) int64 {
	return int64(uint64(x) << (64 - size) >> (64 - size) >> by)
}

func shift(f func(x, by, size int64) int64) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if isWrittenAsSymbol(c) {
			showInfix(c, c.Name)
		}
		if err := c.ExpectOneOf(0, types.Int, types.Long); err != nil {
			return nil, err
		}
		if err := c.ExpectOneOf(1, types.Int); err != nil {
			return nil, err
		}
		body := function.Binary(func(x int64, by int32) (int64, error) { return f(x, int64(by&63), 64), nil })
		if c.Type(0).Kind == types.KindInt {
			body = function.Binary(func(x, by int32) (int32, error) { return int32(f(int64(x), int64(by&31), 32)), nil })
		}
		return c.Scalar(c.Type(0), body, function.Total), nil
	}
}
