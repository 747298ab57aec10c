package csv

import (
	"cmp"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
)

// This file serves the functions, for which each string is one record, whatever is in it.

// noLineEnd is a line separator that no text is expected to have.
const noLineEnd = "\uffff"

// NewValueFormat returns the format for the options of a function.
func NewValueFormat(options option.Map, c conf.Conf) (*Format, error) {
	f, err := New(options, c)
	f.WholeFile = false
	f.header = false
	f.prunesColumns = false
	return f, err
}

// ValueParser returns what makes a struct of each string of a vector, as from_csv does. It is for one task.
func (f *Format) ValueParser(schema *types.Type) func(*vector.Arena, *vector.Vector) (*vector.Vector, error) {
	columns := f.project(schema, schema)
	s := &splitter{Format: f}
	return func(arena *vector.Arena, texts *vector.Vector) (*vector.Vector, error) {
		b := s.splitStrings(arena, texts, columns.width)
		out := vector.StructOf(schema, texts.Len, columns.decode(b).Cols)
		out.Nulls = vector.NullsOf(arena, texts.Len, texts)
		if f.Mode == textual.FailFast && b.countMalformed() > 0 {
			return nil, textual.Malformed(b.firstMalformed())
		}
		return out, cmp.Or(s.err, b.err)
	}
}

// splitStrings splits each string of a vector as one record.
func (s *splitter) splitStrings(arena *vector.Arena, texts *vector.Vector, width int) *block {
	copied := vector.New(arena, types.String, texts.Len)
	copied.Append(texts)
	s.load(copied.Heap)
	b := &block{
		Format:    s.Format,
		arena:     arena,
		validUTF8: s.validUTF8,
		width:     width,
		records:   vector.Values[vector.Span](copied),
		cells:     vector.Zeroed[vector.Span](arena, width*texts.Len),
		malformed: vector.NewBitmap(arena, texts.Len),
	}
	for row, record := range b.records {
		if copied.IsNull(row) {
			continue
		}
		start, end := record.Bounds()
		if start == end || s.split(&line{start: start, end: end, next: end}, b.cells[row*width:][:width]) != width {
			b.malformed.Set(row)
		}
	}
	b.heap = s.heap
	return b
}

// ValueFormatter returns the formatter of structs that are not NULL, as to_csv prints them.
func (f *Format) ValueFormatter(schema *types.Type) (text.Formatter, error) {
	w, err := f.newWriter(schema)
	return func(dst []byte, v *vector.Vector, row int) []byte {
		v, row = v.Locate(row)
		return w.appendRow(dst, v.Children, row)
	}, err
}

// InferValue returns the schema of one record, as schema_of_csv does.
func (f *Format) InferValue(example string) (*types.Type, error) {
	_, values, err := f.splitString(example)
	found := make([]*types.Type, len(values))
	for col, value := range values {
		found[col] = f.widen(nil, value)
	}
	return f.schemaOf(values, found), err
}

// splitString returns the text and the values of a string, or nil values if it is not a record.
func (f *Format) splitString(record string) (string, []string, error) {
	container := f.Container
	container.LineSep = noLineEnd
	s := &splitter{Format: f, in: container.InputOf([]byte(record))}
	return s.readRecord()
}
