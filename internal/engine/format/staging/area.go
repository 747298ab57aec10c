package staging

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"

	"vonk/internal/storage"
)

// Area is where a write keeps its files until it commits. It ends with Commit or Abort.
type Area struct {
	store   storage.Store
	target  storage.Entry // as it was at the start; only its Path is set if it did not exist
	existed bool
	id      string
	path    string
	release func()
}

// Begin cleans up after earlier writes to a path, and makes a staging area for another. Before that it shows
// accept what is at the path, or nil. If accept returns false or an error, there is no staging area.
func Begin(ctx context.Context, store storage.Store, target string, accept func(*storage.Entry) (bool, error)) (*Area, error) {
	found, err := inspect(ctx, store, target)
	if err != nil {
		return nil, err
	}
	if accepted, err := accept(found); !accepted || err != nil {
		return nil, err
	}
	a := &Area{store: store, target: storage.Entry{Path: target}, existed: found != nil}
	if a.existed {
		a.target = *found
	}
	// Before the staging area is claimed, another process may mistake it for an abandoned one, or replace the folder that it is in.
	const attempts = 10
	for attempt := 1; ; attempt++ {
		err := a.claim(ctx)
		if err == nil {
			return a, nil
		}
		lostRace := errors.Is(err, storage.ErrClaimed) || errors.Is(err, fs.ErrNotExist)
		if !lostRace || attempt == attempts {
			return nil, err
		}
	}
}

func (a *Area) claim(ctx context.Context) (err error) {
	a.id = rand.Text()
	swapper, swaps := a.store.(storage.Swapper)
	a.path = storage.Join(a.target.Path, areaPrefix+a.id)
	if swaps && !a.target.Folder {
		a.path = a.besidePath()
	}
	if err := a.store.MakeFolder(ctx, storage.Parent(a.path)); err != nil {
		return err
	}
	if a.release, err = a.store.Claim(ctx, a.path); err != nil {
		return err
	}
	if !swaps || a.isBeside() {
		return nil
	}

	a.copyAccess(a.path)
	// Beside the target the staging area outlives a swap. Making it inside gave it the target's group, and
	// moving it shows whether the two places are on one file system.
	switch err := swapper.Move(ctx, a.path, a.besidePath()); {
	case err == nil:
		a.path = a.besidePath()
	case errors.Is(err, fs.ErrNotExist):
		a.release()
		return err
	}
	return nil
}

// copyAccess opens a folder to those who may use the target, and to nobody else.
func (a *Area) copyAccess(folder string) {
	if local, ok := a.store.(storage.Local); ok {
		local.CopyAccess(a.target.Path, folder)
	}
}

// detach keeps the replacement of a folder below the target from deleting what a symbolic link leads to.
func (a *Area) detach(folder string) error {
	local, ok := a.store.(storage.Local)
	if !ok || folder == a.target.Path {
		return nil
	}
	return local.Detach(folder, storage.Join(storage.Parent(folder), besidePrefix(folder)+a.id))
}

func besidePrefix(target string) string {
	const longestName = 128 // leaves room for the rest in the 255 bytes of a name
	name := storage.Base(target)
	return "." + name[:min(len(name), longestName)] + areaPrefix
}

func (a *Area) besidePath() string {
	return storage.Join(storage.Parent(a.target.Path), besidePrefix(a.target.Path)+a.id)
}

func (a *Area) isBeside() bool { return a.path == a.besidePath() }

// Folder returns where the write puts its files.
func (a *Area) Folder() string { return dataOf(a.path) }

// Files returns the relative paths of all that has been staged.
func (a *Area) Files(ctx context.Context) (paths []string, err error) {
	err = fs.WalkDir(storage.FS(ctx, a.store, a.Folder()), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}

func dataOf(area string) string { return storage.Join(area, "data") }

// Abort deletes the staging area. It does nothing after Commit or Abort.
func (a *Area) Abort() {
	if a.release != nil {
		_ = a.store.Delete(context.Background(), a.path) // The next write tries again.
		a.leave()
	}
}

// leave gives up the staging area, and leaves its contents for the next write to clean up.
func (a *Area) leave() {
	a.release()
	a.release = nil
}
