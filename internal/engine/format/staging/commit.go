package staging

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"vonk/internal/engine/table"
	"vonk/internal/engine/warning"
	"vonk/internal/storage"
)

// ErrTaken says that a write which had to create its target found data there.
var ErrTaken = errors.New("another write created the path first")

// Change is what a commit does. Its paths are relative.
type Change struct {
	// Add is the staged files. The target has no file of their names.
	Add []string
	// Replace is the folders whose files are deleted. The empty one is the target.
	Replace []string

	MustBeNew    bool // the target must have no data
	MarksSuccess bool // with a file _SUCCESS
	Vacates      bool // the target is about to be removed, and gets no version file
	Terms        table.Terms
}

func (c Change) check(ctx context.Context) error {
	if c.Terms.Check == nil {
		return nil
	}
	return c.Terms.Check(ctx)
}

func (c Change) replacesAll() bool { return slices.Contains(c.Replace, "") }

// Commit makes the change and ends the staging area. After an error the target is as it was, unless the error says otherwise.
func (a *Area) Commit(ctx context.Context, c Change) error {
	defer a.Abort()
	swapper, swaps := a.store.(storage.Swapper)
	inOneStep := swaps && a.isBeside() && (!a.existed || c.replacesAll())
	if err := a.addMarkers(ctx, &c, inOneStep); err != nil {
		return err
	}

	if inOneStep && !a.target.Folder {
		move := swapper.Move
		if a.existed {
			move = swapper.Swap // A file is in the way.
		}
		if err := c.check(ctx); err != nil {
			return err
		}
		switch err := move(ctx, a.Folder(), a.target.Path); {
		case err == nil:
			return a.syncTarget(ctx)
		case !errors.Is(err, fs.ErrExist):
			return err
		}
	}

	if err := a.store.MakeFolder(ctx, a.target.Path); err != nil {
		return err
	}
	l, err := awaitLock(ctx, a.store, a.target.Path)
	if err != nil {
		return err
	}
	defer l.unlock()
	// From here on a cancelled query has to finish what it starts.
	ctx = context.WithoutCancel(ctx)
	if inOneStep && c.replacesAll() {
		if err := a.checkTerms(ctx, c); err != nil {
			return err
		}
		a.copyAccess(a.Folder())
		if swapper.Swap(ctx, a.Folder(), a.target.Path) == nil {
			l.keepsFolder = true
			return a.syncTarget(ctx)
		}
	}
	return a.commitInSteps(ctx, l, c)
}

// CommitFunc returns a function that commits the change under the terms that the catalog gives it.
func (a *Area) CommitFunc(ctx context.Context, c Change) table.CommitFunc {
	return func(terms table.Terms) error {
		c.Terms = terms
		return a.Commit(ctx, c)
	}
}

// addMarkers stages the empty files that go with a commit.
func (a *Area) addMarkers(ctx context.Context, c *Change, inOneStep bool) error {
	var markers []string
	if !c.Vacates {
		markers = append(markers, versionPrefix+a.id)
	}
	if c.Terms.Witness != "" {
		markers = append(markers, c.Terms.Witness)
	}
	c.Add = slices.Concat(c.Add, markers)
	staged := slices.Clone(c.Add)
	if inOneStep && c.MarksSuccess {
		markers = append(markers, successFile)
		staged = append(staged, successFile)
	}
	for _, name := range markers {
		if err := storage.WriteFile(ctx, a.store, storage.Join(a.Folder(), name), nil); err != nil {
			return err
		}
	}
	if !inOneStep {
		return nil // The files are synced where they are moved to.
	}
	return explainLostArea(a.store.Sync(ctx, joinAll(a.Folder(), staged)...))
}

func explainLostArea(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, storage.ErrChanged) {
		return fmt.Errorf("another process removed this write's files, because it replaced their folder or the write had stalled. "+
			"Nothing was changed; run the write again (%w)", err)
	}
	return err
}

func (a *Area) syncTarget(ctx context.Context) error {
	if err := a.store.Sync(context.WithoutCancel(ctx), a.target.Path, a.path); err != nil {
		a.leave() // A power failure may bring back the old files, which are in the staging area.
		return fmt.Errorf("the write to %s is committed, but may not survive a power failure: %w", a.target.Path, err)
	}
	return nil
}

func (a *Area) checkTerms(ctx context.Context, c Change) error {
	if err := c.check(ctx); err != nil || !c.MustBeNew {
		return err
	}
	taken, err := hasData(a.target.Path, func(folder string) ([]storage.Entry, error) { return a.store.List(ctx, folder, "") })
	if taken {
		return ErrTaken
	}
	return err
}

func (a *Area) commitInSteps(ctx context.Context, l *lock, c Change) error {
	r := &record{
		Format:       formatVersion,
		AreaID:       a.id,
		Add:          c.Add,
		MarksSuccess: c.MarksSuccess,
		store:        a.store,
		target:       a.target.Path,
		version:      storage.Absent,
	}
	if c.replacesAll() {
		_, err := a.store.Stat(ctx, storage.Join(r.target, successFile))
		r.HadSuccess = err == nil
	}

	obsolete, err := a.moveIn(ctx, l, r, c)
	if err == nil {
		err = r.save(ctx, committed)
	}
	if err == nil {
		if err = r.conclude(ctx, obsolete); err == nil {
			l.keepsFolder = false
			return nil
		}
		return a.reportUnfinished(ctx, c, l.settle(ctx))
	}
	return a.settleFailure(ctx, l, r, c, err)
}

// moveIn saves the record and moves the new files. It returns the old ones that the commit replaces.
func (a *Area) moveIn(ctx context.Context, l *lock, r *record, c Change) (obsolete []storage.Entry, err error) {
	for attempt := 1; ; attempt++ {
		l.keepsFolder = true
		err := r.save(ctx, moving)
		if err == nil {
			break
		}
		if !errors.Is(err, storage.ErrChanged) || attempt == maxRecordChanges {
			return nil, err
		}
		if err := l.settle(ctx); err != nil {
			return nil, err
		}
	}
	if err := a.checkTerms(ctx, c); err != nil {
		return nil, err
	}
	if obsolete, err = a.listReplaced(ctx, r, c.Replace); err != nil {
		return nil, err
	}
	if r.HadSuccess { // Other programs must not mistake the old and the new files together for a finished write.
		if err := a.store.Remove(ctx, storage.Entry{Path: storage.Join(r.target, successFile)}); err != nil {
			return nil, err
		}
	}
	err = storage.Each(a.store, len(c.Add), func(i int) error {
		return a.store.Rename(ctx, storage.Join(a.Folder(), c.Add[i]), storage.Join(r.target, c.Add[i]))
	})
	if err != nil {
		return nil, explainLostArea(err)
	}
	return obsolete, a.store.Sync(ctx, joinAll(r.target, r.Add)...)
}

// listReplaced records what the commit deletes: the files in some folders, and the last version file.
func (a *Area) listReplaced(ctx context.Context, r *record, folders []string) (obsolete []storage.Entry, err error) {
	if !slices.Contains(folders, "") {
		if obsolete, err = r.store.List(ctx, r.target, versionPrefix); err != nil {
			return nil, err
		}
	}
	receiving := map[string]bool{}
	for _, folder := range foldersAbove(r.Add) {
		receiving[folder] = true
	}
	var emptied []string
	for len(folders) > 0 {
		contents := make([][]storage.Entry, len(folders))
		err := storage.Each(r.store, len(folders), func(i int) (err error) {
			folder := storage.Join(r.target, folders[i])
			if err := a.detach(folder); err != nil {
				return err
			}
			contents[i], err = r.store.List(ctx, folder, "")
			return storage.IgnoreMissing(err)
		})
		if err != nil {
			return nil, err
		}
		emptied = append(emptied, folders...)
		folders = nil
		for _, entry := range slices.Concat(contents...) {
			path := r.relative(entry.Path)
			isControlFolder := entry.Folder && !entry.Link && isControlName(entry.Name())
			switch {
			case path == successFile, isControlFolder:
			case entry.Folder && (!entry.Link || receiving[path]):
				folders = append(folders, path)
			default:
				obsolete = append(obsolete, entry)
			}
		}
	}

	for _, entry := range obsolete {
		r.Delete = append(r.Delete, r.relative(entry.Path))
	}
	for _, folder := range slices.Backward(emptied) {
		if folder != "" && !receiving[folder] {
			r.Prune = append(r.Prune, folder)
		}
	}
	return obsolete, nil
}

func (r *record) relative(path string) string {
	return strings.TrimPrefix(path[len(r.target):], "/")
}

// settleFailure settles a commit that failed at some step, and finds out whether it was made anyway.
func (a *Area) settleFailure(ctx context.Context, l *lock, attempted *record, c Change, cause error) error {
	err := l.settle(ctx)
	if attempted.State != committed {
		if err == nil && attempted.version != storage.Absent {
			// If another process rolled back, a copy in several parts may have ended after that.
			for _, path := range joinAll(a.target.Path, c.Add) {
				_ = a.store.Remove(ctx, storage.Entry{Path: path})
			}
		}
		return cause
	}
	var added []storage.Entry
	if err == nil {
		added, err = statAll(ctx, a.store, joinAll(a.target.Path, c.Add))
	}
	switch {
	case err != nil:
		return fmt.Errorf("the write to %s may or may not have been committed; read it to find out: %w", a.target.Path, cause)
	case len(added) > 0: // A rollback would have removed them all.
		return nil
	}
	return explainStall(cause)
}

func explainStall(err error) error {
	if errors.Is(err, storage.ErrChanged) {
		return errors.New("this write stalled for so long that another process rolled it back. Nothing was changed; run the write again")
	}
	return err
}

// reportUnfinished reports a commit that was made, but whose last steps failed.
func (a *Area) reportUnfinished(ctx context.Context, c Change, err error) error {
	switch {
	case err == nil:
		return nil
	case len(c.Replace) > 0:
		return fmt.Errorf("the write to %s is committed, but other programs see the old files too until vonk next reads or writes it: %w",
			a.target.Path, err)
	}
	// An error would make the job run again, and append its rows twice.
	warning.Issue(ctx, "the write to %s is committed, but may be missing its %s until vonk next reads or writes it: %v.",
		a.target.Path, successFile, err)
	return nil
}
