package optimize

import (
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// bindings say which expression stands for each of some columns.
type bindings map[plan.ColumnID]plan.Expr

func (with bindings) columns() plan.ColumnSet {
	set := make(plan.ColumnSet, len(with))
	for id := range with {
		set[id] = true
	}
	return set
}

// bind pairs each column with the expression at its position.
func bind[E plan.Expr](columns []*plan.Column, values []E) bindings {
	with := make(bindings, len(columns))
	for i, col := range columns {
		with[col.ID] = values[i]
	}
	return with
}

// definitions binds the columns that the items compute, and none that they pass.
func definitions(items []plan.Item) bindings {
	with := bindings{}
	for _, item := range items {
		if !item.Passes() {
			with[item.Column.ID] = item.Expr
		}
	}
	return with
}

func substituteAll(exprs []plan.Expr, with bindings) []plan.Expr {
	return lists.Map(exprs, func(e plan.Expr) plan.Expr { return plan.Substitute(e, with) })
}
