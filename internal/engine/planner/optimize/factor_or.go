package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// factorOr returns the OR of the branches, with what they all require taken out, so that a join can
// use it as a key:
//
//	(k = j AND a) OR (k = j AND b)  =>  k = j AND (a OR b)
//
// A factor that can fail stays where it is, behind whatever guards it.
func (o *optimizer) factorOr(branches []plan.Expr) plan.Expr {
	if len(branches) == 1 {
		return branches[0]
	}
	parts := lists.Map(branches, plan.Conjuncts)
	common, _ := split(parts[0], func(factor plan.Expr) bool {
		return isHarmless(factor) && all(parts[1:], func(part []plan.Expr) bool { return containsCondition(part, factor) })
	})
	if len(common) == 0 {
		return o.listEqualities(branches)
	}
	var rest []plan.Expr
	for _, part := range parts {
		_, own := split(part, func(e plan.Expr) bool { return containsCondition(common, e) })
		if len(own) == 0 {
			return plan.And(common...)
		}
		rest = append(rest, disjuncts(plan.And(own...))...)
	}
	return plan.And(append(common, o.listEqualities(rest))...)
}

// containsCondition also finds an equality that is written the other way round.
func containsCondition(conds []plan.Expr, wanted plan.Expr) bool {
	x, y, isEquality := equatedColumns(wanted)
	return slices.ContainsFunc(conds, func(cond plan.Expr) bool {
		if a, b, ok := equatedColumns(cond); ok && isEquality {
			return (a.ID == x.ID && b.ID == y.ID) || (a.ID == y.ID && b.ID == x.ID)
		}
		return plan.Equal(cond, wanted)
	})
}

// listEqualities returns the OR of the branches, as one IN if all equate one column with constants.
func (o *optimizer) listEqualities(branches []plan.Expr) plan.Expr {
	var list []plan.Expr
	for _, branch := range branches {
		args, ok := called(branch, kernel.OpEqual, kernel.OpIn)
		if !ok || !is[*plan.Column](args[0]) || args[0].DataType().IsNested() || args[0].DataType().IsFloating() ||
			!all(args[1:], isConstant) || (list != nil && !plan.Equal(list[0], args[0])) {
			return or(branches...)
		}
		if list == nil {
			list = append(list, args[0])
		}
		list = append(list, args[1:]...)
	}
	return o.call("in", list...)
}

// implied returns a condition on the given columns alone that holds wherever cond does, or nil:
//
//	(t.a = 1 AND u.b = 2) OR (t.a = 3 AND u.b = 4)  =>  t.a IN (1, 3)
func (o *optimizer) implied(cond plan.Expr, columns plan.ColumnSet) plan.Expr {
	if columns.Covers(cond) && isHarmless(cond) {
		return cond
	}
	logical, ok := cond.(*plan.Logical)
	if !ok {
		return nil
	}
	var parts []plan.Expr
	for _, arg := range logical.Args {
		if part := o.implied(arg, columns); part != nil {
			parts = append(parts, part)
		} else if logical.Or {
			return nil
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return o.simplifyLogical(&plan.Logical{Or: logical.Or, Args: parts})
}
