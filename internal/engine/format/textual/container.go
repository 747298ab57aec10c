// Package textual is what the formats csv, json and text share: finding whole lines in a split of a
// file that may be compressed or in another encoding, writing such files, Spark's three modes for
// malformed records, and how numbers and times are spelled.
package textual

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
)

// Container is how lines are kept in files. Embedded in a format, it is a part of files.Format.
type Container struct {
	// LineSep is the option lineSep. Without it, lines are written with \n and read with \n, \r or both.
	LineSep string
	// Whole says that a record may span lines, so that a file is read from its start.
	Whole bool
	// ObeysBOM says that without the option encoding, a byte order mark can choose UTF-16.
	ObeysBOM bool
	// DetectsLineSep says that the first line ending of a file decides what a \r is; see Ending.
	DetectsLineSep bool

	charset  encoding.Encoding // nil for UTF-8
	codec    *codec            // for writing
	suffix   string
	verbatim bool

	ignoreMissing bool
	ignoreCorrupt bool // the lines before the damage are still read
}

// NewContainer reads the options lineSep, encoding and compression, for which a format may have other names too.
// Files are named with the suffix.
func NewContainer(o *option.Parser, suffix string, compressionAliases ...string) Container {
	c := Container{
		suffix:        suffix,
		codec:         option.Parse(o, parseCodec, nil, append([]string{"compression"}, compressionAliases...)...),
		charset:       option.Parse(o, ParseCharset, nil, "encoding", "charset"),
		ignoreMissing: o.Bool("ignoreMissingFiles", files.IgnoreMissing.In(o.Conf)),
		ignoreCorrupt: o.Bool("ignoreCorruptFiles", files.IgnoreCorrupt.In(o.Conf)),
	}
	c.LineSep = option.Parse(o, func(text string) (string, error) {
		if text == "" {
			return "", errors.New("it is empty")
		}
		return text, nil
	}, "", "lineSep")
	return c
}

// Verbatim returns the container of files whose bytes are the values, as text files are in Spark: the option
// encoding says only how lineSep is spelled, and a whole file keeps its byte order mark.
func (c Container) Verbatim() Container {
	if c.charset != nil && c.LineSep != "" {
		c.LineSep, _ = encoding.ReplaceUnsupported(c.charset.NewEncoder()).String(c.LineSep) // It replaces, and never fails.
	}
	c.charset, c.verbatim = nil, true
	return c
}

// IsRecoded reports whether the files are in another encoding than UTF-8.
func (c Container) IsRecoded() bool { return c.charset != nil }

// IsCompressed reports whether a file's name says that it is compressed.
func IsCompressed(file *files.File) bool { return codecOf(file.Path) != nil }

// Splittable implements files.Format. A separator such as || could be found at two places.
func (c Container) Splittable(file *files.File) bool {
	_, oneByte := c.charset.(*charmap.Charmap)
	ambiguous := c.LineSep != "" && strings.Contains(c.LineSep[1:], c.LineSep[:1])
	return !c.Whole && !ambiguous && codecOf(file.Path) == nil && (c.charset == nil || (oneByte && c.LineSep == ""))
}

// Extension implements files.Format.
func (c Container) Extension() string {
	if c.codec == nil {
		return c.suffix
	}
	return c.suffix + c.codec.suffix
}

// Newline is what ends a written line.
func (c Container) Newline() string {
	if c.LineSep == "" {
		return "\n"
	}
	return c.LineSep
}

// Rows appends the lines of the rows of a batch from lo up to hi.
type Rows func(dst []byte, batch *vector.Batch, lo, hi int) []byte

const (
	writeSize   = 128 << 10
	rowsAtATime = 64
)

type encoder struct {
	out      io.Writer
	layers   []io.Closer // between out and the file, innermost last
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
		e.out, e.layers = layer, append(e.layers, layer)
	}
	if c.charset != nil {
		layer := transform.NewWriter(e.out, encoderOf(ctx, c.charset))
		e.out, e.layers = layer, append(e.layers, layer)
	}
	return e, nil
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
		lines = []byte(ValidUTF8(View(lines)))
	}
	e.buf = e.buf[:0]
	_, err := e.out.Write(lines)
	return err
}

func (e *encoder) Buffered() int64 {
	size := int64(cap(e.buf) + len(e.layers)<<20)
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
	for i := len(e.layers) - 1; i >= 0; i-- {
		err = errors.Join(err, e.layers[i].Close())
	}
	return err
}
