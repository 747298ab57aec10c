package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"vonk/internal/panics"
)

// System is the calls of the operating system that Local is built on. A simulation replaces them, to
// stop a process between any two and to lose what was not synced.
type System interface {
	Open(path string) (File, error)
	Stat(path string) (Entry, error)
	ReadDir(folder string) ([]Name, error)
	Mkdir(folder string, mode fs.FileMode) error
	Create(path string, mode fs.FileMode) (io.WriteCloser, error)
	// Link gives a file a second name, unless that is taken.
	Link(from, to string) error
	// Rename moves a file over a file, or a folder over an empty folder.
	Rename(from, to string) error
	// Exchange swaps two paths.
	Exchange(a, b string) error
	Remove(file string) error
	RemoveFolder(empty string) error
	RemoveAll(path string) error
	// Sync writes to the disk what the files hold, and which names the folders have.
	Sync(paths []string) error
	// Lock locks the folder that is at a path when it returns, or returns ErrClaimed.
	Lock(folder string) (release func(), err error)
}

// Name is an entry of a folder.
type Name struct {
	Text string
	Link bool
}

type operatingSystem struct{}

type localFile struct {
	*os.File
	entry Entry
}

func (f localFile) Entry() Entry { return f.entry }

func entryOf(path string, info fs.FileInfo) Entry {
	entry := Entry{Path: path, Size: info.Size(), Modified: info.ModTime(), Folder: info.IsDir()}
	if !entry.Folder {
		entry.Version = strconv.FormatInt(entry.Modified.UnixNano(), 36) + "-" + strconv.FormatInt(entry.Size, 36)
	}
	return entry
}

// open is os.Open without offering the file to the poller, which costs five more system calls.
func open(path string) (*os.File, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: notFolderAsMissing(err)}
	}
	return os.NewFile(uintptr(fd), path), nil
}

// notFolderAsMissing reports a path below a file as missing.
func notFolderAsMissing(err error) error {
	if errors.Is(err, unix.ENOTDIR) {
		return fs.ErrNotExist
	}
	return err
}

func (operatingSystem) Open(path string) (File, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return localFile{file, entryOf(path, info)}, nil
}

func (operatingSystem) Stat(path string) (Entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Entry{}, &fs.PathError{Op: "stat", Path: path, Err: notFolderAsMissing(errors.Unwrap(err))}
	}
	return entryOf(path, info), nil
}

func (operatingSystem) ReadDir(folder string) ([]Name, error) {
	file, err := open(folder)
	if err != nil {
		return nil, err
	}
	found, err := file.ReadDir(-1)
	names := make([]Name, len(found))
	for i, item := range found {
		names[i] = Name{Text: item.Name(), Link: item.Type()&fs.ModeSymlink != 0}
	}
	return names, errors.Join(err, file.Close())
}

func (operatingSystem) Mkdir(folder string, mode fs.FileMode) error { return os.Mkdir(folder, mode) }

func (operatingSystem) Create(path string, mode fs.FileMode) (io.WriteCloser, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return nil, err
	}
	return writtenFile{file}, nil
}

// writtenFile starts writing a file to the disk when it is closed, so that a later Sync has less to wait for.
type writtenFile struct{ *os.File }

func (f writtenFile) Close() error {
	startWriteback(f.File)
	return f.File.Close()
}

func (operatingSystem) Link(from, to string) error {
	err := os.Link(from, to)
	// FAT, SMB and many FUSE file systems have no hard links. NFS has those, but no exclusive rename.
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EPERM) {
		return linkError("rename", from, to, renameIfAbsent(from, to))
	}
	return err
}

func linkError(operation, from, to string, err error) error {
	if err == nil {
		return nil
	}
	return &os.LinkError{Op: operation, Old: from, New: to, Err: err}
}

func (operatingSystem) Rename(from, to string) error {
	return linkError("rename", from, to, unix.Rename(from, to)) // os.Rename refuses to replace an empty folder.
}

// Exchange refuses a symbolic link, which it would replace instead of following, and the working
// directory, which would stay with the old files.
func (operatingSystem) Exchange(a, b string) error {
	for _, path := range []string{a, b} {
		if _, err := os.Readlink(path); err == nil {
			return fmt.Errorf("replacing the symbolic link %s is %w; remove it first", path, errUnsupported)
		}
		if isSameFile(path, ".") {
			return fmt.Errorf("replacing the working directory is %w; run the job from another folder", errUnsupported)
		}
	}
	return linkError("exchange", a, b, exchange(a, b))
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (operatingSystem) Remove(file string) error { return os.Remove(file) }

func (operatingSystem) RemoveFolder(empty string) error {
	if err := unix.Rmdir(empty); err != nil {
		return &fs.PathError{Op: "remove", Path: empty, Err: err}
	}
	return nil
}

func (operatingSystem) RemoveAll(path string) error {
	err := os.RemoveAll(path)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if info, statErr := os.Lstat(path); statErr != nil || !info.IsDir() {
		return err
	}
	// os.RemoveAll opens the folder above, which a user may be allowed to write but not to list.
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(Join(path, entry.Name())))
	}
	if err != nil {
		return err
	}
	return os.Remove(path)
}

// concurrentSyncs lets many files share one commit of the file system's journal. It stays far below the limit on open files.
const concurrentSyncs = 32

func (operatingSystem) Sync(paths []string) error {
	var calls errgroup.Group
	calls.SetLimit(concurrentSyncs)
	for _, path := range paths {
		calls.Go(func() (err error) {
			defer panics.Recover(&err)
			return syncWith(path, fsync)
		})
	}
	if err := calls.Wait(); err != nil || len(paths) == 0 {
		return err
	}
	return flushDrive(paths[0])
}

func fsync(file *os.File) error { return unix.Fsync(int(file.Fd())) }

func syncWith(path string, sync func(*os.File) error) error {
	file, err := open(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil // It is a folder above ours, which we have not changed.
	}
	if err != nil {
		return err
	}
	err = sync(file)
	for errors.Is(err, unix.EINTR) {
		err = sync(file)
	}
	// Some file systems cannot sync a folder, and a container's root may be read-only.
	cannotSync := errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EROFS) || errors.Is(err, errors.ErrUnsupported)
	if err == nil || cannotSync {
		return file.Close()
	}
	return errors.Join(&fs.PathError{Op: "sync", Path: path, Err: err}, file.Close())
}

func (operatingSystem) Lock(folder string) (func(), error) {
	file, err := open(folder)
	if err != nil {
		return nil, err
	}
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	wasReplaced := err == nil && !isAt(file, folder)
	if errors.Is(err, unix.EWOULDBLOCK) || wasReplaced {
		err = ErrClaimed
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() {
		// Closing alone would leave the lock with a child that has been forked and not yet started.
		_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
		_ = file.Close()
	}, nil
}

// isAt reports whether an open file is still the one at its path.
func isAt(file *os.File, path string) bool {
	opened, openedErr := file.Stat()
	current, currentErr := os.Stat(path)
	return openedErr == nil && currentErr == nil && os.SameFile(opened, current)
}
