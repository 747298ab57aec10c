package object

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"vonk/internal/storage"
)

// parallelism is how many requests one operation has under way.
const parallelism = 16

// store is a bucket seen as folders of files.
type store struct {
	root   string // such as s3a://sales
	bucket bucket

	pageSize, partSize int
	lease              time.Duration
	claims             sync.Map // the *claim of each folder's key that we hold
}

var _ storage.Store = (*store)(nil)

func newStore(root string, b bucket) *store {
	return &store{root: root, bucket: b, pageSize: 1000, partSize: 16 << 20, lease: 30 * time.Second}
}

// Parallelism implements storage.Remote.
func (s *store) Parallelism() int { return parallelism }

func (s *store) key(path string) string { return strings.Trim(strings.TrimPrefix(path, s.root), "/") }

// below returns the prefix of the keys in a folder.
func below(key string) string { return strings.TrimPrefix(key+"/", "/") }

func (s *store) entry(o object) storage.Entry {
	return storage.Entry{Path: storage.Join(s.root, strings.TrimSuffix(o.key, "/")), Size: o.size, Modified: o.modified, Folder: o.folder}
}

func pathError(operation, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: path, Err: err}
}

// pages calls f for each page of a listing, until it returns false.
func (s *store) pages(ctx context.Context, q listing, f func([]object) bool) error {
	for {
		objects, next, err := s.bucket.list(ctx, q)
		if err != nil || !f(objects) || next == "" {
			return err
		}
		q.token = next
	}
}

// Stat implements storage.Store.
func (s *store) Stat(ctx context.Context, path string) (storage.Entry, error) {
	key := s.key(path)
	if key != "" {
		if o, err := s.bucket.head(ctx, key); !errors.Is(err, fs.ErrNotExist) {
			return s.entry(o), pathError("stat", path, err)
		}
	}
	found, err := s.hasKeys(ctx, below(key))
	if err == nil && !found && key != "" {
		err = fs.ErrNotExist
	}
	return s.entry(object{key: key, folder: true}), pathError("stat", path, err)
}

// hasKeys reports whether any object is below a prefix. It goes down a folder at a time, since a
// deep listing cannot be trusted to show one: SeaweedFS counts the emptied folders that it has not yet
// cleared away against a page's limit, and then takes the short page for the last.
func (s *store) hasKeys(ctx context.Context, prefix string) (found bool, err error) {
	listErr := s.pages(ctx, listing{prefix: prefix, limit: min(s.pageSize, 100)}, func(objects []object) bool {
		found = slices.ContainsFunc(objects, func(o object) bool { return !o.isPrefix() })
		for i := 0; i < len(objects) && !found && err == nil; i++ {
			if len(objects[i].key) > len(prefix) {
				found, err = s.hasKeys(ctx, objects[i].key)
			}
		}
		return !found && err == nil
	})
	return found, errors.Join(listErr, err)
}

// isPrefix reports whether o stands for the keys below it in a listing, and is no object itself.
func (o object) isPrefix() bool { return o.folder && strings.HasSuffix(o.key, "/") }

// List implements storage.Store. A folder that is not there has no entries, like one that a server
// over a file system still lists for a while after its last file is gone.
func (s *store) List(ctx context.Context, folder, prefix string) ([]storage.Entry, error) {
	var entries []storage.Entry
	inside := below(s.key(folder))
	err := s.pages(ctx, listing{prefix: inside + prefix, limit: s.pageSize}, func(objects []object) bool {
		for _, o := range objects {
			// Consoles and Hadoop mark a folder with an empty object of its own name.
			if name := strings.TrimPrefix(o.key, inside); name != "" && name != "/" && !strings.HasSuffix(name, "_$folder$") {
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

// PutIfAbsent implements storage.Store.
func (s *store) PutIfAbsent(ctx context.Context, path string, data []byte) error {
	key := s.key(path)
	// This is how a write commits, which it must not do once another has taken its folder over.
	if held, ok := s.claims.Load(storage.Parent(key)); ok {
		if err := held.(*claim).renew(ctx); err != nil {
			return pathError("create", path, err)
		}
	}
	_, err := s.putOnce(ctx, key, data, nothing)
	if errors.Is(err, errCondition) {
		err = fs.ErrExist
	}
	return pathError("create", path, err)
}

// putOnce is a conditional put that knows its own first attempt, whose answer was lost, from a rival.
func (s *store) putOnce(ctx context.Context, key string, data []byte, replacing string) (string, error) {
	version, err := s.bucket.put(ctx, key, data, replacing)
	if refusal, ok := errors.AsType[*statusError](err); !ok || !refusal.retried || !errors.Is(err, errCondition) {
		return version, err
	}
	o, readErr := s.bucket.head(ctx, key)
	found := make([]byte, len(data))
	if readErr == nil && o.size == int64(len(data)) && len(data) > 0 {
		readErr = s.bucket.read(ctx, o, found, 0)
	}
	if readErr != nil || o.size == int64(len(data)) && bytes.Equal(found, data) {
		return o.version, readErr
	}
	return "", err
}

// Rename implements storage.Store, by a copy inside the service.
func (s *store) Rename(ctx context.Context, from, to string) error {
	o, err := s.bucket.head(ctx, s.key(from))
	if err == nil && from != to {
		if err = s.bucket.copy(ctx, o, s.key(to)); err == nil {
			err = s.remove(ctx, o.key)
		} else if errors.Is(err, fs.ErrNotExist) {
			// What was not found may be an upload, and a caller would take the file for moved already.
			err = errors.New(err.Error())
		}
	}
	return pathError("rename", from, err)
}

func (s *store) remove(ctx context.Context, key string) error {
	if err := s.bucket.remove(ctx, key); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Delete implements storage.Store.
func (s *store) Delete(ctx context.Context, path string) error {
	key := s.key(path)
	last := []string{key} // folders that are objects too, and go only when empty
	files, filesCtx := errgroup.WithContext(ctx)
	files.SetLimit(parallelism)
	err := s.pages(ctx, listing{prefix: below(key), deep: true, limit: s.pageSize}, func(objects []object) bool {
		for _, o := range objects {
			if o.folder || strings.HasSuffix(o.key, "/") || storage.Base(o.key) == claimName {
				last = append(last, o.key)
			} else {
				files.Go(func() error { return s.remove(filesCtx, o.key) })
			}
		}
		return filesCtx.Err() == nil
	})
	err = errors.Join(err, files.Wait())
	slices.Sort(last)
	for _, key := range slices.Backward(last) {
		if err == nil && key != "" {
			err = s.remove(ctx, key)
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
