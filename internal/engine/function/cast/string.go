package cast

import (
	"errors"
	"strconv"
	"time"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

func (c caster) toString() converter {
	style := text.Plain
	if c.mode == plan.CastLegacy {
		style = text.Legacy
	}
	format := text.NewCastFormatter(c.from, c.zone, style, c.cast.LegacyText)
	body := function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		return format(dst, args[0], row), nil
	})
	if c.from.IsIntegral() { // the most common case, as when keys are concatenated
		digits := function.Appender(func(dst []byte, x int64) ([]byte, error) { return strconv.AppendInt(dst, x, 10), nil })
		body = func(ctx *kernel.Context, to *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
			return digits(ctx, to, []*vector.Vector{Resize(ctx.Arena, args[0], types.Long)}, n)
		}
	}
	return func(ctx *kernel.Context, v *vector.Vector) (*vector.Vector, error) {
		return body(ctx, c.to, []*vector.Vector{v}, v.Len)
	}
}

// parsing makes the logic of a cast from a parser.
func parsing[T any](c caster, parse func(string) (T, bool)) func(string) (T, error) {
	return func(s string) (T, error) {
		x, ok := parse(s)
		if !ok {
			return x, c.invalid(s)
		}
		return x, nil
	}
}

func (c caster) fromString() converter {
	to := c.to
	switch to.Kind {
	case types.KindBoolean:
		return perValue(to, parsing(c, text.ParseBool))
	case types.KindByte, types.KindShort, types.KindInt, types.KindLong:
		return toInteger(to, parsing(c, func(s string) (int64, bool) { return text.ParseInt(s, to, c.mode == plan.CastLegacy) }))
	case types.KindFloat:
		parse := func(s string) (float64, bool) { return text.ParseFloat(s, 32) }
		return c.via(perValue(types.Double, parsing(c, parse)), types.Double)
	case types.KindDouble:
		return perValue(to, parsing(c, func(s string) (float64, bool) { return text.ParseFloat(s, 64) }))
	case types.KindDecimal:
		return perValue(to, c.readDecimal)
	case types.KindDate, types.KindTimestamp, types.KindTimestampNTZ:
		return toInteger(to, parsing(c, c.readDatetime))
	case types.KindTime:
		return perValue(to, parsing(c, func(s string) (int64, bool) {
			nanos, ok := calendar.ParseTime(s)
			return c.truncateTime(nanos), ok
		}))
	case types.KindInterval:
		return perValue(to, func(s string) (types.CalendarInterval, error) {
			value, err := calendar.ParseCalendarInterval(s)
			if err != nil {
				err = function.ErrNull
			}
			return value, err
		})
	default:
		return toInteger(to, func(s string) (int64, error) {
			value, err := calendar.ParseInterval(s, to)
			if err != nil && c.mode == plan.CastTry {
				err = function.ErrNull
			}
			return value, err
		})
	}
}

func (c caster) readDecimal(s string) (decimal.Int128, error) {
	x, err := text.ParseDecimal(s, c.to)
	switch {
	case err == nil:
		return x, nil
	case errors.Is(err, decimal.ErrSyntax):
		return x, c.invalid(s)
	case errors.Is(err, decimal.ErrTooLong) && c.mode == plan.CastANSI:
		return x, sparkerr.Arithmetic.New("NUMERIC_OUT_OF_SUPPORTED_RANGE", "%s cannot be cast to a decimal: it has %v.", s, err)
	}
	return x, c.overflow(s)
}

func (c caster) readDatetime(s string) (int64, bool) {
	var moment calendar.Special
	var special bool
	if c.literal {
		moment, special = calendar.ParseSpecial(s, time.Now(), c.zone)
	}
	switch {
	case c.to.Kind == types.KindDate && special:
		return int64(calendar.UTC.Date(moment.Local)), true
	case c.to.Kind == types.KindDate:
		date, ok := calendar.ParseDate(s)
		return int64(date), ok
	case c.to.Kind == types.KindTimestamp && special:
		return moment.Instant, true
	case c.to.Kind == types.KindTimestamp:
		return calendar.ParseTimestamp(s, c.zone)
	case special:
		return moment.Local, true
	}
	return calendar.ParseTimestampNTZ(s)
}
