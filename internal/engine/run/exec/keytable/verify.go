package keytable

import "vonk/internal/engine/data/vector"

// witness remembers, for each key, an entry of a stable dictionary that is known to equal one column of it.
// A row with that entry needs no comparison, which spares most of them when rows are grouped by the
// strings of a joined table.
type witness struct {
	dictionary *vector.Vector
	entries    []int32 // plus one
	rows       int     // seen since entries was cleared
}

// follow reports whether the witness can speak for a column of a batch.
func (w *witness) follow(col *vector.Vector, keys int) bool {
	if col.Index == nil || !col.Base.Stable || col.Layout != vector.Bytes {
		return false
	}
	w.rows += col.Len
	if col.Base != w.dictionary {
		if w.dictionary != nil && w.rows < keys/8 {
			return false // Dictionaries change faster than clearing pays.
		}
		w.dictionary = col.Base
		w.entries = w.entries[:0]
		w.rows = 0
	}
	w.entries = append(w.entries, make([]int32, keys-len(w.entries))...)
	return true
}

// verify returns those of the known rows, perhaps twice, whose key is not the one with their number.
// The fresh rows have just been stored.
func (t *generalTable) verify(a *vector.Arena, keys *vector.Batch, fresh, known, ids []int32) (wrong []int32) {
	for i, col := range keys.Cols {
		w, stored := &t.witnesses[i], t.keys.Cols[i]
		if !w.follow(col, t.keys.Len) {
			wrong = mismatches(a, wrong, col, stored, known, ids)
			continue
		}
		for _, row := range fresh {
			w.entries[ids[row]] = col.Index[row] + 1
		}
		doubtful := vector.Alloc[int32](a, len(known))[:0]
		for _, row := range known {
			if w.entries[ids[row]] != col.Index[row]+1 {
				doubtful = append(doubtful, row)
			}
		}
		before := len(wrong)
		wrong = mismatches(a, wrong, col, stored, doubtful, ids)
		if len(wrong) == before {
			for _, row := range doubtful {
				w.entries[ids[row]] = col.Index[row] + 1
			}
		}
	}
	return wrong
}

// mismatches appends those of rows whose value is not the stored one with their number.
func mismatches(a *vector.Arena, wrong []int32, col, stored *vector.Vector, rows, ids []int32) []int32 {
	if len(rows) == 0 {
		return wrong
	}
	defer a.Release(a.Mark())
	col = col.Flat(a)
	if col.Nulls != nil || stored.Nulls != nil {
		all := rows
		rows = vector.Alloc[int32](a, len(all))[:0]
		for _, row := range all {
			if null := col.Nulls.Get(int(row)); null != stored.Nulls.Get(int(ids[row])) {
				wrong = append(wrong, row)
			} else if !null {
				rows = append(rows, row)
			}
		}
	}
	plain := col.Layout == stored.Layout
	switch {
	case plain && col.Layout == vector.Int32:
		return differing[int32](wrong, col, stored, rows, ids)
	case plain && col.Layout == vector.Int64:
		return differing[int64](wrong, col, stored, rows, ids)
	case plain && col.Layout == vector.Bytes:
		spans := vector.Values[vector.Span](col)
		storedSpans := vector.Values[vector.Span](stored)
		for _, row := range rows {
			if spans[row].In(col.Heap) != storedSpans[ids[row]].In(stored.Heap) {
				wrong = append(wrong, row)
			}
		}
	default:
		for _, row := range rows {
			if vector.Compare(col, int(row), stored, int(ids[row])) != 0 {
				wrong = append(wrong, row)
			}
		}
	}
	return wrong
}

func differing[T int32 | int64](wrong []int32, col, stored *vector.Vector, rows, ids []int32) []int32 {
	values, storedValues := vector.Values[T](col), vector.Values[T](stored)
	for _, row := range rows {
		if values[row] != storedValues[ids[row]] {
			wrong = append(wrong, row)
		}
	}
	return wrong
}
