package hash

import (
	"math/bits"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// Murmur3 returns Spark's hash() of each of the n rows of the columns. Spark puts a row in the
// partition or bucket pmod(hash, count).
func Murmur3(a *vector.Arena, cols []*vector.Vector, n int) []int32 {
	var m murmur3
	hashes := seeds[int32](a, n)
	for _, col := range cols {
		plain := !col.MayHaveNulls() && (col.Type.Kind != types.KindDecimal || col.Type.Precision <= decimal.MaxNarrowPrecision)
		switch {
		case plain && col.Layout == vector.Int32:
			for row, x := range vector.Values[int32](col.Flat(a)) {
				hashes[row] = m.ofInt(x, hashes[row])
			}
		case plain && col.Layout == vector.Int64:
			for row, x := range vector.Values[int64](col.Flat(a)) {
				hashes[row] = m.ofLong(x, hashes[row])
			}
		default:
			for row := range hashes {
				hashes[row] = chain(m, col, row, hashes[row])
			}
		}
	}
	return hashes
}

// Murmur3Bytes is Spark's hash of a string.
func Murmur3Bytes(x string, seed int32) int32 { return murmur3{}.ofBytes(x, seed) }

type murmur3 struct{}

func (murmur3) ofInt(x, seed int32) int32 { return finish(mix(uint32(seed), uint32(x)), 4) }

func (murmur3) ofLong(x int64, seed int32) int32 {
	return finish(mix(mix(uint32(seed), uint32(x)), uint32(x>>32)), 8)
}

// ofBytes departs from the published algorithm as Spark does: each of the last bytes is a signed word.
func (murmur3) ofBytes(x string, seed int32) int32 {
	h, rest := uint32(seed), x
	for ; len(rest) >= 4; rest = rest[4:] {
		h = mix(h, uint32(rest[0])|uint32(rest[1])<<8|uint32(rest[2])<<16|uint32(rest[3])<<24)
	}
	for i := range len(rest) {
		h = mix(h, uint32(int8(rest[i])))
	}
	return finish(h, uint32(len(x)))
}

func mix(h, word uint32) uint32 {
	return bits.RotateLeft32(h^bits.RotateLeft32(word*0xcc9e2d51, 15)*0x1b873593, 13)*5 + 0xe6546b64
}

func finish(h, length uint32) int32 {
	h ^= length
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return int32(h ^ h>>16)
}
