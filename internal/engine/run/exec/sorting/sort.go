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
	b.computed, b.rows = eval.Compile(computed, input), vector.NewBatch(nil, b.columns, 0)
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
		if c.memory.Resize(c.rows.Size()+permutationBytes*int64(c.rows.Len)) && c.rows.Bytes() < exec.MaxBuffer {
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
	c.memory.Resize(c.rows.Size() + 4*int64(c.rows.Len))
	return c, nil
}

// runBatchBytes bounds the memory that merging takes for each run.
const runBatchBytes = 128 << 10

func (c *Cursor) spill() error {
	if c.rows.Len == 0 {
		return nil
	}
	run, rows := exec.NewRun(c.task, c.file), c.permutation(c.task.Cores)
	step := max(1, int(runBatchBytes*int64(len(rows))/(c.rows.Bytes()+1)))
	for chunk := range slices.Chunk(rows, step) {
		if err := c.task.Scoped(func() error { return run.Add(c.rows.Select(c.task.Arena, chunk)) }); err != nil {
			return err
		}
	}
	c.runs, c.rows = append(c.runs, &mergeRun{next: run.Reader()}), vector.NewBatch(nil, c.columns, 0)
	c.memory.Release()
	return nil
}

// mergeRun is a run on disk, and the part of its current batch that is not yet merged.
type mergeRun struct {
	next  func() (*vector.Batch, error)
	batch *vector.Batch
	keys  []*vector.Vector
	from  int
}

// refill merges a batch at a time: no row still on disk precedes the least of the last rows of the
// runs' current batches, so all rows up to that one can be sorted together and given.
func (c *Cursor) refill() (err error) {
	for _, run := range c.runs {
		if run.batch != nil && run.from < run.batch.Len {
			continue
		}
		if run.batch, err = run.next(); err != nil {
			return err
		}
		run.from = 0
		if run.batch != nil {
			run.keys = c.keys(run.batch)
		}
	}
	c.runs = slices.DeleteFunc(c.runs, func(run *mergeRun) bool { return run.batch == nil })
	if len(c.runs) == 0 {
		return nil
	}
	least := slices.MinFunc(c.runs, func(x, y *mergeRun) int { return c.order.Compare(x.keys, x.batch.Len-1, y.keys, y.batch.Len-1) })
	c.rows.Reset()
	beyond := 1 // Ties with the bound wait in later runs, since more may follow in its own.
	for _, run := range c.runs {
		end := run.from + sort.Search(run.batch.Len-run.from, func(i int) bool {
			return c.order.Compare(run.keys, run.from+i, least.keys, least.batch.Len-1) >= beyond
		})
		c.rows.Append(run.batch.Slice(nil, run.from, end))
		run.from = end
		if run == least {
			beyond = 0
		}
	}
	c.pending = c.permutation(1)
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
func (c *Cursor) Drain(emit kernel.Emit) error { return c.Through(nil)(emit) }

// Through returns the input that takes the rows whose keys do not come after the one row of bound.
func (c *Cursor) Through(bound []*vector.Vector) exec.Input {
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
			least = (&vector.Batch{Cols: keys}).Slice(nil, row, row+1).Clone().Cols
		}
	}
	return least, nil
}
