package shuffle

import (
	"slices"
	"sort"
	"sync/atomic"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/run/spill"
	"vonk/internal/invariants"
)

// A piece is cut at the first end of a partition past this size. Reading one partition then wastes little, and there are
// not too many pieces. See BenchmarkRead.
var pieceBytes = int64(invariants.Threshold(16<<10, 256))

// block is some rows of one map task, ordered by partition.
//
// Rows a b c d e that belong in the partitions 7 2 7 4 2 are stored as b e d a c, with partitions 2 4 7 and ends 2 3 5.
// The partitions from 3 up to 8 are then the rows from 2 up to 5.
type block struct {
	partitions []int32 // those that have rows, ascending
	ends       []int32 // the row at which each ends
	bytes      int64

	batch  atomic.Pointer[vector.Batch] // nil once pieces is set
	memory *memory.Reservation
	pieces []piece
}

// piece is the rows of a block on disk, from the end of the piece before.
type piece struct {
	end    int32 // row
	extent spill.Extent
}

// start returns the first row of the i-th partition that has rows.
func (b *block) start(i int) int {
	if i == 0 {
		return 0
	}
	return int(b.ends[i-1])
}

func (b *block) rowCount() int { return b.start(len(b.ends)) }

// rowsOf returns the rows of the partitions from lo up to hi.
func (b *block) rowsOf(lo, hi int) (from, to int) {
	first, _ := slices.BinarySearch(b.partitions, int32(lo))
	end, _ := slices.BinarySearch(b.partitions, int32(hi))
	return b.start(first), b.start(end)
}

// writeTo moves the rows to a file, and returns the bytes that they take there.
func (b *block) writeTo(file *spill.File, scratch *spill.Scratch) (written int64, _ error) {
	batch := b.batch.Load()
	pieceRows := int32(pieceBytes * int64(batch.Len) / (b.bytes + 1))
	var pieces []piece
	var at int32
	for _, end := range b.ends {
		isLast := int(end) == batch.Len
		for at < end && (isLast || end-at >= pieceRows) {
			to := min(end, at+vector.BatchSize)
			extent, err := file.Write(scratch, batch.Slice(nil, int(at), int(to)))
			if err != nil {
				return 0, err
			}
			pieces = append(pieces, piece{end: to, extent: extent})
			at = to
			written += int64(extent.Bytes)
		}
	}

	b.pieces = pieces // before the batch goes, since readers take no lock
	b.batch.Store(nil)
	return written, nil
}

// load returns the whole block, or else the piece of it that has a row, and the row at which that begins.
func (b *block) load(file *spill.File, row int, scratch *spill.Scratch) (_ *vector.Batch, first int, _ error) {
	if batch := b.batch.Load(); batch != nil {
		return batch, 0, nil
	}
	i := sort.Search(len(b.pieces), func(i int) bool { return int(b.pieces[i].end) > row })
	if i > 0 {
		first = int(b.pieces[i-1].end)
	}
	batch, err := file.Read(scratch, b.pieces[i].extent)
	return batch, first, err
}
