package window

import (
	"math/bits"

	"vonk/internal/engine/data/vector"
)

// marks has a bit for each position of a chunk.
type marks struct {
	words []uint64
	len   int
}

func (m *marks) reset() {
	m.words = m.words[:0]
	m.len = 0
}

func (m *marks) append(flags []bool) {
	for len(m.words)*64 <= m.len+len(flags) {
		m.words = append(m.words, 0)
	}
	for i, flag := range vector.BytesOf(flags) {
		pos := m.len + i
		m.words[pos>>6] |= uint64(flag) << (pos & 63)
	}
	m.len += len(flags)
}

// next returns the first marked position from pos on, or len.
func (m *marks) next(pos int) int {
	for pos < m.len {
		if word := m.words[pos>>6] >> (pos & 63); word != 0 {
			return pos + bits.TrailingZeros64(word)
		}
		pos = (pos | 63) + 1
	}
	return m.len
}

// rangeWalker walks the ranges that reach from one mark to the next.
type rangeWalker struct {
	*marks
	lo, hi int
}

// rangesOf returns the range that holds each position from lo, where the last call ended, up to hi.
func (r *rangeWalker) rangesOf(a *vector.Arena, lo, hi int) ranges {
	out := newRanges(a, hi-lo)
	for row := range out.lo {
		if lo+row == r.hi {
			r.lo = r.hi
			r.hi = r.next(r.lo + 1)
		}
		out.lo[row], out.hi[row] = int64(r.lo), int64(r.hi)
	}
	return out
}

// counter converts between positions and counts of marks. Its arguments must never decrease from call to call.
type counter struct {
	*marks
	word   int
	before int // the marks before that word
}

// below returns the number of marks before pos.
func (c *counter) below(pos int64) int64 {
	for ; c.word < int(pos>>6); c.word++ {
		c.before += bits.OnesCount64(c.words[c.word])
	}
	return int64(c.before + bits.OnesCount64(c.words[c.word]&(1<<(pos&63)-1)))
}

// find returns the position of the mark that has count marks before it, or -1.
func (c *counter) find(count int64) int64 {
	for ; count >= 0 && c.word < len(c.words); c.word++ {
		word := c.words[c.word]
		if int(count) < c.before+bits.OnesCount64(word) {
			for range int(count) - c.before {
				word &= word - 1
			}
			return int64(c.word<<6 + bits.TrailingZeros64(word))
		}
		c.before += bits.OnesCount64(word)
	}
	return -1
}
