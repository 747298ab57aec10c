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
	"vonk/internal/engine/table"
)

func (r runner) insert(insert *ast.Insert) error {
	t, err := r.target(insert.Table)
	if err != nil {
		return err
	}
	if err := r.insertInto(t, insert); err != nil {
		return err
	}
	if view, views := r.FindView(insert.Table); view != nil {
		return r.RefreshView(r.ctx, view, views)
	}
	return nil
}

func (r runner) insertInto(t *catalog.Table, insert *ast.Insert) error {
	w, err := r.planInsert(t, insert)
	if err != nil {
		return err
	}
	return r.writeTable(t, w)
}

func (r runner) planInsert(t *catalog.Table, insert *ast.Insert) (*write, error) {
	if err := r.checkOneFolder(t); err != nil {
		return nil, err
	}
	t, err := r.withFoundPartitions(t)
	if err != nil {
		return nil, err
	}
	static, err := r.partitionValues(t, insert.Partition)
	if err != nil {
		return nil, err
	}
	rows, err := r.fit(t, insert, static)
	if err != nil {
		return nil, err
	}
	w := writeTo(t, rows, table.Append)
	if insert.Overwrite {
		w.spec.Mode = table.Overwrite
		w.spec.PartitionFolders = t.PartitionsByName()
	}
	for _, name := range t.PartitionBy[:len(static)] {
		if static[name] != nil {
			w.spec.StaticPartition = append(w.spec.StaticPartition, static[name].Value)
		}
	}
	switch {
	case len(w.spec.StaticPartition) < len(static) && insert.Overwrite:
		return nil, sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1168", "The partition columns that have a value must be the first of %q.", t.PartitionBy)
	case !insert.Overwrite && (len(w.spec.StaticPartition) < len(t.PartitionBy) || t.OwnsDefinition()):
		w.spec.StaticPartition = nil // An append only needs it to register a partition that gets no rows.
	}
	return w, r.addInsertOptions(w, t, insert)
}

// checkOneFolder refuses a write to a table whose location is a glob. It would make a folder of that name, and hide the others.
func (r runner) checkOneFolder(t *catalog.Table) error {
	if t.Kind != catalog.External || t.OwnsDefinition() {
		return nil
	}
	store, location, err := r.resolve(t)
	if err != nil {
		return err
	}
	if matches, err := files.MatchesAsGlob(r.ctx, store, location); err != nil || !matches {
		return err
	}
	return sparkerr.Unsupported("writing to the table %s, whose location is a glob; write to one of its folders instead", t.ID)
}

// withFoundPartitions gives a table that declares no partition columns those of the folders that others have made in it.
func (r runner) withFoundPartitions(t *catalog.Table) (*catalog.Table, error) {
	if t.Kind != catalog.External || t.OwnsDefinition() || len(t.PartitionBy) > 0 || t.OnlyRoot || t.Created.IsZero() {
		return t, nil
	}
	found := *t
	fields, err := r.discoverLayout(&found, t.Schema.Fields)
	if err != nil || !found.Discovers {
		return t, err
	}
	return &found, r.arrange(&found, fields)
}

// addInsertOptions gives a write those options of an insert that Spark would pass on. It refuses the ones that Spark would
// silently drop if the write would then lose or repeat rows.
func (r runner) addInsertOptions(w *write, t *catalog.Table, insert *ast.Insert) error {
	asked := *w
	asked.addOptions(withoutPath(insert.Options))
	// Spark passes a writer's options on only if the writer names the format of a table that owns its definition.
	if !insert.FromWriter || (t.OwnsDefinition() && r.format(insert.Format) == t.Format) {
		w.spec.Options = asked.spec.Options
	} else {
		w.addOptions(catalog.StoreOptions(insert.Options))
		// Whoever asks for encryption must not get plain text, even if Spark would give that.
		if _, err := r.planWrite(&asked); sparkerr.Condition(err) == sparkerr.UnsupportedOperation {
			return err
		}
	}

	mayHavePartitions := len(t.Partitions) > 0 || t.OwnsDefinition()
	if insert.Dynamic || t.Hive { // Hive's tables always keep the partitions that get no rows.
		w.addOptions(dynamicOverwrite)
	} else if mayHavePartitions && r.isDynamic(&asked) && !r.isDynamic(w) {
		return sparkerr.Unsupported("the option %s with insertInto: Spark ignores it, and deletes all other partitions. "+
			"Set spark.sql.sources.%[1]s instead, or leave the option out", table.OverwriteModeOption)
	}

	if writer, ok := t.Provider().(table.ConditionalWriter); ok {
		for _, name := range writer.GuardOptions() {
			if asked.spec.Options.Has(name) && !w.spec.Options.Has(name) {
				return sparkerr.Unsupported("the option %s with insertInto: Spark ignores it unless the writer has format(%q). "+
					"Add that, or leave the option out", name, t.Format)
			}
		}
	}
	return nil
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
	if len(given) > len(targets) || (len(given) < len(targets) && !insert.ByName) {
		kind := "NOT_ENOUGH_DATA_COLUMNS"
		if len(given) > len(targets) {
			kind = "TOO_MANY_DATA_COLUMNS"
		}
		return nil, sparkerr.Analysis.New("INSERT_COLUMN_ARITY_MISMATCH."+kind, "The rows for %s need the columns %s, and have %s.", t.ID, types.Struct(targets...), plan.SchemaOf(given))
	}
	values := map[string]plan.Expr{}
	for col, column := range given {
		if insert.ByName {
			col = r.fieldIndex(targets, column.Name)
			if col < 0 {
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
