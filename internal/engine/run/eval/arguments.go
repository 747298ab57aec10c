package eval

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
)

// maxRetries bounds how many calls around one failure try again, each of which repeats the work inside it.
const maxRetries = 3

// arguments evaluates those of a call.
type arguments func(*frame) ([]*vector.Vector, error)

// each evaluates every operand for every row.
func each(operands []*node) arguments {
	return func(f *frame) ([]*vector.Vector, error) { return f.evalAll(operands) }
}

// sparing evaluates the arguments of a call, which does not fail for every one that does. Spark evaluates no
// argument that a row has no use for, so n + CAST(s AS INT) cannot fail in a row without n. Narrowing
// the rows for each argument would slow every call, so that happens only after one has failed.
func sparing(call *plan.Call, operands []*node) arguments {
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
			switch {
			case err == nil:
			case !f.isRowsFault(err) || plan.Any(call.Args[i], needsQuery):
			case call.Fn.FailureIsNull:
				value, err = f.orNull(operands[i], call.Args[i])
			case f.retries < maxRetries:
				if rows := f.readers(call.Fn, args, i); len(rows) < f.n {
					value, err = f.onlyIn(rows, operands[i], call.Args[i])
				}
			}
			if err != nil {
				return nil, err
			}
			args[i] = value
		}
		return args, nil
	}
}

// readers returns the rows that read an argument, given those evaluated so far.
func (f *frame) readers(fn *kernel.Scalar, args []*vector.Vector, arg int) []int32 {
	return slices.DeleteFunc(vector.Sequence(f.ctx.Arena, 0, f.n), func(row int32) bool {
		isNull := func(v *vector.Vector) bool { return v != nil && v.IsNull(int(row)) }
		return (fn.Strict && slices.ContainsFunc(args, isNull)) || (fn.Reads != nil && !fn.Reads(args, arg, int(row)))
	})
}

// onlyIn evaluates e for some rows, and gives NULL for the others.
func (f *frame) onlyIn(rows []int32, n *node, e plan.Expr) (*vector.Vector, error) {
	var taken branches
	taken.add(vector.Const(e.DataType(), nil, f.n-len(rows)), vector.Complement(f.ctx.Arena, rows, f.n))
	if len(rows) > 0 {
		inner := f.sub(rows)
		inner.retries++
		value, err := inner.eval(n)
		if err != nil {
			return nil, err
		}
		taken.add(value, rows)
	}
	return taken.merge(f, e.DataType()), nil
}

// orNull evaluates e row by row, and gives NULL where it fails.
func (f *frame) orNull(n *node, e plan.Expr) (*vector.Vector, error) {
	out := vector.New(f.ctx.Arena, e.DataType(), f.n)
	if f.n == 1 { // the row has been tried
		out.AppendNull()
		return out, nil
	}
	for row := range int32(f.n) {
		switch value, err := f.sub([]int32{row}).eval(n); {
		case err == nil:
			out.AppendRow(value, 0)
		case f.isRowsFault(err):
			out.AppendNull()
		default:
			return nil, err
		}
	}
	return out, nil
}
