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
	bitmapMagic = 1681511377
	z85Digits   = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
)

var errBadDeletions = errors.New("its deletion vector is damaged")

// deletionVector says where to find the numbers of a file's deleted rows.
type deletionVector struct {
	Storage     string `json:"storageType"` // i: in Place itself; u: in the file that a UUID names; p: at a path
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
	if len(data) < 12 || binary.LittleEndian.Uint32(data) != bitmapMagic || binary.LittleEndian.Uint64(data[4:]) > uint64(len(data)) {
		return nil, errBadDeletions
	}
	rows := roaring64.New()
	if _, err := rows.ReadFrom(bytes.NewReader(data[4:])); err != nil || rows.GetCardinality() != uint64(v.Cardinality) {
		return nil, errBadDeletions
	}
	return rows, nil
}

func (v *deletionVector) fetch(ctx context.Context, l *tableLog) (data []byte, err error) {
	store, path := l.store, ""
	switch prefix := len(v.Place) - 20; {
	case v.Storage == "i":
		data = decodeZ85(v.Place)
		if v.Size < 0 || len(data) < int(v.Size) {
			return nil, errBadDeletions
		}
		return data[:v.Size], nil
	case v.Storage == "p":
		store, path, err = l.locate(ctx, l.root, v.Place)
	case v.Storage == "u" && prefix >= 0:
		var id uuid.UUID
		copy(id[:], decodeZ85(v.Place[prefix:]))
		path = storage.Join(storage.Join(l.root, v.Place[:prefix]), "deletion_vector_"+id.String()+".bin")
	default:
		err = errBadDeletions
	}
	if err != nil {
		return nil, err
	}
	file, err := store.Open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("its deletion vector cannot be opened: %w", err)
	}
	// After the file's one byte of version, each vector lies between its size and its checksum.
	data, err = io.ReadAll(io.NewSectionReader(file, max(v.offset(), 1)+4, int64(max(v.Size, 0))+4))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if v.Size < 0 || len(data) != int(v.Size)+4 || crc32.ChecksumIEEE(data[:v.Size]) != binary.BigEndian.Uint32(data[v.Size:]) {
		return nil, errBadDeletions
	}
	return data[:v.Size], nil
}

// decodeZ85 returns nil if the text is not valid. Five digits make four bytes. Java's writers fill the last
// group up with zeros; Rust's put a # in front of it for each byte that it lacks, which no whole group can begin with.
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

// liveRowReader reads the rows of a file that are not deleted.
type liveRowReader struct {
	*parquet.Reader
	task    *table.Task
	deleted roaring64.IntPeekable64
	kept    []int32 // of the batch; nil if all are
	room    []int32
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
		r.room = r.room[:0]
		for row := 0; row < n; row++ {
			gap := n
			if r.deleted.HasNext() && r.deleted.PeekNext() < first+uint64(n) {
				gap = int(r.deleted.Next() - first)
			}
			for ; row < gap; row++ {
				r.room = append(r.room, int32(row))
			}
		}
		r.kept = r.room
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
