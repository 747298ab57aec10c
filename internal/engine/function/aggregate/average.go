package aggregate

import (
	"math"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

const (
	averageDigits = 4  // how many fraction digits Spark adds to a decimal for its average
	doubleDigits  = 15 // Spark computes an average of up to this many digits as a double
)

func bindAverage(c *function.Call) (plan.Expr, error) {
	if err := expectSummable(c); err != nil {
		return nil, err
	}
	sum := c.Type(0)
	strict := overflowIsError(c)
	result := types.DayTime
	switch sum.Kind {
	case types.KindDecimal:
		result = boundedDecimal(sum.Precision+averageDigits, sum.Scale+averageDigits)
		sum = boundedDecimal(sum.Precision+sumDigits, sum.Scale)
	case types.KindYearMonth:
		result = types.YearMonth
	case types.KindDayTime:
	default:
		return call(c, kernel.Aggregate{
			Type:     types.Double,
			Nullable: true,
			State:    []*types.Type{types.Double, types.Long},
			New:      func() kernel.Accumulator { return &average{Accumulator: &plainSum[float64]{result: types.Double}} },
		}), nil
	}

	return call(c, kernel.Aggregate{
		Type:     result,
		Nullable: true,
		State:    []*types.Type{exactState, types.Long},
		New: func() kernel.Accumulator {
			return &average{Accumulator: &exactSum{result: sum, strict: strict}, result: result}
		},
	}), nil
}

// average is a sum and a count.
type average struct {
	kernel.Accumulator
	count  count
	result *types.Type // of an exact sum
}

func (a *average) Grow(groups int) {
	a.Accumulator.Grow(groups)
	a.count.Grow(groups)
}

func (a *average) Size() int64 { return a.Accumulator.Size() + a.count.Size() }

func (a *average) Update(ctx *kernel.Context, groups []int32, args []*vector.Vector) error {
	if err := a.count.Update(ctx, groups, args); err != nil {
		return err
	}
	return a.Accumulator.Update(ctx, groups, args)
}

func (a *average) Merge(ctx *kernel.Context, groups []int32, states []*vector.Vector) error {
	if err := a.count.Merge(ctx, groups, states[1:]); err != nil {
		return err
	}
	return a.Accumulator.Merge(ctx, groups, states)
}

func (a *average) State(ctx *kernel.Context, lo, hi int) ([]*vector.Vector, error) {
	states, err := a.Accumulator.State(ctx, lo, hi)
	return append(states, vector.Of(types.Long, a.count.rows[lo:hi])), err
}

func (a *average) Result(ctx *kernel.Context, lo, hi int) (*vector.Vector, error) {
	if sum, ok := a.Accumulator.(*exactSum); ok {
		return exactValues(ctx, a.result, lo, hi, func(group int) (decimal.Int128, error) { return a.exact(sum, group) })
	}
	sum := a.Accumulator.(*plainSum[float64])
	v, means := vector.Make[float64](ctx.Arena, types.Double, hi-lo)
	for row := range means {
		means[row] = sum.sums[lo+row] / float64(a.count.rows[lo+row])
	}
	return sum.seen.mask(v, lo), nil
}

func (a *average) exact(s *exactSum, group int) (decimal.Int128, error) {
	sum, err := s.checked(group)
	if err != nil {
		return sum, err
	}
	rows := a.count.rows[group]
	isDecimal := a.result.Kind == types.KindDecimal
	mean, ok := decimal.Quotient(sum, decimal.FromInt64(rows), a.result.Scale-s.result.Scale, decimal.HalfUp)
	if isDecimal && a.result.Precision <= doubleDigits {
		mean, ok = decimal.FromFloat(sum.Float64(0)/float64(rows)/math.Pow10(s.result.Scale), a.result.Scale, decimal.HalfUp)
	}
	if !ok || (isDecimal && !mean.Fits(a.result.Precision)) {
		return mean, s.overflow(true)
	}
	return mean, nil
}
