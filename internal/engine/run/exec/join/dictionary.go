package join

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec/keytable"
)

// gave notes that rows of a shared table have come out. Once each has done so twice on average, its strings
// that repeat become dictionaries: what follows the join then hashes, compares and computes on a few entries
// that stay in the cache. Waiting until then bounds the cost by a part of the work already done.
func (t *Table) gave(a *vector.Arena, rows int) {
	worth := int64(max(2*t.Len, vector.BatchSize))
	if given := t.given.Add(int64(rows)); given < worth || given-int64(rows) >= worth {
		return
	}
	encoded := &vector.Batch{Len: t.Len, Cols: slices.Clone(t.rows.Load().Cols)}
	for i, col := range encoded.Cols {
		if col.Layout == vector.Bytes {
			encoded.Cols[i] = asDictionary(a, col)
		}
	}
	t.rows.Store(encoded)
}

const maxEntries = 1 << 12

// asDictionary returns a flat vector as a stable dictionary, or as it is if that would be large or no smaller.
func asDictionary(a *vector.Arena, v *vector.Vector) *vector.Vector {
	entries := keytable.New([]*types.Type{v.Type})
	var index []int32
	for lo := 0; lo < v.Len; lo += vector.BatchSize {
		mark := a.Mark()
		part := v.Slice(a, lo, min(lo+vector.BatchSize, v.Len))
		index = append(index, entries.Insert(a, &vector.Batch{Len: part.Len, Cols: []*vector.Vector{part}})...)
		a.Release(mark)
		if entries.Len() > min(maxEntries, v.Len/2) {
			return v
		}
	}
	dictionary := entries.Keys.Cols[0]
	dictionary.Stable = true
	return dictionary.Select(nil, index)
}
