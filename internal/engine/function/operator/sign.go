package operator

import (
	"math"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// sign is abs or negative.
type sign struct{ abs, checked bool }

func bindAbs(c *function.Call) (plan.Expr, error) {
	if !c.Type(0).IsANSIInterval() {
		if err := c.ExpectNumeric(0); err != nil {
			return nil, err
		}
	}
	return sign{abs: true}.bind(c)
}

func bindPositive(c *function.Call) (plan.Expr, error) {
	c.ShowLike("(+ %[1]s)")
	if err := expectSigned(c); err != nil {
		return nil, err
	}
	return c.Args[0], nil
}

func bindNegative(c *function.Call) (plan.Expr, error) {
	c.ShowLike("(- %[1]s)")
	if err := expectSigned(c); err != nil {
		return nil, err
	}
	return sign{}.bind(c)
}

func expectSigned(c *function.Call) error {
	if c.Type(0).IsInterval() {
		return nil
	}
	return c.ExpectNumeric(0)
}

func (s sign) bind(c *function.Call) (plan.Expr, error) {
	t := c.Type(0)
	s.checked = c.ANSI() || t.IsANSIInterval()

	var body function.Body
	switch t.Kind {
	case types.KindDecimal:
		if t.Precision > negatedDigits {
			return c.Scalar(t, function.Unary(s.ofLongDecimal(t))), nil
		}
		return c.Scalar(t, function.Unary(s.ofDecimal), function.Total), nil
	case types.KindFloat:
		return c.Scalar(t, signOfFloats[float32](s), function.Total), nil
	case types.KindDouble:
		return c.Scalar(t, signOfFloats[float64](s), function.Total), nil
	case types.KindInterval:
		body = function.Unary(s.ofInterval)
	case types.KindByte:
		body = signOfIntegers[int8](s)
	case types.KindShort:
		body = signOfIntegers[int16](s)
	case types.KindInt, types.KindYearMonth:
		body = signOfIntegers[int32](s)
	default:
		body = signOfIntegers[int64](s)
	}
	if s.checked {
		return c.Scalar(t, body), nil
	}
	return c.Scalar(t, body, function.Total), nil
}

func (s sign) ofDecimal(x decimal.Int128) (decimal.Int128, error) {
	if s.abs {
		return x.Abs(), nil
	}
	return x.Neg(), nil
}

// negatedDigits is how many digits Spark keeps of a decimal whose sign it changes.
const negatedDigits = 34

func (s sign) ofLongDecimal(t *types.Type) func(decimal.Int128) (decimal.Int128, error) {
	return func(x decimal.Int128) (decimal.Int128, error) {
		if x.Fits(negatedDigits) || (s.abs && x.Hi >= 0) {
			return s.ofDecimal(x)
		}
		surplus := x.Digits() - negatedDigits
		kept, _ := x.Neg().Shift(-surplus, decimal.HalfEven)
		if kept, _ = kept.Shift(surplus, decimal.HalfEven); kept.Fits(t.Precision) {
			return kept, nil
		}
		return x, sparkerr.Arithmetic.New("NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION",
			"The negation of %s, rounded to %d digits, cannot be represented as %s.", x.Format(t.Scale), negatedDigits, t.SQL())
	}
}

func (s sign) ofInterval(x types.CalendarInterval) (types.CalendarInterval, error) {
	if s.checked && (x.Months == math.MinInt32 || x.Days == math.MinInt32 || x.Micros == math.MinInt64) {
		return x, negationOverflow(x)
	}
	return types.CalendarInterval{Months: -x.Months, Days: -x.Days, Micros: -x.Micros}, nil
}

func signOfFloats[T function.Float](s sign) function.Body {
	if s.abs {
		return function.Unary(func(x T) (T, error) { return T(math.Abs(float64(x))), nil })
	}
	return function.Unary(func(x T) (T, error) { return -x, nil })
}

func signOfIntegers[T function.Integer](s sign) function.Body {
	return function.Unary(func(x T) (T, error) {
		switch {
		case s.abs && x >= 0:
			return x, nil
		case s.checked && x < 0 && -x < 0:
			return 0, negationOverflow(x)
		}
		return -x, nil
	})
}

func negationOverflow(x any) error {
	return sparkerr.Arithmetic.New("ARITHMETIC_OVERFLOW", "Arithmetic overflow: the negation of %v does not fit its type.", x)
}
