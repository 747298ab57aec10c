// Package decimal computes on Spark's decimals: integers of up to 38 digits, whose scale is in
// their type.
package decimal

import (
	"cmp"
	"math/big"
	"math/bits"
)

// MaxNarrowPrecision is the most digits that always fit an int64.
const MaxNarrowPrecision = 18

// Int128 is an unscaled decimal in two's complement, laid out as Arrow's decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// FromInt64 widens x.
func FromInt64(x int64) Int128 { return Int128{uint64(x), x >> 63} }

// IsInt64 reports whether int64(x.Lo) is x.
func (x Int128) IsInt64() bool { return x.Hi == int64(x.Lo)>>63 }

// Add returns x + y, wrapping around.
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	return Int128{lo, x.Hi + y.Hi + int64(carry)}
}

// Neg returns -x.
func (x Int128) Neg() Int128 { return Int128{^x.Lo, ^x.Hi}.Add(Int128{Lo: 1}) }

// Cmp returns -1, 0 or 1 as x is less than, equal to or greater than y.
func (x Int128) Cmp(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// Big returns x as a big integer.
func (x Int128) Big() *big.Int {
	b := big.NewInt(x.Hi)
	return b.Add(b.Lsh(b, 64), new(big.Int).SetUint64(x.Lo))
}

// Format prints x with scale digits after the point, and no exponent.
func (x Int128) Format(scale int) string { return string(x.Append(nil, scale)) }
