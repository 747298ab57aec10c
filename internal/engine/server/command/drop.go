package command

import (
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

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
		return sparkerr.Analysis.New("WRONG_COMMAND_FOR_OBJECT_TYPE",
			"The type of %s is %s. Use DROP TABLE for a table, and DROP VIEW for a view.", t.ID, t.Kind)
	}
	r.uncacheName([]string{t.Database, t.Name})
	return r.edit(t.ID, func(e *catalog.Editor) error {
		if e.Table == nil && !drop.IfExists {
			return catalog.NoTable(drop.Name...)
		}
		if e.Table == nil || drop.View != isView(e.Table) {
			return nil // Another statement has dropped it in the meantime.
		}
		return r.removeTable(e)
	})
}

// dropTempView reports whether there was such a view.
func (r runner) dropTempView(name []string) bool {
	view, views := r.FindView(name)
	if view != nil {
		r.uncacheName(name)
		views.Remove(view.Name)
	}
	return view != nil
}

// removeTable drops the editor's table or view. The rows of a managed table go in the same step as its name.
func (r runner) removeTable(e *catalog.Editor) error {
	t := e.Table
	if t != nil && t.Kind == catalog.External {
		// A later table in this folder must not get the rows that were cached from this one.
		_ = r.Refresh(r.ctx, t.Location) // A location that cannot be reached has none.
	}
	if t == nil || t.Kind != catalog.Managed {
		return e.Put(r.ctx, nil)
	}
	isOutside, err := r.isOutsideDatabase(e)
	if err != nil {
		return err
	}
	if isOutside {
		return e.Put(r.ctx, nil)
	}

	store, folder, err := r.resolve(t)
	if err != nil {
		return err
	}
	if _, remote := store.(storage.Remote); !remote {
		siblings, _ := store.List(r.ctx, storage.Parent(folder), storage.Base(folder))
		if len(siblings) > 0 && siblings[0].Path == folder && siblings[0].Link {
			// What the link points to does not belong to the table.
			if err := e.Put(r.ctx, nil); err != nil {
				return err
			}
			return files.StorageError(store.Remove(r.ctx, siblings[0]))
		}
	}
	return r.deleteFiles(t, deleteEverything(), func(commit table.CommitFunc) error {
		return e.PutWithCommit(r.ctx, nil, folder, commit)
	})
}
