package join

import (
	"math/bits"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec/keytable"
)

// Filter tells which values of one key may have a match in a table, so that a scan on the probe
// side can drop the other rows before it decodes them. It never passes a NULL.
type Filter struct {
	// Min and Max bound an integer key, as in a literal. Otherwise, and if the table is empty, they are nil.
	Min, Max any

	dense *denseSet // exact; nil if the values are too sparse
	bloom []uint64  // used otherwise; each value sets three bits of one word
}

// keysPerBloomWord gives each key at least 10 bits, so that a few percent of the other values pass, at the cost of one
// load each. BenchmarkJoinFilter in run/exec times it.
const keysPerBloomWord = 6

// Filter returns the filter of a key, for which NULL must not equal NULL.
func (t *Table) Filter(key int) *Filter { return t.filters[key]() }

func (t *Table) newFilter(key int) *Filter {
	f := &Filter{dense: t.dense}
	col := t.keys.Cols[key]
	if col.Len > 0 && keytable.IsInteger(col.Type) {
		values := keytable.Integers(nil, col)
		minRow, maxRow := 0, 0
		for row, x := range values {
			if x < values[minRow] {
				minRow = row
			} else if x > values[maxRow] {
				maxRow = row
			}
		}
		f.Min, f.Max = col.Value(minRow), col.Value(maxRow)
		if len(t.keys.Cols) > 1 {
			f.dense = newDenseSet(values)
		}
	}
	if f.dense == nil {
		f.bloom = make([]uint64, 1<<bits.Len(uint(col.Len/keysPerBloomWord)))
		for _, h := range vector.HashRows(nil, []*vector.Vector{col}, col.Len) {
			f.bloom[f.bloomWord(h)] |= bloomBits(h)
		}
	}
	return f
}

func (f *Filter) bloomWord(h uint64) uint64 { return h >> 32 & uint64(len(f.bloom)-1) }

func bloomBits(h uint64) uint64 { return 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) }

// Select returns the ascending rows that pass.
func (f *Filter) Select(a *vector.Arena, v *vector.Vector) []int32 {
	if f.dense != nil {
		return withoutNulls(f.dense.members(a, v), v)
	}
	rows := vector.Alloc[int32](a, v.Len)
	n := 0
	for row, h := range vector.HashRows(a, []*vector.Vector{v}, v.Len) {
		rows[n] = int32(row)
		if want := bloomBits(h); f.bloom[f.bloomWord(h)]&want == want {
			n++
		}
	}
	return withoutNulls(rows[:n], v)
}
