package join

import (
	"math/bits"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec/keytable"
)

// Filter tells which values of one key may have a match in a table, so that a scan on the probing
// side can drop the other rows before it decodes them. It never passes a NULL.
type Filter struct {
	// Min and Max bound an integer key, as in a literal. Otherwise, and if the table is empty, they are nil.
	Min, Max any

	dense *denseSet // exact, or else
	bloom []uint64  // three bits of one word for each value
}

// Filter returns the filter of a key, for which NULL must not equal NULL.
func (t *Table) Filter(key int) *Filter { return t.filters[key]() }

func (t *Table) newFilter(key int) *Filter {
	f, col := &Filter{dense: t.dense}, t.keys.Cols[key]
	if col.Len > 0 && keytable.IsInteger(col.Type) {
		values := keytable.Integers(nil, col)
		lo, hi := 0, 0
		for row, x := range values {
			if x < values[lo] {
				lo = row
			} else if x > values[hi] {
				hi = row
			}
		}
		f.Min, f.Max = col.Value(lo), col.Value(hi)
		if len(t.keys.Cols) > 1 {
			f.dense = newDenseSet(values)
		}
	}
	if f.dense == nil {
		f.bloom = make([]uint64, 1<<bits.Len(uint(col.Len/6)))
		for _, h := range vector.HashRows(nil, []*vector.Vector{col}, col.Len) {
			f.bloom[h>>32&uint64(len(f.bloom)-1)] |= bloomBits(h)
		}
	}
	return f
}

func bloomBits(h uint64) uint64 { return 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) }

// Select returns the ascending rows that pass.
func (f *Filter) Select(a *vector.Arena, v *vector.Vector) []int32 {
	if f.dense != nil {
		return withoutNulls(f.dense.members(a, v), v)
	}
	rows, n := vector.Alloc[int32](a, v.Len), 0
	for row, h := range vector.HashRows(a, []*vector.Vector{v}, v.Len) {
		rows[n] = int32(row)
		if want := bloomBits(h); f.bloom[h>>32&uint64(len(f.bloom)-1)]&want == want {
			n++
		}
	}
	return withoutNulls(rows[:n], v)
}
