package join

import (
	"slices"
	"sort"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec/sorting"
	"vonk/internal/invariants"
)

// rangeIndex lets a range join skip most of its pairs. It serves a condition that holds only where
//
//	low(build row) <= ceiling(probe row)  and  high(build row) >= floor(probe row)
//
// which covers a point in an interval, either way round, and intervals that overlap. The rows of each key are
// sorted by low, so that the first test keeps a prefix of them. The running maximum of high ascends too, so
// that the second drops a prefix. What is between them still goes through the whole condition. For the point 6:
//
//	low       1  2  3  5  8     low <= 6 keeps the first four
//	high      2  7  4  6  9
//	maxHigh   2  7  7  7  9     maxHigh >= 6 drops the first; the condition then drops (3, 4)
type rangeIndex struct {
	low, maxHigh *vector.Vector // by position in the table's order
}

// rangeIndexRows is the fewest rows for each key, on average, that get an index. With fewer, testing them all is as fast
// as searching, and keeps their order. BenchmarkJoinProbe/range in run/exec times the search.
var rangeIndexRows = invariants.Threshold(64, 8)

// rangeCondition is the four expressions that rangeIndex describes.
type rangeCondition struct {
	low, high      plan.Expr // of the build side
	ceiling, floor plan.Expr // of the probe side
}

// rangeCondition returns false if the residual lacks either test.
func (s Spec) rangeCondition() (r rangeCondition, ok bool) {
	build, probe := s.Sides()
	for _, cond := range plan.Conjuncts(s.Residual) {
		call, ok := cond.(*plan.Call)
		if !ok || !call.Fn.Op.IsInequality() || !call.Args[0].DataType().Equal(call.Args[1].DataType()) {
			continue
		}
		less, greater := call.Args[0], call.Args[1]
		if call.Fn.Op == kernel.OpGreater || call.Fn.Op == kernel.OpGreaterOrEqual {
			less, greater = greater, less
		}
		switch {
		case isBoundOf(less, build) && isBoundOf(greater, probe):
			r.low, r.ceiling = less, greater
		case isBoundOf(greater, build) && isBoundOf(less, probe):
			r.high, r.floor = greater, less
		}
	}
	return r, r.low != nil && r.high != nil
}

// isBoundOf reports whether an expression is a plain value that depends on a row of one side, and on nothing else.
func isBoundOf(e plan.Expr, side Side) bool {
	readsOnlySide := len(plan.Free(e)) > 0 && plan.SetOf(side.Columns).Covers(e)
	return readsOnlySide && !plan.IsVolatile(e) && !e.DataType().IsNested()
}

// indexRanges sorts the rows of each key and gives the table a rangeIndex, if that is possible and worth it.
func (t *Table) indexRanges(ctx *kernel.Context, spec Spec, rows *vector.Batch) {
	keyCount := len(t.starts) - 1
	if spec.Residual == nil || t.starts == nil || t.keys.Len < rangeIndexRows*keyCount {
		return
	}
	cond, ok := spec.rangeCondition()
	if !ok {
		return
	}
	order := t.rowsAt(nil, vector.Sequence(nil, 0, t.keys.Len))
	side, _ := spec.Sides()
	ends, err := eval.Compile([]plan.Expr{cond.low, cond.high}, side.Columns).Eval(ctx, rows.Select(nil, order))
	if err != nil {
		return // The rest of the condition may guard against this failure. If not, the probe will report it.
	}
	low, high := ends[0], ends[1]

	ids := make([]int32, len(order)) // the number of the key at each position
	for id := range keyCount {
		for at := t.starts[id]; at < t.starts[id+1]; at++ {
			ids[at] = int32(id)
		}
	}
	byKeyAndLow := []*vector.Vector{vector.Of(types.Int, ids), low.Flat(nil)}
	sorted := make(sorting.Order, len(byKeyAndLow)).Permutation(byKeyAndLow, len(order), 1)

	highest := slices.Clone(sorted) // where each running maximum is
	for at := 1; at < len(highest); at++ {
		if ids[at] == ids[at-1] && vector.Compare(high, int(highest[at-1]), high, int(highest[at])) > 0 {
			highest[at] = highest[at-1]
		}
	}
	t.order = vector.Gather(nil, order, sorted)
	t.ranges = &rangeIndex{low: low.Select(nil, sorted).Flat(nil), maxHigh: high.Select(nil, highest).Flat(nil)}
}

// narrowByRange shrinks the positions at which each probe row may have a match.
func (p *prober) narrowByRange(batch *vector.Batch, c candidates) {
	if p.rangeLimits == nil {
		cond, _ := p.rangeCondition()
		_, side := p.Sides()
		p.rangeLimits = eval.Compile([]plan.Expr{cond.ceiling, cond.floor}, side.Columns)
	}
	limits, err := p.rangeLimits.Eval(p.task.Context, batch.Select(p.task.Arena, c.rows))
	if err != nil {
		return // as in indexRanges
	}
	ceiling, floor := limits[0], limits[1]
	low, maxHigh := p.table.ranges.low, p.table.ranges.maxHigh

	for i := range c.rows {
		first := int(c.from[i])
		kept := sort.Search(int(c.to[i])-first, func(k int) bool {
			return low.IsNull(first+k) || vector.Compare(low, first+k, ceiling, i) > 0
		})
		dropped := sort.Search(kept, func(k int) bool { return vector.Compare(maxHigh, first+k, floor, i) >= 0 })
		c.from[i], c.to[i] = int32(first+dropped), int32(first+kept)
	}
}
