package parquet

import (
	"sync"

	"vonk/internal/storage"
)

// cachedFooters is small, because the tasks of a scan take the splits of a file one after another.
const cachedFooters = 8

// footerCache keeps the last few footers of a table's large files, of which several tasks each read a part.
type footerCache struct {
	mu      sync.Mutex
	entries [cachedFooters]cachedFooter
	next    int // the entry to replace
}

type cachedFooter struct {
	file   storage.Entry
	footer *footer
}

// get returns nil unless it has the footer of the file as it is now.
func (c *footerCache) get(file storage.Entry) *footer {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if e.file.Path == file.Path && e.file.Size == file.Size && e.file.Modified.Equal(file.Modified) {
			return e.footer
		}
	}
	return nil
}

func (c *footerCache) put(file storage.Entry, f *footer) {
	if file.Size <= tailSize {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries[c.next] = cachedFooter{file: file, footer: f}
	c.next = (c.next + 1) % cachedFooters
}
