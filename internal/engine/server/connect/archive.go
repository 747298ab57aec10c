package connect

import (
	"archive/tar"
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// maxUnpacked bounds what one archive may become. A packed environment with GPU libraries is under half of it.
const maxUnpacked = 32 << 30

// unpacker writes the entries of an archive below a folder, and nowhere else.
type unpacker struct {
	ctx  context.Context
	root *os.Root
	left int64
}

// unpack replaces the folder target with what a zip or tar archive holds.
func unpack(ctx context.Context, archive *os.File, name, target string) error {
	size, err := archive.Seek(0, io.SeekEnd)
	if err := errors.Join(err, os.RemoveAll(target), os.Mkdir(target, 0o700)); err != nil {
		return err
	}
	root, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	u := &unpacker{ctx, root, maxUnpacked}
	content := io.NewSectionReader(archive, 0, size)
	switch strings.ToLower(filepath.Ext(name)) {
	case ".zip", ".jar":
		err = u.zip(content)
	case ".gz", ".tgz":
		var plain io.Reader
		if plain, err = gzip.NewReader(content); err == nil {
			err = u.tar(plain)
		}
	default:
		err = u.tar(content)
	}
	if err != nil {
		return errors.Join(invalidArtifact(name, "it cannot be unpacked: "+err.Error()), os.RemoveAll(target))
	}
	return nil
}

func (u *unpacker) zip(content *io.SectionReader) error {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return err
	}
	for _, entry := range archive.File {
		data, err := entry.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(u.write(entry.Name, entry.Mode(), data), data.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) tar(content io.Reader) error {
	archive := tar.NewReader(content)
	for {
		entry, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case entry.Typeflag == tar.TypeSymlink:
			err = u.write(entry.Name, fs.ModeSymlink, strings.NewReader(entry.Linkname))
		case entry.Typeflag == tar.TypeLink:
			err = errors.Join(u.root.MkdirAll(filepath.Dir(entry.Name), 0o700), u.root.Link(entry.Linkname, entry.Name))
		case entry.Typeflag == tar.TypeReg, entry.Typeflag == tar.TypeDir:
			err = u.write(entry.Name, entry.FileInfo().Mode(), archive)
		}
		if err != nil {
			return err
		}
	}
}

func (u *unpacker) write(name string, mode fs.FileMode, data io.Reader) error {
	if mode.IsDir() {
		return u.root.MkdirAll(filepath.Clean(name), 0o700)
	}
	if err := errors.Join(u.ctx.Err(), u.root.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
		return err
	}
	if mode&fs.ModeSymlink != 0 {
		link, err := io.ReadAll(io.LimitReader(data, 4096))
		return errors.Join(err, u.root.Symlink(string(link), name))
	}
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode.Perm()|0o600)
	if err != nil {
		return err
	}
	written, err := io.Copy(file, io.LimitReader(data, u.left+1))
	u.left -= written
	if u.left < 0 {
		err = fmt.Errorf("it holds more than %d GiB", maxUnpacked>>30)
	}
	return errors.Join(err, file.Close())
}
