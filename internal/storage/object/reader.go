package object

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"

	"golang.org/x/sync/errgroup"

	"vonk/internal/panics"
	"vonk/internal/storage"
)

const (
	// rangeSize is the most that one request reads. One connection is slower than the network, so a longer read uses several.
	rangeSize = 8 << 20
	// A request's latency costs about as much time as transferring minWindow bytes, so none asks for fewer.
	minWindow = 1 << 20
)

// reader reads ranges of one version of an object.
type reader struct {
	ctx    context.Context
	store  *store
	object Object

	mu          sync.Mutex
	window      []byte // what the last short read fetched
	windowStart int64
}

// Open implements storage.Store. Reads fail if the object is replaced meanwhile.
func (s *store) Open(ctx context.Context, path string) (storage.File, error) {
	o, err := s.bucket.Head(ctx, s.key(path))
	if err != nil {
		return nil, pathError("open", path, err)
	}
	return &reader{ctx: ctx, store: s, object: o}, nil
}

func (r *reader) Entry() storage.Entry { return r.store.entry(r.object) }
func (r *reader) Close() error         { return nil }

func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, pathError("read", r.Entry().Path, fs.ErrInvalid)
	}
	remaining := max(r.object.Size-offset, 0)
	wanted := p[:min(int64(len(p)), remaining)]
	read := r.fetch
	if len(wanted) > 0 && len(wanted) < minWindow {
		read = r.readShort
	}

	switch err := read(wanted, offset); {
	case errors.Is(err, storage.ErrChanged):
		return 0, pathError("read", r.Entry().Path, storage.ErrChanged)
	case err != nil:
		return 0, pathError("read", r.Entry().Path, err)
	case len(wanted) < len(p):
		return len(wanted), io.EOF
	}
	return len(p), nil
}

// readShort reads through a window, which doubles while reads follow one another. Near the end of the object it reaches back
// instead, since a footer is read from its end. In an object of 100 MiB:
//
//	read at         window
//	0               0 to 1 MiB
//	1 MiB           1 to 3 MiB      it follows the last window, so it is twice as large
//	50 MiB          50 to 51 MiB    it does not
//	the last bytes  99 to 100 MiB   the rest of the footer is likely to be in it
func (r *reader) readShort(p []byte, offset int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()

	windowEnd := r.windowStart + int64(len(r.window))
	if offset < r.windowStart || offset+int64(len(p)) > windowEnd {
		size := int64(minWindow)
		if isSequential := offset >= r.windowStart && offset <= windowEnd; isSequential {
			size = min(max(size, 2*int64(len(r.window))), rangeSize)
		}
		start := max(min(offset, r.object.Size-minWindow), 0)
		window := make([]byte, min(size, r.object.Size-start))
		if err := r.fetch(window, start); err != nil {
			return err
		}
		r.window, r.windowStart = window, start
	}
	copy(p, r.window[offset-r.windowStart:])
	return nil
}

func (r *reader) fetch(p []byte, offset int64) error {
	ranges, ctx := errgroup.WithContext(r.ctx)
	ranges.SetLimit(parallelism)
	for start := 0; start < len(p); start += rangeSize {
		ranges.Go(func() (err error) {
			defer panics.Recover(&err)
			end := min(start+rangeSize, len(p))
			return r.store.bucket.Read(ctx, r.object, p[start:end], offset+int64(start))
		})
	}
	return ranges.Wait()
}
