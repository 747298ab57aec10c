package sorting

import (
	"math"
	"math/bits"

	"vonk/internal/invariants"
)

// digitBits is the bits that one pass of the radix sort looks at. Its counters then stay in the first-level cache.
const digitBits = 8

// sortWords sorts by the highest digit in which the words differ, and then each bucket in the same way.
func sortWords(items, spare []item) {
	// Up to this many items, moving them costs less than clearing and summing the counters. BenchmarkSort in run/exec checks it.
	insertionSortItems := invariants.Threshold(32, 3)
	if len(items) <= insertionSortItems {
		insertionSort(items)
		return
	}

	lo, hi := uint64(math.MaxUint64), uint64(0)
	sorted := true
	for _, it := range items {
		sorted = sorted && it.word >= hi
		lo, hi = min(lo, it.word), max(hi, it.word)
	}
	if sorted {
		return
	}

	// Each entry of ends is first its bucket's size, then its start, and after the items are placed, its end.
	shift := uint(max(bits.Len64(hi-lo)-digitBits, 0)) & 63
	var ends [1 << digitBits]int32
	for _, it := range items {
		ends[uint8((it.word-lo)>>shift)]++
	}
	var total int32
	for digit, count := range ends {
		ends[digit] = total
		total += count
	}
	for _, it := range items {
		digit := uint8((it.word - lo) >> shift)
		spare[ends[digit]] = it
		ends[digit]++
	}
	copy(items, spare)

	var start int32
	for _, end := range ends {
		if shift > 0 && end-start > 1 {
			sortWords(items[start:end], spare[start:end])
		}
		start = end
	}
}

func insertionSort(items []item) {
	for i := 1; i < len(items); i++ {
		it := items[i]
		j := i
		for ; j > 0 && items[j-1].word > it.word; j-- {
			items[j] = items[j-1]
		}
		items[j] = it
	}
}
