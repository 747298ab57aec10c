package window

import (
	"errors"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// state is an aggregate of the rows of one frame.
type state interface {
	reset()
	add(stored *vector.Batch, lo, hi int) error
	appendTo(out *vector.Vector) error
}

// slider takes a state from frame to frame. If frames overlap and start at different rows, the state
// is an exactSum, from which rows can be removed. For the sum of 5 1 4 2 over the row and the one before:
//
//	frame    0..1   0..2   1..3    2..4
//	change   +5     +1     -5 +4   -1 +2
//	sum      5      6      5       6
type slider struct {
	state
	arena             *vector.Arena
	entering, leaving *reader
	lo, hi            int
}

func newSlider(c *chunk, s state) *slider {
	s.reset()
	return &slider{state: s, arena: c.task.Arena, entering: c.reader(), leaving: c.reader()}
}

func (s *slider) resultsOf(frames ranges, t *types.Type) (*vector.Vector, error) {
	out := vector.New(s.arena, t, len(frames.lo))
	for i := range frames.lo {
		lo, hi := int(frames.lo[i]), int(frames.hi[i])
		if sharesNoRow := lo >= s.hi && lo > s.lo; sharesNoRow {
			s.reset()
			s.lo, s.hi = lo, lo
		}
		for r := s.leaving; s.lo < lo; s.lo = min(lo, r.hi) {
			if err := r.seek(s.lo); err != nil {
				return nil, err
			}
			s.state.(*exactSum).remove(r.batch, s.lo-r.lo, min(lo, r.hi)-r.lo)
		}
		for r := s.entering; s.hi < hi; s.hi = min(hi, r.hi) {
			if err := r.seek(s.hi); err != nil {
				return nil, err
			}
			if err := s.add(r.batch, s.hi-r.lo, min(hi, r.hi)-r.lo); err != nil {
				return nil, err
			}
		}
		if err := s.appendTo(out); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// maxExactPrecision leaves a sum of decimals 10 digits of room, so that it cannot overflow.
const maxExactPrecision = decimal.MaxPrecision - 10

// typedState returns a specialized state for a call, or nil.
func typedState(call call, grows bool) state {
	if len(call.args) != 1 {
		return nil
	}
	op := call.Aggregate.Fn.Op
	col := call.args[0]
	t := call.Aggregate.Args[0].DataType()
	sumsExactly := t.IsIntegral() || (t.Kind == types.KindDecimal && t.Precision <= maxExactPrecision)
	sumsInDoubles := call.Type.Kind == types.KindDouble && (t.Kind == types.KindDouble || t.IsIntegral())
	switch {
	case op == kernel.OpCount:
		return &exactSum{col: col, onlyCounts: true}
	case op == kernel.OpSum && sumsExactly:
		return &exactSum{col: col}
	case !grows:
		return nil
	case (op == kernel.OpSum || op == kernel.OpAverage) && sumsInDoubles:
		return &floatSum{col: col, mean: op == kernel.OpAverage}
	case op == kernel.OpMin:
		return &extreme{col: col, better: -1, best: vector.New(nil, t, 1)}
	case op == kernel.OpMax:
		return &extreme{col: col, better: 1, best: vector.New(nil, t, 1)}
	}
	return nil
}

var errOverflow = errors.New("a sum does not fit its type")

// exactSum counts the values that are not NULL, and adds them up.
type exactSum struct {
	col        int
	onlyCounts bool
	count      int64
	sum        decimal.Int128
}

func (s *exactSum) reset() {
	s.count = 0
	s.sum = decimal.Int128{}
}

func (s *exactSum) total(v *vector.Vector, lo, hi int) (count int64, sum decimal.Int128) {
	for row := lo; row < hi; row++ {
		if v.Nulls.Get(row) {
			continue
		}
		count++
		switch {
		case s.onlyCounts:
		case v.Layout == vector.Int64:
			sum = sum.Add(decimal.FromInt64(vector.Values[int64](v)[row]))
		case v.Layout == vector.Int128:
			sum = sum.Add(v.Decimal(row))
		default:
			sum = sum.Add(decimal.FromInt64(v.Int(row)))
		}
	}
	return count, sum
}

func (s *exactSum) add(stored *vector.Batch, lo, hi int) error {
	count, sum := s.total(stored.Cols[s.col], lo, hi)
	s.count += count
	s.sum = s.sum.Add(sum)
	return nil
}

func (s *exactSum) remove(stored *vector.Batch, lo, hi int) {
	count, sum := s.total(stored.Cols[s.col], lo, hi)
	s.count -= count
	s.sum = s.sum.Sub(sum)
}

func (s *exactSum) appendTo(out *vector.Vector) error {
	switch {
	case s.onlyCounts:
		vector.Push(out, s.count)
	case s.count == 0:
		out.AppendNull()
	case out.Type.Kind == types.KindDecimal:
		out.AppendDecimal(s.sum)
	case s.sum.IsInt64():
		vector.Push(out, int64(s.sum.Lo))
	default:
		return errOverflow
	}
	return nil
}

// floatSum is a sum or a mean in doubles.
type floatSum struct {
	col        int
	mean       bool
	count, sum float64
}

func (s *floatSum) reset() { s.count, s.sum = 0, 0 }

func (s *floatSum) add(stored *vector.Batch, lo, hi int) error {
	v := stored.Cols[s.col]
	for row := lo; row < hi; row++ {
		if v.Nulls.Get(row) {
			continue
		}
		s.count++
		if v.Layout == vector.Float64 {
			s.sum += vector.Values[float64](v)[row]
		} else {
			s.sum += float64(v.Int(row))
		}
	}
	return nil
}

func (s *floatSum) appendTo(out *vector.Vector) error {
	switch {
	case s.count == 0:
		out.AppendNull()
	case s.mean:
		vector.Push(out, s.sum/s.count)
	default:
		vector.Push(out, s.sum)
	}
	return nil
}

// extreme is a minimum or a maximum.
type extreme struct {
	col    int
	better int            // what vector.Compare gives for a value that replaces the best
	best   *vector.Vector // no row or one
}

func (s *extreme) reset() { s.best.Reset() }

func (s *extreme) add(stored *vector.Batch, lo, hi int) error {
	v := stored.Cols[s.col]
	for row := lo; row < hi; row++ {
		if !v.Nulls.Get(row) && (s.best.Len == 0 || vector.Compare(v, row, s.best, 0) == s.better) {
			s.best.Reset()
			s.best.AppendRow(v, row)
		}
	}
	return nil
}

func (s *extreme) appendTo(out *vector.Vector) error {
	if s.best.Len == 0 {
		out.AppendNull()
	} else {
		out.AppendRow(s.best, 0)
	}
	return nil
}
