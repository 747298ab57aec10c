package physical

import (
	"slices"

	"vonk/internal/engine/plan"
)

// Prepare puts an optimized plan in the shape that planning expects:
//
//   - Each call of a user's Python function has a Project of its own, and so a node and a timer.
//   - The keys of a sort or a window, which are evaluated more than once, are never volatile.
//   - A limit stands directly on its sort.
func Prepare(n plan.Node) plan.Node { return plan.Transform(n, prepare) }

func prepare(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Limit:
		return pushLimitToSort(n)
	case *plan.Filter:
		return computeBelow(testPythonLast(n), isPython)
	case *plan.Sort, *plan.Window:
		return computeBelow(n, func(e plan.Expr) bool {
			call, ok := e.(*plan.Call)
			return ok && (call.Fn.Volatile || isPython(e))
		})
	case *plan.Project, *plan.Aggregate, *plan.Generate, *plan.Expand, *plan.Repartition:
		return computeBelow(n, isPython)
	}
	return n
}

// pushLimitToSort turns Limit(Project(Sort)) into Project(Limit(Sort)), through any number of Projects.
func pushLimitToSort(n *plan.Limit) plan.Node {
	projects, below := peelProjects(n.Child)
	if sort, ok := below.(*plan.Sort); !ok || !sort.Global || len(projects) == 0 {
		return n
	}
	outer := projects[0]
	limit := *n
	limit.Child = outer.Child
	return &plan.Project{At: outer.At, Child: pushLimitToSort(&limit), Items: outer.Items}
}

// testPythonLast splits a filter so that its other conditions are tested first, as on Spark. They often guard the function:
// udf(x) > 0 AND x IS NOT NULL calls udf only for the rows that have an x.
func testPythonLast(n *plan.Filter) *plan.Filter {
	var plain, python []plan.Expr
	for _, cond := range plan.Conjuncts(n.Cond) {
		if plan.Any(cond, isPython) {
			python = append(python, cond)
		} else {
			plain = append(plain, cond)
		}
	}
	if len(plain) == 0 || len(python) == 0 || hasVolatile(plain) {
		return n
	}
	first := &plan.Filter{At: n.At, Child: n.Child, Cond: plan.And(plain...)}
	return &plan.Filter{At: n.At, Child: first, Cond: plan.And(python...)}
}

func isPython(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && call.Fn.Python != ""
}

// computeBelow moves the wanted expressions of a node with one input into Projects under it, one each:
//
//	Filter udf(a) > 0  ─▶  Project a ( Filter _computed > 0 ( Project a, udf(a) AS _computed ) )
func computeBelow(n plan.Node, isWanted func(plan.Expr) bool) plan.Node {
	if !slices.ContainsFunc(plan.Exprs(n), func(e plan.Expr) bool { return plan.Any(e, isWanted) }) {
		return n
	}
	child := plan.Inputs(n)[0]
	at := plan.At(n.Origin())
	var computed []plan.Item
	move := func(e plan.Expr) plan.Expr {
		if !isWanted(e) || !plan.SetOf(child.Output()).Covers(e) {
			return e
		}
		earlier := slices.IndexFunc(computed, func(item plan.Item) bool { return plan.Equal(item.Expr, e) })
		if earlier >= 0 && !plan.IsVolatile(e) {
			return computed[earlier].Column
		}
		item := plan.Define("_computed", e)
		computed = append(computed, item)
		child = &plan.Project{At: at, Child: child, Items: append(plan.Pass(child.Output()), item)}
		return item.Column
	}

	moved := plan.MapExprs(n, func(e plan.Expr) plan.Expr { return plan.TransformExpr(e, move) })
	moved = plan.MapInputs(moved, func(plan.Node) plan.Node { return child })
	if len(moved.Output()) == len(n.Output()) {
		return moved
	}
	return &plan.Project{At: at, Child: moved, Items: plan.Pass(n.Output())}
}
