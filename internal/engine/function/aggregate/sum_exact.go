package aggregate

import (
	"math"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/sparkerr"
)

// exactState is the type in which an exact sum travels, unscaled.
var exactState = types.Decimal(types.MaxPrecision, 0)

// overflowed stands for a sum that has left its type. No later value brings it back.
var overflowed = decimal.Int128{Hi: math.MinInt64}

// exactSum adds decimals, intervals, or integers that must not wrap around. A group's sum is
// low + high. Rows are added to low, an int64; only when that would overflow does it move to high,
// which until then is not even allocated. Adding 5e18 three times to a DECIMAL(38):
//
//	low   5e18  0     5e18
//	high  nil   1e19  1e19
type exactSum struct {
	result   *types.Type
	strict   bool // overflow is an error, and not NULL
	distinct bool
	low      []int64
	high     []decimal.Int128
	seen     seenGroups
}

func (s *exactSum) Grow(groups int) {
	s.low = growTo(s.low, groups)
	s.seen.grow(groups)
}

func (s *exactSum) Size() int64 { return 9*int64(cap(s.low)) + 16*int64(cap(s.high)) }

func (s *exactSum) Update(ctx *kernel.Context, groups []int32, args []*vector.Vector) error {
	groups, args = dropNullRows(ctx, groups, args[0])
	s.seen.mark(groups)
	switch v := args[0]; v.Layout {
	case vector.Int8:
		addExactly(s, groups, vector.Values[int8](v))
	case vector.Int16:
		addExactly(s, groups, vector.Values[int16](v))
	case vector.Int32:
		addExactly(s, groups, vector.Values[int32](v))
	case vector.Int64:
		addExactly(s, groups, vector.Values[int64](v))
	default:
		for row, x := range vector.Values[decimal.Int128](v) {
			s.carry(groups[row], x)
		}
	}
	return nil
}

func addExactly[T function.Integer](s *exactSum, groups []int32, values []T) {
	for len(groups) > 0 {
		var done int
		if len(s.low) == 1 {
			done = addToOneWhileFits(&s.low[0], values)
		} else {
			done = addWhileFits(s.low, groups, values)
		}
		if done == len(groups) {
			return
		}
		s.carry(groups[done], decimal.FromInt64(int64(values[done])))
		groups, values = groups[done+1:], values[done+1:]
	}
}

// addWhileFits returns how many rows it added. It calls nothing, so its loop stays in registers.
func addWhileFits[T function.Integer](sums []int64, groups []int32, values []T) int {
	values = values[:len(groups)]
	for row, group := range groups {
		old := sums[group]
		x := int64(values[row])
		sum := old + x
		if (old^sum)&(x^sum) < 0 {
			return row
		}
		sums[group] = sum
	}
	return len(groups)
}

func addToOneWhileFits[T function.Integer](total *int64, values []T) int {
	old := *total
	for row, x := range values {
		sum := old + int64(x)
		if (old^sum)&(int64(x)^sum) < 0 {
			*total = old
			return row
		}
		old = sum
	}
	*total = old
	return len(values)
}

// carry moves a group's sum to high, and adds x there.
func (s *exactSum) carry(group int32, x decimal.Int128) {
	s.high = growTo(s.high, len(s.low))
	old := s.total(int(group))
	sum, ok := old.AddChecked(x)
	if !ok || old == overflowed || x == overflowed || !s.fits(sum) {
		sum = overflowed
	}
	s.low[group], s.high[group] = 0, sum
}

func (s *exactSum) total(group int) decimal.Int128 {
	low := decimal.FromInt64(s.low[group])
	if group >= len(s.high) {
		return low
	}
	if sum, ok := s.high[group].AddChecked(low); ok && s.high[group] != overflowed {
		return sum
	}
	return overflowed
}

func (s *exactSum) fits(sum decimal.Int128) bool {
	switch s.result.Kind {
	case types.KindDecimal:
		return sum != overflowed && sum.Fits(s.result.Precision)
	case types.KindYearMonth:
		return sum == decimal.FromInt64(int64(int32(sum.Lo)))
	default:
		return sum.IsInt64()
	}
}

// checked returns a group's sum, or function.ErrNull or the error for its overflow.
func (s *exactSum) checked(group int) (decimal.Int128, error) {
	sum := s.total(group)
	switch {
	case !s.seen.groups[group]:
		return sum, function.ErrNull
	case s.fits(sum):
		return sum, nil
	}
	return sum, s.overflow(s.distinct)
}

// overflow is the outcome of a sum that is too large. Spark has another condition for it if it notices late.
func (s *exactSum) overflow(late bool) error {
	if !s.strict {
		return function.ErrNull
	}
	condition := "ARITHMETIC_OVERFLOW"
	if s.result.IsANSIInterval() {
		condition = "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION"
	} else if late && s.result.Kind == types.KindDecimal {
		condition = "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"
	}
	return sparkerr.Arithmetic.New(condition,
		"Arithmetic overflow: a sum does not fit %s. Cast the values to a wider type, or use `try_sum` or `try_avg` to get NULL.",
		s.result.SQL())
}

func (s *exactSum) Merge(ctx *kernel.Context, groups []int32, states []*vector.Vector) error {
	return s.Update(ctx, groups, states)
}

func (s *exactSum) State(ctx *kernel.Context, lo, hi int) ([]*vector.Vector, error) {
	if s.high == nil {
		return singleState(s.seen.mask(vector.Of(exactState, s.low[lo:hi]), lo), nil)
	}
	v, sums := vector.Make[decimal.Int128](ctx.Arena, exactState, hi-lo)
	for row := range sums {
		sums[row] = s.total(lo + row)
	}
	return singleState(s.seen.mask(v, lo).Narrow(ctx.Arena), nil)
}

func (s *exactSum) Result(ctx *kernel.Context, lo, hi int) (*vector.Vector, error) {
	if s.high == nil && (s.result.Kind == types.KindLong || s.result.Precision > decimal.MaxNarrowPrecision) {
		return s.seen.mask(vector.Of(s.result, s.low[lo:hi]), lo), nil
	}
	return exactValues(ctx, s.result, lo, hi, s.checked)
}

// exactValues returns the vector, of a decimal, interval or BIGINT type, of each group's value.
func exactValues(ctx *kernel.Context, t *types.Type, lo, hi int, value func(group int) (decimal.Int128, error)) (*vector.Vector, error) {
	if t.Kind == types.KindYearMonth {
		return function.Fill(ctx, t, nil, hi-lo, func(row int) (int32, error) {
			x, err := value(lo + row)
			return int32(x.Lo), err
		})
	}
	return function.Fill(ctx, t, nil, hi-lo, func(row int) (decimal.Int128, error) { return value(lo + row) })
}
