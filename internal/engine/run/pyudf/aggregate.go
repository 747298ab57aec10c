package pyudf

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// aggregate returns the kernel of a function that takes all the rows of a group at once.
func (f *function) aggregate() *kernel.Aggregate {
	row := f.inputs[1]
	return &kernel.Aggregate{
		Name:     f.Name,
		Variant:  f.variant(),
		Type:     f.ReturnType,
		Nullable: true,
		State:    []*types.Type{types.Array(row, false)},
		Holistic: true,
		Python:   true,
		Ordered:  true,
		New: func() kernel.Accumulator {
			return &collector{function: f, rows: vector.NewBatch(nil, row.Children(), 0)}
		},
	}
}

// collector keeps every row, with those of a group chained in order. Links count from 1; 0 ends a chain.
//
//	group of each row   0 1 0 0
//	next                3 0 4 0
//	first, last         1, 4 for group 0, and 2, 2 for group 1
type collector struct {
	*function
	rows        *vector.Batch
	next        []int32
	first, last []int32

	instance *instance
	task     *kernel.Context
}

func (c *collector) Grow(groups int) {
	if more := groups - len(c.first); more > 0 {
		c.first = append(c.first, make([]int32, more)...)
		c.last = append(c.last, make([]int32, more)...)
	}
}

func (c *collector) Update(_ *kernel.Context, groups []int32, args []*vector.Vector) error {
	c.rows.Append(&vector.Batch{Len: len(groups), Cols: args})
	for _, group := range groups {
		c.next = append(c.next, 0)
		link := int32(len(c.next))
		if c.last[group] == 0 {
			c.first[group] = link
		} else {
			c.next[c.last[group]-1] = link
		}
		c.last[group] = link
	}
	return nil
}

func (c *collector) Merge(ctx *kernel.Context, groups []int32, states []*vector.Vector) error {
	var elements, owners []int32
	for i, group := range groups {
		for row, end := states[0].Range(i); row < end; row++ {
			elements = append(elements, int32(row))
			owners = append(owners, group)
		}
	}
	rows := states[0].Elements().Select(ctx.Arena, elements)
	args := make([]*vector.Vector, len(c.rows.Cols))
	for i := range args {
		args[i] = rows.Field(ctx.Arena, i)
	}
	return c.Update(ctx, owners, args)
}

// gather returns the rows of the groups, one group after the other, and the span of each.
func (c *collector) gather(a *vector.Arena, lo, hi int) (*vector.Batch, []vector.Span) {
	rows := []int32{}
	spans := vector.Alloc[vector.Span](a, hi-lo)
	for i := range spans {
		start := len(rows)
		for link := c.first[lo+i]; link != 0; link = c.next[link-1] {
			rows = append(rows, link-1)
		}
		spans[i] = vector.Span{Off: uint32(start), Len: uint32(len(rows) - start)}
	}
	return c.rows.Select(a, rows), spans
}

func (c *collector) State(ctx *kernel.Context, lo, hi int) ([]*vector.Vector, error) {
	rows, spans := c.gather(ctx.Arena, lo, hi)
	state := vector.Of(types.Array(c.inputs[1], false), spans)
	state.Children = []*vector.Vector{vector.StructOf(c.inputs[1], rows.Len, rows.Cols)}
	return []*vector.Vector{state}, nil
}

func (c *collector) Result(ctx *kernel.Context, lo, hi int) (_ *vector.Vector, err error) {
	if lo == hi {
		return vector.New(ctx.Arena, c.ReturnType, 0), nil
	}
	if c.task != ctx {
		if c.instance, err = c.defineShared(ctx); err != nil {
			return nil, err
		}
		c.task = ctx
	}

	rows, spans := c.gather(ctx.Arena, lo, hi)
	sizes, values := vector.Make[int32](ctx.Arena, types.Int, len(spans))
	for i, span := range spans {
		values[i] = int32(span.Len)
	}
	var results resultColumn
	if err := c.instance.call(results.add, &vector.Batch{Len: len(spans), Cols: []*vector.Vector{sizes}}, rows); err != nil {
		return nil, err
	}
	if results.rows != len(spans) {
		return nil, c.resultError("SCHEMA_MISMATCH_FOR_PANDAS_UDF",
			"returned %d values for %d groups, but it must return one for each", results.rows, len(spans))
	}
	return results.values.As(c.ReturnType), nil
}

func (c *collector) Size() int64 {
	return c.rows.Size() + 4*int64(cap(c.next)+cap(c.first)+cap(c.last))
}
