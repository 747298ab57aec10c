package command

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

func (r runner) analyzeTable(analyze *ast.AnalyzeTable) error {
	if analyze.Table != nil {
		t, err := r.table(analyze.Table)
		if err != nil {
			return err
		}
		return r.measure(t, analyze)
	}
	c, db, err := r.database(analyze.Database)
	if err != nil {
		return err
	}
	tables, err := c.Tables(r.ctx, db.Name)
	for _, t := range tables {
		if err == nil && !isView(t) {
			err = r.measure(t, analyze)
		}
	}
	return err
}

func (r runner) measure(t *catalog.Table, analyze *ast.AnalyzeTable) error {
	name := []string{t.Database, t.Name}
	table, err := r.bindTable(name)
	if err != nil {
		return err
	}
	stats := &catalog.Stats{Bytes: session.Tables(table)[0].Stats(r.ctx).Bytes, Columns: map[string]catalog.ColumnStats{}}
	if t.Stats != nil && t.Stats.Bytes == stats.Bytes {
		stats.Rows = t.Stats.Rows
		for column, known := range t.Stats.Columns {
			stats.Columns[column] = known
		}
	}
	if !analyze.NoScan {
		fields, err := r.measured(t, analyze)
		if err != nil {
			return err
		}
		if err := r.scanStats(table, fields, stats); err != nil {
			return err
		}
	}
	return r.update(name, func(t *catalog.Table) error {
		t.Stats = stats
		return nil
	})
}

// measured returns the columns that a statement asks for.
func (r runner) measured(t *catalog.Table, analyze *ast.AnalyzeTable) (fields []types.Field, _ error) {
	if analyze.AllColumns {
		fields = t.Schema.Fields
	}
	for _, name := range analyze.Columns {
		col, err := r.column(t, name)
		if err != nil {
			return nil, noColumn(t, name)
		}
		fields = append(fields, t.Schema.Fields[col])
	}
	for _, field := range fields {
		if field.Type.Kind > types.KindTimestampNTZ {
			return nil, sparkerr.Analysis.New("UNSUPPORTED_FEATURE.ANALYZE_UNSUPPORTED_COLUMN_TYPE", "There are no statistics for `%s`, of type %q.", field.Name, field.Type.SQL())
		}
	}
	return fields, nil
}

// scanStats counts the rows and describes the columns, all in one query.
func (r runner) scanStats(table plan.Node, fields []types.Field, stats *catalog.Stats) error {
	call := func(name string, args ...ast.Expr) ast.Expr { return &ast.Call{Name: name, Args: args} }
	as := func(t *types.Type, e ast.Expr) ast.Expr { return &ast.Cast{Child: e, Type: t} }
	constant := func(t *types.Type, value any) ast.Expr {
		return &ast.Literal{Value: &plan.Literal{Type: t, Value: value}}
	}
	exprs := []ast.Expr{call("count", constant(types.Int, int32(1)))}
	for _, field := range fields {
		column := &ast.Column{Parts: []string{field.Name}}
		ranged := ast.Expr(column)
		length := constant(types.Long, int64(field.Type.Width()))
		if field.Type.Kind == types.KindString || field.Type.Kind == types.KindBinary {
			ranged, length = constant(types.String, nil), call("length", column)
		}
		exprs = append(exprs, as(types.String, call("min", ranged)), as(types.String, call("max", ranged)), call("count", column),
			call("approx_count_distinct", column), as(types.Long, call("ceil", call("avg", length))), as(types.Long, call("max", length)))
	}
	query, err := r.bind(&ast.Aggregate{Input: &ast.Resolved{Plan: table}, Exprs: exprs})
	if err != nil {
		return err
	}
	result, err := r.Collect(r.ctx, query)
	if err != nil {
		return err
	}
	row := result.Row(0)
	number := func(col int) int64 { x, _ := row[col].(int64); return x }
	text := func(col int) *string {
		if x, ok := row[col].(string); ok {
			return &x
		}
		return nil
	}
	stats.Rows = new(number(0))
	for i, field := range fields {
		at := 1 + 6*i
		stats.Columns[field.Name] = catalog.ColumnStats{
			Min: text(at), Max: text(at + 1), Nulls: *stats.Rows - number(at+2), Distinct: min(number(at+3), number(at+2)),
			AvgLength: number(at + 4), MaxLength: number(at + 5),
		}
	}
	return nil
}
