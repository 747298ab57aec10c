package command

import (
	"maps"
	"slices"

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
		return r.computeStats(t, analyze)
	}
	c, db, err := r.database(analyze.Database)
	if err != nil {
		return err
	}
	tables, err := c.Tables(r.ctx, db.Name)
	if err != nil {
		return err
	}
	for _, t := range slices.DeleteFunc(tables, isView) {
		if err := r.computeStats(t, analyze); err != nil {
			return err
		}
	}
	return nil
}

func (r runner) computeStats(t *catalog.Table, analyze *ast.AnalyzeTable) error {
	name := []string{t.Database, t.Name}
	rows, err := r.bindTable(name)
	if err != nil {
		return err
	}
	stats := &catalog.Stats{Bytes: session.Tables(rows)[0].Stats(r.ctx).Bytes, Columns: map[string]catalog.ColumnStats{}}
	if t.Stats != nil && t.Stats.Bytes == stats.Bytes { // The data seems unchanged, so what is not measured again still holds.
		stats.Rows = t.Stats.Rows
		maps.Copy(stats.Columns, t.Stats.Columns)
	}
	if !analyze.NoScan {
		fields, err := r.analyzedColumns(t, analyze)
		if err != nil {
			return err
		}
		if err := r.scanStats(rows, fields, stats); err != nil {
			return err
		}
	}
	return r.update(name, func(t *catalog.Table) error {
		t.Stats = stats
		return nil
	})
}

// analyzedColumns returns the columns that a statement asks for.
func (r runner) analyzedColumns(t *catalog.Table, analyze *ast.AnalyzeTable) (fields []types.Field, _ error) {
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
		if field.Type.IsContainer() || field.Type.IsInterval() || field.Type.Kind == types.KindTime {
			return nil, sparkerr.Analysis.New("UNSUPPORTED_FEATURE.ANALYZE_UNSUPPORTED_COLUMN_TYPE",
				"Statistics cannot be collected for the column `%s`, of type %q.", field.Name, field.Type.SQL())
		}
	}
	return fields, nil
}

// scanStats counts the rows and describes the columns, all in one query.
func (r runner) scanStats(rows plan.Node, fields []types.Field, stats *catalog.Stats) error {
	exprs := []ast.Expr{call("count", constant(types.Int, int32(1)))}
	for _, field := range fields {
		exprs = append(exprs, columnAggregates(field)...)
	}
	query, err := r.bind(&ast.Aggregate{Input: &ast.Resolved{Plan: rows}, Exprs: exprs})
	if err != nil {
		return err
	}
	result, err := r.Collect(r.ctx, query)
	if err != nil {
		return err
	}

	values := result.Row(0)
	count := values[0].(int64)
	stats.Rows = &count
	values = values[1:]
	for _, field := range fields {
		stats.Columns[field.Name] = columnStatsOf(values[:aggregatesPerColumn], count)
		values = values[aggregatesPerColumn:]
	}
	return nil
}

func call(name string, args ...ast.Expr) ast.Expr { return &ast.Call{Name: name, Args: args} }

func constant(t *types.Type, value any) ast.Expr {
	return &ast.Literal{Value: &plan.Literal{Type: t, Value: value}}
}

const aggregatesPerColumn = 6

// columnAggregates returns what columnStatsOf needs of a column. As in Spark, strings have lengths but no minimum or maximum.
func columnAggregates(field types.Field) []ast.Expr {
	column := &ast.Column{Parts: []string{field.Name}}
	var ordered ast.Expr = column
	length := constant(types.Long, int64(field.Type.Width()))
	if field.Type.IsStringOrBinary() {
		ordered = constant(types.String, nil)
		length = call("length", column)
	}
	return []ast.Expr{
		&ast.Cast{Child: call("min", ordered), Type: types.String},
		&ast.Cast{Child: call("max", ordered), Type: types.String},
		call("count", column),
		call("approx_count_distinct", column),
		&ast.Cast{Child: call("ceil", call("avg", length)), Type: types.Long},
		&ast.Cast{Child: call("max", length), Type: types.Long},
	}
}

// columnStatsOf takes the values of columnAggregates.
func columnStatsOf(values []any, rows int64) catalog.ColumnStats {
	number := func(i int) int64 {
		n, _ := values[i].(int64) // NULL counts as 0.
		return n
	}
	text := func(i int) *string {
		if s, ok := values[i].(string); ok {
			return &s
		}
		return nil
	}
	notNull := number(2)
	return catalog.ColumnStats{
		Min:       text(0),
		Max:       text(1),
		Nulls:     rows - notNull,
		Distinct:  min(number(3), notNull),
		AvgLength: number(4),
		MaxLength: number(5),
	}
}
