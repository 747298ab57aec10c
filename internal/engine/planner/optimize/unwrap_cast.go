package optimize

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// unwrapCast compares in the narrow type what was widened to meet constants, so that a scan sees a
// bare column:
//
//	cast(i AS bigint) < 5L            =>  i < 5
//	cast(i AS decimal(11, 1)) >= 2.5  =>  i > 2
//
// The cast must keep all values apart and in order, so that both comparisons agree.
func (o *optimizer) unwrapCast(e *plan.Call) plan.Expr {
	cast, ok := e.Args[0].(*plan.Cast)
	if !ok || !all(e.Args[1:], isConstant) || !widensExactly(cast.Child.DataType(), cast.To) {
		return e
	}

	op := e.Fn.Op
	args := []plan.Expr{cast.Child}
	for _, constant := range e.Args[1:] {
		narrow := o.convert(constant, cast.Child.DataType())
		back := o.convert(narrow, cast.To)
		if back == nil {
			return e
		}
		if !isLiteral(o.fold(o.call("=", back, constant)), true) {
			if !op.IsInequality() || cast.To.IsFloating() {
				return e
			}
			op = againstRounded(op, isLiteral(o.fold(o.call("<", back, constant)), true))
		}
		args = append(args, narrow)
	}
	return o.simplify(o.callOp(op, args...))
}

// againstRounded returns the inequality that holds of a constant's conversion where op holds of the constant, which
// it does not equal. No narrow value lies between the two.
func againstRounded(op kernel.Op, roundedDown bool) kernel.Op {
	switch below := op == kernel.OpLess || op == kernel.OpLessOrEqual; {
	case below && roundedDown:
		return kernel.OpLessOrEqual
	case below:
		return kernel.OpLess
	case roundedDown:
		return kernel.OpGreater
	}
	return kernel.OpGreaterOrEqual
}

// convert returns a constant in another type, or nil if it is nil or NULL or does not fit.
func (o *optimizer) convert(constant plan.Expr, to *types.Type) plan.Expr {
	if constant == nil {
		return nil
	}
	cast, err := function.Cast(constant, to, plan.CastTry, o.env.Zone())
	if err != nil {
		return nil
	}
	if folded := o.fold(cast); isConstant(folded) && !folded.IsNullable() {
		return folded
	}
	return nil
}

// widensExactly reports whether a cast keeps all values apart and in order.
func widensExactly(from, to *types.Type) bool {
	switch {
	case from.IsIntegral() && to.IsIntegral():
		return from.IsNarrowerThan(to)
	case to.Kind == types.KindDouble:
		return from.Kind == types.KindFloat || (from.IsIntegral() && from.Kind != types.KindLong)
	case to.Kind == types.KindDecimal && (from.IsIntegral() || from.Kind == types.KindDecimal):
		from = types.DecimalFor(from)
		return to.Scale >= from.Scale && to.Precision-to.Scale >= from.Precision-from.Scale
	}
	return false
}
