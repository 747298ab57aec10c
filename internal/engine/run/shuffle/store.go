// Package shuffle keeps the output of a stage for the stages that read it.
//
// Each map task leaves blocks. A block is one flat batch whose rows are ordered by partition, so
// neighbouring partitions are a range of it. Blocks stay in memory, unserialized, while nobody else
// wants that memory. On disk a block is pieces, each of whole small partitions or of part of a large one.
package shuffle

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/spill"
)

// Store is rows by map task and by partition.
type Store struct {
	Columns    []*types.Type
	Partitions int

	// The totals are final once every writer has finished.
	Rows, Bytes    int64
	PartitionBytes []int64
	PartitionRows  []int64

	pool *memory.Pool
	file *spill.File

	mu       sync.Mutex
	maps     [][]*block
	resident []*block
	scratch  spill.Scratch
	onDisk   atomic.Int64
}

type block struct {
	parts []int32 // the partitions that have rows, ascending
	ends  []int32 // the row where each ends
	bytes int64

	batch  atomic.Pointer[vector.Batch] // nil once pieces is set
	memory *memory.Reservation
	pieces []piece
}

type piece struct {
	end    int32 // row
	extent spill.Extent
}

// NewStore returns an empty store for the output of some map tasks.
func NewStore(pool *memory.Pool, disk spill.Disk, columns []*types.Type, maps, partitions int) *Store {
	return &Store{
		Columns: columns, Partitions: partitions, pool: pool, file: spill.NewFile(disk, columns), maps: make([][]*block, maps),
		PartitionBytes: make([]int64, partitions), PartitionRows: make([]int64, partitions),
	}
}

// Maps returns the number of map tasks.
func (s *Store) Maps() int { return len(s.maps) }

// OnDisk returns the bytes that have gone to disk.
func (s *Store) OnDisk() int64 { return s.onDisk.Load() }

// MapSize returns the bytes that the output of a map task has in memory and on disk.
func (s *Store) MapSize(task int) (inMemory, onDisk int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.maps[task] {
		inMemory += b.memory.Size()
		for _, p := range b.pieces {
			onDisk += int64(p.extent.Bytes)
		}
	}
	return inMemory, onDisk
}

// Reclaim moves blocks to disk until it has freed the bytes, and returns how many it freed. If the
// disk fails they stay, and whoever wanted the memory meets that failure when it spills itself.
func (s *Store) Reclaim(bytes int64) (freed int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for freed < bytes && len(s.resident) > 0 {
		b := s.resident[len(s.resident)-1]
		if _, err := s.write(b, &s.scratch); err != nil {
			break
		}
		freed += b.memory.Size()
		b.memory.Release()
		s.resident = s.resident[:len(s.resident)-1]
	}
	return freed
}

// A piece is cut at the first end of a partition past this size: reading one partition then wastes
// little, and there are not too many pieces.
const pieceBytes = 16 << 10

// write moves a block to disk, and returns the bytes that it takes there.
func (s *Store) write(b *block, scratch *spill.Scratch) (written int64, _ error) {
	batch := b.batch.Load()
	enough := int32(pieceBytes * int64(batch.Len) / (b.bytes + 1))
	var pieces []piece
	var at int32
	for _, end := range b.ends {
		for at < end && (end-at >= enough || int(end) == batch.Len) {
			to := min(end, at+vector.BatchSize)
			extent, err := s.file.Write(scratch, batch.Slice(nil, int(at), int(to)))
			if err != nil {
				return 0, err
			}
			pieces = append(pieces, piece{to, extent})
			at = to
			written += int64(extent.Bytes)
		}
	}
	b.pieces = pieces
	b.batch.Store(nil)
	s.onDisk.Add(written)
	return written, nil
}

// Close frees the memory and the disk. Closing twice is safe.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.resident {
		b.memory.Release()
	}
	s.resident = nil
	clear(s.maps)
	s.file.Close()
}

// Range is the rows of the partitions from Lo up to Hi, in the order in which they were written.
// With Of above 1 it is only the Part-th of that many equal shares of them.
type Range struct{ Lo, Hi, Part, Of int }

// rows returns the block's rows of some partitions.
func (b *block) rows(lo, hi int) (from, to int) {
	endBefore := func(partition int) int {
		if i, _ := slices.BinarySearch(b.parts, int32(partition)); i > 0 {
			return int(b.ends[i-1])
		}
		return 0
	}
	return endBefore(lo), endBefore(hi)
}

// Read emits a range, and reports it as fetched.
func (s *Store) Read(t *exec.Task, r Range, emit kernel.Emit) error {
	var total int64
	for _, rows := range s.PartitionRows[r.Lo:r.Hi] {
		total += rows
	}
	shares := int64(max(r.Of, 1))
	skip := int(total * int64(r.Part) / shares)
	stop := int(total * int64(r.Part+1) / shares)
	var scratch spill.Scratch
	for _, blocks := range s.maps {
		for _, b := range blocks {
			from, to := b.rows(r.Lo, r.Hi)
			first, last := from+max(skip, 0), min(to, from+stop)
			skip, stop = skip-(to-from), stop-(to-from)
			if first >= last {
				continue
			}
			t.FetchedBlocks++
			t.FetchedRows += int64(last - first)
			t.FetchedBytes += b.bytes * int64(last-first) / int64(b.ends[len(b.ends)-1])
			if err := s.readBlock(t, b, first, last, &scratch, emit); err != nil {
				return err
			}
		}
	}
	return nil
}

// ReadMap emits all that one map task wrote.
func (s *Store) ReadMap(t *exec.Task, task int, emit kernel.Emit) error {
	next := s.Reader(task)
	return t.Drain(next, emit)
}

func (s *Store) readBlock(t *exec.Task, b *block, from, to int, scratch *spill.Scratch, emit kernel.Emit) error {
	for from < to {
		batch, first, err := s.load(b, from, scratch)
		if err != nil {
			return err
		}
		n := min(to-first, batch.Len) - (from - first)
		err = t.Chunks(n, func(lo, hi int) error { return emit(batch.Slice(t.Arena, from-first+lo, from-first+hi)) })
		from += n
		if err != nil {
			return err
		}
	}
	return nil
}

// load returns a part of a block that has a row, and the row at which that part begins.
func (s *Store) load(b *block, row int, scratch *spill.Scratch) (_ *vector.Batch, first int, _ error) {
	if batch := b.batch.Load(); batch != nil {
		return batch, 0, nil
	}
	i := sort.Search(len(b.pieces), func(i int) bool { return int(b.pieces[i].end) > row })
	if i > 0 {
		first = int(b.pieces[i-1].end)
	}
	batch, err := s.file.Read(scratch, b.pieces[i].extent)
	return batch, first, err
}

// Reader returns a function that gives what one map task wrote, in batches of any length that are
// valid until the next call, and then nil.
func (s *Store) Reader(task int) func() (*vector.Batch, error) {
	var scratch spill.Scratch
	blocks, row := s.maps[task], 0
	return func() (*vector.Batch, error) {
		if len(blocks) == 0 {
			return nil, nil
		}
		b := blocks[0]
		batch, _, err := s.load(b, row, &scratch)
		if err != nil {
			return nil, err
		}
		row += batch.Len
		if row == int(b.ends[len(b.ends)-1]) {
			blocks, row = blocks[1:], 0
		}
		return batch, nil
	}
}

// Concat returns all rows as one flat batch of the caller's own, with room for one more.
func (s *Store) Concat() (*vector.Batch, error) {
	all := vector.NewBatch(nil, s.Columns, int(s.Rows)+1)
	for i, col := range all.Cols {
		if col.Layout != vector.Bytes {
			continue
		}
		size := 0
		for _, b := range slices.Concat(s.maps...) {
			if batch := b.batch.Load(); batch != nil {
				size += len(batch.Cols[i].Heap)
			}
		}
		col.Heap = make([]byte, 0, size)
	}
	for task := range s.maps {
		for next := s.Reader(task); ; {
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
	return all, nil
}
