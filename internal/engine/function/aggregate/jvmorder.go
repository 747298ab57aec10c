package aggregate

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/rowhash"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/java/murmur3"
)

// Spark promises no order in collect_set, and no choice among the ties of mode, yet its hash tables
// give the same ones on every run, and users' tests come to expect them. For single values these
// functions give the same.
//
// This file is frozen. It copies hash orders that Spark does not promise, and that may change with Scala or the JVM.
// It stays because orders that agree today should go on agreeing; add no further type or function to it.

// totalOrder is Java's Double.compare: NaN is the greatest, and -0.0 is less than 0.0.
func totalOrder(x, y float64) int {
	return cmp.Or(vector.CompareFloats(x, y), function.OneIf(x == 0)*(function.OneIf(math.Signbit(y))-function.OneIf(math.Signbit(x))))
}

func fold64(x uint64) int32 { return int32(x ^ x>>32) }

// javaHash returns a value's hashCode.
func javaHash(v *vector.Vector, row int) int32 {
	switch {
	case v.Type.Kind == types.KindDecimal:
		return decimalHash(v.Decimal(row), v.Type.Scale)
	case v.Layout == vector.Bool:
		if vector.At[bool](v, row) {
			return 1231
		}
		return 1237
	case v.Layout == vector.Int64:
		return fold64(uint64(v.Int(row)))
	case v.Layout.IsInteger():
		return int32(v.Int(row))
	case v.Layout == vector.Float32:
		return int32(math.Float32bits(vector.At[float32](v, row)))
	case v.Layout == vector.Float64:
		return fold64(math.Float64bits(vector.At[float64](v, row)))
	case v.Layout == vector.Bytes:
		return murmur3.Bytes(v.Str(row), rowhash.Seed)
	}
	return 0
}

// scalaHash differs in that equal numbers of different types have equal hashes.
func scalaHash(v *vector.Vector, row int) int32 {
	switch {
	case v.IsNull(row):
		return 0
	case v.Type.Kind == types.KindBinary: // Spark collects it as an unsafe array: a length, a bitmap and the bytes, in words
		value := v.Str(row)
		header := 8 + (len(value)+63)/64*8
		words := make([]byte, header+(len(value)+7)&^7)
		binary.LittleEndian.PutUint64(words, uint64(len(value)))
		copy(words[header:], value)
		return murmur3.Bytes(string(words), rowhash.Seed)
	case v.Layout == vector.Float32:
		if x := float64(vector.At[float32](v, row)); !math.IsNaN(x) {
			return numberHash(x)
		}
		return 0x7fc00000
	case v.Layout == vector.Float64:
		return numberHash(vector.At[float64](v, row))
	case v.Layout == vector.Int64 && v.Type.Kind != types.KindDecimal && v.Int(row) == int64(int32(v.Int(row))):
		return int32(v.Int(row))
	}
	return javaHash(v, row)
}

func numberHash(x float64) int32 {
	switch isInteger := x == math.Trunc(x); {
	case math.IsNaN(x):
		return 0x7ff80000
	case isInteger && x >= math.MinInt32 && x <= math.MaxInt32:
		return int32(x)
	case isInteger && math.Abs(x) < 0x1p63:
		return fold64(uint64(int64(x)))
	case x == float64(float32(x)):
		return int32(math.Float32bits(float32(x)))
	}
	return fold64(math.Float64bits(x))
}

// decimalHash is that of Scala's BigDecimal, which hashes as an integer or a double if it is one.
func decimalHash(x decimal.Int128, scale int) int32 {
	for ; scale > 0; scale-- {
		shorter, _ := x.Shift(-1, decimal.Down)
		if back, _ := shorter.Shift(1, decimal.Down); back != x {
			break
		}
		x = shorter
	}

	switch {
	case scale == 0 && x.IsInt64() && int64(x.Lo) == int64(int32(x.Lo)):
		return int32(x.Lo)
	case scale == 0 && x.IsInt64():
		return fold64(x.Lo)
	case scale == 0:
		return bigIntegerHash(x)
	}
	double := x.Float64(scale)
	if digits, places := decimal.Printed(double, 64); places == scale && decimal.FromInt64(digits) == x {
		return numberHash(double)
	}
	return bigIntegerHash(x) ^ int32(bits.RotateLeft32(uint32(scale)*0xcc9e2d51, 15)*0x1b873593) // Murmur3's last step
}

func bigIntegerHash(x decimal.Int128) (code int32) {
	size := x.Abs()
	for _, word := range [...]int32{int32(size.Hi >> 32), int32(size.Hi), int32(size.Lo >> 32), int32(size.Lo)} {
		code = 31*code + word
	}
	return code * int32(x.Cmp(decimal.Int128{}))
}

// scalaBuckets returns the buckets of a mutable.HashSet or HashMap of so many values: 16, doubled when three quarters full.
func scalaBuckets(values int) int {
	buckets := 16
	for 4*values >= 3*buckets {
		buckets *= 2
	}
	return buckets
}

// sortAsScalaSet orders rows by their bucket in a mutable.HashSet, and in a bucket by hash.
func sortAsScalaSet(a *vector.Arena, v *vector.Vector, rows []int32) {
	buckets := uint32(scalaBuckets(len(rows)))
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

// openSlot returns where Spark's open hash map of so many values first tries to put one. It has 64 slots,
// doubled when seven tenths full.
func openSlot(v *vector.Vector, row, values int) int {
	slots := 64
	for values > slots*7/10 {
		slots *= 2
	}
	var code [4]byte
	binary.LittleEndian.PutUint32(code[:], uint32(javaHash(v, row)))
	return int(murmur3.Bytes(string(code[:]), 0)) & (slots - 1)
}
