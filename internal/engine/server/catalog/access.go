package catalog

import (
	"io/fs"
	"os"

	"vonk/internal/storage"
)

// A table's options may hold secrets, so a catalog on a local disk is for its owner alone. A team shares
// one by making its folder writable for their group, and its files then follow the umask.

const (
	groupAccess fs.FileMode = 0o070
	groupWrite  fs.FileMode = 0o020
	otherAccess fs.FileMode = 0o007
	otherWrite  fs.FileMode = 0o002
)

// localMode returns the mode of the catalog's folder, if that is on this machine and exists.
func (c *Catalog) localMode() (fs.FileMode, bool) {
	if _, local := c.store.(storage.Local); !local {
		return 0, false
	}
	info, err := os.Stat(c.root)
	if err != nil {
		return 0, false
	}
	return info.Mode(), true
}

// writer returns the store that creates the catalog's files.
func (c *Catalog) writer() storage.Store {
	local, ok := c.store.(storage.Local)
	if !ok {
		return c.store
	}
	mode, _ := c.localMode()
	local.Private = mode&groupWrite == 0
	return local
}

// restrictAccess closes a catalog of format 1 to those who could only read it.
func (c *Catalog) restrictAccess() {
	mode, exists := c.localMode()
	if !exists || mode&otherWrite != 0 {
		return
	}
	mode &^= otherAccess
	if mode&groupWrite == 0 {
		mode &^= groupAccess
	}
	_ = os.Chmod(c.root, mode) // Only its owner may.
}
