package aggregate

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// sumDigits is how many digits Spark adds to a decimal for its sum.
const sumDigits = 10

func expectSummable(c *function.Call) error {
	if c.Type(0).IsANSIInterval() {
		return nil
	}
	if c.Type(0).Kind == types.KindTimestamp {
		c.SetArg(0, c.Cast(c.Args[0], types.Double))
	}
	return c.ExpectNumeric(0)
}

// overflowIsError reports whether an overflow is an error, and not NULL.
func overflowIsError(c *function.Call) bool {
	return !c.Def().Try && (c.ANSI() || c.Type(0).IsANSIInterval())
}

func boundedDecimal(precision, scale int) *types.Type {
	return types.Decimal(min(precision, types.MaxPrecision), min(scale, types.MaxPrecision))
}

func bindSum(c *function.Call) (plan.Expr, error) {
	if err := expectSummable(c); err != nil {
		return nil, err
	}
	t := c.Type(0)
	strict := overflowIsError(c)
	switch {
	case t.IsFloating():
		return call(c, plainSumOf[float64](types.Double)), nil
	case t.IsIntegral() && !strict && !c.Def().Try:
		return call(c, plainSumOf[int64](types.Long)), nil
	case t.IsIntegral():
		t = types.Long
	case t.Kind == types.KindDecimal:
		t = boundedDecimal(t.Precision+sumDigits, t.Scale)
	}

	return call(c, kernel.Aggregate{
		Type:     t,
		Nullable: true,
		State:    []*types.Type{exactState},
		New:      func() kernel.Accumulator { return &exactSum{result: t, strict: strict, distinct: c.Distinct} },
	}), nil
}

func plainSumOf[S int64 | float64](t *types.Type) kernel.Aggregate {
	return kernel.Aggregate{
		Type:     t,
		Nullable: true,
		State:    []*types.Type{t},
		New:      func() kernel.Accumulator { return &plainSum[S]{result: t} },
	}
}

// plainSum adds as the machine does: doubles round, and integers wrap around.
type plainSum[S int64 | float64] struct {
	result *types.Type
	sums   []S
	seen   seenGroups
}

func (s *plainSum[S]) Grow(groups int) {
	s.sums = growTo(s.sums, groups)
	s.seen.grow(groups)
}

func (s *plainSum[S]) Size() int64 { return 9 * int64(cap(s.sums)) }

func (s *plainSum[S]) Update(ctx *kernel.Context, groups []int32, args []*vector.Vector) error {
	groups, args = dropNullRows(ctx, groups, args[0])
	s.seen.mark(groups)
	switch v := args[0]; v.Layout {
	case vector.Int8:
		addInto(s.sums, groups, vector.Values[int8](v))
	case vector.Int16:
		addInto(s.sums, groups, vector.Values[int16](v))
	case vector.Int32:
		addInto(s.sums, groups, vector.Values[int32](v))
	case vector.Int64:
		addInto(s.sums, groups, vector.Values[int64](v))
	case vector.Float32:
		addInto(s.sums, groups, vector.Values[float32](v))
	default:
		addInto(s.sums, groups, vector.Values[float64](v))
	}
	return nil
}

func addInto[S int64 | float64, T function.Number](sums []S, groups []int32, values []T) {
	if len(sums) == 1 {
		sum := sums[0]
		for _, x := range values {
			sum += S(x)
		}
		sums[0] = sum
		return
	}
	values = values[:len(groups)]
	for row, group := range groups {
		sums[group] += S(values[row])
	}
}

func (s *plainSum[S]) Merge(ctx *kernel.Context, groups []int32, states []*vector.Vector) error {
	return s.Update(ctx, groups, states)
}

func (s *plainSum[S]) State(ctx *kernel.Context, lo, hi int) ([]*vector.Vector, error) {
	return singleState(s.Result(ctx, lo, hi))
}

func (s *plainSum[S]) Result(_ *kernel.Context, lo, hi int) (*vector.Vector, error) {
	return s.seen.mask(vector.Of(s.result, s.sums[lo:hi]), lo), nil
}
