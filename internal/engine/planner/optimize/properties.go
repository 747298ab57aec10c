package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
)

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

// called returns the arguments of e if it calls one of some built-in functions.
func called(e plan.Expr, ops ...kernel.Op) ([]plan.Expr, bool) {
	call, ok := e.(*plan.Call)
	if !ok || !slices.Contains(ops, call.Fn.Op) {
		return nil, false
	}
	return call.Args, true
}

func disjuncts(e plan.Expr) []plan.Expr {
	if logical, ok := e.(*plan.Logical); ok && logical.Or {
		return logical.Args
	}
	return []plan.Expr{e}
}

// equatedColumns returns the sides of an "=" between two bare columns.
func equatedColumns(cond plan.Expr) (x, y *plan.Column, ok bool) {
	args, ok := called(cond, kernel.OpEqual)
	if !ok || !all(args, func(e plan.Expr) bool { return is[*plan.Column](e) }) {
		return nil, nil, false
	}
	x, y = args[0].(*plan.Column), args[1].(*plan.Column)
	return x, y, x.ID != y.ID && x.Type.Equal(y.Type)
}

func hasColumn(columns []*plan.Column, col *plan.Column) bool {
	return slices.ContainsFunc(columns, func(other *plan.Column) bool { return other.ID == col.ID })
}

// reads reports whether an expression or a plan reads any of the columns.
func reads[T plan.Tree](t T, columns plan.ColumnSet) bool {
	return slices.ContainsFunc(plan.Free(t), func(col *plan.Column) bool { return columns[col.ID] })
}

func outputSet(n plan.Node) plan.ColumnSet { return plan.SetOf(n.Output()) }

func hasSubquery(e plan.Expr) bool {
	return plan.Any(e, func(e plan.Expr) bool { return is[*plan.Subquery](e) })
}

// computed returns the expressions of a node, other than bare columns.
func computed(n plan.Node) []plan.Expr {
	if p, ok := n.(*plan.Project); ok { // which may be very wide
		var exprs []plan.Expr
		for _, item := range p.Items {
			if !is[*plan.Column](item.Expr) {
				exprs = append(exprs, item.Expr)
			}
		}
		return exprs
	}
	return slices.DeleteFunc(plan.Exprs(n), func(e plan.Expr) bool { return is[*plan.Column](e) })
}

// isVolatile reports whether one of the node's own expressions is.
func isVolatile(n plan.Node) bool { return slices.ContainsFunc(computed(n), plan.IsVolatile) }

// isHarmless reports whether e may be evaluated once more, and for rows that never reached it.
func isHarmless(e plan.Expr) bool { return !plan.MayFail(e) && !plan.IsVolatile(e) && !hasSubquery(e) }

func containsNode(n plan.Node, f func(plan.Node) bool) bool {
	found := false
	plan.Walk(n, func(n plan.Node) { found = found || f(n) })
	return found
}

// isObserved reports whether running n reports metrics, so that it must run exactly once.
func isObserved(n plan.Node) bool {
	return containsNode(n, func(n plan.Node) bool { return is[*plan.Observe](n) })
}

// isRepeatable reports whether a copy of n gives the same rows, however each of the two is planned.
func isRepeatable(n plan.Node) bool {
	return !containsNode(n, func(n plan.Node) bool {
		switch n := n.(type) {
		case *plan.Limit:
			return !isTotallyOrdered(n.Child)
		case *plan.Sample, *plan.Observe, *plan.MapPartitions, *plan.MapGroups:
			return true
		case *plan.Aggregate:
			if slices.ContainsFunc(n.Calls, dependsOnOrder) {
				return true
			}
		}
		return isVolatile(n)
	})
}

// isTotallyOrdered reports whether n is sorted so that only equal rows are tied.
func isTotallyOrdered(n plan.Node) bool {
	sort, ok := n.(*plan.Sort)
	return ok && sort.Global && all(sort.Output(), func(col *plan.Column) bool {
		return slices.ContainsFunc(sort.Keys, func(key plan.SortKey) bool { return plan.Equal(key.Expr, col) })
	})
}

func aggregateCall(item plan.Item) *plan.AggregateCall { return item.Expr.(*plan.AggregateCall) }

func dependsOnOrder(item plan.Item) bool { return aggregateCall(item).Fn.Ordered }

// mapSubqueries rewrites each subquery of a plan, and none inside those.
func mapSubqueries(n plan.Node, f func(*plan.Subquery) plan.Expr) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node { return mapOwnSubqueries(n, f) })
}

func mapOwnSubqueries(n plan.Node, f func(*plan.Subquery) plan.Expr) plan.Node {
	if !slices.ContainsFunc(computed(n), hasSubquery) {
		return n
	}
	return transformOwn(n, func(e plan.Expr) plan.Expr {
		if sub, ok := e.(*plan.Subquery); ok {
			return f(sub)
		}
		return e
	})
}

// transformOwn rewrites each expression of one node from the leaves up.
func transformOwn(n plan.Node, f func(plan.Expr) plan.Expr) plan.Node {
	return plan.MapExprs(n, func(e plan.Expr) plan.Expr { return plan.TransformExpr(e, f) })
}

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
		if args, ok := called(e, kernel.OpIn); ok && len(args) > 1 {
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
	if args, ok := called(cond, kernel.OpIsNotNull); ok {
		return isNullWhen(args[0], nulls)
	}
	return cond != nil && isNullWhen(cond, nulls)
}
