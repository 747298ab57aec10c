package parquet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"vonk/internal/engine/format/files"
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

	verifies   bool // checksums
	checked    bool // handle checks each read against the .crc file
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
	in := &file{lender: l, handle: handle, size: entry.Size, window: remoteWindow, bytes: bytesRead, verifies: f.verifies}
	if _, local := from.Store.(storage.Local); local {
		in.window = localWindow
	}
	if err := in.load(ctx, from, &f.footers); err != nil {
		if damaged, ok := errors.AsType[footerError](err); ok {
			err = sparkerr.Spark.New("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER",
				"%s cannot be read as Parquet: %w.", files.URI(from.Path), damaged)
		}
		return nil, errors.Join(err, in.close())
	}
	return in, nil
}

func (f *file) load(ctx context.Context, from *files.File, cache *footerCache) error {
	f.footer = cache.get(f.handle.Entry())
	if f.footer != nil {
		_, err := f.useCRCFile(ctx, from)
		return err
	}
	footerStart, err := f.readFooter()
	if err != nil {
		return err
	}
	checked, err := f.useCRCFile(ctx, from)
	if checked != nil {
		err = checked.Verify(f.tail, f.size-int64(len(f.tail)))
	}
	if beforeTail := f.size - int64(len(f.tail)) - footerStart; checked != nil && err == nil && beforeTail > 0 {
		_, err = checked.ReadAt(make([]byte, beforeTail), footerStart)
	}
	if err == nil {
		cache.put(f.handle.Entry(), f.footer)
	}
	return err
}

// useCRCFile has all further reads checked against the file's .crc file, if it has one and needs one.
func (f *file) useCRCFile(ctx context.Context, from *files.File) (*files.Checked, error) {
	if !f.verifies || f.verified {
		return nil, nil
	}
	checked, err := from.Check(ctx, f.handle)
	if checked != nil {
		f.handle, f.checked = checked, true
	}
	return checked, err
}

// wholeBlocks widens a range to the usual blocks of a .crc file, which spares reading their ends separately.
func (f *file) wholeBlocks(part extent) extent {
	const block = files.ChecksumBlock
	start := part.start / block * block
	end := max(min((part.end()+block-1)/block*block, f.size), part.end())
	return extent{start, end - start}
}

// footerError is a fault in a footer, as opposed to one in reaching it.
type footerError struct{ error }

// readFooter returns where the footer begins.
func (f *file) readFooter() (start int64, err error) {
	tail, err := f.fetch(&f.tailBuffer, max(f.size-tailSize, 0), int(min(f.size, tailSize)))
	if err != nil {
		return 0, err
	}
	f.tail = tail
	switch {
	case bytes.HasSuffix(tail, []byte("PARE")):
		return 0, sparkerr.Unsupported("encrypted Parquet files, such as %s", files.URI(f.handle.Entry().Path))
	case len(tail) < 12 || !bytes.HasSuffix(tail, []byte(magic)):
		return 0, footerError{f.diagnose()}
	}
	size := int64(binary.LittleEndian.Uint32(tail[len(tail)-8:]))
	if size > f.size-12 {
		return 0, footerError{errCutOff}
	}
	start = f.size - 8 - size
	var b buffer
	defer f.release(&b)
	data, err := f.fetch(&b, start, int(size))
	if err != nil {
		return 0, err
	}
	f.footer, err = parseFooter(slices.Clone(data))
	if err == nil {
		err = f.validate(start)
	}
	if err == nil && f.verifies {
		f.verified, err = verifyFooter(data)
	}
	if err != nil {
		return 0, footerError{err}
	}
	return start, nil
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
	f := &footer{values: map[string]string{}}
	t := &thriftReader{data: data, kind: tStruct}
	elements := f.read(t)
	if t.err != nil {
		return nil, t.err
	}
	if len(elements) == 0 {
		return nil, errBadMetadata
	}
	f.root = elements[0]
	if rest, err := f.adopt(f.root, elements[1:], 0); err != nil || len(rest) > 0 {
		return nil, cmp.Or(err, errBadMetadata)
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
