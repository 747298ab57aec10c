package parquet

import (
	"errors"
	"math/bits"
	"slices"

	"vonk/internal/engine/data/vector"
)

var errBadLevels = errors.New("a page has levels that the schema does not allow")

// readLevels returns which of the page's next n entries are NULL, and how many are not.
func (c *column) readLevels(a *vector.Arena, n int) (nulls vector.Bitmap, stored int, err error) {
	p := &c.page
	present := c.node.def
	var defs []int32
	if c.nested {
		c.defs = slices.Grow(c.defs, n)[:len(c.defs)+n]
		defs = c.defs[len(c.defs)-n:]
	}
	if c.node.rep > 0 {
		c.reps = append(c.reps, p.reps[:n]...)
		p.reps = p.reps[n:]
	}

	if present == 0 || p.defs.skipRepeated(present, n) {
		fill(defs, present)
		return nil, n, nil
	}
	if !c.nested && present == 1 {
		nulls, count, err := p.defs.readZeros(a, n)
		return nulls, n - count, err
	}
	if !c.nested {
		defs = vector.Alloc[int32](a, n)
	}
	greatest, err := p.defs.read(defs)
	if err != nil {
		return nil, 0, err
	}
	if greatest > uint32(present) {
		return nil, 0, errBadLevels
	}
	nulls, count := markBelow(a, defs, present)
	return nulls, n - count, nil
}

// readZeros is read and then markBelow for levels of one bit, which are already a bitmap.
func (h *hybrid) readZeros(a *vector.Arena, n int) (marks vector.Bitmap, count int, _ error) {
	marks = vector.NewBitmap(a, n+64) // A spare word saves a test when bits cross into the next.
	for row := 0; row < n; {
		if err := h.nextRun(); err != nil {
			return nil, 0, err
		}
		run := min(h.left, n-row)
		switch {
		case h.packed != nil || h.value == 0:
			for done := 0; done < run; done += maxBitsAt {
				width := min(run-done, maxBitsAt)
				at := row + done
				zeros := uint64(1)<<width - 1
				if h.packed != nil {
					zeros ^= bitsAt(h.packed, h.at+done, width)
				}
				marks[at>>6] |= zeros << (at & 63)
				marks[at>>6+1] |= zeros >> (64 - at&63)
				count += bits.OnesCount64(zeros)
			}
		case h.value != 1:
			return nil, 0, errBadLevels
		}
		h.left -= run
		h.at += run
		row += run
	}
	if count == 0 {
		return nil, 0, nil
	}
	return marks[:len(marks)-1], count, nil
}

// markBelow marks and counts the levels that are less than limit. With none, the bitmap is nil.
func markBelow(a *vector.Arena, levels []int32, limit int32) (marks vector.Bitmap, count int) {
	marks = vector.Alloc[uint64](a, (len(levels)+63)/64)
	for w := range marks {
		var word uint64
		part := levels[w*64 : min(w*64+64, len(levels))]
		for i := len(part) - 1; i >= 0; i-- {
			word = word<<1 | uint64(uint32(part[i]-limit)>>31) // the sign bit, without a branch
		}
		marks[w] = word
		count += bits.OnesCount64(word)
	}
	if count == 0 {
		return nil, 0
	}
	return marks, count
}

// locate returns which of the ascending rows are NULL, and where the others are among the stored values:
//
//	entries    a  NULL  b  NULL  c
//	rows          1     2        4
//	result     NULLs 1 0 0, positions 1 2
func locate(a *vector.Arena, nulls vector.Bitmap, rows []int32) (vector.Bitmap, []int32) {
	picked := vector.NewBitmap(a, len(rows))
	positions := vector.Alloc[int32](a, len(rows))
	n := 0
	word := 0
	nullsBefore := 0 // in the words before word
	for i, row := range rows {
		for ; word < int(row>>6); word++ {
			nullsBefore += bits.OnesCount64(nulls[word])
		}
		null := nulls[word] >> (row & 63) & 1
		picked[i>>6] |= null << (i & 63)
		nullsInWord := bits.OnesCount64(nulls[word] & (1<<(row&63) - 1))
		positions[n] = row - int32(nullsBefore+nullsInWord)
		n += int(1 - null)
	}
	if n == len(rows) {
		return nil, positions
	}
	return picked, positions[:n]
}

// spread returns n values: filler for the NULLs, and those of src in turn for the rest.
func spread[T vector.Fixed](a *vector.Arena, src []T, nulls vector.Bitmap, n int, filler T) []T {
	dst := vector.Alloc[T](a, n)
	for w, word := range nulls {
		part := dst[w*64 : min(w*64+64, n)]
		if word == 0 {
			src = src[copy(part, src):]
			continue
		}
		fill(part, filler)
		next := 0
		for present := ^word & (1<<len(part) - 1); present != 0; present &= present - 1 {
			part[bits.TrailingZeros64(present)] = src[next]
			next++
		}
		src = src[next:]
	}
	return dst
}

func spreadVector(a *vector.Arena, v *vector.Vector, nulls vector.Bitmap, n int) *vector.Vector {
	switch v.Layout.Width() {
	case 1:
		v.Data = spread(a, v.Data, nulls, n, 0)
	case 2:
		v.Data = vector.BytesOf(spread(a, vector.Values[uint16](v), nulls, n, 0))
	case 4:
		v.Data = vector.BytesOf(spread(a, vector.Values[uint32](v), nulls, n, 0))
	case 8:
		v.Data = vector.BytesOf(spread(a, vector.Values[uint64](v), nulls, n, 0))
	case 16:
		v.Data = vector.BytesOf(spread(a, vector.Values[[2]uint64](v), nulls, n, [2]uint64{}))
	}
	v.Len = n
	v.Nulls = nulls
	return v
}
