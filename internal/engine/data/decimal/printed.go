package decimal

import (
	"math"
	"math/big"
	"strconv"
)

// Printed returns the digits, without zeros at their end, and the scale with which Java 17 prints a
// finite float of 32 or 64 bits. Spark converts a float to a decimal or a string by these. They read back
// as x, and are nearly always the fewest that do: 2.14748365E9 and 9.999999999999999E22 are exceptions.
func Printed(x float64, bits int) (unscaled int64, scale int) {
	mantissa, leastExponent := 53, -1074
	if bits == 32 {
		mantissa, leastExponent = 24, -149
	}
	abs := math.Abs(x)
	fraction, exponent := math.Frexp(abs)
	switch {
	case abs == 0:
	case exponent > mantissa && exponent < 64:
		scale = -int(float64(max(exponent-mantissa-2, 0)) * (math.Ln2 / math.Ln10))
		rounded, _ := FromInt64(int64(abs)).Shift(scale, HalfUp)
		unscaled = int64(rounded.Lo)
	case exponent >= 64 && abs < 1e41, // above which no edge between two floats has few digits
		fraction == 0.5 && (exponent >= 64 || abs < 1e-3), exponent < leastExponent+16:
		margin := max(exponent-mantissa, leastExponent) - 1
		if fraction == 0.5 { // the float below is nearer, and Java takes the one above to be as near
			margin--
		}
		unscaled, scale = generate(abs, margin)
	default:
		unscaled, scale = shortest(abs, bits)
	}

	for unscaled != 0 && unscaled%10 == 0 {
		unscaled, scale = unscaled/10, scale-1
	}
	if x < 0 {
		unscaled = -unscaled
	}
	return unscaled, scale
}

func shortest(x float64, bits int) (unscaled int64, scale int) {
	var buf [32]byte
	text := strconv.AppendFloat(buf[:0], x, 'e', -1, bits)
	scale = -1
	for i, c := range text {
		if c == 'e' {
			exponent, _ := strconv.Atoi(string(text[i+1:])) // AppendFloat wrote it
			return unscaled, scale - exponent
		}
		if c != '.' {
			unscaled, scale = unscaled*10+int64(c-'0'), scale+1
		}
	}
	return unscaled, scale
}

// generate is Steele and White's method: it takes digits of x, two at least, until they or the next
// such number lie within two to the power of margin of it.
func generate(x float64, margin int) (unscaled int64, scale int) {
	fraction, exponent := math.Frexp(x)
	low := min(exponent-53, margin)
	rest, within := big.NewInt(int64(fraction*0x1p53)), big.NewInt(1)
	rest.Lsh(rest, uint(exponent-53-low))
	within.Lsh(within, uint(margin-low))
	digits, places := shortest(x, 64)
	scale = places - FromInt64(digits).Digits() // one place before the first digit
	unit := big.NewInt(1)
	digit := new(big.Int)
	ten := big.NewInt(10)
	for _, n := range []*big.Int{rest, within} {
		n.Lsh(n.Mul(n, bigPow10(max(scale, 0))), uint(max(low, 0)))
	}

	unit.Lsh(unit.Mul(unit, bigPow10(max(-scale, 0))), uint(max(-low, 0)))
	// Java computes in longs where it can. There the upper edge does not count, and a sum may overflow.
	common := min(rest.TrailingZeroBits(), within.TrailingZeroBits(), max(unit.TrailingZeroBits(), 1)-1)
	inLongs := x >= 1<<63 && unit.BitLen()-int(common) < 64
	for count := 1; ; count++ {
		within.Mul(within, ten)
		digit.QuoRem(rest.Mul(rest, ten), unit, rest)
		unscaled, scale = unscaled*10+digit.Int64(), scale+1
		down, up := rest.Cmp(within) < 0, digit.Add(rest, within).Cmp(unit) >= 0
		if inLongs {
			up = digit.Cmp(unit) > 0 && (digit.BitLen()-int(common) < 64 || within.BitLen()-int(common) > 63)
		}
		if count < 2 || (!down && !up) {
			continue
		}
		if half := digit.Lsh(rest, 1).Cmp(unit); up && (!down || half > 0 || (half == 0 && unscaled%2 == 1)) {
			unscaled++
		}
		return unscaled, scale
	}
}
