package parquet

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"

	"vonk/internal/engine/data/vector"
)

var errBadDeltas = errors.New("a page of delta-encoded values is damaged")

// decodeDeltas decodes at most limit integers of DELTA_BINARY_PACKED into b, and returns what follows them.
func decodeDeltas[T int32 | int64](l *lender, b *buffer, data []byte, limit int) (decoded, rest []byte, err error) {
	var header [4]uint64
	for i := range header {
		var n int
		if header[i], n = binary.Uvarint(data); n <= 0 {
			return nil, nil, errBadDeltas
		}
		data = data[n:]
	}
	blockSize := header[0]
	parts := header[1]
	count := header[2]
	last := T(unzigzag(header[3]))
	if count > uint64(limit) || parts == 0 || blockSize > 1<<30 || blockSize < parts || blockSize/parts%8 != 0 {
		return nil, nil, errBadDeltas
	}
	if decoded, err = l.resize(b, int(count)*int(unsafe.Sizeof(last))); err != nil || count == 0 {
		return decoded, data, err
	}
	out, partSize := vector.Cast[T](decoded), int(blockSize/parts)
	out[0], out = last, out[1:]
	for len(out) > 0 {
		least, n := binary.Varint(data)
		if n <= 0 || len(data) < n+int(parts) {
			return nil, nil, errBadDeltas
		}
		widths := data[n : n+int(parts)]
		for data = data[n+int(parts):]; len(out) > 0 && len(widths) > 0; widths = widths[1:] {
			width, part := int(widths[0]), out[:min(partSize, len(out))]
			if width > 64 || len(part)*width > 8*len(data) {
				return nil, nil, errBadDeltas
			}
			last = addDeltas(part, data, width, T(least), last)
			out, data = out[len(part):], data[min(partSize*width/8, len(data)):]
		}
	}
	return decoded, data, nil
}

func addDeltas[T int32 | int64](dst []T, packed []byte, width int, least, last T) T {
	for i := range dst {
		delta := bitsAt(packed, i*width, min(width, 56))
		if width > 56 {
			delta |= bitsAt(packed, i*width+56, width-56) << 56
		}
		last += least + T(delta)
		dst[i] = last
	}
	return last
}

// decodeLengths decodes DELTA_LENGTH_BYTE_ARRAY: all the lengths, and then all the bytes.
func (c *column) decodeLengths(data []byte, limit int) (spans, heap []byte, err error) {
	// A length decoded as an int64 has the room of the span that replaces it.
	if spans, heap, err = decodeDeltas[int64](c.file.lender, &c.decoded, data, limit); err != nil {
		return nil, nil, err
	}
	out, at := vector.Cast[vector.Span](spans), 0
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
	decoded, data, err := decodeDeltas[int32](c.file.lender, &scratch, data, limit)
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
		last, at = at, at+out[i].Len
	}
	return spans, heap, nil
}
