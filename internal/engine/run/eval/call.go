package eval

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

func (c *compiler) defineCall(n *node, call *plan.Call, operands []*node) {
	fn := call.Fn
	if !isPure(fn) {
		n.column = several
		c.impure = true
	}
	if fn.HigherOrder != nil {
		n.compute = c.higherOrder(call, operands)
		return
	}

	args := allArguments(operands)
	mayIgnoreArgument := (fn.Strict && len(operands) > 1) || fn.Reads != nil || fn.FailureIsNull
	if isPure(fn) && mayIgnoreArgument {
		args = neededArguments(call, operands)
	}
	n.compute = apply(fn.New(), args, isPure(fn))
	if fn.Select != nil {
		n.filter = func(f *frame) ([]int32, error) { return f.selectRows(n, call, operands) }
	}
}

// selectRows returns the rows for which a call is true, through its function's Select.
func (f *frame) selectRows(n *node, call *plan.Call, operands []*node) ([]int32, error) {
	args, err := f.evalAll(operands)
	if err == nil {
		return call.Fn.Select(f.ctx, args, f.n)
	}
	if plan.Any(call, needsQuery) {
		return nil, err
	}
	value, err := n.compute(f) // The row that failed may not need that argument.
	if err != nil {
		return nil, err
	}
	return value.TrueRows(f.ctx.Arena), nil
}

func apply(fn kernel.Func, evaluate arguments, pure bool) func(*frame) (*vector.Vector, error) {
	return func(f *frame) (*vector.Vector, error) {
		args, err := evaluate(f)
		if err != nil {
			return nil, err
		}
		return f.call(fn, args, pure)
	}
}

// call runs a kernel, and a pure one just once if all its arguments are constants.
func (f *frame) call(fn kernel.Func, args []*vector.Vector, pure bool) (*vector.Vector, error) {
	if !pure || slices.ContainsFunc(args, func(arg *vector.Vector) bool { return !arg.IsConst() }) {
		return fn(f.ctx, args, f.n)
	}
	for i, arg := range args {
		args[i] = arg.Repeat(nil, 0, 1)
	}
	value, err := fn(f.ctx, args, 1)
	if err != nil {
		return nil, err
	}
	return value.Repeat(f.ctx.Arena, 0, f.n), nil
}

// compiledLambda is a lambda argument of a higher-order function.
type compiledLambda struct {
	body       *node
	paramSlots []int
	resultType *types.Type
}

func (c *compiler) higherOrder(call *plan.Call, operands []*node) func(*frame) (*vector.Vector, error) {
	var values []*node // the other arguments, which come before the lambdas
	var lambdas []compiledLambda
	for i, arg := range call.Args {
		lambda, ok := arg.(*plan.Lambda)
		if !ok {
			values = append(values, operands[i])
			continue
		}
		slots := lists.Map(lambda.Params, func(param *plan.Column) int { return c.columns[param.ID].slot })
		lambdas = append(lambdas, compiledLambda{body: operands[i], paramSlots: slots, resultType: lambda.DataType()})
	}

	evaluate := neededArguments(call, values)
	return func(f *frame) (*vector.Vector, error) {
		args, err := evaluate(f)
		if err != nil {
			return nil, err
		}
		return call.Fn.HigherOrder(f.ctx, args, lists.Map(lambdas, f.bindLambda), f.n)
	}
}

// bindLambda returns a lambda whose body reads its other columns from this frame.
func (f *frame) bindLambda(lambda compiledLambda) kernel.Lambda {
	return func(_ *kernel.Context, params []*vector.Vector, outer []int32) (*vector.Vector, error) {
		if len(outer) == 0 {
			return vector.New(nil, lambda.resultType, 0), nil
		}
		inner := f.sub(outer)
		for i, slot := range lambda.paramSlots {
			inner.values[slot] = params[i]
		}
		return inner.eval(lambda.body)
	}
}
