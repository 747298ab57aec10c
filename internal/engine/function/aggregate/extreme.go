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

// The signs that vector.Compare gives for a value that replaces the best so far.
const (
	least    = -1
	greatest = 1
)

func bindExtreme(sign int) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if err := c.ExpectOrderable(c.Type(0)); err != nil {
			return nil, err
		}
		t := c.Type(0)
		return call(c, kernel.Aggregate{
			Type:     t,
			Nullable: true,
			State:    []*types.Type{t},
			New:      func() kernel.Accumulator { return newExtreme(t, sign) },
		}), nil
	}
}

func newExtreme(t *types.Type, sign int) kernel.Accumulator {
	switch layout := vector.LayoutOf(t); {
	case layout == vector.Bool, layout == vector.Int8:
		return integerExtreme[int8](t, sign, math.MinInt8)
	case layout == vector.Int16:
		return integerExtreme[int16](t, sign, math.MinInt16)
	case layout == vector.Int32:
		return integerExtreme[int32](t, sign, math.MinInt32)
	case layout == vector.Int64 && t.Precision <= decimal.MaxNarrowPrecision:
		return integerExtreme[int64](t, sign, math.MinInt64)
	case layout == vector.Float32:
		return floatExtreme[float32](t, sign)
	case layout == vector.Float64:
		return floatExtreme[float64](t, sign)
	}
	return &anyExtreme{sign: sign, best: newCells(t)}
}

func integerExtreme[T function.Integer](t *types.Type, sign int, lowest T) kernel.Accumulator {
	if sign == greatest {
		return &fold[T]{
			result:   t,
			identity: lowest,
			step: func(best []T, groups []int32, values []T) {
				for row, group := range groups {
					best[group] = max(best[group], values[row])
				}
			},
		}
	}

	return &fold[T]{
		result:   t,
		identity: ^lowest,
		step: func(best []T, groups []int32, values []T) {
			for row, group := range groups {
				best[group] = min(best[group], values[row])
			}
		},
	}
}

// floatExtreme has NaN above every number, and keeps the first of the two zeros.
func floatExtreme[T function.Float](t *types.Type, sign int) kernel.Accumulator {
	if sign == greatest {
		return &fold[T]{
			result:   t,
			identity: T(math.Inf(-1)),
			step: func(best []T, groups []int32, values []T) {
				for row, group := range groups {
					if x := values[row]; x > best[group] || math.IsNaN(float64(x)) {
						best[group] = x
					}
				}
			},
		}
	}

	return &fold[T]{
		result:   t,
		identity: T(math.NaN()),
		step: func(best []T, groups []int32, values []T) {
			for row, group := range groups {
				if x := values[row]; x < best[group] || math.IsNaN(float64(best[group])) {
					best[group] = x
				}
			}
		},
	}
}

// fold is an aggregate whose state is one value of the argument's type.
type fold[T function.Number] struct {
	result   *types.Type
	identity T
	step     func(states []T, groups []int32, values []T)
	states   []T
	seen     seenGroups
}

func (f *fold[T]) Grow(groups int) {
	old := len(f.states)
	f.states = growTo(f.states, groups)
	for group := old; group < groups; group++ {
		f.states[group] = f.identity
	}
	f.seen.grow(groups)
}

func (f *fold[T]) Size() int64 { return int64(cap(f.states) * (1 + vector.LayoutOf(f.result).Width())) }

func (f *fold[T]) Update(ctx *kernel.Context, groups []int32, args []*vector.Vector) error {
	groups, args = dropNullRows(ctx, groups, args[0])
	f.seen.mark(groups)
	f.step(f.states, groups, vector.Values[T](args[0]))
	return nil
}

func (f *fold[T]) Merge(ctx *kernel.Context, groups []int32, states []*vector.Vector) error {
	return f.Update(ctx, groups, states)
}

func (f *fold[T]) State(ctx *kernel.Context, lo, hi int) ([]*vector.Vector, error) {
	return singleState(f.Result(ctx, lo, hi))
}

func (f *fold[T]) Result(ctx *kernel.Context, lo, hi int) (*vector.Vector, error) {
	v, values := vector.Make[T](ctx.Arena, f.result, hi-lo)
	for row := range values {
		// The identity stays inside: it need not be a valid boolean or decimal.
		values[row] = 0
		if f.seen.groups[lo+row] {
			values[row] = f.states[lo+row]
		}
	}
	return f.seen.mask(v, lo), nil
}

// anyExtreme is min or max of any type. With a payload it is min_by or max_by: it orders by the
// last argument and gives the first.
type anyExtreme struct {
	sign          int
	best, payload *cells
	bestRows      []int32 // by group, within Update: its best row of the batch, plus 1
}

func bindExtremeBy(sign int) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if err := c.ExpectOrderable(c.Type(1)); err != nil {
			return nil, err
		}
		t, by := c.Type(0), c.Type(1)
		return call(c, kernel.Aggregate{
			Type:     t,
			Nullable: true,
			Ordered:  true,
			State:    []*types.Type{t, by},
			New:      func() kernel.Accumulator { return &anyExtreme{sign: sign, best: newCells(by), payload: newCells(t)} },
		}), nil
	}
}

func (e *anyExtreme) all() []*cells {
	if e.payload == nil {
		return []*cells{e.best}
	}
	return []*cells{e.payload, e.best}
}

func (e *anyExtreme) Grow(groups int) {
	for _, c := range e.all() {
		c.grow(groups)
	}
	e.bestRows = growTo(e.bestRows, groups)
}

func (e *anyExtreme) Size() (size int64) {
	for _, c := range e.all() {
		size += c.size()
	}
	return size + 4*int64(cap(e.bestRows))
}

// Update finds each group's best row of the batch, and only then turns to the store.
func (e *anyExtreme) Update(ctx *kernel.Context, groups []int32, args []*vector.Vector) error {
	all := e.all()
	by := args[len(args)-1].Flat(ctx.Arena)
	// Of equal rows, min and max keep the first, and min_by and max_by the last.
	margin := function.OneIf(e.payload == nil)
	compare := vector.Comparer(by)
	touched := vector.Alloc[int32](ctx.Arena, len(groups))[:0]
	for row, group := range groups {
		switch bestRow := &e.bestRows[group]; {
		case by.Nulls.Get(row):
		case *bestRow == 0:
			*bestRow = int32(row + 1)
			touched = append(touched, group)
		case e.sign*compare(row, int(*bestRow-1)) >= margin:
			*bestRow = int32(row + 1)
		}
	}

	for _, group := range touched {
		row := int(e.bestRows[group] - 1)
		e.bestRows[group] = 0
		if !e.best.has(group) || e.sign*vector.Compare(by, row, e.best.store, int(e.best.at[group])) >= margin {
			for i, c := range all {
				c.set(group, args[i], row)
			}
		}
	}
	for _, c := range all {
		c.compact()
	}
	return nil
}

func (e *anyExtreme) Merge(ctx *kernel.Context, groups []int32, states []*vector.Vector) error {
	return e.Update(ctx, groups, states)
}

func (e *anyExtreme) State(ctx *kernel.Context, lo, hi int) (states []*vector.Vector, _ error) {
	for _, c := range e.all() {
		states = append(states, c.values(ctx, lo, hi))
	}
	return states, nil
}

func (e *anyExtreme) Result(ctx *kernel.Context, lo, hi int) (*vector.Vector, error) {
	return e.all()[0].values(ctx, lo, hi), nil
}
