package delta

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/parquet"
	"vonk/internal/engine/table"
)

// dataFormat reads a snapshot's Parquet files, without their deleted rows.
type dataFormat struct {
	*parquet.Format
	snapshot *snapshot
	index    *fileIndex
}

func (s *snapshot) newDataFormat(ref table.Ref) (*dataFormat, error) {
	format, err := parquet.New(ref.Options, ref.Conf)
	if err != nil {
		return nil, err
	}
	f := &dataFormat{Format: format, snapshot: s}
	f.Locate = func(field types.Field) (_ types.Field, byID bool) {
		field.Name = s.storedName(field)
		return withFieldID(field), s.mapping() == mapByID
	}
	return f, nil
}

func (f *dataFormat) Name() string { return "delta" }

// NumbersRows implements files.Numbering. As in Delta, only a table that can have deletion vectors shows its rows' positions.
func (f *dataFormat) NumbersRows() bool {
	return slices.Contains(f.snapshot.protocol.ReaderFeatures, "deletionVectors")
}

func (f *dataFormat) Stats(ctx context.Context, all []*files.File, schema *types.Type) table.Stats {
	return f.Format.Stats(ctx, all, withMetadataOf(schema, f.snapshot.schema))
}

func (f *dataFormat) Open(task *table.Task, split files.Split, read *files.Read) (table.Reader, error) {
	if f.snapshot.mapping() != noMapping {
		mapped := *read
		mapped.Stored = withMetadataOf(read.Stored, f.snapshot.schema)
		mapped.Schema = withMetadataOf(read.Schema, f.snapshot.schema)
		read = &mapped
	}
	r, err := f.Format.Open(task, split, read)
	if err != nil {
		return nil, err
	}
	rows, err := f.liveRows(task, r.(*parquet.Reader), f.index.actions[split.File])
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return rows, nil
}

// liveRows checks an open file against what the log says about it, and leaves out its deleted rows.
func (f *dataFormat) liveRows(task *table.Task, r *parquet.Reader, added *dataFile) (table.Reader, error) {
	rows, size := r.FileTotals()
	if size != added.Size {
		return nil, fmt.Errorf("it has %d bytes, but the table's log says %d", size, added.Size)
	}
	if stated, known := added.rows(); known && stated != rows {
		return nil, fmt.Errorf("it has %d rows, but the table's log says %d", rows, stated)
	}
	if added.Deletions == nil {
		return r, nil
	}
	deleted, err := added.Deletions.load(task, f.snapshot.tableLog)
	if err != nil {
		return nil, err
	}
	if !deleted.IsEmpty() && deleted.Maximum() >= uint64(rows) {
		return nil, errBadDeletions
	}
	return &liveRowReader{Reader: r, task: task, deleted: deleted.Iterator()}, nil
}
