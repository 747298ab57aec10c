package optimize

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
)

// rewriteSetOperations turns INTERSECT into a semi join and EXCEPT into an anti join, on all columns
// and with NULLs equal. With ALL, the copies of a row are numbered on each side, and the numbers must
// agree too; without, the result is made distinct.
func (o *optimizer) rewriteSetOperations(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		op, ok := n.(*plan.SetOp)
		if !ok {
			return n
		}
		left := op.Left
		right := op.Right
		columns := op.Output()
		leftKeys := slices.Clone(columns)
		rightKeys := slices.Clone(right.Output())
		if op.All {
			var leftCopy, rightCopy *plan.Column
			left, leftCopy = o.numbered(left, plan.Refs(leftKeys), nil)
			right, rightCopy = o.numbered(right, plan.Refs(rightKeys), nil)
			leftKeys = append(leftKeys, leftCopy)
			rightKeys = append(rightKeys, rightCopy)
			if slices.ContainsFunc(columns, hasTwoZeros) {
				left = distinct(left, plan.Free(plan.Refs(leftKeys)...)) // drops no row, and spells -0.0 as 0.0
			}
		} else {
			left = distinct(left, plan.Free(plan.Refs(columns)...))
		}
		result := join(plan.LeftSemi, left, right, o.sameValues(leftKeys, rightKeys)...)
		result.At = op.At
		if op.Except {
			result.Type = plan.LeftAnti
		}
		return withColumns(result, columns)
	})
}

func hasTwoZeros(col *plan.Column) bool {
	return col.Type.Contains(types.KindFloat) || col.Type.Contains(types.KindDouble)
}
