package aggregate

import (
	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

var allowsEmptyCount = conf.Declare("spark.sql.legacy.allowParameterlessCount", "false", conf.Bool, "count() is allowed, and is 0.")

func bindCount(c *function.Call) (plan.Expr, error) {
	if len(c.Args) == 0 {
		if !allowsEmptyCount.In(c.Conf) {
			return nil, c.WrongCount(function.AtLeast(1).String())
		}
		c.Args = []plan.Expr{&plan.Literal{Type: types.Int}}
	}
	return call(c, kernel.Aggregate{
		Type:  types.Long,
		State: []*types.Type{types.Long},
		New:   func() kernel.Accumulator { return &count{} },
	}), nil
}

// count counts the rows in which no argument is NULL.
type count struct{ rows []int64 }

func (c *count) Grow(groups int) { c.rows = growTo(c.rows, groups) }
func (c *count) Size() int64     { return 8 * int64(cap(c.rows)) }

func (c *count) Update(ctx *kernel.Context, groups []int32, args []*vector.Vector) error {
	rows := c.rows
	switch nulls := vector.NullsOf(ctx.Arena, len(groups), args...); {
	case nulls != nil:
		for row, group := range groups {
			rows[group] += int64(^nulls[row>>6] >> (row & 63) & 1)
		}
	case len(rows) == 1:
		rows[0] += int64(len(groups))
	default:
		for _, group := range groups {
			rows[group]++
		}
	}
	return nil
}

func (c *count) Merge(ctx *kernel.Context, groups []int32, states []*vector.Vector) error {
	addInto(c.rows, groups, vector.Values[int64](states[0].Flat(ctx.Arena)))
	return nil
}

func (c *count) State(ctx *kernel.Context, lo, hi int) ([]*vector.Vector, error) {
	return singleState(c.Result(ctx, lo, hi))
}

func (c *count) Result(_ *kernel.Context, lo, hi int) (*vector.Vector, error) {
	return vector.Of(types.Long, c.rows[lo:hi]), nil
}

func bindCountIf(c *function.Call) (plan.Expr, error) {
	if err := c.Expect(types.Boolean); err != nil {
		return nil, err
	}
	return call(c, kernel.Aggregate{
		Type:  types.Long,
		State: []*types.Type{types.Long},
		New:   func() kernel.Accumulator { return &countIf{} },
	}), nil
}

// countIf counts the rows in which its argument is true.
type countIf struct{ count }

func (c *countIf) Update(ctx *kernel.Context, groups []int32, args []*vector.Vector) error {
	return c.count.Update(ctx, vector.Gather(ctx.Arena, groups, args[0].TrueRows(ctx.Arena)), nil)
}
