package function

import (
	"errors"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// OrNull returns a call that gives NULL for the rows on which the given one, or an argument of it, fails.
func OrNull(call *plan.Call) *plan.Call {
	fn := *call.Fn
	fn.Name = "try(" + fn.Name + ")"
	fn.Op = kernel.OpNone
	fn.Properties = 0
	fn.Nullable = true
	fn.Total = true
	fn.FailureIsNull = true
	fn.Select = nil
	fn.New = func() kernel.Func {
		compute := call.Fn.New()
		return func(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Vector, error) {
			if out, err := compute(ctx, args, n); err == nil {
				return out, nil
			}
			out := vector.New(ctx.Arena, fn.Type, n)
			oneRow := make([]*vector.Vector, len(args))
			for row := range n {
				for i, arg := range args {
					oneRow[i] = arg.Slice(ctx.Arena, row, row+1)
				}
				value, err := compute(ctx, oneRow, 1)
				if _, isRowError := errors.AsType[*sparkerr.Error](err); isRowError {
					out.AppendNull()
				} else if err != nil {
					return nil, err
				} else {
					out.AppendRow(value, 0)
				}
			}
			return out, nil
		}
	}
	return &plan.Call{Fn: &fn, Args: call.Args}
}
