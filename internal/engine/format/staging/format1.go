package staging

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"vonk/internal/storage"
)

// change1 is a commit of format 1. It was made when its file appeared in the staging area, and lists folders to delete as well as files.
type change1 struct {
	Format int           `json:"version"`
	Add    storage.Paths `json:"add"` // the first is moved last
	Delete storage.Paths `json:"delete"`
}

// finishFormat1 carries out the commit of format 1 that a staging area holds, and reports whether there was one.
func finishFormat1(ctx context.Context, store storage.Store, area string) (bool, error) {
	path := storage.Join(area, recordFile)
	if _, err := storage.ReadFile(ctx, store, path); err != nil {
		return false, storage.IgnoreMissing(err)
	}
	release, err := storage.AwaitClaim(ctx, store, area)
	if err != nil {
		return false, err
	}
	defer release()
	text, err := storage.ReadFile(ctx, store, path)
	if err != nil {
		return true, storage.IgnoreMissing(err)
	}
	var c change1
	if err := json.Unmarshal(text, &c); err != nil || c.Format != 1 {
		return false, errors.Join(fmt.Errorf("the record of an unfinished write, %s, is damaged", path), err)
	}
	if err := c.apply(context.WithoutCancel(ctx), store, area); err != nil {
		return false, err
	}
	return true, store.Delete(ctx, path)
}

// apply may have been begun before.
func (c change1) apply(ctx context.Context, store storage.Store, area string) error {
	target := storage.Parent(area)
	// A deleted folder may be one that files are then moved to, so deleting must not be repeated once moving has begun.
	cleared := storage.Join(area, "cleared")
	_, err := store.Stat(ctx, cleared)
	if errors.Is(err, fs.ErrNotExist) {
		err = storage.Each(store, len(c.Delete), func(i int) error { return store.Delete(ctx, storage.Join(target, c.Delete[i])) })
		if err == nil {
			_, err = store.Put(ctx, cleared, nil, storage.Absent)
		}
	}
	if err != nil {
		return err
	}
	first := min(len(c.Add), 1)
	for _, group := range [][]string{c.Add[first:], c.Add[:first]} {
		err := storage.Each(store, len(group), func(i int) error {
			return storage.IgnoreMissing(store.Rename(ctx, storage.Join(dataOf(area), group[i]), storage.Join(target, group[i])))
		})
		if err != nil {
			return err
		}
	}
	return storage.IgnoreMissing(store.Sync(ctx, joinAll(target, c.Add)...))
}
