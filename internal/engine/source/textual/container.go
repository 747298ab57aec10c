// Package textual is what the formats csv, json and text share: finding whole lines in a split of a
// file that may be compressed or in another encoding, writing such files, Spark's three modes for
// malformed records, and how numbers and times are spelled.
package textual

import (
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"vonk/internal/engine/source/files"
	"vonk/internal/engine/vector"
)

// Container is how lines are kept in files. Embedded in a format, it is a part of files.Format.
type Container struct {
	// LineSep is the option lineSep. Without it, lines are written with \n and read with \n, \r or both.
	LineSep string
	// Whole says that a record may span lines, so that a file is read from its start.
	Whole bool
	// ObeysBOM says that without the option encoding, a byte order mark can choose UTF-16.
	ObeysBOM bool

	charset encoding.Encoding // nil for UTF-8
	codec   *codec            // for writing
	suffix  string
}

// NewContainer reads the options lineSep, encoding and compression. Files are named with the suffix.
func NewContainer(o *Options, suffix string) Container {
	c := Container{suffix: suffix, codec: Parsed(o, parseCodec, nil, "compression", "codec"), charset: Parsed(o, parseCharset, nil, "encoding", "charset")}
	c.LineSep = Parsed(o, func(text string) (string, error) {
		if text == "" {
			return "", errors.New("it is empty")
		}
		return text, nil
	}, "", "lineSep")
	return c
}

func parseCharset(name string) (encoding.Encoding, error) {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
	case "utf8":
		return nil, nil
	case "utf32":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM), nil
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), nil
	case "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), nil
	case "utf16":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), nil
	}
	if charset, _ := ianaindex.IANA.Encoding(name); charset != nil {
		return charset, nil
	}
	return htmlindex.Get(name)
}

// IsRecoded reports whether the files are in another encoding than UTF-8.
func (c Container) IsRecoded() bool { return c.charset != nil }

// Splittable implements files.Format. A separator such as || could be found at two places.
func (c Container) Splittable(file *files.File) bool {
	_, oneByte := c.charset.(*charmap.Charmap)
	ambiguous := c.LineSep != "" && strings.Contains(c.LineSep[1:], c.LineSep[:1])
	return !c.Whole && !ambiguous && codecOf(file.Path) == nil && (c.charset == nil || oneByte && c.LineSep == "")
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
	out    io.Writer
	layers []io.Closer // between out and the file, innermost last
	rows   Rows
	buf    []byte
}

// NewEncoder returns the encoder of a file that begins with a header, which may be empty.
func (c Container) NewEncoder(w io.Writer, header []byte, rows Rows) (files.Encoder, error) {
	e := &encoder{out: w, rows: rows, buf: header}
	if c.codec != nil {
		layer, err := c.codec.compress(e.out)
		if err != nil {
			return nil, err
		}
		e.out, e.layers = layer, append(e.layers, layer)
	}
	if c.charset != nil {
		layer := transform.NewWriter(e.out, c.charset.NewEncoder())
		e.out, e.layers = layer, append(e.layers, layer)
	}
	return e, nil
}

func (e *encoder) Write(batch *vector.Batch) error {
	for lo := 0; lo < batch.Len; lo += rowsAtATime {
		if e.buf = e.rows(e.buf, batch, lo, min(lo+rowsAtATime, batch.Len)); len(e.buf) < writeSize {
			continue
		}
		if _, err := e.out.Write(e.buf); err != nil {
			return err
		}
		e.buf = e.buf[:0]
	}
	return nil
}

func (e *encoder) Buffered() int64 { return int64(cap(e.buf) + len(e.layers)<<20) }

func (e *encoder) Flush() error {
	_, err := e.out.Write(e.buf)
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
