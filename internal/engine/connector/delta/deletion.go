package delta

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/google/uuid"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/parquet"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

const (
	// A serialized deletion vector has a magic number of 4 bytes, and then a 64-bit roaring bitmap, which begins with a count of 8 bytes.
	bitmapMagic      = 1681511377
	bitmapMagicBytes = 4
	minBitmapBytes   = bitmapMagicBytes + 8

	// A file of vectors has one byte for its version. Then each vector lies between its size and its checksum.
	fileVersionBytes = 1
	sizeBytes        = 4
	checksumBytes    = 4

	z85Digits     = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	z85UUIDLength = 20
)

// The values of deletionVector.Storage.
const (
	storedInline = "i" // Place is the vector itself
	storedByUUID = "u" // Place is a folder in the table, followed by the UUID in the file's name
	storedAtPath = "p" // Place is a path
)

var errBadDeletions = errors.New("its deletion vector is damaged")

// deletionVector says where to find the numbers of a file's deleted rows.
type deletionVector struct {
	Storage     string `json:"storageType"`
	Place       string `json:"pathOrInlineDv"`
	Offset      *int32 `json:"offset,omitempty"`
	Size        int32  `json:"sizeInBytes"`
	Cardinality int64  `json:"cardinality"`
}

func (v *deletionVector) offset() int64 { return int64(orZero(v.Offset)) }

func (v *deletionVector) load(ctx context.Context, l *tableLog) (*roaring64.Bitmap, error) {
	data, err := v.fetch(ctx, l)
	if err != nil {
		return nil, err
	}
	if len(data) < minBitmapBytes || binary.LittleEndian.Uint32(data) != bitmapMagic {
		return nil, errBadDeletions
	}
	bitmap := data[bitmapMagicBytes:]
	if binary.LittleEndian.Uint64(bitmap) > uint64(len(data)) { // The library would allocate for a damaged count.
		return nil, errBadDeletions
	}
	rows := roaring64.New()
	if _, err := rows.ReadFrom(bytes.NewReader(bitmap)); err != nil || rows.GetCardinality() != uint64(v.Cardinality) {
		return nil, errBadDeletions
	}
	return rows, nil
}

// fetch returns the serialized vector.
func (v *deletionVector) fetch(ctx context.Context, l *tableLog) ([]byte, error) {
	if v.Size < 0 {
		return nil, errBadDeletions
	}
	if v.Storage == storedInline {
		data := decodeZ85(v.Place)
		if len(data) < int(v.Size) {
			return nil, errBadDeletions
		}
		return data[:v.Size], nil
	}

	store, path, err := v.locateFile(ctx, l)
	if err != nil {
		return nil, err
	}
	file, err := store.Open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("its deletion vector cannot be opened: %w", err)
	}
	start := max(v.offset(), fileVersionBytes) + sizeBytes
	length := int64(v.Size) + checksumBytes
	data, err := io.ReadAll(io.NewSectionReader(file, start, length))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if int64(len(data)) != length || crc32.ChecksumIEEE(data[:v.Size]) != binary.BigEndian.Uint32(data[v.Size:]) {
		return nil, errBadDeletions
	}
	return data[:v.Size], nil
}

func (v *deletionVector) locateFile(ctx context.Context, l *tableLog) (storage.Store, string, error) {
	if v.Storage == storedAtPath {
		return l.locate(ctx, l.root, v.Place)
	}
	folderLength := len(v.Place) - z85UUIDLength
	if v.Storage != storedByUUID || folderLength < 0 {
		return nil, "", errBadDeletions
	}
	var id uuid.UUID
	copy(id[:], decodeZ85(v.Place[folderLength:]))
	folder := storage.Join(l.root, v.Place[:folderLength])
	return l.store, storage.Join(folder, "deletion_vector_"+id.String()+".bin"), nil
}

// decodeZ85 returns nil if the text is not valid. Five digits make four bytes. Java's writers pad the last group
// with zeros. Rust's put a # in front of it for each missing byte; a complete group cannot begin with that digit.
func decodeZ85(text string) (data []byte) {
	const groupDigits, groupBytes = 5, 4
	if len(text)%groupDigits != 0 {
		return nil
	}
	for ; text != ""; text = text[groupDigits:] {
		digits := text[:groupDigits]
		if len(text) == groupDigits {
			digits = strings.TrimLeft(digits, "#")
		}
		var word uint64
		for i := range len(digits) {
			digit := strings.IndexByte(z85Digits, digits[i])
			if digit < 0 {
				return nil
			}
			word = word*uint64(len(z85Digits)) + uint64(digit)
		}
		size := len(digits) - 1
		if size < 1 || word>>(8*size) != 0 {
			return nil
		}
		data = append(data, binary.BigEndian.AppendUint32(nil, uint32(word))[groupBytes-size:]...)
	}
	return data
}

// liveRowReader reads the rows of a file that are not deleted. The engine sees only those, numbered from 0:
//
//	rows of the file's batch   0 1 2 3 4      deleted: 1, 3
//	kept                       0   2   4      so Column(col, [0, 2]) reads the rows 0 and 4
type liveRowReader struct {
	*parquet.Reader
	task    *table.Task
	deleted roaring64.IntPeekable64
	kept    []int32 // of the batch; nil if all are
	buffer  []int32 // for kept
}

func (r *liveRowReader) Next() (int, error) {
	for {
		n, err := r.Reader.Next()
		if n == 0 {
			return 0, err
		}
		first := uint64(r.Position())
		r.deleted.AdvanceIfNeeded(first)
		r.kept = nil
		if !r.deleted.HasNext() || r.deleted.PeekNext() >= first+uint64(n) {
			return n, nil
		}
		r.buffer = r.buffer[:0]
		for row := 0; row < n; row++ {
			nextDeleted := n
			if r.deleted.HasNext() && r.deleted.PeekNext() < first+uint64(n) {
				nextDeleted = int(r.deleted.Next() - first)
			}
			for ; row < nextDeleted; row++ {
				r.buffer = append(r.buffer, int32(row))
			}
		}
		r.kept = r.buffer
		if len(r.kept) > 0 {
			return len(r.kept), nil
		}
	}
}

func (r *liveRowReader) Column(col int, rows []int32) (*vector.Vector, error) {
	switch {
	case r.kept == nil:
	case rows == nil:
		rows = r.kept
	default:
		rows = vector.Gather(r.task.Arena, r.kept, rows)
	}
	return r.Reader.Column(col, rows)
}
