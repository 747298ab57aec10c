package sorting

import (
	"encoding/binary"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/vector"
)

const (
	signBit = 1 << 63
	// stringWord is the bytes of a string in one word. Its last byte tells how many there are, so
	// that a string comes before the longer ones that begin with it.
	stringWord = 7
)

// hasSeveralWords reports whether a value of a column may need more than one word.
func hasSeveralWords(col *vector.Vector) bool {
	return col.Layout == vector.Int128 || col.Layout == vector.Bytes
}

// fillWords gives each item the word at depth of its row of a flat column. It returns false for a
// column that has no words.
func fillWords(items []item, col *vector.Vector, depth int, descending bool) bool {
	switch col.Layout {
	case vector.Bool, vector.Int8:
		fillInts[int8](items, col)
	case vector.Int16:
		fillInts[int16](items, col)
	case vector.Int32:
		fillInts[int32](items, col)
	case vector.Int64:
		fillInts[int64](items, col)
	case vector.Float32:
		fillFloats[float32](items, col)
	case vector.Float64:
		fillFloats[float64](items, col)
	case vector.Int128:
		values := vector.Values[decimal.Int128](col)
		for i, it := range items {
			items[i].word = values[it.row].Lo
			if depth == 0 {
				items[i].word = uint64(values[it.row].Hi) ^ signBit
			}
		}
	case vector.Bytes:
		fillStrings(items, col, depth)
	default:
		return false
	}
	if descending {
		for i := range items {
			items[i].word = ^items[i].word
		}
	}
	return true
}

func fillInts[T int8 | int16 | int32 | int64](items []item, col *vector.Vector) {
	values := vector.Values[T](col)
	for i, it := range items {
		items[i].word = uint64(values[it.row]) ^ signBit
	}
}

func fillFloats[T float32 | float64](items []item, col *vector.Vector) {
	values := vector.Values[T](col)
	for i, it := range items {
		word := vector.FloatBits(float64(values[it.row]))
		// Flipping the sign of a positive number, and every bit of a negative one, makes the bits order as the numbers do.
		items[i].word = word ^ (uint64(int64(word)>>63) | signBit)
	}
}

func fillStrings(items []item, col *vector.Vector, depth int) {
	spans := vector.Values[vector.Span](col)
	for i, it := range items {
		span := spans[it.row]
		from := int(span.Off) + stringWord*depth
		remaining := min(int(span.Len)-stringWord*depth, stringWord+1)
		var word uint64
		if from+8 <= len(col.Heap) {
			word = binary.BigEndian.Uint64(col.Heap[from:])
		} else {
			var padded [8]byte
			copy(padded[:], col.Heap[from:])
			word = binary.BigEndian.Uint64(padded[:])
		}
		unusedBits := 64 - 8*min(remaining, stringWord)
		items[i].word = word&^(1<<unusedBits-1) | uint64(remaining)
	}
}
