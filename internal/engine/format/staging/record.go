package staging

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

// formatVersion is the format of a record.
const formatVersion = 2

type state string

const (
	moving    state = "moving"
	committed state = "committed"
	aborted   state = "aborted"
)

// record is a commit that is under way. Its paths are below the target.
type record struct {
	Format int    `json:"version"`
	State  state  `json:"state"`
	AreaID string `json:"stage"`
	// Nonce makes every version of a record's text unique, since a store's version may be a digest of it.
	Nonce string `json:"nonce"`

	Add    storage.Paths `json:"add"`
	Delete storage.Paths `json:"delete,omitempty"`
	Prune  storage.Paths `json:"prune,omitempty"` // the folders to remove if they are left empty, each before its parent

	MarksSuccess bool `json:"marksSuccess,omitempty"`
	HadSuccess   bool `json:"hadSuccess,omitempty"` // the target had _SUCCESS, which a rollback restores

	store   storage.Store
	target  string
	version string // of the file, as we last read or wrote it
}

func recordPath(target string) string { return storage.Join(target, lockFolder+"/"+recordFile) }

// readRecord returns nil if no commit is under way.
func readRecord(ctx context.Context, store storage.Store, target string) (*record, error) {
	text, version, err := storage.ReadVersion(ctx, store, recordPath(target))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	r := &record{store: store, target: target, version: version}
	err = json.Unmarshal(text, r)
	switch {
	case r.Format > formatVersion:
		return nil, sparkerr.Unsupported("the unfinished write in %s, which a later release left behind", target)
	case err == nil && !r.isComplete():
		err = errors.New("it is incomplete")
	}
	if err != nil {
		return nil, fmt.Errorf("the record of an unfinished write, %s, is damaged: %w", recordPath(target), err)
	}
	return r, nil
}

func (r *record) isComplete() bool {
	hasState := slices.Contains([]state{moving, committed, aborted}, r.State)
	return hasState && r.AreaID != "" && !strings.Contains(r.AreaID, "/")
}

// save stores the record in a state, unless another process has changed or removed it.
func (r *record) save(ctx context.Context, next state) error {
	r.State = next
	r.Nonce = rand.Text()
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	version, err := r.store.Put(ctx, recordPath(r.target), text, r.version)
	if err == nil {
		r.version = version
	}
	return err
}

// invisible returns the files that are not, or no longer, the target's.
func (r *record) invisible() []string {
	if r.State == committed {
		return r.Delete
	}
	return r.Add
}

// hidesSameFiles reports whether two records belong to one commit, and agree on whether it was made. Their texts may differ: one that
// cannot be settled, say because a file may not be deleted, is rewritten by each reader that tries.
func (r *record) hidesSameFiles(other *record) bool {
	return r.AreaID == other.AreaID && (r.State == committed) == (other.State == committed)
}

// settle finishes the commit if it has been made, and otherwise rolls it back.
func (r *record) settle(ctx context.Context) error {
	if r.State != committed {
		if err := r.save(ctx, aborted); err != nil {
			return err
		}
		if err := r.store.Delete(ctx, dataOf(storage.Join(r.target, areaPrefix+r.AreaID))); err != nil {
			return err
		}
	}
	obsolete, err := statAll(ctx, r.store, joinAll(r.target, r.invisible()))
	if err != nil {
		return err
	}
	// If this succeeds, the files' versions were seen while the record was in place. It also makes
	// durable a commit whose writer died before it could.
	if err := r.save(ctx, r.State); err != nil {
		return err
	}
	return r.conclude(ctx, obsolete)
}

// conclude removes the files that the record's state has made invisible, and then the record.
func (r *record) conclude(ctx context.Context, obsolete []storage.Entry) error {
	if err := storage.Each(r.store, len(obsolete), func(i int) error { return r.store.Remove(ctx, obsolete[i]) }); err != nil {
		return err
	}
	changed := []string{r.target}
	prune := r.Prune
	writesSuccess := r.MarksSuccess
	if r.State != committed {
		prune = foldersAbove(r.Add)
		writesSuccess = r.HadSuccess
	}
	if writesSuccess {
		changed = append(changed, storage.Join(r.target, successFile))
		if err := storage.WriteFile(ctx, r.store, storage.Join(r.target, successFile), nil); err != nil {
			return err
		}
	}
	if _, remote := r.store.(storage.Remote); !remote {
		folders, err := statAll(ctx, r.store, joinAll(r.target, foldersAbove(r.invisible())))
		if err != nil {
			return err
		}
		for _, folder := range folders {
			changed = append(changed, folder.Path)
		}
	}
	if err := r.store.Sync(ctx, changed...); err != nil {
		return err
	}
	// An empty folder holds no rows, so one that stays does no harm.
	_ = storage.Each(r.store, len(prune), func(i int) error {
		return r.store.Remove(ctx, storage.Entry{Path: storage.Join(r.target, prune[i]), Folder: true})
	})
	return r.store.Remove(ctx, storage.Entry{Path: recordPath(r.target), Version: r.version})
}

// statAll describes those of the paths that exist.
func statAll(ctx context.Context, store storage.Store, paths []string) ([]storage.Entry, error) {
	entries := make([]storage.Entry, len(paths))
	err := storage.Each(store, len(paths), func(i int) error {
		entry, err := store.Stat(ctx, paths[i])
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		entries[i] = entry
		entries[i].Link = entry.Folder // Only a symbolic link to a folder is listed among files.
		return err
	})
	return slices.DeleteFunc(entries, func(entry storage.Entry) bool { return entry.Path == "" }), err
}
