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

	"vonk/internal/panics"
	"vonk/internal/storage"
)

const (
	// parallelism is how many requests one operation has under way. Requests mostly wait, so it does not depend on the cores.
	parallelism = 16
	// defaultPageSize is the most that S3 lists in one response.
	defaultPageSize = 1000
	// searchPageSize is for a listing that only looks for any one object, and may have to pass some empty folders.
	searchPageSize = 100
	// defaultPartSize is well above S3's minimum of 5 MiB, and a multiple of gcsChunkUnit. Each open writer holds two parts.
	defaultPartSize = 16 << 20
	// defaultLease is how long the next writer waits after one is killed, and how long a writer may stall without losing its claim.
	defaultLease = 30 * time.Second
)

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
	return &store{root: root, bucket: b, pageSize: defaultPageSize, partSize: defaultPartSize, lease: defaultLease}
}

// Parallelism implements storage.Remote.
func (s *store) Parallelism() int { return parallelism }

func (s *store) key(path string) string { return strings.Trim(strings.TrimPrefix(path, s.root), "/") }

// folderPrefix returns the prefix of the keys in a folder.
func folderPrefix(key string) string { return strings.TrimPrefix(key+"/", "/") }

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

// forEachPage calls f for each page of a listing, until it returns false.
func (s *store) forEachPage(ctx context.Context, q Listing, f func([]Object) bool) error {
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
	found, err := s.hasKeys(ctx, folderPrefix(key))
	if err == nil && !found && key != "" {
		err = fs.ErrNotExist
	}
	return s.entry(Object{Key: key, Folder: true}), pathError("stat", path, err)
}

// hasKeys reports whether any object is below a prefix. It descends one folder at a time, because a deep listing may miss
// an object: SeaweedFS counts emptied folders that it has not yet removed against a page's limit, and then takes the short page for
// the last.
func (s *store) hasKeys(ctx context.Context, prefix string) (found bool, err error) {
	listErr := s.forEachPage(ctx, Listing{Prefix: prefix, Limit: min(s.pageSize, searchPageSize)}, func(objects []Object) bool {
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

// List implements storage.Store. A missing folder has no entries and is not an error. It cannot be told from an emptied one,
// which a server on top of a file system still lists for a while.
func (s *store) List(ctx context.Context, folder, prefix string) ([]storage.Entry, error) {
	var entries []storage.Entry
	inside := folderPrefix(s.key(folder))
	err := s.forEachPage(ctx, Listing{Prefix: inside + prefix, Limit: s.pageSize}, func(objects []Object) bool {
		for _, o := range objects {
			if !isFolderMarker(strings.TrimPrefix(o.Key, inside)) {
				entries = append(entries, s.entry(o))
			}
		}
		return true
	})
	return sortEntries(entries), pathError("list", folder, err)
}

// isFolderMarker reports whether a name in a folder is that of an empty object with which consoles and Hadoop mark a folder.
func isFolderMarker(name string) bool {
	return name == "" || name == "/" || strings.HasSuffix(name, "_$folder$")
}

// sortEntries sorts by path. It drops an empty file beside a folder of the same name, which is one more kind of marker.
func sortEntries(entries []storage.Entry) []storage.Entry {
	isDuplicate := func(x, y storage.Entry) bool { return x.Path == y.Path && x.Size == 0 && y.Size == 0 }
	slices.SortFunc(entries, func(x, y storage.Entry) int {
		switch {
		case !isDuplicate(x, y) || x.Folder == y.Folder:
			return strings.Compare(x.Path, y.Path)
		case x.Folder:
			return -1
		}
		return 1
	})
	return slices.CompactFunc(entries, isDuplicate)
}

// Put implements storage.Store.
func (s *store) Put(ctx context.Context, path string, data []byte, replacing string) (string, error) {
	version, err := s.putConditionally(ctx, s.key(path), data, replacing)
	return version, pathError("write", path, err)
}

// PutIfAbsent implements storage.Store.
func (s *store) PutIfAbsent(ctx context.Context, path string, data []byte) error {
	_, err := s.putConditionally(ctx, s.key(path), data, storage.Absent)
	if errors.Is(err, storage.ErrChanged) {
		err = fs.ErrExist
	}
	return pathError("create", path, err)
}

// putConditionally is a conditional put that survives a lost response. Its retry then fails on the write of the first attempt,
// which it tells from another writer's by the content.
func (s *store) putConditionally(ctx context.Context, key string, data []byte, replacing string) (string, error) {
	version, err := s.bucket.Put(ctx, key, data, replacing)
	wasRetried := errors.Is(err, ErrRetried)
	if replacing != storage.Absent && errors.Is(err, fs.ErrNotExist) {
		err = storage.ErrChanged
	}
	if !wasRetried || !errors.Is(err, storage.ErrChanged) {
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
	if err != nil || from == to {
		return pathError("rename", from, err)
	}

	err = s.bucket.Copy(ctx, o, s.key(to))
	switch {
	case err == nil:
		err = s.remove(ctx, o.Key, Anything)
	case errors.Is(err, fs.ErrNotExist):
		// What was not found may be the multipart upload, and a caller would conclude that the file has been moved already.
		err = errors.New(err.Error())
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
	inside, _, err := s.bucket.List(ctx, Listing{Prefix: folderPrefix(key), Limit: 2})
	if err != nil || slices.ContainsFunc(inside, func(o Object) bool { return o.Key != folderPrefix(key) }) {
		return err
	}
	if len(inside) > 0 {
		return s.remove(ctx, folderPrefix(key), Anything)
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
	if err := s.deleteListed(ctx, key); err != nil {
		return pathError("delete", path, err)
	}

	// The deep listing may have ended early; see hasKeys.
	remaining, err := s.List(ctx, path, "")
	if err != nil {
		return err
	}
	return storage.Each(s, len(remaining), func(i int) error {
		if s.key(remaining[i].Path) == key { // A key with two slashes in a row would recurse for ever.
			return nil
		}
		return s.Delete(ctx, remaining[i].Path)
	})
}

// deleteListed removes a key, and what a deep listing shows below it.
func (s *store) deleteListed(ctx context.Context, key string) error {
	// A folder that is an object too can be removed only when it is empty, and a claim must outlast what it guards.
	removeLast := []string{key}
	files, filesCtx := errgroup.WithContext(ctx)
	files.SetLimit(parallelism)
	err := s.forEachPage(ctx, Listing{Prefix: folderPrefix(key), Deep: true, Limit: s.pageSize}, func(objects []Object) bool {
		for _, o := range objects {
			if o.Folder || strings.HasSuffix(o.Key, "/") || storage.Base(o.Key) == claimName {
				removeLast = append(removeLast, o.Key)
				continue
			}
			files.Go(func() (err error) {
				defer panics.Recover(&err)
				return s.remove(filesCtx, o.Key, Anything)
			})
		}
		return filesCtx.Err() == nil
	})
	if err := errors.Join(err, files.Wait()); err != nil {
		return err
	}

	slices.Sort(removeLast)
	for _, key := range slices.Backward(removeLast) {
		if key == "" {
			continue // It is the bucket itself.
		}
		if err := s.remove(ctx, key, Anything); err != nil {
			return err
		}
	}
	return nil
}
