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
	"vonk/internal/invariants"
)

// records yields the lines of an input or, with multiLine, all of it at once.
type records struct {
	*textual.Input
	wholeFile bool
	validUTF8 bool // known of the whole window
}

// next returns nil at the end. A record is valid until the next call.
func (r *records) next() ([]byte, error) {
	if r.Pos == r.End {
		more, err := r.Fill()
		if more && r.wholeFile {
			err = r.ReadAll()
		}
		if !more || err != nil {
			return nil, err
		}
		r.validUTF8 = utf8.Valid(r.Data[:r.End])
	}

	start := r.Pos
	end, next := r.End, r.End
	if !r.wholeFile {
		end, next = r.LineAt(start)
	}
	r.Pos = next
	return bytes.TrimPrefix(r.Data[start:end], textual.ByteOrderMark), nil
}

// maxBatchText ends a batch of long records early, to bound its memory.
var maxBatchText = invariants.Threshold(8<<20, 256)

type reader struct {
	records
	parser *parser
	task   *table.Task
	wanted *types.Type
	rows   *vector.Vector // reused, so that its buffers reach their size once
	taken  int            // how many of rows were returned in earlier batches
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
	return table.Eager(task, f.newReader(task, in, split.File, read).nextBatch, in.Close), nil
}

func (f *Format) newReader(task *table.Task, in *textual.Input, file *files.File, read *files.Read) *reader {
	// Spark can copy the exact text of a value only from bytes that it can seek in.
	isStream := f.hasEncoding || (f.WholeFile && textual.IsCompressed(file))
	decoded := f.decodedSchema(read)
	p := compiler{Format: f, reformats: isStream || !exactStrings.In(f.Options.Conf)}.newRowParser(decoded)
	p.filters = read.Filters
	return &reader{
		records: records{Input: in, wholeFile: f.WholeFile},
		parser:  p,
		task:    task,
		wanted:  read.Schema,
		rows:    vector.New(nil, decoded, 0),
	}
}

// decodedSchema returns the wanted columns with all their nested fields, wherever one that the query leaves
// out could still change the result: Spark reads a column whole, so any of its fields can make the record malformed.
func (f *Format) decodedSchema(read *files.Read) *types.Type {
	if f.Mode == textual.Permissive && f.CorruptIndex(read.Schema) < 0 && f.partialResults {
		return read.Schema
	}
	fields := slices.Clone(read.Schema.Fields)
	for i, wanted := range fields {
		if stored := read.Stored.FieldIndex(wanted.Name); stored >= 0 {
			fields[i].Type = read.Stored.Fields[stored].Type
		}
	}
	return types.Struct(fields...)
}

// pruneFields returns a flat vector with only those fields of its structs that a type has.
func pruneFields(v *vector.Vector, to *types.Type) *vector.Vector {
	if to.Kind != types.KindStruct || v.Type == to {
		return v
	}
	children := make([]*vector.Vector, len(to.Fields))
	for i, field := range to.Fields {
		children[i] = pruneFields(v.Children[v.Type.FieldIndex(field.Name)], field.Type)
	}
	out := vector.StructOf(to, v.Len, children)
	out.Nulls = v.Nulls
	return out
}

func (r *reader) nextBatch() (*vector.Batch, error) {
	if r.taken == r.rows.Len {
		r.rows.Reset()
		r.taken = 0
		r.decodeRecords()
		r.task.MalformedRows += r.parser.malformed
		r.parser.malformed = 0
		if r.rows.Len == 0 {
			return nil, r.failure
		}
	}

	// A record that is an array may have given more rows than a batch holds.
	batch := &vector.Batch{Len: r.rows.Len, Cols: pruneFields(r.rows, r.wanted).Children}
	lo := r.taken
	r.taken = min(lo+r.task.BatchSize, batch.Len)
	if r.taken-lo < batch.Len {
		batch = batch.Slice(r.task.Arena, lo, r.taken)
	}
	return batch, nil
}

// decodeRecords fills rows until they make a batch, or the input ends or fails.
func (r *reader) decodeRecords() {
	size := 0
	for r.failure == nil && r.rows.Len < r.task.BatchSize && (size < maxBatchText || r.rows.Len == 0) {
		record, err := r.next()
		if record == nil {
			r.failure = err
			return
		}
		size += len(record)
		before := r.rows.Len
		if !r.parser.parse(record, r.validUTF8, r.rows) {
			truncate(r.rows, before)
			r.failure = cmp.Or(r.parser.scanner.err, textual.MalformedInFile(vector.ViewString(record)))
		}
	}
}
