package object

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"path"
	"sync"

	"vonk/internal/storage"
)

// Some services that imitate another accept a conditional write whatever the key holds. Two commits would then both succeed
// and one would be lost, so each such endpoint is tested before the first commit.

// probes has an *endpointProbe for each address.
var probes sync.Map

type endpointProbe struct {
	running chan struct{} // holds a value while a probe runs; unlike a mutex, waiting for it can be cancelled
	passed  bool
}

// probedBucket makes no conditional write before its service has been seen to obey the conditions.
type probedBucket struct {
	remoteBucket
	probe *endpointProbe
}

func withProbe(b remoteBucket) Bucket {
	if b.guaranteesConditions() {
		return b
	}
	probe, _ := probes.LoadOrStore(b.address(), &endpointProbe{running: make(chan struct{}, 1)})
	return &probedBucket{b, probe.(*endpointProbe)}
}

// CheckCommits fails if no commit in the folder could be trusted. It lets a write find that out before it has written anything.
func (s *store) CheckCommits(ctx context.Context, folder string) error {
	if b, ok := s.bucket.(*probedBucket); ok {
		return pathError("write", folder, b.check(ctx, folderPrefix(s.key(folder))))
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

// Remove compares the version itself first, since many services ignore the condition of a delete. No commit depends on it.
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

// check probes under a prefix that is about to be written to, since the credentials may be valid for no other.
func (b *probedBucket) check(ctx context.Context, prefix string) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case b.probe.running <- struct{}{}:
		defer func() { <-b.probe.running }()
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
		_ = b.Remove(context.WithoutCancel(ctx), key, Anything) // If this fails, the name hides it from readers.
	}
	b.probe.passed = err == nil
	return err
}

// mayHaveHappened reports whether a request that failed may have been carried out.
func mayHaveHappened(err error) bool {
	_, wasRejected := errors.AsType[*statusError](err)
	return !wasRejected || errors.Is(err, ErrRetried)
}

// tryConditions tests conditional writes on a key that holds the version first.
func (b *probedBucket) tryConditions(ctx context.Context, key, first string) error {
	steps := []struct {
		header, replacing string
		mustSucceed       bool
	}{
		{header: "If-None-Match", replacing: storage.Absent},
		{header: "If-Match", replacing: first, mustSucceed: true},
		{header: "If-Match", replacing: first}, // The step before has replaced it.
	}
	for _, step := range steps {
		// Each write has new content, since a version may be a digest of it.
		_, err := b.remoteBucket.Put(ctx, key, []byte(rand.Text()), step.replacing)
		wasRejected := errors.Is(err, storage.ErrChanged)
		switch {
		case step.mustSucceed && wasRejected && errors.Is(err, ErrRetried):
			// A retry found the write of its own first attempt.
		case hasStatus(err, http.StatusNotImplemented):
			return ignoredConditionError(step.header)
		case err != nil && !wasRejected:
			return err
		case wasRejected == step.mustSucceed:
			return ignoredConditionError(step.header)
		}
	}
	return nil
}

// ignoredConditionError names a condition that the service does not obey.
type ignoredConditionError string

func (header ignoredConditionError) Error() string {
	return fmt.Sprintf("the service does not obey conditional writes (%s), so one commit could overwrite another; "+
		"write to a service that does, or use gs:// for Google Cloud Storage", string(header))
}

func (ignoredConditionError) Unwrap() error { return errors.ErrUnsupported }
