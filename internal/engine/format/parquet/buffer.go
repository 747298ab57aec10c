package parquet

import (
	"math/bits"
	"sync"

	"vonk/internal/engine/memory"
)

// slack follows every buffer, so that decompressors may move whole words at its end.
const slack = 64

// pools keep buffers between files and tasks, by their size class.
var pools [40 * 4]sync.Pool

// sizeClass rounds a size up, by at most a quarter.
func sizeClass(size int) (class, rounded int) {
	size = max(size, 4096) - 1
	shift := bits.Len(uint(size)) - 3
	return shift*4 + size>>shift&3, (size>>shift + 1) << shift
}

// lender hands out the buffers of one reader, and reserves their memory.
type lender struct {
	memory *memory.Reservation
	held   int64
}

// buffer is memory on loan. The zero value is empty.
type buffer struct{ block *[]byte }

// resize returns size bytes of b, of arbitrary content.
func (l *lender) resize(b *buffer, size int) ([]byte, error) {
	if b.block == nil || len(*b.block) < size+slack {
		l.release(b)
		class, rounded := sizeClass(size + slack)
		if err := l.memory.Require(l.held+int64(rounded), "Reading the pages of a Parquet file"); err != nil {
			return nil, err
		}
		l.held += int64(rounded)
		if b.block, _ = pools[class].Get().(*[]byte); b.block == nil {
			b.block = new(make([]byte, rounded))
		}
	}
	return (*b.block)[: size : size+slack], nil
}

func (l *lender) release(buffers ...*buffer) {
	for _, b := range buffers {
		if b.block != nil {
			class, rounded := sizeClass(len(*b.block))
			pools[class].Put(b.block)
			l.held -= int64(rounded)
			b.block = nil
		}
	}
}
