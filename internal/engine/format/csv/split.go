package csv

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"unicode/utf8"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

// splitter cuts the records of a window into cells. The zero Span is a cell with nothing in it; an empty one
// elsewhere was a pair of quotes. It first marks every separator, so that it need not look at the bytes of a plain value:
//
//	data    7,"a,b",,"x\"y"
//	marks   .1..1..11......1
//	cells   {0 1} {3 3} {0 0} {15 3}   the last is x"y, which is appended to a copy of data
type splitter struct {
	*Format
	in    *textual.Input
	data  []byte   // the window's whole lines
	marks []uint64 // a bit for each byte of data that could begin a separator, and one for its end
	// heap is what cells are spans of: data, or, once a value had to be unescaped, a copy of data with such
	// values after it.
	heap, copied []byte
	validUTF8    bool
	err          error
}

// load starts on a new window.
func (s *splitter) load(data []byte) {
	s.data = data
	s.heap = data
	s.copied = s.copied[:0]
	s.validUTF8 = utf8.Valid(data)
	s.marks = slices.Grow(s.marks[:0], len(data)/64+1)[:len(data)/64+1]

	const ones, lowBits, gatherTopBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
	pattern := uint64(s.sep[0]) * ones
	// matches returns a bit for each of eight bytes that equals the separator's first byte.
	matches := func(word []byte) uint64 {
		x := binary.LittleEndian.Uint64(word) ^ pattern
		zeroBytes := ^((x&lowBits + lowBits) | x | lowBits) // the top bit of each
		return zeroBytes * gatherTopBits >> 56
	}
	var tail [64]byte
	for i := range s.marks {
		b := &tail
		if rest := data[64*i:]; len(rest) >= 64 {
			b = (*[64]byte)(rest)
		} else {
			copy(tail[:], rest)
		}
		s.marks[i] = matches(b[0:]) | matches(b[8:])<<8 | matches(b[16:])<<16 | matches(b[24:])<<24 |
			matches(b[32:])<<32 | matches(b[40:])<<40 | matches(b[48:])<<48 | matches(b[56:])<<56
	}
	s.marks[len(data)/64] |= 1 << (len(data) % 64)
}

// markAt returns the first mark at or after pos, or any place past end.
func markAt(marks []uint64, pos, end int) int {
	for {
		if word := marks[pos>>6] >> (pos & 63); word != 0 {
			return pos + bits.TrailingZeros64(word)
		}
		pos = (pos | 63) + 1
		if pos > end {
			return pos
		}
	}
}

func (s *splitter) atSeparator(pos, end int) bool {
	return end-pos >= len(s.sep) && string(s.data[pos:pos+len(s.sep)]) == s.sep
}

// cellEnd returns where the next separator is, or else end.
func (s *splitter) cellEnd(pos, end int) int {
	for ; pos < end; pos++ {
		pos = markAt(s.marks, pos, end)
		if s.atSeparator(pos, end) {
			return pos
		}
	}
	return end
}

// line is the extent of a record. With multiLine, a quoted value moves its end.
type line struct{ start, end, next int }

// unfinished is returned for a count or a position when a record goes on past the window.
const unfinished = -1

// split fills cells from a record, and returns how many values it has, or len(cells)+1 if it has more than that.
func (s *splitter) split(l *line, cells []vector.Span) int {
	trims := s.trimLeft || s.trimRight
	hasLimits := s.maxChars >= 0 || s.limitsColumns
	if len(s.sep) > 1 || trims || hasLimits {
		return s.splitFrom(l, l.start, cells, 0)
	}

	data := s.data
	marks := s.marks
	quote := s.quote
	pos := l.start
	end := l.end
	for col := range cells {
		stop := min(markAt(marks, pos, end), end)
		switch {
		case stop == pos:
			cells[col] = vector.Span{}
		case int(data[pos]) != quote:
			cells[col] = vector.Span{Off: uint32(pos), Len: uint32(stop - pos)}
		default:
			if cells[col], stop = s.quoted(l, pos); stop < 0 {
				return unfinished
			}
			end = l.end
		}
		if stop == end {
			clear(cells[col+1:])
			return col + 1
		}
		pos = stop + 1
	}
	return s.splitFrom(l, pos, cells, len(cells))
}

// splitFrom is the slower split for any options. It starts at pos, which is the value of column col.
func (s *splitter) splitFrom(l *line, pos int, cells []vector.Span, col int) int {
	for ; col < len(cells) || s.WholeFile || s.limitsColumns; col++ {
		cell, stop := s.cell(l, pos)
		if stop < 0 {
			return unfinished
		}
		if s.maxChars >= 0 && int(cell.Len) > s.maxChars && utf8.RuneCountInString(cell.In(s.heap)) > s.maxChars {
			s.err = fmt.Errorf("a value is longer than the option maxCharsPerColumn, %d", s.maxChars)
		}
		if s.limitsColumns && col == s.maxColumns {
			s.err = s.tooManyColumns()
		}
		if col < len(cells) {
			cells[col] = cell
		}
		if stop == l.end {
			clear(cells[min(col+1, len(cells)):])
			return min(col, len(cells)) + 1
		}
		pos = stop + len(s.sep)
	}
	return len(cells) + 1
}

func (f *Format) tooManyColumns() error {
	return fmt.Errorf("a record has more values than the option maxColumns, %d", f.maxColumns)
}

// cell returns the value at pos, and where the separator after it is.
func (s *splitter) cell(l *line, pos int) (_ vector.Span, stop int) {
	if s.trimLeft {
		pos = s.skipSpace(pos, l.end)
	}
	if pos < l.end && int(s.data[pos]) == s.quote {
		return s.quoted(l, pos)
	}
	stop = s.cellEnd(pos, l.end)
	if value := s.trimmed(s.data[pos:stop]); len(value) > 0 {
		return vector.Span{Off: uint32(pos), Len: uint32(len(value))}, stop
	}
	return vector.Span{}, stop
}

// skipSpace passes spaces and control characters, but not a separator.
func (s *splitter) skipSpace(pos, end int) int {
	for pos < end && s.data[pos] <= ' ' && !s.atSeparator(pos, end) {
		pos++
	}
	return pos
}

func (s *splitter) trimmed(value []byte) []byte {
	for s.trimRight && len(value) > 0 && value[len(value)-1] <= ' ' {
		value = value[:len(value)-1]
	}
	return value
}

// skipsLine reports whether a line is blank or a comment.
func (f *Format) skipsLine(text []byte) bool {
	if len(text) == 0 || int(text[0]) == f.comment {
		return true
	}
	return text[0] <= ' ' && !f.WholeFile && textual.IsBlank(text)
}

// next cuts the next record of the window. It returns 0 if the window has no whole one left.
func (s *splitter) next(cells []vector.Span) (record vector.Span, count int) {
	for in := s.in; in.Pos < in.End; {
		l := line{start: in.Pos}
		l.end, l.next = in.LineAt(in.Pos)
		if s.skipsLine(s.data[l.start:l.end]) {
			in.Pos = l.next
			continue
		}
		count = s.split(&l, cells)
		if count < 0 {
			break
		}
		in.Pos = l.next
		return vector.Span{Off: uint32(l.start), Len: uint32(l.end - l.start)}, count
	}
	return vector.Span{}, 0
}

// advance moves the window on, and returns false at the end of the input.
func (s *splitter) advance() (bool, error) {
	if s.err != nil || (s.in.Last && s.data != nil) {
		return false, s.err
	}
	if _, err := s.in.Fill(); err != nil {
		return false, err
	}
	s.load(s.in.Data[:s.in.End])
	return len(s.data) > 0, nil
}

// readRecord returns the text and all the values of the next record, or nil values at the end.
func (s *splitter) readRecord() (text string, values []string, err error) {
	width := 64 // a first guess, which grows
	for {
		cells := make([]vector.Span, width)
		var record vector.Span
		var count int
		if s.data != nil {
			record, count = s.next(cells)
		}
		switch {
		case count > s.maxColumns:
			return "", nil, s.tooManyColumns()
		case count > width:
			width *= 4
			s.in.Rewind(int(record.Off))
		case count > 0:
			for _, cell := range cells[:count] {
				values = append(values, textual.ValidUTF8(string(s.heap[cell.Off:][:cell.Len])))
			}
			return string(s.data[record.Off:][:record.Len]), values, s.err
		default:
			if more, err := s.advance(); !more {
				return "", nil, err
			}
		}
	}
}
