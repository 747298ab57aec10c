package json

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"vonk/internal/engine/data/vector"
)

// The characters that have a short escape, and the letter of each after the backslash.
const (
	shortEscaped = "\"\\/\b\f\n\r\t"
	shortEscapes = `"\/bfnrt`
)

// IsQuote reports whether a byte that Peek returned begins a string.
func (s *Scanner) IsQuote(c byte) bool { return c == '"' || (c == '\'' && s.SingleQuotes) }

// Text reads the string whose quote Peek has just returned. The result is valid until the next string is read.
func (s *Scanner) Text() string {
	const ones, topBits = 0x0101010101010101, 0x8080808080808080
	data := s.data
	quote := data[s.pos]
	start := s.pos + 1

	// Eight bytes at a time: a subtraction borrows from the top bit of a byte that is zero, or that is less than a space.
	// So the lowest bit of found is in the first quote, backslash or control character.
	pos := start
	for quotes := uint64(quote) * ones; pos+8 <= len(data); pos += 8 {
		word := binary.LittleEndian.Uint64(data[pos:])
		isQuote := (word ^ quotes) - ones
		isBackslash := (word ^ ('\\' * ones)) - ones
		isControl := word - ' '*ones
		if found := (isQuote | isBackslash | isControl) &^ word & topBits; found != 0 {
			pos += bits.TrailingZeros64(found) >> 3
			break
		}
	}
	for ; pos < len(data) && data[pos] != '\\' && data[pos] >= ' '; pos++ {
		if data[pos] == quote {
			s.pos = pos + 1
			return vector.ViewString(data[start:pos])
		}
	}

	s.unescaped = append(s.unescaped[:0], data[start:pos]...)
	s.pos = pos
	return s.escapedText(quote)
}

// escapedText reads the rest of a string, from its first escape or control character.
func (s *Scanner) escapedText(quote byte) string {
	for s.pos < len(s.data) {
		c := s.data[s.pos]
		s.pos++
		switch {
		case c == quote:
			return vector.ViewString(s.unescaped)
		case c == '\\' && s.pos < len(s.data):
			s.escape()
		case c < ' ' && !s.ControlChars:
			s.Fail()
		default:
			s.unescaped = append(s.unescaped, c)
		}
	}
	s.Fail()
	return ""
}

// escape reads what follows a backslash.
func (s *Scanner) escape() {
	c := s.data[s.pos]
	s.pos++
	switch short := strings.IndexByte(shortEscapes, c); {
	case short >= 0:
		s.unescaped = append(s.unescaped, shortEscaped[short])
	case c == 'u':
		s.unescaped = utf8.AppendRune(s.unescaped, s.codePoint())
	case s.AnyEscape || s.IsQuote(c):
		s.unescaped = append(s.unescaped, c)
	default:
		s.Fail()
	}
}

// codePoint reads the digits of a \u escape, and a second escape if the two are a surrogate pair.
func (s *Scanner) codePoint() rune {
	first := s.codeUnit()
	if !utf16.IsSurrogate(first) {
		return first
	}
	afterFirst := s.pos
	if s.Accept(`\u`) {
		if pair := utf16.DecodeRune(first, s.codeUnit()); pair != utf8.RuneError {
			return pair
		}
		if !s.failed {
			s.pos = afterFirst
		}
	}
	return '?' // as Java encodes half of a pair
}

func (s *Scanner) codeUnit() rune {
	const digits = 4
	if s.pos+digits <= len(s.data) {
		if unit, err := strconv.ParseUint(vector.ViewString(s.data[s.pos:s.pos+digits]), 16, 16); err == nil {
			s.pos += digits
			return rune(unit)
		}
	}
	s.Fail()
	return 0
}
