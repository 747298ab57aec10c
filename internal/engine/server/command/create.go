package command

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/staging"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

var allowsFilesInLocation = conf.Declare("spark.sql.legacy.allowNonEmptyLocationInCTAS", "false", conf.Bool,
	"CREATE TABLE ... LOCATION ... AS overwrites the files that are there, instead of failing.")

// creation is a CREATE TABLE that holds the lock of its name.
type creation struct {
	runner
	statement *ast.CreateTable
	editor    *catalog.Editor
	table     *catalog.Table
	rows      plan.Node      // nil if the statement gives none
	old       *catalog.Table // the table that it overwrites, or nil
}

// errAppends says that the table appeared while a first append waited for its name.
var errAppends = errors.New("the table exists by now")

func (r runner) createTable(create *ast.CreateTable) error {
	if r.tableAtPath(create.Name) != nil {
		return sparkerr.Unsupported("CREATE TABLE or saveAsTable with a path for a name; use save(path), or a name with LOCATION")
	}
	id, err := r.TableID(create.Name)
	if err != nil {
		return err
	}
	c, db, err := r.database([]string{id.Database})
	if err != nil {
		return err
	}
	format := r.format(create.Format)
	if _, canReplace := r.Providers().Find(format).(table.SelfDescribing); create.MustExist && !canReplace {
		return sparkerr.Analysis.New("UNSUPPORTED_FEATURE.TABLE_OPERATION",
			"A %s table does not support REPLACE TABLE, and %s was not changed. To replace it, drop it first or overwrite it with saveAsTable.", format, id)
	}
	for {
		old, err := c.FindTable(r.ctx, id)
		if err != nil {
			return err
		}
		if old != nil && create.Mode == ast.Ignore && !r.IsLeftOver(id.String()) {
			return nil
		}
		if appends, err := r.appendsTo(old, create, c.Folder(db)); err != nil {
			return err
		} else if appends {
			return r.appendTo(old, create, c.Folder(db))
		}
		err = c.Edit(r.ctx, id, func(e *catalog.Editor) error { return r.createLocked(e, create, c.Folder(db)) })
		if !errors.Is(err, errAppends) {
			return err
		}
	}
}

func (r runner) createLocked(e *catalog.Editor, create *ast.CreateTable, folder string) error {
	if appends, err := r.appendsTo(e.Table, create, folder); err != nil {
		return err
	} else if appends {
		return errAppends
	}
	c := &creation{runner: r, statement: create, editor: e}
	leftOver := e.Table != nil && r.IsLeftOver(e.ID.String())
	switch {
	case e.Table == nil && create.MustExist:
		return catalog.NoTable(create.Name...)
	case e.Table == nil:
	case create.MustExist && e.Table.Format != r.format(create.Format):
		return r.replacesOtherFormat(e.ID, create)
	case create.Mode == ast.Overwrite && e.Table.Kind != catalog.View:
		c.old = e.Table
	case leftOver, create.Mode == ast.Overwrite && create.SaveAsTable:
	case create.Mode == ast.Ignore:
		return nil
	case create.Mode == ast.ErrorIfExists:
		return tableExists(e.ID)
	default:
		return notTable(create.Name)
	}
	var err error
	if c.table, c.rows, err = r.define(create, e.ID, folder); err != nil {
		return err
	}
	switch {
	case leftOver && c.old == nil:
		if kept, err := c.keepLeftOver(); kept || err != nil {
			return err
		}
	case leftOver && c.old.Location != c.table.Location && !c.reliesOnLeftOver():
		c.old = nil // The script does not name the folder of the earlier run's table, so it leaves those files alone.
	}
	if provider, ok := c.table.Provider().(table.SelfDescribing); ok {
		err = selfDescribingCreation{c, provider}.create()
	} else {
		err = c.makePlain()
	}
	if err != nil {
		return err
	}
	r.NoteDefinition(e.ID.String(), true)
	return c.deleteOldData()
}

// overwritesManaged reports whether the new table takes the folder of the managed table that it overwrites.
func (c *creation) overwritesManaged() bool {
	return c.old != nil && c.old.Kind == catalog.Managed && c.old.Location == c.table.Location
}

// makePlain creates a table whose files are those in its folder.
func (c *creation) makePlain() error {
	t, external := c.table, c.table.Kind == catalog.External
	if c.rows == nil && external {
		return c.editor.Put(c.ctx, t)
	}
	mode := table.Overwrite
	overwritesLocation := external && (c.statement.Mode == ast.Overwrite || allowsFilesInLocation.In(c.Conf()))
	if !overwritesLocation && !c.overwritesManaged() {
		mode = table.ErrorIfExists
		if err := c.checkVacant(t); err != nil {
			return err
		}
		if c.rows == nil {
			return c.makeEmpty()
		}
	}
	w := c.firstWrite(mode)
	// As in Spark, a managed table is dropped before it is overwritten, and the files of an external one are not.
	if c.overwritesManaged() || (c.statement.Mode == ast.Overwrite && !c.statement.SaveAsTable) {
		w.addOptions(staticOverwrite)
	}
	w.spec.Coordinate = func(ctx context.Context, folders table.Folders, commit table.CommitFunc) (err error) {
		if t.RegistersPartitions() && mode == table.Overwrite && !slices.Contains(folders.Replaced, "") {
			if t.Partitions, err = c.editor.FindPartitions(ctx, t); err != nil {
				return err
			}
		}
		return c.editor.PutWithCommit(ctx, t.WithPartitions(folders), t.Location, commit)
	}
	return c.overwrite(w, c.old)
}

// makeEmpty creates a managed table without rows. Its folder tells it from one whose warehouse has been deleted.
func (c *creation) makeEmpty() error {
	store, folder, err := c.resolve(c.table)
	if err == nil {
		err = store.MakeFolder(c.ctx, folder)
	}
	if err != nil {
		return files.StorageError(err)
	}
	return c.editor.Put(c.ctx, c.table)
}

// firstWrite returns the write of the statement's rows, or of none.
func (c *creation) firstWrite(mode table.SaveMode) *write {
	rows := c.rows
	if rows == nil {
		rows = session.Rows(c.table.Schema.Type).Plan
	}
	w := writeTo(c.table, rows, mode)
	w.addOptions(withoutPath(c.statement.Options))
	w.spec.Definition = &table.Definition{Properties: c.statement.Properties, Comment: c.statement.Comment}
	for _, column := range c.statement.Columns {
		if column.NotNull {
			w.spec.Definition.NotNull = append(w.spec.Definition.NotNull, column.Name)
		}
	}
	return w
}

// checkVacant refuses a new table whose folder has data.
func (r runner) checkVacant(t *catalog.Table) error {
	store, folder, err := r.resolve(t)
	if err != nil {
		return err
	}
	taken, err := staging.HasData(r.ctx, store, folder)
	if taken {
		return locationTaken(t)
	}
	return files.StorageError(err)
}

func locationTaken(t *catalog.Table) error {
	class, condition := sparkerr.Analysis, "_LEGACY_ERROR_TEMP_1241"
	if provider, ok := t.Provider().(table.SelfDescribing); ok {
		condition = provider.ErrorCondition(table.LocationNotEmpty)
	} else if t.Kind == catalog.Managed {
		class, condition = sparkerr.Runtime, "LOCATION_ALREADY_EXISTS"
	}
	return class.New(condition, "The folder for the table %s, %s, already exists and is not empty. To make a table of its files, "+
		"use CREATE TABLE ... LOCATION without a query. To replace them, remove them first.", t.ID, storage.Qualified(t.Location))
}

// deleteOldData deletes the folder of the managed table that was overwritten by one in another place.
func (c *creation) deleteOldData() error {
	if c.old == nil || c.old.Kind != catalog.Managed || overlap(c.old.Location, c.table.Location) {
		return nil
	}
	err := c.deleteFiles(c.old, staging.Change{Replace: []string{""}, Vacates: true}, func(commit table.CommitFunc) error {
		return commit(c.editor.Terms())
	})
	if err != nil {
		return err
	}
	return c.removeIfEmpty(c.old.Location)
}

func overlap(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

// appendsTo reports whether a statement adds rows to the table that has its name.
func (r runner) appendsTo(old *catalog.Table, create *ast.CreateTable, folder string) (bool, error) {
	if old == nil || create.Mode != ast.Append || old.Kind == catalog.View {
		return false, nil
	}
	if !r.IsLeftOver(old.String()) {
		return true, nil
	}
	location, err := r.givenLocation(create, folder)
	if err != nil {
		return false, err
	}
	if location == "" && old.Kind == catalog.External {
		return true, nil // Only the catalog knows where the rows go.
	}
	if cmp.Or(location, storage.Join(folder, old.Name)) != old.Location {
		return false, nil
	}
	gone, err := r.hasLostItsData(old)
	return !gone && err == nil, err
}

// appendTo is saveAsTable in mode append, to a table that exists.
func (r runner) appendTo(t *catalog.Table, create *ast.CreateTable, folder string) error {
	location, err := r.givenLocation(create, folder)
	if err != nil {
		return err
	}
	same := func(given, has []string) bool {
		return len(given) == 0 || slices.EqualFunc(given, has, strings.EqualFold)
	}
	switch {
	case create.Format != "" && r.format(create.Format) != t.Format:
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1160", "The table %s is of the format %s, not %s.", t.ID, t.Format, create.Format)
	case t.OwnsDefinition(): // Its log has the layout.
	case location != "" && location != t.Location:
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1160", "The table %s is at %s, not %s.", t.ID, storage.Qualified(t.Location), location)
	case !same(create.PartitionBy, t.PartitionBy):
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1163", "The table %s is partitioned by %q, not by %q.", t.ID, t.PartitionBy, create.PartitionBy)
	case !same(create.BucketBy, t.BucketBy) || !same(create.SortBy, t.SortBy) || (create.Buckets != 0 && create.Buckets != t.Buckets):
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1164",
			"The table %s has %d buckets by %q, sorted by %q; the write asks for others.", t.ID, t.Buckets, t.BucketBy, t.SortBy)
	}
	rows, err := r.bind(create.Query)
	if err != nil {
		return err
	}
	if t.OwnsDefinition() {
		w := writeTo(t, rows, table.Append)
		w.addOptions(withoutPath(create.Options))
		w.spec.PartitionBy, w.spec.BucketBy = create.PartitionBy, create.BucketBy
		return r.writeTable(t, w)
	}
	if len(rows.Output()) != len(t.Schema.Fields) {
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1161",
			"The table %s has %d columns, and the rows to append have %d.", t.ID, len(t.Schema.Fields), len(rows.Output()))
	}
	return r.insertInto(t, &ast.Insert{ByName: true, FromWriter: true, Options: create.Options, Query: &ast.Resolved{Plan: rows}})
}
