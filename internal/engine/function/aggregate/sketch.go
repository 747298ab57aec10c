package aggregate

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// Sketch is the summary of one group's values, of a bounded size.
type Sketch interface {
	// Add takes a value that is not NULL.
	Add(v *vector.Vector, row int) error
	// Merge takes what another's AppendState gave.
	Merge(state string) error
	AppendState(dst []byte) ([]byte, error)
	// Finish appends the result, and leaves the sketch as it was.
	Finish(out *vector.Vector) error
	// Size returns about how many bytes it holds.
	Size() int
}

// SketchCall returns the call of an aggregate that keeps a sketch of the first argument for each
// group. The parameters are what else its result depends on.
func SketchCall(c *function.Call, result *types.Type, nullable bool, start func() Sketch, parameters ...any) plan.Expr {
	c.Args = c.Args[:1]
	return call(c, kernel.Aggregate{
		Type:     result,
		Nullable: nullable,
		State:    []*types.Type{types.Binary},
		New:      func() kernel.Accumulator { return &sketches{result: result, start: start} },
	}, parameters...)
}

type sketches struct {
	result *types.Type
	start  func() Sketch
	all    []Sketch // nil until a group has a value
	bytes  int
}

func (s *sketches) Grow(groups int) { s.all = growTo(s.all, groups) }
func (s *sketches) Size() int64     { return int64(s.bytes + 16*cap(s.all)) }

// forEachValue calls f for the rows that are not NULL, and accounts for how the sketches grow.
func (s *sketches) forEachValue(
	ctx *kernel.Context, groups []int32, args []*vector.Vector, f func(Sketch, *vector.Vector, int) error,
) error {
	groups, args = dropNullRows(ctx, groups, args[0])
	for row := 0; row < len(groups); {
		group := groups[row]
		if s.all[group] == nil {
			s.all[group] = s.start()
		} else {
			s.bytes -= s.all[group].Size()
		}
		for ; row < len(groups) && groups[row] == group; row++ {
			if err := f(s.all[group], args[0], row); err != nil {
				return err
			}
		}
		s.bytes += s.all[group].Size()
	}
	return nil
}

func (s *sketches) Update(ctx *kernel.Context, groups []int32, args []*vector.Vector) error {
	return s.forEachValue(ctx, groups, args, Sketch.Add)
}

func (s *sketches) Merge(ctx *kernel.Context, groups []int32, states []*vector.Vector) error {
	return s.forEachValue(ctx, groups, states, func(into Sketch, v *vector.Vector, row int) error { return into.Merge(v.Str(row)) })
}

func (s *sketches) State(ctx *kernel.Context, lo, hi int) ([]*vector.Vector, error) {
	return singleState(function.FillText(ctx, types.Binary, nil, hi-lo, func(dst []byte, row int) ([]byte, error) {
		if s.all[lo+row] == nil {
			return nil, function.ErrNull
		}
		return s.all[lo+row].AppendState(dst)
	}))
}

func (s *sketches) Result(ctx *kernel.Context, lo, hi int) (*vector.Vector, error) {
	out := vector.New(ctx.Arena, s.result, hi-lo)
	for _, sketch := range s.all[lo:hi] {
		if sketch == nil {
			sketch = s.start()
		}
		if err := sketch.Finish(out); err != nil {
			return nil, err
		}
	}
	return out, nil
}
