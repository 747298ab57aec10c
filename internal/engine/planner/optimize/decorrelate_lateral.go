package optimize

import (
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// rewriteLateral returns a plan that has the rows of a lateral join, and at least its columns.
func (o *optimizer) rewriteLateral(n *plan.Join) plan.Node {
	if n.Type == plan.Inner {
		return o.joinSubqueries(filter(o.innerLateral(n.Left, n.Right), plan.Conjuncts(n.Cond)...))
	}
	if n.Type == plan.LeftOuter {
		if hasAtMostOneRow(n.Right) {
			return o.joinSubqueries(o.outerLateralRow(n))
		}
		if generate := asOuterGenerate(n); generate != nil {
			return generate
		}
	}

	j := copyOf(n)
	right, conds := o.unnest(n.Left, n.Right, nil)
	j.Right = right
	j.Cond = plan.And(append(conds, plan.Conjuncts(n.Cond)...)...)
	j.Lateral = false
	return o.joinSubqueries(j)
}

// outerLateralRow rewrites a left lateral join whose right side has at most one row.
func (o *optimizer) outerLateralRow(n *plan.Join) plan.Node {
	// The right side is computed under other ids. Its own ids go to the columns that are NULL where the row does not match.
	right, columns := refreshed(n.Right, n.Right.Output())
	outer := n.Left
	conds := plan.Conjuncts(o.attachRow(&outer, right))
	conds = append(conds, substituteAll(plan.Conjuncts(n.Cond), bind(n.Right.Output(), columns))...)

	items := plan.Pass(n.Left.Output())
	for i, col := range n.Right.Output() {
		items = append(items, plan.Item{Column: col.AsNullable(), Expr: nullUnless(plan.And(conds...), columns[i])})
	}
	return project(outer, items)
}

// asOuterGenerate returns a left lateral join with a generator, and without a condition, as an outer Generate; or else nil.
func asOuterGenerate(n *plan.Join) *plan.Generate {
	generate, ok := n.Right.(*plan.Generate)
	hasCondition := n.Cond != nil && !isLiteral(n.Cond, true)
	if !ok || !plan.IsOneRow(generate.Child) || hasCondition {
		return nil
	}
	call := copyOf(generate.Call.(*plan.GeneratorCall))
	call.Outer = true
	return &plan.Generate{At: generate.At, Child: n.Left, Call: call, Columns: lists.Map(generate.Columns, (*plan.Column).AsNullable)}
}

// innerLateral returns the inner lateral join of outer and n. What works row by row is simply done after
// the join, where the outer columns are at hand.
func (o *optimizer) innerLateral(outer, n plan.Node) plan.Node {
	if hasAtMostOneRow(n) {
		present := o.attachRow(&outer, n)
		return filter(outer, plan.Conjuncts(present)...)
	}
	if reads(n, outputSet(outer)) {
		switch n := n.(type) {
		case *plan.Project:
			return extendWith(o.innerLateral(outer, n.Child), n.Items)
		case *plan.Filter, *plan.Generate:
			return plan.WithInput(n, o.innerLateral(outer, plan.Inputs(n)[0]))
		}
	}
	right, conds := o.unnest(outer, n, nil)
	return join(plan.Inner, outer, right, conds...)
}
