package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"vonk/internal/engine/sparkerr"
)

// codec compresses pages. The numbers are those of parquet.thrift.
type codec int

const (
	uncompressed codec = iota
	snappyCodec
	gzipCodec
	lzoCodec
	brotliCodec
	hadoopLZ4
	zstdCodec
	rawLZ4
)

var (
	codecNames      = []string{"uncompressed", "snappy", "gzip", "lzo", "brotli", "lz4", "zstd", "lz4_raw"}
	codecExtensions = []string{"", ".snappy", ".gz", ".lzo", ".br", ".lz4hadoop", ".zstd", ".lz4raw"}

	errPageSize = errors.New("a page does not have the size that its header states")
)

func errLZO() error { return sparkerr.Unsupported("Parquet files compressed with LZO") }

func parseCodec(name string) (codec, error) {
	if strings.EqualFold(name, "none") {
		return uncompressed, nil
	}
	if i := slices.Index(codecNames, strings.ToLower(name)); i >= 0 {
		return codec(i), nil
	}
	return 0, fmt.Errorf("it must be one of none, %s", strings.Join(codecNames, ", "))
}

const (
	// brotliLevel is nearly the fastest; the higher ones are many times slower than the other codecs.
	brotliLevel = 1
	// hadoopBlockSize fits, even if it does not compress, the buffer of 256 KiB that Hadoop reads a block into.
	hadoopBlockSize = 128 << 10
)

// The constructors of zstd fail only on bad options.
var (
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
		return decoder
	})
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
		return encoder
	})
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
)

// decompress fills dst exactly. It may use dst's spare capacity.
func (c codec) decompress(dst, src []byte) (err error) {
	if len(dst) == 0 {
		return nil
	}
	var out []byte
	n := 0
	switch c {
	case snappyCodec:
		if n, err = s2.DecodedLen(src); n == len(dst) && !decodeSnappy(dst, src) {
			err = errors.New("it is corrupt")
		}
	case zstdCodec:
		out, err = zstdDecoder().DecodeAll(src, dst[:0])
		n = len(out)
	case gzipCodec:
		r := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(r)
		if err = r.Reset(bytes.NewReader(src)); err == nil {
			n, err = io.ReadFull(r, dst)
		}
	case brotliCodec:
		n, err = io.ReadFull(brotli.NewReader(bytes.NewReader(src)), dst)
	case hadoopLZ4, rawLZ4:
		// Old releases of Arrow wrote bare blocks under the number of Hadoop's framing.
		if c == hadoopLZ4 && decompressHadoop(dst, src) {
			return nil
		}
		n, err = lz4.UncompressBlock(src, dst)
	case lzoCodec:
		return errLZO()
	default:
		return fmt.Errorf("its codec, number %d, is unknown", c)
	}
	if err != nil {
		return fmt.Errorf("a page is not valid %s: %w", codecNames[c], err)
	}
	if n != len(dst) {
		return errPageSize
	}
	return nil
}

func decodeSnappyPortable(dst, src []byte) bool {
	_, err := s2.Decode(dst, src)
	return err == nil
}

// decompressHadoop reads Hadoop's framing: an uncompressed size, and then blocks that each follow their own size.
func decompressHadoop(dst, src []byte) bool {
	for left := 0; len(src) >= 4; {
		size := int(binary.BigEndian.Uint32(src))
		src = src[4:]
		if left <= 0 {
			left = size
			continue
		}
		if size > len(src) {
			return false
		}
		n, err := lz4.UncompressBlock(src[:size], dst)
		if err != nil {
			return false
		}
		dst = dst[n:]
		src = src[size:]
		left -= n
	}
	return len(dst) == 0
}

// compress returns src compressed, in buf's memory if that is large enough.
func (c codec) compress(buf, src []byte) ([]byte, error) {
	switch c {
	case snappyCodec:
		return s2.EncodeSnappy(buf[:cap(buf)], src), nil
	case zstdCodec:
		return zstdEncoder().EncodeAll(src, buf[:0]), nil
	case gzipCodec:
		out := bytes.NewBuffer(buf[:0])
		w := gzipWriters.Get().(*gzip.Writer)
		defer gzipWriters.Put(w)
		w.Reset(out)
		return compressStream(w, out, src)
	case brotliCodec:
		out := bytes.NewBuffer(buf[:0])
		return compressStream(brotli.NewWriterLevel(out, brotliLevel), out, src)
	case rawLZ4:
		return appendLZ4(buf[:0], src)
	case hadoopLZ4:
		return appendHadoopLZ4(buf[:0], src)
	default:
		return append(buf[:0], src...), nil
	}
}

func appendHadoopLZ4(dst, src []byte) (_ []byte, err error) {
	for block := range slices.Chunk(src, hadoopBlockSize) {
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(block)))
		sizeAt := len(dst)
		if dst, err = appendLZ4(append(dst, 0, 0, 0, 0), block); err != nil {
			return nil, err
		}
		binary.BigEndian.PutUint32(dst[sizeAt:], uint32(len(dst)-sizeAt-4))
	}
	return dst, nil
}

func compressStream(w io.WriteCloser, out *bytes.Buffer, src []byte) ([]byte, error) {
	_, err := w.Write(src)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func appendLZ4(dst, src []byte) ([]byte, error) {
	dst = slices.Grow(dst, lz4.CompressBlockBound(len(src)))
	n, err := lz4.CompressBlock(src, dst[len(dst):cap(dst)], nil)
	return dst[:len(dst)+n], err
}
