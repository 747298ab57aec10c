package scan

import (
	"cmp"
	"slices"
	"time"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec/join"
)

// predicate is the conditions on one set of columns, or a join's filter.
type predicate struct {
	columns []int
	program *eval.Program // the condition, or the join's key
	join    *keyFilter    // nil for a condition
	mayFail bool          // it runs after all that came before it in the query, which may be what guards it

	// What it did lately:
	spent         time.Duration
	rows, dropped int

	pausedFor int // intervals in which a join's filter is skipped
}

// predicates returns the join filters, the conditions that cannot fail, and then the others in the query's order.
func (s Spec) predicates() []*predicate {
	var predicates []*predicate
	for _, filter := range s.Joins {
		p := s.compile(filter.Key)
		p.join = &keyFilter{Filter: filter.Filter}
		predicates = append(predicates, p)
	}
	for _, group := range groupByColumns(slices.DeleteFunc(slices.Clone(s.Conditions), plan.MayFail)) {
		predicates = append(predicates, s.compile(plan.And(group...)))
	}
	for _, cond := range s.Conditions {
		if plan.MayFail(cond) {
			predicates = append(predicates, s.compile(cond))
		}
	}
	return predicates
}

func (s Spec) compile(e plan.Expr) *predicate {
	used := plan.Free(e)
	p := &predicate{program: eval.Compile([]plan.Expr{e}, used), mayFail: plan.MayFail(e)}
	for _, col := range used {
		p.columns = append(p.columns, slices.IndexFunc(s.Columns, func(c *plan.Column) bool { return c.ID == col.ID }))
	}
	return p
}

// groupByColumns puts conditions together that read exactly the same columns.
func groupByColumns(conditions []plan.Expr) (groups [][]plan.Expr) {
	for _, cond := range conditions {
		used := plan.Free(cond)
		i := slices.IndexFunc(groups, func(group []plan.Expr) bool {
			return len(plan.Free(group[0])) == len(used) && plan.SetOf(used).Covers(group[0])
		})
		if i < 0 {
			groups = append(groups, []plan.Expr{cond})
		} else {
			groups[i] = append(groups[i], cond)
		}
	}
	return groups
}

// comparePredicates puts the cheapest for each dropped row first. Those that may fail stay last, in their order.
func comparePredicates(x, y *predicate) int {
	switch {
	case x.mayFail && y.mayFail:
		return 0
	case x.mayFail:
		return 1
	case y.mayFail:
		return -1
	}
	return cmp.Compare(x.timePerDroppedRow(), y.timePerDroppedRow())
}

func (p *predicate) timePerDroppedRow() float64 {
	const almostNone = 1e-3 // so that predicates that drop nothing still compare by their time
	return float64(p.spent) / (float64(p.dropped) + almostNone)
}

const (
	// A join's filter is paused unless it drops one in this many rows. The join drops so few just as cheaply.
	rowsPerDrop = 4
	// It is tried again after this many intervals, since the data may change.
	pauseIntervals = 4
)

// startInterval pauses or resumes a join's filter, and halves the weight of what was measured so far.
func (p *predicate) startInterval() {
	if p.pausedFor > 0 {
		p.pausedFor--
	} else if p.join != nil && rowsPerDrop*p.dropped < p.rows {
		p.pausedFor = pauseIntervals
	}
	p.spent /= 2
	p.rows /= 2
	p.dropped /= 2
}

// keyFilter is one task's use of a join's filter.
type keyFilter struct {
	*join.Filter
	dictionary *vector.Vector
	rowsSeen   int     // with that dictionary
	passes     []uint8 // 1 for each of its entries that the filter passes; empty until computed
}

// selectKeys returns the rows that pass. Once a stable dictionary has served as many rows as it has entries, each entry
// is tested once, which at most doubles the work so far.
func (f *keyFilter) selectKeys(a *vector.Arena, key *vector.Vector) []int32 {
	if key.Index == nil || !key.Base.Stable {
		return f.Select(a, key)
	}
	if key.Base != f.dictionary {
		f.dictionary = key.Base
		f.passes = f.passes[:0]
		f.rowsSeen = 0
	}
	f.rowsSeen += key.Len
	if f.rowsSeen < key.Base.Len {
		return f.Select(a, key)
	}
	if len(f.passes) == 0 {
		f.passes = append(f.passes, make([]uint8, key.Base.Len)...)
		for _, entry := range f.Select(a, key.Base) {
			f.passes[entry] = 1
		}
	}

	rows := vector.Alloc[int32](a, key.Len)
	passes := f.passes
	n := 0
	for row, entry := range key.Index {
		rows[n] = int32(row)
		n += int(passes[entry])
	}
	return rows[:n]
}
