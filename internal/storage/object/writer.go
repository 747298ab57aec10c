package object

import (
	"context"
	"io"
	"io/fs"

	"golang.org/x/sync/errgroup"

	"vonk/internal/panics"
)

// partsPerDoubling is how many parts are sent before their size doubles. S3 takes at most 10,000 for an object.
const partsPerDoubling = 1000

// writer sends a small file in one request, and a large one in parts, each while the next is being filled.
type writer struct {
	ctx   context.Context
	store *store
	path  string

	filling, inFlight []byte // two buffers that take turns
	parts             int
	upload            Upload
	sending           errgroup.Group // keeps its first error
	closed            bool
}

// Create implements storage.Store. Nothing appears before Close.
func (s *store) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	return &writer{ctx: ctx, store: s, path: path}, nil
}

func (w *writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		partSize := w.store.partSize << (w.parts / partsPerDoubling)
		if len(w.filling) == partSize {
			if err := w.sendPart(false); err != nil {
				return len(p) - len(rest), pathError("write", w.path, err)
			}
			continue
		}
		n := min(partSize-len(w.filling), len(rest))
		w.filling = append(w.filling, rest[:n]...)
		rest = rest[n:]
	}
	return len(p), nil
}

// sendPart waits for the part before, and starts sending the one that has been filled.
func (w *writer) sendPart(last bool) error {
	if err := w.sending.Wait(); err != nil {
		return err
	}
	part := w.filling
	w.filling = w.inFlight[:0]
	w.inFlight = part
	w.parts++

	w.sending.Go(func() (err error) {
		defer panics.Recover(&err)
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

	err := w.sendPart(true)
	if err == nil {
		err = w.sending.Wait()
	}
	if err != nil && w.upload != nil {
		w.upload.Abort(context.WithoutCancel(w.ctx))
	}
	return pathError("write", w.path, err)
}
