package object

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"sync"

	"vonk/internal/storage"
)

// Some services that speak another's protocol answer a conditional write with success whatever the key holds.
// Two commits would then both succeed and one be lost, so each endpoint is tried before the first one.

// vendorHost matches the services whose documentation promises conditional writes.
var vendorHost = regexp.MustCompile(`(\.amazonaws\.com(\.cn)?|\.blob\.core\.windows\.net)$`)

// probes has an *endpointProbe for each address.
var probes sync.Map

type endpointProbe struct {
	turn   chan struct{} // holds a value while a probe runs
	passed bool
}

// probedBucket makes no conditional write before its service has been seen to obey the conditions.
type probedBucket struct {
	remoteBucket
	probe *endpointProbe
}

func withProbe(b remoteBucket) Bucket {
	address, err := url.Parse(b.address())
	// Google's own interface has preconditions, and its imitation of S3 on the same host ignores those of S3.
	_, isGCS := b.(*gcsBucket)
	if err == nil && (vendorHost.MatchString(address.Hostname()) || (isGCS && address.Hostname() == gcsHost)) {
		return b
	}
	probe, _ := probes.LoadOrStore(b.address(), &endpointProbe{turn: make(chan struct{}, 1)})
	return &probedBucket{b, probe.(*endpointProbe)}
}

// CheckCommits fails if no commit in the folder could be trusted. It lets a write find that out before it has written anything.
func (s *store) CheckCommits(ctx context.Context, folder string) error {
	if b, ok := s.bucket.(*probedBucket); ok {
		return pathError("write", folder, b.check(ctx, below(s.key(folder))))
	}
	return nil
}

func (b *probedBucket) Put(ctx context.Context, key string, data []byte, replacing string) (string, error) {
	if replacing != Anything {
		prefix, _ := path.Split(key)
		if err := b.check(ctx, prefix); err != nil {
			return "", err
		}
	}
	return b.remoteBucket.Put(ctx, key, data, replacing)
}

// Remove compares the version itself first, since many services ignore the condition of a delete. No commit rests on it.
func (b *probedBucket) Remove(ctx context.Context, key, version string) error {
	if version != Anything {
		if err := checkVersion(ctx, b, key, version); err != nil {
			return err
		}
	}
	return b.remoteBucket.Remove(ctx, key, version)
}

func checkVersion(ctx context.Context, b Bucket, key, version string) error {
	found, err := b.Head(ctx, key)
	if err == nil && found.Version != version {
		return storage.ErrChanged
	}
	return err
}

// check probes below a prefix that is about to be written to, since the credentials may be good for no other.
func (b *probedBucket) check(ctx context.Context, prefix string) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case b.probe.turn <- struct{}{}:
		defer func() { <-b.probe.turn }()
	}
	if b.probe.passed {
		return nil
	}
	key := prefix + ".vonk-probe-" + rand.Text()
	first, err := b.remoteBucket.Put(ctx, key, []byte(rand.Text()), Anything)
	if err == nil {
		err = b.tryConditions(ctx, key, first)
	}
	if first != "" || mayHaveHappened(err) {
		_ = b.Remove(context.WithoutCancel(ctx), key, Anything) // Failing that, its name hides it from readers.
	}
	b.probe.passed = err == nil
	return err
}

// mayHaveHappened reports whether a request that failed may have been carried out.
func mayHaveHappened(err error) bool {
	_, refused := errors.AsType[*statusError](err)
	return !refused || errors.Is(err, ErrRetried)
}

// tryConditions tests conditional writes on a key that holds the version first.
func (b *probedBucket) tryConditions(ctx context.Context, key, first string) error {
	for _, step := range []struct {
		replacing, header string
		succeeds          bool
	}{{storage.Absent, "If-None-Match", false}, {first, "If-Match", true}, {first, "If-Match", false}} {
		// Each has new content, since a version may be a digest of it.
		_, err := b.remoteBucket.Put(ctx, key, []byte(rand.Text()), step.replacing)
		refused := errors.Is(err, storage.ErrChanged)
		if step.succeeds && refused && errors.Is(err, ErrRetried) {
			continue // It found its own first attempt.
		}
		status, _ := errors.AsType[*statusError](err)
		lacking := status != nil && status.status == http.StatusNotImplemented
		if err != nil && !refused && !lacking {
			return err
		}
		if lacking || refused == step.succeeds {
			return unconditionalError(step.header)
		}
	}
	return nil
}

// unconditionalError names a condition that the service does not obey.
type unconditionalError string

func (header unconditionalError) Error() string {
	return fmt.Sprintf("the service does not obey conditional writes (%s), so one commit could overwrite another; "+
		"write to a service that does, or use gs:// for Google Cloud Storage", string(header))
}

func (unconditionalError) Unwrap() error { return errors.ErrUnsupported }
