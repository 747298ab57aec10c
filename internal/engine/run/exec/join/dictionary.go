package join

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec/keytable"
	"vonk/internal/invariants"
)

// BenchmarkJoinProbe/dense in run/exec includes the cost of encoding, but not what later operators gain from it.
const (
	// emitsBeforeEncoding is how often each row is emitted, on average, before the strings are encoded. Waiting until then
	// bounds the cost of encoding by a part of the work that is already done.
	emitsBeforeEncoding = 2
	// maxEntries keeps a dictionary, and what is computed from it, in the cache.
	maxEntries = 1 << 12
)

// minRowsBeforeEncoding keeps a join with little output from encoding at all.
var minRowsBeforeEncoding = invariants.Threshold(vector.BatchSize, 4)

// countEmitted notes that rows of a shared table were emitted. After enough of them, its columns of repeated strings
// become dictionaries, so that the operators after the join hash, compare and compute on a few entries.
func (t *Table) countEmitted(a *vector.Arena, rows int) {
	threshold := int64(max(emitsBeforeEncoding*t.Len, minRowsBeforeEncoding))
	after := t.emittedRows.Add(int64(rows))
	before := after - int64(rows)
	if after < threshold || before >= threshold {
		return // Only the task that crosses the threshold encodes.
	}

	encoded := &vector.Batch{Len: t.Len, Cols: slices.Clone(t.rows.Load().Cols)}
	for i, col := range encoded.Cols {
		if col.Layout == vector.Bytes {
			encoded.Cols[i] = asDictionary(a, col)
		}
	}
	t.rows.Store(encoded)
}

// asDictionary returns a flat vector as a stable dictionary, or unchanged if that would be large or over half its length.
func asDictionary(a *vector.Arena, v *vector.Vector) *vector.Vector {
	values := &vector.Batch{Len: v.Len, Cols: []*vector.Vector{v}}
	entries := keytable.New([]*types.Type{v.Type})
	var index []int32
	for lo := 0; lo < v.Len; lo += vector.BatchSize {
		index = appendNumbers(a, index, entries, values, lo)
		if entries.Len() > min(maxEntries, v.Len/2) {
			return v
		}
	}
	dictionary := entries.Keys.Cols[0]
	dictionary.Stable = true
	return dictionary.Select(nil, index)
}
