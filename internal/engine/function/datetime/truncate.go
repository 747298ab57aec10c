package datetime

import (
	"cmp"
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var truncationNames = canonicalNames("year yyyy yy", "month mon mm", "day dd")

// truncationUnit returns the zero unit for an unknown name.
func truncationUnit(name string) (unit, error) {
	name = strings.ToLower(name)
	return units[cmp.Or(truncationNames[name], name)], nil
}

// startOf returns the first day of the year, quarter, month, week or day that a date is in.
func (u unit) startOf(date int32) int32 {
	switch {
	case u.months > 0:
		year, month, _ := calendar.Civil(date)
		return int32(calendar.Days(year, month-(month-1)%int(u.months), 1))
	case u.micros > calendar.Day:
		return date - int32(calendar.Weekday(date))
	}
	return date
}

func (u unit) spansDays() bool { return u.months > 0 || u.micros > calendar.Day }

// unitFirst has a call read its other argument only where the one at position names a unit that it takes.
func unitFirst(call *plan.Call, position int, takes func(unit) bool) *plan.Call {
	call.Fn.LastArgFirst = position > 0
	call.Fn.Reads = func(args []*vector.Vector, arg, row int) bool {
		if arg == position {
			return true
		}
		u, _ := truncationUnit(args[position].Str(row))
		return takes(u)
	}
	return call
}

func bindTrunc(c *function.Call) (plan.Expr, error) {
	if err := c.Expect(types.Date, types.String); err != nil {
		return nil, err
	}
	return unitFirst(c.Scalar(types.Date, truncDates, function.Total|function.Nullable), 1, unit.spansDays), nil
}

func truncDates(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
	unitOf := function.Memo(truncationUnit)
	return function.Binary(func(date int32, name string) (int32, error) {
		if u, _ := unitOf(name); u.spansDays() {
			return u.startOf(date), nil
		}
		return 0, function.ErrNull
	})(ctx, result, args, n)
}

func bindDateTrunc(c *function.Call) (plan.Expr, error) {
	if err := c.Expect(types.String, types.Timestamp); err != nil {
		return nil, err
	}
	zone := zoneFor(c, types.Timestamp)
	call := c.Stateful(types.Timestamp, func() function.Body {
		unitOf := function.Memo(truncationUnit)
		return function.Binary(func(name string, instant int64) (int64, error) {
			switch u, _ := unitOf(name); {
			case u == unit{}:
				return 0, function.ErrNull
			case u.spansDays():
				return checked(zone.Midnight(u.startOf(zone.Date(instant))))
			default:
				offset := zone.Offset(instant)
				return zone.InstantLike(instant+offset-calendar.FloorMod(instant+offset, u.micros), offset), nil
			}
		})
	}, function.Nullable)
	return unitFirst(call, 0, func(u unit) bool { return u != unit{} }), nil
}

// clockUnit returns the nanoseconds in a unit from an hour down.
func clockUnit(name string) (int64, error) {
	for _, known := range [...]string{"hour", "minute", "second", "millisecond", "microsecond"} {
		if strings.EqualFold(name, known) {
			return units[known].micros * 1000, nil
		}
	}
	return 1, sparkerr.IllegalArgument.New("INVALID_PARAMETER_VALUE.TIME_UNIT",
		"%q is not a valid unit for a TIME. Use one from HOUR to MICROSECOND.", name)
}

func timeDiff(name string, start, end int64) (int64, error) {
	size, err := clockUnit(name)
	return (end - start) / size, err
}

func bindTimeTrunc(c *function.Call) (plan.Expr, error) {
	t := types.Time
	if c.Type(1).Kind == types.KindTime {
		t = c.Type(1)
	}
	return c.Typed(t, function.Binary(func(name string, nanos int64) (int64, error) {
		size, err := clockUnit(name)
		return nanos - nanos%size, err
	}), function.Nullable, types.String, t)
}
