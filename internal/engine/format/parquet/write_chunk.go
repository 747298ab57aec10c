package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// dictionaryBytes is where a dictionary stops growing and the rest of its chunk is written PLAIN.
const dictionaryBytes = 1 << 20

// A chunk whose first trialValues values have next to no repeats gives its dictionary up at once. In
// random order, a dictionary that would pay for a whole page repeats at least one in twenty by then.
const trialValues, fewestRepeats = 4096, 4096 / 50

// scratch is the memory in which the pages of a file are put together, one at a time.
type scratch struct{ plain, packed []byte }

// chunkWriter encodes the entries of one leaf.
type chunkWriter struct {
	writer *writer
	node   *node
	store  storer

	chunk      chunk
	rows       int64
	pages      []pageEntry
	bodies     [][]byte // of the pages, with their headers
	bounds     bounds
	interner   interner
	indexing   bool // values still go to the dictionary
	hasIndexes bool

	page draft
}

// draft is the page that is being filled.
type draft struct {
	rows, entries, stored int
	defs, reps            []int32 // defs stays empty while no entry is NULL
	indexes               []int32
	plain                 []byte // of booleans, a byte each
	bounds                bounds // of plain
}

func (c *chunkWriter) reset() {
	c.chunk = chunk{codec: c.writer.writing.codec}
	c.rows = 0
	c.pages = nil
	c.bodies = nil
	c.bounds = bounds{}
	c.indexing = c.writer.writing.dictionary && c.node.physical != boolean
	c.hasIndexes = false
	c.interner.reset(c.node)
}

func (c *chunkWriter) free() { c.page, c.interner = draft{}, interner{node: c.node} }

// size estimates the chunk as it would be written now.
func (c *chunkWriter) size() int64 {
	return c.chunk.size + int64(len(c.page.plain)+len(c.page.indexes)+c.interner.size())
}

func (c *chunkWriter) held() int64 {
	p := &c.page
	return c.chunk.size + int64(cap(p.plain)+4*(cap(p.defs)+cap(p.reps)+cap(p.indexes))+c.interner.held())
}

// write adds whole rows. v has the values of the entries that are not NULL; without levels, none is.
func (c *chunkWriter) write(a *vector.Arena, v *vector.Vector, e entries, rows int) error {
	p, n := &c.page, max(v.Len, len(e.defs))
	if n > v.Len || len(p.defs) > 0 {
		p.defs = append(padded(p.defs, p.entries, c.node.def), e.defs...)
		p.defs = padded(p.defs, p.entries+n, c.node.def)
	}
	p.reps = append(p.reps, e.reps...)
	p.rows += rows
	p.entries += n
	p.stored += v.Len
	if err := c.writeValues(a, v); err != nil {
		return err
	}
	if c.indexing && !c.hasIndexes && p.stored >= trialValues && p.stored-c.interner.entries().n < fewestRepeats {
		c.abandonDictionary(a)
	}
	options := &c.writer.writing
	full := c.indexing && c.interner.size() >= dictionaryBytes
	if !full && p.rows < options.pageRows && int64(len(p.plain)+p.entries) < options.pageSize {
		return nil
	}
	err := c.endPage(a)
	c.indexing = c.indexing && !full
	return err
}

func padded(levels []int32, n int, level int32) []int32 {
	start := len(levels)
	levels = slices.Grow(levels, n-start)[:n]
	fill(levels[start:], level)
	return levels
}

func (c *chunkWriter) writeValues(a *vector.Arena, v *vector.Vector) (err error) {
	if v.Len == 0 {
		return nil
	}
	if c.indexing {
		c.page.indexes, err = c.interner.appendIndexes(a, c.page.indexes, v, c.store)
		return err
	}
	values, err := c.store(a, v.Flat(a))
	if err == nil {
		c.writePlain(values)
	}
	return err
}

func (c *chunkWriter) writePlain(values raw) {
	c.page.plain = appendPlain(c.page.plain, values, c.node)
	c.page.bounds.include(c.node, values)
}

// doubled makes room for n more. append would grow a large buffer by only a quarter, and copy it many times.
func doubled[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

func appendPlain(dst []byte, values raw, n *node) []byte {
	if n.physical != byteArray {
		return append(doubled(dst, len(values.data)), values.data...)
	}
	spans, size := vector.Cast[vector.Span](values.data), 0
	for _, span := range spans {
		size += 4 + int(span.Len)
	}
	dst = doubled(dst, size)
	for _, span := range spans {
		dst = append(binary.LittleEndian.AppendUint32(dst, span.Len), span.In(values.heap)...)
	}
	return dst
}

// abandonDictionary turns the first page into PLAIN.
func (c *chunkWriter) abandonDictionary(a *vector.Arena) {
	c.writePlain(c.interner.entries().pick(a, c.page.indexes, c.node.width()))
	c.indexing = false
	c.page.indexes = c.page.indexes[:0]
	c.interner = interner{node: c.node}
}

func (c *chunkWriter) endPage(a *vector.Arena) error {
	p, entries := &c.page, c.interner.entries()
	width := bits.Len(uint(max(entries.n-1, 1)))
	// The first page with values decides whether a dictionary pays, as in Parquet's own writer.
	if c.indexing && !c.hasIndexes && p.stored > 0 && c.interner.size()+p.stored*width/8 >= c.interner.size()*p.stored/entries.n {
		c.abandonDictionary(a)
	}
	body := c.writer.scratch.plain[:0]
	if c.node.rep > 0 {
		body = appendLevels(body, p.reps, p.entries, c.node.rep)
	}
	body = appendLevels(body, p.defs, p.entries, c.node.def)
	header := pageHeader{kind: dataPage, values: p.entries, encoding: encPlain}
	switch {
	case c.indexing && p.stored > 0:
		header.encoding, c.hasIndexes = encPlainDictionary, true
		body = appendHybrid(append(body, byte(width)), p.indexes, width)
		p.bounds.include(c.node, entries.pick(a, distinct(a, p.indexes, entries.n), c.node.width()))
		if p.bounds.nans > 0 { // They must be counted as often as they occur.
			p.bounds = bounds{}
			p.bounds.include(c.node, entries.pick(a, p.indexes, c.node.width()))
		}
	case c.node.physical == boolean:
		body = appendPacked(body, p.plain, 1)
	default:
		body = append(body, p.plain...)
	}
	sealed, err := c.seal(header, body)
	if err != nil {
		return err
	}
	nulls := int64(p.entries - p.stored)
	c.bodies = append(c.bodies, sealed)
	c.pages = append(c.pages, pageEntry{firstRow: c.rows, stats: p.bounds.statistics(c.node, nulls), allNull: p.stored == 0})
	c.bounds.merge(c.node, p.bounds)
	c.rows += int64(p.rows)
	c.chunk.values += int64(p.entries)
	c.chunk.stats.nulls += nulls
	*p = draft{defs: p.defs[:0], reps: p.reps[:0], indexes: p.indexes[:0], plain: p.plain[:0]}
	return nil
}

// distinct returns the indexes that occur, all of which are below n.
func distinct(a *vector.Arena, indexes []int32, n int) []int32 {
	seen, found := vector.Zeroed[uint8](a, n), vector.Alloc[int32](a, n+1)
	for _, index := range indexes {
		seen[index] = 1
	}
	count := 0
	for index, occurs := range seen {
		found[count] = int32(index)
		count += int(occurs)
	}
	return found[:count]
}

// seal compresses a page's body, which is in the scratch memory, and puts its header before it.
func (c *chunkWriter) seal(h pageHeader, body []byte) (sealed []byte, err error) {
	if len(body) > math.MaxInt32/7*6 {
		return nil, sparkerr.Spark.New("EXCEED_LIMIT_LENGTH", "A few rows of `%s` hold more than a Parquet page can, which is 2 GiB.", c.node.dotted())
	}
	s := &c.writer.scratch
	if s.packed, err = c.chunk.codec.compress(s.packed, body); err != nil {
		return nil, err
	}
	s.plain, h.plainSize, h.size, h.crc = body, len(body), len(s.packed), crc32.ChecksumIEEE(s.packed)
	head := h.encode()
	sum := binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(head))
	if h.kind == dictionaryPage { // It is sealed last and stored first.
		c.chunk.headerSums = append(sum, c.chunk.headerSums...)
	} else {
		c.chunk.headerSums = append(c.chunk.headerSums, sum...)
	}
	c.chunk.size += int64(len(head) + h.size)
	c.chunk.plainSize += int64(len(head) + h.plainSize)
	return append(head, s.packed...), nil
}

// finish writes the chunk to the file, and starts the next.
func (c *chunkWriter) finish() (chunk, []pageEntry, error) {
	w := c.writer
	defer w.arena.Release(w.arena.Mark())
	defer c.reset()
	if c.page.entries > 0 {
		if err := c.endPage(w.arena); err != nil {
			return chunk{}, nil, err
		}
	}
	c.chunk.start = w.offset
	if entries := c.interner.entries(); c.hasIndexes {
		sealed, err := c.seal(pageHeader{kind: dictionaryPage, values: entries.n, encoding: encPlainDictionary}, appendPlain(w.scratch.plain[:0], entries, c.node))
		if err != nil {
			return chunk{}, nil, err
		}
		w.put(sealed)
	}
	c.chunk.firstData = w.offset
	for i, body := range c.bodies {
		c.pages[i].extent = w.put(body)
	}
	c.chunk.stats = c.bounds.statistics(c.node, c.chunk.stats.nulls)
	return c.chunk, c.pages, nil
}
