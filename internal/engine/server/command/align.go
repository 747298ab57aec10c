package command

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// alignColumns returns the rows of an insert with exactly the table's columns.
func (r runner) alignColumns(t *catalog.Table, insert *ast.Insert, static map[string]*plan.Literal) (plan.Node, error) {
	targets, err := r.targetColumns(t, insert.Columns, static)
	if err != nil {
		return nil, err
	}
	query, err := r.withDefaults(insert.Query, targets)
	if err != nil {
		return nil, err
	}
	rows, err := r.bind(query)
	if err != nil {
		return nil, err
	}
	values, err := r.matchColumns(t, rows.Output(), targets, insert.ByName)
	if err != nil {
		return nil, err
	}

	project := &plan.Project{At: plan.At(rows.Origin()), Child: rows}
	for _, field := range t.Schema.Fields {
		value := values[field.Name]
		if literal := static[field.Name]; literal != nil {
			value = literal
		} else if value == nil {
			if value, err = r.defaultOf(field); err != nil {
				return nil, err
			}
		}
		if value, err = r.castForStorage(value, field, t, insert.ByName); err != nil {
			return nil, err
		}
		item := plan.Define(field.Name, value)
		item.Column.Metadata = field.Metadata
		project.Items = append(project.Items, item)
	}
	return project, nil
}

// matchColumns returns the column of a query that fills each target, by the target's name.
func (r runner) matchColumns(t *catalog.Table, given []*plan.Column, targets []types.Field, byName bool) (map[string]plan.Expr, error) {
	if len(given) > len(targets) || (len(given) < len(targets) && !byName) {
		kind, problem := arityMismatch(len(given), len(targets))
		return nil, sparkerr.Analysis.New("INSERT_COLUMN_ARITY_MISMATCH."+kind,
			"Cannot write to %s: there are %s. The table needs %s, but the data has %s.",
			t.ID, problem, types.Struct(targets...), plan.SchemaOf(given))
	}
	values := map[string]plan.Expr{}
	for col, column := range given {
		if byName {
			col = r.fieldIndex(targets, column.Name)
			if col < 0 {
				return nil, incompatible("EXTRA_COLUMNS", t, "it has no column `%s` to fill", column.Name)
			}
			if values[targets[col].Name] != nil {
				return nil, incompatible("AMBIGUOUS_COLUMN_NAME", t, "the data has two columns named `%s`", column.Name)
			}
		}
		values[targets[col].Name] = column
	}
	return values, nil
}

// arityMismatch returns the subclass of Spark's condition for a query with the wrong number of columns, and says it in words.
func arityMismatch(given, wanted int) (kind, problem string) {
	if given > wanted {
		return "TOO_MANY_DATA_COLUMNS", "too many data columns"
	}
	return "NOT_ENOUGH_DATA_COLUMNS", "not enough data columns"
}

// targetColumns returns the columns that an insert's query fills, in its order.
func (r runner) targetColumns(t *catalog.Table, names []string, static map[string]*plan.Literal) (targets []types.Field, _ error) {
	if names == nil {
		return slices.DeleteFunc(slices.Clone(t.Schema.Fields), func(field types.Field) bool { return static[field.Name] != nil }), nil
	}
	for _, name := range names {
		col, err := r.column(t, name)
		if err != nil {
			return nil, err
		}
		if static[t.Schema.Fields[col].Name] != nil {
			return nil, sparkerr.Analysis.New("STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST",
				"The column `%s` already has a value from the PARTITION clause. Remove it from the column list.", name)
		}
		targets = append(targets, t.Schema.Fields[col])
	}
	return targets, files.CheckDistinctNames(targets, r.Conf())
}

// withDefaults replaces the word DEFAULT in VALUES or a select list.
func (r runner) withDefaults(query ast.Relation, targets []types.Field) (_ ast.Relation, err error) {
	replace := func(row []ast.Expr) []ast.Expr {
		row = slices.Clone(row)
		for col, e := range row[:min(len(row), len(targets))] {
			if isDefault(e) && err == nil {
				var value *plan.Literal
				value, err = r.defaultOf(targets[col])
				row[col] = &ast.Literal{Value: value}
			}
		}
		return row
	}
	switch query := query.(type) {
	case *ast.Values:
		values := &ast.Values{Rel: query.Rel}
		for _, row := range query.Rows {
			values.Rows = append(values.Rows, replace(row))
		}
		return values, err
	case *ast.Project:
		if slices.ContainsFunc(query.Exprs, isDefault) && !r.binds(query) { // If it binds, "default" is a column.
			project := *query
			project.Exprs = replace(query.Exprs)
			return &project, err
		}
	}
	return query, nil
}

func isDefault(e ast.Expr) bool {
	name, ok := e.(*ast.Column)
	return ok && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "default")
}

func (r runner) binds(query ast.Relation) bool {
	_, err := r.bind(query)
	return err == nil
}
