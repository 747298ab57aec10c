// Package json scans JSON text in place, in the dialects that Spark reads, and writes values as Spark does.
// The JSON files, the JSON functions and VARIANT all use it. Scanning allocates nothing for a value.
package json

import (
	"bytes"

	"vonk/internal/engine/data/vector"
)

// MaxDepth is how deep arrays and objects may nest, as in Spark. A deeper text is malformed.
const MaxDepth = 1000

// Dialect is what is accepted besides standard JSON.
type Dialect struct {
	Comments      bool // in the two styles of Java
	UnquotedNames bool
	SingleQuotes  bool
	LeadingZeros  bool
	NonFinite     bool // NaN and the infinities
	AnyEscape     bool // a backslash may come before any character
	ControlChars  bool // unescaped, in strings
	ExtraDepth    int  // beyond MaxDepth
}

// Scanner reads the tokens of one text. After a syntax error it stays at the end of the text, so every loop over
// it ends without a test of its own, and the caller checks Failed once. The members of an object are read so:
//
//	for more := s.Enter('}'); more; more = s.Next('}') {
//		name := s.Name()
//		s.Skip()
//	}
type Scanner struct {
	Dialect
	data      []byte
	pos       int
	depth     int
	failed    bool
	failedAt  int
	unescaped []byte // the last string that had escapes
}

// Reset starts on a text.
func (s *Scanner) Reset(text []byte) {
	s.data = text
	s.pos = 0
	s.depth = 0
	s.failed = false
}

// ResetString is Reset for a string.
func (s *Scanner) ResetString(text string) { s.Reset(vector.ViewBytes(text)) }

// Fail marks the text as malformed.
func (s *Scanner) Fail() {
	if !s.failed {
		s.failedAt = s.pos
	}
	s.failed = true
	s.pos = len(s.data)
}

// Failed reports whether anything that was read is malformed.
func (s *Scanner) Failed() bool { return s.failed }

// FailedAt returns the position of the first syntax error.
func (s *Scanner) FailedAt() int { return s.failedAt }

// Pos returns the position of the next byte to read.
func (s *Scanner) Pos() int { return s.pos }

// Since returns a view of the text that was read after an earlier Pos.
func (s *Scanner) Since(start int) string { return vector.ViewString(s.data[start:s.pos]) }

// Accept passes some bytes if exactly they come next. It does not check that they are JSON.
func (s *Scanner) Accept(text string) bool {
	end := s.pos + len(text)
	if end > len(s.data) || string(s.data[s.pos:end]) != text {
		return false
	}
	s.pos = end
	return true
}

// Peek returns the first byte of the next token, or 0 at the end.
func (s *Scanner) Peek() byte {
	if s.pos < len(s.data) {
		if c := s.data[s.pos]; c > ' ' && c != '/' { // neither white space nor a comment
			return c
		}
	}
	return s.skipSpace()
}

func (s *Scanner) skipSpace() byte {
	for ; s.pos < len(s.data); s.pos++ {
		switch c := s.data[s.pos]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
		case c == '/' && s.Comments:
			s.skipComment()
		case c == 0:
			s.Fail()
			return 0
		default:
			return c
		}
	}
	s.pos = len(s.data)
	return 0
}

// skipComment moves to the last byte of a comment.
func (s *Scanner) skipComment() {
	rest := s.data[s.pos:]
	if bytes.HasPrefix(rest, []byte("//")) {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			end = len(rest)
		}
		s.pos += end
		return
	}

	body, opened := bytes.CutPrefix(rest, []byte("/*"))
	end := bytes.Index(body, []byte("*/"))
	if !opened || end < 0 {
		s.Fail()
		return
	}
	s.pos += len("/*") + end + len("*")
}

// Enter passes the bracket that opens an array or object, and reports whether a member follows.
func (s *Scanner) Enter(closer byte) bool {
	s.pos++
	s.depth++
	if s.depth > MaxDepth && s.depth > MaxDepth+s.ExtraDepth {
		s.Fail()
	}
	if s.Peek() == closer {
		s.pos++
		s.depth--
		return false
	}
	return !s.failed
}

// Next passes the comma or the closing bracket after a member, and reports whether another member follows.
func (s *Scanner) Next(closer byte) bool {
	if s.pos < len(s.data) && s.data[s.pos] == ',' {
		s.pos++
		return true
	}
	switch s.Peek() {
	case ',':
		s.pos++
		return true
	case closer:
		s.pos++
		s.depth--
	default:
		s.Fail()
	}
	return false
}

// Name reads the name of a member and its colon. The result is valid until the next string is read.
func (s *Scanner) Name() string {
	var name string
	if s.IsQuote(s.Peek()) {
		name = s.Text()
	} else if name = s.word(); name == "" || !s.UnquotedNames {
		s.Fail()
	}

	if s.Peek() == ':' {
		s.pos++
	} else {
		s.Fail()
	}
	return name
}

// Skip passes a value.
func (s *Scanner) Skip() {
	if token, _ := s.Value(); !token.IsScalar() {
		s.SkipRest(token)
	}
}

// SkipRest passes the array or object before which Value has stopped, if it has.
func (s *Scanner) SkipRest(token Token) {
	switch token {
	case Array:
		for more := s.Enter(']'); more; more = s.Next(']') {
			s.Skip()
		}
	case Object:
		for more := s.Enter('}'); more; more = s.Next('}') {
			s.Name()
			s.Skip()
		}
	case Undecodable: // Spark gets past one only where it reads the value.
		s.Fail()
	default: // Value has read all of a scalar.
	}
}

// CheckRootEnd is called after the outermost value, and fails if that is a number or a word which runs into other
// text, as in 12x. Spark ignores whatever follows a string, an array or an object.
func (s *Scanner) CheckRootEnd(token Token) {
	isDelimited := token == String || token == Array || token == Object
	if !isDelimited && s.depth == 0 && s.pos < len(s.data) && s.data[s.pos] > ' ' {
		s.Fail()
	}
}
