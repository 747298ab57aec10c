package object

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"vonk/internal/storage"
)

// parallelism is how many requests one operation has under way.
const parallelism = 16

// store is a bucket seen as folders of files.
type store struct {
	root   string // such as s3a://sales
	bucket Bucket

	pageSize, partSize int
	lease              time.Duration
}

var _ storage.Store = (*store)(nil)

// NewStore returns the store of a bucket whose paths begin with root, such as s3a://sales.
func NewStore(root string, b Bucket) storage.Store {
	return &store{root: root, bucket: b, pageSize: 1000, partSize: 16 << 20, lease: 30 * time.Second}
}

// Parallelism implements storage.Remote.
func (s *store) Parallelism() int { return parallelism }

func (s *store) key(path string) string { return strings.Trim(strings.TrimPrefix(path, s.root), "/") }

// below returns the prefix of the keys in a folder.
func below(key string) string { return strings.TrimPrefix(key+"/", "/") }

func (s *store) entry(o Object) storage.Entry {
	path := storage.Join(s.root, strings.TrimSuffix(o.Key, "/"))
	return storage.Entry{Path: path, Size: o.Size, Modified: o.Modified, Folder: o.Folder, Version: o.Version}
}

func pathError(operation, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: path, Err: err}
}

// pages calls f for each page of a listing, until it returns false.
func (s *store) pages(ctx context.Context, q Listing, f func([]Object) bool) error {
	for {
		objects, next, err := s.bucket.List(ctx, q)
		if err != nil || !f(objects) || next == "" {
			return err
		}
		q.Token = next
	}
}

// Stat implements storage.Store.
func (s *store) Stat(ctx context.Context, path string) (storage.Entry, error) {
	key := s.key(path)
	if key != "" {
		if o, err := s.bucket.Head(ctx, key); !errors.Is(err, fs.ErrNotExist) {
			return s.entry(o), pathError("stat", path, err)
		}
	}
	found, err := s.hasKeys(ctx, below(key))
	if err == nil && !found && key != "" {
		err = fs.ErrNotExist
	}
	return s.entry(Object{Key: key, Folder: true}), pathError("stat", path, err)
}

// hasKeys reports whether any object is below a prefix. It goes down a folder at a time, since a
// deep listing cannot be trusted to show one: SeaweedFS counts the emptied folders that it has not yet
// cleared away against a page's limit, and then takes the short page for the last.
func (s *store) hasKeys(ctx context.Context, prefix string) (found bool, err error) {
	listErr := s.pages(ctx, Listing{Prefix: prefix, Limit: min(s.pageSize, 100)}, func(objects []Object) bool {
		found = slices.ContainsFunc(objects, func(o Object) bool { return !o.isPrefix() })
		for i := 0; i < len(objects) && !found && err == nil; i++ {
			if len(objects[i].Key) > len(prefix) {
				found, err = s.hasKeys(ctx, objects[i].Key)
			}
		}
		return !found && err == nil
	})
	return found, errors.Join(listErr, err)
}

// List implements storage.Store. A folder that is not there has no entries, like one that a server
// over a file system still lists for a while after its last file is gone.
func (s *store) List(ctx context.Context, folder, prefix string) ([]storage.Entry, error) {
	var entries []storage.Entry
	inside := below(s.key(folder))
	err := s.pages(ctx, Listing{Prefix: inside + prefix, Limit: s.pageSize}, func(objects []Object) bool {
		for _, o := range objects {
			// Consoles and Hadoop mark a folder with an empty object of its own name.
			if name := strings.TrimPrefix(o.Key, inside); name != "" && name != "/" && !strings.HasSuffix(name, "_$folder$") {
				entries = append(entries, s.entry(o))
			}
		}
		return true
	})
	// An empty file beside a folder of its name is one more kind of marker.
	slices.SortFunc(entries, func(x, y storage.Entry) int {
		if x.Path == y.Path && x.Folder != y.Folder && x.Size+y.Size == 0 {
			return map[bool]int{true: -1, false: 1}[x.Folder]
		}
		return strings.Compare(x.Path, y.Path)
	})
	return slices.CompactFunc(entries, func(x, y storage.Entry) bool { return x.Path == y.Path && x.Size+y.Size == 0 }), pathError("list", folder, err)
}

// Put implements storage.Store.
func (s *store) Put(ctx context.Context, path string, data []byte, replacing string) (string, error) {
	version, err := s.putOnce(ctx, s.key(path), data, replacing)
	return version, pathError("write", path, err)
}

// PutIfAbsent implements storage.Store.
func (s *store) PutIfAbsent(ctx context.Context, path string, data []byte) error {
	_, err := s.putOnce(ctx, s.key(path), data, storage.Absent)
	if errors.Is(err, storage.ErrChanged) {
		err = fs.ErrExist
	}
	return pathError("create", path, err)
}

// putOnce is a conditional put that knows its own first attempt, whose answer was lost, from a rival.
func (s *store) putOnce(ctx context.Context, key string, data []byte, replacing string) (string, error) {
	version, err := s.bucket.Put(ctx, key, data, replacing)
	retried := errors.Is(err, ErrRetried)
	if replacing != storage.Absent && errors.Is(err, fs.ErrNotExist) {
		err = storage.ErrChanged
	}
	if !retried || !errors.Is(err, storage.ErrChanged) {
		return version, err
	}
	found, version, readErr := storage.ReadVersion(ctx, s, storage.Join(s.root, key))
	switch {
	case readErr == nil && bytes.Equal(found, data):
		return version, nil
	case readErr == nil || errors.Is(readErr, fs.ErrNotExist):
		return "", err
	}
	return "", readErr
}

// MakeFolder implements storage.Store. A folder exists while some key has its prefix.
func (*store) MakeFolder(context.Context, string) error { return nil }

// Sync implements storage.Store. What a service has acknowledged is durable.
func (*store) Sync(context.Context, ...string) error { return nil }

// Rename implements storage.Store, by a copy inside the service.
func (s *store) Rename(ctx context.Context, from, to string) error {
	o, err := s.bucket.Head(ctx, s.key(from))
	if err == nil && from != to {
		if err = s.bucket.Copy(ctx, o, s.key(to)); err == nil {
			err = s.remove(ctx, o.Key, Anything)
		} else if errors.Is(err, fs.ErrNotExist) {
			// What was not found may be an upload, and a caller would take the file for moved already.
			err = errors.New(err.Error())
		}
	}
	return pathError("rename", from, err)
}

// Remove implements storage.Store.
func (s *store) Remove(ctx context.Context, entry storage.Entry) error {
	if entry.Folder {
		return pathError("remove", entry.Path, s.removeEmpty(ctx, s.key(entry.Path)))
	}
	return pathError("remove", entry.Path, s.remove(ctx, s.key(entry.Path), entry.Version))
}

// removeEmpty removes the objects that mark a folder, if nothing else is in it. Most folders have none.
func (s *store) removeEmpty(ctx context.Context, key string) error {
	if key == "" {
		return nil
	}
	inside, _, err := s.bucket.List(ctx, Listing{Prefix: below(key), Limit: 2})
	if err != nil || slices.ContainsFunc(inside, func(o Object) bool { return o.Key != below(key) }) {
		return err
	}
	if len(inside) > 0 {
		return s.remove(ctx, below(key), Anything)
	}
	marker, err := s.bucket.Head(ctx, key)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || !marker.Folder:
		return err
	}
	return s.remove(ctx, key, Anything)
}

func (s *store) remove(ctx context.Context, key, version string) error {
	err := s.bucket.Remove(ctx, key, version)
	if errors.Is(err, storage.ErrChanged) {
		// Some services say this of an object that is gone.
		if _, headErr := s.bucket.Head(ctx, key); errors.Is(headErr, fs.ErrNotExist) {
			return nil
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Delete implements storage.Store.
func (s *store) Delete(ctx context.Context, path string) error {
	key := s.key(path)
	last := []string{key} // folders that are objects too, and go only when empty
	files, filesCtx := errgroup.WithContext(ctx)
	files.SetLimit(parallelism)
	err := s.pages(ctx, Listing{Prefix: below(key), Deep: true, Limit: s.pageSize}, func(objects []Object) bool {
		for _, o := range objects {
			if o.Folder || strings.HasSuffix(o.Key, "/") || storage.Base(o.Key) == claimName {
				last = append(last, o.Key)
			} else {
				files.Go(func() error { return s.remove(filesCtx, o.Key, Anything) })
			}
		}
		return filesCtx.Err() == nil
	})
	err = errors.Join(err, files.Wait())
	slices.Sort(last)
	for _, key := range slices.Backward(last) {
		if err == nil && key != "" {
			err = s.remove(ctx, key, Anything)
		}
	}
	if err != nil {
		return pathError("delete", path, err)
	}
	// The deep listing may have ended early; see hasKeys.
	left, err := s.List(ctx, path, "")
	if err != nil {
		return err
	}
	return storage.Each(s, len(left), func(i int) error {
		if s.key(left[i].Path) == key { // A key with two slashes in a row.
			return nil
		}
		return s.Delete(ctx, left[i].Path)
	})
}
