package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"vonk/internal/engine/data/vector"
)

const (
	// headerRoom is enough for a page header without long statistics.
	headerRoom = 512
	// A dictionary within these bounds gets memory of its own and is Stable. A larger one would cost
	// more to allocate, and to compute on entry by entry, than that saves.
	stableEntries, stableBytes = 1 << 13, 1 << 19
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
	indexed bool
	indexes hybrid
	plain   values
}

// view returns a range of the file, from a window that moves forward through the chunk.
func (c *column) view(start int64, size int) (data []byte, err error) {
	if at := start - c.windowStart; at < 0 || at+int64(size) > int64(len(c.window)) {
		ahead := min(int64(max(size+headerRoom, cmp.Or(c.readAhead, c.file.window))), min(c.chunk.start+c.chunk.size, c.file.size)-start)
		wanted := extent{start, max(int64(size), ahead)}
		if c.file.checked {
			wanted = c.file.wholeBlocks(wanted)
		}
		if c.window, err = c.file.fetch(&c.windowBuffer, wanted.start, int(wanted.size)); err != nil {
			return nil, err
		}
		c.windowStart = wanted.start
	}
	return c.window[start-c.windowStart:][:size], nil
}

// prefetch fills the first windows of a row group's columns all at once, since a store far away
// takes much longer to answer than to send. After a failure, view asks again and reports it.
func prefetch(columns []*column) error {
	var pending sync.WaitGroup
	defer pending.Wait()
	turns := make(chan struct{}, parallelReads)
	for _, c := range columns {
		start, size := c.chunk.start, min(c.chunk.size, remoteWindow)
		if size <= 0 || start >= c.file.size-int64(len(c.file.tail)) {
			continue
		}
		data, err := c.file.resize(&c.windowBuffer, int(size))
		if err != nil {
			return err
		}
		*c.file.bytes += size
		turns <- struct{}{}
		pending.Go(func() {
			n, _ := c.file.handle.ReadAt(data, start)
			c.window, c.windowStart = data[:n], start
			<-turns
		})
	}
	return nil
}

// nextHeader reads the header of the next page of any kind.
func (c *column) nextHeader() (p page, err error) {
	// Old writers left the dictionary's header out of a chunk's size.
	end := c.chunk.start + c.chunk.size
	if c.dictionary.page.kind == dictionaryPage {
		end += c.dictionary.page.start - c.chunk.start
	}
	most := min(end, c.file.size) - c.next
	if most <= 0 {
		return p, errShortChunk
	}
	for size := min(headerRoom, max(c.chunk.start+c.chunk.size-c.next, 32)); ; size *= 8 {
		data, err := c.view(c.next, int(min(size, most)))
		if err != nil {
			return p, err
		}
		t := thriftReader{data: data, kind: tStruct}
		p = page{}
		p.read(&t)
		if errors.Is(t.err, errShortMetadata) && size < min(most, 16<<20) {
			continue
		}
		if t.err != nil || min(p.size, p.plainSize, p.values, p.defSize, p.repSize) < 0 || p.defSize+p.repSize > min(p.size, p.plainSize) || int64(p.plainSize) > max(c.chunk.plainSize, 64<<20) {
			return p, errors.New("the header of a page is damaged")
		}
		if err := c.verifyHeader(data[:t.at]); err != nil {
			return p, err
		}
		p.start = c.next + int64(t.at)
		c.next = p.start + int64(p.size)
		if p.kind == dictionaryPage {
			end += int64(t.at)
		}
		if c.next > end {
			return p, errors.New("its pages are longer than the footer states")
		}
		return p, nil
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
			c.page, c.entriesLeft = p, c.entriesLeft-int64(p.values)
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
	levels, data = data[:p.repSize+p.defSize], data[p.repSize+p.defSize:]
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
	reps := hybrid{data: levels[:p.repSize], width: bits.Len32(uint32(c.node.rep))}
	p.defs = hybrid{data: levels[p.repSize:], width: bits.Len32(uint32(c.node.def))}
	if p.kind == dataPage {
		if data, err = cutLevels(&reps, data, p.repEncoding, p.values); err != nil {
			return err
		}
		if data, err = cutLevels(&p.defs, data, p.defEncoding, p.values); err != nil {
			return err
		}
	}
	if c.node.rep > 0 {
		room, err := c.file.resize(&c.repBuffer, 4*p.values)
		if err != nil {
			return err
		}
		p.reps = vector.Cast[int32](room)
		if _, err := reps.read(p.reps); err != nil {
			return err
		}
	}
	p.loaded = true
	switch {
	case !p.indexed:
		p.plain, err = c.decodeValues(p.encoding, data, p.values)
	case len(data) > 0 && data[0] > 32:
		err = fmt.Errorf("a page has dictionary indexes of %d bits", data[0])
	case len(data) > 0:
		p.indexes = hybrid{data: data[1:], width: int(data[0])}
	}
	return err
}

// cutLevels points h at the levels that begin a page of version 1, and returns the rest.
func cutLevels(h *hybrid, data []byte, encoding, n int) ([]byte, error) {
	if h.width == 0 {
		return data, nil
	}
	if size := (n*h.width + 7) / 8; encoding == encBitPacked && size <= len(data) {
		h.packed, h.left = reverseBitOrder(data[:size], n, h.width), n
		return data[size:], nil
	}
	if encoding != encRLE || len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, errors.New("the levels of a page are damaged")
	}
	end := 4 + binary.LittleEndian.Uint32(data)
	h.data = data[4:end]
	return data[end:], nil
}

// reverseBitOrder repacks levels of the first Parquet writers, which put the highest bit first.
func reverseBitOrder(src []byte, n, width int) []byte {
	dst := make([]byte, len(src))
	for from := range n * width {
		to := from - from%width + width - 1 - from%width
		dst[to>>3] |= src[from>>3] >> (7 - from&7) & 1 << (to & 7)
	}
	return dst
}

// dictionary is a chunk's dictionary, converted once for all of its rows.
type dictionary struct {
	page     page
	entries  *vector.Vector
	withNull *vector.Vector // entries and then a NULL; made when a row needs it
}

func (c *column) loadDictionary() error {
	p := &c.dictionary.page
	if p.kind != dictionaryPage {
		return errors.New("a page refers to a dictionary that is not there")
	}
	_, data, err := c.body(p, &c.dictionaryBuffer)
	if err != nil {
		return err
	}
	if p.values > 8*len(data) {
		return errShortPage
	}
	stable := p.values <= stableEntries && len(data) <= stableBytes
	if stable || c.chunk.codec == uncompressed || c.node.physical == boolean {
		data = slices.Clone(data)
	}
	plain, err := c.decodeValues(encPlain, data, p.values)
	if err != nil {
		return err
	}
	entries, err := plain.take(nil, p.values)
	if err != nil {
		return err
	}
	if c.node.physical == boolean {
		entries.data = slices.Clone(entries.data)
	}
	if c.dictionary.entries, err = c.convert(nil, entries); err != nil {
		return err
	}
	c.dictionary.entries.Stable = stable
	return nil
}

// base returns the vector that a batch's indexes point into.
func (d *dictionary) base(nulls bool) *vector.Vector {
	if !nulls {
		return d.entries
	}
	if d.withNull == nil {
		v := *d.entries
		v.Len++
		v.Data = append(slices.Clip(v.Data), make([]byte, v.Layout.Width())...)
		v.Nulls = vector.NewBitmap(nil, v.Len)
		v.Nulls.Set(v.Len - 1)
		d.withNull = &v
	}
	return d.withNull
}
