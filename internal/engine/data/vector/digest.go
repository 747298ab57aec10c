package vector

import (
	"crypto/sha256"
	"encoding/binary"
)

// Digest returns a hash that is equal only for batches of the same values, given equal types. Unlike HashRows it
// tells -0.0 from 0.0, and cannot be made to collide.
func (b *Batch) Digest() [sha256.Size]byte {
	const flushAt = 1 << 16 // bytes; large enough to amortise the calls of the hash
	hash := sha256.New()
	encoded := binary.AppendUvarint(nil, uint64(b.Len))
	for _, col := range b.Cols {
		for row := range b.Len {
			encoded = appendExact(encoded, col, row)
			if len(encoded) >= flushAt {
				hash.Write(encoded)
				encoded = encoded[:0]
			}
		}
	}
	hash.Write(encoded)
	return [sha256.Size]byte(hash.Sum(nil))
}

// appendExact appends an encoding of one value that is not a prefix of that of any other value of its type.
func appendExact(dst []byte, v *Vector, row int) []byte {
	v, row = v.Locate(row)
	if v.Nulls.Get(row) {
		return append(dst, 0)
	}
	dst = append(dst, 1+byte(v.Layout))
	switch v.Layout {
	case Bytes:
		text := v.Str(row)
		return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
	case List:
		lo, hi := v.Range(row)
		dst = binary.AppendUvarint(dst, uint64(hi-lo))
		for element := lo; element < hi; element++ {
			for _, child := range v.Children {
				dst = appendExact(dst, child, element)
			}
		}
		return dst
	case Struct:
		for _, child := range v.Children {
			dst = appendExact(dst, child, row)
		}
		return dst
	default:
		width := v.Layout.Width()
		return append(dst, v.Data[row*width:(row+1)*width]...)
	}
}
