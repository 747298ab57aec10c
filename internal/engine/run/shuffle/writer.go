package shuffle

import (
	"slices"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/spill"
	"vonk/internal/invariants"
)

// A block ends at either size, so that ordering it by partition works within the processor's caches. See BenchmarkWrite.
var (
	blockRows  = invariants.Threshold(128<<10, 256)
	blockBytes = int64(invariants.Threshold(4<<20, 16<<10))
)

// In a store of one partition there is nothing to order, so a batch of at least this many rows becomes a block at once,
// which saves copying it twice. Smaller ones are gathered, so that readers do not get tiny batches.
const ownBlockRows = vector.BatchSize / 4

// orderingBytes is what the writer needs for each pending row besides its values: its partition, and its place in order.
const orderingBytes = 8

// Written is what one map task has added to a store.
type Written struct {
	Rows, Bytes int64
	// SpilledBytes is the size in memory of the blocks that went straight to disk.
	SpilledBytes int64
}

// Write stores an input as the output of the map task t.Partition. In a store of one partition, partitioner may be nil.
// Even after an error, it returns what was written until then.
func (s *Store) Write(t *exec.Task, partitioner Partitioner, in exec.Input) (Written, error) {
	w := &writer{store: s, task: t, mapTask: t.Partition, memory: t.Reserve(), pending: vector.NewBatch(nil, s.columns, 0)}
	err := in(func(batch *vector.Batch) error {
		if partitioner == nil {
			return w.add(batch, nil)
		}
		partitions, err := partitioner(batch)
		if err != nil {
			return err
		}
		return w.add(batch, partitions)
	})
	if err == nil {
		err = w.flush()
	}
	return w.written, err
}

// writer gathers the rows of one map task into blocks.
type writer struct {
	store   *Store
	task    *exec.Task
	mapTask int
	memory  *memory.Reservation
	scratch spill.Scratch
	written Written

	pending    *vector.Batch
	partitions []int32 // of the pending rows
	order      []int32 // the pending rows, by partition
}

// add copies a batch, given the partition of each row.
func (w *writer) add(batch *vector.Batch, partitions []int32) error {
	isPartitioned := w.store.partitions() > 1
	if !isPartitioned && batch.Len >= ownBlockRows {
		if err := w.flush(); err != nil {
			return err
		}
		return w.keepWhole(batch)
	}

	w.pending.Append(batch)
	if isPartitioned {
		w.partitions = append(w.partitions, partitions...)
	}
	granted := w.memory.Resize(w.pending.Size() + int64(orderingBytes*cap(w.partitions)))
	if granted && w.pending.Len < blockRows && w.pending.Bytes() < blockBytes {
		return nil
	}

	err := w.flush()
	if !granted {
		w.pending = vector.NewBatch(nil, w.store.columns, 0)
		w.memory.Release()
	}
	return err
}

// flush makes a block of the pending rows.
func (w *writer) flush() error {
	if w.pending.Len == 0 {
		return nil
	}
	defer w.pending.Reset()
	if w.store.partitions() == 1 {
		return w.keepWhole(w.pending)
	}

	partitions, ends := w.orderByPartition()
	w.partitions = w.partitions[:0]
	return w.keep(w.pending.Select(nil, w.order).Clone(), partitions, ends)
}

// orderByPartition fills order by a counting sort, and returns the index of a block that has the rows in that order.
func (w *writer) orderByPartition() (partitions, ends []int32) {
	next := make([]int32, w.store.partitions()) // first the rows of each partition, and then the place of its next row
	for _, partition := range w.partitions {
		next[partition]++
	}

	var end int32
	for partition, count := range next {
		if count > 0 {
			next[partition] = end
			end += count
			partitions = append(partitions, int32(partition))
			ends = append(ends, end)
		}
	}

	w.order = slices.Grow(w.order[:0], len(w.partitions))[:len(w.partitions)]
	for row, partition := range w.partitions {
		w.order[next[partition]] = int32(row)
		next[partition]++
	}
	return partitions, ends
}

// keepWhole adds a copy of a batch to a store of one partition.
func (w *writer) keepWhole(batch *vector.Batch) error {
	return w.keep(batch.Clone(), []int32{0}, []int32{int32(batch.Len)})
}

// keep takes over a freshly cloned batch as a block. The block goes to disk unless there is free memory for it.
func (w *writer) keep(batch *vector.Batch, partitions, ends []int32) error {
	b := &block{partitions: partitions, ends: ends, memory: w.store.pool.Reserve(0)}
	b.batch.Store(batch)
	sizes := make([]int64, len(partitions))
	for i := range partitions {
		from, to := b.start(i), b.start(i+1)
		// A row without columns still costs something to whoever reads it.
		sizes[i] = max(bytesOf(batch.Cols, from, to), int64(to-from))
		b.bytes += sizes[i]
	}

	if !b.memory.ResizeIfFree(batch.Size()) {
		onDisk, err := w.store.moveToDisk(b, &w.scratch)
		if err != nil {
			return err
		}
		w.task.Spilled(b.bytes, onDisk)
		w.written.SpilledBytes += b.bytes
	}

	w.written.Rows += int64(batch.Len)
	w.written.Bytes += b.bytes
	w.store.add(w.mapTask, b, sizes)
	return nil
}

// bytesOf returns the size of some rows of freshly cloned vectors, whose spans are in order.
func bytesOf(vectors []*vector.Vector, lo, hi int) (size int64) {
	if lo == hi {
		return 0
	}
	for _, v := range vectors {
		size += int64((hi - lo) * v.Layout.Width())
		switch v.Layout {
		case vector.Struct:
			size += bytesOf(v.Children, lo, hi)
		case vector.List:
			from, to := spanOf(v, lo, hi)
			size += bytesOf(v.Children, from, to)
		case vector.Bytes:
			from, to := spanOf(v, lo, hi)
			size += int64(to - from)
		default: // A value of fixed width has nothing more.
		}
	}
	return size
}

// spanOf returns the elements, or the bytes of the heap, that some rows take together.
func spanOf(v *vector.Vector, lo, hi int) (from, to int) {
	from, _ = v.Range(lo)
	_, to = v.Range(hi - 1)
	return from, to
}
