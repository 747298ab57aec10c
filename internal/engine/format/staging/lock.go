package staging

import (
	"context"
	"errors"

	"vonk/internal/storage"
)

// lock is the right to commit to a folder.
type lock struct {
	store   storage.Store
	target  string
	release func()
	// keepsFolder says that the lock's folder must not be deleted: it may hold a record, or belong to another process by now.
	keepsFolder bool
}

// awaitLock locks a folder, and settles the commit that an earlier holder left.
func awaitLock(ctx context.Context, store storage.Store, target string) (*lock, error) {
	release, err := storage.AwaitClaim(ctx, store, storage.Join(target, lockFolder))
	if err != nil {
		return nil, err
	}
	l := &lock{store: store, target: target, release: release}
	if err := l.settle(context.WithoutCancel(ctx)); err != nil {
		l.unlock()
		return nil, err
	}
	return l, nil
}

// settleIfAbandoned settles a folder's commit if its lock is free, and reports whether it tried.
func settleIfAbandoned(ctx context.Context, store storage.Store, target string) bool {
	release, err := store.Claim(ctx, storage.Join(target, lockFolder))
	if err != nil {
		return false
	}
	l := &lock{store: store, target: target, release: release}
	defer l.unlock()
	_ = l.settle(context.WithoutCancel(ctx)) // A reader may have no permission to, and sees the same rows either way.
	return true
}

// Settle returns once the commit that is under way in a folder, if any, is finished or rolled back.
func Settle(ctx context.Context, store storage.Store, folder string) error {
	r, err := readRecord(ctx, store, folder)
	if r == nil {
		return err
	}
	l, err := awaitLock(ctx, store, folder)
	if err == nil {
		l.unlock()
	}
	return err
}

// maxRecordChanges is how often a record may change under the lock's holder. Only stalled processes do that, as they wake.
const maxRecordChanges = 10

func (l *lock) settle(ctx context.Context) error {
	l.keepsFolder = true
	for attempt := 1; ; attempt++ {
		r, err := readRecord(ctx, l.store, l.target)
		if r != nil {
			err = r.settle(ctx)
		}
		if !errors.Is(err, storage.ErrChanged) || attempt == maxRecordChanges {
			l.keepsFolder = err != nil
			return err
		}
	}
}

func (l *lock) unlock() {
	// In an object store the folder goes with the claim.
	if _, remote := l.store.(storage.Remote); !remote && !l.keepsFolder {
		_ = l.store.Delete(context.Background(), storage.Join(l.target, lockFolder))
	}
	l.release()
}
