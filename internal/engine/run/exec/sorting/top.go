package sorting

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// topSlack times n rows are held before Top sorts them and keeps n, so that each row is sorted only a few times.
// BenchmarkTopK in run/exec checks it.
const topSlack = 2

// Top emits the first n rows of its input in order, n > 0, and never holds many more.
func Top(t *exec.Task, keys []plan.SortKey, columns []*plan.Column, n int, in exec.Input, emit kernel.Emit) error {
	b := newBuffer(keys, columns)
	memory := t.Reserve()
	defer memory.Release()

	var last []*vector.Vector // the keys of the nth row, once there is one
	var items []item
	trim := func() {
		rows := b.permutation(1)
		b.rows = b.rows.Select(nil, rows[:min(n, len(rows))]).Clone()
		if b.rows.Len == n {
			last = b.keys(b.rows.Slice(nil, n-1, n).Clone())
		}
	}
	err := in(func(batch *vector.Batch) error {
		batch, err := b.withKeys(t.Context, batch)
		if err != nil {
			return err
		}
		if last != nil {
			if len(items) < batch.Len {
				items = make([]item, batch.Len)
			}
			batch = batch.Select(t.Arena, b.order.rowsBefore(t.Arena, b.keys(batch), last, items[:batch.Len]))
		}
		b.rows.Append(batch)
		if b.rows.Len >= topSlack*n {
			trim()
		}
		return memory.Require(b.rows.Size(), "Sorting with a limit")
	})
	if err != nil {
		return err
	}
	trim()
	return t.EmitAll(b.withoutKeys(b.rows), emit)
}

// rowsBefore returns the rows of keys that come before the one row of bound. Items is scratch space for each row.
func (o Order) rowsBefore(a *vector.Arena, keys, bound []*vector.Vector, items []item) []int32 {
	var limit [1]item
	o.fillFirstWords(items, keys[0].Flat(a), limit[:], bound[0])
	rows := vector.Alloc[int32](a, len(items))[:0]
	for row, it := range items {
		if it.word < limit[0].word || (it.word == limit[0].word && o.Compare(keys, row, bound, 0) < 0) {
			rows = append(rows, it.row)
		}
	}
	return rows
}

// Locate returns for each row of keys how many of the ascending bounds come before it.
func (o Order) Locate(a *vector.Arena, keys, bounds *vector.Batch) []int32 {
	items := make([]item, keys.Len+bounds.Len)
	rows, limits := items[:keys.Len], items[keys.Len:]
	o.fillFirstWords(rows, keys.Cols[0].Flat(a), limits, bounds.Cols[0])

	places := vector.Alloc[int32](a, keys.Len)
	for row, it := range rows {
		lo, hi := 0, len(limits)
		for lo < hi {
			mid := (lo + hi) / 2
			word := limits[mid].word
			if word < it.word || (word == it.word && o.Compare(bounds.Cols, mid, keys.Cols, row) < 0) {
				lo = mid + 1
			} else {
				hi = mid
			}
		}
		places[row] = int32(lo)
	}
	return places
}

// fillFirstWords makes an item for each row of two flat columns of the first key. Their words settle most comparisons
// between the two. Where the words would not be comparable, they are all zero, and so all tie.
func (o Order) fillFirstWords(xItems []item, x *vector.Vector, yItems []item, y *vector.Vector) {
	for row := range xItems {
		xItems[row] = item{row: int32(row)}
	}
	for row := range yItems {
		yItems[row] = item{row: int32(row)}
	}
	if x.Nulls == nil && y.Nulls == nil && x.Layout == y.Layout {
		fillWords(xItems, x, 0, o[0].Descending)
		fillWords(yItems, y, 0, o[0].Descending)
	}
}
