package sorting

import (
	"slices"
	"sort"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/spill"
	"vonk/internal/invariants"
)

// buffer holds rows to be sorted: their columns, and then the keys that are not among those.
type buffer struct {
	order    Order
	width    int   // the input's columns
	keyAt    []int // the position of each key
	computed *eval.Program
	columns  []*types.Type
	rows     *vector.Batch
}

func newBuffer(keys []plan.SortKey, input []*plan.Column) *buffer {
	b := &buffer{order: keys, width: len(input), columns: plan.TypesOf(input)}
	var computed []plan.Expr
	for _, key := range keys {
		at := slices.IndexFunc(input, func(col *plan.Column) bool { return plan.Equal(col, key.Expr) })
		if at < 0 {
			at = len(b.columns)
			computed = append(computed, key.Expr)
			b.columns = append(b.columns, key.Expr.DataType())
		}
		b.keyAt = append(b.keyAt, at)
	}
	b.computed = eval.Compile(computed, input)
	b.rows = vector.NewBatch(nil, b.columns, 0)
	return b
}

func (b *buffer) withKeys(ctx *kernel.Context, batch *vector.Batch) (*vector.Batch, error) {
	computed, err := b.computed.Eval(ctx, batch)
	return &vector.Batch{Len: batch.Len, Cols: slices.Concat(batch.Cols, computed)}, err
}

func (b *buffer) withoutKeys(batch *vector.Batch) *vector.Batch {
	return &vector.Batch{Len: batch.Len, Cols: batch.Cols[:b.width:b.width]}
}

func (b *buffer) keys(batch *vector.Batch) []*vector.Vector {
	keys := make([]*vector.Vector, len(b.keyAt))
	for i, at := range b.keyAt {
		keys[i] = batch.Cols[at]
	}
	return keys
}

func (b *buffer) permutation(cores int) []int32 {
	return b.order.Permutation(b.keys(b.rows), b.rows.Len, cores)
}

// Cursor gives sorted rows.
type Cursor struct {
	*buffer
	task   *exec.Task
	memory *memory.Reservation
	file   *spill.File

	pending []int32     // the rows of the buffer that are yet to be given
	runs    []*mergeRun // the sorted runs on disk that refill the buffer
}

// Sort reads its input and returns it in order. What exceeds memory goes to disk in sorted runs.
func Sort(t *exec.Task, keys []plan.SortKey, columns []*plan.Column, in exec.Input) (*Cursor, error) {
	c := &Cursor{buffer: newBuffer(keys, columns), task: t, memory: t.Reserve()}
	c.file = t.NewFile(c.columns)
	err := in(func(batch *vector.Batch) error {
		batch, err := c.withKeys(t.Context, batch)
		if err != nil {
			return err
		}
		c.rows.Append(batch)
		needed := c.rows.Size() + permutationBytes*int64(c.rows.Len)
		if c.memory.Resize(needed) && c.rows.Bytes() < exec.MaxBuffer {
			return nil
		}
		return c.spill()
	})
	if err != nil {
		return nil, err
	}
	if len(c.runs) > 0 {
		return c, c.spill()
	}
	c.pending = c.permutation(t.Cores)
	c.memory.Resize(c.rows.Size() + 4*int64(c.rows.Len)) // Only the rows and pending remain.
	return c, nil
}

// runBatchBytes bounds the memory that merging takes for each run. BenchmarkSort/spilling in run/exec checks it.
var runBatchBytes = int64(invariants.Threshold(128<<10, 512))

// spill writes the buffer as a sorted run, and empties it.
func (c *Cursor) spill() error {
	if c.rows.Len == 0 {
		return nil
	}
	run := exec.NewRun(c.task, c.file)
	rows := c.permutation(c.task.Cores)
	batchRows := max(1, int(runBatchBytes*int64(len(rows))/(c.rows.Bytes()+1)))
	for chunk := range slices.Chunk(rows, batchRows) {
		if err := c.task.Scoped(func() error { return run.Add(c.rows.Select(c.task.Arena, chunk)) }); err != nil {
			return err
		}
	}
	c.runs = append(c.runs, &mergeRun{next: run.Reader()})
	c.rows = vector.NewBatch(nil, c.columns, 0)
	c.memory.Release()
	return nil
}

// peek returns the next rows with their keys, or nil at the end. They are valid until it is called again.
func (c *Cursor) peek() (*vector.Batch, error) {
	if len(c.pending) == 0 {
		if err := c.refill(); err != nil || len(c.pending) == 0 {
			c.rows = vector.NewBatch(nil, c.columns, 0)
			c.memory.Release()
			return nil, err
		}
	}
	return c.rows.Select(nil, c.pending[:min(len(c.pending), c.task.BatchSize)]), nil
}

// Drain emits all remaining rows.
func (c *Cursor) Drain(emit kernel.Emit) error { return c.UpTo(nil)(emit) }

// UpTo returns an input that takes the next rows, up to and including those whose keys equal the one row of bound.
// With a nil bound it takes all.
func (c *Cursor) UpTo(bound []*vector.Vector) exec.Input {
	return func(emit kernel.Emit) error {
		return c.task.Drain(func() (*vector.Batch, error) {
			batch, err := c.peek()
			if batch == nil {
				return nil, err
			}
			if bound != nil {
				keys := c.keys(batch)
				n := sort.Search(batch.Len, func(row int) bool { return c.order.Compare(keys, row, bound, 0) > 0 })
				if n == 0 {
					return nil, nil
				}
				batch = batch.Slice(nil, 0, n)
			}
			c.pending = c.pending[batch.Len:]
			return c.withoutKeys(batch), nil
		}, emit)
	}
}

// NextKey returns a copy of the least key that any of the cursors has left, or nil if none has any.
// With a step above 1 it looks that many rows ahead in each, as far as it can without reading.
func NextKey(step int, cursors ...*Cursor) (least []*vector.Vector, err error) {
	for _, c := range cursors {
		batch, err := c.peek()
		if err != nil {
			return nil, err
		}
		if batch == nil {
			continue
		}
		row := min(step, batch.Len) - 1
		if keys := c.keys(batch); least == nil || c.order.Compare(keys, row, least, 0) < 0 {
			keyRows := &vector.Batch{Len: batch.Len, Cols: keys}
			least = keyRows.Slice(nil, row, row+1).Clone().Cols
		}
	}
	return least, nil
}
