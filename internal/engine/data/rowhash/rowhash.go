// Package rowhash computes Spark's hashes of rows, for the functions hash and xxhash64 and for partitions and buckets.
package rowhash

import (
	"math"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// Seed is where Spark starts the hash of a row.
const Seed = 42

// algorithm hashes the three forms to which Spark reduces every value.
type algorithm[H int32 | int64] interface {
	ofInt(x int32, seed H) H
	ofLong(x int64, seed H) H
	ofBytes(x string, seed H) H
}

// chain hashes a row of v with the hash so far as the seed. A NULL leaves that unchanged.
func chain[H int32 | int64](h algorithm[H], v *vector.Vector, row int, seed H) H {
	v, row = v.Locate(row)
	if v.Nulls.Get(row) {
		return seed
	}
	if v.Type.Kind == types.KindDecimal && v.Type.Precision > decimal.MaxNarrowPrecision {
		return h.ofBytes(string(v.Decimal(row).Bytes()), seed)
	}

	switch v.Layout {
	case vector.Bool:
		return h.ofInt(int32(v.Data[row]), seed)
	case vector.Int64:
		return h.ofLong(v.Int(row), seed)
	case vector.Float32:
		return h.ofInt(floatBits(vector.At[float32](v, row)), seed)
	case vector.Float64:
		return h.ofLong(doubleBits(vector.At[float64](v, row)), seed)
	case vector.Interval:
		x := vector.At[types.CalendarInterval](v, row)
		return h.ofInt(x.Months, h.ofInt(x.Days, h.ofLong(x.Micros, seed)))
	case vector.Bytes:
		return h.ofBytes(v.Str(row), seed)
	case vector.List, vector.Struct:
		lo, hi := row, row+1
		if v.Layout == vector.List {
			lo, hi = v.Range(row)
		}
		for at := lo; at < hi; at++ {
			for _, child := range v.Children {
				seed = chain(h, child, at, seed)
			}
		}
		return seed
	default:
		return h.ofInt(int32(v.Int(row)), seed)
	}
}

// floatBits and doubleBits have one zero, and Java's one NaN.
func floatBits(x float32) int32 {
	if math.IsNaN(float64(x)) {
		return 0x7fc00000
	}
	return int32(math.Float32bits(x + 0))
}

func doubleBits(x float64) int64 {
	if math.IsNaN(x) {
		return 0x7ff8 << 48
	}
	return int64(math.Float64bits(x + 0))
}

func seeds[H int32 | int64](a *vector.Arena, n int) []H {
	hashes := vector.Alloc[H](a, n)
	for row := range hashes {
		hashes[row] = Seed
	}
	return hashes
}
