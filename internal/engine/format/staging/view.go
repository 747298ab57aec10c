package staging

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"vonk/internal/storage"
)

// View lists folders without the files that a commit has not added yet, or has deleted already. It is safe for concurrent use.
type View struct {
	mu        sync.Mutex
	watched   []*folderState
	byFolder  map[string]*folderState
	invisible map[string]bool

	subfolders map[string]bool // those that a listing has shown
	lostFolder bool            // one of them was gone when its turn came
}

// folderState is what changes in a folder when a commit begins or ends.
type folderState struct {
	store  storage.Store
	folder string

	control []storage.Entry // its entries with control names
	record  *record
}

// lockAfter is how often a reader starts again before it keeps writers waiting. A listing that takes
// longer than the time between commits would otherwise never end.
const lockAfter = 2

// lostFolderRetries is how often a reader starts again because a folder went away under it. The whole tree may have been moved
// and put back, which leaves no other trace. The limit is for trees in which other programs never stop removing folders.
const lostFolderRetries = 10

// Read calls list, and again if a commit changed what it listed. It returns the error of the last call.
func Read(ctx context.Context, list func(*View) error) error { return read(ctx, true, list) }

func read(ctx context.Context, mayLock bool, list func(*View) error) error {
	var busy *folderState
	for attempt := 0; ; attempt++ {
		var held *lock
		if mayLock && busy != nil && attempt >= lockAfter {
			held, _ = awaitLock(ctx, busy.store, busy.folder) // A reader that has no permission to lock can only try again.
		}
		v := &View{byFolder: map[string]*folderState{}, invisible: map[string]bool{}, subfolders: map[string]bool{}}
		listErr := list(v)
		changed, err := v.firstChanged(ctx)
		if held != nil {
			held.unlock()
		}
		isSound := changed == nil && (!v.lostFolder || attempt >= lostFolderRetries)
		if isSound || err != nil || ctx.Err() != nil {
			return cmp.Or(listErr, err, context.Cause(ctx))
		}
		busy = changed
	}
}

func (v *View) firstChanged(ctx context.Context) (*folderState, error) {
	if len(v.watched) == 0 {
		return nil, nil
	}
	changed := make([]bool, len(v.watched))
	err := storage.Each(v.watched[0].store, len(v.watched), func(i int) (err error) {
		changed[i], err = v.watched[i].hasChanged(ctx)
		return err
	})
	if at := slices.Index(changed, true); at >= 0 {
		return v.watched[at], err
	}
	return nil, err
}

func (s *folderState) listControl(ctx context.Context) (err error) {
	s.control, err = s.store.List(ctx, s.folder, controlMark)
	return storage.IgnoreMissing(err)
}

// isKnownAtRest reports whether the listing alone shows that there is no record. An object store lists that few names atomically.
func (s *folderState) isKnownAtRest() bool {
	_, remote := s.store.(storage.Remote)
	return remote && !slices.ContainsFunc(s.control, func(entry storage.Entry) bool { return entry.Name() == lockFolder })
}

// load reads the version file and then the record, so that a commit between the two shows in either.
func (s *folderState) load(ctx context.Context) (err error) {
	if err := s.listControl(ctx); err != nil {
		return err
	}
	if s.isKnownAtRest() {
		s.record = nil
		return nil
	}
	s.record, err = readRecord(ctx, s.store, s.folder)
	return err
}

func (s *folderState) hasChanged(ctx context.Context) (bool, error) {
	now := &folderState{store: s.store, folder: s.folder}
	if err := now.load(ctx); err != nil {
		return false, err
	}
	if s.record != nil || now.record != nil {
		return s.record == nil || now.record == nil || !s.record.hidesSameFiles(now.record), nil
	}
	if !now.isKnownAtRest() {
		// A commit may have ended between the two reads, and the first have missed its version file.
		if err := now.listControl(ctx); err != nil {
			return false, err
		}
	}
	return !slices.Equal(s.versions(), now.versions()), nil
}

func (s *folderState) versions() (names []string) {
	for _, entry := range s.control {
		if strings.HasPrefix(entry.Name(), versionPrefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// watch notes a folder's state, after cleaning up what killed writes have left in it.
func (v *View) watch(ctx context.Context, store storage.Store, folder string) (*folderState, error) {
	if known := v.stateOf(folder); known != nil {
		return known, nil
	}
	s := &folderState{store: store, folder: folder}
	if err := s.load(ctx); err != nil {
		return nil, err
	}
	settled := s.record != nil && settleIfAbandoned(ctx, store, folder)
	finished, err := clearAreas(ctx, store, s.control)
	if err == nil && (settled || finished) {
		err = s.load(ctx)
	}
	if err != nil {
		return nil, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.watched = append(v.watched, s)
	v.byFolder[folder] = s
	if s.record != nil {
		for _, path := range joinAll(folder, s.record.invisible()) {
			v.invisible[path] = true
		}
	}
	return s, nil
}

func (v *View) stateOf(folder string) *folderState {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.byFolder[folder]
}

// WatchTableOf prepares for listing a folder that is named like a partition, whose commits are recorded in a folder above it.
func (v *View) WatchTableOf(ctx context.Context, store storage.Store, folder string) error {
	for strings.Contains(storage.Base(folder), "=") && storage.Parent(folder) != folder {
		folder = storage.Parent(folder)
		if _, err := v.watch(ctx, store, folder); errors.Is(err, fs.ErrPermission) {
			return nil // The reader has been given only some partitions.
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Root describes a path that a read or a write begins at, and prepares for listing it.
func (v *View) Root(ctx context.Context, store storage.Store, path string) (storage.Entry, error) {
	entry, statErr := store.Stat(ctx, path)
	if statErr != nil || !entry.Folder {
		return entry, statErr
	}
	if err := v.WatchTableOf(ctx, store, path); err != nil {
		return entry, err
	}
	s, err := v.watch(ctx, store, path)
	if err != nil {
		return entry, err
	}
	_, remote := store.(storage.Remote)
	hasCommitted := s.record == nil && len(s.versions()) > 0
	if !remote || len(s.control) == 0 || hasCommitted {
		return entry, nil
	}
	// In an object store, a first write that has not committed is enough to make a folder.
	found, err := v.hasData(ctx, store, path)
	if err == nil && !found {
		_, err = store.Stat(ctx, storage.Join(path, successFile))
	}
	return entry, err
}

// atomicListing is how many entries any store lists in one step. A local disk gives 8 KiB of names at a time.
const atomicListing = 50

// List returns the entries of a folder.
func (v *View) List(ctx context.Context, store storage.Store, folder string) ([]storage.Entry, error) {
	entries, err := store.List(ctx, folder, "")
	if err == nil && v.stateOf(folder) == nil && needsWatching(entries) {
		if _, err = v.watch(ctx, store, folder); err == nil {
			entries, err = store.List(ctx, folder, "")
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.subfolders[folder] && errors.Is(err, fs.ErrNotExist) {
		v.lostFolder = true
	}
	for _, entry := range entries {
		if entry.Folder {
			v.subfolders[entry.Path] = true
		}
	}
	return slices.DeleteFunc(entries, func(entry storage.Entry) bool { return isControlName(entry.Name()) || v.invisible[entry.Path] }), err
}

// needsWatching reports whether a commit to a folder below a root could show in part. Most such folders
// are partitions, whose commits are the root's, or hold a few files that one listing shows as they were.
func needsWatching(entries []storage.Entry) bool {
	hasFolders := slices.ContainsFunc(entries, func(entry storage.Entry) bool { return entry.Folder })
	hasControl := slices.ContainsFunc(entries, func(entry storage.Entry) bool { return isControlName(entry.Name()) })
	return hasControl && (hasFolders || len(entries) > atomicListing)
}

func (v *View) hasData(ctx context.Context, store storage.Store, folder string) (bool, error) {
	return hasData(folder, func(folder string) ([]storage.Entry, error) { return v.List(ctx, store, folder) })
}

func hasData(folder string, list func(string) ([]storage.Entry, error)) (bool, error) {
	entries, err := list(folder)
	if err != nil {
		return false, storage.IgnoreMissing(err)
	}
	isData := func(entry storage.Entry) bool {
		return entry.Link || (!entry.Folder && !strings.ContainsAny(entry.Name()[:1], "._"))
	}
	if slices.ContainsFunc(entries, isData) {
		return true, nil
	}
	for _, entry := range entries {
		if entry.Folder && !isControlName(entry.Name()) {
			if found, err := hasData(entry.Path, list); found || err != nil {
				return found, err
			}
		}
	}
	return false, nil
}

// HasData reports whether a folder holds any file, at any depth, whose name does not begin with a dot or an underscore.
func HasData(ctx context.Context, store storage.Store, folder string) (found bool, err error) {
	err = Read(ctx, func(v *View) error {
		if _, err := v.watch(ctx, store, folder); err != nil {
			return err
		}
		found, err = v.hasData(ctx, store, folder)
		return err
	})
	return found, err
}

// NewWitness returns a name for table.Terms.Witness.
func NewWitness() string { return witnessPrefix + rand.Text() }

// Exists reports whether a file is there, and is not a part of a commit that has yet to be made.
func Exists(ctx context.Context, store storage.Store, path string) (exists bool, err error) {
	// The caller may be a reader that holds the lock.
	err = read(ctx, false, func(v *View) error {
		if _, err := v.watch(ctx, store, storage.Parent(path)); err != nil {
			return err
		}
		_, err := store.Stat(ctx, path)
		exists = err == nil && !v.invisible[path]
		return storage.IgnoreMissing(err)
	})
	return exists, err
}
