package cast

import (
	"encoding/binary"
	"math"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// Resize converts between machine numbers as Go does: integers wrap, and floats round.
func Resize(a *vector.Arena, v *vector.Vector, to *types.Type) *vector.Vector {
	if v.Layout == vector.LayoutOf(to) {
		return v.As(to)
	}
	v = v.Flat(a)
	switch v.Layout {
	case vector.Bool, vector.Int8:
		return resizeFrom[int8](a, v, to)
	case vector.Int16:
		return resizeFrom[int16](a, v, to)
	case vector.Int32:
		return resizeFrom[int32](a, v, to)
	case vector.Float32:
		return resizeFrom[float32](a, v, to)
	case vector.Float64:
		return resizeFrom[float64](a, v, to)
	default:
		return resizeFrom[int64](a, v, to)
	}
}

func resizeFrom[A function.Number](a *vector.Arena, v *vector.Vector, to *types.Type) *vector.Vector {
	switch vector.LayoutOf(to) {
	case vector.Int8:
		return resizeTo[A, int8](a, v, to)
	case vector.Int16:
		return resizeTo[A, int16](a, v, to)
	case vector.Int32:
		return resizeTo[A, int32](a, v, to)
	case vector.Float32:
		return resizeTo[A, float32](a, v, to)
	case vector.Float64:
		return resizeTo[A, float64](a, v, to)
	default:
		return resizeTo[A, int64](a, v, to)
	}
}

func resizeTo[A, R function.Number](a *vector.Arena, v *vector.Vector, to *types.Type) *vector.Vector {
	out, values := vector.Make[R](a, to, v.Len)
	for row, x := range vector.Values[A](v)[:len(values)] {
		values[row] = R(x)
	}
	out.Nulls = v.Nulls
	return out
}

func resizing(to *types.Type) converter {
	return func(ctx *kernel.Context, v *vector.Vector) (*vector.Vector, error) {
		return Resize(ctx.Arena, v, to), nil
	}
}

func fits(x int64, t *types.Type) bool {
	return x <= vector.MaxInteger(t) && x >= -vector.MaxInteger(t)-1
}

// number converts a number or a boolean to another number.
func (c caster) number() converter {
	from, to := c.from, c.to
	switch {
	case from.Kind == types.KindDecimal:
		return c.fromDecimal()
	case from.IsFloating() && to.Kind == types.KindDecimal:
		return c.onDoubles(perValue(to, c.floatToDecimal))
	case to.Kind == types.KindDecimal:
		rescale := c.rescale(types.DecimalFor(from))
		return func(ctx *kernel.Context, v *vector.Vector) (*vector.Vector, error) {
			return rescale(ctx, Resize(ctx.Arena, v, types.Long))
		}
	case from.IsFloating() && to.IsIntegral():
		return c.onDoubles(toInteger(to, c.truncate))
	case to.IsIntegral() && to.IsNarrowerThan(from) && c.mode != plan.CastLegacy:
		return betweenIntegers(to, c.checkRange)
	}
	return resizing(to)
}

func (c caster) onDoubles(convert converter) converter {
	return func(ctx *kernel.Context, v *vector.Vector) (*vector.Vector, error) {
		return convert(ctx, Resize(ctx.Arena, v, types.Double))
	}
}

func (c caster) checkRange(x int64) (int64, error) {
	if !fits(x, c.to) {
		return 0, c.overflow(x)
	}
	return x, nil
}

// Saturate converts as Java's (long) does: NaN is 0, and what is too large is the nearest limit.
func Saturate(x float64) int64 {
	switch {
	case x >= 1<<63:
		return math.MaxInt64
	case x <= -1<<63:
		return math.MinInt64
	case math.IsNaN(x):
		return 0
	}
	return int64(x)
}

// SaturateInt converts as Java's (int) does.
func SaturateInt(x float64) int32 { return int32(min(max(Saturate(x), math.MinInt32), math.MaxInt32)) }

func (c caster) truncate(x float64) (int64, error) {
	integer := Saturate(x)
	switch {
	case c.mode != plan.CastLegacy && (!fits(integer, c.to) || math.IsNaN(x) || math.Abs(x) > 1<<63):
		return 0, c.overflow(decimal.FormatDouble(x))
	case c.to.FitsInt():
		return int64(SaturateInt(x)), nil
	}
	return integer, nil
}

func (c caster) floatToDecimal(x float64) (decimal.Int128, error) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return decimal.Int128{}, function.ErrNull
	}
	d, ok := decimal.FromFloat(x, c.to.Scale, decimal.HalfUp)
	if !ok || !d.Fits(c.to.Precision) {
		return d, c.overflow(decimal.FormatDouble(x))
	}
	return d, nil
}

func (c caster) fromDecimal() converter {
	scale := c.from.Scale
	switch c.to.Kind {
	case types.KindDecimal:
		return c.rescale(c.from)
	case types.KindFloat:
		return perValue(c.to, func(x decimal.Int128) (float32, error) { return x.Float32(scale), nil })
	case types.KindDouble:
		return c.decimalToDouble()
	default:
		return c.decimalToInteger()
	}
}

func (c caster) decimalToInteger() converter {
	scale := c.from.Scale
	// Spark's checked cast goes through a double if the decimal does not fit a long.
	rounds := c.mode != plan.CastLegacy && c.to.FitsInt() && c.from.Precision > decimal.MaxNarrowPrecision
	return toInteger(c.to, func(x decimal.Int128) (int64, error) {
		var integer decimal.Int128
		if rounds {
			integer = decimal.FromInt64(Saturate(x.Float64(scale)))
		} else {
			integer, _ = x.Shift(-scale, decimal.Down)
		}
		if c.mode != plan.CastLegacy && (!integer.IsInt64() || !fits(int64(integer.Lo), c.to)) {
			return 0, c.overflow(x.Format(scale))
		}
		return int64(integer.Lo), nil
	})
}

func (c caster) decimalToDouble() converter {
	scale := c.from.Scale
	general := perValue(c.to, func(x decimal.Int128) (float64, error) { return x.Float64(scale), nil })
	return func(ctx *kernel.Context, v *vector.Vector) (*vector.Vector, error) {
		v = v.Flat(ctx.Arena)
		if v.Layout != vector.Int64 || scale > decimal.MaxExactDoubleScale || function.Bits(vector.Values[int64](v)) > decimal.DoubleBits {
			return general(ctx, v)
		}
		out, values := vector.Make[float64](ctx.Arena, c.to, v.Len)
		unit := math.Pow10(scale)
		for row, x := range vector.Values[int64](v)[:len(values)] {
			values[row] = float64(x) / unit
		}
		out.Nulls = v.Nulls
		return out, nil
	}
}

// rescale converts unscaled values of a decimal type to the target one.
func (c caster) rescale(from *types.Type) converter {
	to := c.to
	up := to.Scale - from.Scale
	general := perValue(to, func(x decimal.Int128) (decimal.Int128, error) {
		y, ok := x.Shift(up, decimal.HalfUp)
		if !ok || !y.Fits(to.Precision) {
			return y, c.overflow(x.Format(from.Scale))
		}
		return y, nil
	})
	if up < 0 || up > decimal.MaxNarrowPrecision {
		return general
	}

	factor := int64(decimal.Pow10(up).Lo)
	limit := int64(decimal.Pow10(min(to.Precision, decimal.MaxNarrowPrecision)).Lo)
	safeBits := function.Bits([]int64{limit/factor - 1}) - 1 // a value of so many bits, times the factor, is below the limit
	return func(ctx *kernel.Context, v *vector.Vector) (*vector.Vector, error) {
		widens := from.Precision+up <= to.Precision
		if up == 0 && widens {
			return v.As(to), nil
		}
		v = v.Flat(ctx.Arena)
		if v.Layout != vector.Int64 {
			return general(ctx, v)
		}
		source := vector.Values[int64](v)
		if (!widens || from.Precision+up > decimal.MaxNarrowPrecision) && function.Bits(source) > safeBits {
			return general(ctx, v)
		}
		out, values := vector.Make[int64](ctx.Arena, to, v.Len)
		for row, x := range source[:len(values)] {
			values[row] = x * factor
		}
		out.Nulls = v.Nulls
		return out, nil
	}
}

func (c caster) toBoolean() converter {
	if c.from.Kind == types.KindDecimal {
		return perValue(c.to, func(x decimal.Int128) (bool, error) { return !x.IsZero(), nil })
	}
	return c.onDoubles(perValue(c.to, func(x float64) (bool, error) { return x != 0, nil }))
}

func (c caster) toBinary() converter {
	return func(ctx *kernel.Context, v *vector.Vector) (*vector.Vector, error) {
		return function.Rows(func(out *vector.Vector, _ []*vector.Vector, row int) error {
			var buf [8]byte
			binary.BigEndian.PutUint64(buf[:], uint64(v.Int(row)))
			out.AppendBytes(buf[8-v.Layout.Width():])
			return nil
		})(ctx, c.to, []*vector.Vector{v}, v.Len)
	}
}
