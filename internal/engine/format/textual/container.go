// Package textual is what the formats csv, json and text share.
//
// A Container says how lines are kept in files: their separator, encoding and compression. It opens an Input, a window that moves
// over the whole lines of a split, and it makes the encoder that writes lines. Leniency is Spark's three modes for malformed
// records. Times, Locale and the Parse functions turn text into values as Spark's readers do, which is not always as its casts do.
package textual

import (
	"errors"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/format/files"
)

// Container is how lines are kept in files. Embedded in a format, it is a part of files.Format.
type Container struct {
	// LineSep is the option lineSep. Without it, lines are written with \n and read with \n, \r or both.
	LineSep string
	// WholeFile says that a record may span lines, so that a file is read from its start.
	WholeFile bool
	// ObeysBOM says that without the option encoding, a byte order mark can choose UTF-16.
	ObeysBOM bool
	// DetectsLineSep says that the first line ending of a file decides what a \r is; see Ending.
	DetectsLineSep bool

	charset  encoding.Encoding // nil for UTF-8
	codec    *codec            // for writing
	suffix   string
	verbatim bool // see Verbatim

	ignoreMissing bool
	ignoreCorrupt bool // the lines before the damage are still read
}

// NewContainer reads the options lineSep, encoding and compression, for which a format may have other names too.
// Files are named with the suffix.
func NewContainer(o *option.Parser, suffix string, compressionAliases ...string) Container {
	compressionNames := append([]string{"compression"}, compressionAliases...)
	return Container{
		LineSep:       option.Parse(o, parseLineSep, "", "lineSep"),
		suffix:        suffix,
		codec:         option.Parse(o, parseCodec, nil, compressionNames...),
		charset:       option.Parse(o, ParseCharset, nil, "encoding", "charset"),
		ignoreMissing: o.Bool("ignoreMissingFiles", files.IgnoreMissing.In(o.Conf)),
		ignoreCorrupt: o.Bool("ignoreCorruptFiles", files.IgnoreCorrupt.In(o.Conf)),
	}
}

func parseLineSep(text string) (string, error) {
	if text == "" {
		return "", errors.New("it must not be empty")
	}
	return text, nil
}

// Verbatim returns the container of files whose bytes are the values, as text files are in Spark: the option
// encoding says only how lineSep is encoded, and a whole file keeps its byte order mark.
func (c Container) Verbatim() Container {
	if c.charset != nil && c.LineSep != "" {
		c.LineSep, _ = encoding.ReplaceUnsupported(c.charset.NewEncoder()).String(c.LineSep) // It replaces, and never fails.
	}
	c.charset = nil
	c.verbatim = true
	return c
}

// IsRecoded reports whether the files are in an encoding other than UTF-8.
func (c Container) IsRecoded() bool { return c.charset != nil }

// IsCompressed reports whether a file's name says that it is compressed.
func IsCompressed(file *files.File) bool { return codecOf(file.Path) != nil }

// Splittable implements files.Format.
func (c Container) Splittable(file *files.File) bool {
	// Inside |||, a separator such as || could be found at two places.
	canOverlap := c.LineSep != "" && strings.Contains(c.LineSep[1:], c.LineSep[:1])
	_, isSingleByte := c.charset.(*charmap.Charmap)
	findsLinesInBytes := c.charset == nil || (isSingleByte && c.LineSep == "")
	return !c.WholeFile && !canOverlap && !IsCompressed(file) && findsLinesInBytes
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
