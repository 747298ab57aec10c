package json

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/table"
)

// parser turns records into rows of a struct.
type parser struct {
	*Format
	scanner   scanner
	schema    *types.Type
	fields    *fields
	elements  *fields // of an array of objects, which is as many rows; nil if that is malformed
	corrupt   int
	whole     int // the column that takes a record whole, or -1
	filters   []table.Filter
	malformed int64
}

func (c compiler) newParser(schema *types.Type, arrays bool) *parser {
	p := &parser{Format: c.Format, scanner: scanner{dialect: c.dialect}, schema: schema}
	p.corrupt, p.whole = c.CorruptIndex(schema), c.singleIndex(schema)
	p.fields = c.fieldsOf(schema).without(p.corrupt)
	if arrays {
		p.elements = c.nestedFieldsOf(schema).without(p.corrupt)
	}
	return p
}

// without has a field, unless that is -1, never filled from a record.
func (f *fields) without(field int) *fields {
	fieldOf := f.fieldOf
	f.fieldOf = func(name string) int {
		if found := fieldOf(name); found != field {
			return found
		}
		return -1
	}
	return f
}

// parse appends the rows of a record: none if it is blank. It returns false if the mode says to fail, or
// the scanner has an error. As in Spark, whatever follows the first value is passed over.
func (p *parser) parse(record []byte, validUTF8 bool, out *vector.Vector) bool {
	s := &p.scanner
	start := out.Len
	worst := fits
	text := record
	if !validUTF8 && !utf8.Valid(record) {
		text = p.decodable(record)
	}
	s.reset(text)
	switch c := s.peek(); {
	case c != 0 && p.single != "":
		worst = p.decodeWhole(out)
	case c == '{':
		worst = p.fields.decode(s, out)
	case c == '[' && p.elements != nil:
		worst = p.decodeElements(out)
	case c != 0:
		s.fail()
	}
	if worst == fits && !s.broken {
		return true
	}
	p.malformed++
	// What the scan's own filter would make of the record matters only if it is not the values that were read.
	dropped := p.Mode == textual.DropMalformed || ((s.broken || p.Mode == textual.FailFast) && p.filteredOut(text))
	switch {
	case s.err != nil:
		return false
	case dropped:
		truncate(out, start)
		return true
	case p.Mode == textual.FailFast:
		return false
	}
	p.keepMalformed(record, out, start)
	return true
}

func (p *parser) decodeElements(out *vector.Vector) (worst fit) {
	s := &p.scanner
	for more := s.enter(']'); more; more = s.more(']') {
		if s.peek() != '{' {
			s.fail()
			break
		}
		worst = max(worst, p.elements.decode(s, out))
		if worst == abandoned {
			s.fail()
		}
	}
	return worst
}

// keepMalformed completes the rows of a malformed record, which begin at start.
func (p *parser) keepMalformed(record []byte, out *vector.Vector, start int) {
	if p.scanner.broken {
		truncate(out, start)
		for _, child := range out.Children {
			child.AppendNull()
		}
		out.EndStruct()
	}
	if p.corrupt >= 0 { // The rows share one copy of the record, which may be a whole file.
		column := out.Children[p.corrupt]
		truncate(column, start)
		column.AppendString(textual.ValidUTF8(textual.View(record)))
		for span := vector.At[vector.Span](column, start); column.Len < out.Len; {
			vector.Push(column, span)
		}
	}
}

// decodeWhole appends one row for a record, whatever kind of value that is.
func (p *parser) decodeWhole(out *vector.Vector) (result fit) {
	if p.whole < 0 {
		p.scanner.skip()
	} else if p.fields.decoders[p.whole](&p.scanner, out.Children[p.whole]) == mismatch {
		result = partly
	}
	for _, child := range out.Children {
		if child.Len == out.Len {
			child.AppendNull()
		}
	}
	out.EndStruct()
	return result
}

// records yields the lines of an input or, with multiLine, all of it at once.
type records struct {
	*textual.Input
	whole     bool
	validUTF8 bool // known of the whole window
}

// next returns nil at the end. A record is valid until the next call.
func (r *records) next() ([]byte, error) {
	if r.Pos == r.End {
		more, err := r.Fill()
		if more && r.whole {
			err = r.ReadAll()
		}
		if !more || err != nil {
			return nil, err
		}
		r.validUTF8 = utf8.Valid(r.Data[:r.End])
	}
	start := r.Pos
	end := r.End
	next := r.End
	if !r.whole {
		end, next = r.LineAt(start)
	}
	r.Pos = next
	return bytes.TrimPrefix(r.Data[start:end], []byte("\ufeff")), nil
}

// maxBatchText ends a batch of long records early.
const maxBatchText = 8 << 20

type reader struct {
	records
	parser *parser
	task   *table.Task
	wanted *types.Type
	rows   *vector.Vector // reused, so that its buffers reach their size once
	taken  int
	// failure waits until the rows before its record are taken, since a query with a limit may need no more.
	failure error
}

// Open implements files.Format.
func (f *Format) Open(task *table.Task, split files.Split, read *files.Read) (table.Reader, error) {
	if err := f.CheckRead(read.Schema); err != nil {
		return nil, err
	}
	in, err := f.Container.Open(task, split)
	if err != nil {
		return nil, err
	}
	return table.Eager(task, f.newReader(task, in, split.File, read).batch, in.Close), nil
}

func (f *Format) newReader(task *table.Task, in *textual.Input, file *files.File, read *files.Read) *reader {
	// Spark can copy the text of a value only from bytes that it can go back in.
	respell := !exactStrings.In(f.options.Conf) || f.encodingGiven || (f.Whole && textual.IsCompressed(file))
	decoded := f.decodedSchema(read)
	p := compiler{Format: f, respell: respell}.newParser(decoded, true)
	p.filters = read.Filters
	return &reader{
		records: records{Input: in, whole: f.Whole}, parser: p, task: task,
		wanted: read.Schema, rows: vector.New(nil, decoded, 0),
	}
}

// decodedSchema returns the wanted columns with all their nested fields, wherever one that the query leaves
// out could still show: Spark reads a column whole, so any of its fields can make the record malformed.
func (f *Format) decodedSchema(read *files.Read) *types.Type {
	if f.Mode == textual.Permissive && f.CorruptIndex(read.Schema) < 0 && partialResults.In(f.options.Conf) {
		return read.Schema
	}
	fields := slices.Clone(read.Schema.Fields)
	for i, wanted := range fields {
		if stored := fieldIndex(read.Stored, wanted.Name); stored >= 0 {
			fields[i].Type = read.Stored.Fields[stored].Type
		}
	}
	return types.Struct(fields...)
}

func fieldIndex(t *types.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(field types.Field) bool { return field.Name == name })
}

// narrowed returns a flat vector with only those fields of its structs that a type has.
func narrowed(v *vector.Vector, to *types.Type) *vector.Vector {
	if to.Kind != types.KindStruct || v.Type == to {
		return v
	}
	children := make([]*vector.Vector, len(to.Fields))
	for i, field := range to.Fields {
		children[i] = narrowed(v.Children[fieldIndex(v.Type, field.Name)], field.Type)
	}
	out := vector.StructOf(to, v.Len, children)
	out.Nulls = v.Nulls
	return out
}

func (r *reader) batch() (*vector.Batch, error) {
	if r.taken == r.rows.Len {
		r.rows.Reset()
		r.taken = 0
		r.decode()
		if r.rows.Len == 0 {
			return nil, r.failure
		}
	}
	batch := &vector.Batch{Len: r.rows.Len, Cols: narrowed(r.rows, r.wanted).Children}
	lo := r.taken
	r.taken = min(lo+r.task.BatchSize, batch.Len)
	if r.taken-lo < batch.Len {
		batch = batch.Slice(r.task.Arena, lo, r.taken)
	}
	return batch, nil
}

func (r *reader) decode() {
	defer func() { r.task.MalformedRows, r.parser.malformed = r.task.MalformedRows+r.parser.malformed, 0 }()
	for size := 0; r.failure == nil && r.rows.Len < r.task.BatchSize && (size < maxBatchText || r.rows.Len == 0); {
		record, err := r.next()
		if record == nil {
			r.failure = err
			return
		}
		size += len(record)
		before := r.rows.Len
		if !r.parser.parse(record, r.validUTF8, r.rows) {
			truncate(r.rows, before)
			r.failure = cmp.Or(r.parser.scanner.err, textual.MalformedInFile(textual.View(record)))
		}
	}
}
