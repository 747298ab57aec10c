package join

import (
	"slices"
	"sync"
	"sync/atomic"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec/keytable"
)

// Table is the built side of a join. Any number of tasks may probe it at once.
//
// Its index numbers the distinct keys. With keys a b a c, numbered 0 1 2, order is 0 2 1 3 and starts
// is 0 2 3 4: key k has the rows order[starts[k]:starts[k+1]].
type Table struct {
	Len int // rows, without the one that pads

	rows       atomic.Pointer[vector.Batch]
	given      atomic.Int64  // rows, to all who probe
	keys       *vector.Batch // of the rows that can match
	hasNullKey bool

	dense  *denseSet // or else
	hashed *keytable.Table
	starts []int32 // nil if every key has one row
	order  []int32 // nil if that row has the key's number
	band   *band   // for a range join

	filters []func() *Filter
}

// Overhead returns about the most bytes that a table needs besides its rows.
func Overhead(rows int64) int64 { return 48 * rows }

// Build indexes a flat batch, and takes it over.
func Build(ctx *kernel.Context, spec Spec, rows *vector.Batch) (*Table, error) {
	t := &Table{Len: rows.Len}
	side, _ := spec.Sides()
	// The keys outlive the batch, and so the arena.
	heap := &kernel.Context{Context: ctx, Partition: ctx.Partition}
	defer heap.Close()
	t.keys = vector.NewBatch(nil, plan.TypesOf(side.Keys), 0)
	if rows.Len > 0 {
		cols, err := eval.Compile(side.Keys, side.Columns).Eval(heap, rows)
		if err != nil {
			return nil, err
		}
		t.keys = &vector.Batch{Len: rows.Len, Cols: slices.Clone(cols)}
	}
	var present []int32
	if nulls := spec.unmatchable(nil, t.keys); nulls != nil {
		present, t.hasNullKey = nulls.Unset(nil, rows.Len), true
		t.keys = t.keys.Select(nil, present)
	}
	t.group(t.index(ctx.Arena, spec))
	if present != nil && t.order == nil {
		t.order = present
	} else if present != nil {
		t.order = vector.Gather(nil, present, t.order)
	}
	t.arrange(heap, spec, rows)
	kept := &vector.Batch{Len: rows.Len}
	for _, col := range rows.Cols {
		own := *col // so that the keys do not see the row that pads
		if spec.Pads() {
			own = *padded(col)
		}
		own.Stable = true
		kept.Cols = append(kept.Cols, &own)
	}
	t.rows.Store(kept)
	for key := range side.Keys {
		t.filters = append(t.filters, sync.OnceValue(func() *Filter { return t.newFilter(key) }))
	}
	return t, nil
}

// padded returns a flat vector with a NULL appended, and leaves v its length and its NULLs.
func padded(v *vector.Vector) *vector.Vector {
	if v.Layout == vector.Struct {
		v = v.Clone()
	}
	out := *v
	out.Nulls = slices.Clone(v.Nulls)
	out.AppendNull()
	return &out
}

// index numbers the keys, and returns the number of each row and how many there are.
func (t *Table) index(a *vector.Arena, spec Spec) (ids []int32, count int) {
	if keys := t.keys; keys.Len > 0 && len(keys.Cols) == 1 && !spec.NullSafe[0] && keytable.IsInteger(keys.Cols[0].Type) {
		values := keytable.Integers(nil, keys.Cols[0])
		t.dense = newDenseSet(values)
		if t.dense != nil {
			return t.dense.numbers(nil, values), t.dense.count
		}
	}
	side, _ := spec.Sides()
	t.hashed = keytable.New(plan.TypesOf(side.Keys))
	ids = make([]int32, 0, t.keys.Len)
	for lo := 0; lo < t.keys.Len; lo += vector.BatchSize {
		mark := a.Mark()
		ids = append(ids, t.hashed.Insert(a, t.keys.Slice(a, lo, min(lo+vector.BatchSize, t.keys.Len)))...)
		a.Release(mark)
	}
	return ids, t.hashed.Len()
}

// group fills starts and order.
func (t *Table) group(ids []int32, count int) {
	sorted := slices.IsSorted(ids)
	if !sorted {
		t.order = make([]int32, len(ids))
	}
	if count == len(ids) {
		for row := range t.order {
			t.order[ids[row]] = int32(row)
		}
		return
	}
	starts := make([]int32, count+2)
	for _, id := range ids {
		starts[id+2]++
	}
	for id := range count {
		starts[id+2] += starts[id+1]
	}
	t.starts = starts[1:]
	if sorted {
		return
	}
	// Placing the rows moves each start to the end of its key, which is the start of the next.
	for row, id := range ids {
		t.order[starts[id+1]] = int32(row)
		starts[id+1]++
	}
	t.starts = starts[:count+1]
}

// Size returns the bytes held.
func (t *Table) Size() int64 {
	size := t.rows.Load().Size() + int64(4*(len(t.starts)+len(t.order)))
	if t.band != nil {
		size += t.band.low.Size() + t.band.reach.Size()
	}
	if t.dense != nil {
		return size + t.dense.size()
	}
	return size + t.hashed.Size()
}

// holders returns the ascending rows whose keys are in the table.
func (t *Table) holders(a *vector.Arena, keys *vector.Batch) []int32 {
	if t.dense == nil {
		rows, _ := t.find(a, keys)
		return rows
	}
	return withoutNulls(t.dense.members(a, keys.Cols[0]), keys.Cols[0])
}

// find returns the holders, and the number of the key of each.
func (t *Table) find(a *vector.Arena, keys *vector.Batch) (rows, ids []int32) {
	if t.dense != nil {
		key := keys.Cols[0].Flat(a)
		rows = withoutNulls(t.dense.members(a, key), key)
		if len(rows) < key.Len {
			key = key.Select(a, rows)
		}
		return rows, t.dense.numbers(a, keytable.Integers(a, key))
	}
	ids, rows = t.hashed.Find(a, keys), vector.Alloc[int32](a, keys.Len)
	n := 0
	for row, id := range ids {
		rows[n], ids[n] = int32(row), id
		n += int(^uint32(id) >> 31)
	}
	return rows[:n], ids[:n]
}

func withoutNulls(rows []int32, v *vector.Vector) []int32 {
	if !v.MayHaveNulls() {
		return rows
	}
	return slices.DeleteFunc(rows, func(row int32) bool { return v.IsNull(int(row)) })
}

// rowsAt returns the rows at some positions of order.
func (t *Table) rowsAt(a *vector.Arena, positions []int32) []int32 {
	if t.order == nil {
		return positions
	}
	return vector.Gather(a, t.order, positions)
}
