package aggregate

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"vonk/internal/engine/function/hash"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
)

// Spark promises no order in collect_set, and no choice among the ties of mode, yet its hash tables
// give the same ones on every run, and users' tests come to expect them. For single values these
// functions give the same.

func fold64(x uint64) int32 { return int32(x ^ x>>32) }

// javaHash returns a value's hashCode.
func javaHash(v *vector.Vector, row int) int32 {
	switch {
	case v.Type.Kind == types.KindDecimal:
		return numberHash(v.Decimal(row).Float64(v.Type.Scale))
	case v.Layout == vector.Bool:
		return int32(1237 - 6*flag(vector.At[bool](v, row)))
	case v.Layout == vector.Int64:
		return fold64(uint64(v.Int(row)))
	case v.Layout < vector.Int64:
		return int32(v.Int(row))
	case v.Layout == vector.Float32:
		return int32(math.Float32bits(vector.At[float32](v, row)))
	case v.Layout == vector.Float64:
		return fold64(math.Float64bits(vector.At[float64](v, row)))
	case v.Layout == vector.Bytes:
		return hash.Murmur3Bytes(v.Str(row), hash.Seed)
	}
	return 0
}

// scalaHash differs in that equal numbers of different types hash alike.
func scalaHash(v *vector.Vector, row int) int32 {
	switch {
	case v.Layout == vector.Float32:
		return numberHash(float64(vector.At[float32](v, row)))
	case v.Layout == vector.Float64:
		return numberHash(vector.At[float64](v, row))
	case v.Layout == vector.Int64 && v.Type.Kind != types.KindDecimal && v.Int(row) == int64(int32(v.Int(row))):
		return int32(v.Int(row))
	}
	return javaHash(v, row)
}

func numberHash(x float64) int32 {
	switch whole := x == math.Trunc(x); {
	case whole && x >= math.MinInt32 && x <= math.MaxInt32:
		return int32(x)
	case whole && math.Abs(x) < 0x1p63:
		return fold64(uint64(int64(x)))
	case x == float64(float32(x)):
		return int32(math.Float32bits(float32(x)))
	}
	return fold64(math.Float64bits(x))
}

// sortAsScalaSet orders rows by their bucket in a mutable.HashSet, and in a bucket by hash.
func sortAsScalaSet(a *vector.Arena, v *vector.Vector, rows []int32) {
	buckets := uint32(16)
	for 4*len(rows) >= 3*int(buckets) {
		buckets *= 2
	}
	keys := vector.Alloc[[2]uint64](a, len(rows))
	for i, row := range rows {
		h := uint32(scalaHash(v, int(row)))
		h ^= h >> 16
		keys[i] = [2]uint64{uint64(h&(buckets-1))<<32 | uint64(h^1<<31), uint64(row)}
	}
	slices.SortFunc(keys, func(x, y [2]uint64) int { return cmp.Or(cmp.Compare(x[0], y[0]), cmp.Compare(x[1], y[1])) })
	for i, key := range keys {
		rows[i] = int32(key[1])
	}
}

// openSlot returns where Spark's open hash map of so many values first tries to put one.
func openSlot(v *vector.Vector, row, values int) int {
	slots := 64
	for values > slots*7/10 {
		slots *= 2
	}
	var code [4]byte
	binary.LittleEndian.PutUint32(code[:], uint32(javaHash(v, row)))
	return int(hash.Murmur3Bytes(string(code[:]), 0)) & (slots - 1)
}
