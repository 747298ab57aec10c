package eval

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
)

// maxRetries bounds how many calls around one failure try again, each of which repeats the work inside it.
const maxRetries = 3

// arguments evaluates the arguments of a call.
type arguments func(*frame) ([]*vector.Vector, error)

// allArguments evaluates every operand for every row.
func allArguments(operands []*node) arguments {
	return func(f *frame) ([]*vector.Vector, error) { return f.evalAll(operands) }
}

// neededArguments evaluates the arguments of a call, and ignores a failure in a row that does not need that argument.
// Spark never evaluates such an argument, so n + CAST(s AS INT) cannot fail in a row where n is NULL. Narrowing
// the rows for each argument would slow every call, so that happens only after one has failed.
func neededArguments(call *plan.Call, operands []*node) arguments {
	order := make([]int, len(operands))
	for i := range order {
		order[i] = i
	}
	if call.Fn.LastArgFirst {
		slices.Reverse(order)
	}
	return func(f *frame) ([]*vector.Vector, error) {
		args := make([]*vector.Vector, len(operands))
		for _, i := range order {
			value, err := f.eval(operands[i])
			if err != nil {
				value, err = f.retryArgument(call, args, i, operands[i], err)
			}
			if err != nil {
				return nil, err
			}
			args[i] = value
		}
		return args, nil
	}
}

// retryArgument evaluates argument i of a call again, without the rows whose failure does not count. If there are no
// such rows it returns failure, the error of the first try.
func (f *frame) retryArgument(call *plan.Call, args []*vector.Vector, i int, operand *node, failure error) (*vector.Vector, error) {
	arg := call.Args[i]
	switch {
	case !f.isDataError(failure) || plan.Any(arg, needsQuery):
		return nil, failure
	case call.Fn.FailureIsNull:
		return f.evalOrNull(operand, arg.DataType())
	case f.retries >= maxRetries:
		return nil, failure
	}
	rows := f.rowsReading(call.Fn, args, i)
	if len(rows) == f.n {
		return nil, failure
	}
	return f.evalOnly(rows, operand, arg.DataType())
}

// rowsReading returns the rows that read an argument, given those evaluated so far.
func (f *frame) rowsReading(fn *kernel.Scalar, args []*vector.Vector, arg int) []int32 {
	return slices.DeleteFunc(vector.Sequence(f.ctx.Arena, 0, f.n), func(row int32) bool {
		isNull := func(v *vector.Vector) bool { return v != nil && v.IsNull(int(row)) }
		if fn.Strict && slices.ContainsFunc(args, isNull) {
			return true
		}
		return fn.Reads != nil && !fn.Reads(args, arg, int(row))
	})
}

// evalOnly evaluates a node for some rows, and gives NULL for the others.
func (f *frame) evalOnly(rows []int32, n *node, t *types.Type) (*vector.Vector, error) {
	var taken branches
	taken.add(vector.Const(t, nil, f.n-len(rows)), vector.Complement(f.ctx.Arena, rows, f.n))
	if len(rows) > 0 {
		inner := f.sub(rows)
		inner.retries++
		value, err := inner.eval(n)
		if err != nil {
			return nil, err
		}
		taken.add(value, rows)
	}
	return taken.merge(f, t), nil
}

// evalOrNull evaluates a node row by row, and gives NULL where it fails.
func (f *frame) evalOrNull(n *node, t *types.Type) (*vector.Vector, error) {
	out := vector.New(f.ctx.Arena, t, f.n)
	if f.n == 1 { // the row has been tried
		out.AppendNull()
		return out, nil
	}
	for row := range int32(f.n) {
		switch value, err := f.sub([]int32{row}).eval(n); {
		case err == nil:
			out.AppendRow(value, 0)
		case f.isDataError(err):
			out.AppendNull()
		default:
			return nil, err
		}
	}
	return out, nil
}
