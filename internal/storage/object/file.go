package object

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"

	"golang.org/x/sync/errgroup"

	"vonk/internal/storage"
)

const (
	// rangeSize is the most that one request reads; a longer read is several at once.
	rangeSize = 8 << 20
	// A request costs about as much time as minWindow bytes do, so none asks for fewer.
	minWindow = 1 << 20
)

type file struct {
	ctx    context.Context
	store  *store
	object Object

	mu     sync.Mutex
	window []byte // what a short read fetched, from start on
	start  int64
}

// Open implements storage.Store. Reads fail if the object is replaced meanwhile.
func (s *store) Open(ctx context.Context, path string) (storage.File, error) {
	o, err := s.bucket.Head(ctx, s.key(path))
	if err != nil {
		return nil, pathError("open", path, err)
	}
	return &file{ctx: ctx, store: s, object: o}, nil
}

func (f *file) Entry() storage.Entry { return f.store.entry(f.object) }
func (f *file) Close() error         { return nil }

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, pathError("read", f.Entry().Path, fs.ErrInvalid)
	}
	wanted := p[:max(min(int64(len(p)), f.object.Size-offset), 0)]
	read := f.fetch
	if len(wanted) > 0 && len(wanted) < minWindow {
		read = f.readShort
	}
	switch err := read(wanted, offset); {
	case errors.Is(err, storage.ErrChanged):
		return 0, pathError("read", f.Entry().Path, storage.ErrChanged)
	case err != nil:
		return 0, pathError("read", f.Entry().Path, err)
	case len(wanted) < len(p):
		return len(wanted), io.EOF
	}
	return len(p), nil
}

// readShort reads through a window, which doubles while reads follow one another. At the end of the
// file it reaches back instead, since a footer is read from its end.
func (f *file) readShort(p []byte, offset int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if end := f.start + int64(len(f.window)); offset < f.start || offset+int64(len(p)) > end {
		size := int64(minWindow)
		if offset >= f.start && offset <= end {
			size = min(max(size, 2*int64(len(f.window))), rangeSize)
		}
		start := max(min(offset, f.object.Size-minWindow), 0)
		window := make([]byte, min(size, f.object.Size-start))
		if err := f.fetch(window, start); err != nil {
			return err
		}
		f.window, f.start = window, start
	}
	copy(p, f.window[offset-f.start:])
	return nil
}

func (f *file) fetch(p []byte, offset int64) error {
	ranges, ctx := errgroup.WithContext(f.ctx)
	ranges.SetLimit(parallelism)
	for at := 0; at < len(p); at += rangeSize {
		ranges.Go(func() error {
			return f.store.bucket.Read(ctx, f.object, p[at:min(at+rangeSize, len(p))], offset+int64(at))
		})
	}
	return ranges.Wait()
}

// writer sends a small file whole, and a large one in parts, each while the next is being filled.
type writer struct {
	ctx   context.Context
	store *store
	path  string

	filling, sent []byte
	parts         int
	upload        Upload
	sending       errgroup.Group // keeps its first error
	closed        bool
}

// Create implements storage.Store. Nothing appears before Close.
func (s *store) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	return &writer{ctx: ctx, store: s, path: path}, nil
}

func (w *writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		// S3 takes 10,000 parts, so they grow.
		room := w.store.partSize<<(w.parts/1000) - len(w.filling)
		if room == 0 {
			if err := w.send(false); err != nil {
				return len(p) - len(rest), pathError("write", w.path, err)
			}
			continue
		}
		room = min(room, len(rest))
		w.filling, rest = append(w.filling, rest[:room]...), rest[room:]
	}
	return len(p), nil
}

func (w *writer) send(last bool) error {
	if err := w.sending.Wait(); err != nil {
		return err
	}
	part := w.filling
	w.filling = w.sent[:0]
	w.sent = part
	w.parts++
	w.sending.Go(func() (err error) {
		if w.upload == nil {
			if w.upload, err = w.store.bucket.StartUpload(w.ctx, w.store.key(w.path)); err != nil {
				return err
			}
		}
		return w.upload.Add(w.ctx, part, last)
	})
	return nil
}

func (w *writer) Close() error {
	if w.closed {
		return pathError("close", w.path, fs.ErrClosed)
	}
	w.closed = true
	if w.parts == 0 {
		_, err := w.store.bucket.Put(w.ctx, w.store.key(w.path), w.filling, Anything)
		return pathError("write", w.path, err)
	}
	err := w.send(true)
	if err == nil {
		err = w.sending.Wait()
	}
	if err != nil && w.upload != nil {
		w.upload.Abort(context.WithoutCancel(w.ctx))
	}
	return pathError("write", w.path, err)
}
