// Package json walks JSON text in place, in the dialects that Spark's functions read, and
// writes it again as Spark does. It allocates nothing for a value.
package json

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// MaxDepth is how deep values may nest, as in Spark.
const MaxDepth = 1000

// Dialect is what is read beside standard JSON.
type Dialect uint8

// The extensions.
const (
	SingleQuotes Dialect = 1 << iota
	RawControls          // control characters, unescaped, in strings
)

// Scanner reads one value. After a fault it acts as if at the end, and OK is false.
type Scanner struct {
	Dialect Dialect
	text    string
	at      int
	depth   int
	failed  bool
	decoded []byte
}

// Reset starts on a text.
func (s *Scanner) Reset(text string) { s.text, s.at, s.depth, s.failed = text, 0, 0, false }

// OK reports whether all that was read is well formed.
func (s *Scanner) OK() bool { return !s.failed }

// Fail marks the text as malformed.
func (s *Scanner) Fail() { s.failed, s.at = true, len(s.text) }

// Peek returns the first byte of the next token, or 0. Any string begins with a double quote.
func (s *Scanner) Peek() byte {
	for ; s.at < len(s.text); s.at++ {
		switch c := s.text[s.at]; {
		case c == '\'' && s.Dialect&SingleQuotes != 0:
			return '"'
		case c > ' ' || (c != ' ' && c != '\n' && c != '\r' && c != '\t'):
			return c
		}
	}
	return 0
}

func (s *Scanner) accept(c byte) bool {
	if s.Peek() != c {
		return false
	}
	s.at++
	return true
}

// Enter passes the bracket that Peek saw, and reports whether a member follows. Read members so:
//
//	for more := s.Enter(); more; more = s.Next('}') { s.Key(); s.Skip() }
func (s *Scanner) Enter() bool {
	closer := s.text[s.at] + 2 // in ASCII, for both kinds
	s.at++
	if s.accept(closer) {
		return false
	}
	s.depth++
	if s.depth > MaxDepth {
		s.Fail()
	}
	return !s.failed
}

// Next reports whether another member follows, and otherwise passes the closing bracket.
func (s *Scanner) Next(closer byte) bool {
	if s.accept(',') {
		return true
	}
	s.depth--
	if !s.accept(closer) {
		s.Fail()
	}
	return false
}

// Key reads a member's name and its colon. Like Text, what it returns is valid until the next call.
func (s *Scanner) Key() string {
	key := s.Text()
	if !s.accept(':') {
		s.Fail()
	}
	return key
}

// Text reads a string.
func (s *Scanner) Text() string {
	if s.Peek() != '"' {
		s.Fail()
		return ""
	}
	text, quote, start := s.text, s.text[s.at], s.at+1
	s.decoded = s.decoded[:0]
	for at := start; at < len(text); at++ {
		switch c := text[at]; {
		case c == quote && len(s.decoded) == 0:
			s.at = at + 1
			return text[start:at]
		case c == quote:
			s.at, s.decoded = at+1, append(s.decoded, text[start:at]...)
			return unsafe.String(&s.decoded[0], len(s.decoded))
		case c == '\\':
			r, size := s.escape(text[at:])
			if size == 0 {
				at = len(text)
				break
			}
			s.decoded = utf8.AppendRune(append(s.decoded, text[start:at]...), r)
			start, at = at+size, at+size-1
		case c < ' ' && s.Dialect&RawControls == 0:
			at = len(text)
		}
	}
	s.Fail()
	return ""
}

// escape reads the escape at the start of text. Its size is 0 if it is none.
func (s *Scanner) escape(text string) (r rune, size int) {
	r = unit(text)
	if r >= 0 {
		if !utf16.IsSurrogate(r) {
			return r, 6
		}
		r = utf16.DecodeRune(r, unit(text[6:]))
		if r != utf8.RuneError {
			return r, 12
		}
		return '?', 6 // as Java encodes half a pair
	}
	if len(text) > 1 {
		if at := strings.IndexByte(`"\/bfnrt'`, text[1]); at >= 0 && (text[1] != '\'' || s.Dialect&SingleQuotes != 0) {
			return rune("\"\\/\b\f\n\r\t'"[at]), 2
		}
	}
	return 0, 0
}

func unit(text string) rune {
	if len(text) >= 6 && text[:2] == `\u` {
		if r, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
			return rune(r)
		}
	}
	return -1
}

// Atom reads a number, true, false or null, and returns its spelling.
func (s *Scanner) Atom() string {
	s.Peek()
	start := s.at
	for _, word := range [...]string{"true", "false", "null"} {
		if strings.HasPrefix(s.text[start:], word) {
			s.at += len(word)
			return s.ended(start)
		}
	}
	s.oneOf("-")
	if !s.oneOf("0") {
		s.digits()
	}
	if s.oneOf(".") {
		s.digits()
	}
	if s.oneOf("eE") {
		s.oneOf("+-")
		s.digits()
	}
	return s.ended(start)
}

// ended checks what follows an atom, which matters when it is the whole value.
func (s *Scanner) ended(start int) string {
	if s.depth == 0 && s.at < len(s.text) && s.text[s.at] > ' ' {
		s.Fail()
	}
	if s.failed {
		return "null"
	}
	return s.text[start:s.at]
}

func (s *Scanner) oneOf(chars string) bool {
	if s.at == len(s.text) || (s.text[s.at] != chars[0] && s.text[s.at] != chars[len(chars)-1]) {
		return false
	}
	s.at++
	return true
}

func (s *Scanner) digits() {
	start := s.at
	for s.at < len(s.text) && s.text[s.at]-'0' <= 9 {
		s.at++
	}
	if s.at == start {
		s.Fail()
	}
}

// Skip passes a value.
func (s *Scanner) Skip() {
	switch s.Peek() {
	case '{':
		for more := s.Enter(); more; more = s.Next('}') {
			s.Key()
			s.Skip()
		}
	case '[':
		for more := s.Enter(); more; more = s.Next(']') {
			s.Skip()
		}
	case '"':
		s.Text()
	default:
		s.Atom()
	}
}
