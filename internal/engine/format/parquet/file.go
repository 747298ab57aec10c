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
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// trailerSize is the footer's length and the magic after it. A file also begins with the magic.
	trailerSize = 8
	minFileSize = trailerSize + 4
	// tailSize is read from a file's end in the hope that it has the footer, or all of a small file.
	tailSize = 64 << 10
	// A read fetches at least this much of a chunk. From a local disk that is little, so that it stays in the cache
	// (BenchmarkRead). From a remote store it is enough to hide the latency of a request.
	localWindow  = 32 << 10
	remoteWindow = 8 << 20
	// parallelReads bounds the requests that one task has open at a remote store.
	parallelReads = 16
)

var errTruncated = errors.New("it is shorter than its metadata says")

// file is an open Parquet file.
type file struct {
	*footer
	*allocator
	handle   storage.File
	size     int64
	isRemote bool
	bytes    *int64 // counts what is read

	verifies   bool   // checksums
	checked    bool   // handle checks each read against the .crc file
	tail       []byte // the end of the file, unless the footer came from the cache
	tailBuffer buffer
}

// open reads a file's footer, or takes it from the cache if the file is read in several splits.
func (f *Format) open(ctx context.Context, from *files.File, buffers *allocator, bytesRead *int64) (*file, error) {
	handle, err := from.Store.Open(ctx, from.Path)
	if err != nil {
		return nil, err
	}
	_, isLocal := from.Store.(storage.Local)
	in := &file{allocator: buffers, handle: handle, size: handle.Entry().Size, isRemote: !isLocal, bytes: bytesRead, verifies: f.verifies}
	if err := in.load(ctx, from, &f.footers); err != nil {
		if corrupt, ok := errors.AsType[footerError](err); ok {
			err = sparkerr.Spark.New(sparkerr.FailedReadFooter,
				"%s cannot be read as Parquet: %w.", files.URI(from.Path), corrupt)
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
		err = f.checkFooterBytes(checked, footerStart)
	}
	if err == nil {
		cache.put(f.handle.Entry(), f.footer)
	}
	return err
}

// checkFooterBytes checks against the .crc file what was read before that was opened.
func (f *file) checkFooterBytes(checked *files.Checked, footerStart int64) error {
	if err := checked.Verify(f.tail, f.tailStart()); err != nil || footerStart >= f.tailStart() {
		return err
	}
	_, err := checked.ReadAt(make([]byte, f.tailStart()-footerStart), footerStart)
	return err
}

func (f *file) tailStart() int64 { return f.size - int64(len(f.tail)) }

// windowSize returns the least that a read of a chunk fetches.
func (f *file) windowSize() int {
	if f.isRemote {
		return remoteWindow
	}
	return localWindow
}

// useCRCFile has all further reads checked against the file's .crc file, if it has one and needs one.
func (f *file) useCRCFile(ctx context.Context, from *files.File) (*files.Checked, error) {
	if !f.verifies || f.verified {
		return nil, nil
	}
	checked, err := from.Check(ctx, f.handle)
	if checked != nil {
		f.handle = checked
		f.checked = true
	}
	return checked, err
}

// wholeBlocks widens a range to the usual blocks of a .crc file, which avoids reading their ends separately.
func (f *file) wholeBlocks(part extent) extent {
	const block = files.ChecksumBlock
	start := part.start / block * block
	end := max(min((part.end()+block-1)/block*block, f.size), part.end())
	return extent{start: start, size: end - start}
}

// footerError is an error in a footer, as opposed to one in fetching it.
type footerError struct{ error }

// readFooter returns where the footer begins.
func (f *file) readFooter() (start int64, err error) {
	tail, err := f.fetch(&f.tailBuffer, max(f.size-tailSize, 0), int(min(f.size, tailSize)))
	if err != nil {
		return 0, err
	}
	f.tail = tail
	switch {
	case bytes.HasSuffix(tail, []byte(encryptedMagic)):
		return 0, sparkerr.Unsupported("encrypted Parquet files, such as %s", files.URI(f.handle.Entry().Path))
	case len(tail) < minFileSize || !bytes.HasSuffix(tail, []byte(magic)):
		return 0, footerError{f.diagnose()}
	}

	size := int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerSize:]))
	if size > f.size-minFileSize {
		return 0, footerError{errTruncated}
	}
	start = f.size - trailerSize - size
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
		return errors.New("it has no footer, so it was truncated or is still being written")
	case bytes.HasPrefix(head, []byte("\x1f\x8b")), bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return errors.New("it is a gzip or zip archive; unpack it first")
	}
	return fmt.Errorf("it begins with %q instead of %q, so it is not a Parquet file", head, magic)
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
	if rest, err := f.buildTree(f.root, elements[1:], 0); err != nil || len(rest) > 0 {
		return nil, cmp.Or(err, errBadMetadata)
	}
	return f, nil
}

// fetch returns a range of the file, for which it may use b.
func (f *file) fetch(b *buffer, start int64, size int) ([]byte, error) {
	if start < 0 || size < 0 || start > f.size-int64(size) {
		return nil, errTruncated
	}
	if at := start - f.tailStart(); at >= 0 {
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
		return nil, errTruncated
	}
	return nil, err
}

func (f *file) close() error {
	f.release(&f.tailBuffer)
	f.tail = nil
	return f.handle.Close()
}
