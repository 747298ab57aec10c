package object

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"sync"
	"time"

	"vonk/internal/panics"
	"vonk/internal/storage"
)

// claimName is the object by which a folder is claimed. Its holder rewrites it several times in each lease.
// Once it is older than a lease, anyone may take it over.
const claimName = ".vonk-claim"

// renewalsPerLease lets a few renewals in a row fail before the claim is lost.
const renewalsPerLease = 5

type claim struct {
	store        *store
	key, version string
}

// Claim implements storage.Store. The claim of a process that died ends with its lease.
func (s *store) Claim(ctx context.Context, folder string) (func(), error) {
	c := &claim{store: s, key: folderPrefix(s.key(folder)) + claimName, version: storage.Absent}
	held, err := s.bucket.Head(ctx, c.key)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = c.renew(ctx)
	case err == nil && held.Age > s.lease:
		c.version = held.Version
		err = c.renew(ctx)
	case err == nil:
		return nil, storage.ErrClaimed
	}
	if errors.Is(err, storage.ErrChanged) {
		return nil, storage.ErrClaimed
	}
	if err != nil {
		return nil, pathError("claim", folder, err)
	}

	released := make(chan struct{})
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer panics.Log()
		c.hold(context.WithoutCancel(ctx), released)
	}()
	return sync.OnceFunc(func() {
		close(released)
		<-ended
	}), nil
}

// hold renews the claim until it is released or lost, and then removes it.
func (c *claim) hold(ctx context.Context, released <-chan struct{}) {
	for {
		select {
		case <-time.After(c.store.lease / renewalsPerLease):
			if errors.Is(c.renew(ctx), storage.ErrChanged) {
				return
			}
		case <-released:
			_ = c.store.remove(ctx, c.key, c.version) // If this fails, the lease expires.
			return
		}
	}
}

// renew writes new content, since a version may be a digest of it.
func (c *claim) renew(ctx context.Context) error {
	version, err := c.store.putConditionally(ctx, c.key, []byte(rand.Text()), c.version)
	if err == nil {
		c.version = version
	}
	return err
}
