package command

import (
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/staging"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/storage"
)

// firstCommit is the file whose appearance makes a folder a table with a log.
const firstCommit = "_delta_log/00000000000000000000.json"

// makeWithLog creates or overwrites a table whose log has its definition. The catalog only names it.
func (c *creation) makeWithLog() error {
	t, overwrites := c.table, c.statement.Mode == ast.Overwrite
	declares := c.rows != nil || c.statement.Columns != nil || c.statement.Like != nil
	if overwrites && !declares {
		return sparkerr.Analysis.New("DELTA_SCHEMA_NOT_PROVIDED",
			"Replacing the table %s takes columns or a query. To register the table at a location, drop the old one and use CREATE TABLE.", t.ID)
	}
	if c.old != nil && c.old.HasLog() {
		return c.overwriteLog()
	}
	if c.old != nil && c.old.Location == t.Location {
		return c.replaceFolderByLog()
	}
	found := *t
	switch err := c.followLog(&found); {
	case isMissingLog(err):
		return c.startLog()
	case err != nil:
		return err
	case t.Kind == catalog.External && c.rows == nil:
		if err := c.checkAgainstLog(&found); err != nil {
			return err
		}
	case overwrites: // As on Spark, a managed table too takes over the log that an application with another catalog left.
		if err := c.write(c.overwriteOfLog()); err != nil {
			return err
		}
	default:
		return locationTaken(t)
	}
	return c.editor.Put(c.ctx, t)
}

func (c *creation) startLog() error {
	t := c.table
	// The log ignores the files that were there before it, such as those of a first write that was killed.
	mayHaveFiles := (t.Kind == catalog.External && c.statement.Mode == ast.Overwrite) || c.editor.WasInterrupted(t.Location)
	if !mayHaveFiles {
		if err := c.checkVacant(t); err != nil {
			return err
		}
	}
	w := c.firstWrite(writeModes[c.statement.Mode])
	if c.statement.Like != nil {
		model, err := c.lookUp(c.statement.Like)
		if err != nil {
			return err
		}
		if model.HasLog() {
			w.Definition.Like = new(model.Spec(model.StoreSettings(c.Conf())))
		}
	}
	if _, err := c.planWrite(w); err != nil {
		return err
	}
	return c.editor.PutWithFirstCommit(c.ctx, t, storage.Join(t.Location, firstCommit), func() error { return c.write(w) })
}

func (c *creation) overwriteOfLog() *write {
	w := c.firstWrite(files.Overwrite)
	w.Definition.Replace = !c.statement.SaveAsTable
	return w
}

// overwriteLog gives the table that has the name new rows and, unless the statement is saveAsTable, a new definition.
func (c *creation) overwriteLog() error {
	t := c.table
	if t.Kind == catalog.External && t.Location != c.old.Location {
		return sparkerr.Analysis.New("DELTA_TABLE_LOCATION_MISMATCH",
			"The table %s is at %s, not %s.", t.ID, storage.Qualified(c.old.Location), storage.Qualified(t.Location))
	}
	t.Kind = c.old.Kind
	t.Location = c.old.Location
	t.Created = c.old.Created
	t.Options = session.MergeOptions(c.old.LastingOptions(), t.Options)
	if c.statement.SaveAsTable {
		t.Comment, t.Properties = c.old.Comment, c.old.Properties
	}
	if err := c.write(c.overwriteOfLog()); err != nil {
		return err
	}
	if c.statement.SaveAsTable {
		_ = c.followLog(t) // The log keeps its partitioning. Reads go by the log, whatever the catalog has.
	}
	return c.editor.Put(c.ctx, t)
}

// replaceFolderByLog overwrites a table of plain files. Its readers would take the new files for rows, so
// the new table is written to a stage, log and all.
func (c *creation) replaceFolderByLog() error {
	store, folder, err := c.resolve(c.table)
	if err != nil {
		return err
	}
	stage, err := staging.Begin(c.ctx, store, folder, acceptAny)
	if err != nil {
		return files.StorageError(err)
	}
	defer stage.Abort()
	w := c.firstWrite(files.ErrorIfExists)
	w.Path = stage.Folder()
	if err := c.write(w); err != nil {
		return err
	}
	change := staging.Change{Replace: []string{""}}
	if change.Add, err = stage.Files(c.ctx); err != nil {
		return files.StorageError(err)
	}
	err = c.editor.PutWithCommit(c.ctx, c.table, folder, func(terms staging.Terms) error {
		change.Terms = terms
		return stage.Commit(c.ctx, change)
	})
	if err != nil {
		return files.StorageError(err)
	}
	session.NoteOverwrite(w.rows, folder)
	return c.Refresh(c.ctx, folder)
}

// checkAgainstLog refuses a statement that declares the table at its location to be other than it is.
func (c *creation) checkAgainstLog(found *catalog.Table) error {
	t := c.table
	for _, key := range slices.Sorted(maps.Keys(t.Properties)) {
		isVersion := strings.HasPrefix(key, "delta.min") // A table's protocol may be above what is asked for.
		if has, _ := files.Options(found.Properties).Get(key); has != t.Properties[key] && !isVersion {
			return sparkerr.Analysis.New("DELTA_CREATE_TABLE_WITH_DIFFERENT_PROPERTY",
				"The table at %s does not have the value that the statement gives its property %s.", storage.Qualified(t.Location), key)
		}
	}
	if c.statement.Columns == nil {
		return nil
	}
	differs := func(declared types.Field) bool {
		at := files.FieldIndex(found.Schema.Fields, declared.Name, c.Conf())
		return at < 0 || !found.Schema.Fields[at].Type.Equal(declared.Type)
	}
	if len(t.Schema.Fields) != len(found.Schema.Fields) || slices.ContainsFunc(t.Schema.Fields, differs) {
		return sparkerr.Analysis.New("DELTA_CREATE_TABLE_SCHEME_MISMATCH",
			"The table at %s has the columns %s, not %s.", storage.Qualified(t.Location), found.Schema.Type, t.Schema.Type)
	}
	if !slices.EqualFunc(t.PartitionBy, found.PartitionBy, strings.EqualFold) {
		return sparkerr.Analysis.New("DELTA_CREATE_TABLE_WITH_DIFFERENT_PARTITIONING",
			"The table at %s is partitioned by %q, not %q.", storage.Qualified(t.Location), found.PartitionBy, t.PartitionBy)
	}
	return nil
}
