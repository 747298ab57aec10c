package json

import (
	"bytes"
	"unicode/utf8"

	"vonk/internal/engine/source"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/source/textual"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
)

// parser turns records into rows of a struct.
type parser struct {
	*Format
	scanner   scanner
	fields    *fields
	corrupt   int
	whole     int  // the column that takes a record whole, or -1
	arrays    bool // an array of objects is as many rows
	malformed int64
}

func (c compiler) newParser(schema *types.Type, arrays bool) *parser {
	p := &parser{Format: c.Format, scanner: scanner{dialect: c.dialect}, fields: c.fieldsOf(schema), corrupt: c.CorruptIndex(schema), whole: c.singleIndex(schema), arrays: arrays}
	if fieldOf := p.fields.fieldOf; p.corrupt >= 0 {
		p.fields.fieldOf = func(name string) int {
			if name == c.Corrupt {
				return -1
			}
			return fieldOf(name)
		}
	}
	return p
}

// parse appends the rows of a record: none if it is blank. It returns false if the mode says to fail.
// As in Spark, whatever follows the first value is passed over.
func (p *parser) parse(record []byte, validUTF8 bool, out *vector.Vector) bool {
	s, start, worst := &p.scanner, out.Len, fits
	s.reset(record)
	switch c := s.peek(); {
	case c != 0 && p.single != "":
		worst = p.decodeWhole(out)
	case c == '{':
		worst = p.fields.decode(s, out)
	case c == '[' && p.arrays:
		for more := s.enter(']'); more; more = s.more(']') {
			if s.peek() != '{' {
				s.fail()
				break
			}
			worst = max(worst, p.fields.decode(s, out))
		}
	case c != 0:
		s.fail()
	}
	if s.broken = s.broken || !validUTF8 && !utf8.Valid(record); worst == fits && !s.broken {
		return true
	}
	if p.malformed++; s.broken || p.Mode == textual.DropMalformed {
		truncate(out, start)
	}
	if p.Mode != textual.Permissive {
		return p.Mode != textual.FailFast
	}
	if s.broken {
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
	return true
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
	start, end, next := r.Pos, r.End, r.End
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
	task   *source.Task
	rows   *vector.Vector // reused, so that its buffers reach their size once
	taken  int
}

// Open implements files.Format.
func (f *Format) Open(task *source.Task, split files.Split, read *files.Read) (source.Reader, error) {
	if err := f.CheckRead(read.Schema); err != nil {
		return nil, err
	}
	in, err := f.Container.Open(task, split)
	if err != nil {
		return nil, err
	}
	return source.Eager(task, f.newReader(task, in, read.Schema).batch, in.Close), nil
}

func (f *Format) newReader(task *source.Task, in *textual.Input, schema *types.Type) *reader {
	return &reader{records: records{Input: in, whole: f.Whole}, parser: compiler{Format: f}.newParser(schema, true), task: task, rows: vector.New(nil, schema, 0)}
}

func (r *reader) batch() (*vector.Batch, error) {
	if r.taken == r.rows.Len {
		r.rows.Reset()
		r.taken = 0
		if err := r.decode(); err != nil || r.rows.Len == 0 {
			return nil, err
		}
	}
	batch, lo := &vector.Batch{Len: r.rows.Len, Cols: r.rows.Children}, r.taken
	if r.taken = min(lo+r.task.BatchSize, batch.Len); r.taken-lo < batch.Len {
		batch = batch.Slice(r.task.Arena, lo, r.taken)
	}
	return batch, nil
}

func (r *reader) decode() error {
	defer func() { r.task.MalformedRows, r.parser.malformed = r.task.MalformedRows+r.parser.malformed, 0 }()
	for size := 0; r.rows.Len < r.task.BatchSize && (size < maxBatchText || r.rows.Len == 0); {
		record, err := r.next()
		if record == nil {
			return err
		}
		if size += len(record); !r.parser.parse(record, r.validUTF8, r.rows) {
			return textual.MalformedInFile(textual.View(record))
		}
	}
	return nil
}
