package vector

import "vonk/internal/engine/data/types"

// BatchSize is the usual number of rows in a batch: enough to hide the cost of each call, and few enough that the columns
// of a pipeline stay in the second-level cache.
const BatchSize = 4096

// Batch is Len rows, with one vector for each column. It may have rows and no columns.
type Batch struct {
	Len  int
	Cols []*Vector
}

// NewBatch returns an empty batch to append to.
func NewBatch(a *Arena, columns []*types.Type, capacity int) *Batch {
	b := &Batch{Cols: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Cols[i] = New(a, t, capacity)
	}
	return b
}

// Select returns the given rows of b, in that order, without copying values.
func (b *Batch) Select(a *Arena, rows []int32) *Batch {
	out := &Batch{Len: len(rows), Cols: make([]*Vector, len(b.Cols))}
	// Columns that went through the same filter or join share an index, so it is composed once.
	var lastIndex, composed []int32
	for i, col := range b.Cols {
		sharesIndex := len(col.Index) > 0 && len(lastIndex) > 0 && &col.Index[0] == &lastIndex[0]
		if sharesIndex {
			out.Cols[i] = col.view(len(rows), composed)
			continue
		}
		out.Cols[i] = col.Select(a, rows)
		if len(col.Index) > 0 {
			lastIndex = col.Index
			composed = out.Cols[i].Index
		}
	}
	return out
}

// Slice returns the rows from lo up to hi without copying values.
func (b *Batch) Slice(a *Arena, lo, hi int) *Batch {
	out := &Batch{Len: hi - lo, Cols: make([]*Vector, len(b.Cols))}
	for i, col := range b.Cols {
		out.Cols[i] = col.Slice(a, lo, hi)
	}
	return out
}

// Append appends a deep copy of src to a batch that the caller owns.
func (b *Batch) Append(src *Batch) {
	for i, col := range b.Cols {
		col.Append(src.Cols[i])
	}
	b.Len += src.Len
}

// Clone returns a flat, deep copy of b on the heap.
func (b *Batch) Clone() *Batch {
	out := &Batch{Len: b.Len, Cols: make([]*Vector, len(b.Cols))}
	for i, col := range b.Cols {
		out.Cols[i] = col.Clone()
	}
	return out
}

// Reset empties a batch that the caller owns, and keeps its memory.
func (b *Batch) Reset() {
	b.Len = 0
	for _, col := range b.Cols {
		col.Reset()
	}
}

// Size returns the bytes that b keeps alive.
func (b *Batch) Size() int64 {
	var size int64
	for _, col := range b.Cols {
		size += col.Size()
	}
	return size
}

// Bytes returns the bytes that the rows of a flat batch take, without its spare capacity.
func (b *Batch) Bytes() int64 { return usedBytes(b.Cols) }

func usedBytes(vectors []*Vector) (size int64) {
	for _, v := range vectors {
		size += int64(len(v.Data)+len(v.Heap)+8*len(v.Nulls)) + usedBytes(v.Children)
	}
	return size
}

// Row returns a row as Go values; see Vector.Value.
func (b *Batch) Row(row int) []any {
	values := make([]any, len(b.Cols))
	for i, col := range b.Cols {
		values[i] = col.Value(row)
	}
	return values
}
