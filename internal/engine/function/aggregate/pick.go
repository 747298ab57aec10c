package aggregate

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

func bindPick(last bool) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		c.ShowFirst(c.Name, 1)
		if c.IgnoreNulls {
			c.ShowFirst(c.Def().Name, 1)
		}
		if len(c.Args) == 2 {
			ignore, err := Parameter[bool](c, 1, types.Boolean)
			if err != nil {
				return nil, err
			}
			c.Args = c.Args[:1]
			c.IgnoreNulls = c.IgnoreNulls || ignore
		}

		t := c.Type(0)
		ignoreNulls := c.IgnoreNulls
		return call(c, kernel.Aggregate{
			Type:     t,
			Nullable: true,
			Ordered:  true,
			State:    []*types.Type{t, types.Boolean},
			New:      func() kernel.Accumulator { return &pick{cells: newCells(t), last: last, ignoreNulls: ignoreNulls} },
		}), nil
	}
}

// pick keeps the first or the last value of each group.
type pick struct {
	*cells
	last, ignoreNulls bool
}

func (p *pick) Grow(groups int) { p.grow(groups) }
func (p *pick) Size() int64     { return p.size() }

func (p *pick) Update(ctx *kernel.Context, groups []int32, args []*vector.Vector) error {
	if p.ignoreNulls {
		groups, args = dropNullRows(ctx, groups, args[0])
	}
	p.take(ctx, groups, args[0])
	return nil
}

// take finds the rows that win, and then copies them all at once.
func (p *pick) take(ctx *kernel.Context, groups []int32, v *vector.Vector) {
	rows := vector.Alloc[int32](ctx.Arena, len(groups))[:0]
	start := int32(p.store.Len)
	if p.last {
		for row, group := range slices.Backward(groups) {
			if p.at[group] < start {
				p.stale += function.OneIf(p.has(group))
				p.at[group] = start + int32(len(rows))
				rows = append(rows, int32(row))
			}
		}
	} else {
		for row, group := range groups {
			if !p.has(group) {
				p.at[group] = start + int32(len(rows))
				rows = append(rows, int32(row))
			}
		}
	}
	p.store.Append(v.Select(ctx.Arena, rows))
	p.compact()
}

func (p *pick) Merge(ctx *kernel.Context, groups []int32, states []*vector.Vector) error {
	rows := states[1].TrueRows(ctx.Arena)
	p.take(ctx, vector.Gather(ctx.Arena, groups, rows), states[0].Select(ctx.Arena, rows))
	return nil
}

func (p *pick) State(ctx *kernel.Context, lo, hi int) ([]*vector.Vector, error) {
	v, has := vector.Make[bool](ctx.Arena, types.Boolean, hi-lo)
	for row := range has {
		has[row] = p.has(int32(lo + row))
	}
	return []*vector.Vector{p.values(ctx, lo, hi), v}, nil
}

func (p *pick) Result(ctx *kernel.Context, lo, hi int) (*vector.Vector, error) {
	return p.values(ctx, lo, hi), nil
}
