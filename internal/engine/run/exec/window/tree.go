package window

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// fanOut is how many positions of a level one state of the next stands for. A frame reads up to 14 at each
// level. BenchmarkWindow/wide_frames in run/exec checks it.
const fanOut = 8

// level names a level of a call's segment tree. Height 0 is the rows themselves.
type level struct {
	call   *plan.WindowCall
	height int
}

// addFromTree adds each range of a level to its group, in order: the positions before the first whole
// node of the level above, those nodes, and the positions after them. For the rows from 5 up to 150:
//
//	height 0   5..8                       144..150
//	height 1          1..8         16..18
//	height 2                 1..2
func (a *aggregator) addFromTree(groups kernel.Accumulator, height int, spans ranges) error {
	n := len(spans.lo)
	above := newRanges(a.chunk.task.Arena, n)  // the whole nodes in each range
	middle := newRanges(a.chunk.task.Arena, n) // the positions that they cover
	for i, lo := range spans.lo {
		above.lo[i] = (lo + fanOut - 1) / fanOut
		above.hi[i] = max(spans.hi[i]/fanOut, above.lo[i])
		middle.lo[i] = min(above.lo[i]*fanOut, spans.hi[i])
		middle.hi[i] = min(above.hi[i]*fanOut, spans.hi[i])
	}
	if slices.Equal(above.lo, above.hi) {
		return a.addRanges(groups, height, spans)
	}

	if height+1 == len(a.levels) {
		if err := a.buildLevel(); err != nil {
			return err
		}
	}
	for i := range n { // An empty range may have been rounded up past the end.
		above.hi[i] = min(above.hi[i], int64(a.levels[height+1].from.len()))
		above.lo[i] = min(above.lo[i], above.hi[i])
	}

	if err := a.addRanges(groups, height, ranges{spans.lo, middle.lo}); err != nil {
		return err
	}
	if err := a.addFromTree(groups, height+1, above); err != nil {
		return err
	}
	return a.addRanges(groups, height, ranges{middle.hi, spans.hi})
}

// buildLevel adds a level on top.
func (a *aggregator) buildLevel() error {
	t := a.chunk.task
	below := len(a.levels) - 1
	name := level{a.WindowCall, below + 1}
	if a.chunk.levels[name] == nil {
		a.chunk.levels[name] = &store{spool: exec.NewSpool(t, a.fn.State)}
	}
	states := a.chunk.levels[name]
	a.levels = append(a.levels, &reader{from: states})
	return t.Chunks(a.levels[below].from.len()/fanOut, func(lo, hi int) error {
		children := newRanges(t.Arena, hi-lo)
		for i := range children.lo {
			children.lo[i] = int64(lo+i) * fanOut
			children.hi[i] = int64(lo+i+1) * fanOut
		}
		nodes := a.fn.New()
		nodes.Grow(hi - lo)
		if err := a.addRanges(nodes, below, children); err != nil {
			return err
		}
		columns, err := nodes.State(t.Context, 0, hi-lo)
		if err != nil {
			return err
		}
		return states.append(&vector.Batch{Len: hi - lo, Cols: columns})
	})
}
