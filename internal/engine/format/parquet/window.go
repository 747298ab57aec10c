package parquet

import (
	"cmp"

	"golang.org/x/sync/errgroup"

	"vonk/internal/engine/sparkerr"
)

// view returns a range of the file, from a window that moves forward through the chunk.
func (c *column) view(start int64, size int) ([]byte, error) {
	if at := start - c.windowStart; at < 0 || at+int64(size) > int64(len(c.window)) {
		if err := c.moveWindow(start, size); err != nil {
			return nil, err
		}
	}
	return c.window[start-c.windowStart:][:size], nil
}

// moveWindow fetches a range and, within the chunk, at least the header after it.
func (c *column) moveWindow(start int64, size int) (err error) {
	preferred := max(size+usualHeaderSize, cmp.Or(c.readAhead, c.file.windowSize()))
	restOfChunk := min(c.chunk.end(), c.file.size) - start
	wanted := extent{start: start, size: max(int64(size), min(int64(preferred), restOfChunk))}
	if c.file.checked {
		wanted = c.file.wholeBlocks(wanted)
	}
	c.window, err = c.file.fetch(&c.windowBuffer, wanted.start, int(wanted.size))
	c.windowStart = wanted.start
	return err
}

// prefetch fills the first windows of a row group's columns all at once, since a remote store takes much longer
// to answer than to send. After a failed read, view asks again and reports the error.
func prefetch(columns []*column) (err error) {
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	defer func() { err = cmp.Or(reads.Wait(), err) }()
	for _, c := range columns {
		start := c.chunk.start
		size := min(c.chunk.size, remoteWindow)
		if size <= 0 || start >= c.file.tailStart() {
			continue
		}
		data, err := c.file.resize(&c.windowBuffer, int(size))
		if err != nil {
			return err
		}
		*c.file.bytes += size
		reads.Go(func() (err error) {
			defer sparkerr.Recover(&err)
			n, _ := c.file.handle.ReadAt(data, start)
			c.window = data[:n]
			c.windowStart = start
			return nil
		})
	}
	return nil
}
