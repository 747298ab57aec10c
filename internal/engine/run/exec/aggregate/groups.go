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

// groupTable is a table of keys, and an accumulator for each call. The key table turns a batch into group numbers, and
// each accumulator then updates its own arrays. For SELECT k, sum(x) GROUP BY k:
//
//	batch   k      x      group numbers   keys after   sums after
//	1       a b a  1 2 3  0 1 0           a b          4 2
//	2       c b    4 5    2 1             a b c        4 7 4
type groupTable struct {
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
	calls := make([]call, len(node.Calls))
	at := len(node.Keys)
	for i, item := range node.Calls {
		calls[i] = call{AggregateCall: item.Expr.(*plan.AggregateCall), stateAt: at}
		at += len(calls[i].Fn.State)
	}
	return calls
}

func newGroupTable(t *exec.Task, node *plan.Aggregate) *groupTable {
	g := &groupTable{task: t, node: node, memory: t.Reserve(), calls: callsOf(node)}
	input := node.Child.Output()
	exprs := plan.ExprsOf(node.Keys)
	for i := range g.calls {
		c := &g.calls[i]
		if c.Filter == nil {
			exprs = append(exprs, c.Args...)
			continue
		}
		c.filter = eval.Compile([]plan.Expr{c.Filter}, input)
		c.args = eval.Compile(c.Args, input)
	}
	g.program = eval.Compile(exprs, input)
	g.discard()
	return g
}

// reset empties the table, and keeps the memory of its keys for the next groups.
func (g *groupTable) reset() {
	g.table.Reset()
	g.startAccumulators()
}

// discard empties the table and lets go of its memory.
func (g *groupTable) discard() {
	g.table = keytable.New(plan.TypesOf(plan.ColumnsOf(g.node.Keys)))
	g.startAccumulators()
}

func (g *groupTable) startAccumulators() {
	if len(g.node.Keys) == 0 {
		g.table.Insert(nil, &vector.Batch{}) // The one group exists even without rows.
	}
	for i := range g.calls {
		g.calls[i].Accumulator = g.calls[i].Fn.New()
		g.calls[i].Grow(g.table.Len())
	}
}

func (g *groupTable) size() int64 {
	size := g.table.Size()
	for _, c := range g.calls {
		size += c.Size()
	}
	return size
}

// update adds a batch of rows.
func (g *groupTable) update(batch *vector.Batch) error {
	values, err := g.program.Eval(g.task.Context, batch)
	if err != nil {
		return err
	}
	keys := len(g.node.Keys)
	ids := g.table.Insert(g.task.Arena, &vector.Batch{Len: batch.Len, Cols: values[:keys]})
	return g.accumulate(batch, ids, g.table.Len(), values[keys:])
}

// accumulate adds row i of a batch to group ids[i], of count groups. Args has the arguments of the calls without a FILTER.
func (g *groupTable) accumulate(batch *vector.Batch, ids []int32, count int, args []*vector.Vector) (err error) {
	ctx := g.task.Context
	for _, c := range g.calls {
		c.Grow(count)
		if c.filter == nil {
			err = c.Update(ctx, ids, args[:len(c.Args)])
			args = args[len(c.Args):]
		} else {
			err = c.updateFiltered(ctx, batch, ids)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *call) updateFiltered(ctx *kernel.Context, batch *vector.Batch, ids []int32) error {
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

// emitUngrouped emits a state for each row. The table must be empty.
func (g *groupTable) emitUngrouped(batch *vector.Batch, emit kernel.Emit) error {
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
func (g *groupTable) merge(batch *vector.Batch) error {
	ids := g.insertKeysOf(batch)
	for _, c := range g.calls {
		c.Grow(g.table.Len())
		if err := c.Merge(g.task.Context, ids, c.statesIn(batch)); err != nil {
			return err
		}
	}
	return nil
}

func (g *groupTable) insertKeysOf(batch *vector.Batch) []int32 {
	return g.table.Insert(g.task.Arena, &vector.Batch{Len: batch.Len, Cols: batch.Cols[:len(g.node.Keys)]})
}

func (g *groupTable) emitStates(emit kernel.Emit) error {
	return g.task.Chunks(g.table.Len(), func(lo, hi int) error {
		return g.emitWithStates(g.table.Keys.Slice(g.task.Arena, lo, hi), lo, emit)
	})
}

func (g *groupTable) emitWithStates(keys *vector.Batch, first int, emit kernel.Emit) error {
	for _, c := range g.calls {
		states, err := c.State(g.task.Context, first, first+keys.Len)
		if err != nil {
			return err
		}
		keys.Cols = append(keys.Cols, states...)
	}
	return emit(keys)
}

func (g *groupTable) emitResults(emit kernel.Emit) error {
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

func (g *groupTable) resultKeys(lo, hi int) *vector.Batch {
	keys := g.table.Keys.Slice(g.task.Arena, lo, hi)
	for i, key := range keys.Cols {
		keys.Cols[i] = withoutNegativeZero(g.task.Arena, key)
	}
	return keys
}

// withoutNegativeZero gives the group of -0.0 and 0.0 the key 0.0, whichever came first.
func withoutNegativeZero(a *vector.Arena, key *vector.Vector) *vector.Vector {
	switch {
	case key.Layout == vector.Float32:
		return withPositiveZeros[float32](a, key)
	case key.Layout == vector.Float64:
		return withPositiveZeros[float64](a, key)
	case key.Type.Contains(types.KindDouble) || key.Type.Contains(types.KindFloat):
		nested := *key
		nested.Children = make([]*vector.Vector, len(key.Children))
		for i, child := range key.Children {
			nested.Children[i] = withoutNegativeZero(a, child.Flat(a))
		}
		return &nested
	}
	return key
}

func withPositiveZeros[T float32 | float64](a *vector.Arena, key *vector.Vector) *vector.Vector {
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
