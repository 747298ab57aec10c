package eventlog

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	zstdMagic     = "\x28\xb5\x2f\xfd"
	gzipMagic     = "\x1f\x8b"
	lz4Magic      = "LZ4Block"
	lz4FrameMagic = "\x04\x22\x4d\x18"
	snappyMagic   = "\x82SNAPPY\x00"
	lzfMagic      = "ZV"
	zipMagic      = "PK\x03\x04"

	maxBlock      = 32 << 20  // the largest that lz4-java writes
	maxZstdWindow = 128 << 20 // that of zstd --long
	sniffSize     = 64 << 10  // the first event of a log begins within this
)

var errCorrupt = errors.New("corrupt compressed block")

func startsWith(in *bufio.Reader, magic string) bool {
	head, _ := in.Peek(len(magic)) // a short input matches nothing, and its error comes again with the next read
	return string(head) == magic
}

// text is the UTF-8 content of one part.
type text struct {
	*bufio.Reader
	// plain says that the part is stored as it is read, so that an offset in one is an offset in the other.
	plain   bool
	closers []func()
}

func (t *text) close() {
	for _, release := range t.closers {
		release()
	}
}

// openText undoes Spark's codec and, around it, the gzip that people add to send a log.
func openText(stored io.Reader) *text {
	t := &text{Reader: bufio.NewReaderSize(stored, sniffSize), plain: true}
	for range 2 {
		if inner := t.decompressor(); inner != nil {
			t.Reader = bufio.NewReaderSize(&stickyError{from: inner}, sniffSize)
			t.plain = false
		}
	}
	if startsWith(t.Reader, "\xef\xbb\xbf") || startsWith(t.Reader, "\xff\xfe") || startsWith(t.Reader, "\xfe\xff") {
		decoded := transform.NewReader(t.Reader, unicode.BOMOverride(transform.Nop))
		t.Reader = bufio.NewReaderSize(decoded, sniffSize)
		t.plain = false
	}
	return t
}

func (t *text) decompressor() io.Reader {
	in := t.Reader
	switch {
	case startsWith(in, zstdMagic):
		r, err := zstd.NewReader(in,
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderLowmem(false))
		if err != nil {
			return &stickyError{err: err}
		}
		t.closers = append(t.closers, r.Close)
		return r
	case startsWith(in, gzipMagic):
		r, err := gzip.NewReader(in)
		if err != nil {
			return &stickyError{err: err}
		}
		return r
	case startsWith(in, lz4FrameMagic):
		return lz4.NewReader(in)
	case startsWith(in, lz4Magic):
		return &blockReader{in: in, next: (*blockReader).lz4}
	case startsWith(in, snappyMagic):
		return &blockReader{in: in, next: (*blockReader).snappy}
	case startsWith(in, lzfMagic+"\x00"), startsWith(in, lzfMagic+"\x01"):
		return &blockReader{in: in, next: (*blockReader).lzf}
	}
	return nil
}

// holdsEvents reports whether the start of the text looks like a log, so that other files are rejected unread.
func (t *text) holdsEvents() bool {
	head, _ := t.Peek(sniffSize)
	return bytes.Contains(head, []byte(`"Event"`))
}

// stickyError repeats a reader's first error, which a Peek would otherwise swallow.
type stickyError struct {
	from io.Reader
	err  error
}

func (s *stickyError) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.from.Read(p)
	}
	return n, s.err
}

// blockReader reads the framings of Spark's Java codecs, none of which is the standard one.
type blockReader struct {
	in             *bufio.Reader
	next           func(*blockReader) ([]byte, error)
	stored, buffer []byte
	unread         []byte
}

func (r *blockReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if _, err := r.in.Peek(1); err != nil {
			return 0, err
		}
		block, err := r.next(r)
		if err != nil {
			return 0, err
		}
		r.unread = block
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// take returns the next n stored bytes, which are valid until the next call.
func (r *blockReader) take(n int) ([]byte, error) {
	if n < 0 || n > maxBlock {
		return nil, errCorrupt
	}
	r.stored = resize(r.stored, n)
	_, err := io.ReadFull(r.in, r.stored)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return r.stored, err
}

func resize(buffer []byte, n int) []byte {
	if cap(buffer) < n {
		return make([]byte, n)
	}
	return buffer[:n]
}

func (r *blockReader) lz4() ([]byte, error) {
	const storedAsIs = 0x10
	header, err := r.take(len(lz4Magic) + 1 + 4 + 4 + 4) // the method, the stored size, the size and a checksum
	if err != nil {
		return nil, err
	}
	method := header[8] & 0xf0
	storedSize := int(binary.LittleEndian.Uint32(header[9:]))
	size := int(binary.LittleEndian.Uint32(header[13:]))
	if string(header[:8]) != lz4Magic || size > maxBlock {
		return nil, errCorrupt
	}
	block, err := r.take(storedSize)
	if err != nil || method == storedAsIs {
		return block, err
	}
	r.buffer = resize(r.buffer, size)
	if n, err := lz4.UncompressBlock(block, r.buffer); err != nil || n != size {
		return nil, errCorrupt
	}
	return r.buffer, nil
}

func (r *blockReader) snappy() ([]byte, error) {
	if startsWith(r.in, snappyMagic[:4]) {
		_, err := r.take(len(snappyMagic) + 4 + 4) // two version numbers
		return nil, err
	}
	header, err := r.take(4)
	if err != nil {
		return nil, err
	}
	block, err := r.take(int(binary.BigEndian.Uint32(header)))
	if err != nil {
		return nil, err
	}
	size, err := snappy.DecodedLen(block)
	if err != nil || size > maxBlock {
		return nil, errCorrupt
	}
	r.buffer = resize(r.buffer, size)
	return snappy.Decode(r.buffer, block)
}

func (r *blockReader) lzf() ([]byte, error) {
	header, err := r.take(len(lzfMagic) + 1 + 2) // whether it is compressed, and the stored size
	if err != nil {
		return nil, err
	}
	if string(header[:2]) != lzfMagic || header[2] > 1 {
		return nil, errCorrupt
	}
	storedSize := int(binary.BigEndian.Uint16(header[3:]))
	if header[2] == 0 {
		return r.take(storedSize)
	}
	block, err := r.take(2 + storedSize)
	if err != nil {
		return nil, err
	}
	size := int(binary.BigEndian.Uint16(block))
	r.buffer, err = expandLZF(r.buffer[:0], block[2:], size)
	return r.buffer, err
}

// expandLZF decodes one chunk. A control byte under 32 starts a run of literals; any other holds the length of a
// back-reference in its top three bits, with 7 meaning that a further byte adds to it:
//
//	01 61 62   two literals                         ab
//	40 01      copy 2+2 bytes from 1+1 bytes back   ababab
func expandLZF(out, in []byte, size int) ([]byte, error) {
	for len(in) > 1 && len(out) < size {
		control := int(in[0])
		in = in[1:]
		if control < 32 {
			if control >= len(in) {
				return nil, errCorrupt
			}
			out = append(out, in[:control+1]...)
			in = in[control+1:]
			continue
		}
		length := control >> 5
		if length == 7 {
			length += int(in[0])
			in = in[1:]
		}
		if len(in) == 0 {
			return nil, errCorrupt
		}
		from := len(out) - (control&31)<<8 - int(in[0]) - 1
		if from < 0 {
			return nil, errCorrupt
		}
		in = in[1:]
		for i := range length + 2 { // bytewise, because the source may overlap what is being written
			out = append(out, out[from+i])
		}
	}
	if len(out) != size || len(in) != 0 {
		return nil, errCorrupt
	}
	return out, nil
}
