package vector

// Bitmap marks the NULLs of a flat vector. It is nil when there are none, and otherwise covers
// every row. Bits past the last row are zero.
type Bitmap []uint64

// NewBitmap returns a bitmap of n rows with no bit set.
func NewBitmap(a *Arena, n int) Bitmap { return Zeroed[uint64](a, words(n)) }

func words(n int) int { return (n + 63) >> 6 }

// Get reports whether a bit is set.
func (b Bitmap) Get(i int) bool { return i>>6 < len(b) && b[i>>6]&(1<<(i&63)) != 0 }

// Set sets a bit.
func (b Bitmap) Set(i int) { b[i>>6] |= 1 << (i & 63) }

// Clear clears a bit.
func (b Bitmap) Clear(i int) { b[i>>6] &^= 1 << (i & 63) }

// slice returns a new bitmap of the bits from lo up to hi, or nil if none of them is set.
func (b Bitmap) slice(a *Arena, lo, hi int) Bitmap {
	out := Alloc[uint64](a, words(hi-lo))
	src := b[lo>>6:]
	shift := lo & 63
	var seen uint64
	for i := range out {
		word := src[i] >> shift
		if i+1 < len(src) {
			word |= src[i+1] << (64 - shift)
		}
		if remaining := hi - lo - 64*i; remaining < 64 {
			word &= 1<<remaining - 1
		}
		out[i] = word
		seen |= word
	}
	if seen == 0 {
		return nil
	}
	return out
}

// NullsOf returns a new bitmap of the n rows where any of the vectors is NULL, or nil if none is.
func NullsOf(a *Arena, n int, vectors ...*Vector) Bitmap {
	var union Bitmap
	var seen uint64
	for _, v := range vectors {
		nulls := v.Storage().Nulls
		if nulls == nil || (v.IsConst() && !nulls.Get(0)) {
			continue
		}
		if union == nil {
			union = NewBitmap(a, n)
		}
		switch {
		case v.IsFlat():
			for i := range union {
				union[i] |= nulls[i]
				seen |= nulls[i]
			}
		case v.IsConst():
			for row := range n {
				union.Set(row)
			}
			seen = 1
		default:
			for i := range union {
				word := gatherBits(nulls, v.Index[i<<6:min(i<<6+64, n)])
				union[i] |= word
				seen |= word
			}
		}
	}
	if seen == 0 {
		return nil
	}
	return union
}

// gatherBits returns the bits at up to 64 positions as one word.
func gatherBits(b Bitmap, positions []int32) (word uint64) {
	for i := len(positions) - 1; i >= 0; i-- {
		pos := uint32(positions[i])
		word = word<<1 | b[pos>>6]>>(pos&63)&1
	}
	return word
}

// Unset returns the rows below n whose bit is not set.
func (b Bitmap) Unset(a *Arena, n int) []int32 {
	if b == nil {
		return Sequence(a, 0, n)
	}
	rows := Alloc[int32](a, n)
	count := 0
	for row := range n {
		rows[count] = int32(row)
		count += int(^b[row>>6] >> (row & 63) & 1)
	}
	return rows[:count]
}
