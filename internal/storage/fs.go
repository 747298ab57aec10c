package storage

import (
	"context"
	"io"
	"io/fs"
	"time"

	"vonk/internal/lists"
)

// FS returns a folder of a store as a file system. Its files can seek and be read at any offset.
func FS(ctx context.Context, store Store, folder string) fs.FS { return storeFS{ctx, store, folder} }

type storeFS struct {
	ctx    context.Context
	store  Store
	folder string
}

func (s storeFS) path(name string) string {
	if name == "." {
		return s.folder
	}
	return Join(s.folder, name)
}

func (s storeFS) Open(name string) (fs.File, error) {
	file, err := s.store.Open(s.ctx, s.path(name))
	if err != nil {
		return nil, err
	}
	return fsFile{io.NewSectionReader(file, 0, file.Entry().Size), file}, nil
}

func (s storeFS) Stat(name string) (fs.FileInfo, error) {
	entry, err := s.store.Stat(s.ctx, s.path(name))
	return fileInfo{entry}, err
}

func (s storeFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := s.store.List(s.ctx, s.path(name), "")
	return lists.Map(entries, func(entry Entry) fs.DirEntry { return fs.FileInfoToDirEntry(fileInfo{entry}) }), err
}

type fsFile struct {
	*io.SectionReader
	file File
}

func (f fsFile) Stat() (fs.FileInfo, error) { return fileInfo{f.file.Entry()}, nil }
func (f fsFile) Close() error               { return f.file.Close() }

type fileInfo struct{ entry Entry }

func (i fileInfo) Name() string       { return i.entry.Name() }
func (i fileInfo) Size() int64        { return i.entry.Size }
func (i fileInfo) ModTime() time.Time { return i.entry.Modified }
func (i fileInfo) IsDir() bool        { return i.entry.Folder }
func (i fileInfo) Sys() any           { return nil }

func (i fileInfo) Mode() fs.FileMode {
	if i.entry.Folder {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
