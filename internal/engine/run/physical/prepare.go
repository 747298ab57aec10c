package physical

import (
	"slices"

	"vonk/internal/engine/plan"
)

// Prepare puts an optimized plan in the shape that planning expects. Each call of a user's Python
// function gets a Project of its own, and so a node and a timer. Keys that are evaluated more than once
// are never volatile. A limit stands directly on its sort.
func Prepare(n plan.Node) plan.Node { return plan.Transform(n, prepare) }

func prepare(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Limit:
		if project, ok := n.Child.(*plan.Project); ok && sortsBelow(project) {
			limit := *n
			limit.Child = project.Child
			return &plan.Project{At: project.At, Child: prepare(&limit), Items: project.Items}
		}
	case *plan.Filter:
		// The other conditions go first, as on Spark: they often guard the function.
		conditions := plan.Conjuncts(n.Cond)
		plain := slices.DeleteFunc(slices.Clone(conditions), callsPython)
		if len(plain) > 0 && len(plain) < len(conditions) && !plan.IsVolatile(plan.And(plain...)) {
			python := slices.DeleteFunc(conditions, func(e plan.Expr) bool { return !callsPython(e) })
			n = &plan.Filter{At: n.At, Child: &plan.Filter{At: n.At, Child: n.Child, Cond: plan.And(plain...)}, Cond: plan.And(python...)}
		}
		return computeBelow(n, isPython)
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

func sortsBelow(n plan.Node) bool {
	if project, ok := n.(*plan.Project); ok {
		return !slices.ContainsFunc(plan.ExprsOf(project.Items), plan.IsVolatile) && sortsBelow(project.Child)
	}
	sort, ok := n.(*plan.Sort)
	return ok && sort.Global
}

func isPython(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && call.Fn.Python != ""
}

func callsPython(e plan.Expr) bool { return plan.Any(e, isPython) }

// computeBelow moves the wanted expressions of a node with one input into Projects under it.
func computeBelow(n plan.Node, wanted func(plan.Expr) bool) plan.Node {
	if !slices.ContainsFunc(plan.Exprs(n), func(e plan.Expr) bool { return plan.Any(e, wanted) }) {
		return n
	}
	child, at := plan.Inputs(n)[0], plan.At(n.Origin())
	var computed []plan.Item
	moved := plan.MapExprs(n, func(e plan.Expr) plan.Expr {
		return plan.TransformExpr(e, func(e plan.Expr) plan.Expr {
			if !wanted(e) || !plan.SetOf(child.Output()).Covers(e) {
				return e
			}
			if i := slices.IndexFunc(computed, func(item plan.Item) bool { return plan.Equal(item.Expr, e) }); i >= 0 && !plan.IsVolatile(e) {
				return computed[i].Column
			}
			item := plan.Define("_computed", e)
			computed = append(computed, item)
			child = &plan.Project{At: at, Child: child, Items: append(plan.Pass(child.Output()), item)}
			return item.Column
		})
	})
	moved = plan.MapInputs(moved, func(plan.Node) plan.Node { return child })
	if len(moved.Output()) == len(n.Output()) {
		return moved
	}
	return &plan.Project{At: at, Child: moved, Items: plan.Pass(n.Output())}
}
