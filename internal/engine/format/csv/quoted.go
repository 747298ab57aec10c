package csv

import (
	"bytes"
	"errors"
	"slices"

	"vonk/internal/engine/conf"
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

var parseQuoteHandling = conf.OneOf(stopAtDelimiter, stopAtClosingQuote, skipValue, raiseError)

var errUnescapedQuote = errors.New("a quoted value has a quote that is not escaped, and the option unescapedQuoteHandling is RAISE_ERROR")

// quoted is cell for a value that begins with a quote, at open.
func (s *splitter) quoted(l *line, open int) (_ vector.Span, stop int) {
	// Most values have nothing to unescape, and are spans of the window.
	rest := s.data[open+1 : l.end]
	if n := bytes.IndexByte(rest, byte(s.quote)); n > 0 || (n == 0 && s.empty == "") {
		stop = open + n + len(`""`)
		endsCell := stop == l.end || s.atSeparator(stop, l.end)
		if endsCell && (s.escape == s.quote || s.escape == none || bytes.IndexByte(rest[:n], byte(s.escape)) < 0) {
			return vector.Span{Off: uint32(open + 1), Len: uint32(n)}, stop
		}
	}

	if len(s.copied) == 0 {
		s.copied = append(s.copied, s.data...)
	}
	start := len(s.copied)
	heap, stop := s.unescape(l, open, s.copied)
	if len(heap) == start {
		heap = append(heap, s.empty...)
	}
	if heap == nil {
		return vector.Span{}, stop
	}
	s.copied = heap
	s.heap = heap
	return vector.Span{Off: uint32(start), Len: uint32(len(heap) - start)}, stop
}

// unescape appends the quoted value whose first quote is at open, or returns nil for one to skip.
// A quote or an escape means nothing until the byte after it is seen, so it waits in held:
//
//	byte      a   \   "   b   "   ,
//	held      -   \   -   -   "
//	appended  a       "   b           the value ends
func (s *splitter) unescape(l *line, open int, dst []byte) (_ []byte, stop int) {
	start := len(dst)
	held := none
	quote := byte(s.quote)
	for pos := open + 1; ; pos++ {
		if pos == l.end {
			continuesOnNextLine := s.WholeFile && held != s.quote && l.next > l.end
			if !continuesOnNextLine {
				if pos == open+1 { // a quote and nothing else
					dst = append(dst, quote)
				}
				return dst, pos
			}
			if l.next == len(s.data) && !s.in.Last {
				return nil, unfinished
			}
			dst = s.appendLineBreak(appendHeld(dst, held), s.data[l.end:l.next])
			held = none
			pos = l.next - 1
			l.end, l.next = s.in.LineAt(l.next)
			continue
		}

		c := int(s.data[pos])
		switch {
		case held == s.escapeEscape && c == s.escape, held == s.escape && held != none && c == s.quote:
			dst = append(dst, byte(c))
			held = none
		case held == s.quote && c != s.quote:
			// After a quote, spaces and then a separator end the value. Anything else makes it an unescaped quote.
			afterSpace := s.skipSpace(pos, l.end)
			if afterSpace == l.end || s.atSeparator(afterSpace, l.end) {
				return dst, afterSpace
			}
			if s.unescapedQuotes != stopAtClosingQuote || c == s.escape {
				return s.endAtSeparator(dst, start, pos, l.end)
			}
			dst = append(append(dst, quote), s.data[pos:afterSpace]...)
			held = none
			pos = afterSpace - 1
		case c == s.quote || c == s.escape || c == s.escapeEscape:
			dst = appendHeld(dst, held)
			held = c
		default:
			dst = append(appendHeld(dst, held), byte(c))
			held = none
		}
	}
}

func appendHeld(dst []byte, held int) []byte {
	if held == none {
		return dst
	}
	return append(dst, byte(held))
}

// endAtSeparator finishes the value dst[start:], which has an unescaped quote just before pos, at the next separator.
func (s *splitter) endAtSeparator(dst []byte, start, pos, end int) (_ []byte, stop int) {
	quote := byte(s.quote)
	stop = s.cellEnd(pos, end)
	switch {
	case s.unescapedQuotes == raiseError:
		s.err = errUnescapedQuote
		return nil, stop
	case s.unescapedQuotes == skipValue:
		return nil, stop
	case int(s.data[pos]) == s.escape:
		return s.appendTail(append(dst, quote), s.data[pos:stop]), stop
	}
	// The value was not quoted after all, and gets its first quote back.
	dst = append(slices.Insert(dst, start, quote), quote)
	return append(dst, s.trimmed(s.data[pos:stop])...), stop
}

// appendLineBreak appends a line ending that is inside a value. The file's own ending becomes \n there.
func (s *splitter) appendLineBreak(dst, ending []byte) []byte {
	switch s.in.Ending {
	case textual.CRLF:
		return append(dst, '\n')
	case textual.CR:
		return append(dst, "\n\n"[:len(ending)]...)
	default:
		return append(dst, ending...)
	}
}

// appendTail appends the rest of a value from an escape that follows an unescaped quote. That escape
// stands for itself, and swallows a quote or an escape right after it.
func (s *splitter) appendTail(dst, tail []byte) []byte {
	dst = append(dst, tail[0])
	tail = tail[1:]
	if len(tail) > 0 && (int(tail[0]) == s.quote || int(tail[0]) == s.escape) {
		tail = tail[1:]
	}
	return append(dst, tail...)
}
