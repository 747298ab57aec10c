package eventlog

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"vonk/internal/panics"
	"vonk/internal/storage"
)

// folder is where a Writer keeps its files: on this machine, or in an object store.
type folder interface {
	// create makes a file, and the folder of a rolling log if needed.
	create(path string) (file, error)
	remove(path string) error
}

// file is one that is being written.
type file interface {
	// append adds all of data or, with an error, none of it.
	append(data []byte) error
	// moveTo makes all that was appended appear at a path, which may be the current one. Appending may continue.
	moveTo(path string) error
	close() error
}

func openFolder(store storage.Store, dir string, warn func(error)) (folder, error) {
	if !filepath.IsAbs(dir) {
		return bucket{store, warn}, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	// The setgid bit is how a folder says that what is made in it belongs to its group, such as a history server's.
	if info.Mode()&fs.ModeSetgid != 0 {
		return localFolder{fileMode: 0o660, folderMode: 0o770 | fs.ModeSetgid}, nil
	}
	return localFolder{fileMode: 0o600, folderMode: 0o700}, nil
}

type localFolder struct{ fileMode, folderMode fs.FileMode }

func (l localFolder) create(path string) (file, error) {
	// Chmod undoes the umask. A file system without permissions refuses it, and one without locks refuses Flock.
	if os.Mkdir(filepath.Dir(path), l.folderMode) == nil {
		_ = os.Chmod(filepath.Dir(path), l.folderMode)
	}
	handle, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, l.fileMode)
	if err != nil {
		return nil, err
	}
	_ = handle.Chmod(l.fileMode)
	_ = syscall.Flock(int(handle.Fd()), syscall.LOCK_EX) // It tells others that the application is alive: see Log.IsAbandoned.
	return &localFile{handle: handle, path: path}, nil
}

func (localFolder) remove(path string) error { return os.RemoveAll(path) }

type localFile struct {
	handle *os.File
	path   string
	size   atomic.Int64
}

func (f *localFile) append(data []byte) error {
	if _, err := f.handle.WriteAt(data, f.size.Load()); err != nil {
		return errors.Join(err, f.handle.Truncate(f.size.Load())) // A full disk may have taken a part of it.
	}
	f.size.Add(int64(len(data)))
	return nil
}

func (f *localFile) moveTo(path string) error {
	if err := os.Rename(f.path, path); err != nil {
		return err
	}
	f.path = path
	return nil
}

func (f *localFile) close() error { return f.handle.Close() }

// bucket is a folder in an object store, where a file cannot grow. So each is kept on this machine, and uploaded
// periodically. A cancelled run has a log too, so no context of the application's applies.
type bucket struct {
	store storage.Store
	warn  func(error)
}

// The pause between two uploads grows with the file, so that on average they send no more than uploadRate.
const (
	firstUpload = time.Second
	minPause    = 5 * time.Second
	uploadRate  = 100 << 10 // bytes a second
)

func (b bucket) create(path string) (file, error) {
	spool, err := os.CreateTemp("", "vonk-log-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(spool.Name()); err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	f := &remoteFile{bucket: b, spool: localFile{handle: spool}, path: path, closing: make(chan struct{})}
	f.uploader.Go(func() {
		defer panics.Log()
		f.keepUploading()
	})
	return f, nil
}

func (b bucket) remove(path string) error { return b.store.Delete(context.Background(), path) }

type remoteFile struct {
	bucket
	spool    localFile
	closing  chan struct{}
	uploader sync.WaitGroup

	mu       sync.Mutex // held during an upload, which append does not wait for
	path     string
	exists   bool
	uploaded int64
}

func (f *remoteFile) append(data []byte) error { return f.spool.append(data) }

func (f *remoteFile) keepUploading() {
	for pause := firstUpload; ; {
		select {
		case <-f.closing:
			return
		case <-time.After(pause):
		}
		if err := f.uploadInPlace(); err != nil {
			f.warn(err)
		}
		pause = max(minPause, time.Duration(f.spool.size.Load()/uploadRate)*time.Second)
	}
}

func (f *remoteFile) uploadInPlace() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.upload(f.path)
}

func (f *remoteFile) moveTo(path string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.upload(path)
}

// upload sends the file to a path, and deletes it from the one before. The caller holds the lock.
func (f *remoteFile) upload(path string) error {
	size := f.spool.size.Load()
	if f.exists && path == f.path && size == f.uploaded {
		return nil
	}
	out, err := f.store.Create(context.Background(), path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.NewSectionReader(f.spool.handle, 0, size))
	if err = errors.Join(err, out.Close()); err != nil {
		return err
	}
	if f.exists && path != f.path {
		if err := f.remove(f.path); err != nil {
			f.warn(err)
		}
	}
	f.path = path
	f.exists = true
	f.uploaded = size
	return nil
}

func (f *remoteFile) close() error {
	close(f.closing)
	f.uploader.Wait()
	return f.spool.close()
}
