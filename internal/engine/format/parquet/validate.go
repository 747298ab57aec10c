package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"vonk/internal/engine/data/vector"
)

// A file states most counts and lengths twice: in the footer's totals, its row groups, their chunks, the
// offset index and the headers of pages. Most writers protect none of these with a checksum, so corruption
// shows only as a contradiction between them.

// validate checks a footer against itself. The pages of the file lie before dataEnd.
func (f *footer) validate(dataEnd int64) error {
	var rows int64
	extents := make([]extent, 0, len(f.leaves))
	for i := range f.groups {
		group := &f.groups[i]
		if len(group.chunks) != len(f.leaves) || group.rows < 0 {
			return errBadMetadata
		}
		rows += group.rows
		for col, leaf := range f.leaves {
			c := &group.chunks[col]
			if c.isExternal || (group.rows == 0 && c.values == 0) {
				continue
			}
			if err := c.validate(leaf, group.rows, dataEnd); err != nil {
				return fmt.Errorf("its footer is corrupt: in row group %d the column `%s` %w", i, leaf.dottedPath(), err)
			}
			extents = append(extents, c.extent())
		}
	}

	// Early releases of the Rust writer left the total at 0.
	if rows != f.rows && f.rows != 0 {
		return fmt.Errorf("its footer is corrupt: it states %d rows, but its row groups have %d", f.rows, rows)
	}
	slices.SortFunc(extents, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(extents); i++ {
		if extents[i-1].end() > extents[i].start {
			return fmt.Errorf("its footer is corrupt: two columns both lie at byte %d", extents[i].start)
		}
	}
	return nil
}

func (c *chunk) validate(leaf *node, rows, dataEnd int64) error {
	switch {
	case c.physical != leaf.physical:
		return errors.New("has a different type than in the schema")
	case c.path != nil && !leaf.hasPath(c.path):
		return errors.New("has a different name than in the schema")
	case c.values < rows, c.values > rows && (leaf.rep == 0 || rows == 0):
		return fmt.Errorf("has %d values for %d rows", c.values, rows)
	case c.start < int64(len(magic)) || c.size <= 0 || c.size > dataEnd-c.start:
		return errors.New("lies outside the file's data")
	}
	return nil
}

// hasPath reports whether an encoded list has the names from the root down to a node. An empty list says nothing.
func (n *node) hasPath(encoded []byte) bool {
	var room [4][]byte // Few columns are nested deeper.
	path := room[:0]
	t := listReader(encoded)
	for range t.elements {
		path = append(path, t.bytes())
	}
	for _, name := range slices.Backward(path) {
		if n.parent == nil || n.name != string(name) {
			return false
		}
		n = n.parent
	}
	return n.parent == nil || len(path) == 0
}

// maxOffsetIndexes is the most bytes that are read only to check the pages of one row group.
const maxOffsetIndexes = 1 << 20

// loadOffsetIndexes gives columns something to check their page headers against: in our files the checksums
// of the headers, and otherwise, outside lists, the rows at which the pages begin. The offset indexes
// of a row group lie side by side, so that one read fetches them all.
func (f *file) loadOffsetIndexes(columns []*column, rows int64) error {
	// The pages of a small group are as cheap to check by counting them all.
	if f.checked || (!f.verified && rows <= vector.BatchSize) {
		return nil
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *column) bool {
		index := c.chunk.offsetIndex
		isInFile := index.start > 0 && index.size > 0 && index.size <= f.size-index.start
		return !isInFile || (c.node.rep > 0 && !f.verified)
	})
	start, end := f.size, int64(0)
	for _, c := range columns {
		start = min(start, c.chunk.offsetIndex.start)
		end = max(end, c.chunk.offsetIndex.end()+f.headerSumsSize(c.chunk))
	}
	if end <= start || end-start > maxOffsetIndexes {
		return nil
	}

	var b buffer
	defer f.release(&b)
	data, err := f.fetch(&b, start, int(end-start))
	if err != nil {
		return err
	}
	for _, c := range columns {
		index := c.chunk.offsetIndex
		if f.verified {
			c.headerSums = slices.Clone(data[index.end()-start:][:f.headerSumsSize(c.chunk)])
		} else {
			c.pageStarts = readPageStarts(data[index.start-start:][:index.size], rows)
		}
	}
	return nil
}

// checkPageRows compares the header of a data page, which has just been counted, with the offset index.
// A scan that skips the page knows by that header alone which rows the pages after it hold.
func (c *column) checkPageRows() error {
	if c.pageStarts == nil {
		return nil
	}
	end := c.chunk.values
	if len(c.pageStarts) > 1 {
		c.pageStarts = c.pageStarts[1:]
		end = c.pageStarts[0]
	}
	if counted := c.chunk.values - c.entriesLeft; counted != end {
		return fmt.Errorf("a page ends at row %d by its header, but at row %d by the page index", counted, end)
	}
	return nil
}

// end leaves a chunk. If the scan has read only a part, and nothing has verified the headers
// that it passed, it counts the values of the remaining pages, since a wrong count shows only in the sum.
func (c *column) end(rows int64) error {
	untouched := c.next == c.chunk.start
	// From a remote store, that is not worth more than one request.
	costly := c.file.isRemote && c.chunk.end()-c.next > remoteWindow
	switch {
	case c.row == rows && (c.page.left > 0 || c.entriesLeft > 0):
		return c.withName(errors.New("its pages hold more rows than the footer states"))
	case untouched, costly, c.pageStarts != nil, c.headerSums != nil, c.file.checked:
		return nil
	case !c.file.isRemote:
		c.readAhead = usualHeaderSize
		defer func() { c.readAhead = 0 }()
	}
	for c.entriesLeft > 0 {
		if err := c.nextPage(); err != nil {
			return c.withName(err)
		}
	}
	return nil
}
