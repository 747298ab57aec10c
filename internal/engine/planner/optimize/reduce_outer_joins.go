package optimize

import (
	"slices"

	"vonk/internal/engine/plan"
)

// reduceOuterJoins stops a join from padding a side with NULLs when something above drops all such
// rows anyway: a full join becomes a left or right one, and those become inner.
func (o *optimizer) reduceOuterJoins(n plan.Node) plan.Node { return reduceOuter(n, nil) }

// drops reports whether every row in which the given columns are all NULL is dropped further up.
// A nil drops knows of none.
type drops func(nulls plan.ColumnSet) bool

func (d drops) holds(nulls plan.ColumnSet) bool { return d != nil && d(nulls) }

func (d drops) and(cond plan.Expr) drops {
	if cond != nil && plan.IsVolatile(cond) {
		return nil
	}
	return func(nulls plan.ColumnSet) bool { return rejectsNulls(cond, nulls) || d.holds(nulls) }
}

func (d drops) below(items []plan.Item) drops {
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

func reduceOuter(n plan.Node, above drops) plan.Node {
	switch n := n.(type) {
	case *plan.Join:
		return reduceJoin(n, above)
	case *plan.Filter:
		above = above.and(n.Cond)
	case *plan.Project:
		above = above.below(n.Items)
	case *plan.Aggregate:
		above = above.below(n.Keys)
	case *plan.Sort:
	default:
		above = nil
	}
	return plan.MapInputs(n, func(input plan.Node) plan.Node { return reduceOuter(input, above) })
}

func reduceJoin(n *plan.Join, above drops) plan.Node {
	j := copyOf(n)
	if n.Type == plan.LeftOuter || n.Type == plan.RightOuter || n.Type == plan.FullOuter {
		padsLeft, padsRight := n.Type.PadsWithNulls()
		j.Type = map[[2]bool]plan.JoinType{
			{false, false}: plan.Inner, {false, true}: plan.LeftOuter, {true, false}: plan.RightOuter, {true, true}: plan.FullOuter,
		}[[2]bool{padsLeft && !above.holds(outputSet(n.Left)), padsRight && !above.holds(outputSet(n.Right))}]
	}
	side := func(keepsUnmatched, padded bool) drops {
		d := above
		if padded {
			d = nil
		}
		if !keepsUnmatched && !j.NullAware {
			d = d.and(j.Cond)
		}
		return d
	}
	keepsLeft, keepsRight := j.Type.KeepsUnmatched()
	padsLeft, padsRight := j.Type.PadsWithNulls()
	j.Left = reduceOuter(n.Left, side(keepsLeft, padsLeft))
	j.Right = reduceOuter(n.Right, side(keepsRight, padsRight || (j.Type != plan.Inner && j.Type != plan.RightOuter)))
	return j
}
