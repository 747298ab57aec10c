package exec

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/run/spill"
)

// Spool is a list of batches that can be read any number of times, in any order. It keeps them in
// memory until that is refused, and the rest on disk.
type Spool struct {
	task    *Task
	columns []*types.Type
	memory  *memory.Reservation
	file    *spill.File
	scratch spill.Scratch
	batches []spooled
}

type spooled struct {
	batch  *vector.Batch // nil if it is on disk
	extent spill.Extent
}

// NewSpool returns an empty spool that ends with the task.
func NewSpool(t *Task, columns []*types.Type) *Spool {
	return &Spool{task: t, columns: columns, memory: t.Reserve(), file: t.NewFile(columns)}
}

// Add appends a copy of a batch.
func (s *Spool) Add(batch *vector.Batch) error {
	batch = batch.Clone()
	if s.memory.Resize(s.memory.Size() + batch.Size()) {
		s.batches = append(s.batches, spooled{batch: batch})
		return nil
	}
	extent, err := s.file.Write(&s.scratch, batch)
	s.task.Spilled(batch.Size(), int64(extent.Bytes))
	s.batches = append(s.batches, spooled{extent: extent})
	return err
}

// Get returns a batch, which is valid until scratch is used again.
func (s *Spool) Get(i int, scratch *spill.Scratch) (*vector.Batch, error) {
	if batch := s.batches[i].batch; batch != nil {
		return batch, nil
	}
	return s.file.Read(scratch, s.batches[i].extent)
}

// Reset empties the spool and frees its memory.
func (s *Spool) Reset() {
	s.batches = nil
	s.memory.Release()
}
