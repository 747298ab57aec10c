package command

import (
	"slices"
	"strings"

	"vonk/internal/engine/connector/formats"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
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
	w := writeTo(t, rows, files.Append)
	if insert.Overwrite {
		w.Mode, w.Partitions = files.Overwrite, t.PartitionsByName()
	}
	for _, name := range t.PartitionBy[:len(static)] {
		if static[name] != nil {
			w.Static = append(w.Static, static[name].Value)
		}
	}
	switch {
	case len(w.Static) < len(static) && insert.Overwrite:
		return nil, sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1168", "The partition columns that have a value must be the first of %q.", t.PartitionBy)
	case !insert.Overwrite && (len(w.Static) < len(t.PartitionBy) || t.HasLog()):
		w.Static = nil // An append only needs it to register a partition that gets no rows.
	}
	return w, r.addInsertOptions(w, t, insert)
}

// checkOneFolder refuses a write to a table whose location is a glob. It would make a folder of that name, and hide the others.
func (r runner) checkOneFolder(t *catalog.Table) error {
	if t.Kind != catalog.External || t.HasLog() {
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
	if t.Kind != catalog.External || t.HasLog() || len(t.PartitionBy) > 0 || t.OnlyRoot || t.Created.IsZero() {
		return t, nil
	}
	found := *t
	fields, err := r.discoverLayout(&found, t.Schema.Fields)
	if err != nil || !found.Discovers {
		return t, err
	}
	return &found, r.arrange(&found, fields)
}

// optionsThatKeepRows are those without which a write to a Delta table deletes or repeats rows.
var optionsThatKeepRows = []string{replaceWhereOption, "txnAppId"}

func (r runner) addInsertOptions(w *write, t *catalog.Table, insert *ast.Insert) error {
	asked := *w
	asked.Options = session.MergeOptions(w.Options, withoutPath(insert.Options))
	// Spark passes a writer's options on only if its format is that of a table with a log.
	if !insert.FromWriter || (t.HasLog() && r.format(insert.Format) == t.Format) {
		w.Options = asked.Options
	} else {
		w.Options = session.MergeOptions(w.Options, catalog.StoreOptions(insert.Options))
		// Whoever asks for encryption must not get plain text, even if Spark would give that.
		if _, err := r.planWrite(&asked); sparkerr.Condition(err) == sparkerr.UnsupportedOperation {
			return err
		}
	}
	// Hive's tables always keep the partitions that get no rows.
	if insert.Dynamic || t.Hive {
		w.Options = session.MergeOptions(w.Options, files.Options{overwriteModeOption: "dynamic"})
	} else if r.isDynamic(&asked) && !r.isDynamic(w) && (len(t.Partitions) > 0 || t.HasLog()) {
		return sparkerr.Unsupported("the option %s with insertInto: Spark ignores it, and deletes all other partitions. "+
			"Set spark.sql.sources.%[1]s instead, or leave the option out", overwriteModeOption)
	}
	for _, name := range optionsThatKeepRows {
		_, isAsked := asked.Options.Get(name)
		if _, isPassed := w.Options.Get(name); t.HasLog() && isAsked && !isPassed {
			return sparkerr.Unsupported(`the option %s with insertInto: Spark ignores it unless the writer has format("delta"). `+
				"Add that, or leave the option out", name)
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
			col = files.FieldIndex(targets, column.Name, r.Conf())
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
