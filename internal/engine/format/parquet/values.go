package parquet

import (
	"encoding/binary"
	"fmt"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// raw is values as their physical type has them, with no NULL among them.
type raw struct {
	n    int
	data []byte // node.width bytes a value
	heap []byte // what the spans of byte arrays point into
}

// pageValues is what is left of a page's values, if they are not dictionary indexes. PLAIN is read where
// it lies. The other encodings cannot be entered in the middle, and are decoded a page at once.
type pageValues struct {
	data, heap []byte
	width      int
	prefixed   bool // PLAIN byte arrays: each is in heap behind its length, from at on
	at         int
}

// take returns the next n values.
func (v *pageValues) take(a *vector.Arena, n int) (raw, error) {
	if v.prefixed {
		spans := vector.Alloc[vector.Span](a, n)
		v.at = findSpans(spans, v.heap, v.at)
		if v.at < 0 {
			return raw{}, errShortPage
		}
		return raw{n: n, data: vector.BytesOf(spans), heap: v.heap}, nil
	}
	size := n * v.width
	if size > len(v.data) {
		return raw{}, errShortPage
	}
	taken := v.data[:size:size]
	v.data = v.data[size:]
	return raw{n: n, data: taken, heap: v.heap}, nil
}

// findSpans finds PLAIN byte arrays from a position on. It returns where the last value ends, or -1 if that is past the heap.
func findSpans(spans []vector.Span, heap []byte, at int) int {
	for i := range spans {
		if at+4 > len(heap) {
			return -1
		}
		size := binary.LittleEndian.Uint32(heap[at : at+4])
		spans[i] = vector.Span{Off: uint32(at + 4), Len: size}
		at += 4 + int(size)
	}
	if at > len(heap) {
		return -1
	}
	return at
}

// pick returns the values at some positions.
func (r raw) pick(a *vector.Arena, positions []int32, width int) raw {
	out := raw{n: len(positions), data: vector.Alloc[byte](a, len(positions)*width), heap: r.heap}
	switch width {
	case 4:
		gather(vector.Cast[uint32](out.data), vector.Cast[uint32](r.data), positions)
	case 8:
		gather(vector.Cast[uint64](out.data), vector.Cast[uint64](r.data), positions)
	default:
		for i, pos := range positions {
			copy(out.data[i*width:(i+1)*width], r.data[int(pos)*width:])
		}
	}
	return out
}

func gather[T any](dst, src []T, positions []int32) {
	dst = dst[:len(positions)]
	for i, pos := range positions {
		dst[i] = src[pos]
	}
}

// decodeValues starts on the data of a page, which has at most n values.
func (c *column) decodeValues(encoding int, data []byte, n int) (v pageValues, err error) {
	kind := c.node.physical
	v = pageValues{data: data, width: c.node.width()}
	switch {
	case kind == boolean && (encoding == encPlain || encoding == encRLE):
		v.data, err = c.decodeBooleans(encoding, data, n)
	case encoding == encPlain && kind == byteArray:
		v.heap = data
		v.prefixed = true
	case encoding == encPlain || len(data) == 0:
	case encoding == encStreamSplit && kind != byteArray && kind != boolean:
		if v.data, err = c.file.resize(&c.decoded, len(data)); err == nil {
			joinStreams(v.data, data, v.width)
		}
	case encoding == encDelta && kind == int32Type:
		v.data, _, err = decodeDeltas[int32](c.file.allocator, &c.decoded, data, n)
	case encoding == encDelta && kind == int64Type:
		v.data, _, err = decodeDeltas[int64](c.file.allocator, &c.decoded, data, n)
	case encoding == encDeltaLength && kind == byteArray:
		v.data, v.heap, err = c.decodeLengths(data, n)
	case encoding == encDeltaBytes && c.node.isBytes():
		v.data, v.heap, err = c.decodePrefixes(data, n)
		if kind == fixedBytes {
			v.data = v.heap
		}
	case encoding > lastKnownEncoding:
		err = sparkerr.Unsupported("Parquet's encoding number %d, which %s uses", encoding, c.file.handle.Entry().Path)
	default:
		err = fmt.Errorf("%s values cannot have encoding number %d", physicalNames[kind], encoding)
	}
	return v, err
}

func (c *column) decodeBooleans(encoding int, data []byte, n int) ([]byte, error) {
	runs := hybrid{width: 1, packed: data, left: 8 * len(data)}
	if encoding == encRLE {
		runs = hybrid{width: 1, data: data[min(4, len(data)):]} // after their length
	}
	out, err := c.file.resize(&c.decoded, n)
	var block [512]int32 // small enough for the stack
	done := 0
	// The page does not say how many of its n entries are NULL, and so have no value.
	for err == nil && done < n && runs.nextRun() == nil {
		part := block[:min(len(block), runs.left, n-done)]
		_, err = runs.read(part)
		for i, bit := range part {
			out[done+i] = byte(bit & 1)
		}
		done += len(part)
	}
	return out[:done], err
}

// joinStreams decodes BYTE_STREAM_SPLIT, which has the first bytes of all values, then their second bytes, and so on.
func joinStreams(dst, src []byte, width int) {
	n := len(src) / width
	for stream := range width {
		for i, b := range src[stream*n : (stream+1)*n] {
			dst[i*width+stream] = b
		}
	}
}
