package optimize

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
)

// rewriteSetOperations turns INTERSECT into a semi join and EXCEPT into an anti join, on all columns
// and with NULLs equal. With ALL, the copies of a row are numbered on each side, and the numbers must
// agree too; without, the result is made distinct.
//
//	t INTERSECT u   =>  (DISTINCT t) SEMI JOIN u ON t.a <=> u.a
//	t EXCEPT ALL u  =>  t ANTI JOIN u ON t.a <=> u.a AND t.row_number <=> u.row_number
//
// Of three copies in t and one in u, the first has a match and two remain, as EXCEPT ALL requires.
func (o *optimizer) rewriteSetOperations(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		op, ok := n.(*plan.SetOp)
		if !ok {
			return n
		}

		left, right := op.Left, op.Right
		columns := op.Output()
		leftKeys := slices.Clone(columns)
		rightKeys := slices.Clone(right.Output())
		if op.All {
			var leftCopy, rightCopy *plan.Column
			left, leftCopy = o.withRowNumbers(left, plan.Refs(leftKeys), nil)
			right, rightCopy = o.withRowNumbers(right, plan.Refs(rightKeys), nil)
			leftKeys = append(leftKeys, leftCopy)
			rightKeys = append(rightKeys, rightCopy)
			if slices.ContainsFunc(columns, containsFloats) {
				left = distinct(left, uniqueColumns(leftKeys)) // drops no row, but turns -0.0 into 0.0
			}
		} else {
			left = distinct(left, uniqueColumns(columns))
		}

		result := join(plan.LeftSemi, left, right, o.sameValues(leftKeys, rightKeys)...)
		result.At = op.At
		if op.Except {
			result.Type = plan.LeftAnti
		}
		return withColumns(result, columns)
	})
}

func containsFloats(col *plan.Column) bool {
	return col.Type.Contains(types.KindFloat) || col.Type.Contains(types.KindDouble)
}
