package catalog

import (
	"context"

	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/staging"
	"vonk/internal/storage"
)

// Rename moves the editor's table or view to the free name of another editor. The data stays where it is.
func (e *Editor) Rename(ctx context.Context, to *Editor) error {
	if _, remote := e.store.(storage.Remote); remote {
		if err := to.Put(ctx, e.Table); err != nil {
			return err
		}
		return e.Put(ctx, nil)
	}
	path := storage.Join(e.root, to.ID.file())
	if err := e.store.Rename(ctx, storage.Join(e.root, e.ID.file()), path); err != nil {
		return e.changeError(err)
	}
	return e.changeError(e.store.Sync(ctx, path))
}

// Move is Rename for a table whose folder, on a local disk, moves as well. The move of the folder commits both names.
func (e *Editor) Move(ctx context.Context, to *Editor, moved *Table) error {
	store, from, err := files.Resolve(ctx, e.Table.Location, e.settings)
	if err != nil {
		return err
	}
	swapper, _ := store.(storage.Swapper)
	witness := staging.NewWitness()
	if err := store.PutIfAbsent(ctx, storage.Join(from, witness), nil); err != nil {
		return files.StorageError(err)
	}
	err = to.save(ctx, nil, &pending{Table: e.entryOf(moved), Makes: e.relative(storage.Join(moved.Location, witness))})
	if err == nil {
		err = e.save(ctx, e.Table, &pending{Removes: e.relative(storage.Join(from, witness))})
	}
	attempted := err == nil
	if attempted {
		err = swapper.Move(ctx, from, moved.Location)
	}
	if err == nil {
		err = store.Sync(ctx, moved.Location)
	}
	ctx = context.WithoutCancel(ctx)
	// Readers find the right definitions either way, and the next editors try again.
	settled := e.load(ctx) == nil && to.load(ctx) == nil
	if settled {
		_ = store.Remove(ctx, storage.Entry{Path: storage.Join(from, witness)})
	}
	switch {
	case err == nil || !attempted:
		return files.StorageError(err)
	case !settled:
		return e.changeError(err)
	case to.Table != nil: // The folder has moved, and settling has synced it.
		return nil
	}
	return files.StorageError(err)
}
