package sorting

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// Top emits the first n rows of its input in order, n > 0, and never holds many more.
func Top(t *exec.Task, keys []plan.SortKey, columns []*plan.Column, n int, in exec.Input, emit kernel.Emit) error {
	b, memory := newBuffer(keys, columns), t.Reserve()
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
			batch = batch.Select(t.Arena, b.order.before(t.Arena, b.keys(batch), last, items[:batch.Len]))
		}
		b.rows.Append(batch)
		if b.rows.Len >= 2*n {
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

// before returns the rows of keys that come before the one row of bound. Items is scratch, one a row.
func (o Order) before(a *vector.Arena, keys, bound []*vector.Vector, items []item) []int32 {
	for row := range items {
		items[row] = item{row: int32(row)}
	}
	// The first word settles most rows. Without words, all tie at zero.
	var limit [1]item
	if first := keys[0].Flat(a); first.Nulls == nil && bound[0].Nulls == nil && first.Layout == bound[0].Layout {
		fillWords(items, first, 0, o[0].Descending)
		fillWords(limit[:], bound[0], 0, o[0].Descending)
	}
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
	for _, list := range [][]item{rows, limits} {
		for i := range list {
			list[i].row = int32(i)
		}
	}
	if first := keys.Cols[0].Flat(a); first.Nulls == nil && bounds.Cols[0].Nulls == nil && first.Layout == bounds.Cols[0].Layout {
		fillWords(rows, first, 0, o[0].Descending)
		fillWords(limits, bounds.Cols[0], 0, o[0].Descending)
	}
	places := vector.Alloc[int32](a, keys.Len)
	for row, it := range rows {
		lo, hi := 0, len(limits)
		for lo < hi {
			mid := (lo + hi) / 2
			if word := limits[mid].word; word < it.word || (word == it.word && o.Compare(bounds.Cols, mid, keys.Cols, row) < 0) {
				lo = mid + 1
			} else {
				hi = mid
			}
		}
		places[row] = int32(lo)
	}
	return places
}
