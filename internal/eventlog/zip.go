package eventlog

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
)

// maxBufferedZip bounds a zip that has to be held in memory because its source cannot seek.
const maxBufferedZip = 1 << 30

func (f *finder) zip(name string, size int64) error {
	archive, file, err := openZip(f.fsys, name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	logs, err := logsInZip(archive, size)
	for _, log := range logs {
		log.FS = zipFS{f.fsys, name}
		log.Name = path.Join(name, log.Name)
	}
	f.logs = append(f.logs, logs...)
	return err
}

func findInStreamedZip(stream io.Reader) ([]*Log, error) {
	archive, size, err := bufferZip(stream)
	if err != nil {
		return nil, err
	}
	logs, err := logsInZip(archive, size)
	if err == nil && len(logs) == 0 {
		err = notALog("no file in the zip holds Spark events")
	}
	return logs, err
}

func logsInZip(archive *zip.Reader, size int64) ([]*Log, error) {
	inside := &finder{fsys: archive, sniff: true, inZip: true}
	err := inside.folder(".", 0)
	for _, log := range inside.logs {
		log.zipSize = size
	}
	return inside.logs, err
}

func bufferZip(stream io.Reader) (*zip.Reader, int64, error) {
	data, err := io.ReadAll(io.LimitReader(stream, maxBufferedZip+1))
	if err != nil {
		return nil, 0, err
	}
	if len(data) > maxBufferedZip {
		return nil, 0, fmt.Errorf("%w: a zip over 1 GiB must be a local file", ErrLimit)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	return archive, int64(len(data)), err
}

func openZip(fsys fs.FS, name string) (*zip.Reader, fs.File, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, nil, err
	}
	var archive *zip.Reader
	info, err := file.Stat()
	if at, ok := file.(io.ReaderAt); ok && err == nil {
		archive, err = zip.NewReader(at, info.Size())
	} else {
		archive, _, err = bufferZip(file)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return archive, file, nil
}

// zipFS is the inside of a zip. Each open file holds the archive open, so that a Log has nothing to close.
type zipFS struct {
	outer fs.FS
	name  string
}

func (z zipFS) Open(name string) (fs.File, error) {
	archive, outer, err := openZip(z.outer, z.name)
	if err != nil {
		return nil, err
	}
	inner, err := archive.Open(name)
	if err != nil {
		return nil, errors.Join(err, outer.Close())
	}
	return zipEntry{inner, outer}, nil
}

type zipEntry struct {
	fs.File
	archive io.Closer
}

func (e zipEntry) Close() error { return errors.Join(e.File.Close(), e.archive.Close()) }
