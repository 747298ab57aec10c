package datetime

import (
	"cmp"
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var (
	secondsType         = types.Decimal(16, 6)
	intervalSecondsType = types.Decimal(18, 6)

	zero        = function.IntLiteral(0)
	zeroSeconds = &plan.Literal{Type: intervalSecondsType, Value: decimal.Int128{}}
)

const outOfBounds = "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION"

func makeDate(year, month, day int32) (int32, error) {
	if date, ok := calendar.MakeDate(int(year), int(month), int(day)); ok {
		return date, nil
	}
	return 0, sparkerr.DateTime.New(outOfBounds, "Invalid date: year %d, month %d, day %d.", year, month, day)
}

func makeClock(hour, minute int32, micros int64, condition string) (int64, error) {
	if uint32(hour) > 23 || uint32(minute) > 59 || uint64(micros) >= calendar.Minute {
		return 0, sparkerr.DateTime.New(condition,
			"Invalid time: hour %d, minute %d, second %s.", hour, minute, decimal.FromInt64(micros).Format(6))
	}
	return int64(hour)*calendar.Hour + int64(minute)*calendar.Minute + micros, nil
}

func makeTime(hour, minute int32, micros int64) (int64, error) {
	clock, err := makeClock(hour, minute, micros, "DATETIME_FIELD_OUT_OF_BOUNDS.WITHOUT_SUGGESTION")
	return clock * 1000, err
}

func bindMakeDate(c *function.Call) (plan.Expr, error) {
	p := ansiPolicy(c)
	return c.Typed(types.Date, function.Ternary(func(year, month, day int32) (int32, error) {
		date, err := makeDate(year, month, day)
		return date, p.apply(err)
	}), p.trait(), types.Int)
}

// localFromFields reads a year, month, day, hour, minute and second. Second 60 is a leap second.
func localFromFields(args []*vector.Vector, row int) (int64, error) {
	field := func(arg int) int32 { return vector.At[int32](args[arg], row) }
	micros := vector.At[int64](args[5], row)
	leap := int64(0)
	if micros/calendar.Second == 60 {
		if micros != calendar.Minute {
			return 0, sparkerr.DateTime.New("INVALID_FRACTION_OF_SECOND", "Second 60 cannot have a fraction.")
		}
		micros, leap = 0, micros
	}
	date, err1 := makeDate(field(0), field(1), field(2))
	clock, err2 := makeClock(field(3), field(4), micros, outOfBounds)
	local, err3 := checked(calendar.Join(int64(date), clock+leap))
	return local, cmp.Or(err1, err2, err3)
}

func localFromDateAndTime(args []*vector.Vector, row int) (int64, error) {
	var clock int64
	if len(args) > 1 {
		clock = vector.At[int64](args[1], row) / 1000
	}
	return checked(calendar.Join(args[0].Int(row), clock))
}

func (choice timestampChoice) bindMake(c *function.Call) (plan.Expr, error) {
	switch n := len(c.Args); {
	case n == 4 || n == 5 || (n == 3 && choice == withoutTimeZone):
		return nil, c.WrongCount("a date and a time, or six fields")
	case n <= 3:
		return choice.bindMakeFromDate(c)
	}

	if c.Def().Try && choice == sessionTimestamp {
		c.ShowFirst(c.Name, 6) // without the zone
	}
	wanted := []*types.Type{types.Int, types.Int, types.Int, types.Int, types.Int, secondsType, types.String}
	if err := c.Expect(wanted...); err != nil {
		return nil, err
	}
	p := ansiPolicy(c)
	maker := timestampMaker{read: localFromFields, hasZone: len(c.Args) == len(wanted), onError: p}
	return maker.call(c, choice.resolve(c), p.trait()), nil
}

func (choice timestampChoice) bindMakeFromDate(c *function.Call) (plan.Expr, error) {
	var traits function.Trait
	switch choice {
	case withTimeZone:
		c.ShowAs(strings.TrimSuffix(c.Name, "_ltz"))
	case withoutTimeZone:
		traits = function.Nullable
		if c.Def().Try {
			c.ShowLike("try_make_timestamp_ntz(make_timestamp_ntz(%[1]s, %[2]s))")
		}
	case sessionTimestamp:
	}

	wanted := []*types.Type{types.Date, types.Time, types.String}
	if err := c.ExpectExactly(wanted...); err != nil {
		return nil, err
	}
	maker := timestampMaker{read: localFromDateAndTime, hasZone: len(c.Args) == len(wanted), onError: fails}
	return maker.call(c, choice.resolve(c), traits), nil
}

// timestampMaker makes timestamps from the local times in its arguments.
type timestampMaker struct {
	read    func(args []*vector.Vector, row int) (local int64, err error)
	hasZone bool // the last argument names a time zone
	onError errorPolicy
}

func (m timestampMaker) call(c *function.Call, t *types.Type, traits function.Trait) plan.Expr {
	session := zoneFor(c, t)
	return c.Stateful(t, func() function.Body {
		zoneOf := function.Memo(namedZone)
		return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) (err error) {
			zone := session
			if m.hasZone && t.Kind == types.KindTimestamp {
				if zone, err = zoneOf(args[len(args)-1].Str(row)); err != nil {
					return err
				}
			}
			local, err := m.read(args, row)
			if err == nil {
				vector.Push(out, zone.Instant(local))
			}
			return m.onError.apply(err)
		})
	}, traits)
}

// weightedSum returns the sum of each argument times its size, and whether it fits.
func weightedSum(args []*vector.Vector, row int, sizes ...int64) (sum int64, ok bool) {
	for arg, size := range sizes {
		part, partFits := calendar.Multiply(args[arg].Int(row), size)
		if sum, ok = calendar.Add(sum, part); !ok || !partFits {
			return 0, false
		}
	}
	return sum, true
}

func bindMakeInterval(c *function.Call) (plan.Expr, error) {
	c.Defaults(0, zero, zero, zero, zero, zero, zero, zeroSeconds)
	p := ansiPolicy(c)
	return c.Typed(types.Interval, function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
		months, _ := weightedSum(args, row, 12, 1)
		days, _ := weightedSum(args[2:], row, 7, 1)
		micros, ok := weightedSum(args[4:], row, calendar.Hour, calendar.Minute, 1)
		if !ok || months != int64(int32(months)) || days != int64(int32(days)) {
			return p.apply(errIntervalField)
		}
		vector.Push(out, types.CalendarInterval{Months: int32(months), Days: int32(days), Micros: micros})
		return nil
	}), p.trait(), types.Int, types.Int, types.Int, types.Int, types.Int, types.Int, intervalSecondsType)
}

func bindMakeDayTime(c *function.Call) (plan.Expr, error) {
	c.Defaults(0, zero, zero, zero, zeroSeconds)
	return c.Typed(types.DayTime, function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
		micros, ok := weightedSum(args, row, calendar.Day, calendar.Hour, calendar.Minute, 1)
		if !ok {
			return errIntervalLength
		}
		vector.Push(out, micros)
		return nil
	}), 0, types.Int, types.Int, types.Int, intervalSecondsType)
}

func bindMakeYearMonth(c *function.Call) (plan.Expr, error) {
	c.Defaults(0, zero, zero)
	return c.Typed(types.YearMonth, function.Binary(func(years, months int32) (int32, error) {
		if all := int64(years)*12 + int64(months); all == int64(int32(all)) {
			return int32(all), nil
		}
		return 0, errIntervalLength
	}), 0, types.Int)
}
