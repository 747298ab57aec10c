package parquet

import (
	"math/bits"
	"sync"

	"vonk/internal/engine/memory"
)

// slack follows every buffer, so that decompressors may move whole words at its end.
const slack = 64

const (
	minBufferSize = 4096
	// classesPerDoubling wastes at most a quarter of a buffer.
	classesPerDoubling = 4
)

// pools keep buffers between files and tasks, by their size class.
var pools [bits.UintSize * classesPerDoubling]sync.Pool

// sizeClass rounds a size up to three significant bits: 4097 to 5120, and 5121 to 6144.
func sizeClass(size int) (class, rounded int) {
	size = max(size, minBufferSize) - 1
	shift := bits.Len(uint(size)) - 3
	topBits := size >> shift
	return shift*classesPerDoubling + topBits%classesPerDoubling, (topBits + 1) << shift
}

// allocator hands out the buffers of one reader, and reserves their memory.
type allocator struct {
	memory *memory.Reservation // nil while planning
	held   int64
}

// buffer is memory from the pools. The zero value is empty.
type buffer struct{ block *[]byte }

// resize returns size bytes of b, of arbitrary content.
func (a *allocator) resize(b *buffer, size int) ([]byte, error) {
	if b.block == nil || len(*b.block) < size+slack {
		a.release(b)
		class, rounded := sizeClass(size + slack)
		if err := a.memory.Require(a.held+int64(rounded), "Reading the pages of a Parquet file"); err != nil {
			return nil, err
		}
		a.held += int64(rounded)
		if b.block, _ = pools[class].Get().(*[]byte); b.block == nil {
			b.block = new(make([]byte, rounded))
		}
	}
	return (*b.block)[: size : size+slack], nil
}

func (a *allocator) release(buffers ...*buffer) {
	for _, b := range buffers {
		if b.block != nil {
			class, rounded := sizeClass(len(*b.block))
			pools[class].Put(b.block)
			a.held -= int64(rounded)
			b.block = nil
		}
	}
}
