package csv

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/table"
)

// maxCells bounds a batch of very wide records.
const maxCells = 1 << 16

// layout is where the wanted columns are in a record.
type layout struct {
	wanted *types.Type
	places []int // of each wanted column; -1 for the text of a malformed record
	width  int   // the values to cut
	exact  bool  // a record with another number of values is malformed
}

func (f *Format) layoutOf(stored, wanted *types.Type) layout {
	fields := slices.DeleteFunc(slices.Clone(stored.Fields), func(field types.Field) bool { return field.Name == f.Corrupt })
	l, read := layout{wanted: wanted}, 0
	for _, field := range wanted.Fields {
		place := slices.IndexFunc(fields, func(other types.Field) bool { return other.Name == field.Name })
		l.places, l.width = append(l.places, place), max(l.width, place+1)
		if place >= 0 {
			read++
		}
	}
	l.exact = !f.prunes || read == len(fields)
	if l.exact {
		l.width = len(fields)
	}
	return l
}

// decode converts all wanted columns.
func (l layout) decode(b *block) *vector.Batch {
	batch := &vector.Batch{Len: len(b.records), Cols: make([]*vector.Vector, len(l.places))}
	for col, place := range l.places {
		if place >= 0 {
			batch.Cols[col] = b.column(place, l.wanted.Fields[col].Type, nil)
		}
	}
	if col := slices.Index(l.places, -1); col >= 0 {
		batch.Cols[col] = b.corrupt()
	}
	return batch
}

type reader struct {
	splitter
	layout
	task    *table.Task
	block   block
	counted int           // of its records, as malformed
	decoded *vector.Batch // if the mode or the column of malformed records needs all columns at once

	filters []table.Filter
	short   map[int]int // under FAILFAST, how many values each record of the batch has that has too few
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
	r, err := f.newReader(task, in, read)
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return r, nil
}

func (f *Format) newReader(task *table.Task, in *textual.Input, read *files.Read) (*reader, error) {
	r := &reader{
		splitter: splitter{Format: f, in: in}, layout: f.layoutOf(read.Stored, read.Schema),
		task: task, filters: read.Filters, short: map[int]int{},
	}
	if !f.header || !in.First {
		return r, nil
	}
	_, names, err := r.first()
	if err != nil || f.enforceSchema || names == nil {
		return r, err
	}
	return r, r.checkHeader(names, read.Conf)
}

func (l layout) checkHeader(names []string, c conf.Conf) error {
	if l.exact && len(names) != l.width {
		return fmt.Errorf("its header has %d names and the schema %d, and the option enforceSchema is false", len(names), l.width)
	}
	for col, place := range l.places {
		if field := l.wanted.Fields[col : col+1]; place >= len(names) || (place >= 0 && files.FieldIndex(field, names[place], c) < 0) {
			return fmt.Errorf("its header is %q, the schema has `%s` as column %d, and the option enforceSchema is false", strings.Join(names, ", "), field[0].Name, place+1)
		}
	}
	return nil
}

// cut fills the block with the next records. It has none at the end.
func (r *reader) cut() error {
	arena, width := r.task.Arena, r.width
	limit := min(r.task.BatchSize, maxCells/max(width, 1)+1)
	clear(r.short)
	b := &r.block
	*b = block{
		Format: r.Format, arena: arena, width: width, bad: vector.NewBitmap(arena, limit),
		cells: vector.Alloc[vector.Span](arena, limit*width), records: vector.Alloc[vector.Span](arena, limit)[:0],
	}
	for {
		for n := 0; n < limit && r.data != nil; n++ {
			record, count := r.next(b.cells[n*width:][:width])
			if count == 0 {
				break
			}
			b.records = append(b.records, record)
			if count != width && r.exact {
				b.bad.Set(n)
				r.noteCount(n, count)
			}
		}
		b.heap, b.validUTF8 = r.heap, r.validUTF8
		if len(b.records) > 0 {
			return r.err
		}
		if more, err := r.advance(); !more {
			return err
		}
	}
}

func (r *reader) noteCount(row, count int) {
	if r.Mode == textual.FailFast && count < r.width {
		r.short[row] = count
	}
}

func (r *reader) Next() (int, error) {
	for mark := r.task.Arena.Mark(); r.failure == nil; {
		if err := r.cut(); err != nil || len(r.block.records) == 0 {
			return 0, err
		}
		b := &r.block
		r.counted, r.decoded = 0, nil
		if r.Mode == textual.Permissive && !slices.Contains(r.places, -1) {
			r.tally()
			return len(b.records), nil
		}
		r.decoded = r.decode(b)
		r.tally()
		if b.err != nil {
			return 0, b.err
		}
		end := len(b.records)
		if r.counted > 0 && r.Mode == textual.FailFast {
			if row, found := r.firstFailure(); found {
				end, r.failure = row, textual.MalformedInFile(b.records[row].In(b.heap))
			}
		}
		if r.counted > 0 && r.Mode != textual.Permissive {
			r.decoded = r.decoded.Select(b.arena, b.bad.Unset(b.arena, end))
		}
		if r.decoded.Len > 0 {
			return r.decoded.Len, nil
		}
		b.arena.Release(mark)
	}
	return 0, r.failure
}

// tally counts the records of the batch that have turned out to be malformed.
func (r *reader) tally() {
	count := 0
	for _, word := range r.block.bad {
		count += bits.OnesCount64(word)
	}
	r.task.MalformedRows = r.task.MalformedRows + int64(count-r.counted)
	r.counted = count
}

func (r *reader) Column(col int, rows []int32) (*vector.Vector, error) {
	switch {
	case r.decoded == nil:
		defer r.tally()
		values := r.block.column(r.places[col], r.wanted.Fields[col].Type, rows)
		return values, r.block.err
	case rows == nil:
		return r.decoded.Cols[col], nil
	}
	return r.decoded.Cols[col].Select(r.task.Arena, rows), nil
}

func (r *reader) Close() error { return r.in.Close() }
