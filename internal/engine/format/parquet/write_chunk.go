package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// maxDictionarySize is where a dictionary stops growing and the rest of its chunk is written PLAIN, as in parquet-java.
const maxDictionarySize = 1 << 20

// A chunk whose first trialValues values have next to no repeats gives its dictionary up at once. In
// random order, a dictionary that would pay for a whole page repeats at least one in twenty by then.
const (
	trialValues   = 4096
	fewestRepeats = trialValues / 50
)

// maxPageBody leaves room for what compression can add, which for Snappy is a sixth, within the 2 GiB of a page.
const maxPageBody = math.MaxInt32 / 7 * 6

// scratch is the memory in which the pages of a file are put together, one at a time.
type scratch struct{ plain, compressed []byte }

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
	dictionary dictionaryBuilder
	indexing   bool // values still go to the dictionary
	hasIndexes bool // a finished page uses the dictionary

	page openPage
}

// openPage is the page that is being filled.
type openPage struct {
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
	c.dictionary.reset(c.node)
}

// free drops the buffers, between row groups.
func (c *chunkWriter) free() {
	c.page = openPage{}
	c.dictionary = dictionaryBuilder{node: c.node}
}

// size estimates the chunk as it would be written now.
func (c *chunkWriter) size() int64 {
	return c.chunk.size + int64(len(c.page.plain)+len(c.page.indexes)+c.dictionary.size())
}

func (c *chunkWriter) memory() int64 {
	p := &c.page
	return c.chunk.size + int64(cap(p.plain)+4*(cap(p.defs)+cap(p.reps)+cap(p.indexes))+c.dictionary.memory())
}

// write adds whole rows. v has the values of the entries that are not NULL; without levels, none is.
func (c *chunkWriter) write(a *vector.Arena, v *vector.Vector, e entries, rows int) error {
	p := &c.page
	n := max(v.Len, len(e.defs))
	if n > v.Len || len(p.defs) > 0 {
		p.defs = append(padTo(p.defs, p.entries, c.node.def), e.defs...)
		p.defs = padTo(p.defs, p.entries+n, c.node.def)
	}
	p.reps = append(p.reps, e.reps...)
	p.rows += rows
	p.entries += n
	p.stored += v.Len
	if err := c.writeValues(a, v); err != nil {
		return err
	}

	if c.isTryingDictionary() && p.stored >= trialValues && p.stored-c.dictionary.entries().n < fewestRepeats {
		c.abandonDictionary(a)
	}
	options := &c.writer.writing
	dictionaryIsFull := c.indexing && c.dictionary.size() >= maxDictionarySize
	pageIsFull := p.rows >= options.pageRows || int64(len(p.plain)+p.entries) >= options.pageSize
	if !dictionaryIsFull && !pageIsFull {
		return nil
	}
	err := c.endPage(a)
	c.indexing = c.indexing && !dictionaryIsFull
	return err
}

// isTryingDictionary reports whether the chunk can still do without a dictionary.
func (c *chunkWriter) isTryingDictionary() bool { return c.indexing && !c.hasIndexes }

// padTo extends values to n with a filler.
func padTo(values []int32, n int, filler int32) []int32 {
	start := len(values)
	values = slices.Grow(values, n-start)[:n]
	fill(values[start:], filler)
	return values
}

func (c *chunkWriter) writeValues(a *vector.Arena, v *vector.Vector) (err error) {
	if v.Len == 0 {
		return nil
	}
	if c.indexing {
		c.page.indexes, err = c.dictionary.appendIndexes(a, c.page.indexes, v, c.store)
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

// growDoubling makes room for n more. append would grow a large buffer by only a quarter, and copy it many times.
func growDoubling[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

func appendPlain(dst []byte, values raw, n *node) []byte {
	if n.physical != byteArray {
		return append(growDoubling(dst, len(values.data)), values.data...)
	}
	spans := vector.Cast[vector.Span](values.data)
	size := 0
	for _, span := range spans {
		size += 4 + int(span.Len)
	}
	dst = growDoubling(dst, size)
	for _, span := range spans {
		dst = append(binary.LittleEndian.AppendUint32(dst, span.Len), span.In(values.heap)...)
	}
	return dst
}

// abandonDictionary turns the first page into PLAIN.
func (c *chunkWriter) abandonDictionary(a *vector.Arena) {
	c.writePlain(c.dictionary.entries().pick(a, c.page.indexes, c.node.width()))
	c.indexing = false
	c.page.indexes = c.page.indexes[:0]
	c.dictionary = dictionaryBuilder{node: c.node}
}

func (c *chunkWriter) endPage(a *vector.Arena) error {
	p := &c.page
	// The first page with values decides whether a dictionary pays, as in Parquet's own writer.
	if c.isTryingDictionary() && p.stored > 0 && !c.dictionary.savesSpace(p.stored) {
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
		header.encoding = encPlainDictionary
		c.hasIndexes = true
		width := c.dictionary.indexWidth()
		body = appendHybrid(append(body, byte(width)), p.indexes, width)
		c.findBoundsOfIndexes(a)
	case c.node.physical == boolean:
		body = appendPacked(body, p.plain, 1)
	default:
		body = append(body, p.plain...)
	}
	encoded, err := c.compressPage(header, body)
	if err != nil {
		return err
	}

	nulls := int64(p.entries - p.stored)
	c.bodies = append(c.bodies, encoded)
	c.pages = append(c.pages, pageEntry{firstRow: c.rows, stats: p.bounds.statistics(c.node, nulls), allNull: p.stored == 0})
	c.bounds.merge(c.node, p.bounds)
	c.rows += int64(p.rows)
	c.chunk.values += int64(p.entries)
	c.chunk.stats.nulls += nulls
	*p = openPage{defs: p.defs[:0], reps: p.reps[:0], indexes: p.indexes[:0], plain: p.plain[:0]}
	return nil
}

// findBoundsOfIndexes sets the bounds of the open page, looking at each dictionary entry only once if it can.
func (c *chunkWriter) findBoundsOfIndexes(a *vector.Arena) {
	p := &c.page
	entries := c.dictionary.entries()
	p.bounds.include(c.node, entries.pick(a, distinct(a, p.indexes, entries.n), c.node.width()))
	if p.bounds.nans > 0 { // They must be counted as often as they occur.
		p.bounds = bounds{}
		p.bounds.include(c.node, entries.pick(a, p.indexes, c.node.width()))
	}
}

// distinct returns the indexes that occur, all of which are below n.
func distinct(a *vector.Arena, indexes []int32, n int) []int32 {
	seen := vector.Zeroed[uint8](a, n)
	for _, index := range indexes {
		seen[index] = 1
	}
	found := vector.Alloc[int32](a, n+1)
	count := 0
	for index, occurs := range seen {
		found[count] = int32(index)
		count += int(occurs)
	}
	return found[:count]
}

// compressPage compresses a page's body, which is in the scratch memory, and puts its header before it.
func (c *chunkWriter) compressPage(h pageHeader, body []byte) (encoded []byte, err error) {
	if len(body) > maxPageBody {
		return nil, sparkerr.Spark.New("EXCEED_LIMIT_LENGTH",
			"A few rows of `%s` are too large for a Parquet page, which holds at most 2 GiB.", c.node.dottedPath())
	}
	s := &c.writer.scratch
	if s.compressed, err = c.chunk.codec.compress(s.compressed, body); err != nil {
		return nil, err
	}
	s.plain = body
	h.plainSize = len(body)
	h.size = len(s.compressed)
	h.crc = crc32.ChecksumIEEE(s.compressed)

	head := h.encode()
	sum := binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(head))
	if h.kind == dictionaryPage { // It is compressed last and stored first.
		c.chunk.headerSums = append(sum, c.chunk.headerSums...)
	} else {
		c.chunk.headerSums = append(c.chunk.headerSums, sum...)
	}
	c.chunk.size += int64(len(head) + h.size)
	c.chunk.plainSize += int64(len(head) + h.plainSize)
	return append(head, s.compressed...), nil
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
	if c.hasIndexes {
		entries := c.dictionary.entries()
		header := pageHeader{kind: dictionaryPage, values: entries.n, encoding: encPlainDictionary}
		encoded, err := c.compressPage(header, appendPlain(w.scratch.plain[:0], entries, c.node))
		if err != nil {
			return chunk{}, nil, err
		}
		w.put(encoded)
	}
	c.chunk.firstData = w.offset
	for i, body := range c.bodies {
		c.pages[i].extent = w.put(body)
	}
	c.chunk.stats = c.bounds.statistics(c.node, c.chunk.stats.nulls)
	return c.chunk, c.pages, nil
}
