package datetime

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

func month(date int32) int {
	_, month, _ := calendar.Civil(date)
	return month
}

func dayOfMonth(date int32) int {
	_, _, day := calendar.Civil(date)
	return day
}

func weekOfYear(date int32) int {
	_, week := calendar.ISOWeek(date)
	return week
}

func yearOfWeek(date int32) int {
	year, _ := calendar.ISOWeek(date)
	return year
}

func quarter(date int32) int      { return (month(date) + 2) / 3 }
func dayOfWeek(date int32) int    { return (calendar.Weekday(date)+1)%7 + 1 }
func isoDayOfWeek(date int32) int { return calendar.Weekday(date) + 1 }

func dayName(date int32) (string, error) {
	return calendar.WeekdayNames[calendar.Weekday(date)][:3], nil
}
func monthName(date int32) (string, error) { return calendar.MonthNames[month(date)-1][:3], nil }

func datePart(names string, part func(int32) int) function.Def {
	return function.Signature(names, types.Int, datePartBody(part), function.Total, types.Date)
}

func datePartBody(part func(int32) int) function.Body {
	return function.MapValues(func(date int32) int32 { return int32(part(date)) })
}

// clockReader casts a call's only argument to something with a time of day. It returns the function
// that gives that time in microseconds.
func clockReader(c *function.Call) (func(int64) int64, function.Trait, error) {
	if c.Type(0).Kind == types.KindTime {
		return func(nanos int64) int64 { return nanos / 1000 }, function.Total | function.Nullable, nil
	}
	err := c.ExpectOneOf(0, types.Timestamp, types.TimestampNTZ)
	zone := zoneFor(c, c.Type(0))
	return func(instant int64) int64 { return calendar.FloorMod(zone.Local(instant), calendar.Day) }, function.Total, err
}

func bindClockPart(unit types.Unit) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		clock, traits, err := clockReader(c)
		if err != nil {
			return nil, err
		}
		size := int32(calendar.UnitSize[unit] / calendar.Second)
		part := func(x int64) int32 { return int32(clock(x)/calendar.Second) / size % 60 }
		return c.Scalar(types.Int, function.MapValues(part), traits), nil
	}
}

// fieldNames gives the canonical name for each name of a field of extract.
var fieldNames = canonicalNames(
	"year y years yr yrs", "month mon mons months", "day d days", "hour h hours hr hrs", "minute m min mins minutes",
	"second s sec seconds secs", "quarter qtr",
	"weekofyear week w weeks", "dayofweek dow", "dayofweek_iso dow_iso", "dayofyear doy", "yearofweek")

// canonicalNames maps each word of a list to the first word of that list.
func canonicalNames(lists ...string) map[string]string {
	first := map[string]string{}
	for _, list := range lists {
		names := strings.Fields(list)
		for _, name := range names {
			first[name] = names[0]
		}
	}
	return first
}

var fractionalSeconds = types.Decimal(8, 6)

// bindDatePart differs from extract only in the name of its column.
func bindDatePart(c *function.Call) (plan.Expr, error) { return c.Apply("extract", c.Args...) }

// extractOnlyParts are the parts of a date that have no function of their own.
var extractOnlyParts = map[string]func(int32) int{"yearofweek": yearOfWeek, "dayofweek_iso": isoDayOfWeek}

func bindExtract(c *function.Call) (plan.Expr, error) {
	c.ShowLike(c.Name + "(%[1]s FROM %[2]s)")
	literal, err := c.Fold(c.Args[0])
	switch {
	case err != nil:
		return nil, err
	case literal == nil || (literal.Type.Kind != types.KindString && literal.Value != nil):
		return nil, sparkerr.Analysis.New("NON_FOLDABLE_ARGUMENT", "The field of `%s` must be a constant string.", c.Name)
	case literal.Value == nil:
		return &plan.Literal{Type: types.Double}, nil
	}

	written := strings.ToLower(literal.Value.(string))
	field, source := fieldNames[written], c.Args[1]
	t := source.DataType()
	c.Args = c.Args[1:]
	var call *plan.Call
	switch {
	case field == "" || written == "weekofyear" || written == "dayofyear":
	case t.IsInterval():
		call = extractFromInterval(c, field)
	case field == "second":
		clock, traits, err := clockReader(c)
		if err != nil {
			return nil, err
		}
		call = c.Scalar(fractionalSeconds, function.MapValues(func(x int64) int64 { return clock(x) % calendar.Minute }), traits)
	case t.Kind == types.KindTime && field != "hour" && field != "minute":
	case extractOnlyParts[field] != nil:
		if err := c.Expect(types.Date); err != nil {
			return nil, err
		}
		call = c.Scalar(types.Int, datePartBody(extractOnlyParts[field]), function.Total)
	default:
		return c.Apply(field, source)
	}
	if call == nil {
		return nil, sparkerr.Analysis.New("INVALID_EXTRACT_FIELD", "Cannot extract the field %q from %s.", literal.Value, t.SQL())
	}
	call.Fn.Variant += field
	return call, nil
}

// extractFromInterval returns nil if the interval's type lacks the field.
func extractFromInterval(c *function.Call, field string) *plan.Call {
	available := types.Units
	if t := c.Type(0); t.IsANSIInterval() {
		available = t.Units()
	}
	at := slices.IndexFunc(available, func(unit types.Unit) bool { return unit.String() == field })
	if at < 0 {
		return nil
	}

	unit := available[at]
	part := intervalParts[unit]
	return c.Scalar(part.result, function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
		length, days := intervalLength(args[0], row, unit)
		switch part.result {
		case types.Int:
			vector.Push(out, days+int32(length/calendar.UnitSize[unit]))
		case types.Byte:
			vector.Push(out, int8(length%part.modulus/calendar.UnitSize[unit]))
		default:
			vector.Push(out, length%part.modulus)
		}
		return nil
	}), function.Total)
}

// intervalParts gives the type of each field of an interval, and the size of the next larger field, at which it wraps.
var intervalParts = [...]struct {
	result  *types.Type
	modulus int64
}{
	types.Year:   {result: types.Int},
	types.Month:  {result: types.Byte, modulus: calendar.UnitSize[types.Year]},
	types.Day:    {result: types.Int},
	types.Hour:   {result: types.Byte, modulus: calendar.Day},
	types.Minute: {result: types.Byte, modulus: calendar.Hour},
	types.Second: {result: fractionalSeconds, modulus: calendar.Minute},
}

// intervalLength returns the months or the microseconds that a unit is taken from, and any days that are kept separately.
func intervalLength(v *vector.Vector, row int, unit types.Unit) (length int64, days int32) {
	if v.Type.IsANSIInterval() {
		return v.Int(row), 0
	}
	interval := vector.At[types.CalendarInterval](v, row)
	if unit.IsYearMonth() {
		return int64(interval.Months), 0
	}
	return interval.Micros, interval.Days
}
