package csv

import (
	"errors"
	"slices"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/table"
	"vonk/internal/invariants"
)

// maxCells makes a batch of very wide records shorter, so that its cells stay in the second-level cache.
var maxCells = invariants.Threshold(1<<16, 16)

type reader struct {
	splitter
	projection
	task    *table.Task
	block   block
	counted int           // how many records of the block have been counted as malformed
	decoded *vector.Batch // set if the mode, or the column for malformed records, needs all columns at once

	filters      []table.Filter
	shortLengths map[int]int // under FAILFAST, the number of values of each record of the block that has too few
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
		splitter:     splitter{Format: f, in: in},
		projection:   f.project(read.Stored, read.Schema),
		task:         task,
		filters:      read.Filters,
		shortLengths: map[int]int{},
	}
	if !f.header || !in.First {
		return r, nil
	}
	_, names, err := r.readRecord()
	if err != nil || f.enforceSchema || names == nil {
		return r, err
	}
	return r, r.checkHeader(names, read.Conf)
}

// fillBlock splits the next records into the block. At the end of the input it has none.
func (r *reader) fillBlock() error {
	arena := r.task.Arena
	width := r.width
	limit := min(r.task.BatchSize, maxCells/max(width, 1)+1)
	clear(r.shortLengths)
	b := &r.block
	*b = block{
		Format:    r.Format,
		arena:     arena,
		width:     width,
		malformed: vector.NewBitmap(arena, limit),
		cells:     vector.Alloc[vector.Span](arena, limit*width),
		records:   vector.Alloc[vector.Span](arena, limit)[:0],
	}

	for {
		for row := 0; row < limit && r.data != nil; row++ {
			record, length := r.next(b.cells[row*width:][:width])
			if length == 0 {
				break
			}
			b.records = append(b.records, record)
			if length != width && r.checksLength {
				r.noteWrongLength(row, length)
			}
		}
		b.heap = r.heap
		b.validUTF8 = r.validUTF8
		if len(b.records) > 0 {
			return r.err
		}
		if more, err := r.advance(); !more {
			return err
		}
	}
}

func (r *reader) noteWrongLength(row, length int) {
	r.block.malformed.Set(row)
	if r.Mode == textual.FailFast && length < r.width {
		r.shortLengths[row] = length
	}
}

func (r *reader) Next() (int, error) {
	decodesOnDemand := r.Mode == textual.Permissive && !slices.Contains(r.positions, corruptPosition)
	mark := r.task.Arena.Mark()
	for r.failure == nil {
		if err := r.fillBlock(); err != nil || len(r.block.records) == 0 {
			return 0, err
		}
		r.counted = 0
		r.decoded = nil
		if decodesOnDemand {
			r.countNewMalformed()
			return len(r.block.records), nil
		}
		if err := r.decodeBlock(); err != nil {
			return 0, err
		}
		if r.decoded.Len > 0 {
			return r.decoded.Len, nil
		}
		r.task.Arena.Release(mark)
	}
	return 0, r.failure
}

// decodeBlock converts all columns, and drops the records that the mode does not keep.
func (r *reader) decodeBlock() error {
	b := &r.block
	r.decoded = r.decode(b)
	r.countNewMalformed()
	if b.err != nil || r.counted == 0 || r.Mode == textual.Permissive {
		return b.err
	}

	end := len(b.records)
	if r.Mode == textual.FailFast {
		if row, found := r.firstFailure(); found {
			end = row
			r.failure = textual.MalformedInFile(b.records[row].In(b.heap))
		}
	}
	r.decoded = r.decoded.Select(b.arena, b.malformed.Unset(b.arena, end))
	return nil
}

// countNewMalformed adds to the task's metric the records of the block that have turned out to be malformed since the last call.
func (r *reader) countNewMalformed() {
	count := r.block.countMalformed()
	r.task.MalformedRows += int64(count - r.counted)
	r.counted = count
}

func (r *reader) Column(col int, rows []int32) (*vector.Vector, error) {
	switch {
	case r.decoded == nil:
		values := r.block.column(r.positions[col], r.wanted.Fields[col].Type, rows)
		r.countNewMalformed()
		return values, r.block.err
	case rows == nil:
		return r.decoded.Cols[col], nil
	}
	return r.decoded.Cols[col].Select(r.task.Arena, rows), nil
}

func (r *reader) Close() error { return r.in.Close() }
