package shuffle

import (
	"slices"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/spill"
)

// A block ends at either size. Ordering it by partition then works within the processor's caches.
const (
	blockRows  = 128 << 10
	blockBytes = 4 << 20
)

// Writer adds the output of one map task to a store.
type Writer struct {
	// Rows and Bytes count what has been written.
	Rows, Bytes int64

	store   *Store
	task    *exec.Task
	index   int
	memory  *memory.Reservation
	scratch spill.Scratch

	pending    *vector.Batch
	partitions []int32 // of the pending rows
	order      []int32
}

// Writer starts the output of a map task.
func (s *Store) Writer(t *exec.Task, index int) *Writer {
	return &Writer{store: s, task: t, index: index, memory: t.Reserve(), pending: vector.NewBatch(nil, s.Columns, 0)}
}

// Add copies a batch, given the partition of each row. In a store of one partition that may be nil.
func (w *Writer) Add(batch *vector.Batch, partitions []int32) error {
	if w.store.Partitions == 1 && 4*batch.Len >= vector.BatchSize {
		if err := w.Finish(); err != nil {
			return err
		}
		return w.keep(batch.Clone(), []int32{0}, []int32{int32(batch.Len)})
	}
	w.pending.Append(batch)
	if w.store.Partitions > 1 {
		w.partitions = append(w.partitions, partitions...)
	}
	granted := w.memory.Resize(w.pending.Size() + int64(8*cap(w.partitions)))
	if granted && w.pending.Len < blockRows && w.pending.Bytes() < blockBytes {
		return nil
	}
	err := w.Finish()
	if !granted {
		w.pending = vector.NewBatch(nil, w.store.Columns, 0)
		w.memory.Release()
	}
	return err
}

// Finish makes a block of what is pending.
func (w *Writer) Finish() error {
	if w.pending.Len == 0 {
		return nil
	}
	defer w.pending.Reset()
	rows := w.pending
	parts := []int32{0}
	ends := []int32{int32(w.pending.Len)}
	if w.store.Partitions > 1 {
		parts, ends = w.sort()
		rows, w.partitions = rows.Select(nil, w.order), w.partitions[:0]
	}
	return w.keep(rows.Clone(), parts, ends)
}

// sort fills order by counting.
func (w *Writer) sort() (parts, ends []int32) {
	next := make([]int32, w.store.Partitions)
	for _, partition := range w.partitions {
		next[partition]++
	}
	var at int32
	for partition, count := range next {
		if count > 0 {
			next[partition], at = at, at+count
			parts, ends = append(parts, int32(partition)), append(ends, at)
		}
	}
	w.order = slices.Grow(w.order[:0], len(w.partitions))[:len(w.partitions)]
	for row, partition := range w.partitions {
		w.order[next[partition]] = int32(row)
		next[partition]++
	}
	return parts, ends
}

func (w *Writer) keep(batch *vector.Batch, parts, ends []int32) error {
	s := w.store
	b := &block{parts: parts, ends: ends, memory: s.pool.Reserve(0)}
	b.batch.Store(batch)
	sizes, from := make([]int64, len(parts)), 0
	for i, end := range ends {
		// A row without columns still costs something to whoever reads it.
		sizes[i] = max(bytesOf(batch.Cols, from, int(end)), int64(int(end)-from))
		b.bytes, from = b.bytes+sizes[i], int(end)
	}
	resident := b.memory.ResizeIfFree(batch.Size())
	if !resident {
		written, err := s.write(b, &w.scratch)
		if err != nil {
			return err
		}
		w.task.Spilled(b.bytes, written)
	}
	w.Rows, w.Bytes = w.Rows+int64(batch.Len), w.Bytes+b.bytes

	s.mu.Lock()
	defer s.mu.Unlock()
	s.maps[w.index] = append(s.maps[w.index], b)
	if resident {
		s.resident = append(s.resident, b)
	}
	s.Rows += int64(batch.Len)
	s.Bytes += b.bytes
	from = 0
	for i, partition := range parts {
		s.PartitionBytes[partition] += sizes[i]
		s.PartitionRows[partition] += int64(int(ends[i]) - from)
		from = int(ends[i])
	}
	return nil
}

// bytesOf returns the size of some rows of freshly cloned vectors, whose spans are in order.
func bytesOf(vectors []*vector.Vector, lo, hi int) (size int64) {
	if lo == hi {
		return 0
	}
	for _, v := range vectors {
		size += int64((hi - lo) * v.Layout.Width())
		if v.Layout == vector.Struct {
			size += bytesOf(v.Children, lo, hi)
		} else if v.Layout >= vector.Bytes {
			from, _ := v.Range(lo)
			_, to := v.Range(hi - 1)
			size += bytesOf(v.Children, from, to)
			if v.Layout == vector.Bytes {
				size += int64(to - from)
			}
		}
	}
	return size
}
