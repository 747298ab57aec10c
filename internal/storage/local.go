package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"syscall"
)

// Local is a disk with folders and renames. Its zero value is this machine's.
type Local struct {
	// Private gives only the owner access to the files and folders that are created.
	Private bool
	// System, if set, stands in for the operating system.
	System System
}

var (
	_ Store   = Local{}
	_ Swapper = Local{}
)

func (l Local) system() System {
	if l.System == nil {
		return operatingSystem{}
	}
	return l.System
}

// mode returns the permissions of a new file or folder, from the widest that it may have.
func (l Local) mode(widest fs.FileMode) fs.FileMode {
	if l.Private {
		return widest & 0o700
	}
	return widest
}

// Open implements Store.
func (l Local) Open(_ context.Context, path string) (File, error) { return l.system().Open(path) }

// Stat implements Store.
func (l Local) Stat(_ context.Context, path string) (Entry, error) { return l.system().Stat(path) }

// List implements Store. It follows symbolic links, and leaves out broken ones.
func (l Local) List(_ context.Context, folder, prefix string) ([]Entry, error) {
	// An entry that is gone before it is described was replaced by one that the listing lacks, so the
	// folder is listed again. The limit is for folders that never stop changing, such as /tmp.
	const attempts = 10
	for attempt := 1; ; attempt++ {
		names, err := l.system().ReadDir(folder)
		if err != nil {
			return nil, err
		}
		entries, complete, err := l.describe(folder, prefix, names)
		if err != nil || complete || attempt == attempts {
			return entries, err
		}
	}
}

func (l Local) describe(folder, prefix string, names []Name) (entries []Entry, complete bool, err error) {
	complete = true
	for _, name := range names {
		if !strings.HasPrefix(name.Text, prefix) {
			continue
		}
		entry, err := l.system().Stat(Join(folder, name.Text))
		switch {
		case err == nil:
			entry.Link = name.Link
			entries = append(entries, entry)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, false, err
		case !name.Link:
			complete = false
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, complete, nil
}

// MakeFolder implements Store.
func (l Local) MakeFolder(ctx context.Context, folder string) error {
	err := l.withParents(ctx, folder, func() error { return l.system().Mkdir(folder, l.mode(0o777)) })
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// withParents runs an operation that creates path. If the folders above it are missing, it creates them and tries again.
func (l Local) withParents(ctx context.Context, path string, operation func() error) error {
	err := operation()
	// Another write that fails removes the folders that it finds empty, so they may have to be made again.
	const attempts = 3
	for range attempts {
		if !errors.Is(err, fs.ErrNotExist) || Parent(path) == path {
			break
		}
		if err := l.MakeFolder(ctx, Parent(path)); err != nil {
			return err
		}
		err = operation()
	}
	return err
}

// Create implements Store.
func (l Local) Create(ctx context.Context, path string) (file io.WriteCloser, err error) {
	err = l.withParents(ctx, path, func() (err error) {
		file, err = l.system().Create(path, l.mode(0o666))
		return err
	})
	return file, err
}

// Put implements Store, by writing a temporary file and then giving it the final name.
func (l Local) Put(ctx context.Context, path string, data []byte, replacing string) (string, error) {
	draft := Join(Parent(path), "."+Base(path)+"."+rand.Text()+".tmp")
	version, err := l.writeDraft(ctx, draft, data)
	if err == nil {
		err = l.publish(draft, path, replacing)
	}
	_ = l.system().Remove(draft) // It is hidden, and after a rename gone already.
	if err != nil {
		return "", err
	}
	return version, l.Sync(ctx, Parent(path))
}

func (l Local) writeDraft(ctx context.Context, draft string, data []byte) (version string, err error) {
	if err := WriteFile(ctx, l, draft, data); err != nil {
		return "", err
	}
	if err := l.system().Sync([]string{draft}); err != nil {
		return "", err
	}
	entry, err := l.system().Stat(draft)
	return entry.Version, err
}

func (l Local) publish(draft, path, replacing string) error {
	if replacing != Absent {
		if err := l.checkVersion(path, replacing); err != nil {
			return err
		}
		return l.system().Rename(draft, path)
	}
	err := l.system().Link(draft, path)
	if errors.Is(err, fs.ErrExist) {
		return &fs.PathError{Op: "create", Path: path, Err: ErrChanged}
	}
	return err
}

func (l Local) checkVersion(path, version string) error {
	entry, err := l.system().Stat(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && entry.Version != version) {
		return &fs.PathError{Op: "replace", Path: path, Err: ErrChanged}
	}
	return err
}

// PutIfAbsent implements Store.
func (l Local) PutIfAbsent(ctx context.Context, path string, data []byte) error {
	_, err := l.Put(ctx, path, data, Absent)
	if errors.Is(err, ErrChanged) {
		return &fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}
	}
	return err
}

// Rename implements Store. Between two file systems it copies.
func (l Local) Rename(ctx context.Context, from, to string) error {
	err := l.withParents(ctx, to, func() error { return l.system().Rename(from, to) })
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	// A mount or a symbolic link has put the new path on another file system.
	if err := l.copyFile(ctx, from, to); err != nil {
		return err
	}
	return l.system().Remove(from)
}

func (l Local) copyFile(ctx context.Context, from, to string) error {
	source, err := l.Open(ctx, from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := l.Create(ctx, to)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, io.NewSectionReader(source, 0, source.Entry().Size))
	return errors.Join(err, copied.Close())
}

// Delete implements Store.
func (l Local) Delete(_ context.Context, path string) error { return l.system().RemoveAll(path) }

// Remove implements Store.
func (l Local) Remove(_ context.Context, entry Entry) error {
	if entry.Folder && !entry.Link {
		err := l.system().RemoveFolder(entry.Path)
		// ENOTEMPTY counts as fs.ErrExist, and a symbolic link to a folder gives ENOTDIR.
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil
		}
		return err
	}
	if entry.Version != "" {
		found, err := l.system().Stat(entry.Path)
		if err == nil && found.Version != entry.Version {
			return &fs.PathError{Op: "remove", Path: entry.Path, Err: ErrChanged}
		}
	}
	if err := l.system().Remove(entry.Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Sync implements Store. Another process may have made the folders above a path, and not synced them.
func (l Local) Sync(_ context.Context, paths ...string) error {
	var all []string
	seen := map[string]bool{}
	for _, path := range paths {
		for ; !seen[path]; path = Parent(path) {
			seen[path] = true
			all = append(all, path)
		}
	}
	return l.system().Sync(all)
}

// Claim implements Store, with a lock that the kernel drops when its holder dies.
func (l Local) Claim(_ context.Context, folder string) (func(), error) {
	if err := l.system().Mkdir(folder, l.mode(0o777)); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	release, err := l.system().Lock(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrClaimed // Its last holder has just removed it.
	}
	return release, err
}

// Move implements Swapper.
func (l Local) Move(_ context.Context, from, to string) error {
	err := l.system().Rename(from, to)
	if errors.Is(err, syscall.ENOTDIR) {
		return &fs.PathError{Op: "move", Path: to, Err: fs.ErrExist}
	}
	return err
}

// Swap implements Swapper.
func (l Local) Swap(_ context.Context, a, b string) error { return l.system().Exchange(a, b) }
