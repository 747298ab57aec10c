package command

import (
	"context"
	"slices"

	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/staging"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// writeTable writes to a table that exists. If the catalog has it, the commit also registers its partitions.
func (r runner) writeTable(t *catalog.Table, w *write) error {
	if !isInCatalog(t) {
		return r.overwrite(w, t)
	}
	committing := false
	w.spec.Coordinate = func(ctx context.Context, folders table.Folders, commit table.CommitFunc) error {
		committing = true
		return r.editData(t, func(e *catalog.Editor) error { return commitWith(ctx, e, e.Table.WithPartitions(folders), commit) })
	}
	err := r.overwrite(w, t)
	if err != nil && !committing && r.isGone(t) {
		return tableGone(t) // That is why files were missing.
	}
	return err
}

// isInCatalog is false for the table that a path or a temporary view stands for.
func isInCatalog(t *catalog.Table) bool { return !t.Created.IsZero() }

func (r runner) isGone(t *catalog.Table) bool {
	c, err := r.Catalog(r.ctx)
	if err != nil {
		return false
	}
	now, err := c.PeekTable(r.ctx, t.ID)
	return err == nil && !t.Is(now)
}

func tableGone(t *catalog.Table) error {
	return sparkerr.Spark.New("FAILED_FILE_OPERATION",
		"The table %s was dropped, renamed or replaced while this statement ran. Nothing was changed; run it again.", t.ID)
}

// overwrite runs a write, which may replace the files of a table that its query reads.
func (r runner) overwrite(w *write, t *catalog.Table) error {
	if err := r.write(w); err != nil {
		return err
	}
	// Spark allows this only for some partitions, or for a table that owns its definition. It then reads the new rows.
	replacesFolder := w.spec.Mode == table.Overwrite && !r.isDynamic(w)
	if t != nil && !t.OwnsDefinition() && replacesFolder {
		session.NoteOverwrite(w.rows, t.Location)
	}
	return nil
}

func (r runner) isDynamic(w *write) bool {
	spec := w.spec
	spec.Conf = r.Conf()
	dynamic, _ := spec.IsDynamicOverwrite() // The write reports a bad mode.
	return dynamic
}

// editData runs f, which changes a table's files, if the table is still the one that the statement found.
func (r runner) editData(t *catalog.Table, f func(*catalog.Editor) error) error {
	return r.edit(t.ID, func(e *catalog.Editor) error {
		if !t.Is(e.Table) {
			return tableGone(t)
		}
		if e.Table.Stats != nil {
			withoutStats := *e.Table
			withoutStats.Stats = nil
			if err := e.Put(r.ctx, &withoutStats); err != nil {
				return err
			}
		}
		return f(e)
	})
}

// commitWith makes a commit, and in the same step gives its table the partitions of next.
func commitWith(ctx context.Context, e *catalog.Editor, next *catalog.Table, commit table.CommitFunc) error {
	if slices.Equal(next.Partitions, e.Table.Partitions) {
		return commit(e.Terms())
	}
	return e.PutWithCommit(ctx, next, next.Location, commit)
}

// deleteFiles makes a commit that adds nothing to a table's folder. It leaves the call to coordinate, which sets the terms.
func (r runner) deleteFiles(t *catalog.Table, change staging.Change, coordinate func(table.CommitFunc) error) error {
	area, folder, err := r.beginStaging(t)
	if err != nil {
		return err
	}
	defer area.Abort()
	if err := coordinate(area.CommitFunc(r.ctx, change)); err != nil {
		return files.StorageError(err)
	}
	return r.Refresh(r.ctx, folder)
}

// deleteEverything is the change that empties the folder of a table which is about to be removed.
func deleteEverything() staging.Change { return staging.Change{Replace: []string{""}, Vacates: true} }

// beginStaging starts a change of a table's folder, whatever is there.
func (r runner) beginStaging(t *catalog.Table) (area *staging.Area, folder string, err error) {
	store, folder, err := r.resolve(t)
	if err != nil {
		return nil, "", err
	}
	area, err = staging.Begin(r.ctx, store, folder, func(*storage.Entry) (bool, error) { return true, nil })
	return area, folder, files.StorageError(err)
}

// resolve returns the store and the folder of a table.
func (r runner) resolve(t *catalog.Table) (storage.Store, string, error) {
	return files.Resolve(r.ctx, t.Location, t.StoreSettings(r.Conf()))
}

// edit runs f while nothing else can change a table or view.
func (r runner) edit(id catalog.ID, f func(*catalog.Editor) error) error {
	c, err := r.Catalog(r.ctx)
	if err != nil {
		return err
	}
	return c.Edit(r.ctx, id, f)
}
