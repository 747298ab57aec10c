package shuffle

import (
	"context"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/spill"
)

// Range is the rows of the partitions from Lo up to Hi, by map task and then in the order of their blocks.
type Range struct {
	Lo, Hi int
	// With Shares above 1, the rows are cut into that many equal shares, and the range is only the one numbered Share.
	// That is how several tasks divide a skewed partition.
	Share, Shares int
}

// Read emits a range, and adds it to what the task has fetched.
func (s *Store) Read(t *exec.Task, r Range, emit kernel.Emit) error {
	shareStart, shareEnd := s.shareOf(r)
	passed := 0 // rows of the partitions in earlier blocks
	var scratch spill.Scratch
	for _, blocks := range s.blocks {
		for _, b := range blocks {
			from, to := b.rowsOf(r.Lo, r.Hi)
			first := from + max(shareStart-passed, 0)
			end := min(to, from+shareEnd-passed)
			passed += to - from
			if first >= end {
				continue
			}

			t.FetchedBlocks++
			t.FetchedRows += int64(end - first)
			t.FetchedBytes += b.bytes * int64(end-first) / int64(b.rowCount())
			if err := s.readBlock(t, b, first, end, &scratch, emit); err != nil {
				return err
			}
		}
	}
	return nil
}

// shareOf returns where a range's share starts and ends among all rows of its partitions.
func (s *Store) shareOf(r Range) (start, end int) {
	var total int64
	for _, rows := range s.PartitionRows[r.Lo:r.Hi] {
		total += rows
	}
	shares := int64(max(r.Shares, 1))
	return int(total * int64(r.Share) / shares), int(total * int64(r.Share+1) / shares)
}

func (s *Store) readBlock(t *exec.Task, b *block, from, to int, scratch *spill.Scratch, emit kernel.Emit) error {
	for from < to {
		batch, first, err := b.load(s.file, from, scratch)
		if err != nil {
			return err
		}
		offset := from - first
		rows := min(to-from, batch.Len-offset)
		err = t.Chunks(rows, func(lo, hi int) error { return emit(batch.Slice(t.Arena, offset+lo, offset+hi)) })
		if err != nil {
			return err
		}
		from += rows
	}
	return nil
}

// ReadMap emits all that one map task wrote.
func (s *Store) ReadMap(t *exec.Task, mapTask int, emit kernel.Emit) error {
	return t.Drain(s.Reader(mapTask), emit)
}

// Reader returns a function that gives what one map task wrote, and then nil. The batches have any length, and each is
// valid until the next call.
func (s *Store) Reader(mapTask int) func() (*vector.Batch, error) {
	var scratch spill.Scratch
	blocks := s.blocks[mapTask]
	row := 0
	return func() (*vector.Batch, error) {
		if len(blocks) == 0 {
			return nil, nil
		}
		batch, _, err := blocks[0].load(s.file, row, &scratch)
		if err != nil {
			return nil, err
		}
		row += batch.Len
		if row == blocks[0].rowCount() {
			blocks = blocks[1:]
			row = 0
		}
		return batch, nil
	}
}

// Concat returns all rows as one flat batch that is the caller's own. It has room for one more, the NULL row of an outer join.
func (s *Store) Concat(ctx context.Context) (*vector.Batch, error) {
	all := vector.NewBatch(nil, s.columns, int(s.Rows)+1)
	for i, col := range all.Cols {
		if col.Layout == vector.Bytes {
			col.Heap = make([]byte, 0, s.residentHeapBytes(i))
		}
	}

	for mapTask := range s.blocks {
		next := s.Reader(mapTask)
		for ctx.Err() == nil {
			batch, err := next()
			if err != nil {
				return nil, err
			}
			if batch == nil {
				break
			}
			all.Append(batch)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return all, nil
}

// residentHeapBytes returns the bytes that the strings of a column take in the blocks that are in memory.
func (s *Store) residentHeapBytes(col int) (size int) {
	for _, blocks := range s.blocks {
		for _, b := range blocks {
			if batch := b.batch.Load(); batch != nil {
				size += len(batch.Cols[col].Heap)
			}
		}
	}
	return size
}
