package optimize

import "vonk/internal/engine/plan"

// maxCopiedLimit is the largest limit worth applying early, at the price of gathering rows twice.
const maxCopiedLimit = 100_000

// pushDownLimits moves a Limit under Projects, which puts it directly over a Sort as a top-N, and
// merges it with another. A copy of it goes into each input of a Union and into the side that an
// outer join keeps.
func (o *optimizer) pushDownLimits(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		if limit, ok := n.(*plan.Limit); ok && !limit.Tail {
			return pushLimit(limit)
		}
		return n
	})
}

func pushLimit(limit *plan.Limit) plan.Node {
	over := func(child plan.Node) plan.Node { return pushLimit(withInput(limit, child).(*plan.Limit)) }
	early := func(input plan.Node) plan.Node {
		if limit.Count < 0 || limit.Offset+limit.Count > maxCopiedLimit {
			return input
		}
		return pushLimit(&plan.Limit{At: limit.At, Child: input, Count: limit.Offset + limit.Count})
	}
	switch child := limit.Child.(type) {
	case *plan.Project:
		if !isVolatile(child) {
			return withInput(child, over(child.Child))
		}
	case *plan.Limit:
		if !child.Tail {
			merged := &plan.Limit{At: limit.At, Child: child.Child, Offset: child.Offset + limit.Offset, Count: limit.Count}
			if left := max(child.Count-limit.Offset, 0); child.Count >= 0 && (limit.Count < 0 || left < limit.Count) {
				merged.Count = left
			}
			return pushLimit(merged)
		}
	case *plan.Union:
		return withInput(limit, plan.MapInputs(child, early))
	case *plan.Join:
		j := copyOf(child)
		switch j.Type {
		case plan.LeftOuter:
			j.Left = early(j.Left)
		case plan.RightOuter:
			j.Right = early(j.Right)
		}
		return withInput(limit, j)
	}
	return limit
}
