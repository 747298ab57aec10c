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

// Table is the build side of a join. Any number of tasks may probe it at once.
//
// Its index numbers the distinct keys. Key k has the rows order[starts[k]:starts[k+1]]:
//
//	keys      a b a c
//	numbers   0 1 0 2
//	order     0 2 1 3
//	starts    0 2 3 4
type Table struct {
	Len int // rows, without the one that pads

	rows        atomic.Pointer[vector.Batch]
	emittedRows atomic.Int64  // by all the tasks that probe
	keys        *vector.Batch // of the rows that can match
	hasNullKey  bool

	// The index is one of these two.
	dense  *denseSet
	hashed *keytable.Table

	starts []int32     // nil if every key has one row
	order  []int32     // nil if each position is its own row
	ranges *rangeIndex // for a range join

	filters []func() *Filter
}

// overheadPerRow covers a hash table with one integer key at its emptiest: three slots of 16 bytes for each key.
const overheadPerRow = 48

// Overhead estimates the bytes that a table needs besides its rows.
func Overhead(rows int64) int64 { return overheadPerRow * rows }

// Build indexes a flat batch, and takes ownership of it. It stops if the query is cancelled.
func Build(ctx *kernel.Context, spec Spec, rows *vector.Batch) (_ *Table, err error) {
	t := &Table{Len: rows.Len}
	side, _ := spec.Sides()
	// The keys outlive the current batch, so they cannot come from the arena.
	onHeap := &kernel.Context{Context: ctx, Partition: ctx.Partition}
	defer onHeap.Close()
	if t.keys, err = evalKeys(onHeap, side, rows); err != nil {
		return nil, err
	}

	var matchable []int32 // nil for all rows
	if nulls := spec.unmatchable(nil, t.keys); nulls != nil {
		t.hasNullKey = true
		matchable = nulls.Unset(nil, rows.Len)
		t.keys = t.keys.Select(nil, matchable)
	}
	ids, count, err := t.numberKeys(ctx, spec)
	if err != nil {
		return nil, err
	}
	t.groupRows(ids, count)
	if matchable != nil && t.order == nil {
		t.order = matchable
	} else if matchable != nil {
		t.order = vector.Gather(nil, matchable, t.order)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t.indexRanges(onHeap, spec, rows)

	t.rows.Store(stableRows(rows, spec.Pads()))
	for key := range side.Keys {
		t.filters = append(t.filters, sync.OnceValue(func() *Filter { return t.newFilter(key) }))
	}
	return t, nil
}

func evalKeys(ctx *kernel.Context, side Side, rows *vector.Batch) (*vector.Batch, error) {
	if rows.Len == 0 {
		return vector.NewBatch(nil, plan.TypesOf(side.Keys), 0), nil
	}
	cols, err := eval.Compile(side.Keys, side.Columns).Eval(ctx, rows)
	return &vector.Batch{Len: rows.Len, Cols: cols}, err
}

// stableRows returns the rows as stable vectors, with a row of NULLs after them if pads is set.
func stableRows(rows *vector.Batch, pads bool) *vector.Batch {
	stable := &vector.Batch{Len: rows.Len}
	for _, col := range rows.Cols {
		copied := *col // A key may be the same vector, and must not change.
		if pads {
			copied = *padded(col)
		}
		copied.Stable = true
		stable.Cols = append(stable.Cols, &copied)
	}
	return stable
}

// padded returns a flat vector with a NULL appended, and leaves the length and the NULLs of v unchanged.
func padded(v *vector.Vector) *vector.Vector {
	if v.Layout == vector.Struct {
		v = v.Clone()
	}
	out := *v
	out.Nulls = slices.Clone(v.Nulls)
	out.AppendNull()
	return &out
}

// numberKeys builds the index, and returns the number of each row's key and how many keys there are.
func (t *Table) numberKeys(ctx *kernel.Context, spec Spec) (ids []int32, count int, err error) {
	keys := t.keys
	isOneInteger := len(keys.Cols) == 1 && !spec.NullSafe[0] && keytable.IsInteger(keys.Cols[0].Type)
	if isOneInteger && keys.Len > 0 {
		values := keytable.Integers(nil, keys.Cols[0])
		if t.dense = newDenseSet(values); t.dense != nil {
			return t.dense.numbers(nil, values), t.dense.count, nil
		}
	}

	side, _ := spec.Sides()
	t.hashed = keytable.New(plan.TypesOf(side.Keys))
	ids = make([]int32, 0, keys.Len)
	for lo := 0; lo < keys.Len; lo += vector.BatchSize {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		ids = appendNumbers(ctx.Arena, ids, t.hashed, keys, lo)
	}
	return ids, t.hashed.Len(), nil
}

// appendNumbers inserts one batch's worth of keys, from row lo on, and appends their numbers to ids.
func appendNumbers(a *vector.Arena, ids []int32, table *keytable.Table, keys *vector.Batch, lo int) []int32 {
	defer a.Release(a.Mark())
	return append(ids, table.Insert(a, keys.Slice(a, lo, min(lo+vector.BatchSize, keys.Len)))...)
}

// groupRows fills starts and order, by a counting sort.
func (t *Table) groupRows(ids []int32, count int) {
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

	// Counting two places on leaves the start of key k at starts[k+1].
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
	if t.ranges != nil {
		size += t.ranges.low.Size() + t.ranges.maxHigh.Size()
	}
	if t.dense != nil {
		return size + t.dense.size()
	}
	return size + t.hashed.Size()
}

// rowsWithKnownKeys returns the ascending rows whose keys are in the table.
func (t *Table) rowsWithKnownKeys(a *vector.Arena, keys *vector.Batch) []int32 {
	if t.dense == nil {
		rows, _ := t.find(a, keys)
		return rows
	}
	return withoutNulls(t.dense.members(a, keys.Cols[0]), keys.Cols[0])
}

// find returns the rows whose keys are in the table, and the number of the key of each.
func (t *Table) find(a *vector.Arena, keys *vector.Batch) (rows, ids []int32) {
	if t.dense != nil {
		key := keys.Cols[0].Flat(a)
		rows = withoutNulls(t.dense.members(a, key), key)
		if len(rows) < key.Len {
			key = key.Select(a, rows)
		}
		return rows, t.dense.numbers(a, keytable.Integers(a, key))
	}

	ids = t.hashed.Find(a, keys)
	rows = vector.Alloc[int32](a, keys.Len)
	n := 0
	for row, id := range ids {
		rows[n], ids[n] = int32(row), id
		n += int(^uint32(id) >> 31) // 1 unless id is negative, without a branch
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
