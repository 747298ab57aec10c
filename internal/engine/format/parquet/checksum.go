package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// VerifyChecksums is Parquet's own setting. Spark leaves it off, and relies on the .crc files of a local disk.
// Here it is on unless the user turns it off, and then no checksum of any kind is verified.
const VerifyChecksums = "parquet.page.verify-checksum.enabled"

// The format has checksums only for the bodies of pages, although a flipped bit in a header, the statistics
// or the schema changes rows too. So our files have more, all CRC-32, which other readers skip:
//
//   - Under keyChecksum, the footer has its own length and the checksum of all its other bytes. The length tells
//     a corrupt footer from one that another tool has rewritten and left the key in.
//   - After each column index comes the checksum of it and of its offset index.
//   - After each offset index come the checksums of the chunk's page headers, the dictionary's first.
const (
	keyChecksum   = "vonk.footer.checksum"
	blankChecksum = "00000000:00000000"
	checksumSize  = 4
)

func checksumError(what string) error {
	return fmt.Errorf("%s does not match its checksum, so it is corrupt; to read it anyway, set the option %s to false",
		what, VerifyChecksums)
}

// checksumOf returns the value of keyChecksum for a footer in which that value lies at the given place.
func checksumOf(footer []byte, value extent) string {
	sum := crc32.ChecksumIEEE(footer[:value.start])
	sum = crc32.Update(sum, crc32.IEEETable, footer[value.end():])
	return fmt.Sprintf("%08x:%08x", len(footer), sum)
}

// encodeWithChecksum returns the bytes of a footer that has keyChecksum.
func (f *footer) encodeWithChecksum() []byte {
	f.values[keyChecksum] = blankChecksum
	data := f.encode()
	// The key sorts last, so that no text of the user's comes after it.
	value := extent{start: int64(bytes.LastIndex(data, []byte(blankChecksum))), size: int64(len(blankChecksum))}
	copy(data[value.start:], checksumOf(data, value))
	return data
}

// verifyFooter reports whether a footer is one of ours as we wrote it, and fails if it is ours but corrupt.
// It searches the bytes, since corruption can lead a parser past the key.
func verifyFooter(data []byte) (verified bool, _ error) {
	// Thrift puts the field's type and the value's length between the key and the value.
	_, rest, found := bytes.Cut(data, append([]byte(keyChecksum), 1<<4|tBinary, byte(len(blankChecksum))))
	if !found || len(rest) < len(blankChecksum) {
		return false, nil
	}
	stated := string(rest[:len(blankChecksum)])
	rest = rest[len(blankChecksum):]
	if !strings.HasPrefix(stated, fmt.Sprintf("%08x:", len(data))) || !bytes.Contains(rest, []byte(writerName)) {
		return false, nil
	}
	value := extent{start: int64(len(data) - len(rest) - len(stated)), size: int64(len(stated))}
	if stated != checksumOf(data, value) {
		return false, checksumError("its footer")
	}
	return true, nil
}

func indexChecksum(offsets, bounds []byte) []byte {
	sum := crc32.Update(crc32.ChecksumIEEE(offsets), crc32.IEEETable, bounds)
	return binary.LittleEndian.AppendUint32(nil, sum)
}

// fetchPageIndex returns a chunk's offset index and column index, verified if the file allows that.
func (f *file) fetchPageIndex(c *chunk) (offsets, bounds []byte, err error) {
	var b buffer
	defer f.release(&b)
	if offsets, err = f.fetch(&b, c.offsetIndex.start, int(c.offsetIndex.size)); err != nil {
		return nil, nil, err
	}
	offsets = slices.Clone(offsets)

	wanted := c.columnIndex
	if f.verified {
		wanted.size += checksumSize
	}
	if bounds, err = f.fetch(&b, wanted.start, int(wanted.size)); err != nil {
		return nil, nil, err
	}

	sum := bounds[c.columnIndex.size:]
	bounds = slices.Clone(bounds[:c.columnIndex.size])
	if f.verified && !bytes.Equal(sum, indexChecksum(offsets, bounds)) {
		return nil, nil, checksumError("its page index")
	}
	return offsets, bounds, nil
}

// headerSumsSize returns how many bytes follow a chunk's offset index, or somewhat more.
func (f *file) headerSumsSize(c *chunk) int64 {
	if !f.verified {
		return 0
	}
	// A page takes more bytes in the index than its checksum does, and the footer follows at the latest.
	return min(c.offsetIndex.size+checksumSize, f.size-c.offsetIndex.end())
}

// verifyHeader checks the bytes of a chunk's next page header, if their checksum is known.
func (c *column) verifyHeader(header []byte) error {
	if c.headerSums == nil {
		return nil
	}
	if len(c.headerSums) < checksumSize || crc32.ChecksumIEEE(header) != binary.LittleEndian.Uint32(c.headerSums) {
		return checksumError("the header of a page")
	}
	c.headerSums = c.headerSums[checksumSize:]
	return nil
}

// verifyBody checks the body of a page, unless the .crc file has covered it.
func (f *file) verifyBody(p *page, body []byte) error {
	if f.verifies && !f.checked && p.hasCRC && crc32.ChecksumIEEE(body) != p.crc {
		return checksumError("a page")
	}
	return nil
}
