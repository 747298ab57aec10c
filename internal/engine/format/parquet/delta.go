package parquet

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"

	"vonk/internal/engine/data/vector"
)

var errBadDeltas = errors.New("a page of delta-encoded values is corrupt")

// maxDeltaBlock keeps the arithmetic on a corrupt header from overflowing. Real blocks are far smaller.
const maxDeltaBlock = 1 << 30

// decodeDeltas decodes at most limit integers of DELTA_BINARY_PACKED into b, and returns what follows them.
//
// A header has the first value. Each block then has its least difference between neighbours, and miniblocks of what
// the differences exceed that by, each packed in a width of its own:
//
//	values       7   9   10   14
//	differences    2   1    4        the least is 1
//	packed         1   0    3        in two bits each
func decodeDeltas[T int32 | int64](a *allocator, b *buffer, data []byte, limit int) (decoded, rest []byte, err error) {
	var header [4]uint64
	for i := range header {
		var n int
		if header[i], n = binary.Uvarint(data); n <= 0 {
			return nil, nil, errBadDeltas
		}
		data = data[n:]
	}
	blockSize, miniblocks, count := header[0], header[1], header[2]
	last := T(unzigzag(header[3]))
	isValidBlock := miniblocks > 0 && miniblocks <= blockSize && blockSize <= maxDeltaBlock && blockSize/miniblocks%8 == 0
	if !isValidBlock || count > uint64(limit) {
		return nil, nil, errBadDeltas
	}
	if decoded, err = a.resize(b, int(count)*int(unsafe.Sizeof(last))); err != nil || count == 0 {
		return decoded, data, err
	}

	miniblockSize := int(blockSize / miniblocks)
	out := vector.Cast[T](decoded)
	out[0] = last
	out = out[1:]
	for len(out) > 0 {
		least, n := binary.Varint(data)
		if n <= 0 || len(data) < n+int(miniblocks) {
			return nil, nil, errBadDeltas
		}
		widths := data[n : n+int(miniblocks)]
		data = data[n+len(widths):]
		for i := 0; i < len(widths) && len(out) > 0; i++ {
			width := int(widths[i])
			miniblock := out[:min(miniblockSize, len(out))]
			if width > 64 || len(miniblock)*width > 8*len(data) {
				return nil, nil, errBadDeltas
			}
			last = addDeltas(miniblock, data, width, T(least), last)
			out = out[len(miniblock):]
			data = data[min(miniblockSize*width/8, len(data)):]
		}
	}
	return decoded, data, nil
}

func addDeltas[T int32 | int64](dst []T, packed []byte, width int, least, last T) T {
	for i := range dst {
		delta := bitsAt(packed, i*width, min(width, maxBitsAt))
		if width > maxBitsAt {
			delta |= bitsAt(packed, i*width+maxBitsAt, width-maxBitsAt) << maxBitsAt
		}
		last += least + T(delta)
		dst[i] = last
	}
	return last
}

// decodeLengths decodes DELTA_LENGTH_BYTE_ARRAY: all the lengths, and then all the bytes.
func (c *column) decodeLengths(data []byte, limit int) (spans, heap []byte, err error) {
	// A length decoded as an int64 has the room of the span that replaces it.
	if spans, heap, err = decodeDeltas[int64](c.file.allocator, &c.decoded, data, limit); err != nil {
		return nil, nil, err
	}
	out := vector.Cast[vector.Span](spans)
	at := 0
	for i, size := range vector.Cast[int64](spans) {
		out[i] = vector.Span{Off: uint32(at), Len: uint32(size)}
		at += int(uint32(size))
	}
	if at > len(heap) {
		return nil, nil, errBadDeltas
	}
	return spans, heap, nil
}

// decodePrefixes decodes DELTA_BYTE_ARRAY, where a value begins with some bytes of the one before.
func (c *column) decodePrefixes(data []byte, limit int) (spans, heap []byte, err error) {
	var scratch buffer
	defer c.file.release(&scratch)
	decoded, data, err := decodeDeltas[int32](c.file.allocator, &scratch, data, limit)
	if err != nil {
		return nil, nil, err
	}
	spans, suffixes, err := c.decodeLengths(data, limit)
	if err != nil {
		return nil, nil, err
	}
	shared := vector.Cast[uint32](decoded)
	out := vector.Cast[vector.Span](spans)
	if len(shared) != len(out) {
		return nil, nil, errBadDeltas
	}

	total, previous := 0, 0
	for i, suffix := range out {
		if int(shared[i]) > previous {
			return nil, nil, errBadDeltas
		}
		previous = int(shared[i]) + int(suffix.Len)
		total += previous
	}
	if total > math.MaxInt32 {
		return nil, nil, errors.New("a page holds more than 2 GiB of strings")
	}
	if heap, err = c.file.resize(&c.decodedHeap, total); err != nil {
		return nil, nil, err
	}

	var last, at uint32
	for i, suffix := range out {
		copy(heap[at:], heap[last:last+shared[i]])
		copy(heap[at+shared[i]:], suffix.In(suffixes))
		out[i] = vector.Span{Off: at, Len: shared[i] + suffix.Len}
		last = at
		at += out[i].Len
	}
	return spans, heap, nil
}
