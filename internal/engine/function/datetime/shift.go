package datetime

import (
	"cmp"
	"math"
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

func bindDateAdd(sign int32) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if sign > 0 {
			c.ShowAs("date_add")
		}
		return shiftDays(c, sign)
	}
}

func shiftDays(c *function.Call, sign int32) (plan.Expr, error) {
	switch t := c.Type(1); {
	case t.IsNumeric() && !t.FitsInt():
		return nil, c.WrongType(1, "an INT, SMALLINT or TINYINT")
	case t.Kind == types.KindString && !c.ANSI():
		literal, err := c.Fold(c.Args[1])
		if err != nil || literal == nil {
			return nil, cmp.Or(err, c.WrongType(1, "an INT, SMALLINT or TINYINT"))
		}
		days, _ := c.Fold(c.Cast(literal, types.Int))
		if literal.Value != nil && (days == nil || days.Value == nil || strings.Contains(literal.String(), ".")) {
			return nil, sparkerr.Analysis.New("SECOND_FUNCTION_ARGUMENT_NOT_INTEGER",
				"The number of days of `%s` must be an integer, but it is %q.", c.Name, literal.Value)
		}
		if literal.Value != nil { // The column is named after the number, as in date_sub(d, 1) for '01'.
			name := c.Name
			if sign > 0 {
				name = "date_add"
			}
			c.Display = func(args []string) string { return name + "(" + args[0] + ", " + days.String() + ")" }
		}
	}
	return c.Typed(types.Date, addScaled(sign), function.Total, types.Date, types.Int)
}

// addScaled returns the kernel of x + sign*y on ints, which wraps around.
func addScaled(sign int32) function.Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		x := vector.Values[int32](args[0].Flat(ctx.Arena))
		y := vector.Values[int32](args[1].Flat(ctx.Arena))
		out, values := vector.Make[int32](ctx.Arena, result, n)
		for row := range values {
			values[row] = x[row] + sign*y[row]
		}
		out.Nulls = vector.NullsOf(ctx.Arena, n, args...)
		return out, nil
	}
}

var dateDiff = addScaled(-1)

var errDateOverflow = sparkerr.Arithmetic.New("ARITHMETIC_OVERFLOW", "Arithmetic overflow: the date is out of range.")

func addMonths(date, months int32) (int32, error) {
	if moved := calendar.AddMonths(date, int64(months)); moved == int64(int32(moved)) {
		return int32(moved), nil
	}
	return 0, errDateOverflow
}

func lastDay(date int32) int32 {
	year, month, day := calendar.Civil(date)
	return date + int32(calendar.MonthLength(year, month)-day)
}

func bindNextDay(c *function.Call) (plan.Expr, error) {
	p := ansiPolicy(c)
	return c.Typed(types.Date, function.Binary(func(date int32, name string) (int32, error) {
		for weekday, full := range calendar.WeekdayNames {
			if strings.EqualFold(name, full) || strings.EqualFold(name, full[:3]) || strings.EqualFold(name, full[:2]) {
				return date + 1 + int32((weekday-calendar.Weekday(date)+6)%7), nil
			}
		}
		return 0, p.apply(sparkerr.IllegalArgument.New("ILLEGAL_DAY_OF_WEEK", "%q is not a day of the week.", name))
	}), function.Nullable, types.Date, types.String)
}

func bindMonthsBetween(c *function.Call) (plan.Expr, error) {
	c.Defaults(2, plan.True)
	zone := zoneFor(c, types.Timestamp)
	return c.Typed(types.Double, function.Ternary(func(end, start int64, round bool) (float64, error) {
		endDate, startDate := zone.Date(end), zone.Date(start)
		endYear, endMonth, endDay := calendar.Civil(endDate)
		startYear, startMonth, startDay := calendar.Civil(startDate)
		months := float64((endYear-startYear)*12 + endMonth - startMonth)
		if endDay == startDay || (lastDay(endDate) == endDate && lastDay(startDate) == startDate) {
			return months, nil
		}
		endMidnight, _ := zone.Midnight(endDate)
		startMidnight, _ := zone.Midnight(startDate)
		seconds := int64(endDay-startDay)*86400 + (end-endMidnight)/calendar.Second - (start-startMidnight)/calendar.Second
		months += float64(seconds) / (31 * 86400) // Every month counts as 31 days.
		if round {                                // to 8 places
			months = math.Floor(float64(months*1e8)+0.5) / 1e8
		}
		return months, nil
	}), function.Total, types.Timestamp, types.Timestamp, types.Boolean)
}

// unit is a length of time that is a number of months or else of microseconds.
type unit struct{ months, micros int64 }

var units = map[string]unit{
	"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1}, "week": {micros: 7 * calendar.Day},
	"day": {micros: calendar.Day}, "hour": {micros: calendar.Hour}, "minute": {micros: calendar.Minute},
	"second": {micros: calendar.Second}, "millisecond": {micros: calendar.Millisecond}, "microsecond": {micros: 1},
}

// unitArgument returns the constant first argument of timestampadd or timestampdiff, which may be one of the synonyms.
func unitArgument(c *function.Call, synonyms map[string]string) (unit, error) {
	literal, err := c.Constant(0)
	if err != nil {
		return unit{}, err
	}
	name := strings.ToLower(literal.String())
	u, ok := units[cmp.Or(synonyms[name], name)]
	if !ok {
		return u, sparkerr.IllegalArgument.New("INVALID_PARAMETER_VALUE.DATETIME_UNIT",
			"%q is not a valid unit for `%s`. Use one from YEAR to MICROSECOND.", literal, c.Name)
	}
	return u, nil
}

func bindTimestampAdd(c *function.Call) (plan.Expr, error) {
	u, err := unitArgument(c, map[string]string{"dayofyear": "day"})
	if err = cmp.Or(err, c.ExpectOneOf(2, types.Timestamp, types.TimestampNTZ)); err != nil {
		return nil, err
	}
	zone := zoneFor(c, c.Type(2))
	return c.Typed(c.Type(2), function.Ternary(func(_ string, count, instant int64) (int64, error) {
		var fits, inRange bool
		count, fits = calendar.Multiply(count, u.months+u.micros)
		if u.months > 0 {
			instant, inRange = zone.Shift(instant, int64(int32(count)), 0, 0)
			fits = fits && count == int64(int32(count))
		} else if u.micros >= calendar.Day {
			instant, inRange = zone.Shift(instant, 0, count/calendar.Day, 0)
		} else { // 24 hours are not a day when the clocks change
			instant, inRange = calendar.Add(instant, count)
		}
		if !fits || !inRange {
			return 0, sparkerr.Arithmetic.New("DATETIME_OVERFLOW", "Datetime overflow: the result of `timestampadd` is out of range.")
		}
		return instant, nil
	}), 0, types.String, types.Long, nil)
}

func bindTimestampDiff(c *function.Call) (plan.Expr, error) {
	u, err := unitArgument(c, nil)
	if err != nil {
		return nil, err
	}
	t := types.Timestamp // even for two without a zone, so a time in a gap of daylight saving moves on
	zone := zoneFor(c, t)
	return c.Typed(types.Long, function.Ternary(func(_ string, start, end int64) (int64, error) {
		start, end = zone.Local(start), zone.Local(end)
		if u.months == 0 {
			micros, err := checked(calendar.Add(end, -start))
			return micros / u.micros, err
		}
		startDate, startClock := calendar.Split(start)
		endDate, endClock := calendar.Split(end)
		// Only whole days count, as in Java.
		if endDate > startDate && endClock < startClock {
			endDate--
		} else if endDate < startDate && endClock > startClock {
			endDate++
		}
		return (packDate(endDate) - packDate(startDate)) / 32 / u.months, nil
	}), 0, types.String, t, t)
}

// packDate numbers a date as if every month had 32 days.
func packDate(date int32) int64 {
	year, month, day := calendar.Civil(date)
	return int64((year*12+month)*32 + day)
}
