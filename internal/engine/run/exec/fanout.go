package exec

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/spill"
)

// Run is batches in a spill file, in the order in which they were added.
type Run struct {
	Rows int64

	task    *Task
	file    *spill.File
	extents []spill.Extent
}

// NewRun returns an empty run in a file, which other runs may share.
func NewRun(t *Task, file *spill.File) *Run { return &Run{task: t, file: file} }

// Add writes a batch.
func (r *Run) Add(batch *vector.Batch) error {
	extent, err := r.file.Write(&r.task.scratch, batch)
	r.task.Spilled(int64(extent.Raw), int64(extent.Bytes))
	r.extents, r.Rows = append(r.extents, extent), r.Rows+int64(batch.Len)
	return err
}

// Reader returns a function that gives each batch, valid until the next call, and then nil.
func (r *Run) Reader() func() (*vector.Batch, error) {
	var scratch spill.Scratch
	extents := r.extents
	return func() (*vector.Batch, error) {
		if len(extents) == 0 {
			return nil, nil
		}
		extent := extents[0]
		extents = extents[1:]
		return r.file.Read(&scratch, extent)
	}
}

// Replay emits every batch.
func (r *Run) Replay(emit kernel.Emit) error { return r.task.Drain(r.Reader(), emit) }

// fanWidth is the ways in which one pass divides what does not fit in memory.
const fanWidth = 16

// Fan divides rows among runs on disk by their keys. Equal keys meet in the same run of any fan of
// the same level, and a fan of the next level divides that run again.
type Fan struct {
	Runs [fanWidth]*Run

	task    *Task
	file    *spill.File
	level   uint64
	pending [fanWidth]*vector.Batch
}

// NewFan returns an empty fan for rows with the given columns.
func NewFan(t *Task, columns []*types.Type, level int) *Fan {
	f := &Fan{task: t, file: t.NewFile(columns), level: uint64(level)}
	for i := range f.Runs {
		f.Runs[i] = NewRun(t, f.file)
		f.pending[i] = vector.NewBatch(nil, columns, 0)
	}
	return f
}

// Add divides a batch, given its keys.
func (f *Fan) Add(batch *vector.Batch, keys []*vector.Vector) error {
	const pendingBytes = 128 << 10
	a := f.task.Arena
	var rows [fanWidth][]int32
	for i := range rows {
		rows[i] = vector.Alloc[int32](a, batch.Len)[:0]
	}
	for row, h := range vector.HashRows(a, keys, batch.Len) {
		i := vector.Mix(h, f.level) % fanWidth
		rows[i] = append(rows[i], int32(row))
	}
	for i, pending := range f.pending {
		if pending.Len+len(rows[i]) > f.task.BatchSize || pending.Bytes() > pendingBytes {
			if err := f.flush(i); err != nil {
				return err
			}
		}
		pending.Append(batch.Select(a, rows[i]))
	}
	return nil
}

func (f *Fan) flush(i int) error {
	if f.pending[i].Len == 0 {
		return nil
	}
	defer f.pending[i].Reset()
	return f.Runs[i].Add(f.pending[i])
}

// Finish completes the runs.
func (f *Fan) Finish() error {
	for i := range f.pending {
		if err := f.flush(i); err != nil {
			return err
		}
		f.pending[i] = nil
	}
	return nil
}

// Close frees the disk.
func (f *Fan) Close() { f.file.Close() }
