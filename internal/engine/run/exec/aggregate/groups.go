package aggregate

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/keytable"
)

// groups is a table of keys, and an accumulator for each call.
type groups struct {
	task   *exec.Task
	node   *plan.Aggregate
	memory *memory.Reservation
	table  *keytable.Table
	calls  []call

	// program computes the keys and then the arguments of the calls without a FILTER, so that they
	// share subexpressions.
	program *eval.Program
}

type call struct {
	*plan.AggregateCall
	kernel.Accumulator
	filter, args *eval.Program // only with a FILTER
	stateAt      int           // its first column in a batch of states
}

func (c *call) statesIn(batch *vector.Batch) []*vector.Vector {
	return batch.Cols[c.stateAt:][:len(c.Fn.State)]
}

func callsOf(node *plan.Aggregate) []call {
	calls, at := make([]call, len(node.Calls)), len(node.Keys)
	for i, item := range node.Calls {
		calls[i] = call{AggregateCall: item.Expr.(*plan.AggregateCall), stateAt: at}
		at += len(calls[i].Fn.State)
	}
	return calls
}

func newGroups(t *exec.Task, node *plan.Aggregate) *groups {
	g := &groups{task: t, node: node, calls: callsOf(node)}
	input, exprs := node.Child.Output(), plan.ExprsOf(node.Keys)
	for i := range g.calls {
		if c := &g.calls[i]; c.Filter != nil {
			c.filter, c.args = eval.Compile([]plan.Expr{c.Filter}, input), eval.Compile(c.Args, input)
		} else {
			exprs = append(exprs, c.Args...)
		}
	}
	g.program = eval.Compile(exprs, input)
	g.reset(false)
	return g
}

func (g *groups) reset(keepMemory bool) {
	if keepMemory {
		g.table.Reset()
	} else {
		g.table = keytable.New(plan.TypesOf(plan.ColumnsOf(g.node.Keys)))
	}
	if len(g.node.Keys) == 0 {
		g.table.Insert(nil, &vector.Batch{}) // The one group exists even without rows.
	}
	for i := range g.calls {
		g.calls[i].Accumulator = g.calls[i].Fn.New()
		g.calls[i].Grow(g.table.Len())
	}
}

func (g *groups) size() int64 {
	size := g.table.Size()
	for _, c := range g.calls {
		size += c.Size()
	}
	return size
}

// update adds a batch of rows.
func (g *groups) update(batch *vector.Batch) error {
	values, err := g.program.Eval(g.task.Context, batch)
	if err != nil {
		return err
	}
	keys := len(g.node.Keys)
	ids := g.table.Insert(g.task.Arena, &vector.Batch{Len: batch.Len, Cols: values[:keys]})
	return g.accumulate(batch, ids, g.table.Len(), values[keys:])
}

func (g *groups) accumulate(batch *vector.Batch, ids []int32, count int, args []*vector.Vector) (err error) {
	ctx := g.task.Context
	for _, c := range g.calls {
		c.Grow(count)
		if c.filter == nil {
			err, args = c.Update(ctx, ids, args[:len(c.Args)]), args[len(c.Args):]
		} else {
			err = c.updateWhere(ctx, batch, ids)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *call) updateWhere(ctx *kernel.Context, batch *vector.Batch, ids []int32) error {
	rows, err := c.filter.Select(ctx, batch)
	if len(rows) == 0 || err != nil {
		return err
	}
	args, err := c.args.Eval(ctx, batch.Select(ctx.Arena, rows))
	if err != nil {
		return err
	}
	return c.Update(ctx, vector.Gather(ctx.Arena, ids, rows), args)
}

// passOn emits a state for each row, while the table is empty.
func (g *groups) passOn(batch *vector.Batch, emit kernel.Emit) error {
	values, err := g.program.Eval(g.task.Context, batch)
	if err != nil {
		return err
	}
	defer func() {
		for i := range g.calls {
			g.calls[i].Accumulator = g.calls[i].Fn.New()
		}
	}()
	keys := len(g.node.Keys)
	if err := g.accumulate(batch, vector.Sequence(g.task.Arena, 0, batch.Len), batch.Len, values[keys:]); err != nil {
		return err
	}
	return g.emitWithStates(&vector.Batch{Len: batch.Len, Cols: slices.Clip(values[:keys])}, 0, emit)
}

// merge adds a batch of states.
func (g *groups) merge(batch *vector.Batch) error {
	ids := g.numberStates(batch)
	for _, c := range g.calls {
		c.Grow(g.table.Len())
		if err := c.Merge(g.task.Context, ids, c.statesIn(batch)); err != nil {
			return err
		}
	}
	return nil
}

func (g *groups) numberStates(batch *vector.Batch) []int32 {
	return g.table.Insert(g.task.Arena, &vector.Batch{Len: batch.Len, Cols: batch.Cols[:len(g.node.Keys)]})
}

func (g *groups) emitStates(emit kernel.Emit) error {
	return g.task.Chunks(g.table.Len(), func(lo, hi int) error {
		return g.emitWithStates(g.table.Keys.Slice(g.task.Arena, lo, hi), lo, emit)
	})
}

func (g *groups) emitWithStates(keys *vector.Batch, first int, emit kernel.Emit) error {
	for _, c := range g.calls {
		states, err := c.State(g.task.Context, first, first+keys.Len)
		if err != nil {
			return err
		}
		keys.Cols = append(keys.Cols, states...)
	}
	return emit(keys)
}

func (g *groups) emitResults(emit kernel.Emit) error {
	return g.task.Chunks(g.table.Len(), func(lo, hi int) error {
		out := g.resultKeys(lo, hi)
		for _, c := range g.calls {
			result, err := c.Result(g.task.Context, lo, hi)
			if err != nil {
				return err
			}
			out.Cols = append(out.Cols, result)
		}
		return emit(out)
	})
}

func (g *groups) resultKeys(lo, hi int) *vector.Batch {
	keys := g.table.Keys.Slice(g.task.Arena, lo, hi)
	for i, key := range keys.Cols {
		keys.Cols[i] = withoutNegativeZero(g.task.Arena, key)
	}
	return keys
}

// withoutNegativeZero spells the group of -0.0 and 0.0 as 0.0, whichever came first.
func withoutNegativeZero(a *vector.Arena, key *vector.Vector) *vector.Vector {
	switch key.Layout {
	case vector.Float32:
		return plusZero[float32](a, key)
	case vector.Float64:
		return plusZero[float64](a, key)
	}
	if key.Type.Contains(types.KindDouble) || key.Type.Contains(types.KindFloat) {
		nested := *key
		nested.Children = make([]*vector.Vector, len(key.Children))
		for i, child := range key.Children {
			nested.Children[i] = withoutNegativeZero(a, child.Flat(a))
		}
		return &nested
	}
	return key
}

func plusZero[T float32 | float64](a *vector.Arena, key *vector.Vector) *vector.Vector {
	out, values := vector.Make[T](a, key.Type, key.Len)
	for row, x := range vector.Values[T](key) {
		values[row] = x
		if x == 0 {
			values[row] = 0
		}
	}
	out.Nulls = key.Nulls
	return out
}
