package json

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"vonk/internal/engine/data/decimal"
)

// Escaping says which bytes of a written string are escaped.
type Escaping [256]bool

// Spark writes JSON with two generators, one of characters and one of bytes, which escape differently.
var (
	// Minimal escapes quotes, backslashes and control characters.
	Minimal = newEscaping(false)
	// SurrogatePairs also escapes a character beyond U+FFFF, such as an emoji, as its two UTF-16 code units.
	SurrogatePairs = newEscaping(true)
)

func newEscaping(pairs bool) *Escaping {
	const firstOfFourBytes = 0xf0
	var escaping Escaping
	for c := range escaping {
		escaping[c] = c < ' ' || c == '"' || c == '\\' || (pairs && c >= firstOfFourBytes)
	}
	return &escaping
}

// AppendString appends a string in quotes.
func AppendString(dst []byte, text string, escaping *Escaping) []byte {
	dst = append(dst, '"')
	written := 0
	for at := 0; at < len(text); at++ {
		c := text[at]
		if !escaping[c] {
			continue
		}
		dst = append(dst, text[written:at]...)
		switch short := strings.IndexByte(shortEscaped, c); {
		case short >= 0:
			dst = append(dst, '\\', shortEscapes[short])
		case c < ' ':
			dst = AppendCodeUnit(dst, rune(c))
		default:
			r, size := utf8.DecodeRuneInString(text[at:])
			high, low := utf16.EncodeRune(r)
			dst = AppendCodeUnit(AppendCodeUnit(dst, high), low)
			at += size - 1
		}
		written = at + 1
	}
	return append(append(dst, text[written:]...), '"')
}

// AppendCodeUnit appends the \u escape of a UTF-16 code unit.
func AppendCodeUnit(dst []byte, unit rune) []byte { return fmt.Appendf(dst, `\u%04X`, unit) }

// AppendFloat appends a float of 32 or 64 bits, in quotes if JSON has no number for it.
func AppendFloat(dst []byte, x float64, bits int) []byte {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return append(decimal.AppendDouble(append(dst, '"'), x), '"')
	case bits == 32:
		return decimal.AppendFloat(dst, float32(x))
	}
	return decimal.AppendDouble(dst, x)
}

// Copy reads a value and appends it as Spark writes it again: without white space, and with numbers as Java prints them.
func (s *Scanner) Copy(dst []byte, escaping *Escaping) []byte {
	token, text := s.Value()
	s.CheckRootEnd(token)
	return s.CopyRest(dst, token, text, escaping)
}

// CopyRest is Copy for what Value has just returned.
func (s *Scanner) CopyRest(dst []byte, token Token, text string, escaping *Escaping) []byte {
	switch token {
	case Null, Boolean:
		return append(dst, text...)
	case Integer:
		return appendInteger(dst, text)
	case Float, NonFinite:
		x, _ := strconv.ParseFloat(text, 64) // Out of range, it is an infinity.
		return AppendFloat(dst, x, 64)
	case String:
		return AppendString(dst, text, escaping)
	case Array:
		return s.copyMembers(append(dst, '['), ']', escaping)
	case Object:
		return s.copyMembers(append(dst, '{'), '}', escaping)
	default:
		s.Fail()
		return dst
	}
}

func (s *Scanner) copyMembers(dst []byte, closer byte, escaping *Escaping) []byte {
	for more := s.Enter(closer); more; {
		if closer == '}' {
			dst = append(AppendString(dst, s.Name(), escaping), ':')
		}
		dst = s.Copy(dst, escaping)
		if more = s.Next(closer); more {
			dst = append(dst, ',')
		}
	}
	return append(dst, closer)
}

// appendInteger drops leading zeros, and the sign of zero.
func appendInteger(dst []byte, text string) []byte {
	digits := strings.TrimLeft(text, "-0")
	if digits == "" {
		return append(dst, '0')
	}
	if text[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, digits...)
}
