package storage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Only a real disk has permissions and symbolic links, so these do nothing on a simulated one.

// CopyAccess gives a new folder of ours the group and the permissions of another, as far as that is permitted.
func (l Local) CopyAccess(from, to string) {
	info, err := os.Stat(from)
	if l.System != nil || err != nil {
		return
	}
	mode := info.Mode() | 0o700
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && os.Chown(to, -1, int(stat.Gid)) != nil {
		mode = mode&^0o070 | (mode&0o007)<<3 // Our own group gets what everybody has.
	}
	_ = os.Chmod(to, mode) // Some file systems have no permissions.
}

// Detach turns a symbolic link to a folder into a folder of links to the same entries, in one step. Files can then be
// added and deleted there without touching what the link led to. It does nothing to a path that is not a link.
// The scratch path must be free, and beside the link.
func (l Local) Detach(link, scratch string) error {
	info, err := os.Lstat(link)
	if l.System != nil || err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return nil
	}
	if err := os.Mkdir(scratch, l.mode(0o777)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // It is hidden, and holds no data.
	if err := linkEntries(link, scratch); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := l.system().Sync([]string{scratch}); err != nil {
		return err
	}
	return linkError("exchange", scratch, link, exchange(scratch, link))
}

// linkEntries gives a folder a symbolic link to each entry of another.
func linkEntries(from, to string) error {
	from, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := os.Symlink(Join(from, entry.Name()), Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
