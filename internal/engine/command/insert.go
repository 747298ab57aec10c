package command

import (
	"slices"
	"strings"

	"vonk/internal/engine/ast"
	"vonk/internal/engine/catalog"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/session"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/source/formats"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
)

func (r runner) insert(insert *ast.Insert) error {
	w, t, err := r.planInsert(insert)
	if err != nil {
		return err
	}
	if err := r.rewrite(t, w); err != nil {
		return err
	}
	if view, views := r.FindView(insert.Table); view != nil {
		return r.Relist(r.ctx, view, views)
	}
	return nil
}

// viewedFiles returns the table that a temporary view is, if it only reads one folder.
func viewedFiles(view *session.View) (*catalog.Table, error) {
	bound, _ := view.Query.(*ast.Resolved)
	if bound == nil {
		return nil, notTable([]string{view.Name})
	}
	spec, table := session.SpecOf(bound.Plan)
	if table == nil || len(table.Layout().Roots) != 1 {
		return nil, sparkerr.Analysis.New("UNSUPPORTED_INSERT.RDD_BASED", "The view `%s` is more than a read of one folder, so it takes no rows.", view.Name)
	}
	return &catalog.Table{
		ID: catalog.ID{Name: view.Name}, Kind: catalog.External, Schema: catalog.Schema{Type: table.Schema()}, Format: formats.Name(spec.Format),
		Location: table.Layout().Roots[0], Options: spec.Options, PartitionBy: table.Layout().PartitionBy, BucketBy: spec.BucketBy, Buckets: spec.Buckets,
	}, nil
}

// rewrite writes to a table, after which its statistics no longer hold.
func (r runner) rewrite(t *catalog.Table, w *write) error {
	if err := r.dropStats(t); err != nil {
		return err
	}
	if len(t.Unlisted) > 0 {
		return r.writeAndEnlist(t, w)
	}
	return r.write(w)
}

func (r runner) dropStats(t *catalog.Table) error {
	if t.Stats == nil {
		return nil
	}
	return r.update([]string{t.Database, t.Name}, func(t *catalog.Table) error {
		t.Stats = nil
		return nil
	})
}

func (r runner) planInsert(insert *ast.Insert) (*write, *catalog.Table, error) {
	t, err := r.target(insert.Table)
	if err != nil {
		return nil, nil, err
	}
	static, err := r.partitionValues(t, insert.Partition)
	if err != nil {
		return nil, nil, err
	}
	rows, err := r.fit(t, insert, static)
	if err != nil {
		return nil, nil, err
	}
	w := writeTo(t, rows, files.Append)
	w.Options = session.MergeOptions(t.Options, insert.Options)
	if !insert.Overwrite {
		return w, t, nil
	}
	if w.Mode = files.Overwrite; insert.Dynamic {
		w.Options = session.MergeOptions(w.Options, files.Options{"partitionOverwriteMode": "dynamic"})
	}
	for _, name := range t.PartitionBy[:len(static)] {
		if static[name] == nil {
			return nil, nil, sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1168", "The partition columns that have a value must be the first of %q.", t.PartitionBy)
		}
		w.Static = append(w.Static, static[name].Value)
	}
	return w, t, nil
}

// fit returns the rows of an insert with exactly the table's columns.
func (r runner) fit(t *catalog.Table, insert *ast.Insert, static map[string]*plan.Literal) (plan.Node, error) {
	targets, err := r.targets(t, insert.Columns, static)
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
	given := rows.Output()
	if len(given) > len(targets) || len(given) < len(targets) && !insert.ByName {
		kind := "NOT_ENOUGH_DATA_COLUMNS"
		if len(given) > len(targets) {
			kind = "TOO_MANY_DATA_COLUMNS"
		}
		return nil, sparkerr.Analysis.New("INSERT_COLUMN_ARITY_MISMATCH."+kind, "The rows for %s need the columns %s, and have %s.", t.ID, types.Struct(targets...), plan.SchemaOf(given))
	}
	values := map[string]plan.Expr{}
	for col, column := range given {
		if insert.ByName {
			if col = files.FieldIndex(targets, column.Name, r.Conf()); col < 0 {
				return nil, incompatible("EXTRA_COLUMNS", t, "it has no column `%s` to fill", column.Name)
			}
			if values[targets[col].Name] != nil {
				return nil, incompatible("AMBIGUOUS_COLUMN_NAME", t, "the rows have two columns `%s`", column.Name)
			}
		}
		values[targets[col].Name] = column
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
		if value, err = r.store(value, field, t, insert.ByName); err != nil {
			return nil, err
		}
		item := plan.Define(field.Name, value)
		item.Column.Metadata = field.Metadata
		project.Items = append(project.Items, item)
	}
	return project, nil
}

// targets returns the columns that an insert's query fills, in its order.
func (r runner) targets(t *catalog.Table, names []string, static map[string]*plan.Literal) (targets []types.Field, _ error) {
	if names == nil {
		return slices.DeleteFunc(slices.Clone(t.Schema.Fields), func(field types.Field) bool { return static[field.Name] != nil }), nil
	}
	for _, name := range names {
		col, err := r.column(t, name)
		if err != nil {
			return nil, err
		}
		if static[t.Schema.Fields[col].Name] != nil {
			return nil, sparkerr.Analysis.New("STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST", "The column `%s` has its value from PARTITION already.", name)
		}
		targets = append(targets, t.Schema.Fields[col])
	}
	return targets, r.checkDistinct(targets)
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
