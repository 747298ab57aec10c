package cast

import (
	"math"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
)

// temporalToNumber counts a timestamp or a time in seconds, and an interval in its last field.
func (c caster) temporalToNumber() converter {
	from := c.from
	toDecimal := c.to.Kind == types.KindDecimal
	switch {
	case from.Kind == types.KindTimestamp && c.to.IsIntegral():
		return betweenIntegers(c.to, func(x int64) (int64, error) { return c.checkRange(calendar.FloorDiv(x, calendar.Second)) })
	case from.Kind == types.KindTimestamp:
		return c.via(perValue(types.Double, func(x int64) (float64, error) { return float64(x) / calendar.Second, nil }), types.Double)
	case from.Kind == types.KindTime && toDecimal:
		return c.rescale(types.Decimal(19, 9))
	case from.Kind == types.KindTime:
		return betweenIntegers(c.to, func(x int64) (int64, error) { return c.checkRange(x / 1e9) })
	case from.End == types.Second && toDecimal:
		return c.strict().rescale(types.Decimal(19, 6))
	}
	unit := calendar.UnitSize[from.End]
	return c.strict().via(betweenIntegers(types.Long, func(x int64) (int64, error) { return x / unit, nil }), types.Long)
}

func (c caster) toTemporal() converter {
	switch c.to.Kind {
	case types.KindDate:
		zone := c.zone
		if c.from.Kind == types.KindTimestampNTZ {
			zone = calendar.UTC
		}
		return perValue(c.to, func(x int64) (int32, error) { return zone.Date(x), nil })
	case types.KindTimestamp:
		return c.toTimestamp()
	case types.KindTimestampNTZ:
		if c.from.Kind == types.KindDate {
			return c.midnight(calendar.UTC)
		}
		return perValue(c.to, func(x int64) (int64, error) { return c.zone.Local(x), nil })
	case types.KindTime:
		return perValue(c.to, func(x int64) (int64, error) { return c.truncateTime(x), nil })
	case types.KindYearMonth, types.KindDayTime:
		return c.strict().toInterval()
	default:
		return c.unsupported
	}
}

func (c caster) truncateTime(nanos int64) int64 {
	return nanos - nanos%int64(decimal.Pow10(9-c.to.Precision).Lo)
}

func (c caster) midnight(zone *calendar.Zone) converter {
	c = c.strict()
	return perValue(c.to, func(date int32) (int64, error) {
		instant, ok := zone.Midnight(date)
		if !ok {
			return 0, c.overflow(string(calendar.AppendDate(nil, date)))
		}
		return instant, nil
	})
}

func (c caster) toTimestamp() converter {
	switch c.from.Kind {
	case types.KindDate:
		return c.midnight(c.zone)
	case types.KindTimestampNTZ:
		return perValue(c.to, func(x int64) (int64, error) { return c.zone.Instant(x), nil })
	case types.KindBoolean:
		return resizing(c.to)
	case types.KindDecimal:
		return perValue(c.to, func(x decimal.Int128) (int64, error) {
			const digits = 34 // that Spark multiplies with
			excess := max(x.Digits()-digits, 0)
			x, _ = x.Shift(-excess, decimal.HalfEven)
			micros, _ := x.Shift(6-c.from.Scale+excess, decimal.Down) // it wraps around, as in Spark
			return int64(micros.Lo), nil
		})
	case types.KindFloat, types.KindDouble:
		return c.onDoubles(perValue(c.to, func(x float64) (int64, error) {
			switch {
			case math.IsNaN(x) || math.IsInf(x, 0):
				return 0, c.invalid(decimal.FormatDouble(x))
			case c.mode != plan.CastLegacy && math.Abs(x*calendar.Second) > 1<<63:
				return 0, c.overflow(decimal.FormatDouble(x))
			}
			return Saturate(x * calendar.Second), nil
		}))
	default:
		return betweenIntegers(c.to, func(seconds int64) (int64, error) {
			if micros, ok := calendar.Multiply(seconds, calendar.Second); ok {
				return micros, nil
			}
			return math.MaxInt64 ^ seconds>>63, nil
		})
	}
}

func (c caster) toInterval() converter {
	unit := calendar.UnitSize[c.to.End]
	switch {
	case c.from.IsANSIInterval():
		if c.to.End == types.Second {
			return c.retype
		}
		return betweenIntegers(c.to, func(x int64) (int64, error) { return x - x%unit, nil })
	case c.from.Kind == types.KindDecimal:
		return toInteger(c.to, func(x decimal.Int128) (int64, error) {
			count, ok := decimal.Product(x, decimal.FromInt64(unit), c.from.Scale)
			if !ok || !count.IsInt64() {
				return 0, c.overflow(x.Format(c.from.Scale))
			}
			return c.checkRange(int64(count.Lo))
		})
	}

	return betweenIntegers(c.to, func(x int64) (int64, error) {
		count, ok := calendar.Multiply(x, unit)
		if !ok || !fits(count, c.to) {
			return 0, c.overflow(x)
		}
		return count, nil
	})
}
