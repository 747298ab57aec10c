package formats

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"vonk/internal/engine/source/files"
	"vonk/internal/storage"
)

var errInjected = errors.New("no space left on device")

// faulty is the local disk under the scheme faulty://, until it has made some changes. Then one
// change fails or, as after a kill, all do.
type faulty struct {
	storage.Local
	left   *int
	killed bool
}

func local(path string) string { return strings.TrimPrefix(path, "faulty:") }

func (f faulty) Open(ctx context.Context, path string) (storage.File, error) {
	return f.Local.Open(ctx, local(path))
}

func (f faulty) Stat(ctx context.Context, path string) (storage.Entry, error) {
	entry, err := f.Local.Stat(ctx, local(path))
	entry.Path = path
	return entry, err
}

func (f faulty) List(ctx context.Context, folder, prefix string) ([]storage.Entry, error) {
	entries, err := f.Local.List(ctx, local(folder), prefix)
	for i := range entries {
		entries[i].Path = "faulty:" + entries[i].Path
	}
	return entries, err
}

func (f faulty) Claim(ctx context.Context, folder string) (func(), error) {
	return f.Local.Claim(ctx, local(folder))
}

func (f faulty) MakeFolder(ctx context.Context, folder string) error {
	return f.Local.MakeFolder(ctx, local(folder))
}

func (f faulty) change(do func() error) error {
	if *f.left--; *f.left == -1 || *f.left < 0 && f.killed {
		return errInjected
	}
	return do()
}

func (f faulty) Create(ctx context.Context, path string) (w io.WriteCloser, err error) {
	err = f.change(func() (err error) {
		w, err = f.Local.Create(ctx, local(path))
		return err
	})
	return faultyFile{w, f}, err
}

type faultyFile struct {
	io.WriteCloser
	store faulty
}

func (w faultyFile) Write(p []byte) (int, error) {
	n, _ := w.WriteCloser.Write(p[:len(p)/2])
	if err := w.store.change(func() error { return nil }); err != nil {
		return n, err
	}
	rest, err := w.WriteCloser.Write(p[n:])
	return n + rest, err
}

func (f faulty) PutIfAbsent(ctx context.Context, path string, data []byte) error {
	return f.change(func() error { return f.Local.PutIfAbsent(ctx, local(path), data) })
}

func (f faulty) Rename(ctx context.Context, from, to string) error {
	return f.change(func() error { return f.Local.Rename(ctx, local(from), local(to)) })
}

func (f faulty) Delete(ctx context.Context, path string) error {
	return f.change(func() error { return f.Local.Delete(ctx, local(path)) })
}

func (f faulty) Move(ctx context.Context, from, to string) error {
	return f.change(func() error { return f.Local.Move(ctx, local(from), local(to)) })
}

func (f faulty) Swap(ctx context.Context, a, b string) error {
	return f.change(func() error { return f.Local.Swap(ctx, local(a), local(b)) })
}

// Whichever step of a write fails, the next reader finds the old rows or the new, and the next write works.
func TestFailedWritesLoseNothing(t *testing.T) {
	const old = "1a 2b"
	for _, c := range []struct {
		mode    files.Mode
		dynamic string
		want    string
	}{{files.Append, "static", "1a 2b 3a 4c"}, {files.Overwrite, "static", "3a 4c"}, {files.Overwrite, "dynamic", "2b 3a 4c"}} {
		for variant := range 6 {
			format, killed, swaps := []string{"parquet", "parquet", "delta"}[variant/2], variant%2 == 1, variant < 2
			for steps, left := 0, -1; left < 0; steps++ {
				p := place{format: format, path: t.TempDir() + "/t", partitionBy: []string{"part"}}
				fails(t, p.write(files.Append, old), "")
				var store storage.Store = faulty{left: &left, killed: killed}
				if !swaps {
					store = struct{ storage.Store }{store}
				}
				left = steps
				err := writeThrough(store, p.with("partitionOverwriteMode", c.dynamic), c.mode)
				what := fmt.Sprintf("%s %s %s, variant %d, failing at step %d with %v", format, c.dynamic, c.mode, variant, steps, err)
				got, committed := p.read(), err == nil || strings.Contains(err.Error(), "is committed")
				if committed && got != c.want || !committed && got != old {
					t.Fatalf("%s: the table has %q", what, got)
				}
				fails(t, p.write(files.Append, "9z"), "")
				expect(t, p.read(), got+" 9z")
			}
		}
	}
}

func writeThrough(store storage.Store, p place, mode files.Mode) error {
	storage.Register("faulty", func(context.Context, string, map[string]string) (storage.Store, error) { return store, nil })
	p.path = "faulty:" + p.path
	return p.write(mode, "3a 4c")
}
