// Package vectortest stores the same values in every form that a vector may have, so that a test can demand the same
// result from each. SQL cannot choose the form in which a function or an operator gets its input.
package vectortest

import (
	"math/rand/v2"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// Form is one way to store the rows of a batch.
type Form struct {
	Name string
	// Encode returns batches that have the rows of a batch between them, in order. None is empty, and none shares
	// memory with another or with the original.
	Encode func(r *rand.Rand, batch *vector.Batch) []*vector.Batch
}

// Forms lists every form. The first is the plain one, with which the others are compared.
var Forms = []Form{
	{"flat", byColumn(func(_ *rand.Rand, v *vector.Vector) *vector.Vector { return v.Clone() })},
	{"irregular", byColumn(Irregular)},
	{"dictionary", byColumn(Dictionary)},
	{"filtered", filtered},
	{"constant", constants},
	{"mixed", mixed},
}

func byColumn(encode func(*rand.Rand, *vector.Vector) *vector.Vector) func(*rand.Rand, *vector.Batch) []*vector.Batch {
	return func(r *rand.Rand, batch *vector.Batch) []*vector.Batch {
		if batch.Len == 0 {
			return nil
		}
		out := &vector.Batch{Len: batch.Len}
		for _, col := range batch.Cols {
			out.Cols = append(out.Cols, encode(r, col))
		}
		return []*vector.Batch{out}
	}
}

// Irregular returns v as a flat vector that takes every liberty that package vector allows: real values under its NULLs,
// spans that overlap and are out of order, children in dictionary form, wide storage for small decimals, and a NULL
// bitmap even if no bit is set.
func Irregular(r *rand.Rand, v *vector.Vector) *vector.Vector {
	filled := vector.New(nil, v.Type, v.Len)
	nulls := vector.NewBitmap(nil, v.Len)
	for row := range v.Len {
		if v.IsNull(row) {
			filled.AppendValue(RandomValue(r, v.Type))
			nulls.Set(row)
		} else {
			filled.AppendRow(v, row)
		}
	}

	out := Dictionary(r, filled).Flat(nil)
	if v.Type.Kind == types.KindDecimal && v.Type.Precision > decimal.MaxNarrowPrecision {
		out = out.Wide(nil)
	}
	if out.Layout == vector.List {
		for i, child := range out.Children {
			out.Children[i] = Dictionary(r, child)
		}
	}
	out.Nulls = nulls
	return out
}

// Dictionary returns v in dictionary form, as a Parquet file or a join gives it. The dictionary is stable and in random
// order. It has each value once or twice, and entries that no row uses, a NULL among them half of the time.
func Dictionary(r *rand.Rand, v *vector.Vector) *vector.Vector {
	base := vector.New(nil, v.Type, 0)
	base.AppendValue(RandomValue(r, v.Type))
	if r.IntN(2) == 0 {
		base.AppendNull()
	}

	type entry struct {
		value string
		copy  int
	}
	positions := map[entry]int32{}
	index := make([]int32, v.Len)
	for _, row := range r.Perm(v.Len) {
		key := entry{format(v.Value(row)), r.IntN(2)}
		if _, ok := positions[key]; !ok {
			positions[key] = int32(base.Len)
			base.AppendRow(v, row)
		}
		index[row] = positions[key]
	}
	base.Stable = true
	return base.Select(nil, index)
}

// Constant returns one row of v, n times, in constant form.
func Constant(v *vector.Vector, row, n int) *vector.Vector {
	return vector.Const(v.Type, v.Value(row), n)
}

// filtered stores a batch as a filter leaves it: the columns share one index into rows of which some were dropped.
func filtered(r *rand.Rand, batch *vector.Batch) []*vector.Batch {
	if batch.Len == 0 {
		return nil
	}
	columns := TypesOf(batch)
	all := vector.NewBatch(nil, columns, 0)
	kept := make([]int32, batch.Len)
	for row := range kept {
		all.Append(RandomBatch(r, columns, r.IntN(2)))
		kept[row] = int32(all.Len)
		all.Append(batch.Slice(nil, row, row+1))
	}
	return []*vector.Batch{all.Select(nil, kept)}
}

// constants makes a batch of constants from each run of equal rows.
func constants(_ *rand.Rand, batch *vector.Batch) (out []*vector.Batch) {
	rows := Rows(batch)
	for lo, hi := 0, 0; lo < batch.Len; lo = hi {
		for hi < batch.Len && rows[hi] == rows[lo] {
			hi++
		}
		run := &vector.Batch{Len: hi - lo}
		for _, col := range batch.Cols {
			run.Cols = append(run.Cols, Constant(col, lo, run.Len))
		}
		out = append(out, run)
	}
	return out
}

// mixed cuts a batch into short ones, and chooses a form for each column of each.
func mixed(r *rand.Rand, batch *vector.Batch) (out []*vector.Batch) {
	for lo := 0; lo < batch.Len; {
		part := batch.Slice(nil, lo, min(lo+pick(r, 1, 2, 3, 20, 70), batch.Len))
		lo += part.Len
		for i, col := range part.Cols {
			part.Cols[i] = inRandomForm(r, col)
		}
		out = append(out, part)
	}
	return out
}

func inRandomForm(r *rand.Rand, v *vector.Vector) *vector.Vector {
	switch choice := r.IntN(3); {
	case isUniform(v) && r.IntN(2) == 0:
		return Constant(v, 0, v.Len)
	case choice == 0:
		return Irregular(r, v)
	case choice == 1:
		return Dictionary(r, v)
	}
	return v.Clone()
}

func isUniform(v *vector.Vector) bool {
	first := format(v.Value(0))
	for row := 1; row < v.Len; row++ {
		if format(v.Value(row)) != first {
			return false
		}
	}
	return true
}

// TypesOf returns the types of a batch's columns.
func TypesOf(batch *vector.Batch) []*types.Type {
	columns := make([]*types.Type, len(batch.Cols))
	for i, col := range batch.Cols {
		columns[i] = col.Type
	}
	return columns
}

// BatchOf returns a batch of one or more columns of equal length.
func BatchOf(cols ...*vector.Vector) *vector.Batch {
	return &vector.Batch{Len: cols[0].Len, Cols: cols}
}

func (f Form) String() string { return f.Name + " input" }
