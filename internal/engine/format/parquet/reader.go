package parquet

import (
	"errors"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/table"
	"vonk/internal/invariants"
)

// maxBatchBytes bounds a batch of very wide rows, going by the average of their row group.
var maxBatchBytes = int64(invariants.Threshold(16<<20, 64<<10))

// listEntryBytes is about what the levels and the position of one entry of a list take while it is assembled.
const listEntryBytes = 16

// Reader reads the rows of a split.
type Reader struct {
	binder
	task   *table.Task
	split  files.Split
	fields []*field // nil for files.RowIndex
	pruner *pruner

	nextGroup  int
	group      *rowGroup  // that the columns are in; nil after an error
	groupStart int64      // the number of the row group's first row in the file
	ranges     []rowRange // what is left to read of it
	batchSize  int
	first      int64 // of the batch, in the row group
	n          int   // rows in the batch
}

// rowRange is the rows of a row group from lo up to hi.
type rowRange struct{ lo, hi int64 }

// Open implements files.Format. The reader is a *Reader.
func (f *Format) Open(task *table.Task, split files.Split, read *files.Read) (table.Reader, error) {
	in, err := f.open(task, split.File, &allocator{memory: task.Memory}, &task.Bytes)
	if corrupt, ok := errors.AsType[footerError](err); ok {
		return nil, corrupt.error // Spark has a condition for a footer only while it infers the schema.
	}
	if err != nil {
		return nil, err
	}

	r := &Reader{binder: f.newBinder(in), task: task, split: split}
	if err := r.checkFieldIDs(read.Schema); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	for _, wanted := range read.Schema.Fields {
		if wanted == files.RowIndex {
			r.fields = append(r.fields, nil)
			continue
		}
		bound, err := r.bindChild(in.root, wanted, levels{})
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
		r.fields = append(r.fields, bound)
	}
	r.pruner = r.newPruner(read)
	return r, nil
}

// Next implements table.Reader.
func (r *Reader) Next() (int, error) {
	for len(r.ranges) == 0 {
		if err := r.endGroup(); err != nil {
			return 0, err
		}
		if r.nextGroup == len(r.file.groups) {
			return 0, nil
		}
		if r.nextGroup > 0 {
			r.groupStart += r.file.groups[r.nextGroup-1].rows
		}
		r.nextGroup++
		if err := r.begin(&r.file.groups[r.nextGroup-1]); err != nil {
			return 0, err
		}
	}

	rest := &r.ranges[0]
	r.first = rest.lo
	r.n = int(min(rest.hi-rest.lo, int64(r.batchSize)))
	rest.lo += int64(r.n)
	if rest.lo == rest.hi {
		r.ranges = r.ranges[1:]
	}
	return r.n, nil
}

func (r *Reader) begin(group *rowGroup) (err error) {
	share := r.shareOf(group)
	if share.lo >= share.hi {
		return nil
	}
	if r.ranges, err = r.pruner.prune(group, share); err != nil || len(r.ranges) == 0 {
		return err
	}

	var size int64
	for _, c := range r.columns {
		if err := c.begin(group); err != nil {
			return err
		}
		size += max(c.chunk.plainSize, 0)
		if c.node.rep > 0 {
			size += listEntryBytes * c.chunk.values
		}
	}
	rowBytes := max(size/group.rows, 1)
	r.batchSize = int(min(int64(r.task.BatchSize), max(maxBatchBytes/rowBytes, 1)))

	if err := r.file.loadOffsetIndexes(r.columns, group.rows); err != nil {
		return err
	}
	r.group = group
	if r.file.isRemote {
		return prefetch(r.columns)
	}
	return nil
}

func (r *Reader) endGroup() error {
	group := r.group
	if group == nil {
		return nil
	}
	r.group = nil
	for _, c := range r.columns {
		if err := c.end(group.rows); err != nil {
			return err
		}
	}
	return nil
}

// shareOf returns the rows of a group that belong to the split: as in Spark, all of them if the split has the
// group's middle byte. Of a group larger than the grain, the split gets the same share of the rows as it has of the bytes.
func (r *Reader) shareOf(group *rowGroup) rowRange {
	var start, size int64
	if len(group.chunks) > 0 {
		start = group.chunks[0].start
	}
	for i := range group.chunks {
		size += group.chunks[i].size
	}
	// Clamped, a group whose position is wrong still belongs to one split, which then reports it.
	start = min(max(start, 0), r.split.Size-1)
	size = min(max(size, 0), r.split.Size-start)

	rowAt := func(offset int64) int64 {
		switch {
		case r.split.Grain == 0 || size <= r.split.Grain:
			if offset > start+size/2 {
				return group.rows
			}
			return 0
		case offset >= start+size:
			return group.rows
		}
		return int64(float64(group.rows) * float64(max(offset-start, 0)) / float64(size))
	}
	return rowRange{lo: rowAt(r.split.Start), hi: rowAt(r.split.Start + r.split.Length)}
}

// Position returns the number, in its file, of the first row of the current batch.
func (r *Reader) Position() int64 { return r.groupStart + r.first }

// FileTotals returns the rows of the whole file, and its size when it was opened.
func (r *Reader) FileTotals() (rows, bytes int64) {
	return r.file.countRows(), r.file.size
}

// Column implements table.Reader.
func (r *Reader) Column(col int, rows []int32) (*vector.Vector, error) {
	if r.fields[col] == nil {
		return r.rowIndexes(rows), nil
	}
	values, err := r.fields[col].read(r.task.Arena, r.first, r.n, rows)
	if err != nil {
		r.group = nil
	}
	return values, err
}

// NumbersRows implements files.Numbering.
func (*Format) NumbersRows() bool { return true }

func (r *Reader) rowIndexes(rows []int32) *vector.Vector {
	if rows == nil {
		rows = vector.Sequence(r.task.Arena, 0, r.n)
	}
	out, indexes := vector.Make[int64](r.task.Arena, types.Long, len(rows))
	for i, row := range rows {
		indexes[i] = r.Position() + int64(row)
	}
	return out
}

// Close implements table.Reader.
func (r *Reader) Close() error {
	err := r.endGroup()
	for _, c := range r.columns {
		c.close()
	}
	defer r.task.Memory.Release()
	return errors.Join(err, r.file.close())
}
