// Package datetime has the functions and operators of dates, timestamps, times and intervals.
package datetime

import (
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/sparkerr"
)

// Defs defines the package's functions.
func Defs() []function.Def {
	return []function.Def{
		{Name: "datetime+", Hidden: true, Args: function.Exactly(2), Bind: operator(bindAdd)},
		{Name: "datetime-", Hidden: true, Args: function.Exactly(2), Bind: operator(bindSubtract)},
		{Name: "datetime*", Hidden: true, Args: function.Exactly(2), Bind: operator(bindMultiply)},
		{Name: "datetime/", Hidden: true, Args: function.Exactly(2), Bind: operator(bindDivide)},

		function.Signature("add_months", types.Date, function.Binary(addMonths), 0, types.Date, types.Int),
		{Name: "convert_timezone", Args: function.Between(2, 3), Bind: bindConvertTimezone},
		{Name: "current_date", Aliases: []string{"curdate"}, Properties: kernel.ReadsClock, Bind: bindCurrent(types.Date)},
		{Name: "current_time", Args: function.Between(0, 1), Properties: kernel.ReadsClock, Bind: bindCurrentTime},
		{Name: "current_timestamp", Aliases: []string{"now"}, Properties: kernel.ReadsClock, Bind: bindCurrent(types.Timestamp)},
		{Name: "current_timezone", Bind: bindCurrentTimezone},
		{Name: "date_add", Aliases: []string{"dateadd"}, Args: function.Exactly(2), Bind: bindDateAdd(1)},
		{Name: "date_format", Args: function.Exactly(2), Bind: bindDateFormat},
		function.Signature("date_from_unix_date", types.Date, retype, function.Total, types.Int),
		{Name: "date_sub", Args: function.Exactly(2), Bind: bindDateAdd(-1)},
		{Name: "date_trunc", Args: function.Exactly(2), Bind: bindDateTrunc},
		function.Signature("datediff date_diff", types.Int, dateDiff, function.Total, types.Date, types.Date),
		knownAs(kernel.OpDayOfMonth, 0, datePart("dayofmonth day", dayOfMonth)),
		function.Signature("dayname", types.String, function.Unary(dayName), function.Total, types.Date),
		knownAs(kernel.OpDayOfWeek, 0, datePart("dayofweek", dayOfWeek)),
		datePart("dayofyear", calendar.DayOfYear),
		{Name: "extract", Aliases: []string{"date_part", "datepart"}, Args: function.Exactly(2), Bind: bindExtract},
		{Name: "from_unixtime", Args: function.Between(1, 2), Bind: bindFromUnixTime},
		function.Signature("from_utc_timestamp", types.Timestamp, inNamedZone((*calendar.Zone).Local), 0, types.Timestamp, types.String),
		{Name: "hour", Args: function.Exactly(1), Op: kernel.OpHour, Bind: bindClockPart(types.Hour)},
		function.Signature("last_day", types.Date, each(lastDay), function.Total, types.Date),
		{Name: "localtimestamp", Properties: kernel.ReadsClock, Bind: bindCurrent(types.TimestampNTZ)},
		{Name: "make_date", Args: function.Exactly(3), Bind: bindMakeDate},
		{Name: "make_dt_interval", Args: function.Between(0, 4), Bind: bindMakeDayTime},
		{Name: "make_interval", Args: function.Between(0, 7), Bind: bindMakeInterval},
		function.Signature("make_time", types.Time, function.Ternary(makeTime), function.Nullable, types.Int, types.Int, secondsType),
		{Name: "make_timestamp", Args: function.Between(1, 7), Bind: bindMakeTimestamp},
		{Name: "make_timestamp_ltz", Args: function.Between(2, 7), Bind: bindMakeTimestamp},
		{Name: "make_timestamp_ntz", Args: function.Between(2, 6), Bind: bindMakeTimestamp},
		{Name: "make_ym_interval", Args: function.Between(0, 2), Bind: bindMakeYearMonth},
		{Name: "minute", Args: function.Exactly(1), Bind: bindClockPart(types.Minute)},
		knownAs(kernel.OpMonth, kernel.Cheap, datePart("month", month)),
		function.Signature("monthname", types.String, function.Unary(monthName), function.Total, types.Date),
		{Name: "months_between", Args: function.Between(2, 3), Bind: bindMonthsBetween},
		{Name: "next_day", Args: function.Exactly(2), Bind: bindNextDay},
		knownAs(kernel.OpQuarter, 0, datePart("quarter", quarter)),
		{Name: "second", Args: function.Exactly(1), Bind: bindClockPart(types.Second)},
		function.Signature("time_diff", types.Long, function.Ternary(timeDiff), function.Nullable, types.String, types.Time, types.Time),
		{Name: "time_trunc", Args: function.Exactly(2), Bind: bindTimeTrunc},
		{Name: "timestamp_micros", Args: function.Exactly(1), Bind: bindFromEpoch(1)},
		{Name: "timestamp_millis", Args: function.Exactly(1), Bind: bindFromEpoch(calendar.Millisecond)},
		{Name: "timestamp_seconds", Args: function.Exactly(1), Bind: bindTimestampSeconds},
		{Name: "timestampadd", Hidden: true, Args: function.Exactly(3), Bind: bindTimestampAdd},
		{Name: "timestampdiff", Hidden: true, Args: function.Exactly(3), Bind: bindTimestampDiff},
		{Name: "to_date", Args: function.Between(1, 2), Bind: bindToDate},
		{Name: "to_time", Args: function.Between(1, 2), Bind: bindToTime},
		{Name: "to_timestamp", Args: function.Between(1, 2), Bind: bindToTimestamp},
		{Name: "to_timestamp_ltz", Args: function.Between(1, 2), Bind: bindToTimestamp},
		{Name: "to_timestamp_ntz", Args: function.Between(1, 2), Bind: bindToTimestamp},
		{Name: "to_unix_timestamp", Args: function.Between(1, 2), Bind: bindUnixTimestamp},
		function.Signature("to_utc_timestamp", types.Timestamp, inNamedZone((*calendar.Zone).Instant), 0, types.Timestamp, types.String),
		{Name: "trunc", Args: function.Exactly(2), Bind: bindTrunc},
		{Name: "try_make_interval", Args: function.Between(1, 7), Bind: bindMakeInterval},
		{Name: "try_make_timestamp", Args: function.Between(1, 7), Bind: bindMakeTimestamp},
		{Name: "try_make_timestamp_ltz", Args: function.Between(2, 7), Bind: bindMakeTimestamp},
		{Name: "try_make_timestamp_ntz", Args: function.Between(2, 6), Bind: bindMakeTimestamp},
		{Name: "try_to_date", Args: function.Between(1, 2), Bind: bindToDate},
		{Name: "try_to_time", Args: function.Between(1, 2), Bind: bindToTime},
		{Name: "try_to_timestamp", Args: function.Between(1, 2), Bind: bindToTimestamp},
		{Name: "unix_date", Args: function.Exactly(1), Bind: bindUnixDate},
		{Name: "unix_micros", Args: function.Exactly(1), Bind: bindToEpoch(1)},
		{Name: "unix_millis", Args: function.Exactly(1), Bind: bindToEpoch(calendar.Millisecond)},
		{Name: "unix_seconds", Args: function.Exactly(1), Bind: bindToEpoch(calendar.Second)},
		{Name: "unix_timestamp", Args: function.Between(0, 2), Bind: bindUnixTimestamp},
		datePart("weekday", calendar.Weekday),
		datePart("weekofyear", weekOfYear),
		knownAs(kernel.OpYear, kernel.Cheap, datePart("year", calendar.Year)),
	}
}

// knownAs adds to a definition what planning knows of it.
func knownAs(op kernel.Op, properties kernel.Properties, def function.Def) function.Def {
	def.Op, def.Properties = op, properties
	return def
}

// each adapts a function that is safe for any value. It need not look for NULLs, so its loop is tight.
func each[A, R int8 | int32 | int64](f func(A) R) function.Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		in := args[0].Flat(ctx.Arena)
		out, values := vector.Make[R](ctx.Arena, result, n)
		for row, x := range vector.Values[A](in) {
			values[row] = f(x)
		}
		out.Nulls = in.Nulls
		return out, nil
	}
}

func retype(_ *kernel.Context, result *types.Type, args []*vector.Vector, _ int) (*vector.Vector, error) {
	return args[0].As(result), nil
}

// zoneFor returns the zone in which values of a type have their fields.
func zoneFor(c *function.Call, t *types.Type) *calendar.Zone {
	if t.Kind == types.KindTimestampNTZ {
		return calendar.UTC
	}
	return calendar.ZoneOf(c.Zone())
}

// timestampType returns the kind of timestamp that a function's name asks for.
func timestampType(c *function.Call) *types.Type {
	if strings.HasSuffix(c.Name, "_ntz") || (!strings.HasSuffix(c.Name, "_ltz") && conf.TimestampType.In(c.Conf) == "TIMESTAMP_NTZ") {
		return types.TimestampNTZ
	}
	return types.Timestamp
}

// policy says what becomes of a value that a function cannot take.
type policy bool

const (
	fails     policy = false
	givesNull policy = true
)

// tryPolicy is the policy of a function that fails unless it is a try_ form.
func tryPolicy(c *function.Call) policy { return policy(strings.HasPrefix(c.Name, "try_")) }

// ansiPolicy is the policy of a function that fails only in ANSI mode.
func ansiPolicy(c *function.Call) policy { return tryPolicy(c) || policy(!c.ANSI()) }

func (p policy) trait() function.Trait {
	if p == givesNull {
		return function.Nullable
	}
	return 0
}

// apply returns what a kernel should return for err, which may be nil.
func (p policy) apply(err error) error {
	if err != nil && p == givesNull {
		return function.ErrNull
	}
	return err
}

// Spark gives this error no condition.
var errOverflow = sparkerr.Arithmetic.New("", "The date, timestamp or interval is out of range.")

func checked(x int64, ok bool) (int64, error) {
	if !ok {
		return 0, errOverflow
	}
	return x, nil
}
