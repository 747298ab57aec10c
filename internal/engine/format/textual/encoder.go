package textual

import (
	"context"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
)

// Rows appends the lines of the rows of a batch from lo up to hi.
type Rows func(dst []byte, batch *vector.Batch, lo, hi int) []byte

const (
	// writeSize makes system calls rare, while the buffer stays in the second-level cache. BenchmarkWrite in csv and json checks it.
	writeSize = 128 << 10
	// rowsAtATime is how often the buffer's size is checked, so that a batch of long rows is not formatted all at once.
	rowsAtATime = 64
	// layerBytes is a rough estimate of the buffers of a compressor or a converter of encodings.
	layerBytes = 1 << 20
)

type encoder struct {
	out      io.Writer
	layers   []io.Closer // from the one nearest to the file up to out
	rows     Rows
	buf      []byte
	verbatim bool
	sums     *files.Checksummer // nil unless the file needs a .crc file
}

// NewEncoder returns the encoder of a file that begins with a header, which may be empty.
func (c Container) NewEncoder(ctx context.Context, w io.Writer, header []byte, rows Rows) (files.Encoder, error) {
	e := &encoder{out: w, rows: rows, buf: header, verbatim: c.verbatim}
	if c.codec != nil && c.codec.lacksChecksum {
		e.sums = &files.Checksummer{}
		e.out = io.MultiWriter(w, e.sums)
	}
	if c.codec != nil {
		layer, err := c.codec.compress(e.out)
		if err != nil {
			return nil, err
		}
		e.addLayer(layer)
	}
	if c.charset != nil {
		e.addLayer(transform.NewWriter(e.out, encoderOf(ctx, c.charset)))
	}
	return e, nil
}

func (e *encoder) addLayer(layer io.WriteCloser) {
	e.out = layer
	e.layers = append(e.layers, layer)
}

func (e *encoder) Write(batch *vector.Batch) error {
	for lo := 0; lo < batch.Len; lo += rowsAtATime {
		e.buf = e.rows(e.buf, batch, lo, min(lo+rowsAtATime, batch.Len))
		if len(e.buf) < writeSize {
			continue
		}
		if err := e.writeBuffer(); err != nil {
			return err
		}
	}
	return nil
}

// writeBuffer replaces what is not UTF-8, as Java does, so that the file can be read back.
func (e *encoder) writeBuffer() error {
	lines := e.buf
	if !e.verbatim && !utf8.Valid(lines) {
		lines = []byte(ValidUTF8(vector.ViewString(lines)))
	}
	e.buf = e.buf[:0]
	_, err := e.out.Write(lines)
	return err
}

func (e *encoder) Buffered() int64 {
	size := int64(cap(e.buf) + len(e.layers)*layerBytes)
	if e.sums != nil {
		size += e.sums.Held()
	}
	return size
}

// Checksums returns, after Close, the content of a .crc file to put beside the file, or nil if it needs none.
func (e *encoder) Checksums() []byte {
	if e.sums == nil {
		return nil
	}
	return e.sums.Bytes()
}

func (e *encoder) Flush() error {
	err := e.writeBuffer()
	e.buf = nil
	return err
}

func (e *encoder) Close() error {
	err := e.Flush()
	for _, layer := range slices.Backward(e.layers) {
		err = errors.Join(err, layer.Close())
	}
	return err
}
