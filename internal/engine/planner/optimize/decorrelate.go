package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// decorrelate turns subqueries and lateral joins into plain joins:
//
//	WHERE EXISTS, WHERE IN          a semi join
//	WHERE NOT EXISTS, WHERE NOT IN  an anti join; for NOT IN, a NULL counts as a match
//	EXISTS and IN elsewhere         an existence join
//	a correlated scalar subquery    a single join, or a left join if it has at most one row
//
// For example:
//
//	SELECT * FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.k = t.k)  =>  t SEMI JOIN u ON u.k = t.k
//
// Each of these joins gives an outer row at most once, and matches it with exactly the rows that the subquery
// has for it. Inner subqueries go first, and treat the columns of queries further out as constants. See unnest
// for how a subquery loses its outer references.
func (o *optimizer) decorrelate(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		n = mapOwnSubqueries(n, func(sub *plan.Subquery) plan.Expr {
			return plan.MapInputs(sub, func(inner plan.Node) plan.Node { return o.run(loweringRules(), inner) })
		})
		if j, ok := n.(*plan.Join); ok && j.Lateral {
			return withColumns(o.rewriteLateral(j), j.Output())
		}
		return o.joinSubqueries(n)
	})
}

// joinSubqueries turns the subqueries in the expressions of one node into joins.
func (o *optimizer) joinSubqueries(n plan.Node) plan.Node {
	if !slices.ContainsFunc(computedExprs(n), hasOuterReferences) {
		return n
	}
	switch n := n.(type) {
	case *plan.Filter:
		return withColumns(o.rewriteFilter(n), n.Output())
	case *plan.Join:
		return withColumns(o.rewriteJoinCondition(n), n.Output())
	}
	inputs := plan.Inputs(n)
	if len(inputs) != 1 || is[*plan.MapGroups](n) {
		o.fail(sparkerr.Unsupported("a subquery in %s", n))
		return n
	}
	child := inputs[0]
	result := plan.MapExprs(n, func(e plan.Expr) plan.Expr { return o.valueOf(e, &child) })
	return withColumns(plan.WithInput(result, child), n.Output())
}

func (o *optimizer) rewriteFilter(n *plan.Filter) plan.Node {
	joined, plain := split(plan.Conjuncts(n.Cond), hasOuterReferences)
	result := n.Child
	if len(plain) > 0 {
		result = &plan.Filter{At: n.At, Child: result, Cond: plan.And(plain...)}
	}
	for _, cond := range joined {
		sub, negated := asPredicate(cond)
		if sub == nil || slices.ContainsFunc(sub.Values, hasOuterReferences) || hasAtMostOneRow(sub.Plan) {
			cond = o.valueOf(cond, &result)
			result = &plan.Filter{At: n.At, Child: result, Cond: cond}
			continue
		}
		j := o.joinPredicate(result, sub, negated)
		j.At = n.At
		if negated {
			j.Type = plan.LeftAnti
			if equality := o.nullAwareKey(j, sub); equality != nil {
				j.Cond = equality
				j.NullAware = true
			}
		}
		result = j
	}
	return result
}

// asPredicate returns the EXISTS or IN that e is, or is the negation of.
func asPredicate(e plan.Expr) (sub *plan.Subquery, negated bool) {
	args, negated := argsOf(e, kernel.OpNot)
	if negated {
		e = args[0]
	}
	if sub, ok := e.(*plan.Subquery); ok && sub.Kind != plan.ScalarSubquery {
		return sub, negated
	}
	return nil, false
}

// joinPredicate returns the semi join that keeps the outer rows for which sub finds a row.
func (o *optimizer) joinPredicate(outer plan.Node, sub *plan.Subquery, negated bool) *plan.Join {
	inner := sub.Plan
	if sub.Kind == plan.ExistsSubquery {
		inner = forExists(inner)
	}
	right, conds := o.unnest(outer, inner, nil)
	if sub.Kind == plan.ExistsSubquery && len(conds) == 0 {
		right = &plan.Limit{At: originOf(right), Child: right, Count: 1}
	}
	return join(plan.LeftSemi, outer, right, append(o.inConditions(sub, negated), conds...)...)
}

// inConditions returns the conditions under which a row of an IN subquery counts.
func (o *optimizer) inConditions(sub *plan.Subquery, negated bool) []plan.Expr {
	conds := make([]plan.Expr, len(sub.Values))
	for i, value := range sub.Values {
		conds[i] = o.call("=", value, sub.Plan.Output()[i])
		if negated && conds[i].IsNullable() {
			conds[i] = or(conds[i], o.call("isnull", conds[i]))
		}
	}
	return conds
}

// nullAwareKey returns the one equality of a NOT IN that a hash join can answer, or nil.
func (o *optimizer) nullAwareKey(j *plan.Join, sub *plan.Subquery) plan.Expr {
	alternatives := disjuncts(j.Cond) // x = y OR isnull(x = y), if that is the whole condition
	if len(sub.Values) != 1 || len(alternatives) != 2 {
		return nil
	}
	if !reads(sub.Values[0], outputSet(j.Left)) || len(plan.Free(j)) > 0 {
		return nil
	}
	return alternatives[0]
}

// forExists removes from a plan what does not affect whether it has a row.
func forExists(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		return forExists(n.Child)
	case *plan.Sort:
		return forExists(n.Child)
	case *plan.Limit:
		if n.Offset == 0 && n.Count != 0 {
			return forExists(n.Child)
		}
	case *plan.Aggregate:
		if len(n.Keys) > 0 {
			return forExists(n.Child)
		}
	}
	return n
}

// valueOf returns e without subqueries. It adds the joins that this needs to *outer, which keeps its rows.
func (o *optimizer) valueOf(e plan.Expr, outer *plan.Node) plan.Expr {
	if sub, negated := asPredicate(e); sub != nil {
		sub = plan.MapExprs(sub, func(value plan.Expr) plan.Expr { return o.valueOf(value, outer) })
		found := o.predicateValue(sub, negated, outer)
		if negated {
			return o.call("not", found)
		}
		return found
	}
	sub, ok := e.(*plan.Subquery)
	switch {
	case !ok:
		return plan.MapExprs(e, func(operand plan.Expr) plan.Expr { return o.valueOf(operand, outer) })
	case runsSeparately(sub):
		return sub
	case hasAtMostOneRow(sub.Plan):
		return nullUnless(o.attachRow(outer, sub.Plan), sub.Plan.Output()[0])
	}
	right, conds := o.unnest(*outer, sub.Plan, nil)
	*outer = join(plan.LeftSingle, *outer, right, conds...)
	return sub.Plan.Output()[0].AsNullable()
}

// predicateValue is valueOf for an EXISTS or IN, without the NOT that may be over it.
func (o *optimizer) predicateValue(sub *plan.Subquery, negated bool, outer *plan.Node) plan.Expr {
	if hasAtMostOneRow(sub.Plan) {
		conds := append(plan.Conjuncts(o.attachRow(outer, sub.Plan)), o.inConditions(sub, negated)...)
		if len(conds) == 0 {
			return plan.True
		}
		return ifElse(plan.And(conds...), plan.True, plan.False)
	}
	j := o.joinPredicate(*outer, sub, negated)
	j.Type = plan.Existence
	j.Mark = plan.NewColumn("exists", types.Boolean, false)
	*outer = j
	return j.Mark
}

// rewriteJoinCondition evaluates each subquery above an inner join, or else on the side it reads.
func (o *optimizer) rewriteJoinCondition(n *plan.Join) plan.Node {
	j := copyOf(n)
	if j.Type == plan.Inner {
		joined, plain := split(plan.Conjuncts(j.Cond), hasOuterReferences)
		j.Cond = plan.And(plain...)
		return o.rewriteFilter(&plan.Filter{At: j.At, Child: j, Cond: plan.And(joined...)})
	}
	left, right := outputSet(j.Left), outputSet(j.Right)
	var place func(e plan.Expr) plan.Expr
	place = func(e plan.Expr) plan.Expr {
		switch sub, _ := asPredicate(e); {
		case sub == nil && !is[*plan.Subquery](e):
			return plan.MapExprs(e, place)
		case !reads(e, right):
			return o.valueOf(e, &j.Left)
		case reads(e, left):
			o.fail(sparkerr.Analysis.New(
				"UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
				"A subquery in the condition of a %s join cannot refer to both sides of the join.", j.Type))
			return e
		}
		return o.valueOf(e, &j.Right)
	}
	j.Cond = place(j.Cond)
	return j
}
