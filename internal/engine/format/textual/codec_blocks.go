package textual

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"
)

// Hadoop frames snappy and lz4 in blocks. A block is its uncompressed length, and then chunks that each begin with their
// compressed length.
const (
	// blockSize is small enough for the buffer of Hadoop's reader.
	blockSize = 128 << 10
	// maxBlockSize bounds what a corrupt length can make the reader allocate.
	maxBlockSize = 256 << 20
)

var errBlock = errors.New("it is corrupt, or not in Hadoop's block format")

// blockEncoder compresses a chunk into dst, which has room for the worst case. blockDecoder returns the size of what it decompresses.
type (
	blockEncoder func(dst, src []byte) []byte
	blockDecoder func(dst, src []byte) (int, error)
)

func blockCodec(name string, encode blockEncoder, decode blockDecoder) *codec {
	return &codec{
		name:          name,
		suffix:        "." + name,
		lacksChecksum: true,
		decompress:    func(r io.Reader) (io.Reader, error) { return &blockReader{in: bufio.NewReader(r), decode: decode}, nil },
		compress:      func(w io.Writer) (io.WriteCloser, error) { return &blockWriter{out: w, encode: encode}, nil },
	}
}

func decodeSnappy(dst, src []byte) (int, error) {
	if n, err := snappy.DecodedLen(src); err != nil || n > len(dst) {
		return 0, errBlock
	}
	out, err := snappy.Decode(dst, src)
	return len(out), err
}

func encodeLZ4(dst, src []byte) []byte {
	n, _ := lz4.CompressBlock(src, dst, nil) // It fails only if dst is too small.
	return dst[:n]
}

func decodeLZ4(dst, src []byte) (int, error) { return lz4.UncompressBlock(src, dst) }

type blockReader struct {
	in     io.Reader
	decode blockDecoder
	chunk  []byte // compressed
	block  []byte
	unread []byte // the end of block
}

func (r *blockReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if err := r.readBlock(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *blockReader) readBlock() (err error) {
	if r.block, err = r.readLength(r.block); err != nil {
		return err
	}
	for done := 0; done < len(r.block); {
		n, err := r.readChunk(r.block[done:])
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		if err != nil {
			return err
		}
		done += n
	}
	r.unread = r.block
	return nil
}

func (r *blockReader) readChunk(dst []byte) (n int, err error) {
	if r.chunk, err = r.readLength(r.chunk); err != nil {
		return 0, err
	}
	if _, err := io.ReadFull(r.in, r.chunk); err != nil {
		return 0, err
	}
	return r.decode(dst, r.chunk)
}

// readLength reads a length, and returns buf with that length.
func (r *blockReader) readLength(buf []byte) ([]byte, error) {
	var size uint32
	if err := binary.Read(r.in, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > maxBlockSize {
		return nil, errBlock
	}
	return slices.Grow(buf[:0], int(size))[:size], nil
}

// blockWriter writes blocks of one chunk each.
type blockWriter struct {
	out    io.Writer
	encode blockEncoder
	buf    []byte
}

func (w *blockWriter) Write(p []byte) (int, error) {
	const headerSize = 8
	for block := range slices.Chunk(p, blockSize) {
		worstCase := 2*len(block) + 64 // more than either codec needs
		w.buf = slices.Grow(w.buf[:0], worstCase)[:worstCase]
		chunk := w.encode(w.buf[headerSize:], block)
		binary.BigEndian.PutUint32(w.buf, uint32(len(block)))
		binary.BigEndian.PutUint32(w.buf[4:], uint32(len(chunk)))
		if _, err := w.out.Write(w.buf[:headerSize+len(chunk)]); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (w *blockWriter) Close() error { return nil }
