package eventlog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
)

// Reader streams a log's events, and can come back for those that a running application has added since.
type Reader struct {
	// Progress, if set, is called periodically with the stored bytes read and in all (0 for a stream).
	Progress func(done, total int64)
	// Status says how the reading has gone so far.
	Status Status

	log      *Log
	decoder  Decoder
	redactor logRedactor
	part     int   // the part being read
	offset   int64 // where in its text the next line starts
	line     int   // how many of its lines have been read
	stored   int64
	started  bool
}

// Status is what a reader has seen besides events.
type Status struct {
	Events int
	// Bytes is the size of the text read.
	Bytes int64
	// BrokenLines counts the lines that were skipped, and FirstBroken says where the first one is.
	BrokenLines int
	FirstBroken string
	// Damaged names the parts that could not be decompressed to their end, each with the reason.
	Damaged []string
	// Truncated says that the log stops inside a line or a compressed block.
	Truncated  bool
	InProgress bool
	// Abandoned says that the log is in progress, and that its engine is dead.
	Abandoned bool
	Compacted bool
}

// NewReader returns a reader at the start of the log.
func NewReader(log *Log) *Reader { return &Reader{log: log} }

// Read hands over each event that it has not handed over before, up to the current end of the log. Secrets are
// masked, and broken lines are skipped and counted. Task events are valid only during the call.
func (r *Reader) Read(apply func(Event)) error {
	if r.started {
		if r.log.stream != nil || r.log.zipSize > 0 {
			return nil
		}
		if err := r.catchUp(); err != nil {
			return err
		}
	}
	r.started = true
	if r.log.Err != nil {
		return r.log.Err
	}
	r.Status.InProgress = r.log.InProgress
	r.Status.Compacted = r.log.Compacted
	r.Status.Abandoned = r.log.IsAbandoned()
	for {
		last := r.part == len(r.log.Parts)-1
		if err := r.readPart(apply, last); err != nil {
			return err
		}
		if last {
			break
		}
		r.part++
		r.offset = 0
		r.line = 0
	}
	switch {
	case r.Status.Events > 0:
		return nil
	case len(r.Status.Damaged) > 0:
		return fmt.Errorf("cannot decompress %s", r.Status.Damaged[0])
	case r.Status.InProgress:
		return fmt.Errorf("%w yet: the application has not flushed its first event", ErrNotALog)
	case r.stored == 0:
		return notALog("it is empty")
	case r.Status.BrokenLines > 0 || r.Status.Truncated:
		return notALog("no line of it is a complete event. " + oneEventPerLine)
	}
	return notALog("it holds no Spark events")
}

const oneEventPerLine = "Spark writes one event per line; if they were indented or put in an array, `jq -c .` or `jq -c '.[]'` undoes that"

// catchUp finds the reader's place in the log as it is now.
func (r *Reader) catchUp() error {
	log, err := r.log.refresh()
	if err != nil {
		return err
	}
	if r.part < len(r.log.Parts) && partNumber(r.log.Parts[r.part]) > 0 && r.log.folder {
		current := r.log.Parts[r.part].Path
		at := slices.IndexFunc(log.Parts, func(p Part) bool { return p.Path == current })
		if at < 0 {
			return fmt.Errorf("%s was removed while it was being read", path.Base(current))
		}
		r.part = at
	} else if len(log.Parts) < len(r.log.Parts) {
		return errors.New("a part of the log was removed while it was being read")
	}
	r.log = log
	return nil
}

func (r *Reader) readPart(apply func(Event), last bool) error {
	stored := r.log.stream
	if stored == nil {
		file, err := r.log.FS.Open(r.log.Parts[r.part].Path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		stored = file
	}
	const remoteReadSize = 8 << 20
	source := &countingReader{from: stored, reader: r}
	if _, isLocal := stored.(*os.File); !isLocal && r.log.stream == nil { // each read may be a request to an object store
		source.from = bufio.NewReaderSize(stored, int(min(r.log.Parts[r.part].Size+1, remoteReadSize)))
	}
	t := openText(source)
	defer t.close()
	if r.Status.Events == 0 && r.offset == 0 && !t.holdsEvents() {
		if _, err := t.Peek(1); err == nil && !r.log.InProgress {
			return notALog("it holds no Spark events")
		}
	}

	var err error
	if seeker, ok := stored.(io.Seeker); ok && t.plain && r.offset > 0 {
		_, err = seeker.Seek(r.offset, io.SeekStart)
		if buffered, ok := source.from.(*bufio.Reader); ok {
			buffered.Reset(stored)
		}
		t.Reset(source)
	} else {
		_, err = io.CopyN(io.Discard, t, r.offset)
	}
	r.Status.Truncated = false
	if err == nil {
		err = r.readLines(t.Reader, apply, last)
	}
	switch {
	case source.err != nil:
		return source.err
	case errors.Is(err, ErrLimit), errors.Is(err, ErrNotALog):
		return fmt.Errorf("%s: %w", r.place(), err)
	case errors.Is(err, io.EOF):
	case errors.Is(err, io.ErrUnexpectedEOF) && last:
		r.Status.Truncated = true
	default:
		if damage := fmt.Sprintf("%s (%v)", r.place(), err); !slices.Contains(r.Status.Damaged, damage) {
			r.Status.Damaged = append(r.Status.Damaged, damage)
		}
	}
	return nil
}

// place names the line that is about to be read.
func (r *Reader) place() string {
	if len(r.log.Parts) > 1 {
		return fmt.Sprintf("line %d of %s", r.line+1, path.Base(r.log.Parts[r.part].Path))
	}
	return fmt.Sprintf("line %d", r.line+1)
}

// readLines reads until the text ends or fails, so it always returns an error.
func (r *Reader) readLines(in *bufio.Reader, apply func(Event), last bool) error {
	const maxBrokenLines = 10_000 // beyond this, and beyond the number of events, the input is something else
	lines := lineReader{in: in}
	for {
		line, end := lines.next()
		if errors.Is(end, ErrLimit) {
			return end
		}
		if len(bytes.TrimSpace(line)) > 0 {
			event, err := r.decoder.Decode(r.redactor.Event(line))
			switch {
			case err == nil:
				r.Status.Events++
				if event != nil {
					apply(event)
				}
			case errors.Is(err, ErrLimit):
				return err
			case end != nil && last: // the rest of the line may yet be written
				r.Status.Truncated = true
				return end
			default:
				r.Status.BrokenLines++
				if r.Status.BrokenLines == 1 {
					r.Status.FirstBroken = r.place()
				}
				if r.Status.BrokenLines > max(maxBrokenLines, r.Status.Events) {
					return notALog("most of its lines are not events. " + oneEventPerLine)
				}
			}
		}
		r.offset += int64(len(line))
		r.Status.Bytes += int64(len(line))
		if end != nil {
			return end
		}
		r.line++
		if err := r.checkExpansion(len(line)); err != nil {
			return err
		}
	}
}

// checkExpansion refuses a compression bomb. A short line costs as much time as a long one, so millions of
// lines that hold no event are refused too.
func (r *Reader) checkExpansion(lineSize int) error {
	const (
		maxEmptyLines      = 10_000_000
		emptyLinesPerEvent = 4 // an editor may have added blank lines
		shortestEvent      = 16
	)
	if lineSize < shortestEvent && r.line > maxEmptyLines+emptyLinesPerEvent*r.Status.Events {
		return fmt.Errorf("%w: over %d lines hold no event", ErrLimit, maxEmptyLines)
	}
	if r.Status.Bytes <= MaxLine {
		return nil
	}
	stored := r.stored
	if r.log.zipSize > 0 {
		stored = min(stored, r.log.zipSize)
	}
	if r.Status.Bytes/MaxExpansion > stored {
		return fmt.Errorf("%w: it expands to over %d times its size, as a compression bomb does. "+
			"If it is a real log, decompress it first", ErrLimit, MaxExpansion)
	}
	return nil
}

// lineReader returns lines in place when they fit the reader's buffer, and gathers the longer ones.
type lineReader struct {
	in   *bufio.Reader
	long []byte
}

// next returns a line with its line end, valid until the next call. With an error, the line is the unfinished rest.
func (l *lineReader) next() ([]byte, error) {
	line, err := l.in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	l.long = append(l.long[:0], line...)
	for errors.Is(err, bufio.ErrBufferFull) {
		line, err = l.in.ReadSlice('\n')
		size := len(l.long) + len(line)
		if size > MaxLine {
			return nil, fmt.Errorf("%w: a line is longer than %d MiB", ErrLimit, MaxLine>>20)
		}
		if size > cap(l.long) { // doubling copies far less than append's slower growth
			l.long = append(make([]byte, 0, min(2*size, MaxLine)), l.long...)
		}
		l.long = append(l.long, line...)
	}
	return l.long, err
}

// countingReader measures progress, and tells a failure of the storage from one of the codec.
type countingReader struct {
	from   io.Reader
	reader *Reader
	err    error
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		c.err = err
	}
	r := c.reader
	r.stored += int64(n)
	if r.Progress != nil {
		r.Progress(r.stored, r.log.Size())
	}
	return n, err
}
