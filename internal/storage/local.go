package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Local is this machine's file system.
type Local struct{}

var (
	_ Store   = Local{}
	_ Swapper = Local{}
)

type localFile struct {
	*os.File
	entry Entry
}

func (f localFile) Entry() Entry { return f.entry }

func entryOf(path string, info fs.FileInfo) Entry {
	return Entry{Path: path, Size: info.Size(), Modified: info.ModTime(), Folder: info.IsDir()}
}

// Open implements Store.
func (Local) Open(_ context.Context, path string) (File, error) {
	// os.Open would offer the file to the poller, which costs five more system calls.
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	file := os.NewFile(uintptr(fd), path)
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return localFile{file, entryOf(path, info)}, nil
}

// Stat implements Store.
func (Local) Stat(_ context.Context, path string) (Entry, error) {
	info, err := os.Stat(path)
	if errors.Is(err, unix.ENOTDIR) {
		err = &fs.PathError{Op: "stat", Path: path, Err: fs.ErrNotExist}
	}
	if err != nil {
		return Entry{}, err
	}
	return entryOf(path, info), nil
}

// List implements Store. It follows symbolic links.
func (l Local) List(ctx context.Context, folder, prefix string) ([]Entry, error) {
	found, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, item := range found {
		if !strings.HasPrefix(item.Name(), prefix) {
			continue
		}
		entry, err := l.Stat(ctx, Join(folder, item.Name()))
		if err == nil {
			entries = append(entries, entry)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return entries, nil
}

// withParents runs an operation that makes path, again after making its folders if it lacked them.
func withParents(path string, operation func() error) error {
	err := operation()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(Parent(path), 0o777); err != nil {
		return err
	}
	return operation()
}

// Create implements Store.
func (Local) Create(_ context.Context, path string) (io.WriteCloser, error) {
	var file *os.File
	err := withParents(path, func() (err error) {
		file, err = os.Create(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	return file, nil
}

// PutIfAbsent implements Store, by a hard link to a finished draft.
func (l Local) PutIfAbsent(ctx context.Context, path string, data []byte) error {
	draft := Join(Parent(path), "."+Base(path)+"."+rand.Text()+".tmp")
	defer func() { _ = os.Remove(draft) }()
	if err := WriteFile(ctx, l, draft, data); err != nil {
		return err
	}
	return os.Link(draft, path)
}

// Rename implements Store.
func (Local) Rename(_ context.Context, from, to string) error {
	return withParents(to, func() error { return os.Rename(from, to) })
}

// Delete implements Store.
func (Local) Delete(_ context.Context, path string) error { return os.RemoveAll(path) }

// Claim implements Store, with a lock that the kernel drops when its holder dies.
func (Local) Claim(_ context.Context, folder string) (func(), error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	file, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = ErrClaimed
		}
		return nil, errors.Join(err, file.Close())
	}
	return func() { _ = file.Close() }, nil
}

// Move implements Swapper.
func (Local) Move(_ context.Context, from, to string) error {
	err := unix.Rename(from, to)
	if errors.Is(err, unix.ENOTDIR) {
		err = fs.ErrExist
	}
	if err != nil {
		return &os.LinkError{Op: "move", Old: from, New: to, Err: err}
	}
	return nil
}

// Swap implements Swapper. It refuses a symbolic link, which it would replace instead of following.
func (Local) Swap(_ context.Context, a, b string) error {
	for _, path := range []string{a, b} {
		if _, err := os.Readlink(path); err == nil {
			return errors.ErrUnsupported
		}
	}
	return exchange(a, b)
}
