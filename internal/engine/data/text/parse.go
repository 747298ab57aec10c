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

// trim drops the spaces and control characters around text, as Java's String.trim does. Spark's
// own parsers also drop DEL.
func trim(text string, del bool) string {
	for text != "" && (text[0] <= ' ' || (del && text[0] == 0x7f)) {
		text = text[1:]
	}
	for n := len(text); n > 0 && (text[n-1] <= ' ' || (del && text[n-1] == 0x7f)); n-- {
		text = text[:n-1]
	}
	return text
}

// ParseBool reads t, true, y, yes, 1 and their opposites, in any letter case.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(trim(text, true)) {
	case "t", "true", "y", "yes", "1":
		return true, true
	case "f", "false", "n", "no", "0":
		return false, true
	}
	return false, false
}

// ParseInt reads an integer of an integral type. With fraction, digits after a point are allowed
// and dropped, as when ANSI mode is off.
func ParseInt(text string, t *types.Type, fraction bool) (int64, bool) {
	text = trim(text, true)
	negative := text != "" && text[0] == '-'
	if negative || (text != "" && text[0] == '+') {
		text = text[1:]
	}
	var magnitude uint64
	for i := range len(text) {
		digit := uint64(text[i] - '0')
		if digit > 9 || magnitude > math.MaxInt64/10 {
			if !fraction || text[i] != '.' || strings.Trim(text[i+1:], "0123456789") != "" {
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

// ParseFloat reads a float of 32 or 64 bits as Java spells it, or inf, infinity or nan in any case.
func ParseFloat(text string, bits int) (float64, bool) {
	text = trim(text, false)
	if text == "" || strings.IndexByte(text, '_') >= 0 {
		return 0, false
	}
	x, err := strconv.ParseFloat(text, bits)
	if errors.Is(err, strconv.ErrSyntax) {
		last := len(text) - 1
		if text == "+NaN" || text == "-NaN" {
			return math.NaN(), true
		}
		if last > 0 && strings.IndexByte("dDfF", text[last]) >= 0 && text[last-1] <= '9' {
			x, err = strconv.ParseFloat(text[:last], bits)
		}
	}
	return x, !errors.Is(err, strconv.ErrSyntax)
}

// ParseDecimal reads a value of a decimal type. Its errors are those of decimal.Parse.
func ParseDecimal(text string, t *types.Type) (decimal.Int128, error) {
	x, err := decimal.Parse(trim(text, false), t.Precision, t.Scale)
	if errors.Is(err, decimal.ErrSyntax) {
		return decimal.Parse(ASCIIDigits(trim(text, false)), t.Precision, t.Scale)
	}
	return x, err
}

// ASCIIDigits spells the digits of other scripts, which Java's integers and decimals may have, as ours.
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
