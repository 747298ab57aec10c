package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// shortestRun is the fewest equal values that get a run of their own. A shorter one would save
// little, and cost a reader more than unpacking. BenchmarkHybrid checks it.
const shortestRun = 32

// appendLevels appends n levels behind their size. If levels is empty, all n are the greatest.
func appendLevels(dst []byte, levels []int32, n int, greatest int32) []byte {
	start := len(dst)
	width := bits.Len32(uint32(greatest))
	dst = append(dst, 0, 0, 0, 0)
	if len(levels) == 0 {
		dst = appendRun(dst, greatest, n, width)
	} else {
		dst = appendHybrid(dst, levels, width)
	}
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

func appendHybrid(dst []byte, values []int32, width int) []byte {
	// Packed runs hold multiples of 8 values, so a repeated run can begin only at one.
	for at := 0; len(values) > 0; {
		if at+shortestRun > len(values) {
			return appendPackedRun(dst, values, width)
		}
		end := at
		for values[at] == values[at+shortestRun-1] && end < len(values) && values[end] == values[at] {
			end++
		}
		if end-at < shortestRun {
			at += 8
			continue
		}
		dst = appendPackedRun(dst, values[:at], width)
		dst = appendRun(dst, values[at], end-at, width)
		values = values[end:]
		at = 0
	}
	return dst
}

func appendRun(dst []byte, value int32, n, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(n)<<1)
	return binary.LittleEndian.AppendUint32(dst, uint32(value))[:len(dst)+(width+7)/8]
}

func appendPackedRun(dst []byte, values []int32, width int) []byte {
	if len(values) == 0 {
		return dst
	}
	groups := uint64(len(values)+7) / 8
	return appendPacked(binary.AppendUvarint(dst, groups<<1|1), values, width)
}

// appendPacked packs values, and zeros up to a multiple of 8 of them.
func appendPacked[T byte | int32](dst []byte, values []T, width int) []byte {
	start := len(dst)
	size := (len(values) + 7) / 8 * width
	dst = slices.Grow(dst, size+8)[:start+size+8]

	// word has the bits that belong at dst[at:]. It is stored whole each time, and then loses its complete bytes.
	var word uint64
	at := start
	filled := 0
	for _, value := range values {
		word |= uint64(value) << (filled & 63)
		binary.LittleEndian.PutUint64(dst[at:], word)
		filled += width
		at += filled >> 3
		word >>= filled & 56
		filled &= 7
	}
	clear(dst[at:])
	dst[at] = byte(word)
	return dst[:start+size]
}
