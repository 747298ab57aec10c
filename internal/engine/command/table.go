package command

import (
	"slices"
	"strings"

	"vonk/internal/engine/ast"
	"vonk/internal/engine/catalog"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/sparkerr"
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
	if err == nil && hasLog(t) {
		_ = r.followLog(t) // A table whose log cannot be read can still be described and dropped.
	}
	return t, err
}

func isView(t *catalog.Table) bool { return t.Kind == catalog.View || t.Kind == temporary }

func isMissing(err error) bool { return sparkerr.Condition(err) == "TABLE_OR_VIEW_NOT_FOUND" }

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

// column returns the position of a table's column.
func (r runner) column(t *catalog.Table, name string) (int, error) {
	col := files.FieldIndex(t.Schema.Fields, name, r.Conf())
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
	return r.edit(func(e catalog.Editor) error { return r.removeTable(e, t) })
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

// removeTable moves a managed table's data aside in one step, where the store can, so that a drop
// that is cut short leaves neither a part of the rows nor a folder in the way of a new table.
func (r runner) removeTable(e catalog.Editor, t *catalog.Table) error {
	r.forget([]string{t.Database, t.Name})
	if t.Kind == catalog.Managed {
		if err := r.deleteFolder(t.Location); err != nil {
			return err
		}
	}
	return e.RemoveTable(r.ctx, t)
}

func (r runner) deleteFolder(folder string) error {
	store, folder, err := files.Resolve(r.ctx, folder, r.Conf())
	if err != nil {
		return err
	}
	doomed, aside := folder, storage.Join(storage.Parent(folder), ".dropped")
	if swapper, ok := store.(storage.Swapper); ok && store.Delete(r.ctx, aside) == nil && swapper.Move(r.ctx, folder, aside) == nil {
		doomed = aside
	}
	if err := store.Delete(r.ctx, doomed); err != nil {
		return err
	}
	return r.Refresh(r.ctx, folder)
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
		if renamed.Name = name; !views.Put(&renamed, false) {
			return sparkerr.Analysis.New("TABLE_OR_VIEW_ALREADY_EXISTS", "The temporary view `%s` exists already.", name)
		}
		views.Remove(view.Name)
		return nil
	}
	return r.edit(func(e catalog.Editor) error {
		t, err := r.lookUp(rename.Name)
		if err != nil {
			return err
		}
		id := catalog.ID{Database: t.Database, Name: strings.ToLower(name)}
		if given, err := r.TableID(rename.To); err != nil || len(rename.To) > 1 && given != id {
			return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1073", "%s cannot move to another database.", t.ID)
		}
		if rival, err := e.FindTable(r.ctx, id); err != nil {
			return err
		} else if rival != nil {
			return tableExists(id)
		}
		if t.Kind == catalog.Managed {
			return r.moveTable(e, t, id)
		}
		return e.RenameTable(r.ctx, t.ID, id)
	})
}

// moveTable renames a managed table, and its folder too.
func (r runner) moveTable(e catalog.Editor, t *catalog.Table, id catalog.ID) error {
	store, from, err := files.Resolve(r.ctx, t.Location, r.Conf())
	if err != nil {
		return err
	}
	swapper, ok := store.(storage.Swapper)
	if !ok {
		return sparkerr.Unsupported("renaming a managed table in an object store")
	}
	if err := catalog.CheckName(id.Name); err != nil {
		return err
	}
	moved := *t
	moved.ID, moved.Location = id, storage.Join(storage.Parent(from), id.Name)
	if free, err := r.removeIfEmpty(moved.Location); err != nil {
		return err
	} else if !free {
		return sparkerr.Runtime.New("LOCATION_ALREADY_EXISTS", "The folder %s has files already.", storage.Qualified(moved.Location))
	}
	r.forget([]string{t.Database, t.Name})
	if err := e.Announce(r.ctx, t, &moved, from); err != nil {
		return err
	}
	if err := e.RenameTable(r.ctx, t.ID, id); err != nil {
		return err
	}
	if _, err := store.Stat(r.ctx, from); err == nil { // A table that was never written has no folder.
		if err := swapper.Move(r.ctx, from, moved.Location); err != nil {
			return err
		}
	}
	return e.PutTable(r.ctx, &moved)
}

// update changes the definition of a table or view.
func (r runner) update(name []string, f func(*catalog.Table) error) error {
	return r.edit(func(e catalog.Editor) error {
		t, err := r.lookUp(name)
		if err != nil {
			return err
		}
		if t.Kind == temporary {
			return sparkerr.Analysis.New("EXPECT_PERMANENT_VIEW_NOT_TEMP", "%s is a temporary view.", quoted(name))
		}
		if err := f(t); err != nil {
			return err
		}
		return e.PutTable(r.ctx, t)
	})
}

func (r runner) alterTable(alter *ast.AlterTable) error {
	return r.update(alter.Name, func(t *catalog.Table) error {
		if err := checkKind(t, alter.View); err != nil {
			return err
		}
		if hasLog(t) && alter.Comment == nil {
			return sparkerr.Unsupported("ALTER TABLE of a Delta table")
		}
		t.Properties = withProperties(t.Properties, alter.Set)
		for _, key := range alter.Unset {
			delete(t.Properties, key)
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
		case alter.Location != "":
			c, db, err := r.database([]string{t.Database})
			if err == nil {
				t.Stats = nil
				t.Location, err = r.locate(alter.Location, c.Folder(db))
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
