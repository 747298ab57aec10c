// Package storage reaches files wherever they are kept. A path is either absolute and local, or a
// URL whose scheme has been registered. Paths use forward slashes and are never escaped.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// Entry describes a file or a folder.
type Entry struct {
	Path     string
	Size     int64
	Modified time.Time
	Folder   bool
	Link     bool // it is a symbolic link, and the rest describes what it leads to; from List only
	// Version differs once a file has been replaced by other content. It is empty if the store does not tell.
	Version string
}

// Name returns the last part of the entry's path.
func (e Entry) Name() string { return Base(e.Path) }

// File is a file open for ranged reads, which may be concurrent.
type File interface {
	io.ReaderAt
	io.Closer
	// Entry describes the file as it was when opened.
	Entry() Entry
}

// Store is a place that keeps files. Its errors wrap fs.ErrNotExist and fs.ErrExist where those
// apply. Whatever makes a file also makes the folders above it. After any other error, a change may
// or may not have been made. Only Put, PutIfAbsent and Sync make a change survive a loss of power.
type Store interface {
	Open(ctx context.Context, path string) (File, error)
	Stat(ctx context.Context, path string) (Entry, error)
	// List returns the entries of a folder whose names begin with prefix, sorted by name.
	List(ctx context.Context, folder, prefix string) ([]Entry, error)

	// Create makes or replaces a file, which is whole once Close has succeeded.
	Create(ctx context.Context, path string) (io.WriteCloser, error)
	// Put makes a file appear whole in the place of the version replacing, or of nothing if that is
	// Absent, and returns the new version. If the path holds anything else it returns ErrChanged.
	// On a local disk, those who replace a file must hold a claim against each other.
	Put(ctx context.Context, path string, data []byte, replacing string) (version string, err error)
	// PutIfAbsent makes a file appear whole, unless the path is taken.
	PutIfAbsent(ctx context.Context, path string, data []byte) error
	// MakeFolder makes a folder and those above it, if the store has folders.
	MakeFolder(ctx context.Context, folder string) error
	// Rename moves a file over whatever file is at the new path.
	Rename(ctx context.Context, from, to string) error
	// Delete removes a file, or a folder with all in it. That nothing is there is no error.
	Delete(ctx context.Context, path string) error
	// Remove removes one file, or a folder if it is empty. That nothing is there is no error. If the
	// entry has a version and the file another, it returns ErrChanged.
	Remove(ctx context.Context, entry Entry) error
	// Sync makes files and folders, and the folders above them, survive a loss of power as they are now.
	Sync(ctx context.Context, paths ...string) error

	// Claim marks a folder as in use, until release is called or the process ends in any way. It makes
	// the folder, but not those above it. It returns ErrClaimed while another holds the folder.
	// In a Remote store a claim is a lease, which a stalled process loses without noticing. So a claim
	// only says whom to wait for, and a conditional Put or Remove decides who wins.
	Claim(ctx context.Context, folder string) (release func(), err error)
}

// Absent is the version of a file that does not exist.
const Absent = "absent"

// Swapper is a Store that can move whole folders in one step.
type Swapper interface {
	// Move renames a folder to a path where nothing is, or at most an empty folder.
	Move(ctx context.Context, from, to string) error
	// Swap exchanges two paths. After an error neither has changed.
	Swap(ctx context.Context, a, b string) error
}

// Remote is a Store whose operations mostly wait, and so gain from running many at once.
type Remote interface {
	// Parallelism returns how many.
	Parallelism() int
}

// Each calls f for 0 up to n until one call fails: in order, or for a Remote store many at a time.
func Each(store Store, n int, f func(i int) error) error {
	remote, ok := store.(Remote)
	if !ok {
		for i := range n {
			if err := f(i); err != nil {
				return err
			}
		}
		return nil
	}
	calls, failed := errgroup.WithContext(context.Background())
	calls.SetLimit(remote.Parallelism())
	for i := 0; i < n && failed.Err() == nil; i++ {
		calls.Go(func() error { return f(i) })
	}
	return calls.Wait()
}

var (
	// ErrClaimed says that a folder is in use.
	ErrClaimed = errors.New("the folder is in use")
	// ErrChanged says that a file is not at the version that was expected.
	ErrChanged = errors.New("another process has changed the file")
)

// AwaitClaim claims a folder as soon as nobody else holds it.
func AwaitClaim(ctx context.Context, store Store, folder string) (release func(), err error) {
	longest := 20 * time.Millisecond
	if _, remote := store.(Remote); remote {
		longest = time.Second // Each try is a request that is paid for.
	}
	for pause := time.Millisecond; ; pause = min(2*pause, longest) {
		release, err := store.Claim(ctx, folder)
		if !errors.Is(err, ErrClaimed) {
			return release, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// Driver returns the store for a URL, given the session's settings.
type Driver func(ctx context.Context, url string, settings map[string]string) (Store, error)

var (
	drivers       = map[string]Driver{}
	schemePattern = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+):/`)
)

// Register has URLs of a scheme served by a driver. Call it before any Resolve.
func Register(scheme string, driver Driver) { drivers[scheme] = driver }

// Resolve returns the store of a path as a user spells it, and the path in canonical form.
func Resolve(ctx context.Context, path string, settings map[string]string) (Store, string, error) {
	if path == "" {
		return nil, "", errors.New("the path is empty")
	}
	if match := schemePattern.FindStringSubmatch(path); match != nil && !strings.EqualFold(match[1], "file") {
		driver, ok := drivers[strings.ToLower(match[1])]
		if !ok {
			return nil, "", fmt.Errorf("paths that begin with %s:// are %w", match[1], errUnsupported{})
		}
		store, err := driver(ctx, path, settings)
		return store, cleanURL(path), err
	}
	if len(path) > 5 && strings.EqualFold(path[:5], "file:") {
		path = strings.TrimPrefix(path[5:], "//localhost")
	}
	path, err := filepath.Abs(path)
	return Local{}, filepath.ToSlash(path), err
}

// cleanURL spells a URL as Hadoop's Path does: without repeated slashes, "." and "..", or a slash at its end.
func cleanURL(url string) string {
	scheme, rest, hasAuthority := strings.Cut(url, "://")
	if !hasAuthority {
		return strings.TrimRight(url, "/")
	}
	authority, key, _ := strings.Cut(rest, "/")
	return strings.TrimSuffix(strings.ToLower(scheme)+"://"+authority+filepath.Clean("/"+key), "/")
}

type errUnsupported struct{}

func (errUnsupported) Error() string { return "not supported" }
func (errUnsupported) Unwrap() error { return errors.ErrUnsupported }

// Join appends a relative path to a folder.
func Join(folder, name string) string {
	if name == "" {
		return folder
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// Base returns what follows the last slash.
func Base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// Parent returns the folder that holds a path. The top folder is its own parent.
func Parent(path string) string {
	slash := strings.LastIndexByte(path, '/')
	switch {
	case slash == 0:
		return "/"
	case slash < 0 || path[slash-1] == '/':
		return path
	}
	return path[:slash]
}

// Qualified spells a canonical path with its scheme, as Hadoop does: file:/data/sales.
func Qualified(path string) string {
	if strings.HasPrefix(path, "/") {
		return "file:" + path
	}
	return path
}

// ReadFile returns all of a file.
func ReadFile(ctx context.Context, store Store, path string) ([]byte, error) {
	data, _, err := ReadVersion(ctx, store, path)
	return data, err
}

// ReadVersion returns all of a file, and the version that has this content.
func ReadVersion(ctx context.Context, store Store, path string) (data []byte, version string, err error) {
	const attempts = 10 // for a file that is replaced between opening and reading it
	for attempt := 1; ; attempt++ {
		file, err := store.Open(ctx, path)
		if err != nil {
			return nil, "", err
		}
		data = make([]byte, file.Entry().Size)
		_, err = io.ReadFull(io.NewSectionReader(file, 0, int64(len(data))), data)
		err = errors.Join(err, file.Close())
		if !errors.Is(err, ErrChanged) || attempt == attempts {
			return data, file.Entry().Version, err
		}
	}
}

// WriteFile makes or replaces a file.
func WriteFile(ctx context.Context, store Store, path string, data []byte) error {
	w, err := store.Create(ctx, path)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return errors.Join(err, w.Close())
}

// IgnoreMissing returns err, or nil if it only says that a path does not exist.
func IgnoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
