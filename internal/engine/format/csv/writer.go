package csv

import (
	"bytes"
	"io"
	"strings"

	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
)

// plainChars are all that a number, or a date in the default format, is written with.
const plainChars = "0123456789+-.ENaInfity"

// writer formats rows. Tasks may share one. Some of its options hide the reader's, which have other defaults.
type writer struct {
	*Format
	formatters  []text.Formatter // nil for a string
	neverQuoted []bool           // no value of the column can need quotes

	special             [256]bool // the bytes that can make a value need quotes
	empty               string
	comment             int // a line must not begin with it
	quoteAll            bool
	escapeQuotes        bool
	nullsAsEmpty        bool
	trimLeft, trimRight bool
}

func (f *Format) newWriter(schema *types.Type) (*writer, error) {
	o := option.NewParser(f.Options.Map, f.Options.Conf) // Tasks do not share a parser.
	w := &writer{
		Format:       f,
		empty:        o.Text("emptyValue", `""`),
		comment:      f.comment,
		quoteAll:     o.Bool("quoteAll", false),
		escapeQuotes: o.Bool("escapeQuotes", true),
		nullsAsEmpty: f.null == "" && quotesNulls.In(o.Conf),
		trimLeft:     o.Bool("ignoreLeadingWhiteSpace", true),
		trimRight:    o.Bool("ignoreTrailingWhiteSpace", true),
	}
	if f.comment == none {
		w.comment = '#'
	}
	for _, c := range []byte{f.sep[0], '\n', '\r', f.Newline()[0]} {
		w.special[c] = true
	}
	if f.quote != none {
		w.special[f.quote] = true
	}

	isSpecial := func(r rune) bool { return w.special[r] || int(r) == f.comment }
	quotesPlainValues := w.quoteAll || strings.ContainsFunc(plainChars, isSpecial)
	for _, field := range schema.Fields {
		var format text.Formatter
		if field.Type.Kind != types.KindString {
			format = f.formatter(field.Type)
		}
		isPlain := field.Type.IsNumeric() || (field.Type.Kind == types.KindDate && !f.Times.HasDatePattern())
		w.formatters = append(w.formatters, format)
		w.neverQuoted = append(w.neverQuoted, isPlain && !quotesPlainValues)
	}
	return w, o.Err()
}

// formatter prints a value that is not NULL.
func (f *Format) formatter(t *types.Type) text.Formatter {
	switch t.Kind {
	case types.KindBinary:
		return text.NewFormatter(t, f.Times.Zone.Location, text.Show)
	case types.KindArray, types.KindMap, types.KindStruct: // Only to_csv takes these.
		return text.Nested{Null: f.null}.Formatter(t, f.formatter)
	default:
		return f.Times.Formatter(t)
	}
}

// appendRow appends the values of a row.
func (w *writer) appendRow(dst []byte, cols []*vector.Vector, row int) []byte {
	for col, v := range cols {
		if col > 0 && len(w.sep) == 1 {
			dst = append(dst, w.sep[0])
		} else if col > 0 {
			dst = append(dst, w.sep...)
		}
		start := len(dst)
		switch {
		case v.IsNull(row):
			if w.nullsAsEmpty {
				dst = w.finish(dst, start, col)
			} else if w.null != "" || w.quoteAll {
				dst = w.quoteIfNeeded(append(dst, w.null...), start, col)
			}
		case w.neverQuoted[col]:
			dst = w.formatters[col](dst, v, row)
		case w.formatters[col] == nil:
			dst = w.appendString(dst, v.Str(row), col)
		default:
			dst = w.finish(w.formatters[col](dst, v, row), start, col)
		}
	}
	return dst
}

// appendString appends a string without the space around it. Spark decides on quotes before it trims the end.
func (w *writer) appendString(dst []byte, text string, col int) []byte {
	for w.trimLeft && text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	start := len(dst)
	needsQuotes := false
	for w.trimRight && text != "" && text[len(text)-1] <= ' ' {
		last := text[len(text)-1]
		text = text[:len(text)-1]
		isPartOfSep := last == w.sep[0] && len(w.sep) > 1
		needsQuotes = needsQuotes || (w.special[last] && !isPartOfSep)
	}
	dst = append(dst, text...)
	if needsQuotes && text != "" && w.quote != none {
		return w.addQuotes(dst, start)
	}
	return w.finish(dst, start, col)
}

// finish completes the value dst[start:], which may be empty.
func (w *writer) finish(dst []byte, start, col int) []byte {
	if len(dst) == start {
		dst = append(dst, w.empty...)
		if w.empty == `""` {
			return dst
		}
	}
	return w.quoteIfNeeded(dst, start, col)
}

// quoteIfNeeded puts the value dst[start:] in quotes if it needs them.
func (w *writer) quoteIfNeeded(dst []byte, start, col int) []byte {
	if w.quote == none {
		return dst
	}
	value := dst[start:]
	looksLikeComment := col == 0 && len(value) > 0 && int(value[0]) == w.comment
	hasSpecial := false
	for _, c := range value {
		hasSpecial = hasSpecial || w.special[c]
	}
	if w.quoteAll || looksLikeComment || (hasSpecial && w.needsQuotes(value)) {
		return w.addQuotes(dst, start)
	}
	return dst
}

// needsQuotes is the exact test for a value that has a special byte.
func (w *writer) needsQuotes(value []byte) bool {
	quote := byte(w.quote)
	switch {
	case bytes.Contains(value, []byte(w.sep)), bytes.ContainsAny(value, "\r\n"), bytes.Contains(value, []byte(w.Newline())):
		return true
	case w.escapeQuotes:
		return bytes.IndexByte(value, quote) >= 0
	}
	return value[0] == quote
}

// addQuotes quotes and escapes the value dst[start:].
func (w *writer) addQuotes(dst []byte, start int) []byte {
	value := dst[start:]
	end := len(dst)
	quote := byte(w.quote)
	dst = append(dst, quote)
	for _, c := range value {
		if int(c) == w.quote && w.escape != none {
			dst = append(dst, byte(w.escape))
		} else if int(c) == w.escape && w.escapeEscape != none {
			dst = append(dst, byte(w.escapeEscape))
		}
		dst = append(dst, c)
	}
	return append(append(dst[:start], dst[end:]...), quote)
}

func (w *writer) headerLine(schema *types.Type) (line []byte) {
	for col, field := range schema.Fields {
		line = w.appendString(line, field.Name, col)
		if col < len(schema.Fields)-1 {
			line = append(line, w.sep...)
		} else {
			line = append(line, w.Newline()...)
		}
	}
	return line
}

// Create implements files.Format.
func (f *Format) Create(task *table.Task, out io.Writer, schema *types.Type) (files.Encoder, error) {
	w, err := f.newWriter(schema)
	if err != nil {
		return nil, err
	}
	var header []byte
	if f.header {
		header = w.headerLine(schema)
	}
	newline := f.Newline()
	return f.NewEncoder(task, out, header, func(dst []byte, batch *vector.Batch, lo, hi int) []byte {
		for row := lo; row < hi; row++ {
			start := len(dst)
			dst = w.appendRow(dst, batch.Cols, row)
			if len(dst) > start { // Spark writes no empty line.
				dst = append(dst, newline...)
			}
		}
		return dst
	})
}
