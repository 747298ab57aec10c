package hash

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"vonk/internal/engine/vector"
)

// XXHash64 returns Spark's xxhash64() of each of the n rows of the columns.
func XXHash64(a *vector.Arena, cols []*vector.Vector, n int) []int64 {
	hashes, h := seeds[int64](a, n), &xx64{}
	for _, col := range cols {
		for row := range hashes {
			hashes[row] = chain(h, col, row, hashes[row])
		}
	}
	return hashes
}

type xx64 struct{ digest xxhash.Digest }

func (h *xx64) ofInt(x int32, seed int64) int64  { return h.ofWord(uint64(x), 4, seed) }
func (h *xx64) ofLong(x int64, seed int64) int64 { return h.ofWord(uint64(x), 8, seed) }

func (h *xx64) ofWord(x uint64, size int, seed int64) int64 {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], x)
	return h.ofBytes(string(word[:size]), seed)
}

func (h *xx64) ofBytes(x string, seed int64) int64 {
	h.digest.ResetWithSeed(uint64(seed))
	_, _ = h.digest.WriteString(x) // it never fails
	return int64(h.digest.Sum64())
}
