package text

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// trimLikeJava drops the spaces and control characters around text, as Java's String.trim does.
func trimLikeJava(text string) string { return trim(text, false) }

// trimLikeSpark also drops DEL, as Spark's own parsers do.
func trimLikeSpark(text string) string { return trim(text, true) }

func trim(text string, dropsDEL bool) string {
	const del = 0x7f
	isSpace := func(c byte) bool { return c <= ' ' || (dropsDEL && c == del) }
	for text != "" && isSpace(text[0]) {
		text = text[1:]
	}
	for text != "" && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// ParseBool reads t, true, y, yes, 1 and their opposites, in any letter case.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(trimLikeSpark(text)) {
	case "t", "true", "y", "yes", "1":
		return true, true
	case "f", "false", "n", "no", "0":
		return false, true
	}
	return false, false
}

// ParseInt reads an integer of an integral type. With allowsFraction, digits after a point are allowed
// and dropped, as when ANSI mode is off.
func ParseInt(text string, t *types.Type, allowsFraction bool) (int64, bool) {
	text = trimLikeSpark(text)
	negative := text != "" && text[0] == '-'
	if negative || (text != "" && text[0] == '+') {
		text = text[1:]
	}

	var magnitude uint64
	for i := range len(text) {
		digit := uint64(text[i] - '0')
		if digit > 9 || magnitude > math.MaxInt64/10 {
			if !allowsFraction || !isFraction(text[i:]) {
				return 0, false
			}
			break
		}
		magnitude = magnitude*10 + digit
	}
	if negative {
		return -int64(magnitude), text != "" && magnitude <= uint64(vector.MaxInteger(t))+1
	}
	return int64(magnitude), text != "" && magnitude <= uint64(vector.MaxInteger(t))
}

func isFraction(text string) bool {
	digits, hasPoint := strings.CutPrefix(text, ".")
	return hasPoint && strings.Trim(digits, "0123456789") == ""
}

// ParseFloat reads a float of 32 or 64 bits as Java writes it, or inf, infinity or nan in any case.
func ParseFloat(text string, bits int) (float64, bool) {
	text = trimLikeJava(text)
	if text == "" || strings.IndexByte(text, '_') >= 0 {
		return 0, false
	}
	x, err := strconv.ParseFloat(text, bits)
	if errors.Is(err, strconv.ErrSyntax) {
		if text == "+NaN" || text == "-NaN" {
			return math.NaN(), true
		}
		// Java allows the suffix of a literal, as in 1.5f, though not after a word such as "inf".
		last := len(text) - 1
		if last > 0 && strings.IndexByte("dDfF", text[last]) >= 0 && text[last-1] <= '9' {
			x, err = strconv.ParseFloat(text[:last], bits)
		}
	}
	return x, !errors.Is(err, strconv.ErrSyntax)
}

// ParseDecimal reads a value of a decimal type. Its errors are those of decimal.Parse.
func ParseDecimal(text string, t *types.Type) (decimal.Int128, error) {
	x, err := decimal.Parse(trimLikeJava(text), t.Precision, t.Scale)
	if errors.Is(err, decimal.ErrSyntax) {
		return decimal.Parse(ASCIIDigits(trimLikeJava(text)), t.Precision, t.Scale)
	}
	return x, err
}

// ASCIIDigits replaces the digits of other scripts, which Java accepts in integers and decimals, with ASCII digits.
func ASCIIDigits(text string) string { return strings.Map(asciiDigit, text) }

func asciiDigit(r rune) rune {
	if r <= unicode.MaxASCII {
		return r
	}
	for _, digits := range unicode.Nd.R16 {
		if r >= rune(digits.Lo) && r <= rune(digits.Hi) {
			return '0' + (r-rune(digits.Lo))%10
		}
	}
	return r
}
