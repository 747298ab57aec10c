package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// normalizeNegations moves each NOT over a subquery down through AND and OR, by De Morgan's laws:
//
//	NOT (a IN (SELECT ...) OR b)  =>  a NOT IN (SELECT ...) AND NOT b
//
// It is required because it decides results. In Spark an IN subquery is never NULL, and only a NOT directly
// over one takes NULLs into account, so the NOT must end up where it does in Spark.
func (o *optimizer) normalizeNegations(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		if !slices.ContainsFunc(computedExprs(n), hasSubquery) {
			return n
		}
		return transformOwn(n, func(e plan.Expr) plan.Expr {
			if args, ok := argsOf(e, kernel.OpNot); ok && hasSubquery(e) {
				return o.negate(args[0])
			}
			return e
		})
	})
}

// negate returns NOT e, with the NOT as deep as it goes.
func (o *optimizer) negate(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Logical:
		return &plan.Logical{Or: !e.Or, Args: lists.Map(e.Args, o.negate)}
	case *plan.Literal:
		if value, ok := e.Value.(bool); ok {
			return &plan.Literal{Type: e.Type, Value: !value}
		}
		return e
	case *plan.Call:
		if args, ok := argsOf(e, kernel.OpNot); ok {
			return args[0]
		}
		if opposite := e.Fn.Op.Negated(); opposite != kernel.OpNone {
			return o.callOp(opposite, e.Args...)
		}
	}
	return o.call("not", e)
}
