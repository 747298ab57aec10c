package pyudf

import (
	"vonk/internal/engine/ast"
	"vonk/internal/engine/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
)

// Call binds a UDF to its arguments, and gives a *plan.Call or, if IsAggregate, a *plan.AggregateCall.
// names is nil, or has the name of each argument that is passed by name.
func (b Binder) Call(fn *ast.PythonFunction, args []plan.Expr, names []string) (plan.Expr, error) {
	if err := checkNames(fn, names); err != nil {
		return nil, err
	}
	inputs := []*types.Type{schemaOf(typesOf(args)...)}
	if b.IsAggregate(fn) {
		inputs = []*types.Type{schemaOf(types.Int), inputs[0]}
	}
	f, err := b.bind(fn, schemaOf(fn.ReturnType), inputs, "plain", "scalar", "aggregate")
	if err != nil {
		return nil, err
	}
	f.header.Names = names
	if b.IsAggregate(fn) {
		return &plan.AggregateCall{Fn: f.aggregate(), Args: args}, nil
	}
	return &plan.Call{Args: args, Fn: &kernel.Scalar{Name: fn.Name, Variant: f.variant(), Type: fn.ReturnType,
		Nullable: true, Volatile: !fn.Deterministic, Python: f.node, New: f.newScalar}}, nil
}

func typesOf(exprs []plan.Expr) []*types.Type {
	list := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.DataType()
	}
	return list
}

func checkNames(fn *ast.PythonFunction, names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		switch {
		case name == "" && len(seen) > 0:
			return sparkerr.Analysis.New("UNEXPECTED_POSITIONAL_ARGUMENT", "In the call of %s, an argument without a name follows a named one.", fn.Name)
		case seen[name]:
			return sparkerr.Analysis.New("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE", "The call of %s names the argument %s twice.", fn.Name, name)
		case name != "":
			seen[name] = true
		}
	}
	return nil
}

func (f *function) newScalar() kernel.Func {
	var in *instance
	var iterator *stream
	var task *kernel.Context
	return func(ctx *kernel.Context, args []*vector.Vector, n int) (_ *vector.Vector, err error) {
		if task != ctx {
			iterates := f.header.Kind == "scalarIterator"
			if in, err = f.define(ctx, iterates); err != nil {
				return nil, err
			}
			if task = ctx; iterates {
				iterator = &stream{instance: in}
				// The function's own clean-up runs when its input ends. Every row is out by then.
				ctx.Defer(func() { _ = iterator.finish(func(*vector.Batch) error { return nil }) })
			}
		}
		var results column
		whole := &vector.Batch{Len: n, Cols: args}
		for lo := 0; lo < n; lo += f.maxRows {
			hi := min(n, lo+f.maxRows)
			piece := whole
			if hi-lo < n {
				piece = whole.Slice(ctx.Arena, lo, hi)
			}
			if iterator != nil {
				err = iterator.answer(piece, &results)
			} else {
				err = in.call(results.add, piece)
			}
			if err != nil {
				return nil, err
			}
			if results.rows != hi {
				return nil, f.fault("SCHEMA_MISMATCH_FOR_PANDAS_UDF", "returned %d rows for %d", results.rows-lo, hi-lo)
			}
		}
		return results.values.As(f.ReturnType), nil
	}
}

// column gathers the first column of some batches, without copying if there is only one.
type column struct {
	values *vector.Vector
	rows   int
	copied bool
}

func (c *column) add(b *vector.Batch) error {
	c.rows += b.Len
	if c.values == nil {
		c.values = b.Cols[0]
		return nil
	}
	if !c.copied {
		c.values, c.copied = c.values.Clone(), true
	}
	c.values.Append(b.Cols[0])
	return nil
}
