package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
)

// isNullWhen reports whether e is certainly NULL when all of the columns are.
func isNullWhen(e plan.Expr, nulls plan.ColumnSet) bool {
	isNull := func(e plan.Expr) bool { return isNullWhen(e, nulls) }
	switch e := e.(type) {
	case *plan.Column:
		return nulls[e.ID]
	case *plan.Literal:
		return e.Value == nil
	case *plan.Cast, *plan.Field, *plan.Coalesce, *plan.Logical:
		return all(plan.Exprs(e), isNull)
	case *plan.Case:
		for i, when := range e.When {
			if !isNull(e.Then[i]) && !rejectsNulls(when, nulls) {
				return false
			}
		}
		return isNull(e.Else)
	case *plan.Call:
		if args, ok := argsOf(e, kernel.OpIn); ok && len(args) > 1 {
			return isNull(args[0])
		}
		return e.Fn.Strict && slices.ContainsFunc(e.Args, isNull)
	}
	return false
}

// rejectsNulls reports whether cond is certainly not true when all of the columns are NULL.
func rejectsNulls(cond plan.Expr, nulls plan.ColumnSet) bool {
	rejects := func(e plan.Expr) bool { return rejectsNulls(e, nulls) }
	if logical, ok := cond.(*plan.Logical); ok {
		if logical.Or {
			return all(logical.Args, rejects)
		}
		return slices.ContainsFunc(logical.Args, rejects)
	}
	if args, ok := argsOf(cond, kernel.OpIsNotNull); ok {
		return isNullWhen(args[0], nulls)
	}
	return cond != nil && isNullWhen(cond, nulls)
}
