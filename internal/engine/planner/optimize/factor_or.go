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

// listEqualities returns the OR of the branches, as one IN if all equate one column with constants:
//
//	a = 1 OR a IN (2, 3)  =>  a IN (1, 2, 3)
func (o *optimizer) listEqualities(branches []plan.Expr) plan.Expr {
	var list []plan.Expr // the column, and then the constants
	for _, branch := range branches {
		args, ok := argsOf(branch, kernel.OpEqual, kernel.OpIn)
		if !ok || !isColumn(args[0]) || mayHaveTwoZeros(args[0]) || !all(args[1:], isConstant) {
			return or(branches...)
		}
		if list == nil {
			list = append(list, args[0])
		} else if !plan.Equal(list[0], args[0]) {
			return or(branches...)
		}
		list = append(list, args[1:]...)
	}
	return o.call("in", list...)
}
