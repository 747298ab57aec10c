package optimize

import (
	"fmt"
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// verify fails the query if a self-check found a problem in a plan. The source says where the plan came from.
func (o *optimizer) verify(source string, n plan.Node, problem error) {
	if problem != nil {
		o.fail(sparkerr.Internal("%s is not a valid plan: %v\n%s", source, problem, plan.Format(n)))
	}
}

// checkExecutable returns an error if a plan still has something that the required rules remove.
func checkExecutable(n plan.Node) (err error) {
	plan.Walk(n, func(n plan.Node) {
		if err == nil && !isExecutable(n) {
			err = fmt.Errorf("no operator executes %s", n)
		}
	})
	return err
}

func isExecutable(n plan.Node) bool {
	if slices.ContainsFunc(computedExprs(n), hasOuterReferences) {
		return false
	}
	switch n := n.(type) {
	case *plan.Hint, *plan.SetOp:
		return false
	case *plan.Join:
		return !n.Lateral
	case *plan.Aggregate:
		return !slices.ContainsFunc(n.Calls, isDistinctCall)
	}
	return true
}
