package command

import (
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/staging"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// selfDescribingCreation creates or overwrites a table that owns its definition. The catalog only names it.
type selfDescribingCreation struct {
	*creation
	provider table.SelfDescribing
}

// replacesOtherFormat is the error of a REPLACE TABLE whose format, which is self-describing, is not the table's.
func (r runner) replacesOtherFormat(id catalog.ID, create *ast.CreateTable) error {
	provider := r.Providers().Find(r.format(create.Format)).(table.SelfDescribing)
	return sparkerr.Analysis.New(provider.ErrorCondition(table.ReplacesOtherFormat),
		"%s is not a %s table. To make it one, drop it first.", id, provider.Title())
}

func (c selfDescribingCreation) create() error {
	t := c.table
	overwrites := c.statement.Mode == ast.Overwrite
	hasSchema := c.rows != nil || c.statement.Columns != nil || c.statement.Like != nil
	if overwrites && !hasSchema {
		return sparkerr.Analysis.New(c.provider.ErrorCondition(table.ReplacesWithoutSchema),
			"Replacing the table %s needs columns or a query. "+
				"To register the table at a location, drop the old one and use CREATE TABLE.", t.ID)
	}
	if c.old != nil && c.old.Format == t.Format {
		return c.overwriteOld()
	}
	if c.old != nil && c.old.Location == t.Location {
		return c.replaceOtherFormat()
	}

	found := *t
	switch err := c.loadDefinition(&found); {
	case c.provider.IsMissing(err):
		return c.createFromNothing()
	case err != nil:
		return err
	case t.Kind == catalog.External && c.rows == nil:
		if err := c.checkDeclaration(&found); err != nil {
			return err
		}
	case overwrites: // As on Spark, even a managed table takes over the data that an application with another catalog left.
		if err := c.write(c.overwritingWrite()); err != nil {
			return err
		}
	default:
		return locationTaken(t)
	}
	return c.editor.Put(c.ctx, t)
}

// checkDeclaration refuses a statement that declares the table at its location to be other than it is.
func (c selfDescribingCreation) checkDeclaration(found *catalog.Table) error {
	declarationOf := func(t *catalog.Table) table.Declaration {
		return table.Declaration{Schema: t.Schema.Type, PartitionBy: t.PartitionBy, Properties: t.Properties}
	}
	declared := declarationOf(c.table)
	if c.statement.Columns == nil {
		declared.Schema = nil
	}
	return c.provider.CheckDeclaration(c.table.Location, declared, declarationOf(found), c.Conf())
}

// createFromNothing makes the first commit at the table's location.
func (c selfDescribingCreation) createFromNothing() error {
	t := c.table
	// The new table ignores the files that were there before it, such as those of a first write that was killed.
	overwritesLocation := t.Kind == catalog.External && c.statement.Mode == ast.Overwrite
	if !overwritesLocation && !c.editor.WasInterrupted(t.Location) {
		if err := c.checkLocationIsEmpty(t); err != nil {
			return err
		}
	}

	w := c.firstWrite(writeModes[c.statement.Mode])
	if c.statement.Like != nil {
		model, err := c.lookUp(c.statement.Like)
		if err != nil {
			return err
		}
		if model.Format == t.Format {
			w.spec.Definition.Like = new(model.Ref(model.StoreSettings(c.Conf())))
		}
	}
	if _, err := c.planWrite(w); err != nil {
		return err
	}
	return c.editor.PutWithFirstCommit(c.ctx, t, c.provider.FirstCommit(t.Location), func() error { return c.write(w) })
}

func (c selfDescribingCreation) overwritingWrite() *write {
	w := c.firstWrite(table.Overwrite)
	w.spec.Definition.Replace = !c.statement.SaveAsTable
	return w
}

// overwriteOld gives the table that has the name new rows and, unless the statement is saveAsTable, a new definition.
func (c selfDescribingCreation) overwriteOld() error {
	t := c.table
	if t.Kind == catalog.External && t.Location != c.old.Location {
		return sparkerr.Analysis.New(c.provider.ErrorCondition(table.LocationDiffers),
			"The table %s is at %s, not %s.", t.ID, storage.Qualified(c.old.Location), storage.Qualified(t.Location))
	}
	t.Kind = c.old.Kind
	t.Location = c.old.Location
	t.Created = c.old.Created
	t.Options = c.old.PersistentOptions().Merge(t.Options)
	if c.statement.SaveAsTable {
		t.Comment = c.old.Comment
		t.Properties = c.old.Properties
	}

	if err := c.write(c.overwritingWrite()); err != nil {
		return err
	}
	if c.statement.SaveAsTable {
		_ = c.loadDefinition(t) // The table keeps its partitioning. Reads go by the table, whatever the catalog has.
	}
	return c.editor.Put(c.ctx, t)
}

// replaceOtherFormat overwrites a table of another format in its own folder. Its readers would take the new files
// for rows, so the whole new table is written to a staging area first.
func (c selfDescribingCreation) replaceOtherFormat() error {
	area, folder, err := c.beginStaging(c.table)
	if err != nil {
		return err
	}
	defer area.Abort()

	w := c.firstWrite(table.ErrorIfExists)
	w.spec.Path = area.Folder()
	if err := c.write(w); err != nil {
		return err
	}

	change := staging.Change{Replace: []string{""}}
	if change.Add, err = area.Files(c.ctx); err != nil {
		return files.StorageError(err)
	}
	if err := c.editor.PutWithCommit(c.ctx, c.table, folder, area.CommitFunc(c.ctx, change)); err != nil {
		return files.StorageError(err)
	}
	session.NoteOverwrite(w.rows, folder)
	return c.Refresh(c.ctx, folder)
}
