package textual

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"vonk/internal/engine/sparkerr"
)

// codec is one of Hadoop's, which are known by the end of a file's name.
type codec struct {
	name, suffix  string
	expand        func(io.Reader) (io.Reader, error)
	compress      func(io.Writer) (io.WriteCloser, error)
	lacksChecksum bool // a wrong bit can give other text without an error
}

var codecs = []*codec{
	{name: "gzip", suffix: ".gz", expand: expandGzip,
		compress: func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }},
	{name: "gzip", suffix: ".gzip", expand: expandGzip},
	{name: "deflate", suffix: ".deflate",
		expand:   func(r io.Reader) (io.Reader, error) { return &zlibStreams{in: bufio.NewReader(r)}, nil },
		compress: func(w io.Writer) (io.WriteCloser, error) { return zlib.NewWriter(w), nil }},
	{name: "bzip2", suffix: ".bz2",
		expand:   func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r, nil) },
		compress: func(w io.Writer) (io.WriteCloser, error) { return bzip2.NewWriter(w, nil) }},
	{name: "zstd", suffix: ".zst", expand: expandZstd,
		compress: func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1)) }},
	{name: "zstd", suffix: ".zstd", expand: expandZstd},
	{suffix: ".lzo", expand: refuseLZO},
	{suffix: ".lzo_deflate", expand: refuseLZO},
	blockCodec("snappy", snappy.Encode, func(dst, src []byte) (int, error) {
		if n, err := snappy.DecodedLen(src); err != nil || n > len(dst) {
			return 0, errBlock
		}
		out, err := snappy.Decode(dst, src)
		return len(out), err
	}),
	blockCodec("lz4", func(dst, src []byte) []byte {
		n, _ := lz4.CompressBlock(src, dst, nil) // dst has room for the worst case
		return dst[:n]
	}, func(dst, src []byte) (int, error) { return lz4.UncompressBlock(src, dst) }),
}

// Without concurrency the decoder starts no goroutine, and so needs no Close.
func expandZstd(r io.Reader) (io.Reader, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
}

func refuseLZO(io.Reader) (io.Reader, error) {
	return nil, sparkerr.Unsupported("CSV, JSON and text files compressed with LZO")
}

func expandGzip(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }

// zlibStreams reads one stream after another, as Hadoop does.
type zlibStreams struct {
	in      *bufio.Reader
	current io.Reader
}

func (z *zlibStreams) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil {
		if z.current == nil {
			if _, err := z.in.Peek(1); err != nil {
				return 0, err
			}
			if z.current, err = zlib.NewReader(z.in); err != nil {
				return 0, err
			}
		}
		n, err = z.current.Read(p)
		if errors.Is(err, io.EOF) {
			z.current, err = nil, nil
		}
	}
	return n, err
}

func codecOf(path string) *codec {
	for _, c := range codecs {
		if strings.EqualFold(path[max(len(path)-len(c.suffix), 0):], c.suffix) {
			return c
		}
	}
	return nil
}

func parseCodec(name string) (*codec, error) {
	name = strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(name), "org.apache.hadoop.io.compress."), "codec")
	if name == "none" || name == "uncompressed" {
		return nil, nil
	}
	for _, c := range codecs {
		if c.name == name && c.compress != nil {
			return c, nil
		}
	}
	return nil, sparkerr.IllegalArgument.New("CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION", "There is no codec %q. Use none, bzip2, gzip, deflate, lz4, snappy or zstd.", name)
}

// Hadoop frames snappy and lz4 in blocks: the plain length, and then chunks that each begin with their
// packed length. Its reader's buffer takes a little over blockSize.
const (
	blockSize    = 128 << 10
	maxBlockSize = 256 << 20
)

var errBlock = errors.New("it is not in Hadoop's blocks, or is damaged")

func blockCodec(name string, pack func(dst, src []byte) []byte, unpack func(dst, src []byte) (int, error)) *codec {
	return &codec{name: name, suffix: "." + name, lacksChecksum: true,
		expand:   func(r io.Reader) (io.Reader, error) { return &blockReader{in: bufio.NewReader(r), unpack: unpack}, nil },
		compress: func(w io.Writer) (io.WriteCloser, error) { return &blockWriter{out: w, pack: pack}, nil }}
}

type blockReader struct {
	in                  io.Reader
	unpack              func(dst, src []byte) (int, error)
	packed, plain, left []byte
}

// sized reads a length, and returns buf with that length.
func (r *blockReader) sized(buf []byte) ([]byte, error) {
	var size uint32
	if err := binary.Read(r.in, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > maxBlockSize {
		return nil, errBlock
	}
	return slices.Grow(buf[:0], int(size))[:size], nil
}

func (r *blockReader) Read(p []byte) (n int, err error) {
	for len(r.left) == 0 {
		if r.plain, err = r.sized(r.plain); err != nil {
			return 0, err
		}
		for done := 0; done < len(r.plain); done += n {
			if r.packed, err = r.sized(r.packed); err == nil {
				_, err = io.ReadFull(r.in, r.packed)
			}
			if err == nil {
				n, err = r.unpack(r.plain[done:], r.packed)
			}
			if errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
			if err != nil {
				return 0, err
			}
		}
		r.left = r.plain
	}
	n = copy(p, r.left)
	r.left = r.left[n:]
	return n, nil
}

type blockWriter struct {
	out  io.Writer
	pack func(dst, src []byte) []byte
	buf  []byte
}

func (w *blockWriter) Write(p []byte) (int, error) {
	for block := range slices.Chunk(p, blockSize) {
		w.buf = slices.Grow(w.buf[:0], 2*len(block)+64)[:2*len(block)+64]
		packed := w.pack(w.buf[8:], block)
		binary.BigEndian.PutUint32(w.buf, uint32(len(block)))
		binary.BigEndian.PutUint32(w.buf[4:], uint32(len(packed)))
		if _, err := w.out.Write(w.buf[:8+len(packed)]); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (w *blockWriter) Close() error { return nil }
