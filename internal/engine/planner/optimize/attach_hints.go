package optimize

import "vonk/internal/engine/plan"

// attachHints moves each Hint to its side of the nearest join above, and drops one that has no join:
//
//	a JOIN (Filter over Hint broadcast over b)  =>  a JOIN (Filter over b), rightHint=broadcast
//
// A hint chooses how a join runs, and never changes its rows.
func (o *optimizer) attachHints(n plan.Node) plan.Node {
	n, _ = liftHint(n)
	return n
}

// liftHint returns n without hints, and the one that is still looking for its join.
func liftHint(n plan.Node) (plan.Node, plan.Strategy) {
	if hint, ok := n.(*plan.Hint); ok {
		child, _ := liftHint(hint.Child)
		return child, hint.Strategy
	}
	var hints []plan.Strategy
	n = plan.MapInputs(n, func(input plan.Node) plan.Node {
		input, hint := liftHint(input)
		hints = append(hints, hint)
		return input
	})
	if j, ok := n.(*plan.Join); ok && (hints[0] != plan.NoStrategy || hints[1] != plan.NoStrategy) {
		j = copyOf(j)
		j.LeftHint, j.RightHint = hints[0], hints[1]
		return j, plan.NoStrategy
	}
	if len(hints) == 1 {
		return n, hints[0]
	}
	return n, plan.NoStrategy
}
