package command

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"vonk/internal/engine/ast"
	"vonk/internal/engine/catalog"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/session"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/source/formats"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
	"vonk/internal/storage"
)

const maxBuckets = 100_000

func (r runner) createTable(create *ast.CreateTable) error {
	id, err := r.TableID(create.Name)
	if err != nil {
		return err
	}
	c, db, err := r.database([]string{id.Database})
	if err != nil {
		return err
	}
	old, err := c.FindTable(r.ctx, id)
	switch {
	case err != nil:
		return err
	case old == nil && create.MustExist:
		return catalog.NoTable(create.Name...)
	case old == nil:
	case create.Mode == ast.Ignore:
		return nil
	case create.Mode == ast.ErrorIfExists:
		return tableExists(id)
	case old.Kind == catalog.View:
		return notTable(create.Name)
	case create.Mode == ast.Append:
		return r.appendTo(old, create)
	}
	t, rows, err := r.define(create, id, c.Folder(db))
	if err != nil {
		return err
	}
	mode := writeModes[create.Mode]
	if t.Kind == catalog.Managed && (old == nil || old.Location != t.Location) {
		if free, err := r.removeIfEmpty(t.Location); !free {
			return cmp.Or(err, sparkerr.Runtime.New("LOCATION_ALREADY_EXISTS",
				"The new table %s would own the folder %s, which has files already. Remove them, or give the folder as the table's location.", id, storage.Qualified(t.Location)))
		}
		mode = files.ErrorIfExists
	}
	if rows == nil && (t.Kind == catalog.Managed && (old != nil || hasLog(t))) {
		rows = session.Rows(t.Schema.Type).Plan
	} else if rows == nil && hasLog(t) && create.Columns != nil {
		rows, mode = session.Rows(t.Schema.Type).Plan, files.Ignore
	}
	if rows == nil {
		return r.register(t, old, create.Mode)
	}
	return r.fill(create, t, old, rows, mode)
}

// register adds a table whose files, if it has any, are there already.
func (r runner) register(t, old *catalog.Table, mode ast.SaveMode) error {
	folders, err := r.filesByFolder(t)
	if err != nil {
		return err
	}
	if len(t.PartitionBy) > 0 {
		t.Unlisted = slices.Sorted(maps.Keys(folders))
	}
	return r.edit(func(e catalog.Editor) error {
		rival, err := e.FindTable(r.ctx, t.ID)
		switch {
		case err != nil || rival != nil && mode == ast.Ignore:
			return err
		case rival != nil && mode == ast.ErrorIfExists:
			return tableExists(t.ID)
		}
		return r.replace(e, t, old)
	})
}

// fill writes the rows of a new table, which appears, or replaces old, when the write commits.
func (r runner) fill(create *ast.CreateTable, t, old *catalog.Table, rows plan.Node, mode files.Mode) error {
	w := writeTo(t, rows, mode)
	w.Options = session.MergeOptions(w.Options, files.Options{"partitionOverwriteMode": "static"})
	if hasLog(t) {
		declareInLog(w, create)
	}
	if _, err := r.planWrite(w); err != nil {
		return err
	}
	witness := ""
	if old != nil && old.Location == t.Location && !hasLog(t) {
		witness, _ = r.someFile(old) // A table that cannot be listed can still be replaced.
	}
	if old == nil || witness != "" {
		if err := r.edit(func(e catalog.Editor) error { return e.Announce(r.ctx, old, t, witness) }); err != nil {
			return err
		}
	}
	err := r.write(w)
	r.ctx = context.WithoutCancel(r.ctx)
	return errors.Join(err, r.edit(func(e catalog.Editor) error {
		if err != nil {
			return e.Withdraw(r.ctx, t)
		}
		return r.replace(e, t, old)
	}))
}

// someFile returns the path of one of a table's files, or "" if it has none.
func (r runner) someFile(t *catalog.Table) (string, error) {
	table, err := formats.Open(r.ctx, t.Spec(r.Conf()))
	if plain, ok := table.(*files.Table); ok && len(plain.Files) > 0 {
		return plain.Files[0].Path, nil
	}
	return "", err
}

func (r runner) replace(e catalog.Editor, t, old *catalog.Table) error {
	if err := e.PutTable(r.ctx, t); err != nil || old == nil || old.Kind != catalog.Managed || overlap(old.Location, t.Location) {
		return err
	}
	return r.deleteFolder(old.Location)
}

func overlap(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

func writeTo(t *catalog.Table, rows plan.Node, mode files.Mode) *write {
	return &write{rows: rows, sortBy: t.SortBy, WriteSpec: files.WriteSpec{
		Format: t.Format, Path: t.Location, Mode: mode, Options: t.Options, PartitionBy: t.PartitionBy, BucketBy: t.BucketBy, Buckets: t.Buckets,
	}}
}

// define returns the table that a statement describes, and its first rows or nil.
func (r runner) define(create *ast.CreateTable, id catalog.ID, folder string) (t *catalog.Table, rows plan.Node, err error) {
	if err := catalog.CheckName(id.Name); err != nil {
		return nil, nil, err
	}
	t = &catalog.Table{
		ID: id, Kind: catalog.Managed, Created: time.Now(), Comment: create.Comment, Properties: create.Properties,
		Format: r.format(create.Format), Location: storage.Join(folder, id.Name), Options: maps.Clone(create.Options),
		PartitionBy: create.PartitionBy, Buckets: create.Buckets, BucketBy: create.BucketBy, SortBy: create.SortBy,
	}
	path, _ := files.Options(t.Options).Get("path")
	maps.DeleteFunc(t.Options, func(key, _ string) bool { return strings.EqualFold(key, "path") })
	if path = cmp.Or(create.Location, path); path != "" {
		t.Kind = catalog.External
		if t.Location, err = r.locate(path, folder); err != nil {
			return nil, nil, err
		}
	}
	var fields []types.Field
	switch {
	case create.Query != nil:
		if rows, err = r.bind(create.Query); err == nil {
			fields = plan.SchemaOf(rows.Output()).Fields
		}
	case create.Like != nil:
		fields, err = r.copyLayout(t, create)
	case create.Columns != nil:
		fields, err = r.declare(create.Columns)
	case t.Kind == catalog.Managed:
		err = files.NoSchema(t.Format)
	}
	if err == nil && t.Kind == catalog.External && rows == nil && (fields == nil || t.PartitionBy == nil) {
		fields, err = r.discoverLayout(t, fields)
	}
	if err != nil {
		return nil, nil, err
	}
	return t, rows, r.arrange(t, fields)
}

// declare returns the fields of columns' definitions.
func (r runner) declare(columns []ast.ColumnDef) ([]types.Field, error) {
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		field := types.Field{Name: column.Name, Type: column.Type, Nullable: true}
		if column.Comment != nil {
			field = withNote(field, commentNote, *column.Comment)
		}
		fields[i] = withNote(withNote(field, sizedNote, column.Sized), defaultNote, column.Default)
		if _, err := r.defaultOf(fields[i]); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func (r runner) copyLayout(t *catalog.Table, create *ast.CreateTable) ([]types.Field, error) {
	model, err := r.lookUp(create.Like)
	if err != nil {
		return nil, err
	}
	t.PartitionBy, t.Buckets, t.BucketBy, t.SortBy = model.PartitionBy, model.Buckets, model.BucketBy, model.SortBy
	if create.Format == "" && model.Format != "" {
		t.Format, t.Options = model.Format, session.MergeOptions(model.Options, t.Options)
	}
	return model.Schema.Fields, nil
}

// discoverLayout takes a table's partition columns, and all columns if there are none, from its files.
func (r runner) discoverLayout(t *catalog.Table, fields []types.Field) ([]types.Field, error) {
	spec := files.Spec{Format: t.Format, Paths: []string{t.Location}, Options: t.Options, Conf: r.Conf()}
	if fields != nil {
		spec.Schema = types.Struct(fields...)
	}
	table, err := formats.Open(r.ctx, spec)
	if err != nil {
		if fields != nil && sparkerr.Condition(err) == "PATH_NOT_FOUND" {
			return fields, nil
		}
		return nil, err
	}
	t.PartitionBy = table.Layout().PartitionBy
	all := slices.Clone(fields)
	for _, field := range table.Schema().Fields {
		if files.FieldIndex(fields, field.Name, r.Conf()) < 0 {
			all = append(all, field)
		}
	}
	return all, nil
}

// arrange gives a table its schema, with the partition columns last, and checks its layout.
func (r runner) arrange(t *catalog.Table, fields []types.Field) error {
	if err := r.checkDistinct(fields); err != nil {
		return err
	}
	for _, names := range []*[]string{&t.PartitionBy, &t.BucketBy, &t.SortBy} {
		*names = slices.Clone(*names)
		for i, name := range *names {
			col := files.FieldIndex(fields, name, r.Conf())
			if col < 0 {
				return sparkerr.Analysis.New("COLUMN_NOT_DEFINED_IN_TABLE", "The table %s has no column `%s` to partition, bucket or sort by.", t.ID, name)
			}
			(*names)[i] = fields[col].Name
		}
	}
	if len(t.SortBy) > 0 && len(t.BucketBy) == 0 {
		return sparkerr.Analysis.New("SORT_BY_WITHOUT_BUCKETING", "sortBy goes only with bucketBy.")
	}
	if len(t.BucketBy) > 0 && (t.Buckets < 1 || t.Buckets > maxBuckets) {
		return sparkerr.Analysis.New("INVALID_BUCKET_COUNT", "A table has from 1 to %d buckets, not %d.", maxBuckets, t.Buckets)
	}
	if fields = slices.Clone(fields); !hasLog(t) {
		slices.SortStableFunc(fields, func(a, b types.Field) int {
			return slices.Index(t.PartitionBy, a.Name) - slices.Index(t.PartitionBy, b.Name)
		})
	}
	t.Schema.Type = types.Struct(fields...).AsNullable()
	_, err := r.planWrite(writeTo(t, session.Rows(t.Schema.Type).Plan, files.Append))
	if t.Kind == catalog.External && sparkerr.Condition(err) == "UNSUPPORTED_OPERATION" {
		return nil // It can be read without being written.
	}
	return err
}

// appendTo is saveAsTable in mode append, to a table that exists.
func (r runner) appendTo(t *catalog.Table, create *ast.CreateTable) error {
	same := func(given, has []string) bool {
		return len(given) == 0 || slices.EqualFunc(given, has, strings.EqualFold)
	}
	switch {
	case create.Format != "" && r.format(create.Format) != t.Format:
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1160", "The table %s is of the format %s, not %s.", t.ID, t.Format, create.Format)
	case !same(create.PartitionBy, t.PartitionBy):
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1163", "The table %s is partitioned by %q, not by %q.", t.ID, t.PartitionBy, create.PartitionBy)
	case !same(create.BucketBy, t.BucketBy) || !same(create.SortBy, t.SortBy) || create.Buckets != 0 && create.Buckets != t.Buckets:
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1164", "The table %s has %d buckets by %q, sorted by %q; the write asks for others.", t.ID, t.Buckets, t.BucketBy, t.SortBy)
	}
	rows, err := r.bind(create.Query)
	if err != nil {
		return err
	}
	if hasLog(t) {
		w := writeTo(t, rows, files.Append)
		w.Options = session.MergeOptions(t.Options, create.Options)
		return r.rewrite(t, w)
	}
	if len(rows.Output()) != len(t.Schema.Fields) {
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1161", "The table %s has %d columns, and the rows to append have %d.", t.ID, len(t.Schema.Fields), len(rows.Output()))
	}
	return r.insert(&ast.Insert{Table: []string{t.Database, t.Name}, ByName: true, Options: create.Options, Query: &ast.Resolved{Plan: rows}})
}
