// Package keytable numbers distinct keys from 0, for grouping and joining. NULL is a key like any other.
//
// A batch takes the cheapest method that suits it:
//
//	one integer in a small range   an array indexed by the key
//	one integer                    open addressing, with the key in the slot
//	dictionaries and small ranges  an array indexed by their codes, in front of the general table
//	anything else                  open addressing on a part of the hash, verified a column at a time
//
// BenchmarkKeyTable in run/exec has a case for each.
package keytable

import (
	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// Table holds distinct keys. Find may be called concurrently once nothing more is inserted.
type Table struct {
	// Keys has a row for each key, at its number.
	Keys *vector.Batch

	ints    *intTable // instead of the others, for one integer
	general generalTable
	codes   codeCache
}

// New returns an empty table for keys of the given types, of which there may be none.
func New(columns []*types.Type) *Table {
	t := &Table{Keys: vector.NewBatch(nil, columns, 0)}
	t.general.keys = t.Keys
	t.general.verified = make([]verifiedEntries, len(columns))
	if len(columns) == 1 && IsInteger(columns[0]) {
		t.ints = &intTable{nullID: -1}
	}
	return t
}

// IsInteger reports whether every value of a type is stored as an int32 or an int64.
func IsInteger(t *types.Type) bool {
	layout := vector.LayoutOf(t)
	// Only a decimal has a precision this large, and its vectors may be wide.
	return layout == vector.Int32 || (layout == vector.Int64 && t.Precision <= decimal.MaxNarrowPrecision)
}

// Integers returns the values of a vector whose type IsInteger. Those under a NULL are arbitrary.
func Integers(a *vector.Arena, v *vector.Vector) []int64 {
	v = v.Flat(a)
	if v.Layout != vector.Int32 {
		return vector.Values[int64](v.Narrow(a))
	}
	wide := vector.Alloc[int64](a, v.Len)
	for row, x := range vector.Values[int32](v) {
		wide[row] = int64(x)
	}
	return wide
}

// Bounds returns the least and the greatest of one or more values.
func Bounds(values []int64) (lo, hi int64) {
	lo, hi = values[0], values[0]
	for _, x := range values {
		lo, hi = min(lo, x), max(hi, x)
	}
	return lo, hi
}

// Len returns the number of keys.
func (t *Table) Len() int { return t.Keys.Len }

// Size returns the bytes held.
func (t *Table) Size() int64 {
	size := t.Keys.Size() + int64(8*len(t.general.slots)+4*cap(t.codes.ids))
	for _, verified := range t.general.verified {
		size += int64(4 * cap(verified.entries))
	}
	if t.ints != nil {
		size += int64(16*len(t.ints.slots) + 4*len(t.ints.direct))
	}
	return size
}

// Reset empties the table and keeps its memory.
func (t *Table) Reset() {
	t.Keys.Reset()
	clear(t.general.slots)
	t.codes.domains = nil
	for i := range t.general.verified {
		t.general.verified[i].dictionary = nil
	}
	if t.ints != nil {
		t.ints.reset()
	}
}

// Insert returns the number of each row's key, and adds the keys that are new.
func (t *Table) Insert(a *vector.Arena, keys *vector.Batch) []int32 {
	switch {
	case len(keys.Cols) == 0:
		t.Keys.Len = 1
		return vector.Zeroed[int32](a, keys.Len)
	case t.ints != nil:
		ids, added := t.ints.insert(a, keys.Cols[0])
		t.Keys.Append(keys.Select(a, added))
		return ids
	}
	if ids := t.codes.insert(a, keys, &t.general); ids != nil {
		return ids
	}
	return t.general.insert(a, keys)
}

// Find returns the number of each row's key, or -1.
func (t *Table) Find(a *vector.Arena, keys *vector.Batch) []int32 {
	switch {
	case len(keys.Cols) == 0 || t.Len() == 0:
		ids := vector.Alloc[int32](a, keys.Len)
		for row := range ids {
			ids[row] = int32(t.Len()) - 1 // the one key without columns, or -1 in an empty table
		}
		return ids
	case t.ints != nil:
		return t.ints.find(a, keys.Cols[0])
	}
	return t.general.find(a, keys)
}
