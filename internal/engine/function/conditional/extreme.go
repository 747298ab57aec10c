package conditional

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// extreme binds greatest for a direction of 1, and least for -1. Both skip NULLs.
func extreme(direction int) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		all := plan.TypesOf(c.Args)
		t, ok := c.CommonTypeWithoutStrings(all...)
		if !ok {
			return nil, c.DifferentTypes(all)
		}
		if err := c.ExpectOrderable(t); err != nil {
			return nil, err
		}
		for arg, e := range c.Args {
			c.SetArg(arg, c.Cast(e, t))
		}
		call := c.Scalar(t, func(ctx *kernel.Context, _ *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
			return pickExtremes(ctx.Arena, direction, args, n), nil
		}, function.Total, function.SeesNulls)
		call.Fn.Nullable = (&plan.Coalesce{Args: c.Args}).IsNullable()
		return call, nil
	}
}

// pickExtremes puts the arguments end to end, so that the result is a selection of that.
func pickExtremes(a *vector.Arena, direction int, args []*vector.Vector, n int) *vector.Vector {
	all := vector.New(a, args[0].Type, n*len(args))
	for _, arg := range args {
		all.Append(arg)
	}
	best := vector.Sequence(a, 0, n)
	compare := vector.Comparer(all)
	for start := n; start < all.Len; start += n {
		for row, old := range best {
			if other := start + row; !all.Nulls.Get(other) && (all.Nulls.Get(int(old)) || compare(other, int(old))*direction > 0) {
				best[row] = int32(other)
			}
		}
	}
	return all.Select(a, best)
}
