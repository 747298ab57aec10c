package simulation

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"vonk/internal/storage"
	"vonk/internal/storage/object"
)

const bucketRoot = "sim://bucket"

type stored struct {
	object.Object
	data   []byte
	writer *process
}

// bucket is an object store whose versions are digests of the content, as those of S3 are.
type bucket struct {
	objects map[string]stored

	ignoresConditions func(key string) bool
	onMove            func(mover, writer *process)
}

func newBucket() *bucket { return &bucket{objects: map[string]stored{}} }

func (b *bucket) files() (paths []string) {
	for key := range b.objects {
		paths = append(paths, bucketRoot+"/"+key)
	}
	return paths
}

func (b *bucket) check(key, version string) error {
	found, exists := b.objects[key]
	switch {
	case version == object.Anything || (b.ignoresConditions != nil && b.ignoresConditions(key)):
		return nil
	case version != storage.Absent && !exists:
		return fs.ErrNotExist
	case exists && version != found.Version:
		return storage.ErrChanged
	}
	return nil
}

func (b *bucket) store(key string, data []byte, writer *process) string {
	digest := sha256.Sum256(data)
	version := fmt.Sprintf("%x", digest[:8])
	head := object.Object{Key: key, Version: version, Size: int64(len(data)), Modified: time.Now()}
	b.objects[key] = stored{Object: head, data: slices.Clone(data), writer: writer}
	return version
}

// client is the bucket as one process calls it.
type client struct {
	*bucket
	process *process
}

func (b *bucket) storeOf(p *process) storage.Store { return object.NewStore(bucketRoot, client{b, p}) }

// request makes a request. After a lost reply it is sent again, as the real clients do, and others may come between.
func (c client) request(changes bool, method, key string, do func() error) error {
	for retried := false; ; retried = true {
		var err error
		switch c.process.await(changes, method, key) {
		case die:
			return errDead
		case fail:
			err = errInjected
		case loseReply:
			_ = do()
			c.process.failing = pick(c.process.random, 0, 0, 1) // It may have been the last attempt.
			continue
		default:
			err = do()
		}
		if err != nil && retried {
			return errors.Join(err, object.ErrRetried)
		}
		return err
	}
}

func (c client) requestOn(changes bool, method, key string, do func(stored) error) error {
	return c.request(changes, method, key, func() error {
		if found, exists := c.objects[key]; exists {
			return do(found)
		}
		return fs.ErrNotExist
	})
}

func (c client) Head(_ context.Context, key string) (o object.Object, err error) {
	err = c.requestOn(false, "HEAD", key, func(found stored) error {
		o = found.Object
		o.Age = time.Since(o.Modified)
		return nil
	})
	return o, err
}

func (c client) Read(_ context.Context, o object.Object, p []byte, offset int64) error {
	return c.requestOn(false, "GET", o.Key, func(found stored) error {
		if found.Version != o.Version {
			return storage.ErrChanged
		}
		copy(p, found.data[offset:])
		return nil
	})
}

func (c client) List(_ context.Context, q object.Listing) (page []object.Object, next string, err error) {
	err = c.request(false, "LIST", q.Prefix, func() error {
		page, next = nil, ""
		last := q.Token
		for _, key := range slices.Sorted(maps.Keys(c.objects)) {
			o := c.objects[key].Object
			rest, matches := strings.CutPrefix(key, q.Prefix)
			if name, _, nested := strings.Cut(rest, "/"); nested && !q.Deep {
				o = object.Object{Key: q.Prefix + name + "/", Folder: true}
			}
			if !matches || o.Key <= last {
				continue
			}
			if len(page) == q.Limit {
				next = last
				break
			}
			page = append(page, o)
			last = o.Key
		}
		return nil
	})
	return page, next, err
}

func (c client) Put(_ context.Context, key string, data []byte, replacing string) (version string, err error) {
	err = c.request(true, "PUT", key, func() error {
		err := c.check(key, replacing)
		if err == nil {
			version = c.store(key, data, c.process)
		}
		return err
	})
	return version, err
}

func (client) StartUpload(context.Context, string) (object.Upload, error) {
	return nil, errors.ErrUnsupported // The files are far smaller than a part.
}

func (c client) Copy(_ context.Context, from object.Object, to string) error {
	return c.requestOn(true, "COPY to "+to+" from", from.Key, func(found stored) error {
		if isDataFile(to) {
			c.onMove(c.process, found.writer)
		}
		c.store(to, found.data, found.writer)
		return nil
	})
}

func (c client) Remove(_ context.Context, key, version string) error {
	return c.request(true, "DELETE", key, func() error {
		err := c.check(key, version)
		if err == nil {
			delete(c.objects, key)
		}
		return err
	})
}
