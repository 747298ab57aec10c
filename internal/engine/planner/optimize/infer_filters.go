package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
)

// inferFilters pushes down conditions that the written ones imply: what an OR over several tables
// requires of each, and what holds for one side of an equality, on the other side.
//
//	t JOIN u ON t.k = u.k WHERE t.k < 5  =>  also u.k < 5
//
// The written conditions stay, and a row that fails an implied one would have failed them or found no match.
func (o *optimizer) inferFilters(n plan.Node) plan.Node {
	if slices.Contains(o.excluded, pushDownFiltersRule) { // This rule is a second round of that one.
		return n
	}
	return pusher{optimizer: o, infer: true}.push(n, nil)
}

func (o *optimizer) impliedByAll(conds []plan.Expr, columns plan.ColumnSet) []plan.Expr {
	var result []plan.Expr
	for _, cond := range conds {
		if len(disjuncts(cond)) > 1 {
			result = append(result, plan.Conjuncts(o.implied(cond, columns))...)
		}
	}
	return result
}

// carriedAcross returns the conditions on the columns of to that follow, by the equalities in on,
// from what holds for from once it is filtered by pending.
func carriedAcross(on []plan.Expr, from plan.Node, pending []plan.Expr, to plan.Node) []plan.Expr {
	var result []plan.Expr
	for _, cond := range on {
		x, y, ok := equatedAcross(cond, from, to)
		if !ok {
			continue
		}
		known := factsOf(to, y)
		for _, fact := range restated(append(factsAmong(pending, x), factsOf(from, x)...), x, y) {
			if !containsCondition(known, fact) {
				result = append(result, fact)
			}
		}
	}
	return result
}

// restated returns facts about one column as facts about another.
func restated(facts []plan.Expr, from, to *plan.Column) []plan.Expr {
	return substituteAll(facts, bindings{from.ID: to})
}

// factsAmong returns the conditions that compare col with constants.
func factsAmong(conds []plan.Expr, col *plan.Column) []plan.Expr {
	var isFact func(cond plan.Expr) bool
	isFact = func(cond plan.Expr) bool {
		if logical, ok := cond.(*plan.Logical); ok {
			return all(logical.Args, isFact)
		}
		args, ok := argsOf(cond, kernel.OpEqual, kernel.OpLess, kernel.OpLessOrEqual, kernel.OpGreater, kernel.OpGreaterOrEqual,
			kernel.OpIn, kernel.OpStartsWith)
		return ok && plan.Equal(args[0], col) && all(args[1:], isConstant)
	}
	facts, _ := split(conds, isFact)
	return facts
}

// factsOf returns comparisons with constants that hold for every value of a column of n, except NULL.
func factsOf(n plan.Node, col *plan.Column) []plan.Expr {
	var items []plan.Item
	switch n := n.(type) {
	case *plan.Filter:
		return append(factsAmong(plan.Conjuncts(n.Cond), col), factsOf(n.Child, col)...)
	case *plan.Join:
		return factsOfJoin(n, col)
	case *plan.Project:
		items = n.Items
	case *plan.Aggregate:
		items = n.Keys
	case *plan.Sort, *plan.Limit, *plan.Window, *plan.Generate, *plan.Repartition, *plan.Sample:
		items = plan.Pass(plan.Inputs(n)[0].Output())
	}
	if source := sourceOf(items, col); source != nil {
		return restated(factsOf(plan.Inputs(n)[0], source), source, col)
	}
	return nil
}

func factsOfJoin(n *plan.Join, col *plan.Column) []plan.Expr {
	own, other := sidesBy(n, col)
	facts := factsOf(own, col)
	if !dropsUnmatched(n) {
		return facts
	}
	for _, cond := range plan.Conjuncts(n.Cond) {
		x, y, ok := equatedColumns(cond)
		if ok && y.ID == col.ID {
			x, y = y, x
		}
		if ok && x.ID == col.ID && hasColumn(other.Output(), y) {
			return unique(slices.Concat(facts, restated(factsOf(other, y), y, col)))
		}
	}
	return facts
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
