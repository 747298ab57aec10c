package eval

import (
	"context"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// Fold returns the value of an expression, or nil if it depends on a row or is volatile.
func Fold(e plan.Expr) (*plan.Literal, error) { return FoldIn(context.Background(), e) }

// FoldIn is Fold that gives up when its query is cancelled: a constant can take any time.
func FoldIn(query context.Context, e plan.Expr) (literal *plan.Literal, err error) {
	if literal, ok := e.(*plan.Literal); ok {
		return literal, nil
	}
	if plan.Any(e, needsQuery) || len(plan.Free(e)) > 0 {
		return nil, nil
	}
	defer sparkerr.Recover(&err)
	ctx := &kernel.Context{Context: query}
	defer ctx.Close()
	values, err := Compile([]plan.Expr{e}, nil).Eval(ctx, &vector.Batch{Len: 1})
	if err != nil {
		return nil, err
	}
	return &plan.Literal{Type: e.DataType(), Value: values[0].Value(0)}, nil
}

// needsQuery reports whether an expression can be evaluated only by a running query, and only once for each row.
func needsQuery(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Call:
		return !isPure(e.Fn)
	case *plan.Subquery, *plan.AggregateCall, *plan.WindowCall, *plan.GeneratorCall:
		return true
	}
	return false
}
