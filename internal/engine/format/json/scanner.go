package json

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"vonk/internal/engine/format/textual"
)

// maxDepth is how deep arrays and objects may nest, as in Spark. A deeper record is malformed.
const maxDepth = 1000

// deepestAllowed bounds the option maxNestingDepth, and with it the stack of a task.
const deepestAllowed = 20_000

// dialect is what is accepted besides standard JSON.
type dialect struct {
	comments, bareNames, singleQuotes, leadingZeros, nonNumbers, anyEscape, controls bool

	extraDepth int // beyond maxDepth
}

// scanner reads the tokens of one record. After a syntax error it is broken, and at the end of the
// text, so that every loop over it ends without tests of its own.
type scanner struct {
	dialect
	data    []byte
	pos     int
	depth   int
	broken  bool
	brokeAt int
	err     error  // of a value that may not be called malformed
	scratch []byte // the last string that had escapes
}

func (s *scanner) reset(record []byte) { s.data, s.pos, s.depth, s.broken = record, 0, 0, false }

func (s *scanner) fail() {
	if !s.broken {
		s.brokeAt = s.pos
	}
	s.broken, s.pos = true, len(s.data)
}

// peek returns the first byte of the next token, or 0 at the end.
func (s *scanner) peek() byte {
	if s.pos < len(s.data) && s.data[s.pos] > '/' {
		return s.data[s.pos]
	}
	return s.skipSpace()
}

func (s *scanner) skipSpace() byte {
	for ; s.pos < len(s.data); s.pos++ {
		switch c := s.data[s.pos]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
		case c == '/' && s.comments:
			s.skipComment()
		case c == 0:
			s.fail()
			return 0
		default:
			return c
		}
	}
	s.pos = len(s.data)
	return 0
}

// skipComment moves to the last byte of a comment.
func (s *scanner) skipComment() {
	rest := s.data[s.pos:]
	if bytes.HasPrefix(rest, []byte("//")) {
		s.pos += len(rest)
		if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
			s.pos += end - len(rest)
		}
	} else if end := bytes.Index(rest[min(2, len(rest)):], []byte("*/")); end >= 0 && rest[1] == '*' {
		s.pos += end + 3
	} else {
		s.fail()
	}
}

// enter passes the bracket that opens an array or object, and reports whether a member follows.
func (s *scanner) enter(closer byte) bool {
	s.pos, s.depth = s.pos+1, s.depth+1
	if s.depth > maxDepth && s.depth > maxDepth+s.extraDepth {
		s.fail()
	}
	if s.peek() == closer {
		s.pos, s.depth = s.pos+1, s.depth-1
		return false
	}
	return !s.broken
}

// more passes what follows a member, and reports whether there is another.
func (s *scanner) more(closer byte) bool {
	if s.pos < len(s.data) && s.data[s.pos] == ',' {
		s.pos++
		return true
	}
	switch s.peek() {
	case ',':
		s.pos++
		return true
	case closer:
		s.pos, s.depth = s.pos+1, s.depth-1
	default:
		s.fail()
	}
	return false
}

func (s *scanner) isQuote(c byte) bool { return c == '"' || (c == '\'' && s.singleQuotes) }

// name reads the name of a member and its colon. The result is valid until the next string.
func (s *scanner) name() (name string) {
	if s.isQuote(s.peek()) {
		name = s.text()
	} else if name = s.word(); name == "" || !s.bareNames {
		s.fail()
	}
	if s.peek() == ':' {
		s.pos++
	} else {
		s.fail()
	}
	return name
}

// text reads a string. The result is valid until the next.
func (s *scanner) text() string {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	data, start := s.data, s.pos+1
	quote, pos := data[s.pos], start
	for quotes := uint64(quote) * ones; pos+8 <= len(data); pos += 8 {
		word := binary.LittleEndian.Uint64(data[pos:])
		// The lowest bit of this is in the first quote, backslash or control character.
		if found := ((word ^ quotes - ones) | (word ^ '\\'*ones - ones) | (word - ' '*ones)) &^ word & tops; found != 0 {
			pos += bits.TrailingZeros64(found) >> 3
			break
		}
	}
	for ; pos < len(data) && data[pos] != '\\' && data[pos] >= ' '; pos++ {
		if data[pos] == quote {
			s.pos = pos + 1
			return textual.View(data[start:pos])
		}
	}
	s.scratch, s.pos = append(s.scratch[:0], data[start:pos]...), pos
	return s.escapedText(quote)
}

func (s *scanner) escapedText(quote byte) string {
	for s.pos < len(s.data) {
		c := s.data[s.pos]
		switch s.pos++; {
		case c == quote:
			return textual.View(s.scratch)
		case c == '\\' && s.pos < len(s.data):
			s.escape()
		case c < ' ' && !s.controls:
			s.fail()
		default:
			s.scratch = append(s.scratch, c)
		}
	}
	s.fail()
	return ""
}

func (s *scanner) escape() {
	c := s.data[s.pos]
	s.pos++
	switch at := strings.IndexByte(`"\/bfnrt`, c); {
	case at >= 0:
		s.scratch = append(s.scratch, "\"\\/\b\f\n\r\t"[at])
	case c == 'u':
		r := s.hex()
		back := s.pos
		if utf16.IsSurrogate(r) && bytes.HasPrefix(s.data[s.pos:], []byte(`\u`)) {
			s.pos += 2
			if pair := utf16.DecodeRune(r, s.hex()); pair != utf8.RuneError {
				r = pair
			} else if !s.broken {
				s.pos = back
			}
		}
		if utf16.IsSurrogate(r) {
			r = '?' // as Java encodes half of a pair
		}
		s.scratch = utf8.AppendRune(s.scratch, r)
	case s.anyEscape || s.isQuote(c):
		s.scratch = append(s.scratch, c)
	default:
		s.fail()
	}
}

func (s *scanner) hex() rune {
	if s.pos+4 <= len(s.data) {
		if code, err := strconv.ParseUint(textual.View(s.data[s.pos:s.pos+4]), 16, 16); err == nil {
			s.pos += 4
			return rune(code)
		}
	}
	s.fail()
	return 0
}

var inWord = func() (in [256]bool) {
	for c := range in {
		in[c] = c >= 0x80 || (c >= '0' && c <= '9') || (c|0x20 >= 'a' && c|0x20 <= 'z') || strings.IndexByte("_$@#*+-", byte(c)) >= 0
	}
	return in
}()

func (s *scanner) word() string {
	start := s.pos
	for s.pos < len(s.data) && inWord[s.data[s.pos]] {
		s.pos++
	}
	return textual.View(s.data[start:s.pos])
}

// token is the kind of a value.
type token uint8

const (
	invalid token = iota
	null
	boolean
	integer
	float
	nonNumber // NaN or an infinity
	quoted
	array
	object
	undecodable // a string that is not UTF-8
)

// value reads a value and returns its text, except that it stops before an array or object.
func (s *scanner) value() (token, string) {
	c := s.peek()
	switch {
	case c-'0' <= 9 || (c == '-' && s.pos+1 < len(s.data) && s.data[s.pos+1]-'0' <= 9):
		return s.number()
	case s.isQuote(c):
		return quoted, s.text()
	case c == '{':
		return object, ""
	case c == '[':
		return array, ""
	}
	switch word := s.word(); word {
	case undecodableWord:
		return undecodable, ""
	case "null":
		return null, word
	case "true", "false":
		return boolean, word
	case "NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF":
		if s.nonNumbers {
			return nonNumber, strings.Replace(word, "INF", "Infinity", 1)
		}
	}
	s.fail()
	return invalid, ""
}

func (s *scanner) number() (token, string) {
	data := s.data
	start := s.pos
	kind := integer
	first := start
	if data[first] == '-' {
		first++
	}
	pos := digitsEnd(data, first)
	ok := data[first] != '0' || pos == first+1 || s.leadingZeros
	if pos < len(data) && data[pos] == '.' {
		end := digitsEnd(data, pos+1)
		kind = float
		ok = ok && end > pos+1
		pos = end
	}
	if pos < len(data) && data[pos]|0x20 == 'e' {
		pos++
		if pos < len(data) && (data[pos] == '+' || data[pos] == '-') {
			pos++
		}
		end := digitsEnd(data, pos)
		kind = float
		ok = ok && end > pos
		pos = end
	}
	s.pos = pos
	if !ok {
		s.fail()
		return invalid, ""
	}
	return kind, textual.View(data[start:pos])
}

func digitsEnd(data []byte, pos int) int {
	for pos < len(data) && data[pos]-'0' <= 9 {
		pos++
	}
	return pos
}

// skipRest passes the array or object before which value has stopped, if it has.
func (s *scanner) skipRest(kind token) {
	switch kind {
	case array:
		for more := s.enter(']'); more; more = s.more(']') {
			s.skip()
		}
	case object:
		for more := s.enter('}'); more; more = s.more('}') {
			s.name()
			s.skip()
		}
	case undecodable: // Spark gets past one only where it reads the value.
		s.fail()
	}
}

func (s *scanner) skip() {
	if kind, _ := s.value(); kind >= array {
		s.skipRest(kind)
	}
}
