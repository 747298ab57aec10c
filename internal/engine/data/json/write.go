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

// AppendString appends s in quotes. With pairs, a character of four bytes is escaped as in UTF-16.
func AppendString(dst []byte, s string, pairs bool) []byte {
	dst = append(dst, '"')
	start := 0
	for at := 0; at < len(s); at++ {
		c := s[at]
		if c >= ' ' && c != '"' && c != '\\' && (c < 0xf0 || !pairs) {
			continue
		}
		dst = append(dst, s[start:at]...)
		if short := strings.IndexByte("\"\\\b\f\n\r\t", c); short >= 0 {
			dst = append(dst, '\\', `"\bfnrt`[short])
		} else if c < ' ' {
			dst = fmt.Appendf(dst, `\u%04X`, c)
		} else {
			r, size := utf8.DecodeRuneInString(s[at:])
			high, low := utf16.EncodeRune(r)
			dst, at = fmt.Appendf(dst, `\u%04X\u%04X`, high, low), at+size-1
		}
		start = at + 1
	}
	return append(append(dst, s[start:]...), '"')
}

// AppendFloat appends a float of that many bits, in quotes if JSON has no number for it.
func AppendFloat(dst []byte, x float64, bits int) []byte {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return append(decimal.AppendDouble(append(dst, '"'), x), '"')
	case bits == 32:
		return decimal.AppendFloat(dst, float32(x))
	}
	return decimal.AppendDouble(dst, x)
}

// Copy reads a value and appends it without spaces, and with its fractions spelled as doubles.
func (s *Scanner) Copy(dst []byte, pairs bool) []byte {
	switch first := s.Peek(); first {
	case '{', '[':
		dst = append(dst, first)
		for more := s.Enter(); more; {
			if first == '{' {
				dst = append(AppendString(dst, s.Key(), pairs), ':')
			}
			dst = s.Copy(dst, pairs)
			more = s.Next(first + 2)
			if more {
				dst = append(dst, ',')
			}
		}
		return append(dst, first+2)
	case '"':
		return AppendString(dst, s.Text(), pairs)
	}
	switch atom := s.Atom(); {
	case atom == "-0":
		return append(dst, '0')
	case atom[0] <= '9' && strings.ContainsAny(atom, ".eE"):
		x, _ := strconv.ParseFloat(atom, 64) // out of range, it is an infinity
		return AppendFloat(dst, x, 64)
	default:
		return append(dst, atom...)
	}
}
