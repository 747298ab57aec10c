package storage

import (
	"os"

	"golang.org/x/sys/unix"
)

func exchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }

func renameIfAbsent(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }

func startWriteback(*os.File) {}

// flushDrive empties the cache of a path's drive, which fsync leaves alone here. That is slow, so it is done once for many files.
func flushDrive(path string) error { return syncWith(path, (*os.File).Sync) }
