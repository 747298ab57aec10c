package rowhash

import (
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"vonk/internal/engine/data/vector"
)

// XXHash64 returns Spark's xxhash64() of each of the n rows of the columns.
func XXHash64(a *vector.Arena, cols []*vector.Vector, n int) []int64 {
	hashes := seeds[int64](a, n)
	h := &xx64{}
	for _, col := range cols {
		for row := range hashes {
			hashes[row] = chain(h, col, row, hashes[row])
		}
	}
	return hashes
}

type xx64 struct{ digest xxhash.Digest }

// The hashes of 4 and 8 bytes are written out, since a digest costs several times as much.
const (
	prime1 uint64 = 0x9e3779b185ebca87
	prime2 uint64 = 0xc2b2ae3d27d4eb4f
	prime3 uint64 = 0x165667b19e3779f9
	prime4 uint64 = 0x85ebca77c2b2ae63
	prime5 uint64 = 0x27d4eb2f165667c5
)

func (*xx64) ofInt(x int32, seed int64) int64 {
	h := (uint64(seed) + prime5 + 4) ^ uint64(uint32(x))*prime1
	return avalanche(bits.RotateLeft64(h, 23)*prime2 + prime3)
}

func (*xx64) ofLong(x int64, seed int64) int64 {
	h := (uint64(seed) + prime5 + 8) ^ bits.RotateLeft64(uint64(x)*prime2, 31)*prime1
	return avalanche(bits.RotateLeft64(h, 27)*prime1 + prime4)
}

func avalanche(h uint64) int64 {
	h = (h ^ h>>33) * prime2
	h = (h ^ h>>29) * prime3
	return int64(h ^ h>>32)
}

func (h *xx64) ofBytes(x string, seed int64) int64 {
	h.digest.ResetWithSeed(uint64(seed))
	_, _ = h.digest.WriteString(x) // it never fails
	return int64(h.digest.Sum64())
}
