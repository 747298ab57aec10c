// Package vector holds columns of values and batches of rows.
//
// A vector has one of three forms:
//
//	flat        row i is stored at position i
//	constant    every row is position 0 of Base
//	dictionary  row i is position Index[i] of Base
//
// The strings "a", NULL, "bc" as a flat vector, and its rows 2, 2 and 0 as a dictionary over that:
//
//	flat        Heap "abc"   Data {0,1} {0,0} {1,2}   Nulls 0b010
//	dictionary  Base flat    Index 2 2 0
//
// A filter copies nothing: it returns dictionary vectors that share one selection vector as their
// Index. A Parquet dictionary and the build side of a join travel in the same form. Base is always
// flat. Accessors such as At and Str read any form; a hot loop calls Flat and then Values.
//
// Ownership: a vector that is handed to you is read-only, and is valid until you return, since its
// memory is an Arena's that the next batch reuses. Strings read from it are views of that memory.
// To keep values, append them to a vector of your own. A result may share its inputs' memory.
//
// The value under a NULL is arbitrary, except that a Span there is still within bounds.
//
// Validate checks these rules, and package vectortest stores test values in every form that they allow.
package vector

import (
	"math"
	"unsafe"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
)

// Layout is how a flat vector stores its values.
type Layout uint8

// The comment beside a layout says what Data holds.
const (
	Bool     Layout = iota // bool
	Int8                   // int8
	Int16                  // int16
	Int32                  // int32
	Int64                  // int64
	Float32                // float32
	Float64                // float64
	Int128                 // decimal.Int128
	Interval               // types.CalendarInterval
	Bytes                  // Span of Heap
	List                   // Span of the rows of Children: the elements, or the keys and the values
	Struct                 // nothing; Children has one vector for each field
)

var layoutWidths = [...]int{
	Bool: 1, Int8: 1, Int16: 2, Int32: 4, Int64: 8, Float32: 4, Float64: 8, Int128: 16, Interval: 16, Bytes: 8, List: 8, Struct: 0,
}

// IsInteger reports whether Data holds integers of 64 bits or fewer.
func (l Layout) IsInteger() bool { return l == Int8 || l == Int16 || l == Int32 || l == Int64 }

// Width returns the bytes of Data that one value takes.
func (l Layout) Width() int { return layoutWidths[l] }

// hasSpans reports whether Data holds a Span for each value.
func (l Layout) hasSpans() bool { return l == Bytes || l == List }

// LayoutOf returns the usual layout of a type. For a decimal it is Int64 whatever the precision:
// storage is narrow until a value needs more, and only above 18 digits may it be Int128. Code that
// reads such a decimal checks Layout, or calls Wide.
func LayoutOf(t *types.Type) Layout {
	switch t.Kind {
	case types.KindNull, types.KindBoolean:
		return Bool
	case types.KindByte:
		return Int8
	case types.KindShort:
		return Int16
	case types.KindInt, types.KindDate, types.KindYearMonth:
		return Int32
	case types.KindFloat:
		return Float32
	case types.KindDouble:
		return Float64
	case types.KindInterval:
		return Interval
	case types.KindString, types.KindBinary:
		return Bytes
	case types.KindArray, types.KindMap:
		return List
	case types.KindStruct, types.KindVariant:
		return Struct
	default:
		return Int64
	}
}

// Span is a range of a heap or of child rows. Spans may overlap and come in any order.
type Span struct{ Off, Len uint32 }

// In returns the span's bytes of heap as a string, without copying.
func (s Span) In(heap []byte) string {
	b := heap[s.Off : s.Off+s.Len]
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Bounds returns the span as a half-open range.
func (s Span) Bounds() (lo, hi int) { return int(s.Off), int(s.Off + s.Len) }

// Fixed is a value that Data can hold.
type Fixed interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64 |
		decimal.Int128 | types.CalendarInterval | Span | [2]uint64
}

// Vector is a column of Len values.
type Vector struct {
	Type   *types.Type
	Len    int
	Layout Layout

	// Stable promises that this flat vector stays valid and unchanged while it is referenced, so that
	// what is computed from it as a dictionary can be remembered across batches.
	Stable bool

	Base  *Vector // nil when flat
	Index []int32 // nil when flat or constant

	Nulls    Bitmap
	Data     []byte
	Heap     []byte
	Children []*Vector // in any form

	arena *Arena // where appending takes its memory
}

// IsFlat reports whether v stores its own values.
func (v *Vector) IsFlat() bool { return v.Base == nil }

// IsConst reports whether v is one value repeated.
func (v *Vector) IsConst() bool { return v.Base != nil && v.Index == nil }

// Storage returns the flat vector that holds v's values.
func (v *Vector) Storage() *Vector {
	if v.Base != nil {
		return v.Base
	}
	return v
}

// Locate returns the flat vector and the position where a row is stored.
func (v *Vector) Locate(row int) (*Vector, int) {
	switch {
	case v.Base == nil:
		return v, row
	case v.Index == nil:
		return v.Base, 0
	}
	return v.Base, int(v.Index[row])
}

// MayHaveNulls is false only if no row is NULL.
func (v *Vector) MayHaveNulls() bool { return v.Storage().Nulls != nil }

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool {
	flat, pos := v.Locate(row)
	return flat.Nulls.Get(pos)
}

// Values returns the values of a flat vector. T must match its layout.
func Values[T Fixed](v *Vector) []T { return Cast[T](v.Data) }

// Cast views bytes as values.
func Cast[T Fixed](data []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(zero)))
}

// BytesOf views values as bytes.
func BytesOf[T Fixed](values []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(zero)))
}

// At returns a row's value. T must match the layout: for a decimal use Decimal.
func At[T Fixed](v *Vector, row int) T {
	flat, pos := v.Locate(row)
	return Values[T](flat)[pos]
}

// Str returns a row of a string or binary vector, as a view of the vector's memory.
func (v *Vector) Str(row int) string {
	flat, pos := v.Locate(row)
	return Values[Span](flat)[pos].In(flat.Heap)
}

// Int returns a row of a vector of any integer layout.
func (v *Vector) Int(row int) int64 {
	switch v.Layout {
	case Int8:
		return int64(At[int8](v, row))
	case Int16:
		return int64(At[int16](v, row))
	case Int32:
		return int64(At[int32](v, row))
	default:
		return At[int64](v, row)
	}
}

// Decimal returns a row of a decimal vector, narrow or wide.
func (v *Vector) Decimal(row int) decimal.Int128 {
	if v.Layout == Int64 {
		return decimal.FromInt64(At[int64](v, row))
	}
	return At[decimal.Int128](v, row)
}

// Range returns the rows of Elements, or of Keys and Elements, that make up a row of an array or map.
func (v *Vector) Range(row int) (lo, hi int) { return At[Span](v, row).Bounds() }

// Keys returns the keys of all rows of a map vector.
func (v *Vector) Keys() *Vector { return v.Storage().Children[0] }

// Elements returns the elements of all rows of an array vector, or the values of a map vector.
func (v *Vector) Elements() *Vector {
	children := v.Storage().Children
	return children[len(children)-1]
}

// Field returns a field of a struct vector, row for row. Where the struct is NULL it is arbitrary.
func (v *Vector) Field(a *Arena, field int) *Vector {
	child := v.Storage().Children[field]
	switch {
	case v.IsFlat():
		return child
	case v.IsConst():
		return child.Repeat(a, 0, v.Len)
	}
	return child.Select(a, v.Index)
}

// headerBytes is about the size of a Vector itself.
const headerBytes = 160

// Size returns the bytes that v keeps alive.
func (v *Vector) Size() int64 {
	size := int64(headerBytes + cap(v.Data) + cap(v.Heap) + 8*cap(v.Nulls) + 4*cap(v.Index))
	if v.Base != nil {
		size += v.Base.Size()
	}
	for _, child := range v.Children {
		size += child.Size()
	}
	return size
}

// MaxInteger returns the largest value of a type that is stored as an integer.
func MaxInteger(t *types.Type) int64 { return math.MaxInt64 >> (64 - 8*LayoutOf(t).Width()) }
