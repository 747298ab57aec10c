package decimal

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// The reasons that text is not a decimal of a given type.
var (
	ErrSyntax   = errors.New("not a number")
	ErrOverflow = errors.New("too large for its type")
	ErrTooLong  = errors.New("more than 38 digits before the point")
)

// A double or a float holds exactly every integer of so many bits, and every power of ten up to such a scale.
const (
	DoubleBits          = 53
	MaxExactDoubleScale = 22
	floatBits           = 24
	maxExactFloatScale  = 10
)

// Parse reads digits with an optional sign, point and exponent, rounded half up to the scale.
func Parse(text string, precision, scale int) (Int128, error) {
	negative := strings.HasPrefix(text, "-")
	if negative || strings.HasPrefix(text, "+") {
		text = text[1:]
	}
	// integerDigits counts the digits before the point from the first that is not zero.
	integerDigits := 0
	digits := 0
	first := -1
	point := false
	end := len(text)
scan:
	for i := range len(text) {
		switch c := text[i]; {
		case c >= '0' && c <= '9':
			digits++
			if first < 0 && c != '0' {
				first = i
			}
			if first >= 0 && !point {
				integerDigits++
			} else if first < 0 && point {
				integerDigits--
			}
		case c == '.' && !point:
			point = true
		case c == 'e' || c == 'E':
			exponent, err := strconv.ParseInt(text[i+1:], 10, 32)
			if err != nil {
				return Int128{}, ErrSyntax
			}
			integerDigits += int(exponent)
			end = i
			break scan
		default:
			return Int128{}, ErrSyntax
		}
	}
	switch {
	case digits == 0:
		return Int128{}, ErrSyntax
	case first < 0:
		return Int128{}, nil
	case integerDigits > MaxPrecision:
		return Int128{}, ErrTooLong
	case integerDigits+scale > precision:
		return Int128{}, ErrOverflow
	}
	x := leadingDigits(text[first:end], integerDigits+scale)
	if !x.Fits(precision) {
		return Int128{}, ErrOverflow
	}
	return x.negateIf(negative), nil
}

// leadingDigits returns the number made of the first keep digits, padded with zeros or rounded.
func leadingDigits(text string, keep int) (x Int128) {
	if keep < 0 {
		return x
	}
	for i := range len(text) {
		if text[i] == '.' {
			continue
		}
		digit := uint64(text[i] - '0')
		switch {
		case keep == 0:
			return x.Add(Int128{Lo: digit / 5})
		case x.Hi == 0 && x.Lo < 1e18:
			x.Lo = x.Lo*10 + digit
		default:
			x, _ = x.Mul(powers[1])
			x = x.Add(Int128{Lo: digit})
		}
		keep--
	}
	x, _ = x.Shift(keep, HalfUp)
	return x
}

// FromFloat rounds the printed form of the finite x to a scale, as Spark does, and reports whether
// the result is within 128 bits.
func FromFloat(x float64, scale int, rounding Rounding) (Int128, bool) {
	if scale >= 0 && scale <= MaxExactDoubleScale && (rounding == HalfUp || rounding == HalfEven) {
		// Away from a tie, the printed form and the binary value round the same way. Below 1e13 the product is off by less than 0.01.
		scaled := x * math.Pow10(scale)
		if nearest := math.RoundToEven(scaled); math.Abs(scaled) < 1e13 && math.Abs(scaled-nearest) < 0.49 {
			return FromInt64(int64(nearest)), true
		}
	}
	unscaled, from := Printed(x, 64)
	return FromInt64(unscaled).Shift(scale-from, rounding)
}

// Float64 returns the double nearest to x at a scale.
func (x Int128) Float64(scale int) float64 {
	n := int64(x.Lo)
	isExact := x.IsInt64() && n > -1<<DoubleBits && n < 1<<DoubleBits
	if isExact && scale >= 0 && scale <= MaxExactDoubleScale {
		// Both operands are exact, so there is one rounding.
		return float64(n) / math.Pow10(scale)
	}
	return x.parseFloat(scale, 64)
}

// Float32 returns the float nearest to x at a scale.
func (x Int128) Float32(scale int) float32 {
	n := int64(x.Lo)
	isExact := x.IsInt64() && n > -1<<floatBits && n < 1<<floatBits
	if isExact && scale >= 0 && scale <= maxExactFloatScale {
		return float32(n) / float32(math.Pow10(scale))
	}
	return float32(x.parseFloat(scale, 32))
}

func (x Int128) parseFloat(scale, size int) float64 {
	var buf [64]byte
	text := strconv.AppendInt(append(x.Append(buf[:0], 0), 'e'), int64(-scale), 10)
	f, _ := strconv.ParseFloat(string(text), size) // out of range, it is the infinity that we want
	return f
}

// Append appends what Format returns.
func (x Int128) Append(dst []byte, scale int) []byte {
	if x.Hi < 0 {
		dst = append(dst, '-')
	}
	var buf [48]byte
	digits := buf[:0]
	x = x.Abs()
	if x.Hi == 0 {
		digits = strconv.AppendUint(digits, x.Lo, 10)
	} else {
		high, low := quoRem(x, powers[19])
		var lowBuf [20]byte
		lowDigits := strconv.AppendUint(lowBuf[:0], low.Lo, 10)
		digits = strconv.AppendUint(digits, high.Lo, 10)
		digits = append(append(digits, zeros[:19-len(lowDigits)]...), lowDigits...)
	}

	switch integerDigits := len(digits) - scale; {
	case scale <= 0:
		return append(dst, digits...)
	case integerDigits > 0:
		return append(append(append(dst, digits[:integerDigits]...), '.'), digits[integerDigits:]...)
	default:
		return append(append(append(dst, "0."...), zeros[:-integerDigits]...), digits...)
	}
}

const zeros = "00000000000000000000000000000000000000"

// Bytes returns the shortest big-endian two's complement of x, as Java's BigInteger does.
func (x Int128) Bytes() []byte {
	size := Int128{x.Lo ^ uint64(x.Hi>>63), x.Hi ^ x.Hi>>63}.Big().BitLen()/8 + 1
	out := make([]byte, size)
	for i := size - 1; i >= 0; i-- {
		out[i] = byte(x.Lo)
		x = Int128{x.Lo>>8 | uint64(x.Hi)<<56, x.Hi >> 8}
	}
	return out
}
