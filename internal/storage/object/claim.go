package object

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"sync"
	"time"

	"vonk/internal/storage"
)

// claimName is the object by which a folder is claimed. Its holder writes it anew several times in
// each lease; once it is older than that, anyone may take it over.
const claimName = ".vonk-claim"

// refusalPause slows down those who ask again and again for a folder that is claimed.
const refusalPause = 50 * time.Millisecond

var errClaimLost = errors.New("this write stalled for so long that another process took it for abandoned")

type claim struct {
	store *store
	key   string

	mu      sync.Mutex
	version string
}

// Claim implements storage.Store. The claim of a process that died ends with its lease.
func (s *store) Claim(ctx context.Context, folder string) (func(), error) {
	c := &claim{store: s, key: below(s.key(folder)) + claimName, version: nothing}
	held, err := s.bucket.head(ctx, c.key)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = c.write(ctx)
	case err == nil && held.age > s.lease:
		c.version = held.version
		err = c.renew(ctx)
	case err == nil:
		err = errClaimLost
	}
	if errors.Is(err, errClaimLost) || errors.Is(err, errCondition) {
		time.Sleep(refusalPause)
		return nil, storage.ErrClaimed
	}
	if err != nil {
		return nil, pathError("claim", folder, err)
	}
	s.claims.Store(s.key(folder), c)
	released, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		c.hold(context.WithoutCancel(ctx), released)
	}()
	return sync.OnceFunc(func() {
		s.claims.CompareAndDelete(s.key(folder), c)
		close(released)
		<-ended
	}), nil
}

// hold renews the claim until it is released, and then removes it.
func (c *claim) hold(ctx context.Context, released <-chan struct{}) {
	for ticks := time.Tick(c.store.lease / 5); ; {
		select {
		case <-ticks:
			if errors.Is(c.renew(ctx), errClaimLost) {
				return
			}
		case <-released:
			if o, err := c.store.bucket.head(ctx, c.key); err == nil && o.version == c.version {
				_ = c.store.remove(ctx, c.key) // Failing that, it runs out.
			}
			return
		}
	}
}

// write puts new content, since a version may be a digest of it.
func (c *claim) write(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	version, err := c.store.putOnce(ctx, c.key, []byte(rand.Text()), c.version)
	if err == nil {
		c.version = version
	}
	return err
}

func (c *claim) renew(ctx context.Context) error {
	err := c.write(ctx)
	if errors.Is(err, errCondition) || errors.Is(err, fs.ErrNotExist) {
		return errClaimLost
	}
	return err
}
