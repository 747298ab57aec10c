package vector

import (
	"math"
	"math/bits"
	"unsafe"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
)

// Any odd numbers with well-mixed bits would do. The multiplier is 2^64 divided by the golden ratio.
const (
	hashMultiplier = 0x9e3779b97f4a7c15
	hashSalt       = 0xa0761d6478bd642f
	hashOfNull     = 0xe7037ed1a0b428db
)

// Mix folds x into the hash h. Both halves of the wide product are used, so every bit of the
// result is good, and partitions and table slots can take theirs from opposite ends.
func Mix(h, x uint64) uint64 {
	hi, lo := bits.Mul64(h^x^hashSalt, hashMultiplier)
	return hi ^ lo
}

// HashString is the engine's hash of a string. It is the same in every process, so that the order
// of an aggregate's rows is too.
func HashString(s string) uint64 {
	n := len(s)
	h := uint64(n) * hashMultiplier
	p := unsafe.Pointer(unsafe.StringData(s))
	switch {
	case n >= 8:
		for i := 0; i < n-8; i += 8 {
			h = Mix(h, *(*uint64)(unsafe.Add(p, i)))
		}
		return Mix(h, *(*uint64)(unsafe.Add(p, n-8)))
	case n >= 4:
		return Mix(h, uint64(*(*uint32)(p))<<32|uint64(*(*uint32)(unsafe.Add(p, n-4))))
	case n > 0:
		return Mix(h, uint64(s[0])<<16|uint64(s[n/2])<<8|uint64(s[n-1]))
	}
	return h
}

// FloatBits returns the bits of x, with one NaN and one zero, so that equal values have equal bits.
func FloatBits(x float64) uint64 {
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		const quietNaN = 0x7ff8000000000000
		return quietNaN
	}
	return math.Float64bits(x)
}

// HashRows returns the engine's own hash of each of the n rows of the columns. Rows that Compare
// equal have the same hash. It is not Spark's Murmur3, and no user sees it.
func HashRows(a *Arena, columns []*Vector, n int) []uint64 {
	hashes := Zeroed[uint64](a, n)
	for _, col := range columns {
		mark := a.Mark()
		for row, word := range hashWords(a, col) {
			hashes[row] = Mix(hashes[row], word)
		}
		a.Release(mark)
	}
	return hashes
}

// hashWords reduces each row of v to one word, which for a number is the number.
func hashWords(a *Arena, v *Vector) []uint64 {
	hasFewEntries := v.Base != nil && v.Base.Len < v.Len
	isCostly := v.Layout.hasSpans() || v.Layout == Struct || v.MayHaveNulls()
	if hasFewEntries && isCostly {
		entryWords := Of(types.Long, hashWords(a, v.Base))
		return Values[uint64](entryWords.view(v.Len, v.Index).Flat(a))
	}

	v = v.Flat(a)
	if v.Layout == Int64 && v.Nulls == nil {
		return Values[uint64](v)
	}
	out := Alloc[uint64](a, v.Len)
	switch v.Layout {
	case Int32:
		for row, x := range Values[int32](v) {
			out[row] = uint64(x)
		}
	case Int64:
		copy(out, Values[uint64](v))
	case Bytes:
		for row, span := range Values[Span](v) {
			out[row] = HashString(span.In(v.Heap))
		}
	default:
		for row := range out {
			out[row] = HashRow(v, row)
		}
	}
	for i, word := range v.Nulls {
		for ; word != 0; word &= word - 1 {
			out[i<<6+bits.TrailingZeros64(word)] = hashOfNull
		}
	}
	return out
}

// HashRow reduces one row to a word that is equal for equal rows. Mix it before taking bits of it.
func HashRow(v *Vector, row int) uint64 {
	v, row = v.Locate(row)
	if v.Nulls.Get(row) {
		return hashOfNull
	}
	var h uint64
	switch v.Layout {
	case Bool:
		return uint64(v.Data[row])
	case Float32:
		return FloatBits(float64(At[float32](v, row)))
	case Float64:
		return FloatBits(At[float64](v, row))
	case Int128, Interval:
		x := At[decimal.Int128](v, row)
		if x.IsInt64() {
			return x.Lo // as in a narrow vector
		}
		return Mix(x.Lo, uint64(x.Hi))
	case Bytes:
		return HashString(v.Str(row))
	case List:
		lo, hi := v.Range(row)
		for i := lo; i < hi; i++ {
			for _, child := range v.Children {
				h = Mix(h, HashRow(child, i))
			}
		}
		return h
	case Struct:
		for _, child := range v.Children {
			h = Mix(h, HashRow(child, row))
		}
		return h
	default:
		return uint64(v.Int(row))
	}
}
