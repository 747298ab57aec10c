package vector

import (
	"math"
	"math/bits"
	"unsafe"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/sparkerr"
)

// minBuffer is the bytes of a buffer when it first grows, so that appending a few values does not grow it for each.
const minBuffer = 64

// reserve returns buf with room for extra more bytes.
func (v *Vector) reserve(buf []byte, extra int) []byte {
	if len(buf)+extra <= cap(buf) {
		return buf
	}
	need := len(buf) + extra
	if need > math.MaxUint32 {
		panic(sparkerr.Spark.New("EXCEED_LIMIT_LENGTH",
			"One column of a batch needs more than 4 GiB. Lower spark.vonk.batchSize, or make the values smaller."))
	}
	grown := Alloc[byte](v.arena, min(max(need, 2*cap(buf), minBuffer), math.MaxUint32))
	return grown[:copy(grown, buf)]
}

// extend adds n rows that are not NULL, and returns their part of Data.
func (v *Vector) extend(n int) []byte {
	start := len(v.Data)
	size := n * v.Layout.Width()
	v.Data = v.reserve(v.Data, size)[:start+size]
	v.Len += n
	for v.Nulls != nil && len(v.Nulls) < words(v.Len) {
		v.Nulls = append(v.Nulls, 0)
	}
	return v.Data[start:]
}

// Push appends one value. T must match the layout: for a decimal use AppendDecimal.
func Push[T Fixed](v *Vector, value T) { Cast[T](v.extend(1))[0] = value }

// AppendNull appends a NULL.
func (v *Vector) AppendNull() {
	clear(v.extend(1))
	v.SetNull(v.Len - 1)
	if v.Layout == Struct {
		for _, child := range v.Children {
			child.AppendNull()
		}
	}
}

// AppendString appends a copy of s to a string or binary vector.
func (v *Vector) AppendString(s string) {
	v.Heap = v.reserve(v.Heap, len(s))
	Push(v, Span{uint32(len(v.Heap)), uint32(len(s))})
	v.Heap = append(v.Heap, s...)
}

// AppendBytes appends a copy of b to a string or binary vector.
func (v *Vector) AppendBytes(b []byte) { v.AppendString(unsafe.String(unsafe.SliceData(b), len(b))) }

// AppendDecimal appends an unscaled decimal, widening the storage if it must.
func (v *Vector) AppendDecimal(x decimal.Int128) {
	if v.Layout == Int64 && x.IsInt64() {
		Push(v, int64(x.Lo))
		return
	}
	v.widen()
	Push(v, x)
}

func (v *Vector) widen() {
	v.Data = v.Wide(v.arena).Data
	v.Layout = Int128
}

// EndList appends the array or map made of the child rows from start on. The caller notes the
// child's length as start, appends to the children, and then calls this.
func (v *Vector) EndList(start int) {
	Push(v, Span{uint32(start), uint32(v.Children[0].Len - start)})
}

// EndStruct appends the struct whose fields the caller has just appended to the children.
func (v *Vector) EndStruct() { v.extend(1) }

// AppendRow appends a deep copy of one row of src.
func (v *Vector) AppendRow(src *Vector, row int) {
	src, row = src.Locate(row)
	switch {
	case src.Nulls.Get(row):
		v.AppendNull()
	case v.Layout == Bytes:
		v.AppendString(src.Str(row))
	case v.Layout == List:
		start := v.Children[0].Len
		lo, hi := src.Range(row)
		for i, child := range v.Children {
			child.AppendRange(src.Children[i], lo, hi)
		}
		v.EndList(start)
	case v.Layout == Struct:
		for i, child := range v.Children {
			child.AppendRow(src.Children[i], row)
		}
		v.EndStruct()
	case v.Layout == Int128 || src.Layout == Int128:
		v.AppendDecimal(src.Decimal(row))
	default:
		copy(v.extend(1), src.Data[row*v.Layout.Width():])
	}
}

// shortRange is the most rows that AppendRange copies one by one, to avoid making a slice. BenchmarkAppendRange checks it.
const shortRange = 16

// AppendRange appends a deep copy of the rows of src from lo up to hi.
func (v *Vector) AppendRange(src *Vector, lo, hi int) {
	if hi-lo > shortRange {
		v.Append(src.Slice(v.arena, lo, hi))
		return
	}
	for row := lo; row < hi; row++ {
		v.AppendRow(src, row)
	}
}

// Append appends a deep copy of every row of src.
func (v *Vector) Append(src *Vector) {
	if src.Len == 0 {
		return
	}
	if src.Layout == Int128 {
		v.widen()
	} else if v.Layout == Int128 {
		src = src.Wide(v.arena)
	}

	start := v.Len
	added := v.extend(src.Len)
	copyValues(added, src)
	if src.MayHaveNulls() {
		v.appendNulls(start, NullsOf(v.arena, src.Len, src), added)
	}

	switch v.Layout {
	case Bytes:
		v.copyBytes(Cast[Span](added), src.Storage().Heap)
	case List:
		v.copyElements(Cast[Span](added), src.Storage().Children)
	case Struct:
		for i, child := range v.Children {
			child.Append(src.Field(v.arena, i))
		}
	default: // Data has the whole value.
	}
}

// appendNulls marks the NULLs among the rows that were just added from start on. It empties their spans in added, so that
// what lay under them is not copied.
func (v *Vector) appendNulls(start int, nulls Bitmap, added []byte) {
	for i, word := range nulls {
		for ; word != 0; word &= word - 1 {
			row := i<<6 + bits.TrailingZeros64(word)
			v.SetNull(start + row)
			if v.Layout.hasSpans() {
				Cast[Span](added)[row] = Span{}
			}
		}
	}
}

// copyBytes copies the bytes that spans refer to in heap to v's own heap, and points the spans there.
func (v *Vector) copyBytes(spans []Span, heap []byte) {
	total := 0
	for _, span := range spans {
		total += int(span.Len)
	}
	at := len(v.Heap)
	v.Heap = v.reserve(v.Heap, total)[:at+total]
	dst := v.Heap
	for i, span := range spans {
		from := int(span.Off)
		if span.Len <= 16 && from+16 <= len(heap) && at+16 <= len(dst) {
			// One move of 16 bytes is cheaper than a call; the next value overwrites the excess.
			*(*[16]byte)(dst[at:]) = *(*[16]byte)(heap[from:])
		} else {
			copy(dst[at:], heap[from:from+int(span.Len)])
		}
		spans[i].Off = uint32(at)
		at += int(span.Len)
	}
}

// copyElements does for lists what copyBytes does for strings.
func (v *Vector) copyElements(spans []Span, children []*Vector) {
	total := 0
	for _, span := range spans {
		total += int(span.Len)
	}
	rows := Alloc[int32](v.arena, total)[:0]
	for i, span := range spans {
		spans[i].Off = uint32(v.Children[0].Len + len(rows))
		for k := range span.Len {
			rows = append(rows, int32(span.Off+k))
		}
	}
	for i, child := range v.Children {
		child.Append(children[i].Select(v.arena, rows))
	}
}

// Clone returns a flat, deep copy of v on the heap.
func (v *Vector) Clone() *Vector {
	clone := New(nil, v.Type, v.Len)
	clone.Append(v)
	return clone
}

// Reset empties a vector that the caller owns, and keeps its memory.
func (v *Vector) Reset() {
	v.Len = 0
	v.Layout = LayoutOf(v.Type)
	v.Nulls = nil
	v.Data = v.Data[:0]
	v.Heap = v.Heap[:0]
	for _, child := range v.Children {
		child.Reset()
	}
}
