package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"vonk/internal/engine/data/vector"
)

const (
	// usualHeaderSize is enough for a page header without long statistics.
	usualHeaderSize = 512
	// minHeaderFetch is tried for a header that lies past the stated end of its chunk.
	minHeaderFetch = 32
	// maxHeaderSize is where the reader stops looking for the end of a header. Arrow's reader has the same limit.
	maxHeaderSize = 16 << 20
	// A page up to this size is believed even if the footer says that its whole chunk is smaller. A larger one is then corrupt.
	trustedPageSize = 64 << 20
	// maxIndexWidth is the format's limit on the bits of a dictionary index.
	maxIndexWidth = 32
)

var errShortChunk = errors.New("its pages hold fewer rows than the footer states")

// page is a data page. Its header is read first, and its body only if a value is wanted.
type page struct {
	pageHeader
	start  int64 // of the body
	left   int   // entries not yet passed
	loaded bool

	reps    []int32 // those left
	defs    hybrid
	indexed bool // it has indexes into the dictionary, and not values
	indexes hybrid
	plain   pageValues
}

// nextHeader reads the header of the next page of any kind.
func (c *column) nextHeader() (page, error) {
	// Old writers left the dictionary's header out of a chunk's size.
	end := c.chunk.end()
	if c.dictionary.page.kind == dictionaryPage {
		end += c.dictionary.page.start - c.chunk.start
	}
	header, encoded, err := c.parseHeader(min(end, c.file.size) - c.next)
	if err != nil {
		return page{}, err
	}
	if err := c.verifyHeader(encoded); err != nil {
		return page{}, err
	}

	p := page{pageHeader: header, start: c.next + int64(len(encoded))}
	c.next = p.start + int64(p.size)
	if p.kind == dictionaryPage {
		end += int64(len(encoded))
	}
	if c.next > end {
		return page{}, errors.New("its pages are longer than the footer states")
	}
	return p, nil
}

// parseHeader also returns the bytes of the next header. It cannot know their number beforehand, so it tries again with more.
func (c *column) parseHeader(available int64) (pageHeader, []byte, error) {
	if available <= 0 {
		return pageHeader{}, nil, errShortChunk
	}
	for size := min(usualHeaderSize, max(c.chunk.end()-c.next, minHeaderFetch)); ; size *= 8 {
		data, err := c.view(c.next, int(min(size, available)))
		if err != nil {
			return pageHeader{}, nil, err
		}
		var header pageHeader
		t := thriftReader{data: data, kind: tStruct}
		header.read(&t)
		if errors.Is(t.err, errShortMetadata) && size < min(available, maxHeaderSize) {
			continue
		}
		if t.err != nil || !header.isPlausible() || int64(header.plainSize) > max(c.chunk.plainSize, trustedPageSize) {
			return pageHeader{}, nil, errors.New("the header of a page is corrupt")
		}
		return header, data[:t.at], nil
	}
}

// nextPage moves to the next data page that has entries.
func (c *column) nextPage() error {
	for c.entriesLeft > 0 {
		first := c.next == c.chunk.start
		p, err := c.nextHeader()
		switch {
		case err != nil:
			return err
		case p.kind == dictionaryPage && !first:
			return errors.New("a dictionary comes after other pages")
		case p.kind == dictionaryPage:
			c.dictionary = dictionary{page: p}
		case int64(p.values) > c.entriesLeft:
			return errors.New("its pages hold more values than the footer states")
		case (p.kind == dataPage || p.kind == dataPageV2) && p.values > 0:
			p.left = p.values
			p.indexed = p.encoding == encDictionary || p.encoding == encPlainDictionary
			c.page = p
			c.entriesLeft -= int64(p.values)
			return c.checkPageRows()
		default:
			// Writers disagree on whether the offset index lists such a page.
			c.pageStarts = nil
		}
	}
	return errShortChunk
}

// body returns a page's levels, if it is of version 2, and the rest of it decompressed.
func (c *column) body(p *page, into *buffer) (levels, data []byte, err error) {
	if data, err = c.view(p.start, p.size); err != nil {
		return nil, nil, err
	}
	if err := c.file.verifyBody(p, data); err != nil {
		return nil, nil, err
	}

	levelsSize := p.repSize + p.defSize
	levels, data = data[:levelsSize], data[levelsSize:]
	if c.chunk.codec == uncompressed && p.size != p.plainSize {
		return nil, nil, errPageSize
	}
	if c.chunk.codec == uncompressed || p.uncompressed {
		return levels, data, nil
	}
	plain, err := c.file.resize(into, p.plainSize-len(levels))
	if err != nil {
		return nil, nil, err
	}
	return levels, plain, c.chunk.codec.decompress(plain, data)
}

// load prepares the current page for decoding.
func (c *column) load() error {
	p := &c.page
	if p.loaded {
		return nil
	}
	if p.indexed && c.dictionary.entries == nil {
		if err := c.loadDictionary(); err != nil {
			return err
		}
	}
	levels, data, err := c.body(p, &c.pageBuffer)
	if err != nil {
		return err
	}
	if data, err = c.loadLevels(levels, data); err != nil {
		return err
	}

	p.loaded = true
	switch {
	case !p.indexed:
		p.plain, err = c.decodeValues(p.encoding, data, p.values)
	case len(data) > 0 && data[0] > maxIndexWidth:
		err = fmt.Errorf("a page has dictionary indexes of %d bits", data[0])
	case len(data) > 0:
		p.indexes = hybrid{data: data[1:], width: int(data[0])}
	}
	return err
}

// loadLevels takes the two results of body, and returns the page's values. It decodes the repetition levels at once,
// since only they say where rows end.
func (c *column) loadLevels(levels, data []byte) (values []byte, err error) {
	p := &c.page
	reps := hybrid{data: levels[:p.repSize], width: bits.Len32(uint32(c.node.rep))}
	p.defs = hybrid{data: levels[p.repSize:], width: bits.Len32(uint32(c.node.def))}
	if p.kind == dataPage {
		if data, err = cutLevels(&reps, data, p.repEncoding, p.values); err != nil {
			return nil, err
		}
		if data, err = cutLevels(&p.defs, data, p.defEncoding, p.values); err != nil {
			return nil, err
		}
	}
	if c.node.rep == 0 {
		return data, nil
	}
	room, err := c.file.resize(&c.repBuffer, 4*p.values)
	if err != nil {
		return nil, err
	}
	p.reps = vector.Cast[int32](room)
	_, err = reps.read(p.reps)
	return data, err
}

// cutLevels points h at the levels that begin a page of version 1, and returns the rest.
func cutLevels(h *hybrid, data []byte, encoding, n int) ([]byte, error) {
	if h.width == 0 {
		return data, nil
	}
	if size := (n*h.width + 7) / 8; encoding == encBitPacked && size <= len(data) {
		h.packed = reverseBitOrder(data[:size], n, h.width)
		h.left = n
		return data[size:], nil
	}
	if encoding != encRLE || len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, errors.New("the levels of a page are corrupt")
	}
	end := 4 + binary.LittleEndian.Uint32(data)
	h.data = data[4:end]
	return data[end:], nil
}

// reverseBitOrder repacks levels of the first Parquet writers, which put the highest bit first.
func reverseBitOrder(src []byte, n, width int) []byte {
	dst := make([]byte, len(src))
	for from := range n * width {
		level, bitOfLevel := from/width, from%width
		to := level*width + (width - 1 - bitOfLevel)
		bit := (src[from/8] >> (7 - from%8)) & 1
		dst[to/8] |= bit << (to % 8)
	}
	return dst
}
