package files

// A write goes to a stage, a hidden folder that its process claims:
//
//	sales/.vonk-stage-ID/data/...     if the folder sales exists
//	.sales.vonk-stage-ID/data/...     beside it, if it does not
//
// Where the store can, a new folder is committed by moving data into place, and an overwritten one by
// swapping the two. Otherwise the commit is the appearance of change.json in a stage inside the
// target, which lists what to delete and what to move; doing that twice does no harm. Whoever next
// lists the folder finds a stage that nobody claims, finishes it if it has a change, and deletes it.

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

const (
	stagePrefix   = ".vonk-stage-"
	changeFile    = "change.json"
	changeVersion = 1
	successFile   = "_SUCCESS"
)

var errTaken = errors.New("another write made the path first")

// change is a commit. Its paths are below the target.
type change struct {
	Version int      `json:"version"`
	Add     []string `json:"add"` // in the stage's data; the first is moved last
	Delete  []string `json:"delete"`

	Replace []string `json:"-"` // the folders whose contents make up Delete; "" is the target
}

type stage struct {
	store                  storage.Store
	target, inside, beside string
	path                   string // inside or beside
	release                func()
	committed              bool
}

func besidePrefix(target string) string {
	name := storage.Base(target)
	return "." + name[:min(len(name), 128)] + stagePrefix
}

func newStage(ctx context.Context, store storage.Store, target string, exists bool) (s *stage, err error) {
	// Between making the folder and claiming it, another process may take it for an abandoned one.
	for range 10 {
		id := rand.Text()
		s = &stage{store: store, target: target, inside: storage.Join(target, stagePrefix+id), beside: storage.Join(storage.Parent(target), besidePrefix(target)+id)}
		s.path = s.inside
		if _, swaps := store.(storage.Swapper); swaps && !exists {
			s.path = s.beside
		}
		if err = store.MakeFolder(ctx, storage.Parent(s.path)); err != nil {
			break
		}
		if s.release, err = store.Claim(ctx, s.path); err == nil {
			if _, err = store.Stat(ctx, s.path); err == nil {
				return s, nil
			}
			s.abort()
		}
		if !errors.Is(err, storage.ErrClaimed) && !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return nil, err
}

func (s *stage) data() string { return storage.Join(s.path, "data") }

// abort deletes the stage, unless it holds a commit that the next reader has to finish.
func (s *stage) abort() {
	if !s.committed {
		_ = s.store.Delete(context.Background(), s.path) // The next write tries again.
	}
	s.release()
}

func (s *stage) commit(ctx context.Context, c change, mayExist bool) error {
	// An overwrite by another process may have taken the stage away while tasks were writing.
	if err := storage.Each(s.store, len(c.Add), func(i int) error {
		_, err := s.store.Stat(ctx, storage.Join(s.data(), c.Add[i]))
		return err
	}); err != nil {
		return err
	}
	if swapper, ok := s.store.(storage.Swapper); ok {
		done, err := s.commitInOneStep(ctx, swapper, slices.Contains(c.Replace, ""), mayExist)
		if done {
			s.abort()
		}
		if done || err != nil {
			return err
		}
	}
	for _, folder := range c.Replace {
		entries, err := s.store.List(ctx, storage.Join(s.target, folder), "")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			if path := strings.TrimPrefix(folder+"/"+entry.Name(), "/"); !strings.HasPrefix(path, stagePrefix) {
				c.Delete = append(c.Delete, path)
			}
		}
	}
	text, err := json.Marshal(c.escaped())
	if err != nil {
		return err
	}
	if err := s.store.PutIfAbsent(ctx, storage.Join(s.path, changeFile), text); err != nil {
		return err
	}
	s.committed = true
	if err := c.apply(ctx, s.store, s.path); err != nil {
		return fmt.Errorf("the write to %s is committed, and the next read or write of it will finish moving its files: %w", s.target, err)
	}
	s.committed = false
	s.abort()
	return nil
}

// commitInOneStep moves or swaps the whole folder. If it cannot, it leaves the stage inside the target.
func (s *stage) commitInOneStep(ctx context.Context, swapper storage.Swapper, replace, mayExist bool) (done bool, err error) {
	if s.path == s.beside {
		if err = swapper.Move(ctx, s.data(), s.target); !errors.Is(err, fs.ErrExist) {
			return err == nil, err
		}
		if !mayExist {
			return false, errTaken
		}
	} else if !replace || swapper.Move(ctx, s.inside, s.beside) != nil {
		return false, nil
	}
	s.path = s.beside
	if replace && swapper.Swap(ctx, s.data(), s.target) == nil {
		return true, nil
	}
	if err := swapper.Move(ctx, s.beside, s.inside); err != nil {
		return false, err
	}
	s.path = s.inside
	return false, nil
}

// escaped returns the change with paths that survive JSON, even if they are not UTF-8.
func (c change) escaped() change {
	return c.mapPaths(func(path string) string { return escape(path, func(c byte) bool { return c == '%' || c >= 0x80 }) })
}

func (c change) mapPaths(f func(string) string) change {
	c.Add, c.Delete = slices.Clone(c.Add), slices.Clone(c.Delete)
	for _, paths := range [][]string{c.Add, c.Delete} {
		for i := range paths {
			paths[i] = f(paths[i])
		}
	}
	return c
}

// apply carries out the change of a stage that is inside its target. It may have been begun before.
func (c change) apply(ctx context.Context, store storage.Store, stage string) error {
	target, data := storage.Parent(stage), storage.Join(stage, "data")
	// A deleted folder may be one that files are then moved to, so deleting must not be repeated
	// once moving has begun.
	cleared := storage.Join(stage, "cleared")
	if _, err := store.Stat(ctx, cleared); errors.Is(err, fs.ErrNotExist) {
		if err := storage.Each(store, len(c.Delete), func(i int) error { return store.Delete(ctx, storage.Join(target, c.Delete[i])) }); err != nil {
			return err
		}
		if err := storage.WriteFile(ctx, store, cleared, nil); err != nil {
			return err
		}
	} else if err != nil {
		return err
	}
	first := min(len(c.Add), 1)
	for _, paths := range [][]string{c.Add[first:], c.Add[:first]} {
		if err := storage.Each(store, len(paths), func(i int) error {
			if err := store.Rename(ctx, storage.Join(data, paths[i]), storage.Join(target, paths[i])); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return store.Delete(ctx, storage.Join(stage, changeFile))
}

// settle deals with a stage. It waits for a commit that is under way, and finishes or undoes one
// whose process is gone. It reports whether the target may have changed.
func settle(ctx context.Context, store storage.Store, stage string) (changed bool, err error) {
	path := storage.Join(stage, changeFile)
	for {
		release, claimErr := store.Claim(ctx, stage)
		text, err := storage.ReadFile(ctx, store, path)
		uncommitted := errors.Is(err, fs.ErrNotExist)
		if claimErr == nil {
			defer release()
			if err == nil {
				changed, err = true, finish(ctx, store, stage, text)
			}
			if err != nil && !uncommitted {
				return changed, err
			}
			_ = store.Delete(ctx, stage) // A reader may have no right to, and need not.
			return changed, nil
		}
		if uncommitted {
			return changed, nil
		}
		if err != nil || !errors.Is(claimErr, storage.ErrClaimed) {
			return changed, errors.Join(err, claimErr)
		}
		changed = true
		select {
		case <-ctx.Done():
			return changed, ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func finish(ctx context.Context, store storage.Store, stage string, text []byte) error {
	var c change
	if err := json.Unmarshal(text, &c); err != nil || c.Version != changeVersion {
		return sparkerr.Unsupported("the unfinished write in %s, which another version left", stage)
	}
	c = c.mapPaths(unescapePath)
	if slices.ContainsFunc(slices.Concat(c.Add, c.Delete), func(path string) bool { return !filepath.IsLocal(path) }) {
		return fmt.Errorf("the unfinished write in %s names a path outside its table", stage)
	}
	return c.apply(context.WithoutCancel(ctx), store, stage)
}

// listSettled lists a folder that no unfinished commit is changing.
func listSettled(ctx context.Context, store storage.Store, folder string) ([]storage.Entry, error) {
	for {
		entries, err := store.List(ctx, folder, "")
		if err != nil {
			return nil, err
		}
		if changed, err := settleAll(ctx, store, entries, stagePrefix); !changed || err != nil {
			return entries, err
		}
	}
}

func settleAll(ctx context.Context, store storage.Store, entries []storage.Entry, prefix string) (changed bool, err error) {
	for _, entry := range entries {
		if entry.Folder && strings.HasPrefix(entry.Name(), prefix) {
			one, err := settle(ctx, store, entry.Path)
			if changed = changed || one; err != nil {
				return changed, err
			}
		}
	}
	return changed, nil
}

// settledTarget clears up after earlier writes to a path, and describes what is then there.
func settledTarget(ctx context.Context, store storage.Store, path string) (storage.Entry, error) {
	// A stage beside the target never holds a commit, so a parent that cannot be listed is no obstacle.
	if entries, err := store.List(ctx, storage.Parent(path), besidePrefix(path)); err == nil {
		_, _ = settleAll(ctx, store, entries, besidePrefix(path))
	}
	target, err := store.Stat(ctx, path)
	if err != nil || !target.Folder {
		return target, err
	}
	entries, err := store.List(ctx, path, stagePrefix)
	if err != nil || len(entries) == 0 {
		return target, err
	}
	if _, err := settleAll(ctx, store, entries, stagePrefix); err != nil {
		return target, err
	}
	return store.Stat(ctx, path)
}
