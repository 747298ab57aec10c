package numeric

import (
	"math"
	"strconv"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// rounder rounds to scale digits after the point.
type rounder struct {
	scale    int
	rounding decimal.Rounding
	checked  bool // an integer that overflows is an error
}

func (r rounder) bindFloorOrCeil(c *function.Call) (plan.Expr, error) {
	if len(c.Args) == 2 {
		return r.bindWithScale(c)
	}
	capitalize(c)
	switch t := c.Type(0); {
	case t.Kind == types.KindDecimal && t.Scale == 0:
		return c.Scalar(t, rounder{}.decimals(t, t), function.Total, function.Nullable), nil
	case t.Kind == types.KindDecimal:
		return r.bindDecimal(c), nil
	case t.Kind == types.KindLong:
		return c.Scalar(t, integers[int64](rounder{}), function.Total, function.Nullable), nil
	}
	round := func(x float64) int64 { return cast.Saturate(math.Ceil(x)) }
	if r.rounding == decimal.Floor {
		round = func(x float64) int64 { return cast.Saturate(math.Floor(x)) }
	}
	return c.Typed(types.Long, function.MapValues(round), function.Total|function.Nullable, types.Double)
}

func (r rounder) bindWithScale(c *function.Call) (plan.Expr, error) {
	if c.Type(1).Kind != types.KindInt && c.Type(1).Kind != types.KindNull {
		return nil, sparkerr.Analysis.New("INVALID_PARAMETER_VALUE.INTEGER",
			"The scale of `%s` must be an INT, but it is %s.", c.Name, c.Type(1).SQL())
	}
	scale, err := c.Fold(c.Args[1])
	if err != nil {
		return nil, err
	}
	if scale == nil || scale.Value == nil {
		return nil, sparkerr.Analysis.New("NON_FOLDABLE_ARGUMENT", "The scale of `%s` must be a constant that is not NULL.", c.Name)
	}

	t := types.Decimal(types.MaxPrecision, 18)
	if c.Type(0).IsNumeric() {
		t = types.DecimalFor(c.Type(0))
	}
	if err := c.ExpectOneOf(0, t); err != nil {
		return nil, err
	}
	r.scale = int(scale.Value.(int32))
	return r.bindDecimal(c), nil
}

func (r rounder) bindRound(c *function.Call) (plan.Expr, error) {
	c.Defaults(1, function.IntLiteral(0))
	if err := c.ExpectNumeric(0); err != nil {
		return nil, err
	}
	if err := c.ExpectOneOf(1, types.Int); err != nil {
		return nil, err
	}

	literal, err := c.Constant(1)
	if err != nil {
		return nil, err
	}
	scale, _ := literal.Value.(int32) // a NULL makes every row NULL
	r.scale = int(scale)
	r.checked = c.ANSI()
	t := c.Type(0)
	var body function.Body
	switch t.Kind {
	case types.KindDecimal:
		return r.bindDecimal(c), nil
	case types.KindDouble:
		body = function.Unary(func(x float64) (float64, error) { return r.double(x, 64), nil })
	case types.KindFloat:
		body = function.Unary(func(x float32) (float32, error) { return float32(r.double(float64(x), 32)), nil })
	case types.KindByte:
		body = integers[int8](r)
	case types.KindShort:
		body = integers[int16](r)
	case types.KindInt:
		body = integers[int32](r)
	default:
		body = integers[int64](r)
	}
	if t.IsIntegral() && r.checked && r.scale < 0 {
		return c.Scalar(t, body, function.Nullable), nil
	}
	return c.Scalar(t, body, function.Nullable, function.Total), nil
}

func (r rounder) bindDecimal(c *function.Call) plan.Expr {
	from := c.Type(0)
	scale := min(from.Scale, max(r.scale, 0))
	precision := max(from.Precision-from.Scale, -r.scale) + 1 + scale
	to := types.Decimal(min(precision, types.MaxPrecision), scale)
	if precision > types.MaxPrecision && r.scale < 0 {
		return c.Scalar(to, r.decimals(from, to), function.Nullable)
	}
	return c.Scalar(to, r.decimals(from, to), function.Nullable, function.Total)
}

func (r rounder) decimals(from, to *types.Type) function.Body {
	return function.Unary(func(x decimal.Int128) (decimal.Int128, error) {
		rounded, ok := r.exact(x, from.Scale)
		if !ok || !rounded.Fits(to.Precision) {
			return x, sparkerr.Arithmetic.New("NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION",
				"%s cannot be represented as %s after rounding.", x.Format(from.Scale), to.SQL())
		}
		return rounded, nil
	})
}

// exact rounds a decimal. The result's scale is the lesser of the two, but not below 0.
func (r rounder) exact(x decimal.Int128, scale int) (decimal.Int128, bool) {
	x, _ = x.Shift(min(r.scale-scale, 0), r.rounding)
	return x.Shift(max(-r.scale, 0), r.rounding)
}

func integers[T function.Integer](r rounder) function.Body {
	return function.Unary(func(x T) (T, error) {
		if r.scale >= 0 {
			return x, nil
		}
		rounded, _ := r.exact(decimal.FromInt64(int64(x)), 0)
		if r.checked && rounded != decimal.FromInt64(int64(T(rounded.Lo))) {
			return 0, sparkerr.Arithmetic.New("ARITHMETIC_OVERFLOW", "Arithmetic overflow: %d does not fit its type after rounding.", x)
		}
		return T(rounded.Lo), nil
	})
}

// double rounds the printed form of x, as Spark does, so 1.005 goes up although the nearest
// double is below it. The result is the nearest float of that many bits, and is never -0.
func (r rounder) double(x float64, bits int) float64 {
	if r.scale >= 0 && r.scale <= decimal.MaxExactDoubleScale && bits == 64 {
		// Away from a tie the error of the product cannot change the side.
		unit := math.Pow10(r.scale)
		scaled := float64(x * unit)
		if nearest := math.RoundToEven(scaled); math.Abs(scaled-nearest) < 0.5-math.Abs(scaled)*0x1p-50 {
			return nearest/unit + 0
		}
	}
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return x
	}

	unscaled, scale := decimal.Printed(x, 64)
	if scale <= r.scale {
		return x + 0
	}
	digits, _ := decimal.FromInt64(unscaled).Shift(r.scale-scale, r.rounding)
	var buffer [40]byte
	text := append(strconv.AppendInt(buffer[:0], int64(digits.Lo), 10), 'e')
	rounded, _ := strconv.ParseFloat(string(strconv.AppendInt(text, int64(-r.scale), 10)), bits)
	return rounded
}
