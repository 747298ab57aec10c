package spill

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/s2"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// A batch is stored one buffer at a time. Integers are packed: each keeps only the bytes of its distance from the
// smallest, which is much faster than a general compressor and usually smaller. The lengths of spans are packed too, and
// everything else goes through S2. The format never leaves the process. BenchmarkRoundTrip times it.
//
//	integers  1000 1003 1258
//	packed    base 1000, width 2, then 00 00, 03 00, 02 01

type encoder struct {
	out          []byte
	decodedBytes int // that the decoder will need
}

// encode takes a batch that was built by appending, whose spans therefore follow one another.
func (e *encoder) encode(a *vector.Arena, batch *vector.Batch) {
	e.word(uint64(batch.Len))
	for _, col := range batch.Cols {
		e.vector(a, col)
	}
}

func (e *encoder) word(word uint64) { e.out = binary.LittleEndian.AppendUint64(e.out, word) }

func (e *encoder) vector(a *vector.Arena, v *vector.Vector) {
	e.word(uint64(v.Len)<<8 | uint64(v.Layout))
	e.decodedBytes += aligned(len(v.Data)) + aligned(len(v.Heap)) + 8*len(v.Nulls)
	e.compress(vector.BytesOf(v.Nulls))
	switch v.Layout {
	case vector.Int32:
		pack(e, vector.Values[int32](v))
	case vector.Int64:
		pack(e, vector.Values[int64](v))
	case vector.Bytes, vector.List:
		lengths := vector.Alloc[int64](a, v.Len)
		for row, span := range vector.Values[vector.Span](v) {
			lengths[row] = int64(span.Len)
		}
		pack(e, lengths)
	default:
		e.compress(v.Data)
	}
	e.compress(v.Heap)
	for _, child := range v.Children {
		e.vector(a, child)
	}
}

func aligned(size int) int { return (size + 7) &^ 7 }

func (e *encoder) compress(buffer []byte) {
	e.word(uint64(len(buffer)))
	if len(buffer) == 0 {
		return
	}
	at := len(e.out) + 8 // after the word that will hold the compressed size
	e.out = slices.Grow(e.out, 8+s2.MaxEncodedLen(len(buffer)))
	size := len(s2.Encode(e.out[at:cap(e.out)], buffer))
	e.word(uint64(size))
	e.out = e.out[:at+size]
}

func pack[T int32 | int64](e *encoder, values []T) {
	if len(values) == 0 {
		return
	}
	lo, hi := values[0], values[0]
	for _, x := range values {
		lo, hi = min(lo, x), max(hi, x)
	}
	width := (bits.Len64(uint64(hi)-uint64(lo)) + 7) / 8
	e.word(uint64(lo))
	e.word(uint64(width))
	// Each value is written as a whole word, of which the next overwrites the excess. One more word pads the last.
	at := len(e.out)
	size := width*len(values) + 8
	e.out = slices.Grow(e.out, size)[:at+size]
	packed := e.out[at:]
	for i, x := range values {
		binary.LittleEndian.PutUint64(packed[i*width:], uint64(x)-uint64(lo))
	}
}

type decoder struct {
	in   []byte
	free []byte // where the decoded buffers go
	err  error
}

func (d *decoder) decode(columns []*types.Type) *vector.Batch {
	return &vector.Batch{Len: int(d.word()), Cols: d.vectors(columns)}
}

func (d *decoder) next(size int) (data []byte) {
	data, d.in = d.in[:size], d.in[size:]
	return data
}

func (d *decoder) word() uint64 { return binary.LittleEndian.Uint64(d.next(8)) }

func (d *decoder) alloc(size int) (buffer []byte) {
	buffer, d.free = d.free[:size:size], d.free[aligned(size):]
	return buffer
}

func (d *decoder) vectors(columns []*types.Type) []*vector.Vector {
	vectors := make([]*vector.Vector, len(columns))
	for i, t := range columns {
		header := d.word()
		v := &vector.Vector{Type: t, Len: int(header >> 8), Layout: vector.Layout(header)}
		v.Nulls = vector.Cast[uint64](d.decompress())
		switch v.Layout {
		case vector.Int32:
			v.Data = d.alloc(4 * v.Len)
			unpack(d, vector.Values[int32](v))
		case vector.Int64:
			v.Data = d.alloc(8 * v.Len)
			unpack(d, vector.Values[int64](v))
		case vector.Bytes, vector.List:
			v.Data = d.alloc(8 * v.Len)
			d.spans(v)
		default:
			v.Data = d.decompress()
		}
		v.Heap = d.decompress()
		v.Children = d.vectors(t.Children())
		vectors[i] = v
	}
	return vectors
}

func (d *decoder) decompress() []byte {
	size := int(d.word())
	if size == 0 {
		return nil
	}
	buffer := d.alloc(size)
	if _, err := s2.Decode(buffer, d.next(int(d.word()))); err != nil {
		d.err = err
	}
	return buffer
}

func (d *decoder) spans(v *vector.Vector) {
	// Both view the same memory: each length is replaced by its span.
	lengths := vector.Values[int64](v)
	spans := vector.Values[vector.Span](v)
	unpack(d, lengths)
	var at uint32
	for row, length := range lengths {
		spans[row] = vector.Span{Off: at, Len: uint32(length)}
		at += uint32(length)
	}
}

func unpack[T int32 | int64](d *decoder, values []T) {
	if len(values) == 0 {
		return
	}
	lo := d.word()
	width := int(d.word())
	packed := d.next(width*len(values) + 8)
	mask := uint64(1)<<(8*width) - 1
	for i := range values {
		values[i] = T(lo + binary.LittleEndian.Uint64(packed[i*width:])&mask)
	}
}
