package join

import (
	"math/bits"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec/keytable"
)

// denseSet is a set of integers as a bit for each value of their range. Keys of real tables are
// mostly counters, and for those it is several times smaller than a hash table, so it stays in the
// cache, and keys that come in order read it in order. A key's number is the count of smaller keys.
//
//	keys    100 101 103 170
//	base    100
//	words   0b1011   1<<6   0
//	ranks   0        3      4      so 170, with no bit below its own in word 1, has the number 3
type denseSet struct {
	base  int64
	words []uint64 // the last is empty, and stands for every key that is out of range
	ranks []int32  // the bits set before each word
	count int
}

// These bound the range of a set. BenchmarkJoinProbe/dense_with_gaps and /hashed in run/exec check them.
const (
	// bitsPerKey takes as much memory, with its ranks, as overheadPerRow does in a hash table.
	bitsPerKey = 256
	// extraBits, 1 MiB, is allowed on top, since so small a set stays near the cache however few keys it has.
	extraBits = 1 << 23
	// extraBitsPerKey keeps a set of a handful of keys from paying to clear all of that.
	extraBitsPerKey = 1 << 16
)

// newDenseSet returns the set of one or more values, or nil if it would be mostly holes.
func newDenseSet(values []int64) *denseSet {
	lo, hi := keytable.Bounds(values)
	n := uint64(len(values))
	if uint64(hi-lo) > bitsPerKey*n+min(extraBits, extraBitsPerKey*n) {
		return nil
	}

	s := &denseSet{base: lo, words: make([]uint64, uint64(hi-lo)>>6+2)}
	for _, x := range values {
		at := uint64(x - lo)
		s.words[at>>6] |= 1 << (at & 63)
	}
	s.ranks = make([]int32, len(s.words))
	for i, word := range s.words {
		s.ranks[i] = int32(s.count)
		s.count += bits.OnesCount64(word)
	}
	return s
}

func (s *denseSet) size() int64 { return int64(8*len(s.words) + 4*len(s.ranks)) }

// members returns the rows of a vector whose value is in the set. NULLs are the caller's to drop.
func (s *denseSet) members(a *vector.Arena, v *vector.Vector) []int32 {
	v = v.Flat(a)
	if v.Layout == vector.Int32 {
		return members(a, s, vector.Values[int32](v))
	}
	return members(a, s, keytable.Integers(a, v))
}

// members tests 64 keys into a word of hits, and only then writes their rows. Writing each row as it is
// tested makes the place of every store wait for a load that often misses the cache.
func members[T int32 | int64](a *vector.Arena, s *denseSet, keys []T) []int32 {
	rows := vector.Alloc[int32](a, len(keys))
	n := 0
	for first := 0; first < len(keys); first += 64 {
		for hits := hitBits(s, keys[first:min(first+64, len(keys))]); hits != 0; hits &= hits - 1 {
			rows[n] = int32(first + bits.TrailingZeros64(hits))
			n++
		}
	}
	return rows[:n]
}

// hitBits returns a bit for each of at most 64 keys, set if the key is a member. It is not inlined, so that
// its loop has the registers to itself.
//
//go:noinline
func hitBits[T int32 | int64](s *denseSet, keys []T) (hits uint64) {
	words, base := s.words, s.base
	last := uint64(len(words) - 1)
	for i := len(keys) - 1; i >= 0; i-- {
		at := uint64(int64(keys[i]) - base)
		hits += hits + words[min(at>>6, last)]>>(at&63)&1
	}
	return hits
}

// numbers returns the number of each key, all of which are in the set.
func (s *denseSet) numbers(a *vector.Arena, keys []int64) []int32 {
	ids := vector.Alloc[int32](a, len(keys))[:len(keys)]
	for i, key := range keys {
		at := uint64(key - s.base)
		ids[i] = s.ranks[at>>6] + int32(bits.OnesCount64(s.words[at>>6]&(1<<(at&63)-1)))
	}
	return ids
}
