package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/lists"
)

// decorrelate turns subqueries and lateral joins into plain joins:
//
//	WHERE EXISTS, WHERE IN          a semi join
//	WHERE NOT EXISTS, WHERE NOT IN  an anti join; for NOT IN, a NULL counts as a match
//	EXISTS and IN elsewhere         an existence join
//	a correlated scalar subquery    a single join, or a left join if it has at most one row
//
// Inner subqueries go first, and take what they read from further out for constants. See unnest for
// how a subquery is rid of its outer references.
func (o *optimizer) decorrelate(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		n = mapOwnSubqueries(n, func(sub *plan.Subquery) plan.Expr {
			return plan.MapInputs(sub, func(inner plan.Node) plan.Node { return o.run(lowering(), inner) })
		})
		if j, ok := n.(*plan.Join); ok && j.Lateral {
			return withColumns(o.rewriteLateral(j), j.Output())
		}
		return o.joinSubqueries(n)
	})
}

// runsApart reports whether a subquery is executed as it is, before the query around it.
func runsApart(sub *plan.Subquery) bool {
	return sub.Kind == plan.ScalarSubquery && len(plan.Free(sub.Plan)) == 0 && !readsRecursion(sub.Plan)
}

func readsRecursion(n plan.Node) bool {
	inside := map[int64]bool{}
	return containsNode(n, func(n plan.Node) bool {
		if recursion, ok := n.(*plan.Recursion); ok {
			inside[recursion.ID] = true
		}
		previous, ok := n.(*plan.Previous)
		return ok && !inside[previous.ID]
	})
}

func (o *optimizer) joinSubqueries(n plan.Node) plan.Node {
	if !slices.ContainsFunc(computed(n), hasOuterReferences) {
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
	return withColumns(withInput(result, child), n.Output())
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
				j.Cond, j.NullAware = equality, true
			}
		}
		result = j
	}
	return result
}

// asPredicate returns the EXISTS or IN that e is, or is the negation of.
func asPredicate(e plan.Expr) (sub *plan.Subquery, negated bool) {
	if args, ok := called(e, kernel.OpNot); ok {
		e, negated = args[0], true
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
		inner = anyRows(inner)
	}
	right, conds := o.unnest(outer, inner, nil)
	if sub.Kind == plan.ExistsSubquery && len(conds) == 0 {
		right = &plan.Limit{At: at(right), Child: right, Count: 1}
	}
	return join(plan.LeftSemi, outer, right, append(o.matches(sub, negated), conds...)...)
}

// matches returns the conditions under which a row of an IN subquery counts.
func (o *optimizer) matches(sub *plan.Subquery, negated bool) []plan.Expr {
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
	if len(sub.Values) != 1 || len(disjuncts(j.Cond)) != 2 || !reads(sub.Values[0], outputSet(j.Left)) || len(plan.Free(j)) > 0 {
		return nil
	}
	return disjuncts(j.Cond)[0]
}

// anyRows strips from a plan what has no bearing on whether it has a row.
func anyRows(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		return anyRows(n.Child)
	case *plan.Sort:
		return anyRows(n.Child)
	case *plan.Limit:
		if n.Offset == 0 && n.Count != 0 {
			return anyRows(n.Child)
		}
	case *plan.Aggregate:
		if len(n.Keys) > 0 {
			return anyRows(n.Child)
		}
	}
	return n
}

// valueOf returns e without subqueries, and joins what that takes to *outer, whose rows stay.
func (o *optimizer) valueOf(e plan.Expr, outer *plan.Node) plan.Expr {
	if sub, negated := asPredicate(e); sub != nil {
		sub = plan.MapExprs(sub, func(value plan.Expr) plan.Expr { return o.valueOf(value, outer) })
		found := o.found(sub, negated, outer)
		if negated {
			return o.call("not", found)
		}
		return found
	}
	sub, ok := e.(*plan.Subquery)
	switch {
	case !ok:
		return plan.MapExprs(e, func(operand plan.Expr) plan.Expr { return o.valueOf(operand, outer) })
	case runsApart(sub):
		return sub
	case hasAtMostOneRow(sub.Plan):
		return only(o.attachRow(outer, sub.Plan), sub.Plan.Output()[0])
	}
	right, conds := o.unnest(*outer, sub.Plan, nil)
	*outer = join(plan.LeftSingle, *outer, right, conds...)
	return sub.Plan.Output()[0].AsNullable()
}

func (o *optimizer) found(sub *plan.Subquery, negated bool, outer *plan.Node) plan.Expr {
	if hasAtMostOneRow(sub.Plan) {
		conds := append(plan.Conjuncts(o.attachRow(outer, sub.Plan)), o.matches(sub, negated)...)
		if len(conds) == 0 {
			return plan.True
		}
		return choose(plan.And(conds...), plan.True, plan.False)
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
			o.fail(sparkerr.Analysis.New("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
				"A subquery in the condition of a %s join cannot read both sides of the join.", j.Type))
			return e
		}
		return o.valueOf(e, &j.Right)
	}
	j.Cond = place(j.Cond)
	return j
}

func (o *optimizer) rewriteLateral(n *plan.Join) plan.Node {
	outer := n.Left
	generate, isGenerate := n.Right.(*plan.Generate)
	switch {
	case n.Type == plan.Inner:
		return o.joinSubqueries(filter(o.graft(outer, n.Right), plan.Conjuncts(n.Cond)...))
	case n.Type == plan.LeftOuter && hasAtMostOneRow(n.Right):
		// The right columns get their ids only once they are NULL where the row does not count.
		right, columns := refreshed(n.Right, n.Right.Output())
		conds := plan.Conjuncts(o.attachRow(&outer, right))
		conds = append(conds, substituteAll(plan.Conjuncts(n.Cond), bind(n.Right.Output(), columns))...)
		items := plan.Pass(n.Left.Output())
		for i, col := range n.Right.Output() {
			items = append(items, plan.Item{Column: col.AsNullable(), Expr: only(plan.And(conds...), columns[i])})
		}
		return o.joinSubqueries(project(outer, items))
	case n.Type == plan.LeftOuter && isGenerate && isUnit(generate.Child) && (n.Cond == nil || isLiteral(n.Cond, true)):
		call := copyOf(generate.Call.(*plan.GeneratorCall))
		call.Outer = true
		return &plan.Generate{At: generate.At, Child: outer, Call: call, Columns: lists.Map(generate.Columns, (*plan.Column).AsNullable)}
	}
	j := copyOf(n)
	right, conds := o.unnest(outer, n.Right, nil)
	j.Right = right
	j.Cond = plan.And(append(conds, plan.Conjuncts(n.Cond)...)...)
	j.Lateral = false
	return o.joinSubqueries(j)
}

// graft returns the inner lateral join of outer and n. What works row by row is simply done after
// the join, where the outer columns are at hand.
func (o *optimizer) graft(outer, n plan.Node) plan.Node {
	if hasAtMostOneRow(n) {
		present := o.attachRow(&outer, n)
		return filter(outer, plan.Conjuncts(present)...)
	}
	if reads(n, outputSet(outer)) {
		switch n := n.(type) {
		case *plan.Project:
			return extendWith(o.graft(outer, n.Child), n.Items)
		case *plan.Filter, *plan.Generate:
			return withInput(n, o.graft(outer, plan.Inputs(n)[0]))
		}
	}
	right, conds := o.unnest(outer, n, nil)
	return join(plan.Inner, outer, right, conds...)
}

// extendWith adds the columns that the items define.
func extendWith(n plan.Node, items []plan.Item) plan.Node {
	_, defined := split(items, plan.Item.Passes)
	return extend(n, defined...)
}
