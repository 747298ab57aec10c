package exec

import (
	"vonk/internal/engine/data/kernel"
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
	r.extents = append(r.extents, extent)
	r.Rows += int64(batch.Len)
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
