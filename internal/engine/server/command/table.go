package command

import (
	"slices"
	"strings"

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

// temporary is the Kind that lookUp gives a temporary view.
const temporary catalog.Kind = "TEMPORARY"

func (r runner) bind(query ast.Relation) (plan.Node, error) {
	bound, err := r.Analyze(r.ctx, query)
	if err != nil {
		return nil, err
	}
	return bound.Plan, nil
}

// lookUp returns the definition of a table or of any view.
func (r runner) lookUp(name []string) (*catalog.Table, error) {
	if view, views := r.FindView(name); view != nil {
		t := &catalog.Table{ID: catalog.ID{Name: view.Name}, Kind: temporary, Schema: catalog.Schema{Type: view.Schema}, Comment: view.Comment}
		if views == &r.GlobalViews {
			t.Database = r.GlobalDatabase()
		}
		return t, nil
	}
	id, err := r.TableID(name)
	if err != nil {
		return nil, err
	}
	c, err := r.Catalog(r.ctx)
	if err != nil {
		return nil, err
	}
	t, err := c.FindTable(r.ctx, id)
	if t == nil && err == nil {
		err = catalog.NoTable(name...)
	}
	if err == nil && t.OwnsDefinition() {
		_ = r.loadDefinition(t) // A table whose log cannot be read can still be described and dropped.
	}
	return t, err
}

func isView(t *catalog.Table) bool { return t.Kind == catalog.View || t.Kind == temporary }

func isMissing(err error) bool { return sparkerr.Condition(err) == sparkerr.TableOrViewNotFound }

func notTable(name []string) error {
	return sparkerr.Analysis.New("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "%s is a view, not a table.", quoted(name))
}

// table returns the definition of a table that is no view.
func (r runner) table(name []string) (*catalog.Table, error) {
	t, err := r.lookUp(name)
	if err == nil && isView(t) {
		return nil, notTable(name)
	}
	return t, err
}

// target returns the table that a statement writes to. Unlike runner.table, it also takes a temporary view that only reads
// a table or a folder, and a name such as delta.`/data/sales`.
func (r runner) target(name []string) (*catalog.Table, error) {
	if view, _ := r.FindView(name); view != nil {
		if t := view.Table(); t != nil {
			return r.table([]string{t.Database, t.Name})
		}
		return r.viewedFolder(view)
	}
	if t := r.tableAtPath(name); t != nil {
		return t, r.loadDefinition(t)
	}
	return r.table(name)
}

// viewedFolder returns the table that a temporary view amounts to, if it only reads one folder.
func (r runner) viewedFolder(view *session.View) (*catalog.Table, error) {
	if _, isDataFrame := view.Query.(*ast.Resolved); !isDataFrame {
		return nil, notTable([]string{view.Name})
	}
	source, ref := view.Source()
	if source == nil || len(source.Layout().Roots) != 1 {
		return nil, sparkerr.Analysis.New("UNSUPPORTED_INSERT.RDD_BASED",
			"Cannot insert into the view `%s`, because it does more than read one folder.", view.Name)
	}
	layout := source.Layout()
	t := &catalog.Table{
		ID:          catalog.ID{Name: view.Name},
		Kind:        catalog.External,
		Schema:      catalog.Schema{Type: source.Schema()},
		Location:    layout.Roots[0],
		Options:     ref.Options,
		PartitionBy: layout.PartitionBy,
	}
	t.SetFormat(ref.Format, r.Providers())
	return t, nil
}

// column returns the position of a table's column.
func (r runner) column(t *catalog.Table, name string) (int, error) {
	col := r.fieldIndex(t.Schema.Fields, name)
	if col < 0 {
		return 0, sparkerr.Analysis.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "`%s` has no column `%s`. Its columns are %s.", t.Name, name, t.Schema.Type)
	}
	return col, nil
}

func noColumn(t *catalog.Table, name string) error {
	return sparkerr.Analysis.New("COLUMN_NOT_FOUND", "`%s` has no column `%s`.", t.Name, name)
}

func (r runner) dropTable(drop *ast.DropTable) error {
	t, err := r.lookUp(drop.Name)
	switch {
	case drop.IfExists && isMissing(err):
		return nil
	case err != nil:
		return err
	case t.Kind == temporary:
		r.dropTempView(drop.Name)
		return nil
	case drop.View != isView(t):
		return sparkerr.Analysis.New("WRONG_COMMAND_FOR_OBJECT_TYPE", "%s is of the kind %s. DROP TABLE drops tables, and DROP VIEW views.", t.ID, t.Kind)
	}
	r.forget([]string{t.Database, t.Name})
	return r.edit(t.ID, func(e *catalog.Editor) error {
		if e.Table == nil && !drop.IfExists {
			return catalog.NoTable(drop.Name...)
		}
		if e.Table == nil || drop.View != isView(e.Table) {
			return nil // Another statement has dropped it meanwhile.
		}
		return r.removeTable(e)
	})
}

// dropTempView reports whether there was such a view.
func (r runner) dropTempView(name []string) bool {
	view, views := r.FindView(name)
	if view != nil {
		r.forget(name)
		views.Remove(view.Name)
	}
	return view != nil
}

// removeTable drops the editor's table or view. The rows of a managed table go in the same step as its name.
func (r runner) removeTable(e *catalog.Editor) error {
	t := e.Table
	if t != nil && t.Kind == catalog.External {
		// A later table of this folder must not get the rows that were cached from this one. A location that cannot be reached has none.
		_ = r.Refresh(r.ctx, t.Location)
	}
	if t == nil || t.Kind != catalog.Managed {
		return e.Put(r.ctx, nil)
	}
	if stranded, err := r.isStranded(e); err != nil {
		return err
	} else if stranded {
		return e.Put(r.ctx, nil)
	}
	store, folder, err := r.resolve(t)
	if err != nil {
		return err
	}
	if _, remote := store.(storage.Remote); !remote {
		siblings, _ := store.List(r.ctx, storage.Parent(folder), storage.Base(folder))
		if len(siblings) > 0 && siblings[0].Path == folder && siblings[0].Link {
			// What the link leads to is not the table's to delete.
			if err := e.Put(r.ctx, nil); err != nil {
				return err
			}
			return files.StorageError(store.Remove(r.ctx, siblings[0]))
		}
	}
	return r.deleteFiles(t, staging.Change{Replace: []string{""}, Vacates: true}, func(commit table.CommitFunc) error {
		return e.PutWithCommit(r.ctx, nil, folder, commit)
	})
}

// checkKind refuses ALTER TABLE of a view, and ALTER VIEW of a table.
func checkKind(t *catalog.Table, wantView bool) error {
	switch {
	case wantView && !isView(t):
		return sparkerr.Analysis.New("EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE", "`%s` is a table. Use ALTER TABLE.", t.Name)
	case !wantView && isView(t):
		return sparkerr.Analysis.New("EXPECT_TABLE_NOT_VIEW.USE_ALTER_VIEW", "`%s` is a view. Use ALTER VIEW.", t.Name)
	}
	return nil
}

func (r runner) renameTable(rename *ast.RenameTable) error {
	name := rename.To[len(rename.To)-1]
	if view, views := r.FindView(rename.Name); view != nil {
		renamed := *view
		renamed.Name = name
		if !views.Put(&renamed, false) {
			return sparkerr.Analysis.New("TABLE_OR_VIEW_ALREADY_EXISTS", "The temporary view `%s` exists already.", name)
		}
		views.Remove(view.Name)
		return nil
	}
	t, err := r.lookUp(rename.Name)
	if err != nil {
		return err
	}
	id := catalog.ID{Database: t.Database, Name: strings.ToLower(name)}
	if given, err := r.TableID(rename.To); err != nil || (len(rename.To) > 1 && given != id) {
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1073", "%s cannot move to another database.", t.ID)
	}
	if id == t.ID {
		return tableExists(id)
	}
	r.forget([]string{t.Database, t.Name})
	return r.editBoth(t.ID, id, func(from, to *catalog.Editor) error {
		switch {
		case from.Table == nil:
			return catalog.NoTable(rename.Name...)
		case to.Table != nil && (to.Table.Kind == catalog.Managed || !r.IsLeftOver(id.String())):
			return tableExists(id)
		}
		r.NoteDefinition(id.String(), true)
		if from.Table.Kind == catalog.Managed {
			return r.moveTable(from, to)
		}
		return from.Rename(r.ctx, to)
	})
}

// editBoth locks two names of a database in their order, so that two renames cannot wait for each other.
func (r runner) editBoth(a, b catalog.ID, f func(a, b *catalog.Editor) error) error {
	if b.Name < a.Name {
		return r.editBoth(b, a, func(b, a *catalog.Editor) error { return f(a, b) })
	}
	return r.edit(a, func(a *catalog.Editor) error {
		return r.edit(b, func(b *catalog.Editor) error { return f(a, b) })
	})
}

// moveTable renames a managed table, and its folder too.
func (r runner) moveTable(from, to *catalog.Editor) error {
	store, folder, err := r.resolve(from.Table)
	if err != nil {
		return err
	}
	if _, ok := store.(storage.Swapper); !ok {
		return sparkerr.Unsupported("renaming a managed table in an object store")
	}
	moved := *from.Table
	moved.ID = to.ID
	moved.Location = storage.Join(storage.Parent(folder), to.ID.Name)
	moved.Moves++
	if err := r.checkVacant(&moved); err != nil {
		return err
	}
	if err := store.Delete(r.ctx, moved.Location); err != nil { // It has at most what a dropped table left.
		return files.StorageError(err)
	}
	return from.Move(r.ctx, to, &moved)
}

// update changes the definition of a table or view.
func (r runner) update(name []string, f func(*catalog.Table) error) error {
	found, err := r.lookUp(name)
	if err != nil {
		return err
	}
	if found.Kind == temporary {
		return sparkerr.Analysis.New("EXPECT_PERMANENT_VIEW_NOT_TEMP", "%s is a temporary view.", quoted(name))
	}
	return r.edit(found.ID, func(e *catalog.Editor) error {
		if e.Table == nil {
			return catalog.NoTable(name...)
		}
		t := *e.Table
		if err := f(&t); err != nil {
			return err
		}
		return e.Put(r.ctx, &t)
	})
}

func (r runner) alterTable(alter *ast.AlterTable) error {
	return r.update(alter.Name, func(t *catalog.Table) error {
		if err := checkKind(t, alter.View); err != nil {
			return err
		}
		if err := refuseIfSelfDescribing(t, "ALTER TABLE of"); err != nil && alter.Comment == nil {
			return err
		}
		t.Properties = withProperties(t.Properties, alter.Set)
		for _, key := range alter.Unset {
			delete(t.Properties, key)
		}
		if slices.Contains(alter.Unset, "comment") {
			t.Comment = ""
		}
		if comment, ok := t.Properties["comment"]; ok {
			t.Comment = comment
			delete(t.Properties, "comment")
		}
		switch {
		case alter.Comment != nil:
			t.Comment = *alter.Comment
		case alter.Column != nil:
			return r.alterColumn(t, alter.Column)
		case alter.AddColumns != nil:
			return r.addColumns(t, alter.AddColumns)
		case alter.Location != "" && len(t.Partitions) > 0:
			return sparkerr.Unsupported("SET LOCATION of a table with partitions, which on Spark stay where they are; " +
				"create a table at the new location instead")
		case alter.Location != "":
			c, db, err := r.database([]string{t.Database})
			if err == nil {
				t.Stats = nil
				t.Location, err = r.locate(alter.Location, c.Folder(db), t.StoreSettings(r.Conf()))
			}
			return err
		}
		return nil
	})
}

func (r runner) alterColumn(t *catalog.Table, change *ast.ColumnDef) error {
	col, err := r.column(t, change.Name)
	if err != nil {
		return err
	}
	field := &t.Schema.Fields[col]
	if change.Comment != nil {
		*field = withNote(*field, commentNote, *change.Comment)
		return nil
	}
	*field = withNote(*field, defaultNote, change.Default)
	_, err = r.defaultOf(*field)
	return err
}

func (r runner) addColumns(t *catalog.Table, columns []ast.ColumnDef) error {
	if slices.ContainsFunc(columns, func(column ast.ColumnDef) bool { return column.Default != "" }) {
		return sparkerr.Unsupported("adding a column with a DEFAULT; add it, and then set its default for new rows")
	}
	fields, err := r.declare(columns)
	if err != nil {
		return err
	}
	return r.arrange(t, append(t.Schema.Fields, fields...))
}
