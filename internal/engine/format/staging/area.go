package staging

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"strings"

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

// Begin clears up after earlier writes to a path, and makes a stage for another. Before that it shows
// accept what is at the path, or nil. If accept returns false or an error, there is no stage.
func Begin(ctx context.Context, store storage.Store, target string, accept func(*storage.Entry) (bool, error)) (*Area, error) {
	found, err := inspect(ctx, store, target)
	if err != nil {
		return nil, err
	}
	if accepted, err := accept(found); !accepted || err != nil {
		return nil, err
	}
	s := &Area{store: store, target: storage.Entry{Path: target}, existed: found != nil}
	if s.existed {
		s.target = *found
	}
	// Before the stage is claimed, another process may take it for an abandoned one, or replace the folder that it is in.
	const attempts = 10
	for attempt := 1; ; attempt++ {
		err := s.claim(ctx)
		if err == nil {
			return s, nil
		}
		lostRace := errors.Is(err, storage.ErrClaimed) || errors.Is(err, fs.ErrNotExist)
		if !lostRace || attempt == attempts {
			return nil, err
		}
	}
}

func (s *Area) claim(ctx context.Context) (err error) {
	s.id = rand.Text()
	swapper, swaps := s.store.(storage.Swapper)
	s.path = storage.Join(s.target.Path, stagePrefix+s.id)
	if swaps && !s.target.Folder {
		s.path = s.besidePath()
	}
	if err := s.store.MakeFolder(ctx, storage.Parent(s.path)); err != nil {
		return err
	}
	if s.release, err = s.store.Claim(ctx, s.path); err != nil || !swaps || s.isBeside() {
		return err
	}
	s.copyAccess(s.path)
	// Beside the target the stage outlives a swap. Making it inside gave it the target's group, and
	// moving it shows whether the two places are on one file system.
	switch err := swapper.Move(ctx, s.path, s.besidePath()); {
	case err == nil:
		s.path = s.besidePath()
	case errors.Is(err, fs.ErrNotExist):
		s.release()
		return err
	}
	return nil
}

// copyAccess opens a folder to those who may use the target, and to nobody else.
func (s *Area) copyAccess(folder string) {
	if local, ok := s.store.(storage.Local); ok {
		local.CopyAccess(s.target.Path, folder)
	}
}

// detach keeps the replacement of a folder below the target from deleting what a symbolic link leads to.
func (s *Area) detach(folder string) error {
	local, ok := s.store.(storage.Local)
	if !ok || folder == s.target.Path {
		return nil
	}
	return local.Detach(folder, storage.Join(storage.Parent(folder), besidePrefix(folder)+s.id))
}

func besidePrefix(target string) string {
	const longestName = 128 // leaves room for the rest in the 255 bytes of a name
	name := storage.Base(target)
	return "." + name[:min(len(name), longestName)] + stagePrefix
}

func (s *Area) besidePath() string {
	return storage.Join(storage.Parent(s.target.Path), besidePrefix(s.target.Path)+s.id)
}

func (s *Area) isBeside() bool { return s.path == s.besidePath() }

// Folder returns where the write puts its files.
func (s *Area) Folder() string { return dataOf(s.path) }

// Files returns the relative paths of all that has been staged.
func (s *Area) Files(ctx context.Context) (paths []string, err error) {
	err = fs.WalkDir(storage.FS(ctx, s.store, s.Folder()), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}

func dataOf(stage string) string { return storage.Join(stage, "data") }

// Abort deletes the stage. It does nothing after Commit or Abort.
func (s *Area) Abort() {
	if s.release != nil {
		_ = s.store.Delete(context.Background(), s.path) // The next write tries again.
		s.leave()
	}
}

// leave gives up the stage, and whatever is in it to the next write.
func (s *Area) leave() {
	s.release()
	s.release = nil
}

// inspect clears up after earlier writes to a path, and returns what is then there, or nil.
func inspect(ctx context.Context, store storage.Store, path string) (*storage.Entry, error) {
	if _, swaps := store.(storage.Swapper); swaps {
		// A stage beside the target is only litter, so a parent that cannot be listed is no obstacle.
		beside, _ := store.List(ctx, storage.Parent(path), besidePrefix(path))
		for _, stage := range beside {
			_, _ = clearStage(ctx, store, stage.Path)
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

// clearStages deletes the abandoned stages among a folder's entries, and reports whether the folder may have changed.
func clearStages(ctx context.Context, store storage.Store, entries []storage.Entry) (changed bool, err error) {
	for _, entry := range entries {
		if entry.Folder && strings.HasPrefix(entry.Name(), stagePrefix) {
			finished, err := clearStage(ctx, store, entry.Path)
			if err != nil {
				return changed, err
			}
			changed = changed || finished
		}
	}
	return changed, nil
}

// clearStage deletes a stage unless it is claimed. It reports whether it had a commit of format 1 to finish first.
func clearStage(ctx context.Context, store storage.Store, stage string) (finished bool, err error) {
	if finished, err = finishFormat1(ctx, store, stage); err != nil {
		return false, err
	}
	release, err := store.Claim(ctx, stage)
	if err != nil {
		return finished, nil // It is in use, or a reader has no right to clear it.
	}
	defer release()
	// The stage may hold the old files of a swap, which a loss of power must not undo once they are gone.
	if store.Sync(ctx, stage) == nil {
		_ = store.Delete(ctx, stage)
	}
	return finished, nil
}

// foldersAbove returns the folders above some relative paths, each before its parent.
func foldersAbove(paths []string) []string {
	var folders []string
	seen := map[string]bool{}
	for _, path := range paths {
		for strings.Contains(path, "/") {
			path = storage.Parent(path)
			if seen[path] {
				break
			}
			seen[path] = true
			folders = append(folders, path)
		}
	}
	slices.Sort(folders)
	slices.Reverse(folders)
	return folders
}

func joinAll(folder string, paths []string) []string {
	joined := make([]string, len(paths))
	for i, path := range paths {
		joined[i] = storage.Join(folder, path)
	}
	return joined
}
