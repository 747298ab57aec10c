package datetime

import (
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// operator adapts a binder that returns nil for operands that it does not support.
func operator(symbol string, bind function.Binder) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		c.ShowLike("(%[1]s " + symbol + " %[2]s)")
		left, right := c.Type(0), c.Type(1)
		e, err := bind(c)
		if e != nil || err != nil {
			return e, err
		}

		kind := "BINARY_OP_DIFF_TYPES"
		common := c.CommonTypeWithoutStrings
		if c.ANSI() {
			common = c.CommonType
		}
		_, haveCommonType := common(left, right)
		hasString := left.Kind == types.KindString || right.Kind == types.KindString
		hasNull := left.Kind == types.KindNull || right.Kind == types.KindNull
		isAdditive := symbol == "+" || symbol == "-"
		if haveCommonType && (left.Kind == right.Kind || hasString || (isAdditive && hasNull)) {
			kind = "BINARY_OP_WRONG_TYPE"
		}
		return nil, sparkerr.Analysis.New("DATATYPE_MISMATCH."+kind,
			"Cannot resolve %s %s %s due to data type mismatch: the operator does not support these types.",
			left.SQL(), symbol, right.SQL())
	}
}

// swap exchanges the operands, and returns how a Display format refers to the new first and second.
func swap(c *function.Call) (first, second string) {
	c.Args = []plan.Expr{c.Args[1], c.Args[0]}
	return "%[2]s", "%[1]s"
}

func bindAdd(c *function.Call) (plan.Expr, error) {
	first, second := "%[1]s", "%[2]s"
	left, right := c.Type(0), c.Type(1)
	// bindShift wants the date or timestamp first, and the interval or the number of days second.
	intervalIsFirst := left.IsInterval() && !right.IsInterval() && right.Kind != types.KindNull
	dateIsSecond := right.Kind == types.KindDate && left.Kind != types.KindDate
	nullIsFirst := left.Kind == types.KindNull && !right.IsInterval()
	if intervalIsFirst || dateIsSecond || nullIsFirst {
		first, second = swap(c)
	}
	if c.Type(1).Kind == types.KindNull && !c.Type(0).IsInterval() {
		c.SetArg(1, c.Cast(c.Args[1], types.DayTime))
	}
	return bindShift(c, 1, first, second)
}

func bindSubtract(c *function.Call) (plan.Expr, error) {
	for arg := range 2 {
		if c.Type(arg).Kind == types.KindNull {
			c.SetArg(arg, c.Cast(c.Args[arg], c.Type(1-arg)))
		}
	}
	left, right := c.Type(0), c.Type(1)
	fromText := right.Kind == types.KindString && c.ANSI()
	switch {
	case right.IsInterval():
	case left.Kind == types.KindTime && (right.Kind == types.KindTime || fromText):
		c.ShowLike("%[1]s - %[2]s")
		body := function.Binary(func(x, y int64) (int64, error) { return (x - y) / 1000, nil })
		return c.Typed(types.IntervalOf(types.Hour, types.Second), body, function.Nullable|function.Total, types.Time)
	case left.IsTimestamp() || right.IsTimestamp():
		for arg := range c.Args {
			if c.Type(arg).Kind == types.KindString && !c.ANSI() {
				return nil, c.WrongType(arg, "a TIMESTAMP")
			}
		}
		return bindTimestampDifference(c)
	case right.Kind == types.KindDate || (left.Kind == types.KindDate && fromText):
		if calendar.LegacyIntervals.In(c.Conf) {
			return c.Typed(types.Interval, function.Binary(monthsAndDaysBetween), function.Total, types.Date)
		}

		return c.Typed(types.IntervalOf(types.Day, types.Day), function.Binary(func(x, y int32) (int64, error) {
			return checked(calendar.Multiply(int64(x)-int64(y), calendar.Day))
		}), 0, types.Date)
	}
	return bindShift(c, -1, "%[1]s", "%[2]s")
}

// monthsAndDaysBetween returns end - start in whole months, and the days that are left. The two have one sign.
func monthsAndDaysBetween(end, start int32) (types.CalendarInterval, error) {
	endYear, endMonth, endDay := calendar.Civil(end)
	startYear, startMonth, startDay := calendar.Civil(start)
	months := (endYear-startYear)*12 + endMonth - startMonth
	days := endDay - startDay
	switch {
	case months > 0 && days < 0:
		months--
		days = int(int64(end) - calendar.AddMonths(start, int64(months)))
	case months < 0 && days > 0:
		months++
		days -= calendar.MonthLength(endYear, endMonth)
	}
	return types.CalendarInterval{Months: int32(months), Days: int32(days)}, nil
}

// bindTimestampDifference subtracts wall clocks, so a day across a change of offset is still one day.
func bindTimestampDifference(c *function.Call) (plan.Expr, error) {
	t := types.Timestamp
	if c.Type(0).Kind == types.KindTimestampNTZ || c.Type(1).Kind == types.KindTimestampNTZ {
		t = types.TimestampNTZ
	}
	if calendar.LegacyIntervals.In(c.Conf) { // Spark 2 subtracts the instants.
		return c.Typed(types.Interval, function.Binary(func(x, y int64) (types.CalendarInterval, error) {
			return types.CalendarInterval{Micros: x - y}, nil
		}), function.Total, t)
	}
	zone := zoneFor(c, t)
	return c.Typed(types.DayTime, function.Binary(func(x, y int64) (int64, error) {
		return checked(calendar.Add(zone.Local(x), -zone.Local(y)))
	}), 0, t)
}

// bindShift adds the second operand to the first, or with sign -1 subtracts it.
func bindShift(c *function.Call, sign int64, first, second string) (plan.Expr, error) {
	left, right := c.Type(0), c.Type(1)
	if left.IsInterval() || left.Kind == types.KindNull {
		return bindIntervalSum(c, sign)
	}
	symbol := " + "
	name := "date_add"
	days := "extractansiintervaldays(" + second + ")"
	if sign < 0 {
		symbol = " - "
		name = "date_sub"
		days = "(- " + days + ")"
	}
	c.ShowLike(first + symbol + second)

	switch {
	case left.Kind == types.KindDate && !right.IsInterval():
		c.ShowLike(name + "(" + first + ", " + second + ")")
		if right.Kind == types.KindString {
			return nil, c.WrongType(1, "an INT")
		}
		return shiftDays(c, int32(sign))
	case left.Kind == types.KindDate && right.Kind == types.KindDayTime && right.End == types.Day:
		c.ShowLike("date_add(" + first + ", " + days + ")")
		return c.Scalar(left, function.Binary(func(date int32, micros int64) (int32, error) {
			return date + int32(sign*(micros/calendar.Day)), nil
		}), function.Total), nil
	case left.Kind == types.KindDate && right.Kind == types.KindYearMonth:
		return c.Scalar(left, function.Binary(func(date, months int32) (int32, error) {
			return addMonths(date, int32(sign)*months)
		})), nil
	case left.Kind == types.KindDate && right.Kind == types.KindInterval:
		return c.Scalar(left, shiftDateByInterval(c, sign), ansiPolicy(c).trait()), nil
	case left.Kind == types.KindTime && right.Kind == types.KindDayTime:
		if right.End == types.Second {
			left = types.Time
		}
		return c.Scalar(left, function.Binary(func(nanos, micros int64) (int64, error) {
			if moved := nanos/1000 + sign*micros; moved >= 0 && moved < calendar.Day {
				return moved * 1000, nil
			}
			return 0, sparkerr.Arithmetic.New("DATETIME_OVERFLOW", "Datetime overflow: the result is not between 00:00 and 24:00.")
		}), function.Nullable), nil
	case left.IsTimestamp() && right.IsInterval():
		return shiftTimestamp(c, sign), nil
	case right.Kind == types.KindDayTime || right.Kind == types.KindInterval:
		if err := c.ExpectOneOf(0, types.Timestamp); err != nil {
			return nil, err
		}
		if left.Kind == types.KindString {
			return c.Cast(shiftTimestamp(c, sign), left), nil
		}
		return shiftTimestamp(c, sign), nil
	}
	return nil, nil
}

func shiftDateByInterval(c *function.Call, sign int64) function.Body {
	zone := zoneFor(c, types.Date)
	ansi := c.ANSI()

	return function.Binary(func(date int32, by types.CalendarInterval) (int32, error) {
		if by.Micros == 0 {
			date, err := addMonths(date, int32(sign)*by.Months)
			return date + int32(sign)*by.Days, err
		}
		if ansi {
			return 0, sparkerr.IllegalArgument.New("INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
				"Cannot add an interval with hours, minutes or seconds to a date. Cast the date to a timestamp.")
		}
		midnight, _ := zone.Midnight(date)
		instant, err := checked(zone.Shift(midnight, sign*int64(by.Months), sign*int64(by.Days), sign*by.Micros))
		return zone.Date(instant), err
	})
}

func shiftTimestamp(c *function.Call, sign int64) plan.Expr {
	zone := zoneFor(c, c.Type(0))
	shift := func(instant, months, days, micros int64) (int64, error) {
		return checked(zone.Shift(instant, sign*months, sign*days, sign*micros))
	}
	var body function.Body
	switch c.Type(1).Kind {
	case types.KindYearMonth:
		body = function.Binary(func(instant int64, months int32) (int64, error) { return shift(instant, int64(months), 0, 0) })
	case types.KindDayTime:
		body = function.Binary(func(instant, micros int64) (int64, error) {
			return shift(instant, 0, micros/calendar.Day, micros%calendar.Day)
		})
	default:
		body = function.Binary(func(instant int64, by types.CalendarInterval) (int64, error) {
			return shift(instant, int64(by.Months), int64(by.Days), by.Micros)
		})
	}
	return c.Scalar(c.Type(0), body)
}
