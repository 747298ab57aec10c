// Package murmur3 is the 32-bit Murmur3 hash as Spark computes it, which decides partitions, buckets and seeds.
package murmur3

import "math/bits"

// Int hashes 4 bytes.
func Int(x, seed int32) int32 { return finish(mix(uint32(seed), uint32(x)), 4) }

// Long hashes 8 bytes.
func Long(x int64, seed int32) int32 {
	return finish(mix(mix(uint32(seed), uint32(x)), uint32(x>>32)), 8)
}

// Bytes departs from the published algorithm as Spark does: each of the last bytes is a signed word.
func Bytes(x string, seed int32) int32 {
	h := uint32(seed)
	rest := x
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
