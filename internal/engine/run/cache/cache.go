// Package cache keeps the rows of persisted plans and of checkpoints.
//
//	Persist ─▶ entry ─▶ Substitute puts a Table in a query ─▶ Table.Acquire fills it ─▶ Table.Scan
//
// Persisting only notes a plan. A later query that contains it reads a Table in its place, and the first to do so fills that.
// Under memory pressure the least recently used rows go first: to disk if their level allows, and otherwise they are dropped,
// to be computed again.
//
// Vocabulary:
//
//   - An entry is a persisted plan or a checkpoint. It lasts while its rows are dropped and computed again.
//   - A filling is one computation of an entry's rows. A query that has acquired it can read it even after it is dropped.
//   - A Table is one query's view of an entry. To the planner it is a table like any other.
//   - A key is the digest by which a query finds a persisted plan in itself.
package cache

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/explain"
	"vonk/internal/engine/run/shuffle"
	"vonk/internal/engine/table"
)

// Cache is the persisted plans of an application. The plans are analyzed, and not optimized.
type Cache struct {
	// NextID numbers each entry as an RDD.
	NextID func() int
	// Changed is told where the rows of an RDD are now. A nil store means that they are gone.
	Changed func(id int, store *shuffle.Store)

	mu        sync.Mutex
	persisted []*entry
	fillings  []*filling // those of checkpoints too
	uses      int64      // counts the acquisitions, as a clock for eviction
}

// entry is a persisted plan or a checkpoint. The cache's lock guards what changes.
type entry struct {
	id    int
	name  string
	level Level // zero once it is unpersisted

	// Only a persisted plan has these.
	plan  plan.Node
	key   plan.Digest
	nodes int

	planned  time.Time     // when it was persisted, or last went stale
	fillLock chan struct{} // holds a token while a query fills it
	current  *filling      // nil if it has no rows
	version  int           // counts the times that its rows were dropped
}

// filling is one computation of an entry's rows.
type filling struct {
	entry    *entry
	store    *shuffle.Store
	picture  *explain.Node // of the operators that computed it
	readers  int
	lastUsed int64
}

func (c *Cache) newEntry(name string, level Level) *entry {
	return &entry{id: c.NextID(), name: name, level: level, planned: time.Now(), fillLock: make(chan struct{}, 1)}
}

func (c *Cache) find(key plan.Digest) *entry {
	if i := slices.IndexFunc(c.persisted, func(e *entry) bool { return e.key == key }); i >= 0 {
		return c.persisted[i]
	}
	return nil
}

// Persist marks a plan, whose rows are kept when a query first needs them. The key is its plan.DigestAsWritten, and name may be empty.
func (c *Cache) Persist(n plan.Node, key plan.Digest, level Level, name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.find(key) != nil || !level.keepsRows() {
		return
	}
	e := c.newEntry(cmp.Or(name, n.String()), level)
	e.plan = n
	e.key = key
	e.nodes = nodeCounts{}.of(n)
	c.persisted = append(c.persisted, e)
}

// Unpersist forgets the plan that has a key.
func (c *Cache) Unpersist(key plan.Digest) {
	c.forget(func(e *entry) bool { return e.key == key })
}

// Clear forgets every plan.
func (c *Cache) Clear() { c.forget(func(*entry) bool { return true }) }

func (c *Cache) forget(matches func(*entry) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.persisted {
		if matches(e) {
			e.level = Level{}
			c.dropRows(e)
		}
	}
	c.persisted = slices.DeleteFunc(c.persisted, matches)
}

// Close frees all rows.
func (c *Cache) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.fillings {
		f.store.Close()
	}
	c.fillings = nil
}

// Level returns the level of a plan, which is zero unless it is persisted.
func (c *Cache) Level(n plan.Node) Level {
	key := plan.DigestAsWritten(n)
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.find(key); e != nil {
		return e.level
	}
	return Level{}
}

// Invalidate drops the rows of the plans that read a stale table. They stay persisted.
func (c *Cache) Invalidate(isStale func(table.Table) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.persisted {
		plan.Walk(e.plan, func(n plan.Node) {
			if scan, ok := n.(*plan.Scan); ok && isStale(scan.Table) {
				e.planned = time.Now()
				c.dropRows(e)
			}
		})
	}
}

// dropRows also keeps a filling that is under way from becoming the entry's.
func (c *Cache) dropRows(e *entry) {
	dropped := e.current
	e.current = nil
	e.version++
	if dropped != nil {
		c.Changed(e.id, nil)
		c.closeIfUnused(dropped)
	}
}

func (c *Cache) closeIfUnused(f *filling) {
	if f.readers == 0 && f.entry.current != f {
		f.store.Close()
		c.fillings = slices.DeleteFunc(c.fillings, func(other *filling) bool { return other == f })
	}
}

// Reclaim is a memory.Reclaimer. Rows that a query is reading go to disk whatever their level.
func (c *Cache) Reclaim(bytes int64) (freed int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	byLastUse := func(x, y *filling) int { return cmp.Compare(x.lastUsed, y.lastUsed) }
	for _, f := range slices.SortedFunc(slices.Values(c.fillings), byLastUse) {
		if freed >= bytes {
			break
		}
		if f.readers == 0 && !f.entry.level.Disk {
			freed += f.store.Bytes
			c.dropRows(f.entry)
		} else if moved := f.store.Reclaim(bytes - freed); moved > 0 {
			freed += moved
			c.Changed(f.entry.id, f.store)
		}
	}
	return freed
}

// computeRows returns the rows of an entry, and the picture of the operators that ran.
type computeRows func() (*shuffle.Store, *explain.Node, error)

// acquire returns an entry's rows, which stay readable until release. If it has none, acquire computes them, or waits for the
// query that is doing so.
func (c *Cache) acquire(ctx context.Context, e *entry, compute computeRows) (*filling, error) {
	select {
	case e.fillLock <- struct{}{}:
		defer func() { <-e.fillLock }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	f := e.current
	if f == nil {
		var err error
		if f, err = c.fill(e, compute); err != nil {
			return nil, err
		}
	}
	c.uses++
	f.lastUsed = c.uses
	f.readers++
	return f, nil
}

// fill is called with the lock held, and gives it up while the rows are computed. If the entry goes stale or is unpersisted
// meanwhile, they serve only the query that asked for them.
func (c *Cache) fill(e *entry, compute computeRows) (*filling, error) {
	version, level := e.version, e.level
	f := &filling{entry: e}
	var err error
	c.unlocked(func() {
		if f.store, f.picture, err = compute(); err == nil && level.isDiskOnly() {
			f.store.Reclaim(math.MaxInt64)
		}
	})
	if err != nil {
		return nil, err
	}

	c.fillings = append(c.fillings, f)
	if e.version == version && e.level.keepsRows() {
		e.current = f
		c.Changed(e.id, f.store)
	}
	return f, nil
}

func (c *Cache) unlocked(work func()) {
	c.mu.Unlock()
	defer c.mu.Lock()
	work()
}

func (c *Cache) release(f *filling) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f.readers--
	e := f.entry
	didNotFit := !e.level.Disk && f.store.OnDisk() > 0
	if f.readers == 0 && e.current == f && didNotFit {
		c.dropRows(e)
	} else {
		c.closeIfUnused(f)
	}
}
