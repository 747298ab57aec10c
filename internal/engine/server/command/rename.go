package command

import (
	"strings"

	"vonk/internal/engine/format/files"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/storage"
)

func (r runner) renameTable(rename *ast.RenameTable) error {
	name := rename.To[len(rename.To)-1]
	if view, views := r.FindView(rename.Name); view != nil {
		renamed := *view
		renamed.Name = name
		if !views.Put(&renamed, false) {
			return sparkerr.Analysis.New("TABLE_OR_VIEW_ALREADY_EXISTS", "The temporary view `%s` already exists.", name)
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
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1073", "%s cannot be renamed into another database.", t.ID)
	}
	if id == t.ID {
		return tableExists(id)
	}
	r.uncacheName([]string{t.Database, t.Name})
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
	if err := r.checkLocationIsEmpty(&moved); err != nil {
		return err
	}
	if err := store.Delete(r.ctx, moved.Location); err != nil { // It has at most what a dropped table left.
		return files.StorageError(err)
	}
	return from.Move(r.ctx, to, &moved)
}
