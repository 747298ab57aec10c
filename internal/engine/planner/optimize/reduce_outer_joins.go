package optimize

import (
	"slices"

	"vonk/internal/engine/plan"
)

// reduceOuterJoins stops a join from padding a side with NULLs when something above drops all such
// rows anyway. A full join becomes a left or right one, and those become inner:
//
//	t LEFT JOIN u ON t.k = u.k WHERE u.b > 5  =>  t JOIN u ON t.k = u.k WHERE u.b > 5
//
// In a padded row u.b is NULL, so u.b > 5 is not true. That would not hold for coalesce(u.b, 9) > 5. The condition may
// be that of a filter or of another join, above any projections, sorts and keys of aggregates.
func (o *optimizer) reduceOuterJoins(n plan.Node) plan.Node { return reduceOuter(n, nil) }

// nullDropper reports whether every row in which the given columns are all NULL is dropped further up.
// A nil one knows of no such columns.
type nullDropper func(nulls plan.ColumnSet) bool

func (d nullDropper) drops(nulls plan.ColumnSet) bool { return d != nil && d(nulls) }

// withCondition returns what is dropped below a node that keeps only the rows for which cond is true.
func (d nullDropper) withCondition(cond plan.Expr) nullDropper {
	if cond != nil && plan.IsVolatile(cond) {
		return nil
	}
	return func(nulls plan.ColumnSet) bool { return rejectsNulls(cond, nulls) || d.drops(nulls) }
}

// below returns what is dropped below a node that computes the items.
func (d nullDropper) below(items []plan.Item) nullDropper {
	if d == nil || slices.ContainsFunc(plan.ExprsOf(items), plan.IsVolatile) {
		return nil
	}
	return func(nulls plan.ColumnSet) bool {
		above := plan.ColumnSet{}
		for _, item := range items {
			above[item.Column.ID] = isNullWhen(item.Expr, nulls)
		}
		return d(above)
	}
}

func reduceOuter(n plan.Node, above nullDropper) plan.Node {
	switch n := n.(type) {
	case *plan.Join:
		return reduceJoin(n, above)
	case *plan.Filter:
		above = above.withCondition(n.Cond)
	case *plan.Project:
		above = above.below(n.Items)
	case *plan.Aggregate:
		above = above.below(n.Keys)
	case *plan.Sort: // It changes no row.
	default:
		above = nil
	}
	return plan.MapInputs(n, func(input plan.Node) plan.Node { return reduceOuter(input, above) })
}

func reduceJoin(n *plan.Join, above nullDropper) plan.Node {
	j := copyOf(n)
	if n.Type == plan.LeftOuter || n.Type == plan.RightOuter || n.Type == plan.FullOuter {
		padsLeft, padsRight := n.Type.PadsWithNulls()
		padsLeft = padsLeft && !above.drops(outputSet(n.Left))
		padsRight = padsRight && !above.drops(outputSet(n.Right))
		j.Type = joinThatPads(padsLeft, padsRight)
	}

	// What is dropped above applies to a side if its rows go up as they are, and the join's condition if they need a match.
	forSide := func(goesUp, keepsUnmatched bool) (d nullDropper) {
		if goesUp {
			d = above
		}
		if !keepsUnmatched && !j.NullAware {
			d = d.withCondition(j.Cond)
		}
		return d
	}
	keepsLeft, keepsRight := j.Type.KeepsUnmatched()
	padsLeft, padsRight := j.Type.PadsWithNulls()
	j.Left = reduceOuter(n.Left, forSide(!padsLeft, keepsLeft))
	j.Right = reduceOuter(n.Right, forSide(!padsRight && j.Type.HasRightColumns(), keepsRight))
	return j
}

func joinThatPads(left, right bool) plan.JoinType {
	switch {
	case left && right:
		return plan.FullOuter
	case left:
		return plan.RightOuter
	case right:
		return plan.LeftOuter
	default:
		return plan.Inner
	}
}
