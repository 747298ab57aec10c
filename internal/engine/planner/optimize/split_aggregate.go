package optimize

import (
	"slices"
	"strconv"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
)

// canSplit reports whether a call may be computed in two aggregates, the first with more keys.
func canSplit(item plan.Item) bool {
	call := aggregateCall(item)
	return !call.Fn.Ordered && !call.Fn.Holistic && !plan.IsVolatile(call)
}

// splitCall returns a call that gives the state of an aggregate, as a struct, and one that merges
// such states into the original's column. It works for any function, and exactly, since partial and
// final aggregation already rely on the same two steps.
func splitCall(item plan.Item) (partial, final plan.Item) {
	call := aggregateCall(item)
	original := call.Fn
	fields := make([]types.Field, len(original.State))
	for i, t := range original.State {
		fields[i] = types.Field{Name: "s" + strconv.Itoa(i), Type: t, Nullable: true}
	}

	first := copyOf(original)
	first.Name = "state_" + original.Name
	first.Type = types.Struct(fields...)
	first.Nullable = false
	first.Op = kernel.OpNone
	first.Properties = original.Properties & kernel.SkipsNulls
	first.New = func() kernel.Accumulator { return stateProducer{original.New(), first.Type} }
	partial = plan.Define(item.Column.Name, &plan.AggregateCall{Fn: first, Args: call.Args, Filter: call.Filter})

	second := copyOf(original)
	second.Name = "merge_" + original.Name
	second.Op = kernel.OpNone
	second.Properties = 0
	second.New = func() kernel.Accumulator { return &stateMerger{Accumulator: original.New()} }
	return partial, plan.Item{Column: item.Column, Expr: &plan.AggregateCall{Fn: second, Args: []plan.Expr{partial.Column}}}
}

// stateProducer is an accumulator whose result is its state.
type stateProducer struct {
	kernel.Accumulator
	result *types.Type
}

func (a stateProducer) Result(ctx *kernel.Context, lo, hi int) (*vector.Vector, error) {
	states, err := a.State(ctx, lo, hi)
	if err != nil {
		return nil, err
	}
	return vector.StructOf(a.result, hi-lo, slices.Clone(states)), nil
}

// stateMerger is an accumulator whose argument is a state, and never NULL.
type stateMerger struct {
	kernel.Accumulator
	states []*vector.Vector
}

func (a *stateMerger) Update(ctx *kernel.Context, groups []int32, args []*vector.Vector) error {
	a.states = a.states[:0]
	for field := range args[0].Type.Fields {
		a.states = append(a.states, args[0].Field(ctx.Arena, field))
	}
	return a.Merge(ctx, groups, a.states)
}
