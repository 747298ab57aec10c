package textual

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

const (
	// windowSize keeps a window, and the spans made from it, in the second-level cache.
	windowSize = 1 << 20
	// MaxRecord is the most bytes of one line, or of a file that is one record.
	MaxRecord = 1 << 30
)

var (
	byteOrderMark = []byte("\ufeff")
	windows       = sync.Pool{New: func() any { return new([windowSize]byte) }}
)

// Ending is what ends a line. Where a file's first decides, \n always ends a line. A \r belongs to the ending only
// before a \n if the first is CRLF, and anywhere if it is CR. Otherwise it is a part of a value.
type Ending string

// The three endings.
const (
	LF   Ending = "\n"
	CRLF Ending = "\r\n"
	CR   Ending = "\r"
)

// Input is a window that moves over the lines of a split, in UTF-8.
type Input struct {
	// Data is the window, and Data[Pos:End] the whole lines in it that are not yet taken.
	Data     []byte
	Pos, End int
	// Last says that End is the end of the split, and First that Data begins the file.
	Last, First bool
	// Ending is the file's first line ending, if its container detects that.
	Ending Ending

	task     *table.Task
	file     io.Closer
	in       io.Reader
	pooled   *[windowSize]byte
	lineSep  []byte
	detects  bool // Ending
	keepsBOM bool
	salvages bool
	damage   error // that ends the input once the lines before it are taken
	nextCR   int   // the first \r at or after some earlier line's start, or End
	nextLF   int
	grown    int64 // bytes reserved
}

// Open returns the input of the lines that begin in a split. Fill reads the first.
func (c Container) Open(task *table.Task, split files.Split) (*Input, error) {
	file, err := split.Store.Open(task, split.Path)
	if err != nil {
		return nil, err
	}
	checked, err := split.Check(task, file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if checked != nil {
		file = checked
	}
	in := &Input{
		task: task, file: file, First: split.Start == 0,
		lineSep: []byte(c.LineSep), detects: c.DetectsLineSep, keepsBOM: c.verbatim && c.Whole, salvages: c.ignoreCorrupt,
	}
	if in.in, err = c.stream(task, file, split); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	in.pooled = windows.Get().(*[windowSize]byte)
	in.Data = in.pooled[:0]
	return in, nil
}

func (c Container) stream(task *table.Task, file storage.File, split files.Split) (r io.Reader, err error) {
	start := split.Start
	end := split.Start + split.Length
	size := file.Entry().Size
	// The file may have been replaced by a longer one since it was listed. Its last split then takes the rest.
	if end >= split.Size {
		end = max(end, size)
	}
	if start > 0 {
		// A separator that begins on the split's last byte ends at most here.
		latest := end + int64(max(len(c.LineSep)-1, 0))
		if start, err = c.lineAfter(file, start, min(latest+3, size)); err != nil || start > latest {
			return bytes.NewReader(nil), err
		}
	}
	if end, err = c.lineAfter(file, min(end, size), size); err != nil {
		return nil, err
	}
	r = counted{storage.Stream(split.Store, file, start, end), task}
	if codec := codecOf(split.Path); codec != nil && size > 0 {
		if r, err = codec.expand(bufio.NewReaderSize(r, int(min(size, windowSize)))); err != nil {
			return nil, err
		}
	}
	if c.charset != nil {
		encoded := bufio.NewReaderSize(r, int(min(size, windowSize)))
		// Hadoop's reader of lines drops UTF-8's byte order mark, whatever the encoding.
		head, err := encoded.Peek(len(byteOrderMark))
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if start == 0 && !c.Whole && bytes.Equal(head, byteOrderMark) {
			_, _ = encoded.Discard(len(head)) // They are in the buffer.
		}
		r = transform.NewReader(encoded, c.charset.NewDecoder())
	} else if c.ObeysBOM {
		r = transform.NewReader(bufio.NewReaderSize(r, int(min(size, windowSize))), unicode.BOMOverride(transform.Nop))
	}
	return r, nil
}

// lineAfter returns where the line after the first separator at or past offset begins, or else limit.
// Two neighbouring splits both ask this of their border, and so agree.
func (c Container) lineAfter(file io.ReaderAt, offset, limit int64) (int64, error) {
	overlap := max(len(c.LineSep), 2)
	for size := int64(4096 + overlap); offset < limit; size = min(2*size, windowSize+int64(overlap)) {
		buf := make([]byte, min(size, limit-offset))
		if _, err := io.ReadFull(io.NewSectionReader(file, offset, int64(len(buf))), buf); err != nil {
			return 0, err
		}
		probe := Input{Data: buf, End: len(buf), lineSep: []byte(c.LineSep), nextCR: -1, nextLF: -1}
		if _, next := probe.LineAt(0); next < len(buf) || offset+int64(len(buf)) == limit {
			return offset + int64(next), nil
		}
		offset += int64(len(buf) - overlap)
	}
	return limit, nil
}

type counted struct {
	io.Reader
	task *table.Task
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.task.Bytes += int64(n)
	return n, err
}

// Fill drops what is before Pos and reads on, so that at least one more line is in the window. It
// returns false if there is none. Views of the window are then no longer valid.
func (in *Input) Fill() (bool, error) {
	if in.Last && in.Pos == 0 {
		return false, nil
	}
	in.First = in.First && in.Pos == 0
	had := in.End - in.Pos
	in.Data = in.Data[:copy(in.Data, in.Data[in.Pos:])]
	in.Pos = 0
	in.End = had
	in.nextCR = -1
	in.nextLF = -1
	for !in.Last && in.End <= had {
		if err := in.read(); err != nil {
			return false, err
		}
	}
	if in.First && had == 0 && !in.keepsBOM && bytes.HasPrefix(in.Data, byteOrderMark) {
		in.Data = in.Data[:copy(in.Data, in.Data[len(byteOrderMark):])]
		in.End -= len(byteOrderMark)
	}
	return in.End > had, nil
}

func (in *Input) read() (err error) {
	if err := cmp.Or(in.task.Err(), in.damage); err != nil {
		return err
	}
	if len(in.Data) > cap(in.Data)/2 {
		if len(in.Data) >= MaxRecord {
			return fmt.Errorf("it has a record of more than %d bytes", MaxRecord)
		}
		size := min(2*cap(in.Data), MaxRecord)
		if err := in.task.Memory.Require(int64(size), "one record of a file"); err != nil {
			return err
		}
		in.Data = append(make([]byte, 0, size), in.Data...)
		in.grown = int64(size)
	}
	// Not io.ReadFull, whose error for a short read is also that of a stream that is cut off.
	for len(in.Data) < cap(in.Data) && err == nil {
		var n int
		n, err = in.in.Read(in.Data[len(in.Data):cap(in.Data)])
		in.Data = in.Data[:len(in.Data)+n]
	}
	in.Last = errors.Is(err, io.EOF)
	if err != nil && !in.Last {
		if !in.salvages {
			return err
		}
		in.damage = err
	}
	if in.detects && in.Ending == "" {
		in.Ending = FirstEnding(in.Data, in.Last)
		if in.Ending == LF || in.Ending == CRLF {
			in.lineSep = []byte(LF)
		}
	}
	switch {
	case in.Last:
		in.End = len(in.Data)
	case len(in.lineSep) > 0:
		in.End = in.lastSeparator()
	case len(in.Data) > 0: // A \r at the very end may be half of \r\n.
		in.End = bytes.LastIndexByte(in.Data, '\n') + 1
		if in.End < len(in.Data) {
			in.End += bytes.LastIndexByte(in.Data[in.End:len(in.Data)-1], '\r') + 1
		}
	}
	return nil
}

// FirstEnding returns the first line ending, or "" if the data has none or may end in half of it.
func FirstEnding(data []byte, complete bool) Ending {
	at := bytes.IndexAny(data, "\r\n")
	switch {
	case at < 0, !complete && Ending(data[at:]) == CR:
		return ""
	case bytes.HasPrefix(data[at:], []byte(CRLF)):
		return CRLF
	}
	return Ending(data[at : at+1])
}

// lastSeparator searches forwards, since a separator such as || can overlap itself.
func (in *Input) lastSeparator() int {
	if len(in.lineSep) == 1 {
		return in.End + bytes.LastIndexByte(in.Data[in.End:], in.lineSep[0]) + 1
	}
	for end := in.End; ; {
		at := bytes.Index(in.Data[end:], in.lineSep)
		if at < 0 {
			return end
		}
		end += at + len(in.lineSep)
	}
}

// ReadAll puts the rest of the split in the window.
func (in *Input) ReadAll() error {
	for !in.Last {
		if _, err := in.Fill(); err != nil {
			return err
		}
	}
	return nil
}

// LineAt returns the end of the line that holds a position, and the start of the next. Positions go
// back only by Rewind.
func (in *Input) LineAt(pos int) (end, next int) {
	rest := in.Data[pos:in.End]
	if len(in.lineSep) > 0 {
		at := bytes.Index(rest, in.lineSep)
		switch {
		case at < 0:
			return in.End, in.End
		case at > 0 && rest[at-1] == '\r' && in.Ending == CRLF:
			return pos + at - 1, pos + at + 1
		}
		return pos + at, pos + at + len(in.lineSep)
	}
	if in.nextLF < pos {
		in.nextLF = pos + indexOrEnd(rest, '\n')
	}
	if in.nextCR < pos {
		in.nextCR = pos + indexOrEnd(rest, '\r')
	}
	if in.nextCR+1 < in.nextLF || in.nextLF == in.End {
		return in.nextCR, min(in.nextCR+1, in.End)
	}
	return min(in.nextCR, in.nextLF), in.nextLF + 1
}

func indexOrEnd(data []byte, c byte) int {
	if at := bytes.IndexByte(data, c); at >= 0 {
		return at
	}
	return len(data)
}

// Rewind goes back to the start of an earlier line of the window.
func (in *Input) Rewind(pos int) { in.Pos, in.nextCR, in.nextLF = pos, -1, -1 }

// Ready makes sure that there is a line at Pos, and returns false at the end of the split.
func (in *Input) Ready() (bool, error) {
	if in.Pos < in.End {
		return true, nil
	}
	return in.Fill()
}

// Close ends the input.
func (in *Input) Close() error {
	if in.pooled != nil {
		windows.Put(in.pooled)
	}
	if in.grown > 0 {
		in.task.Memory.Release()
	}
	in.pooled, in.Data = nil, nil
	return in.file.Close()
}

// View returns bytes as a string, without copying.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// ValidUTF8 replaces what is not UTF-8, as decoding it in Java does.
func ValidUTF8(text string) string {
	if !utf8.ValidString(text) {
		text, _ = unicode.UTF8.NewDecoder().String(text) // It replaces, and never fails.
	}
	return text
}

// IsBlank reports whether a line has nothing but spaces and control characters.
func IsBlank(line []byte) bool {
	for _, c := range line {
		if c > ' ' {
			return false
		}
	}
	return true
}
