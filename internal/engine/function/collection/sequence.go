package collection

import (
	"cmp"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

func bindSequence(c *function.Call) (plan.Expr, error) {
	bounds := len(c.Args)
	if bounds == 3 && c.Type(2).IsInterval() {
		bounds = 2
	}
	t, ok := c.CommonType(plan.TypesOf(c.Args[:bounds])...)
	temporal := ok && t.IsDatetime() && bounds == 2
	integral := ok && t.IsIntegral() && bounds == len(c.Args)
	if !temporal && !integral {
		return nil, c.Mismatch("SEQUENCE_WRONG_INPUT_TYPES", "the arguments must be integers, or dates or timestamps and an interval")
	}

	for arg := range bounds {
		c.SetArg(arg, c.Cast(c.Args[arg], t))
	}
	fill := appendIntegers
	if temporal {
		zone := calendar.UTC
		if t.Kind != types.KindTimestampNTZ {
			zone = calendar.ZoneOf(c.Zone())
		}
		fill = func(dst []int64, args []*vector.Vector, row int) ([]int64, error) {
			return appendTimes(dst, args, row, zone)
		}
	}

	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (_ *vector.Vector, err error) {
		spans := vector.Zeroed[vector.Span](ctx.Arena, n)
		nulls := vector.NullsOf(ctx.Arena, n, args...)
		values := vector.Alloc[int64](ctx.Arena, initialElementsPerRow*n)[:0]
		for _, row := range nulls.Unset(ctx.Arena, n) {
			start := len(values)
			if values, err = fill(values, args, int(row)); err != nil {
				return nil, err
			}
			spans[row] = vector.Span{Off: uint32(start), Len: uint32(len(values) - start)}
		}
		return listOf(result, spans, nulls, cast.Resize(ctx.Arena, vector.Of(types.Long, values), t)), nil
	}
	return c.Scalar(types.Array(t, false), body), nil
}

func appendIntegers(dst []int64, args []*vector.Vector, row int) ([]int64, error) {
	start, stop := args[0].Int(row), args[1].Int(row)
	if len(args) == 3 {
		return appendSteps(dst, start, stop, args[2].Int(row))
	}
	return appendSteps(dst, start, stop, direction(start, stop))
}

func direction(start, stop int64) int64 { return int64(cmp.Or(cmp.Compare(stop, start), 1)) }

// countSteps returns how many values lie from start to stop, if they fit after those already made.
func countSteps(made int, start, stop, step int64) (int, error) {
	if start == stop {
		return 1, nil
	}
	if cmp.Compare(stop, start) != cmp.Compare(step, 0) {
		return 0, sparkerr.IllegalArgument.New("", "Illegal sequence boundaries: %d to %d by %d.", start, stop, step)
	}
	sign := direction(start, stop)
	steps := int64(min(uint64(sign*(stop-start))/uint64(sign*step), MaxElements))
	return int(steps + 1), CheckSize(int64(made) + steps + 1)
}

func appendSteps(dst []int64, start, stop, step int64) ([]int64, error) {
	count, err := countSteps(len(dst), start, stop, step)
	if err != nil {
		return nil, err
	}
	for i := range int64(count) {
		dst = append(dst, start+i*step)
	}
	return dst, nil
}

func stepOf(args []*vector.Vector, row int) (months, days, micros int64) {
	switch {
	case len(args) == 2:
		return 0, direction(args[0].Int(row), args[1].Int(row)), 0
	case args[2].Type.Kind == types.KindYearMonth:
		return args[2].Int(row), 0, 0
	case args[2].Type.Kind == types.KindDayTime:
		return 0, args[2].Int(row) / calendar.Day, args[2].Int(row) % calendar.Day
	}
	step := vector.At[types.CalendarInterval](args[2], row)
	return int64(step.Months), int64(step.Days), step.Micros
}

// appendTimes steps through dates or timestamps. Each value is the start plus a multiple of the step, so
// that the 31st of a month does not turn into the 28th from then on.
func appendTimes(dst []int64, args []*vector.Vector, row int, zone *calendar.Zone) ([]int64, error) {
	start := args[0].Int(row)
	stop := args[1].Int(row)
	dates := args[0].Type.Kind == types.KindDate
	months, days, micros := stepOf(args, row)
	switch {
	case dates && months == 0 && days == 0:
		return nil, sparkerr.IllegalArgument.New("_LEGACY_ERROR_TEMP_3242", "The step of a sequence of dates must be at least one day.")
	case dates && months == 0 && micros == 0:
		return appendSteps(dst, start, stop, days)
	case months == 0 && days == 0:
		return appendSteps(dst, start, stop, micros)
	case dates:
		start, _ = zone.Midnight(int32(start))
		stop, _ = zone.Midnight(int32(stop))
	}

	shortest := (28*months+days)*calendar.Day + micros
	if _, err := countSteps(len(dst), start, stop, shortest); err != nil {
		return nil, err
	}
	for i := int64(0); ; i++ {
		at, ok := zone.Shift(start, i*months, i*days, i*micros)
		if !ok || (shortest > 0 && at > stop) || (shortest < 0 && at < stop) || (shortest == 0 && i > 0) {
			return dst, nil
		}
		if dates {
			at = int64(zone.Date(at))
		}
		dst = append(dst, at)
	}
}
