package eval

import "vonk/internal/engine/data/vector"

// maxMemoEntries bounds the memory of a memo, which no reservation covers.
const maxMemoEntries = 1 << 17

// dictionaryMemo holds the value of a function of one column for every entry of that column's
// dictionary. A LIKE on a Parquet dictionary, or on a column of a broadcast table, then costs one
// look-up for each row. For upper(s):
//
//	s        dictionary "air" "rail"   index 1 0 0 1
//	result   memo       "AIR" "RAIL"   the same index
type dictionaryMemo struct {
	dictionary *vector.Vector
	rowsSeen   int
	values     *vector.Vector
	failed     bool // an entry raised an error, which may be reported only for a row that has that entry
}

// addMemo gives a memo to a node that is a pure function of one column.
func (n *node) addMemo() {
	if n.column >= 0 && n.compute != nil {
		n.memo = &dictionaryMemo{}
	}
}

// fromMemo returns n's value from its memo, or nil.
func (n *node) fromMemo(f *frame) *vector.Vector {
	m := n.memo
	if m == nil {
		return nil
	}
	col := f.known(n.column)
	if col.Index == nil || !col.Base.Stable || col.Base.Len > maxMemoEntries {
		return nil
	}
	if m.dictionary != col.Base {
		*m = dictionaryMemo{dictionary: col.Base}
	}
	// Waiting until as many rows have passed as there are entries at most doubles the work.
	m.rowsSeen += f.n
	if m.values == nil && !m.failed && m.rowsSeen >= col.Base.Len {
		entries := &frame{ctx: f.ctx, n: col.Base.Len, values: make([]*vector.Vector, len(f.values))}
		entries.values[n.column] = col.Base
		values, err := n.compute(entries)
		m.failed = err != nil
		if !m.failed {
			m.values = values.Clone()
			m.values.Stable = true
		}
	}
	if m.values == nil {
		return nil
	}
	return m.values.Select(nil, col.Index)
}
