package eval

import (
	"slices"

	"vonk/internal/engine/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/vector"
)

// maxRetries bounds how many strict calls around one failure try again, each of which repeats the work inside it.
const maxRetries = 3

// divisorFirst lists the operators of which Spark evaluates the right side first.
var divisorFirst = []string{"/", "div", "%", "pmod", "try_divide", "try_mod"}

// strict computes a call that is NULL where any argument is. Spark evaluates no argument after one that
// is NULL, so n + CAST(s AS INT) cannot fail in a row without n. Narrowing the rows for each argument
// would slow every call, so that happens only after an argument has failed.
func strict(call *plan.Call, fn kernel.Func, operands []*node) func(*frame) (*vector.Vector, error) {
	order := make([]int, len(operands))
	for i := range order {
		order[i] = i
	}
	if slices.Contains(divisorFirst, call.Fn.Name) {
		slices.Reverse(order)
	}
	var compute func(*frame) (*vector.Vector, error)
	compute = func(f *frame) (*vector.Vector, error) {
		args := make([]*vector.Vector, len(operands))
		for _, i := range order {
			var err error
			if args[i], err = f.eval(operands[i]); err == nil {
				continue
			}
			args[i] = nil
			nulls := vector.NullsOf(f.ctx.Arena, f.n, slices.DeleteFunc(args, func(arg *vector.Vector) bool { return arg == nil })...)
			if nulls == nil || f.retries == maxRetries || plan.Any(call, needsQuery) {
				return nil, err
			}
			return f.onlyIn(nulls.Unset(f.ctx.Arena, f.n), call, compute, err)
		}
		return f.call(fn, args, true)
	}
	return compute
}

// onlyIn computes a call for some rows, and gives NULL for the others. If they are all, it fails again.
func (f *frame) onlyIn(rows []int32, call *plan.Call, compute func(*frame) (*vector.Vector, error), failure error) (*vector.Vector, error) {
	if len(rows) == f.n {
		return nil, failure
	}
	var taken branches
	taken.add(vector.Const(call.Fn.Type, nil, f.n-len(rows)), vector.Complement(f.ctx.Arena, rows, f.n))
	if len(rows) > 0 {
		inner := f.sub(rows)
		inner.retries++
		value, err := compute(inner)
		if err != nil {
			return nil, err
		}
		taken.add(value, rows)
	}
	return taken.merge(f, call.Fn.Type), nil
}
