package staging

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"vonk/internal/storage"
)

// inspect cleans up after earlier writes to a path, and returns what is then there, or nil.
func inspect(ctx context.Context, store storage.Store, path string) (*storage.Entry, error) {
	if _, swaps := store.(storage.Swapper); swaps {
		// A staging area beside the target is only garbage, so it does not matter if the parent cannot be listed.
		beside, _ := store.List(ctx, storage.Parent(path), besidePrefix(path))
		for _, area := range beside {
			_, _ = clearArea(ctx, store, area.Path)
		}
	}
	var found *storage.Entry
	err := Read(ctx, func(v *View) error {
		entry, err := v.Root(ctx, store, path)
		found = &entry
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return found, err
}

// clearAreas deletes the abandoned staging areas among a folder's entries, and reports whether the folder may have changed.
func clearAreas(ctx context.Context, store storage.Store, entries []storage.Entry) (changed bool, err error) {
	for _, entry := range entries {
		if entry.Folder && strings.HasPrefix(entry.Name(), areaPrefix) {
			finished, err := clearArea(ctx, store, entry.Path)
			if err != nil {
				return changed, err
			}
			changed = changed || finished
		}
	}
	return changed, nil
}

// clearArea deletes a staging area unless it is claimed. It reports whether it had a commit of format 1 to finish first.
func clearArea(ctx context.Context, store storage.Store, area string) (finished bool, err error) {
	if finished, err = finishFormat1(ctx, store, area); err != nil {
		return false, err
	}
	release, err := store.Claim(ctx, area)
	if err != nil {
		return finished, nil // It is in use, or a reader has no permission to delete it.
	}
	defer release()
	// The staging area may hold the old files of a swap, which a power failure must not undo once they are gone.
	if store.Sync(ctx, area) == nil {
		_ = store.Delete(ctx, area)
	}
	return finished, nil
}
