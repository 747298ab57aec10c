package optimize

import "vonk/internal/engine/plan"

// propagateEmptyRelations replaces what is known to give no rows, and simplifies what reads it.
func (o *optimizer) propagateEmptyRelations(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		if result := withoutEmptyInputs(n); result != nil && !isObserved(n) {
			return result
		}
		return n
	})
}

func isEmpty(n plan.Node) bool {
	values, ok := n.(*plan.Values)
	return ok && values.Rows.Len == 0
}

// withoutEmptyInputs returns nil if n stays as it is.
func withoutEmptyInputs(n plan.Node) plan.Node {
	none := false
	switch n := n.(type) {
	case *plan.Join:
		return withoutEmptySides(n)
	case *plan.Union:
		gone, left := split(n.Inputs, isEmpty)
		if len(left) == 1 {
			items := plan.Pass(n.Columns)
			for i, col := range left[0].Output() {
				items[i].Expr = col
			}
			return project(left[0], items)
		}
		none = len(left) == 0
		if !none && len(gone) > 0 {
			return &plan.Union{At: n.At, Inputs: left, Columns: n.Columns}
		}
	case *plan.Filter:
		none = isEmpty(n.Child) || isLiteral(n.Cond, false)
	case *plan.Limit:
		none = isEmpty(n.Child) || n.Count == 0
	case *plan.Aggregate:
		none = isEmpty(n.Child) && len(n.Keys) > 0
	case *plan.Project, *plan.Sort, *plan.Window, *plan.Expand, *plan.Generate, *plan.Sample:
		none = isEmpty(plan.Inputs(n)[0])
	}
	if none {
		return empty(n)
	}
	return nil
}

func withoutEmptySides(n *plan.Join) plan.Node {
	if !isEmpty(n.Left) && !isEmpty(n.Right) && !isLiteral(n.Cond, false) {
		return nil
	}
	// No pair matches, so only unmatched rows are left.
	left, right := n.Type.KeepsUnmatched()
	switch left, right = left && !isEmpty(n.Left), right && !isEmpty(n.Right); {
	case left && right:
		return nil
	case right:
		return project(n.Right, append(padding(n.Left.Output()), plan.Pass(n.Right.Output())...))
	case !left:
		return empty(n)
	case n.Type == plan.LeftAnti:
		return n.Left
	case n.Type == plan.Existence:
		return extend(n.Left, plan.Item{Column: n.Mark, Expr: plan.False})
	}
	return extend(n.Left, padding(n.Right.Output())...)
}
