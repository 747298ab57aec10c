package analyze

import (
	"strconv"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// inlineTable binds VALUES.
func (a *analyzer) inlineTable(r *ast.Values) *relation {
	b := a.binder("VALUES")
	rows := make([][]plan.Expr, len(r.Rows))
	for i, row := range r.Rows {
		if len(row) != len(r.Rows[0]) {
			fail("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
				"Invalid inline table: row %d has %d columns, but the first row has %d.", i+1, len(row), len(r.Rows[0]))
		}
		rows[i] = lists.Map(row, func(e ast.Expr) plan.Expr {
			v := b.expr(e)
			if b.calls != (callCounts{}) || plan.IsVolatile(v.expr) || len(plan.Free(v.expr)) > 0 {
				fail("INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE",
					"Invalid inline table: %q is not a constant.", v.sql())
			}
			return v.expr
		})
	}

	var columns []*plan.Column
	readsClock := false
	for col := range rows[0] {
		name := "col" + strconv.Itoa(col+1)
		if alias, ok := r.Rows[0][col].(*ast.Alias); ok {
			name = alias.Names[0]
		}
		cells := lists.Map(rows, func(row []plan.Expr) plan.Expr { return row[col] })
		t, ok := a.env.CommonTypeWithoutStrings(plan.TypesOf(cells)...)
		if !ok {
			fail("INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
				"Invalid inline table: the column %s has values of incompatible types.", quote(name))
		}
		columns = append(columns, plan.NewColumn(name, t, plan.AnyNullable(cells)))
		for _, row := range rows {
			row[col] = a.env.Cast(row[col], t)
			if plan.Any(row[col], isClock) {
				readsClock = true
			} else {
				row[col] = a.evaluate(row[col])
			}
		}
	}

	if readsClock { // The time is that of each query that reads these rows.
		return newRelation(&plan.Expand{At: a.at, Child: oneRow(), Columns: columns, Rows: rows, InOrder: true})
	}
	batch := &vector.Batch{Len: len(rows)}
	for col, column := range columns {
		values := lists.Map(rows, func(row []plan.Expr) any { return row[col].(*plan.Literal).Value })
		batch.Cols = append(batch.Cols, vector.FromValues(column.Type, values...))
	}
	return newRelation(&plan.Values{At: a.at, Columns: columns, Rows: batch})
}

func isClock(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && call.Fn.Properties.Has(kernel.ReadsClock)
}
