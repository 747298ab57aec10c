// Package sorting orders rows. Every sort is stable.
//
// Rows are sorted a key at a time. A key is turned into words that order as it does, the words are
// sorted by radix, and only rows that tie go on to the next word: of a string, or of the next key.
//
//	row   key            first word    second word   place
//	0     "bananas"      "bananas" 7                 1
//	1     "bananas!!"    "bananas" 8   "!!" 2        3
//	2     "apple"        "apple" 5                   0
//	3     "bananas!"     "bananas" 8   "!" 1         2
//
// What does not fit in memory is written as sorted runs, and merged a batch at a time.
package sorting

import (
	"slices"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/invariants"
	"vonk/internal/panics"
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
		return Directed(key, order, x[k].IsNull(i) || y[k].IsNull(j))
	}
	return 0
}

// Directed turns the result of vector.Compare for two values into their order under a sort key.
func Directed(key plan.SortKey, order int, eitherIsNull bool) int {
	reversed := key.Descending
	if eitherIsNull {
		reversed = !key.NullsFirst
	}
	if reversed {
		return -order
	}
	return order
}

// item is a row and the word by which it is being sorted.
type item struct {
	word uint64
	row  int32
}

// permutationBytes is what sorting takes for each row: two items, and its place in the result.
const permutationBytes = 2*16 + 4

// Permutation returns the n rows of flat keys in order. It uses up to cores goroutines.
func (o Order) Permutation(keys []*vector.Vector, n, cores int) []int32 {
	items := make([]item, 2*n)
	for row := range n {
		items[row].row = int32(row)
	}
	p := &permuter{order: o, keys: keys}
	p.byKey(items[:n], items[n:], 0, cores)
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
		nullsFirst := p.order[k].NullsFirst
		cut := partition(items, spare, func(it item) bool { return col.Nulls.Get(int(it.row)) == nullsFirst })
		if nullsFirst {
			p.byKey(items[:cut], spare[:cut], k+1, cores)
			items, spare = items[cut:], spare[cut:]
		} else {
			p.byKey(items[cut:], spare[cut:], k+1, cores)
			items, spare = items[:cut], spare[:cut]
		}
	}
	p.byWord(items, spare, k, 0, cores)
}

// maxDepth is the number of words after which strings that still tie are compared whole. It bounds the recursion.
// At least two are needed, for a wide decimal.
var maxDepth = invariants.Threshold(16, 2)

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
	p.byFilledWord(items, spare, k, depth, cores)
}

// parallelRows is the fewest rows that are worth a goroutine. BenchmarkSort/parallel in run/exec checks it.
var parallelRows = invariants.Threshold(1<<16, 8)

// byFilledWord is byWord for items whose words are filled.
func (p *permuter) byFilledWord(items, spare []item, k, depth, cores int) {
	if cores > 1 && len(items) >= parallelRows {
		p.inParallel(items, spare, k, depth, cores)
		return
	}
	sortWords(items, spare)
	if isLastWord := k == len(p.keys)-1 && !hasSeveralWords(p.keys[k]); isLastWord {
		return
	}
	for lo, hi := 0, 1; lo < len(items); lo, hi = hi, hi+1 {
		for hi < len(items) && items[hi].word == items[lo].word {
			hi++
		}
		if hi-lo > 1 {
			p.breakTies(items[lo:hi], spare[lo:hi], k, depth, cores)
		}
	}
}

// inParallel divides the items around a median word, and sorts the two sides at the same time.
func (p *permuter) inParallel(items, spare []item, k, depth, cores int) {
	pivot := medianWord(items)
	below := partition(items, spare, func(it item) bool { return it.word < pivot })
	above := below + partition(items[below:], spare, func(it item) bool { return it.word == pivot })

	lowerSorted := panics.Start(func() error {
		p.byFilledWord(items[:below], spare[:below], k, depth, cores/2)
		return nil
	})
	p.byFilledWord(items[above:], spare[above:], k, depth, cores-cores/2)
	if err := <-lowerSorted; err != nil {
		panic(err) // Here the task recovers it, so that it fails one query and not the server.
	}
	p.breakTies(items[below:above], spare[below:above], k, depth, cores)
}

// breakTies sorts items that tie in their word at depth.
func (p *permuter) breakTies(items, spare []item, k, depth, cores int) {
	col := p.keys[k]
	hasLowWord := col.Layout == vector.Int128 && depth == 0
	hasMoreBytes := col.Layout == vector.Bytes && len(col.Str(int(items[0].row))) > stringWord*(depth+1)
	if hasLowWord || hasMoreBytes {
		p.byWord(items, spare, k, depth+1, cores)
	} else {
		p.byKey(items, spare, k+1, cores)
	}
}

// medianSample words give a median that is usually within a few percent of the middle.
const medianSample = 255

func medianWord(items []item) uint64 {
	var sample [medianSample]uint64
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
		// Storing to both sides and advancing one leaves no branch to mispredict.
		items[front] = it
		spare[back] = it
		step := 0
		if first(it) {
			step = 1
		}
		front += step
		back += 1 - step
	}
	copy(items[front:], spare[:back])
	return front
}
