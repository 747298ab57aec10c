package spill

import (
	"encoding/binary"

	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
)

// A batch is stored as its vectors' own memory, each buffer after its length and padded to a word,
// so that decoding copies nothing. The format never leaves the process.

func encode(dst []byte, batch *vector.Batch) []byte {
	dst = binary.NativeEndian.AppendUint64(dst, uint64(batch.Len))
	for _, col := range batch.Cols {
		dst = encodeVector(dst, col)
	}
	return dst
}

func encodeVector(dst []byte, v *vector.Vector) []byte {
	dst = binary.NativeEndian.AppendUint64(dst, uint64(v.Len)<<8|uint64(v.Layout))
	for _, buffer := range [][]byte{vector.BytesOf(v.Nulls), v.Data, v.Heap} {
		dst = binary.NativeEndian.AppendUint64(dst, uint64(len(buffer)))
		dst = append(append(dst, buffer...), make([]byte, -len(buffer)&7)...)
	}
	for _, child := range v.Children {
		dst = encodeVector(dst, child)
	}
	return dst
}

type decoder []byte

func decode(src []byte, columns []*types.Type) *vector.Batch {
	d := decoder(src)
	return &vector.Batch{Len: d.word(), Cols: d.vectors(columns)}
}

func (d *decoder) word() int {
	word := binary.NativeEndian.Uint64(*d)
	*d = (*d)[8:]
	return int(word)
}

func (d *decoder) buffer() []byte {
	size := d.word()
	buffer := (*d)[:size:size]
	*d = (*d)[(size+7)&^7:]
	if size == 0 {
		return nil
	}
	return buffer
}

func (d *decoder) vectors(columns []*types.Type) []*vector.Vector {
	vectors := make([]*vector.Vector, len(columns))
	for i, t := range columns {
		header := d.word()
		v := &vector.Vector{Type: t, Len: header >> 8, Layout: vector.Layout(header)}
		v.Nulls, v.Data, v.Heap = vector.Cast[uint64](d.buffer()), d.buffer(), d.buffer()
		v.Children = d.vectors(t.Children())
		vectors[i] = v
	}
	return vectors
}
