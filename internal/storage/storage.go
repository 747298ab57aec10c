// Package storage reads and writes files, on the local disk or in an object store.
//
// Resolve turns a user's path into a Store and a canonical path, which is either absolute and local, or a URL whose scheme has been
// registered. Canonical paths use forward slashes and are never escaped. A file's version changes when it is replaced, and a
// conditional write names the version that it expects. A claim is a lock on a folder that ends when its holder dies.
package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"golang.org/x/sync/errgroup"

	"vonk/internal/panics"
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
// apply. Creating a file also creates the folders above it. After any other error, a change may
// or may not have been made. Only Put, PutIfAbsent and Sync make a change survive a loss of power.
type Store interface {
	Open(ctx context.Context, path string) (File, error)
	Stat(ctx context.Context, path string) (Entry, error)
	// List returns the entries of a folder whose names begin with prefix, sorted by name.
	List(ctx context.Context, folder, prefix string) ([]Entry, error)

	// Create makes or replaces a file, which is complete once Close has succeeded.
	Create(ctx context.Context, path string) (io.WriteCloser, error)
	// Put makes a file appear atomically in place of the version replacing, or of nothing if that is
	// Absent, and returns the new version. If the path holds anything else it returns ErrChanged.
	// On a local disk, writers that replace the same file must exclude each other with a claim.
	Put(ctx context.Context, path string, data []byte, replacing string) (version string, err error)
	// PutIfAbsent makes a file appear atomically, unless the path exists.
	PutIfAbsent(ctx context.Context, path string, data []byte) error
	// MakeFolder makes a folder and those above it, if the store has folders.
	MakeFolder(ctx context.Context, folder string) error
	// Rename moves a file over whatever file is at the new path.
	Rename(ctx context.Context, from, to string) error
	// Delete removes a file, or a folder with everything in it. A missing path is not an error.
	Delete(ctx context.Context, path string) error
	// Remove removes one file, or a folder if it is empty. A missing path is not an error. If the
	// entry has a version and the file has a different one, it returns ErrChanged.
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
	// Parallelism returns how many operations to run at once.
	Parallelism() int
}

// Each calls f for each i from 0 to n-1, until one call fails. It calls in order, or for a Remote store many at a time.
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
		calls.Go(func() (err error) {
			defer panics.Recover(&err)
			return f(i)
		})
	}
	return calls.Wait()
}

var (
	// ErrClaimed says that a folder is in use.
	ErrClaimed = errors.New("the folder is in use")
	// ErrChanged says that a file is not at the version that was expected.
	ErrChanged = errors.New("another process has changed the file")

	errUnsupported error = unsupportedError{}
)

// unsupportedError is errors.ErrUnsupported in words that can end a sentence.
type unsupportedError struct{}

func (unsupportedError) Error() string { return "not supported" }
func (unsupportedError) Unwrap() error { return errors.ErrUnsupported }

// The longest pauses between attempts to claim a folder.
const (
	localClaimPause  = 20 * time.Millisecond
	remoteClaimPause = time.Second // Each attempt is a request that is paid for.
)

// AwaitClaim claims a folder as soon as nobody else holds it.
func AwaitClaim(ctx context.Context, store Store, folder string) (release func(), err error) {
	longest := localClaimPause
	if _, remote := store.(Remote); remote {
		longest = remoteClaimPause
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

// ReadFile returns the content of a file.
func ReadFile(ctx context.Context, store Store, path string) ([]byte, error) {
	data, _, err := ReadVersion(ctx, store, path)
	return data, err
}

// ReadVersion returns the content of a file, and its version.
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
