package collection

import (
	"cmp"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// insertionSortLength is the longest array that Java sorts by insertion. The same steps give the same order even
// by a comparator that contradicts itself, as one does that calls NULL equal to everything.
const insertionSortLength = 31

// sortBy sorts all the arrays at once, so that one call of the comparator advances each of them.
// Runs are sorted by insertion and then merged, and each step of either asks one question:
//
//	          [3, 1, 2]  [5, 4]
//	call 1    1 < 3?     4 < 5?
//	call 2    2 < 1?     done
//	calls 3+  where 2 goes in [1, 3]
func sortBy(ctx *kernel.Context, u *Unnested, compare kernel.Lambda) ([]int32, error) {
	order := vector.Sequence(ctx.Arena, 0, len(u.Owners))
	next := vector.Sequence(ctx.Arena, 0, len(u.Owners))
	defer onHeap(ctx)()
	// before says for each of n pairs of positions whether the element at the first sorts before the other.
	before := func(n int, pair func(i int) (int, int)) ([]bool, error) {
		firsts := make([]int32, n)
		seconds := make([]int32, n)
		owners := make([]int32, n)
		out := make([]bool, n)
		for i := range n {
			x, y := pair(i)
			firsts[i] = order[x]
			seconds[i] = order[y]
			owners[i] = u.Owners[x]
		}
		signs, err := compare(ctx, []*vector.Vector{u.Children[0].Select(nil, firsts), u.Children[0].Select(nil, seconds)}, owners)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if hasNull(signs, 0, n) {
			return nil, sparkerr.Spark.New("COMPARATOR_RETURNS_NULL",
				"The comparator of `array_sort` returned NULL. It must return a negative number, 0 or a positive number.")
		}
		for i := range out {
			out[i] = vector.At[int32](signs, i) < 0
		}
		return out, nil
	}

	var runs []run
	for _, span := range u.Spans {
		for lo, hi := span.Bounds(); lo+1 < hi; lo += insertionSortLength {
			runs = append(runs, run{start: lo, end: min(lo+insertionSortLength, hi), next: lo + 1, lo: lo, hi: lo + 1})
		}
	}
	for len(runs) > 0 {
		answers, err := before(len(runs), func(i int) (int, int) { return runs[i].next, runs[i].probe() })
		if err != nil {
			return nil, err
		}
		for i := range runs {
			runs[i].advance(order, answers[i])
		}
		runs = slices.DeleteFunc(runs, func(r run) bool { return r.next == r.end })
	}

	copy(next, order)
	for width := insertionSortLength; ; width *= 2 {
		var merges []merge
		for _, span := range u.Spans {
			for lo, hi := span.Bounds(); lo+width < hi; lo += 2 * width {
				merges = append(merges, merge{left: lo, leftEnd: lo + width, right: lo + width, rightEnd: min(lo+2*width, hi), to: lo})
			}
		}
		if len(merges) == 0 {
			return order, nil
		}
		for len(merges) > 0 {
			answers, err := before(len(merges), func(i int) (int, int) { return merges[i].right, merges[i].left })
			if err != nil {
				return nil, err
			}
			merges = advance(merges, answers, order, next)
		}
		copy(order, next)
	}
}

// run is some elements that are sorted up to next. It first follows them for as long as they ascend, or
// strictly descend, and then inserts each of the rest where halving lo to hi puts it.
type run struct {
	start, end, next, lo, hi int
	descends, inserts        bool
}

func (r *run) probe() int {
	if r.inserts {
		return (r.lo + r.hi) / 2
	}
	return r.next - 1
}

// advance takes whether the next element sorts before the one probed.
func (r *run) advance(order []int32, before bool) {
	switch {
	case !r.inserts:
		if r.next == r.start+1 {
			r.descends = before
		}
		r.inserts = before != r.descends
		if !r.inserts {
			r.next++
		}
		if r.descends && (r.inserts || r.next == r.end) {
			slices.Reverse(order[r.start:r.next])
		}
		r.hi = r.next
		return
	case before:
		r.hi = r.probe()
	default:
		r.lo = r.probe() + 1
	}

	if r.lo == r.hi {
		element := order[r.next]
		copy(order[r.lo+1:], order[r.lo:r.next])
		order[r.lo] = element
		r.next++
		r.lo, r.hi = r.start, r.next
	}
}

// merge is two neighbouring sorted runs on their way to becoming one, which is filled up to to.
type merge struct{ left, leftEnd, right, rightEnd, to int }

// advance moves one element in each merge, and returns those that have more to compare.
func advance(merges []merge, rightFirst []bool, from, to []int32) []merge {
	open := merges[:0]
	for i, m := range merges {
		head := &m.left
		if rightFirst[i] {
			head = &m.right
		}
		to[m.to] = from[*head]
		*head++
		m.to++
		if m.left < m.leftEnd && m.right < m.rightEnd {
			open = append(open, m)
		} else {
			copy(to[m.to:], from[m.left:m.leftEnd])
			copy(to[m.to:], from[m.right:m.rightEnd])
		}
	}
	return open
}
