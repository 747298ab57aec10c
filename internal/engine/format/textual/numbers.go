package textual

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
)

// maxDigits is how many digits always fit an int64.
const maxDigits = 18

// ParseLong reads digits with an optional sign, and nothing else.
func ParseLong(s string) (int64, bool) {
	if s != "" && s[len(s)-1] >= utf8.RuneSelf {
		s = text.ASCIIDigits(s)
	}
	if len(s) > maxDigits {
		if s[1]-'0' > 9 { // This avoids strconv's error, which allocates.
			return 0, false
		}
		x, err := strconv.ParseInt(s, 10, 64)
		return x, err == nil
	}

	digits := s
	if len(s) > 1 && (s[0] == '-' || s[0] == '+') {
		digits = s[1:]
	}
	var x int64
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return 0, false
		}
		x = x*10 + int64(digit)
	}
	if s != "" && s[0] == '-' {
		return -x, true
	}
	return x, s != ""
}

// parsePlain is the fast path for most numbers: up to maxDigits digits, with an optional minus and point.
func parsePlain(text string) (magnitude int64, scale int, ok bool) {
	if text != "" && text[0] == '-' {
		text = text[1:]
	}
	if len(text) > maxDigits || text == "" || text == "." {
		return 0, 0, false
	}
	point := -1
	for i := range len(text) {
		if digit := text[i] - '0'; digit <= 9 {
			magnitude = magnitude*10 + int64(digit)
		} else if text[i] == '.' && point < 0 {
			point = i
			scale = len(text) - 1 - i
		} else {
			return 0, 0, false
		}
	}
	return magnitude, scale, true
}

var powersOfTen = [maxDigits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// ParseFloat reads a float of 32 or 64 bits as Java does.
func ParseFloat(s string, bits int) (float64, bool) {
	// The quotient of two exact doubles is rounded correctly, and every integer below 2^53 is exact.
	if magnitude, scale, ok := parsePlain(s); ok && bits == 64 && magnitude < 1<<53 {
		x := float64(magnitude) / float64(powersOfTen[scale])
		if s[0] == '-' {
			x = -x
		}
		return x, true
	}

	// Unlike a cast, this takes only Java's own names for NaN and infinity.
	x, ok := text.ParseFloat(s, bits)
	if ok && (math.IsNaN(x) || math.IsInf(x, 0)) && !strings.ContainsAny(s, "0123456789") {
		word := strings.TrimLeft(strings.TrimSpace(s), "+-")
		return x, word == "NaN" || word == "Infinity"
	}
	return x, ok
}

// ParseDecimal reads a value of a decimal type. Commas between the digits are ignored.
func ParseDecimal(s string, t *types.Type) (decimal.Int128, bool) {
	if magnitude, scale, ok := parsePlain(s); ok && scale <= t.Scale && len(s)+t.Scale-scale <= maxDigits {
		magnitude *= powersOfTen[t.Scale-scale]
		fits := t.Precision > maxDigits || magnitude < powersOfTen[t.Precision]
		if s[0] == '-' {
			magnitude = -magnitude
		}
		return decimal.FromInt64(magnitude), fits
	}
	x, err := decimal.Parse(text.ASCIIDigits(strings.ReplaceAll(s, ",", "")), t.Precision, t.Scale)
	return x, err == nil
}

// DecimalType returns the type that has just the digits of a number, or nil if it is not a number or
// there is no such type.
func DecimalType(text string) *types.Type {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		text = text[1:]
	}
	var exponent int64
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		var ok bool
		if exponent, ok = ParseLong(text[at+1:]); !ok || int64(int32(exponent)) != exponent {
			return nil
		}
		text = text[:at]
	}

	integer, fraction, _ := strings.Cut(text, ".")
	digits := integer + fraction
	scale := len(fraction) - int(exponent)
	precision := max(len(strings.TrimLeft(digits, "0")), scale, 1)
	isNumber := digits != "" && strings.Trim(digits, "0123456789") == ""
	if !isNumber || scale < 0 || precision > types.MaxPrecision {
		return nil
	}
	return types.Decimal(precision, scale)
}

// WiderNumber returns the type that inference gives to numbers of two types, which are INT, BIGINT, DECIMAL or DOUBLE.
func WiderNumber(a, b *types.Type) *types.Type {
	if a.IsNarrowerThan(b) {
		a, b = b, a
	}
	if a.Kind != types.KindDecimal {
		return a
	}
	digits := max(integerDigits(a), integerDigits(b))
	scale := max(a.Scale, b.Scale)
	switch {
	case digits+scale > types.MaxPrecision:
		return types.Double
	case digits == integerDigits(a) && scale == a.Scale:
		return a
	}
	return types.Decimal(digits+scale, scale)
}

// integerDigits is that of types.DecimalFor, without its allocation: inference asks for each value.
func integerDigits(t *types.Type) int {
	switch t.Kind {
	case types.KindInt:
		return 10
	case types.KindLong:
		return 20
	default:
		return t.Precision - t.Scale
	}
}
