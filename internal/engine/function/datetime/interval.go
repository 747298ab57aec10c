package datetime

import (
	"cmp"
	"math"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var (
	errIntervalSum = sparkerr.Arithmetic.New("INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION",
		"Interval overflow. Use `try_add` or `try_subtract` to get NULL instead.")
	errIntervalLength = sparkerr.Arithmetic.New("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION",
		"Interval overflow: the result is out of range.")
	errIntervalField  = sparkerr.Arithmetic.New("ARITHMETIC_OVERFLOW", "Arithmetic overflow: a field of the interval is out of range.")
	errIntervalByZero = sparkerr.Arithmetic.New("INTERVAL_DIVIDED_BY_ZERO", "Division by zero. Use `try_divide` to get NULL instead.")
)

func bindIntervalSum(c *function.Call, sign int64) (plan.Expr, error) {
	left, right := c.Type(0), c.Type(1)
	areDifferentIntervals := left.IsInterval() && right.IsInterval() && left.Kind != right.Kind
	subtractsMonths := sign < 0 && right.Kind == types.KindYearMonth // Spark reports this as a mismatch of the operator
	if (areDifferentIntervals && !subtractsMonths) || right.IsTimestamp() {
		return nil, c.WrongType(0, "a TIMESTAMP, or an interval of the same kind")
	}

	t, ok := c.CommonTypeWithoutStrings(left, right)
	if !ok {
		return nil, nil
	}
	var body function.Body
	switch t.Kind {
	case types.KindYearMonth:
		body = function.Binary(func(x, y int32) (int32, error) { return sum(x, y, sign, errIntervalSum) })
	case types.KindDayTime:
		body = function.Binary(func(x, y int64) (int64, error) { return sum(x, y, sign, errIntervalSum) })
	default:
		var overflow error
		if c.ANSI() {
			overflow = errIntervalField
		}
		body = function.Binary(func(x, y types.CalendarInterval) (types.CalendarInterval, error) {
			months, err1 := sum(x.Months, y.Months, sign, overflow)
			days, err2 := sum(x.Days, y.Days, sign, overflow)
			micros, err3 := sum(x.Micros, y.Micros, sign, overflow)
			return types.CalendarInterval{Months: months, Days: days, Micros: micros}, cmp.Or(err1, err2, err3)
		})
	}
	c.Args = []plan.Expr{c.Cast(c.Args[0], t), c.Cast(c.Args[1], t)}
	return c.Scalar(t, body), nil
}

// sum returns x + sign*y, with the given error if that wrapped around.
func sum[T int32 | int64](x, y T, sign int64, overflow error) (T, error) {
	total := x + T(sign)*y
	shouldGrow := (y > 0) == (sign > 0)
	if y != 0 && (total > x) != shouldGrow {
		return total, overflow
	}
	return total, nil
}

func bindMultiply(c *function.Call) (plan.Expr, error) {
	first, second := "%[1]s", "%[2]s"
	if !c.Type(0).IsInterval() {
		first, second = swap(c)
	}
	c.ShowLike("(" + first + " * " + second + ")")
	if c.Type(0).Kind == types.KindInterval {
		c.ShowLike("multiply_interval(" + first + ", " + second + ")")
	}
	return bindScale(c, false)
}

func bindDivide(c *function.Call) (plan.Expr, error) {
	if c.Type(0).Kind == types.KindInterval {
		c.ShowAs("divide_interval")
	}
	return bindScale(c, true)
}

// bindScale multiplies or divides an interval by a number, rounding halves away from zero.
func bindScale(c *function.Call, divide bool) (plan.Expr, error) {
	result := types.DayTime
	switch c.Type(0).Kind {
	case types.KindInterval:
		return c.Typed(types.Interval, scaleCalendarInterval(ansiPolicy(c), divide), function.Nullable, nil, types.Double)
	case types.KindYearMonth:
		result = types.YearMonth
	case types.KindDayTime:
	default:
		return nil, nil
	}

	if err := c.ExpectNumeric(1); err != nil {
		return nil, err
	}
	if c.Type(1).IsFloating() {
		c.SetArg(1, c.Cast(c.Args[1], types.Double))
	}

	return c.Scalar(result, function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
		scaled, err := scale(args[0].Int(row), args[1], row, divide)
		if err == nil && result == types.YearMonth && scaled != int64(int32(scaled)) {
			err = errOverflow
		}
		switch {
		case err != nil:
			return err
		case result == types.YearMonth:
			vector.Push(out, int32(scaled))
		default:
			vector.Push(out, scaled)
		}
		return nil
	})), nil
}

func scale(length int64, factors *vector.Vector, row int, divide bool) (int64, error) {
	if factors.Type.IsFloating() {
		factor := vector.At[float64](factors, row)
		if divide && factor == 0 {
			return 0, errIntervalByZero
		}
		x := math.Round(scaleFloat(length, factor, divide))
		return checked(int64(x), x >= math.MinInt64 && x < math.MaxInt64)
	}

	var factor decimal.Int128
	if factors.Type.IsIntegral() {
		factor = decimal.FromInt64(factors.Int(row))
	} else {
		factor = factors.Decimal(row)
	}
	if !divide {
		x, ok := decimal.Product(decimal.FromInt64(length), factor, factors.Type.Scale)
		return checked(int64(x.Lo), ok && x.IsInt64())
	}
	if factor.IsZero() {
		return 0, errIntervalByZero
	}
	x, ok := decimal.Quotient(decimal.FromInt64(length), factor, factors.Type.Scale, decimal.HalfUp)
	return checked(int64(x.Lo), ok && x.IsInt64())
}

func scaleFloat(length int64, factor float64, divide bool) float64 {
	if divide {
		return float64(length) / factor
	}
	return float64(length) * factor
}

func scaleCalendarInterval(p errorPolicy, divide bool) function.Body {
	return function.Binary(func(x types.CalendarInterval, factor float64) (types.CalendarInterval, error) {
		if divide && factor == 0 {
			return x, p.apply(errIntervalByZero)
		}
		months := scaleFloat(int64(x.Months), factor, divide)
		days := scaleFloat(int64(x.Days), factor, divide)
		x.Months = cast.SaturateInt(months)
		x.Days = cast.SaturateInt(days)
		if p == fails && max(math.Abs(months), math.Abs(days)) > math.MaxInt32 {
			return x, errIntervalField
		}
		// What is left of a day becomes time, and what is left of a month is dropped.
		micros := scaleFloat(x.Micros, factor, divide) + calendar.Day*(days-float64(x.Days))
		x.Micros = cast.Saturate(math.Floor(micros + 0.5))
		return x, nil
	})
}
