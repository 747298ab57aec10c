// Package sorting orders rows. Every sort is stable.
//
// Rows are sorted a key at a time. A key is turned into words that order as it does, the words are
// sorted by radix, and only rows that tie go on to the next word: of a string, or of the next key.
package sorting

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
)

// Order is the directions of some keys.
type Order []plan.SortKey

// Compare orders row i of the keys x against row j of the keys y.
func (o Order) Compare(x []*vector.Vector, i int, y []*vector.Vector, j int) int {
	for k, key := range o {
		order := vector.Compare(x[k], i, y[k], j)
		if order == 0 {
			continue
		}
		reverse := key.Descending
		if x[k].IsNull(i) || y[k].IsNull(j) {
			reverse = !key.NullsFirst
		}
		if reverse {
			return -order
		}
		return order
	}
	return 0
}

// item is a row and the word by which it is being sorted.
type item struct {
	word uint64
	row  int32
}

// permutationBytes is what sorting takes for each row.
const permutationBytes = 2*16 + 4

// Permutation returns the n rows of flat keys in order. It uses up to cores goroutines.
func (o Order) Permutation(keys []*vector.Vector, n, cores int) []int32 {
	items := make([]item, 2*n)
	for row := range n {
		items[row].row = int32(row)
	}
	(&permuter{o, keys}).byKey(items[:n], items[n:], 0, cores)
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = items[i].row
	}
	return rows
}

type permuter struct {
	order Order
	keys  []*vector.Vector
}

// byKey sorts items that tie in the keys before k. Spare is as long as items.
func (p *permuter) byKey(items, spare []item, k, cores int) {
	if len(items) < 2 || k == len(p.keys) {
		return
	}
	col := p.keys[k]
	if col.Nulls != nil {
		first := p.order[k].NullsFirst
		cut := partition(items, spare, func(it item) bool { return col.Nulls.Get(int(it.row)) == first })
		if first {
			p.byKey(items[:cut], spare[:cut], k+1, cores)
			items, spare = items[cut:], spare[cut:]
		} else {
			p.byKey(items[cut:], spare[cut:], k+1, cores)
			items, spare = items[:cut], spare[:cut]
		}
	}
	p.byWord(items, spare, k, 0, cores)
}

// maxDepth is where strings that still tie are compared whole.
const maxDepth = 16

// byWord sorts items that are not NULL in key k, and tie in its words before depth.
func (p *permuter) byWord(items, spare []item, k, depth, cores int) {
	if len(items) < 2 {
		return
	}
	if depth == maxDepth || !fillWords(items, p.keys[k], depth, p.order[k].Descending) {
		slices.SortStableFunc(items, func(x, y item) int {
			return p.order[k:].Compare(p.keys[k:], int(x.row), p.keys[k:], int(y.row))
		})
		return
	}
	p.sortFilled(items, spare, k, depth, cores)
}

// parallelRows is the least that is worth a goroutine.
const parallelRows = 1 << 16

func (p *permuter) sortFilled(items, spare []item, k, depth, cores int) {
	if cores > 1 && len(items) >= parallelRows {
		pivot := medianWord(items)
		below := partition(items, spare, func(it item) bool { return it.word < pivot })
		above := below + partition(items[below:], spare, func(it item) bool { return it.word == pivot })
		var wg sync.WaitGroup
		wg.Go(func() { p.sortFilled(items[:below], spare[:below], k, depth, cores/2) })
		p.sortFilled(items[above:], spare[above:], k, depth, cores-cores/2)
		wg.Wait()
		p.untie(items[below:above], spare[below:above], k, depth, cores)
		return
	}
	sortWords(items, spare)
	if k == len(p.keys)-1 && p.keys[k].Layout < vector.Int128 {
		return
	}
	for lo, hi := 0, 1; lo < len(items); lo, hi = hi, hi+1 {
		for hi < len(items) && items[hi].word == items[lo].word {
			hi++
		}
		if hi-lo > 1 {
			p.untie(items[lo:hi], spare[lo:hi], k, depth, cores)
		}
	}
}

// untie sorts items that tie in their word at depth.
func (p *permuter) untie(items, spare []item, k, depth, cores int) {
	col := p.keys[k]
	if (col.Layout == vector.Int128 && depth == 0) || (col.Layout == vector.Bytes && len(col.Str(int(items[0].row))) > stringWord*(depth+1)) {
		p.byWord(items, spare, k, depth+1, cores)
	} else {
		p.byKey(items, spare, k+1, cores)
	}
}

func medianWord(items []item) uint64 {
	var sample [255]uint64
	for i := range sample {
		sample[i] = items[vector.Mix(0, uint64(i))%uint64(len(items))].word
	}
	slices.Sort(sample[:])
	return sample[len(sample)/2]
}

// partition moves the items for which first holds to the front, stably, and returns their number.
func partition(items, spare []item, first func(item) bool) int {
	var front, back int
	for _, it := range items {
		items[front], spare[back] = it, it
		step := 0
		if first(it) {
			step = 1
		}
		front, back = front+step, back+1-step
	}
	copy(items[front:], spare[:back])
	return front
}

// sortWords sorts by the highest digit in which the words differ, and then each bucket likewise.
func sortWords(items, spare []item) {
	if len(items) <= 32 {
		for i := 1; i < len(items); i++ {
			it, j := items[i], i
			for ; j > 0 && items[j-1].word > it.word; j-- {
				items[j] = items[j-1]
			}
			items[j] = it
		}
		return
	}
	lo := uint64(math.MaxUint64)
	hi := uint64(0)
	sorted := true
	for _, it := range items {
		sorted = sorted && it.word >= hi
		lo, hi = min(lo, it.word), max(hi, it.word)
	}
	if sorted {
		return
	}
	shift := uint(max(bits.Len64(hi-lo)-8, 0)) & 63
	var ends [256]int32
	for _, it := range items {
		ends[uint8((it.word-lo)>>shift)]++
	}
	var total int32
	for digit, count := range ends {
		ends[digit], total = total, total+count
	}
	for _, it := range items {
		digit := uint8((it.word - lo) >> shift)
		spare[ends[digit]] = it
		ends[digit]++
	}
	copy(items, spare)
	var start int32
	for _, end := range ends {
		if shift > 0 && end-start > 1 {
			sortWords(items[start:end], spare[start:end])
		}
		start = end
	}
}
