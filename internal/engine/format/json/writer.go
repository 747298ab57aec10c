package json

import (
	"bytes"
	"encoding/base64"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"vonk/internal/engine/data/json"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
)

// escapingNonASCII makes a formatter of whole values obey writeNonAsciiCharacterAsCodePoint. Such characters
// occur only inside strings.
func (f *Format) escapingNonASCII(format text.Formatter) text.Formatter {
	if !f.asciiOnly {
		return format
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		for _, unit := range utf16.Encode(bytes.Runes(format(nil, v, row))) {
			if unit < utf8.RuneSelf {
				dst = append(dst, byte(unit))
			} else {
				dst = json.AppendCodeUnit(dst, rune(unit))
			}
		}
		return dst
	}
}

// quoteFrom makes a JSON string of dst[start:].
func quoteFrom(dst []byte, start int) []byte {
	end := len(dst)
	dst = json.AppendString(dst, vector.ViewString(dst[start:]), json.Minimal)
	return append(dst[:start], dst[end:]...)
}

func quoting(format text.Formatter) text.Formatter {
	return func(dst []byte, v *vector.Vector, row int) []byte { return quoteFrom(format(dst, v, row), len(dst)) }
}

func (f *Format) nullableFormatter(t *types.Type, depth int) text.Formatter {
	format := f.formatter(t, depth)
	return func(dst []byte, v *vector.Vector, row int) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		return format(dst, v, row)
	}
}

// formatter prints values that are not NULL, and that lie inside as many objects as depth says.
func (f *Format) formatter(t *types.Type, depth int) text.Formatter {
	switch t.Kind {
	case types.KindString:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return json.AppendString(dst, v.Str(row), json.Minimal)
		}
	case types.KindBinary:
		return quoting(func(dst []byte, v *vector.Vector, row int) []byte {
			return base64.StdEncoding.AppendEncode(dst, vector.ViewBytes(v.Str(row)))
		})
	case types.KindArray:
		return f.arrayFormatter(t, depth)
	case types.KindMap:
		return f.mapFormatter(t, depth)
	case types.KindStruct:
		return f.structFormatter(t, depth)
	case types.KindFloat:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return json.AppendFloat(dst, float64(vector.At[float32](v, row)), 32)
		}
	case types.KindDouble:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return json.AppendFloat(dst, vector.At[float64](v, row), 64)
		}
	case types.KindNull, types.KindBoolean, types.KindByte, types.KindShort, types.KindInt, types.KindLong, types.KindDecimal,
		types.KindVariant:
		return f.Times.Formatter(t)
	default:
		return quoting(f.Times.Formatter(t))
	}
}

// punctuation returns what comes before each member of an object, between its name and value, and
// after the last.
func (f *Format) punctuation(depth int) (indent, colon, end string) {
	if !f.pretty {
		return "", ":", "}"
	}
	margin := "\n" + strings.Repeat("  ", depth)
	return margin + "  ", " : ", margin + "}"
}

// closeObject ends the object whose members begin at start, each after a comma.
func (f *Format) closeObject(dst []byte, start int, end string) []byte {
	switch {
	case len(dst) > start:
		dst[start] = '{'
		return append(dst, end...)
	case f.pretty:
		return append(dst, "{ }"...)
	}
	return append(dst, "{}"...)
}

// hasDefault reports whether Spark would read a record without the field as having the column's default.
func hasDefault(field types.Field) bool {
	return strings.Contains(field.Metadata, `"EXISTS_DEFAULT"`) || strings.Contains(field.Metadata, `"CURRENT_DEFAULT"`)
}

func (f *Format) structFormatter(t *types.Type, depth int) text.Formatter {
	indent, colon, end := f.punctuation(depth)
	names := make([]string, len(t.Fields))
	formats := make([]text.Formatter, len(t.Fields))
	writesNull := make([]bool, len(t.Fields))
	for i, field := range t.Fields {
		writesNull[i] = !f.omitNulls || (hasDefault(field) && nullsWithDefault.In(f.Options.Conf))
		names[i] = "," + indent + string(json.AppendString(nil, field.Name, json.Minimal)) + colon
		formats[i] = f.formatter(field.Type, depth+1)
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		v, row = v.Locate(row)
		start := len(dst)
		for i, child := range v.Children {
			if !child.IsNull(row) {
				dst = formats[i](append(dst, names[i]...), child, row)
			} else if writesNull[i] {
				dst = append(append(dst, names[i]...), "null"...)
			}
		}
		return f.closeObject(dst, start, end)
	}
}

func (f *Format) mapFormatter(t *types.Type, depth int) text.Formatter {
	indent, colon, end := f.punctuation(depth)
	key := quoting(f.keyFormatter(t.Key))
	value := f.nullableFormatter(t.Elem, depth+1)
	return func(dst []byte, v *vector.Vector, row int) []byte {
		start := len(dst)
		for at, hi := v.Range(row); at < hi; at++ {
			dst = key(append(append(dst, ','), indent...), v.Keys(), at)
			dst = value(append(dst, colon...), v.Elements(), at)
		}
		return f.closeObject(dst, start, end)
	}
}

// keyFormatter prints a key as Spark holds it: a date is its number, and a struct is [a,b].
func (f *Format) keyFormatter(t *types.Type) text.Formatter {
	if t.IsTemporal() && t.Kind != types.KindInterval {
		return func(dst []byte, v *vector.Vector, row int) []byte { return strconv.AppendInt(dst, v.Int(row), 10) }
	}
	if t.Kind != types.KindStruct {
		return f.Times.Formatter(t)
	}
	var formats []text.Formatter
	for _, field := range t.Fields {
		formats = append(formats, f.keyFormatter(field.Type))
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		v, row = v.Locate(row)
		before := "["
		for i, child := range v.Children {
			dst = formats[i](append(dst, before...), child, row)
			before = ","
		}
		return append(dst, ']')
	}
}

func (f *Format) arrayFormatter(t *types.Type, depth int) text.Formatter {
	element := f.nullableFormatter(t.Elem, depth)
	space := ""
	if f.pretty {
		space = " "
	}
	return func(dst []byte, v *vector.Vector, row int) []byte {
		dst = append(dst, '[')
		lo, hi := v.Range(row)
		for at := lo; at < hi; at++ {
			if at > lo {
				dst = append(dst, ',')
			}
			dst = element(append(dst, space...), v.Elements(), at)
		}
		return append(append(dst, space...), ']')
	}
}

// Create implements files.Format.
func (f *Format) Create(task *table.Task, out io.Writer, schema *types.Type) (files.Encoder, error) {
	format := f.ValueFormatter(schema)
	newline := f.Newline()
	return f.NewEncoder(task, out, nil, func(dst []byte, batch *vector.Batch, lo, hi int) []byte {
		rows := vector.StructOf(schema, batch.Len, batch.Cols)
		for row := lo; row < hi; row++ {
			dst = append(format(dst, rows, row), newline...)
		}
		return dst
	})
}
