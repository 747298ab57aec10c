package analyze

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// unpivotRow is one of the rows that each row of the input becomes.
type unpivotRow struct {
	label  string
	values []value
}

func (a *analyzer) unpivot(r *ast.Unpivot) *relation {
	input := a.relation(r.Input)
	b := a.binder("UNPIVOT", input)
	ids := b.scalars(r.IDs)
	rows := b.unpivotRows(r, ids)
	if r.ImplicitIDs {
		var unpivoted []value
		for _, row := range rows {
			unpivoted = append(unpivoted, row.values...)
		}
		ids = input.unread(plainColumns(unpivoted, "value"))
	}

	node := &plan.Expand{At: a.at, Child: b.input(), InOrder: true}
	for _, id := range ids {
		col := plan.NewColumn(id.label(), id.dataType(), id.expr.IsNullable())
		col.Metadata = id.metadata
		node.Columns = append(node.Columns, col)
	}
	node.Columns = append(node.Columns, plan.NewColumn(r.VariableName, types.String, false))
	for _, row := range rows {
		node.Rows = append(node.Rows, append(exprsOf(ids), function.TextLiteral(row.label)))
	}
	var present []plan.Expr
	for at, name := range r.ValueNames {
		values := lists.Map(rows, func(row unpivotRow) value { return row.values[at] })
		col := plan.NewColumn(name, a.unpivotType(values), plan.AnyNullable(exprsOf(values)))
		for i, v := range values {
			node.Rows[i] = append(node.Rows[i], a.env.Cast(v.expr, col.Type))
		}
		node.Columns = append(node.Columns, col)
		present = append(present, a.apply("isnotnull", col))
	}

	out := newRelation(node, input)
	out.renamed = map[plan.ColumnID]plan.ColumnID{}
	for i, id := range ids {
		if col, ok := id.expr.(*plan.Column); ok {
			out.fields[i].qualifier = id.qualifier
			out.renamed[col.ID] = node.Columns[i].ID
		}
	}
	if r.ExcludeNulls {
		out.node = &plan.Filter{At: a.at, Child: node, Cond: a.balancedTree("or", present)}
	}
	return out
}

func (b *binder) unpivotRows(r *ast.Unpivot, ids []value) (rows []unpivotRow) {
	add := func(label string, values ...value) {
		if len(values) != len(r.ValueNames) {
			fail("UNPIVOT_VALUE_SIZE_MISMATCH",
				"UNPIVOT names %d value columns, but one of its groups has %d.", len(r.ValueNames), len(values))
		}
		if label == "" {
			label = strings.Join(lists.Map(values, value.label), "_")
		}
		rows = append(rows, unpivotRow{label, values})
	}
	if r.Values == nil {
		for _, v := range b.from[0].unread(plainColumns(ids, "id")) {
			add("", v)
		}
	}
	for _, group := range r.Values {
		values := b.scalars(group.Columns)
		if len(group.Columns) > 1 || len(r.ValueNames) > 1 {
			add(group.Label, values...)
			continue
		}
		for _, v := range values { // several for a star
			add(group.Label, v)
		}
	}
	if len(rows) == 0 {
		fail("UNPIVOT_REQUIRES_VALUE_COLUMNS", "UNPIVOT needs at least one column that is not an id.")
	}
	return rows
}

// plainColumns returns the expressions of ids or values from which the other kind is inferred.
func plainColumns(values []value, kind string) []plan.Expr {
	if at := slices.IndexFunc(values, func(v value) bool { return !isColumn(v.expr) }); at >= 0 {
		fail("UNPIVOT_REQUIRES_ATTRIBUTES",
			"The %s %q of UNPIVOT must be a column, unless both ids and values are listed.", kind, values[at].sql())
	}
	return exprsOf(values)
}

func (a *analyzer) unpivotType(values []value) *types.Type {
	common, ok := a.env.CommonTypeWithoutStrings(lists.Map(values, value.dataType)...)
	if !ok {
		fail("UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "The columns to unpivot must share a least common type, but %s.", typedNames(values))
	}
	return common
}

// typedNames lists the first value of each type.
func typedNames(values []value) string {
	var names []string
	seen := map[string]bool{}
	for _, v := range values {
		if t := v.dataType().SQL(); !seen[t] {
			seen[t] = true
			names = append(names, quote(v.label())+" is "+t)
		}
	}
	return strings.Join(names, ", ")
}
