package csv

import (
	"bytes"
	"errors"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

// The values of the option unescapedQuoteHandling.
const (
	stopAtDelimiter    = "STOP_AT_DELIMITER"
	stopAtClosingQuote = "STOP_AT_CLOSING_QUOTE"
	skipValue          = "SKIP_VALUE"
	raiseError         = "RAISE_ERROR"
)

var errStrayQuote = errors.New("a quoted value has a quote that is not escaped, and the option unescapedQuoteHandling is RAISE_ERROR")

// quoted is cell for a value that begins with a quote. It returns -1 if that goes on past the window.
func (s *splitter) quoted(l *line, open int) (_ vector.Span, stop int) {
	rest := s.data[open+1 : l.end]
	if n := bytes.IndexByte(rest, byte(s.quote)); n >= 0 && (n > 0 || s.empty == "") {
		stop = open + n + 2
		if (stop == l.end || s.atSeparator(stop, l.end)) && (s.escape == s.quote || s.escape == none || bytes.IndexByte(rest[:n], byte(s.escape)) < 0) {
			return vector.Span{Off: uint32(open + 1), Len: uint32(n)}, stop
		}
	}
	if len(s.copied) == 0 {
		s.copied = append(s.copied, s.data...)
	}
	start := len(s.copied)
	var value []byte
	if value, stop = s.unescape(l, open, s.copied); len(value) == start {
		value = append(value, s.empty...)
	}
	if value == nil {
		return vector.Span{}, stop
	}
	s.copied, s.heap = value, value
	return vector.Span{Off: uint32(start), Len: uint32(len(value) - start)}, stop
}

// unescape appends the quoted value whose first quote is at open, or returns nil for one to skip. A quote
// or an escape means nothing until the byte after it is seen, so it waits in held.
func (s *splitter) unescape(l *line, open int, dst []byte) (_ []byte, stop int) {
	start := len(dst)
	held := none
	quote := byte(s.quote)
	for pos := open + 1; ; pos++ {
		if pos == l.end && held != s.quote && s.Whole && l.next > l.end {
			if held != none {
				dst, held = append(dst, byte(held)), none
			}
			if l.next == len(s.data) && !s.in.Last {
				return nil, -1
			}
			dst = s.appendLineBreak(dst, s.data[l.end:l.next])
			pos = l.next - 1
			l.end, l.next = s.in.LineAt(l.next)
			continue
		}
		if pos == l.end {
			if pos == open+1 { // a quote and nothing else
				dst = append(dst, quote)
			}
			return dst, pos
		}
		c := int(s.data[pos])
		switch {
		case held == s.escapeEscape && c == s.escape, held == s.escape && held != none && c == s.quote:
			dst, held = append(dst, byte(c)), none
			continue
		case held == s.quote && c != s.quote:
		case c == s.quote || c == s.escape || c == s.escapeEscape:
			if held != none {
				dst = append(dst, byte(held))
			}
			held = c
			continue
		default:
			if held != none {
				dst = append(dst, byte(held))
			}
			dst, held = append(dst, byte(c)), none
			continue
		}
		// After a quote, spaces and then a separator end the value. Anything else makes it a stray.
		after := pos
		for after < l.end && s.data[after] <= ' ' && !s.atSeparator(after, l.end) {
			after++
		}
		if after == l.end || s.atSeparator(after, l.end) {
			return dst, after
		}
		if int(s.data[pos]) == s.escape && (s.stray == stopAtDelimiter || s.stray == stopAtClosingQuote) {
			stop = s.cellEnd(pos, l.end)
			return s.appendTail(append(dst, quote), s.data[pos:stop]), stop
		}
		if s.stray == stopAtClosingQuote {
			dst = append(append(dst, quote), s.data[pos:after]...)
			held = none
			pos = after - 1
			continue
		}
		stop = s.cellEnd(after, l.end)
		if s.stray == raiseError {
			s.err = errStrayQuote
		}
		if s.stray != stopAtDelimiter {
			return nil, stop
		}
		// The value was not quoted after all, and gets its first quote back.
		dst = append(dst, 0, quote)
		copy(dst[start+1:], dst[start:len(dst)-2])
		dst[start] = quote
		return append(dst, s.trimmed(s.data[pos:stop])...), stop
	}
}

// appendLineBreak appends a line ending that is inside a value. The file's own ending becomes \n there.
func (s *splitter) appendLineBreak(dst, ending []byte) []byte {
	switch s.in.Ending {
	case textual.CRLF:
		return append(dst, '\n')
	case textual.CR:
		return append(dst, "\n\n"[:len(ending)]...)
	}
	return append(dst, ending...)
}

// appendTail appends the rest of a value from an escape that follows a stray quote. That escape
// stands for itself, and swallows a quote or an escape right after it.
func (s *splitter) appendTail(dst, tail []byte) []byte {
	dst, tail = append(dst, tail[0]), tail[1:]
	if len(tail) > 0 && (int(tail[0]) == s.quote || int(tail[0]) == s.escape) {
		tail = tail[1:]
	}
	return append(dst, tail...)
}
