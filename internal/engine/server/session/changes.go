package session

import (
	"slices"
	"sync"

	"vonk/internal/engine/table"
)

// changes remembers the paths that an application has written to or refreshed.
type changes struct {
	mu    sync.Mutex
	count int64
	last  map[string]int64 // count after each path's last change
	// cached has the identities of tables whose cached rows went stale. An old listing of one must not
	// fill the cache again.
	cached map[string]bool
}

func (c *changes) add(path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.count++
	if c.last == nil {
		c.last = map[string]int64{}
	}
	c.last[path] = c.count
}

func (c *changes) addCached(t table.Table) {
	for _, root := range t.Layout().Roots {
		c.add(root)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cached == nil {
		c.cached = map[string]bool{}
	}
	c.cached[t.Identity()] = true
}

func (c *changes) now() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.count
}

// outdates reports whether a table has to be refreshed. As in Spark, a DataFrame sees what the application writes
// later only if it reads a table of the catalog, a table with versions, or files that are cached.
func (c *changes) outdates(t *openTable) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.ContainsFunc(t.Layout().Roots, func(root string) bool { return c.last[root] > t.openedAt }) {
		return false
	}
	_, versioned := t.Table.(table.Versioned)
	return versioned || t.definition != nil || c.cached[t.Identity()]
}
