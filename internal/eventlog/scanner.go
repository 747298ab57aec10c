package eventlog

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
)

var (
	errSyntax  = errors.New("not a JSON event")
	errTooDeep = fmt.Errorf("%w: an event nests more than %d levels deep", ErrLimit, 2*MaxPlanDepth)
)

// scanner walks one line of JSON. It reads what makes up nearly all of a log (keys, integers, strings without
// escapes) in place and leaves the rest to jx, which alone is too slow for task events.
//
// The first error sticks: it ends every loop, and later reads return zero. A value of another type than the one
// asked for, such as null, also reads as zero.
type scanner struct {
	buf     []byte
	pos     int
	err     error
	slow    jx.Decoder
	scratch []byte
	words   map[string]string
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.pos = len(s.buf)
}

// peek returns the next byte that is not white space, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.pos < len(s.buf); s.pos++ {
		if c := s.buf[s.pos]; c > ' ' || (c != ' ' && c != '\t' && c != '\r' && c != '\n') {
			return c
		}
	}
	return 0
}

// literal steps over text if that comes next.
func (s *scanner) literal(text string) bool {
	end := s.pos + len(text)
	if end > len(s.buf) || string(s.buf[s.pos:end]) != text {
		return false
	}
	s.pos = end
	return true
}

// open enters an object or array, and reports whether it has a first member.
func (s *scanner) open(opener, closer byte) bool {
	if s.peek() != opener {
		s.skip()
		return false
	}
	s.pos++
	if s.peek() == closer {
		s.pos++
		return false
	}
	return true
}

// more steps over the comma before another member, or over the closer.
func (s *scanner) more(closer byte) bool {
	c := s.peek()
	if c != ',' && c != closer {
		s.fail(errSyntax)
		return false
	}
	s.pos++
	return c == ','
}

func (s *scanner) key() []byte {
	key := s.quoted()
	if s.peek() != ':' {
		s.fail(errSyntax)
		return nil
	}
	s.pos++
	return key
}

// fields yields each key of an object. The loop's body must read or skip the value, which may overwrite the key.
func (s *scanner) fields(yield func([]byte) bool) {
	for ok := s.open('{', '}'); ok && yield(s.key()); ok = s.more('}') {
	}
}

// items yields once for each element of an array. The loop's body must read or skip it.
func (s *scanner) items(yield func() bool) {
	for ok := s.open('[', ']'); ok && yield(); ok = s.more(']') {
	}
}

// plain reads a string if it has no escapes. The scanner must be at its opening quote.
func (s *scanner) plain() ([]byte, bool) {
	rest := s.buf[s.pos+1:]
	end := bytes.IndexByte(rest, '"')
	if end < 0 || bytes.IndexByte(rest[:end], '\\') >= 0 {
		return nil, false
	}
	s.pos += end + 2
	return rest[:end], true
}

func (s *scanner) quoted() []byte {
	if s.peek() != '"' {
		s.fail(errSyntax)
		return nil
	}
	if text, ok := s.plain(); ok {
		return text
	}
	s.slow.ResetBytes(s.raw())
	text, err := s.slow.StrAppend(s.scratch[:0])
	if err != nil {
		s.fail(errSyntax)
		return nil
	}
	const largestScratch = 1 << 20 // one huge plan must not hold on to its memory
	if cap(text) <= largestScratch {
		s.scratch = text
	}
	return text
}

// raw steps over any value and returns its JSON.
func (s *scanner) raw() []byte {
	if s.peek() == 0 {
		s.fail(errSyntax)
		return nil
	}
	s.slow.ResetBytes(s.buf[s.pos:])
	value, err := s.slow.Raw()
	if err != nil {
		if strings.Contains(rootCause(err).Error(), "depth") { // jx does not export this error
			s.fail(errTooDeep)
		}
		s.fail(errSyntax)
		return nil
	}
	s.pos += len(value)
	return value
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

func (s *scanner) skip() {
	if s.peek() == '"' {
		if _, ok := s.plain(); ok {
			return
		}
	}
	if !s.literal("[]") {
		s.raw()
	}
}

// text returns a string's bytes, which are valid until the next read.
func (s *scanner) text() []byte {
	if s.peek() != '"' {
		s.skip()
		return nil
	}
	return s.quoted()
}

func (s *scanner) str() string { return string(s.text()) }

// word reads a string that is likely to recur, such as a host or a metric's name, and shares its memory.
func (s *scanner) word() string { return s.intern(s.text()) }

func (s *scanner) intern(text []byte) string {
	const longest, maxWords = 8 << 10, 1 << 14 // they bound the table's memory
	if len(text) > longest {
		return string(text)
	}
	word, ok := s.words[string(text)]
	if !ok {
		if s.words == nil || len(s.words) == maxWords {
			s.words = map[string]string{}
		}
		word = string(text)
		s.words[word] = word
	}
	return word
}

// maxDigits always fit an int64.
const maxDigits = 18

// digits reads an integer of up to maxDigits, if that comes next.
func (s *scanner) digits() (int64, bool) {
	buf := s.buf
	start := s.pos
	sign := int64(1)
	if start < len(buf) && buf[start] == '-' {
		start++
		sign = -1
	}
	var n int64
	end := start
	for ; end < len(buf) && buf[end]-'0' <= 9; end++ {
		n = n*10 + int64(buf[end]-'0')
	}
	if end == start || end-start > maxDigits || end == len(buf) || buf[end] == '.' || buf[end]|0x20 == 'e' {
		return 0, false
	}
	s.pos = end
	return sign * n, true
}

func (s *scanner) int64() int64 {
	if n, ok := s.digits(); ok {
		return n
	}
	value := string(s.raw())
	if n, err := strconv.ParseInt(value, 10, 64); err == nil {
		return n
	}
	if f, err := strconv.ParseFloat(value, 64); err == nil && f > -1<<63 && f < 1<<63 {
		return int64(f)
	}
	return 0
}

func (s *scanner) int() int { return int(s.int64()) }

func (s *scanner) bool() bool {
	return !s.literal("false") && (s.literal("true") || string(s.raw()) == "true")
}

func (s *scanner) ints() []int {
	var list []int
	for range s.items {
		list = append(list, s.int())
	}
	return list
}

func (s *scanner) stringMap() map[string]string {
	var m map[string]string
	for key := range s.fields {
		if m == nil {
			m = map[string]string{}
		}
		name := s.intern(key)
		m[name] = s.word()
	}
	return m
}
