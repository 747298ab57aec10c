package optimize

import (
	"vonk/internal/engine/plan"
)

// improveSubqueries improves the plan of each scalar subquery as a query of its own:
//
//	Filter x > (Aggregate max(y) over Relation [y, z])  =>  Filter x > (Aggregate max(y) over Relation [y])
//
// After lowering no subquery reads an outer column, so none depends on the plan around it.
func (o *optimizer) improveSubqueries(n plan.Node) plan.Node {
	return mapSubqueries(n, func(sub *plan.Subquery) plan.Expr {
		if o.improved[sub.Plan] == nil {
			o.improved[sub.Plan] = o.run(improvingRules(), sub.Plan)
		}
		return &plan.Subquery{Plan: o.improved[sub.Plan]}
	})
}
