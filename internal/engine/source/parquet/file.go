package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"vonk/internal/engine/source/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

const (
	magic = "PAR1"
	// tailSize is read from a file's end in the hope that it has the footer, or all of a small file.
	tailSize = 64 << 10
	// A read fetches at least this much of a chunk: little where it is cheap, to stay in the cache.
	localWindow, remoteWindow = 32 << 10, 8 << 20
	parallelReads             = 16
)

var errCutOff = errors.New("it is shorter than its metadata says")

// file is an open Parquet file.
type file struct {
	*footer
	*lender
	handle storage.File
	size   int64
	window int
	bytes  *int64 // counts what is read

	checksums  *checksums
	tail       []byte
	tailBuffer buffer
}

// open reads a file's footer, or takes it from the last time if the file is read in several splits.
func (f *Format) open(ctx context.Context, from *files.File, l *lender, bytesRead *int64) (*file, error) {
	handle, err := from.Store.Open(ctx, from.Path)
	if err != nil {
		return nil, err
	}
	entry := handle.Entry()
	in := &file{lender: l, handle: handle, size: entry.Size, window: remoteWindow, bytes: bytesRead, checksums: &f.checksums}
	if _, local := from.Store.(storage.Local); local {
		in.window = localWindow
	}
	if in.footer = f.footers.get(entry); in.footer != nil {
		return in, nil
	}
	if err := in.readFooter(); err != nil {
		if damaged, ok := errors.AsType[footerError](err); ok {
			err = sparkerr.Spark.New("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "%s cannot be read as Parquet: %w.", files.URI(from.Path), damaged.error)
		}
		return nil, errors.Join(err, in.close())
	}
	f.footers.put(entry, in.footer)
	return in, nil
}

// footerError is a fault in a footer, as opposed to one in reaching it.
type footerError struct{ error }

func (f *file) readFooter() error {
	tail, err := f.fetch(&f.tailBuffer, max(f.size-tailSize, 0), int(min(f.size, tailSize)))
	if err != nil {
		return err
	}
	f.tail = tail
	switch {
	case bytes.HasSuffix(tail, []byte("PARE")):
		return sparkerr.Unsupported("encrypted Parquet files, such as %s", files.URI(f.handle.Entry().Path))
	case len(tail) < 12 || !bytes.HasSuffix(tail, []byte(magic)):
		return footerError{f.diagnose()}
	}
	size := int64(binary.LittleEndian.Uint32(tail[len(tail)-8:]))
	if size > f.size-12 {
		return footerError{errCutOff}
	}
	var b buffer
	defer f.release(&b)
	data, err := f.fetch(&b, f.size-8-size, int(size))
	if err != nil {
		return err
	}
	if f.footer, err = parseFooter(slices.Clone(data)); err != nil {
		return footerError{err}
	}
	return nil
}

// diagnose says why a file does not end as Parquet files do.
func (f *file) diagnose() error {
	var b buffer
	defer f.release(&b)
	head, _ := f.fetch(&b, 0, int(min(f.size, 4)))
	switch {
	case f.size == 0:
		return errors.New("it is empty")
	case string(head) == magic:
		return errors.New("it has no footer, so it was cut off or is still being written")
	case bytes.HasPrefix(head, []byte("\x1f\x8b")), bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return errors.New("it is a gzip or zip archive; unpack it first")
	}
	return fmt.Errorf("it begins with %q instead of %q, so it is in another format", head, magic)
}

func parseFooter(data []byte) (*footer, error) {
	f, t := &footer{values: map[string]string{}}, &thriftReader{data: data, kind: tStruct}
	elements := f.read(t)
	if t.err != nil {
		return nil, t.err
	}
	if len(elements) == 0 {
		return nil, errBadMetadata
	}
	f.root = elements[0]
	if _, err := f.adopt(f.root, elements[1:], 0); err != nil {
		return nil, err
	}
	for _, group := range f.groups {
		if len(group.chunks) != len(f.leaves) || group.rows < 0 || group.rows > 0 && slices.ContainsFunc(group.chunks, func(c chunk) bool { return c.values < group.rows && !c.elsewhere }) {
			return nil, errBadMetadata
		}
	}
	return f, nil
}

// fetch returns a range of the file, for which it may use b.
func (f *file) fetch(b *buffer, start int64, size int) ([]byte, error) {
	if start < 0 || size < 0 || start > f.size-int64(size) {
		return nil, errCutOff
	}
	if at := start - (f.size - int64(len(f.tail))); at >= 0 {
		return f.tail[at:][:size], nil
	}
	data, err := f.resize(b, size)
	if err != nil {
		return nil, err
	}
	n, err := f.handle.ReadAt(data, start)
	*f.bytes += int64(n)
	switch {
	case n == size:
		return data, nil
	case errors.Is(err, io.EOF):
		return nil, errCutOff
	}
	return nil, err
}

func (f *file) close() error {
	f.release(&f.tailBuffer)
	f.tail = nil
	return f.handle.Close()
}
