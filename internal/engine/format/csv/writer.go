package csv

import (
	"bytes"
	"io"
	"strings"

	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
)

// writer spells rows. Tasks may share one.
type writer struct {
	*Format
	columns []text.Formatter // nil for a string
	plain   []bool           // no value of the column can need quotes

	special                [256]bool // the bytes that can make a value need quotes
	empty                  string
	comment                int // a line must not begin with it
	quoteAll, escapeQuotes bool
	nullsAsEmpty           bool
	trimLeft, trimRight    bool
}

func (f *Format) newWriter(schema *types.Type) (*writer, error) {
	o := *f.options
	w := &writer{
		Format: f, empty: o.Text("emptyValue", `""`), quoteAll: o.Bool("quoteAll", false), escapeQuotes: o.Bool("escapeQuotes", true),
		trimLeft: o.Bool("ignoreLeadingWhiteSpace", true), trimRight: o.Bool("ignoreTrailingWhiteSpace", true),
	}
	w.nullsAsEmpty = f.null == "" && quotesNulls.In(o.Conf)
	w.comment = f.comment
	if f.comment == none {
		w.comment = '#'
	}
	w.special[f.sep[0]] = true
	w.special['\n'] = true
	w.special['\r'] = true
	w.special[f.Newline()[0]] = true
	if f.quote != none {
		w.special[f.quote] = true
	}
	usual := !w.quoteAll && !strings.ContainsFunc("0123456789+-.ENaInfity", func(r rune) bool { return w.special[r] || int(r) == f.comment })
	for _, field := range schema.Fields {
		var format text.Formatter
		if field.Type.Kind != types.KindString {
			format = f.formatter(field.Type)
		}
		w.columns = append(w.columns, format)
		w.plain = append(w.plain, usual && (field.Type.IsNumeric() || (field.Type.Kind == types.KindDate && !f.times.HasDatePattern())))
	}
	return w, o.Err()
}

// formatter spells a value that is not NULL. Only to_csv takes nested ones.
func (f *Format) formatter(t *types.Type) text.Formatter {
	if t.Kind == types.KindBinary {
		return text.NewFormatter(t, f.times.Zone.Location, text.Show)
	}
	if t.Kind != types.KindArray && t.Kind != types.KindMap && t.Kind != types.KindStruct {
		return f.times.Formatter(t)
	}
	var members []text.Formatter
	for _, child := range t.Children() {
		members = append(members, f.formatter(child))
	}
	brackets, between := "{}", ","
	switch t.Kind {
	case types.KindArray:
		brackets = "[]"
	case types.KindMap:
		between = " ->"
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		v, lo := v.Locate(row)
		hi, before := lo+1, ""
		if t.Kind != types.KindStruct {
			lo, hi = v.Range(lo)
		}
		dst = append(dst, brackets[0])
		for at := lo; at < hi; at, before = at+1, "," {
			for i, format := range members {
				isNull := v.Children[i].IsNull(at)
				dst = append(dst, before...)
				if before != "" && (!isNull || f.null != "") {
					dst = append(dst, ' ')
				}
				before = between
				if isNull {
					dst = append(dst, f.null...)
				} else {
					dst = format(dst, v.Children[i], at)
				}
			}
		}
		return append(dst, brackets[1])
	}
}

// row appends the values of a row.
func (w *writer) row(dst []byte, cols []*vector.Vector, row int) []byte {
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
				dst = w.protect(append(dst, w.null...), start, col)
			}
		case w.plain[col]:
			dst = w.columns[col](dst, v, row)
		case w.columns[col] == nil:
			dst = w.text(dst, v.Str(row), col)
		default:
			dst = w.finish(w.columns[col](dst, v, row), start, col)
		}
	}
	return dst
}

// text appends a string without the space around it. Spark chooses quotes before it trims the end.
func (w *writer) text(dst []byte, text string, col int) []byte {
	for w.trimLeft && text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	start, forced := len(dst), false
	for w.trimRight && text != "" && text[len(text)-1] <= ' ' {
		last := text[len(text)-1]
		text = text[:len(text)-1]
		forced = forced || (w.special[last] && (last != w.sep[0] || len(w.sep) == 1))
	}
	dst = append(dst, text...)
	if forced && text != "" && w.quote != none {
		return w.quoted(dst, start)
	}
	return w.finish(dst, start, col)
}

func (w *writer) finish(dst []byte, start, col int) []byte {
	if len(dst) == start {
		dst = append(dst, w.empty...)
		if w.empty == `""` {
			return dst
		}
	}
	return w.protect(dst, start, col)
}

// protect puts the value at the end of dst in quotes, if it needs them.
func (w *writer) protect(dst []byte, start, col int) []byte {
	value := dst[start:]
	suspect := w.quoteAll || (col == 0 && len(value) > 0 && int(value[0]) == w.comment)
	forced := suspect
	for _, c := range value {
		suspect = suspect || w.special[c]
	}
	if !suspect || w.quote == none {
		return dst
	}
	quote := byte(w.quote)
	if !forced && !bytes.Contains(value, []byte(w.sep)) && !bytes.ContainsAny(value, "\r\n") && !bytes.Contains(value, []byte(w.Newline())) &&
		(bytes.IndexByte(value, quote) < 0 || (!w.escapeQuotes && value[0] != quote)) {
		return dst
	}
	return w.quoted(dst, start)
}

func (w *writer) quoted(dst []byte, start int) []byte {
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

// Create implements files.Format.
func (f *Format) Create(task *table.Task, out io.Writer, schema *types.Type) (files.Encoder, error) {
	w, err := f.newWriter(schema)
	if err != nil {
		return nil, err
	}
	var header []byte
	newline := f.Newline()
	for col, field := range schema.Fields {
		if f.header {
			header = w.text(header, field.Name, col)
			if col < len(schema.Fields)-1 {
				header = append(header, f.sep...)
			} else {
				header = append(header, newline...)
			}
		}
	}
	return f.NewEncoder(task, out, header, func(dst []byte, batch *vector.Batch, lo, hi int) []byte {
		for row := lo; row < hi; row++ {
			start := len(dst)
			dst = w.row(dst, batch.Cols, row)
			if len(dst) > start { // Spark writes no empty line.
				dst = append(dst, newline...)
			}
		}
		return dst
	})
}
