package window

import (
	"errors"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
)

const (
	// narrowFrame is the mean width up to which each frame is simply aggregated on its own. That adds floating-point
	// numbers in Spark's order, and costs less than a tree. BenchmarkWindow/narrow_frames and /wide_frames in run/exec check it.
	narrowFrame = 48
	// A block counts as at least BatchSize/minFramesDivisor frames, since a few wide frames are not worth a tree either.
	minFramesDivisor = 16
)

// aggregator computes an aggregate over frames, and chooses how for each block:
//
//	sums and counts, and running extremes   one typed state that slides along; see slider
//	narrow frames                           a group for each frame
//	frames that only grow                   one accumulator that slides along
//	the rest                                a segment tree of partial states
type aggregator struct {
	call
	chunk          *chunk
	fn             *kernel.Aggregate
	typed, growing *slider
	levels         []*reader // the rows, and above them the tree
}

func aggregate(c *chunk, call call) function {
	a := &aggregator{call: call, chunk: c, fn: call.Aggregate.Fn, levels: []*reader{c.reader()}}
	grows := call.Frame.Start.Kind == plan.UnboundedPreceding
	if state := typedState(call, grows); state != nil {
		a.typed = newSlider(c, state)
	}
	if grows {
		a.growing = newSlider(c, &growingFrame{aggregator: a})
	}
	f := newFramer(c, call)
	return func(b *block) (*vector.Vector, error) {
		all, err := f.frames(b)
		if err != nil {
			return nil, err
		}
		frames, index := distinctFrames(c.task.Arena, all)
		values, err := a.resultsOf(frames)
		if err != nil || values.Len == b.Len {
			return values, err
		}
		return values.Select(c.task.Arena, index), nil
	}
}

// distinctFrames drops each frame that is the same as the one before, and says where each is now.
func distinctFrames(a *vector.Arena, all ranges) (ranges, []int32) {
	frames := newRanges(a, len(all.lo))
	index := vector.Alloc[int32](a, len(all.lo))
	n := 0
	for row, lo := range all.lo {
		if n == 0 || lo != frames.lo[n-1] || all.hi[row] != frames.hi[n-1] {
			frames.lo[n], frames.hi[n] = lo, all.hi[row]
			n++
		}
		index[row] = int32(n - 1)
	}
	return ranges{frames.lo[:n], frames.hi[:n]}, index
}

// resultsOf returns the aggregate of each frame.
func (a *aggregator) resultsOf(frames ranges) (*vector.Vector, error) {
	if a.typed != nil {
		values, err := a.typed.resultsOf(frames, a.Type)
		if !errors.Is(err, errOverflow) {
			return values, err
		}
		a.typed = nil // The function itself knows whether to fail or to wrap around.
	}

	var rows int64
	for i, lo := range frames.lo {
		rows += frames.hi[i] - lo
	}
	narrow := rows <= narrowFrame*int64(max(len(frames.lo), a.chunk.task.BatchSize/minFramesDivisor))
	if !narrow && a.growing != nil {
		return a.growing.resultsOf(frames, a.Type)
	}

	groups := a.fn.New()
	groups.Grow(len(frames.lo))
	var err error
	if narrow || a.fn.Holistic {
		err = a.addRanges(groups, 0, frames)
	} else {
		err = a.addFromTree(groups, 0, frames)
	}
	if err != nil {
		return nil, err
	}
	return groups.Result(a.chunk.task.Context, 0, len(frames.lo))
}

// addRanges adds the positions of a level in each range to the group of the range's number.
func (a *aggregator) addRanges(groups kernel.Accumulator, height int, spans ranges) error {
	t := a.chunk.task
	r := a.levels[height]
	numbers := vector.Alloc[int32](t.Arena, t.BatchSize)[:0]
	rows := vector.Alloc[int32](t.Arena, t.BatchSize)[:0]
	flush := func() error {
		if len(rows) == 0 {
			return nil
		}
		err := t.Scoped(func() error {
			if height > 0 {
				return groups.Merge(t.Context, numbers, r.batch.Select(t.Arena, rows).Cols)
			}
			return groups.Update(t.Context, numbers, a.arguments(r.batch).Select(t.Arena, rows).Cols)
		})
		numbers, rows = numbers[:0], rows[:0]
		if err != nil {
			return err
		}
		return a.requireMemory(groups)
	}

	// Batch by batch, so that none is read twice.
	end := int(slices.Max(spans.hi))
	for pos := int(slices.Min(spans.lo)); pos < end; pos = r.hi {
		if err := r.seek(pos); err != nil {
			return err
		}
		for group, lo := range spans.lo {
			for row := max(int(lo), r.lo); row < min(int(spans.hi[group]), r.hi); row++ {
				numbers = append(numbers, int32(group))
				rows = append(rows, int32(row-r.lo))
				if len(rows) == t.BatchSize {
					if err := flush(); err != nil {
						return err
					}
				}
			}
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return nil
}

func (a *aggregator) arguments(stored *vector.Batch) *vector.Batch {
	args := &vector.Batch{Len: stored.Len, Cols: make([]*vector.Vector, len(a.args))}
	for i, col := range a.args {
		args.Cols[i] = stored.Cols[col]
	}
	return args
}

// requireMemory fails if the states of a function that keeps its rows outgrow all memory.
func (a *aggregator) requireMemory(groups kernel.Accumulator) error {
	if !a.fn.Holistic {
		return nil
	}
	return a.chunk.memory.Require(a.chunk.held+groups.Size(), "Computing "+a.fn.Name+" over a window")
}

// growingFrame is any aggregate as the state of a frame that only grows.
type growingFrame struct {
	*aggregator
	group kernel.Accumulator
}

func (s *growingFrame) reset() {
	s.group = s.fn.New()
	s.group.Grow(1)
}

func (s *growingFrame) add(stored *vector.Batch, lo, hi int) error {
	t := s.chunk.task
	defer t.Arena.Release(t.Arena.Mark())
	args := s.arguments(stored).Slice(t.Arena, lo, hi)
	if err := s.group.Update(t.Context, vector.Zeroed[int32](t.Arena, args.Len), args.Cols); err != nil {
		return err
	}
	return s.requireMemory(s.group)
}

func (s *growingFrame) appendTo(out *vector.Vector) error {
	value, err := s.group.Result(s.chunk.task.Context, 0, 1)
	if err != nil {
		return err
	}
	out.AppendRow(value, 0)
	return nil
}
