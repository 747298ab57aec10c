package keytable

import "vonk/internal/engine/data/vector"

// verifiedEntries remembers, for each key, an entry of a stable dictionary that is known to equal one column of it.
// A row with that entry needs no comparison, which saves most comparisons when rows are grouped by the
// strings of a joined table.
type verifiedEntries struct {
	dictionary *vector.Vector
	entries    []int32 // by the key's number; plus one
	rows       int     // seen since entries was cleared
}

// keysClearedPerRow is the most entries that are worth clearing for each row that used them.
const keysClearedPerRow = 8

// prepare makes an entry for each of the table's keys. It returns false if they cannot serve this column of a batch.
func (v *verifiedEntries) prepare(col *vector.Vector, keys int) bool {
	if col.Index == nil || !col.Base.Stable || col.Layout != vector.Bytes {
		return false
	}
	v.rows += col.Len
	if col.Base != v.dictionary {
		changesTooOften := v.dictionary != nil && v.rows < keys/keysClearedPerRow
		if changesTooOften {
			return false
		}
		v.dictionary = col.Base
		v.entries = v.entries[:0]
		v.rows = 0
	}
	v.entries = append(v.entries, make([]int32, keys-len(v.entries))...)
	return true
}

// remember notes that the dictionary entries of some rows equal their keys.
func (v *verifiedEntries) remember(col *vector.Vector, rows, ids []int32) {
	for _, row := range rows {
		v.entries[ids[row]] = col.Index[row] + 1
	}
}

// verify returns those of the known rows whose key is not the one with their number. A row may be listed twice.
// The added rows have just been stored.
func (t *generalTable) verify(a *vector.Arena, keys *vector.Batch, added, known, ids []int32) (wrong []int32) {
	for i, col := range keys.Cols {
		verified := &t.verified[i]
		stored := t.keys.Cols[i]
		if !verified.prepare(col, t.keys.Len) {
			wrong = appendMismatches(a, wrong, col, stored, known, ids)
			continue
		}

		verified.remember(col, added, ids)
		unverified := vector.Alloc[int32](a, len(known))[:0]
		for _, row := range known {
			if verified.entries[ids[row]] != col.Index[row]+1 {
				unverified = append(unverified, row)
			}
		}
		before := len(wrong)
		wrong = appendMismatches(a, wrong, col, stored, unverified, ids)
		if len(wrong) == before {
			verified.remember(col, unverified, ids)
		}
	}
	return wrong
}

// appendMismatches appends those of rows whose value is not the stored one with their number.
func appendMismatches(a *vector.Arena, wrong []int32, col, stored *vector.Vector, rows, ids []int32) []int32 {
	if len(rows) == 0 {
		return wrong
	}
	defer a.Release(a.Mark())
	col = col.Flat(a)
	if col.Nulls != nil || stored.Nulls != nil {
		all := rows
		rows = vector.Alloc[int32](a, len(all))[:0]
		for _, row := range all {
			if isNull := col.Nulls.Get(int(row)); isNull != stored.Nulls.Get(int(ids[row])) {
				wrong = append(wrong, row)
			} else if !isNull {
				rows = append(rows, row)
			}
		}
	}

	sameLayout := col.Layout == stored.Layout
	switch {
	case sameLayout && col.Layout == vector.Int32:
		return appendUnequal[int32](wrong, col, stored, rows, ids)
	case sameLayout && col.Layout == vector.Int64:
		return appendUnequal[int64](wrong, col, stored, rows, ids)
	case sameLayout && col.Layout == vector.Bytes:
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

func appendUnequal[T int32 | int64](wrong []int32, col, stored *vector.Vector, rows, ids []int32) []int32 {
	values, storedValues := vector.Values[T](col), vector.Values[T](stored)
	for _, row := range rows {
		if values[row] != storedValues[ids[row]] {
			wrong = append(wrong, row)
		}
	}
	return wrong
}
