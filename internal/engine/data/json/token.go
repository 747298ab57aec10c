package json

import (
	"strings"

	"vonk/internal/engine/data/vector"
)

// Token is the kind of a value.
type Token uint8

// The tokens.
const (
	Invalid Token = iota
	Null
	Boolean
	Integer
	Float
	NonFinite // NaN or an infinity
	String
	Array
	Object
	Undecodable // see UndecodableWord
)

// UndecodableWord is what a caller may put in place of a string that is not UTF-8. It cannot occur in a text that is.
const UndecodableWord = "\xff"

// IsScalar reports whether Value has read all of the value, and returned its text.
func (t Token) IsScalar() bool { return t != Array && t != Object && t != Undecodable }

// IsNumber reports whether the value is a number, finite or not.
func (t Token) IsNumber() bool { return t == Integer || t == Float || t == NonFinite }

// Value reads a scalar and returns its text, which is valid until the next string is read.
// It stops before an array or an object; Enter or SkipRest goes on from there.
func (s *Scanner) Value() (Token, string) {
	c := s.Peek()
	switch {
	case isDigit(c), c == '-' && s.pos+1 < len(s.data) && isDigit(s.data[s.pos+1]):
		return s.number()
	case s.IsQuote(c):
		return String, s.Text()
	case c == '{':
		return Object, ""
	case c == '[':
		return Array, ""
	}

	word := s.word()
	switch word {
	case UndecodableWord:
		return Undecodable, ""
	case "null":
		return Null, word
	case "true", "false":
		return Boolean, word
	}
	if name, ok := NonFiniteName(word); ok && s.NonFinite {
		return NonFinite, name
	}
	s.Fail()
	return Invalid, ""
}

// NonFiniteName reports whether a word stands for NaN or an infinity, and returns the name that Java parses.
func NonFiniteName(word string) (string, bool) {
	switch word {
	case "NaN", "Infinity", "+Infinity", "-Infinity":
		return word, true
	case "+INF":
		return "+Infinity", true
	case "-INF":
		return "-Infinity", true
	}
	return "", false
}

// inWord has the bytes of unquoted names and of words such as true and -INF.
var inWord = func() (table [256]bool) {
	for i := range table {
		c := byte(i)
		isLetter := (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c >= 0x80
		table[c] = isLetter || isDigit(c) || strings.IndexByte("_$@#*+-", c) >= 0
	}
	return table
}()

func (s *Scanner) word() string {
	start := s.pos
	for s.pos < len(s.data) && inWord[s.data[s.pos]] {
		s.pos++
	}
	return s.Since(start)
}

func (s *Scanner) number() (Token, string) {
	data := s.data
	start := s.pos
	firstDigit := start
	if data[firstDigit] == '-' {
		firstDigit++
	}

	token := Integer
	pos := digitsEnd(data, firstDigit)
	valid := data[firstDigit] != '0' || pos == firstDigit+1 || s.LeadingZeros
	if pos < len(data) && data[pos] == '.' {
		end := digitsEnd(data, pos+1)
		token = Float
		valid = valid && end > pos+1
		pos = end
	}
	if pos < len(data) && (data[pos] == 'e' || data[pos] == 'E') {
		pos++
		if pos < len(data) && (data[pos] == '+' || data[pos] == '-') {
			pos++
		}
		end := digitsEnd(data, pos)
		token = Float
		valid = valid && end > pos
		pos = end
	}

	s.pos = pos
	if !valid {
		s.Fail()
		return Invalid, ""
	}
	return token, vector.ViewString(data[start:pos])
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func digitsEnd(data []byte, pos int) int {
	for pos < len(data) && isDigit(data[pos]) {
		pos++
	}
	return pos
}
