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
)

// band spares a range join most of its pairs. It serves a condition that holds only where
//
//	low(built) <= ceiling(probing)  and  high(built) >= floor(probing)
//
// which covers a point in an interval, either way round, and intervals that overlap. The rows of each key are
// sorted by low, so that the first test keeps a prefix of them. The running maximum of high ascends too, so
// that the second drops a prefix. What is between them still goes through the whole condition.
type band struct {
	low, reach *vector.Vector // by position in the table's order
}

// With fewer rows to a key, testing them all is as fast as searching, and keeps their order.
const bandRows = 64

// bounds returns low and high, and then ceiling and floor, or nil if the condition lacks either test.
func (s Spec) bounds() (built, probing []plan.Expr) {
	buildSide, probeSide := s.Sides()
	over := func(e plan.Expr, side Side) bool {
		return len(plan.Free(e)) > 0 && plan.SetOf(side.Columns).Covers(e) && !plan.IsVolatile(e) && !e.DataType().IsNested()
	}
	built, probing = make([]plan.Expr, 2), make([]plan.Expr, 2)
	for _, cond := range plan.Conjuncts(s.Residual) {
		call, ok := cond.(*plan.Call)
		if !ok || !call.Fn.Op.IsInequality() {
			continue
		}
		less, greater := call.Args[0], call.Args[1]
		if call.Fn.Op == kernel.OpGreater || call.Fn.Op == kernel.OpGreaterOrEqual {
			less, greater = greater, less
		}
		switch {
		case !less.DataType().Equal(greater.DataType()):
		case over(less, buildSide) && over(greater, probeSide):
			built[0], probing[0] = less, greater
		case over(greater, buildSide) && over(less, probeSide):
			built[1], probing[1] = greater, less
		}
	}
	if slices.Contains(built, nil) {
		return nil, nil
	}
	return built, probing
}

// arrange sorts the rows of each key, and gives the table a band, if that is possible and pays.
func (t *Table) arrange(ctx *kernel.Context, spec Spec, rows *vector.Batch) {
	if spec.Residual == nil || t.starts == nil || t.keys.Len < bandRows*(len(t.starts)-1) {
		return
	}
	exprs, _ := spec.bounds()
	if exprs == nil {
		return
	}
	order := t.rowsAt(nil, vector.Sequence(nil, 0, t.keys.Len))
	side, _ := spec.Sides()
	ends, err := eval.Compile(exprs, side.Columns).Eval(ctx, rows.Select(nil, order))
	if err != nil {
		return // The condition may guard against the failure, and if not, meets it itself.
	}
	keys := make([]int32, len(order))
	for id := range len(t.starts) - 1 {
		for at := t.starts[id]; at < t.starts[id+1]; at++ {
			keys[at] = int32(id)
		}
	}
	sorted := sorting.Order{{}, {}}.Permutation([]*vector.Vector{vector.Of(types.Int, keys), ends[0].Flat(nil)}, len(order), 1)
	highest := slices.Clone(sorted)
	for at := 1; at < len(highest); at++ {
		if keys[at] == keys[at-1] && vector.Compare(ends[1], int(highest[at-1]), ends[1], int(highest[at])) > 0 {
			highest[at] = highest[at-1]
		}
	}
	t.order = vector.Gather(nil, order, sorted)
	t.band = &band{ends[0].Select(nil, sorted).Flat(nil), ends[1].Select(nil, highest).Flat(nil)}
}

// candidates returns, for some probing rows and the numbers of their keys, the positions in the table's
// order from which and up to which they may have a match.
func (p *prober) candidates(batch *vector.Batch, rows, ids []int32) (from, to []int32) {
	a, b := p.task.Arena, p.table.band
	from = vector.Gather(a, p.table.starts, ids)
	to = vector.Gather(a, p.table.starts[1:], ids)
	if b == nil {
		return from, to
	}
	if p.limits == nil {
		_, exprs := p.bounds()
		_, side := p.Sides()
		p.limits = eval.Compile(exprs, side.Columns)
	}
	limits, err := p.limits.Eval(p.task.Context, batch.Select(a, rows))
	if err != nil {
		return from, to // as in arrange
	}
	for i := range rows {
		lo := int(from[i])
		n := sort.Search(int(to[i])-lo, func(k int) bool { return b.low.IsNull(lo+k) || vector.Compare(b.low, lo+k, limits[0], i) > 0 })
		skipped := sort.Search(n, func(k int) bool { return vector.Compare(b.reach, lo+k, limits[1], i) >= 0 })
		from[i], to[i] = int32(lo+skipped), int32(lo+n)
	}
	return from, to
}
