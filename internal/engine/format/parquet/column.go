package parquet

import (
	"errors"
	"fmt"
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// sparseRatio is how many rows there must be for each wanted one before picking dictionary indexes out
// of their bits beats unpacking them all. BenchmarkRead checks it, with its selections on either side.
const sparseRatio = 16

// column reads one leaf through one chunk after another. An entry is a pair of levels, with a value
// unless it is NULL; outside lists there is one entry a row.
type column struct {
	file    *file
	node    *node
	typ     *types.Type
	convert converter

	chunk       *chunk
	next        int64 // where the next page's header is
	entriesLeft int64 // in the pages from there on
	row         int64 // of the row group, that the next entry begins
	page        page
	pageStarts  []int64 // by the offset index, the first row of the next page and of those after it; nil if unknown
	headerSums  []byte  // the checksums of the next page's header and of those after it; nil if unknown
	dictionary  dictionary

	window      []byte
	windowStart int64
	readAhead   int // the least that a read fetches, if not the file's window

	// A nested column keeps the levels of the last read, for its lists and structs to be built from.
	nested     bool
	defs, reps []int32

	windowBuffer, pageBuffer, dictionaryBuffer, repBuffer buffer
	decoded, decodedHeap                                  buffer // for the encodings that are decoded a page at once
}

func (c *column) begin(group *rowGroup) error {
	c.chunk = &group.chunks[c.node.leaf]
	c.next = c.chunk.start
	c.entriesLeft = c.chunk.values
	c.row = 0
	c.page = page{}
	c.dictionary = dictionary{}
	c.pageStarts = nil
	c.headerSums = nil
	if c.chunk.isExternal {
		return sparkerr.Unsupported("Parquet columns that are encrypted or kept in another file, as `%s` of %s is",
			c.node.dottedPath(), c.file.handle.Entry().Path)
	}
	return nil
}

func (c *column) close() {
	c.file.release(&c.windowBuffer, &c.pageBuffer, &c.dictionaryBuffer, &c.repBuffer, &c.decoded, &c.decodedHeap)
}

// read returns the entries of n rows of the row group, from row first on. If rows is not nil, it returns
// only those; for a nested column it must be nil.
func (c *column) read(a *vector.Arena, first int64, n int, rows []int32) (v *vector.Vector, err error) {
	if len(rows) > 0 {
		// Rows before and after the wanted ones are left for seek, which may not have to load their pages.
		first, n, rows = narrowToRows(a, first, rows)
		if len(rows) == n {
			rows = nil
		}
	}
	if err = c.seek(a, first); err == nil {
		c.defs, c.reps = c.defs[:0], c.reps[:0]
		v, err = c.readRows(a, n, rows)
	}
	if err != nil {
		return nil, c.withName(err)
	}
	c.row += int64(n)
	return v, nil
}

// withName adds the column's name to an error that has no condition.
func (c *column) withName(err error) error {
	if _, ours := errors.AsType[*sparkerr.Error](err); ours {
		return err
	}
	return fmt.Errorf("in column `%s`, %w", c.node.dottedPath(), err)
}

// narrowToRows returns the shortest range that has some ascending rows, which count from first, and their positions in it.
func narrowToRows(a *vector.Arena, first int64, rows []int32) (newFirst int64, n int, positions []int32) {
	return first + int64(rows[0]), int(rows[len(rows)-1]-rows[0]) + 1, shifted(a, rows, rows[0])
}

func shifted(a *vector.Arena, rows []int32, by int32) []int32 {
	if by == 0 {
		return rows
	}
	out := vector.Alloc[int32](a, len(rows))[:len(rows)]
	for i, row := range rows {
		out[i] = row - by
	}
	return out
}

// seek skips to a row. Outside lists, it passes a whole page by its header alone.
func (c *column) seek(a *vector.Arena, row int64) error {
	for c.row < row {
		n := int(min(row-c.row, vector.BatchSize))
		var err error
		switch left := int64(c.page.left); {
		case c.node.rep == 0 && left == 0:
			n = 0
			err = c.nextPage()
		case c.node.rep == 0 && left <= row-c.row:
			n = int(left)
			c.page.left = 0
		default:
			mark := a.Mark()
			c.defs, c.reps = c.defs[:0], c.reps[:0]
			_, err = c.readRows(a, n, []int32{})
			a.Release(mark)
		}
		if err != nil {
			return err
		}
		c.row += int64(n)
	}
	return nil
}

// readRows reads from as many pages as the rows lie in.
func (c *column) readRows(a *vector.Arena, n int, rows []int32) (*vector.Vector, error) {
	var joined *vector.Vector
	for done := 0; ; {
		entries, count, last, err := c.entriesFor(n - done)
		if err != nil {
			return nil, err
		}
		wanted := rows
		if rows != nil {
			inPage := len(rows)
			if !last {
				inPage, _ = slices.BinarySearch(rows, int32(done+count))
			}
			wanted = shifted(a, rows[:inPage], int32(done))
			rows = rows[inPage:]
		}
		part, err := c.decode(a, entries, wanted)
		if err != nil || (last && joined == nil) {
			return part, err
		}
		joined = c.join(a, joined, part, n)
		if last {
			return joined, nil
		}
		done += count
	}
}

// entriesFor returns how many of the current page's entries belong to the next n rows, how many of
// those rows begin among them, and whether the rows end there.
func (c *column) entriesFor(n int) (entries, rows int, last bool, err error) {
	if c.page.left == 0 {
		if err := c.nextPage(); err != nil {
			return 0, 0, false, err
		}
	}
	if c.node.rep == 0 {
		entries = min(n, c.page.left)
		return entries, entries, entries == n, nil
	}
	if err := c.load(); err != nil {
		return 0, 0, false, err
	}
	for i, rep := range c.page.reps {
		if rep == 0 {
			if rows == n {
				return i, rows, true, nil
			}
			rows++
		}
	}
	return c.page.left, rows, rows == n && c.entriesLeft == 0, nil
}

// join appends part to what earlier pages gave, before the next page takes over its memory.
func (c *column) join(a *vector.Arena, joined, part *vector.Vector, capacity int) *vector.Vector {
	switch {
	case part.Len == 0:
		if joined == nil {
			joined = vector.New(a, c.typ, 0)
		}
		return joined
	case joined == nil || joined.Len == 0:
		if !part.IsFlat() {
			part.Index = append(vector.Alloc[int32](a, capacity)[:0], part.Index...)
			return part
		}
		joined = vector.New(a, c.typ, capacity)
	case !joined.IsFlat() && !part.IsFlat():
		joined.Index = append(joined.Index, part.Index...)
		joined.Len += part.Len
		if part.Base.Nulls != nil {
			joined.Base = part.Base
		}
		return joined
	case !joined.IsFlat():
		indexed := joined
		joined = vector.New(a, c.typ, capacity)
		joined.Append(indexed)
	}
	joined.Append(part)
	return joined
}

// decode reads n entries of the current page, and returns those at rows or, if rows is nil, all.
func (c *column) decode(a *vector.Arena, n int, rows []int32) (*vector.Vector, error) {
	p := &c.page
	wantsNone := rows != nil && len(rows) == 0
	if wantsNone && n == p.left {
		p.left = 0
		return vector.New(a, c.typ, 0), nil
	}
	if err := c.load(); err != nil {
		return nil, err
	}
	nulls, stored, err := c.readLevels(a, n)
	if err != nil {
		return nil, err
	}
	p.left -= n
	if rows != nil {
		n = len(rows)
		if nulls != nil {
			nulls, rows = locate(a, nulls, rows)
		}
	}

	if p.indexed {
		return c.decodeIndexes(a, n, stored, rows, nulls)
	}
	values, err := p.plain.take(a, stored)
	if err != nil {
		return nil, err
	}
	if rows != nil {
		values = values.pick(a, rows, p.plain.width)
	}
	v, err := c.convert(a, values)
	if err != nil || nulls == nil {
		return v, err
	}
	return spreadVector(a, v, nulls, n), nil
}

// decodeIndexes returns n rows, from the next stored indexes or those of them at the positions.
func (c *column) decodeIndexes(a *vector.Arena, n, stored int, positions []int32, nulls vector.Bitmap) (*vector.Vector, error) {
	var index []int32
	var greatest uint32
	var err error
	if positions != nil && len(positions)*sparseRatio < stored {
		index = vector.Alloc[int32](a, len(positions))
		greatest, err = c.page.indexes.pick(index, positions, stored)
	} else {
		index = vector.Alloc[int32](a, stored)
		if greatest, err = c.page.indexes.read(index); err == nil && positions != nil {
			index = vector.Gather(a, index, positions)
		}
	}
	if err != nil {
		return nil, err
	}

	size := c.dictionary.entries.Len
	if len(index) > 0 && int(greatest) >= size {
		return nil, fmt.Errorf("a page refers to entry %d of a dictionary with %d entries", greatest, size)
	}
	if nulls != nil {
		index = spread(a, index, nulls, n, int32(size))
	}
	return c.dictionary.base(nulls != nil).Select(a, index), nil
}
