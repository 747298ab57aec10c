// Package cache keeps the rows of persisted plans.
//
// Persisting only notes a plan. A later query that contains it reads a Table in its place, and the
// first to do so fills that. Under memory pressure the rows used longest ago go first: to disk if their
// level allows, and otherwise away, to be computed again.
package cache

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/physical"
	"vonk/internal/engine/run/shuffle"
	"vonk/internal/engine/table"
)

// Level is Spark's storage level. Only Memory and Disk make a difference in one process.
type Level struct {
	Disk, Memory, OffHeap, Deserialized bool
	Replication                         int
}

// DefaultLevel is the level of cache().
var DefaultLevel = Level{Disk: true, Memory: true, Deserialized: true, Replication: 1}

// Cache is the persisted plans of an application. Plans are analyzed ones.
type Cache struct {
	// NextID numbers each plan as an RDD. Changed is told where its rows are now; nil is nowhere.
	NextID  func() int
	Changed func(id int, store *shuffle.Store)

	mu        sync.Mutex
	persisted []*entry
	filled    []*rows // checkpoints' too
	clock     int64
}

// entry is a persisted plan, or a checkpoint.
type entry struct {
	id      int
	name    string
	level   Level
	plan    plan.Node
	recipe  plan.Digest
	nodes   int
	planned time.Time     // when it was persisted, or last went stale
	filling chan struct{} // holds a token while a query fills it
	rows    *rows
	version int // counts the times that its rows went stale
}

// rows is one filling of an entry. It outlives the entry's interest for as long as queries read it.
type rows struct {
	entry    *entry
	store    *shuffle.Store
	shown    *physical.Node
	readers  int
	lastUsed int64
}

func (c *Cache) newEntry(name string, level Level) *entry {
	return &entry{id: c.NextID(), name: name, level: level, planned: time.Now(), filling: make(chan struct{}, 1)}
}

func (c *Cache) find(recipe plan.Digest) *entry {
	if i := slices.IndexFunc(c.persisted, func(e *entry) bool { return e.recipe == recipe }); i >= 0 {
		return c.persisted[i]
	}
	return nil
}

// Persist marks a plan, whose rows are kept when a query first needs them. Recipe is the plan's, and name may be empty.
func (c *Cache) Persist(n plan.Node, recipe plan.Digest, level Level, name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.find(recipe) == nil && (level.Memory || level.Disk || level.OffHeap) {
		e := c.newEntry(cmp.Or(name, n.String()), level)
		e.plan = n
		e.recipe = recipe
		e.nodes = count(n, map[plan.Node]int{})
		c.persisted = append(c.persisted, e)
	}
}

// Unpersist forgets the plan of a recipe.
func (c *Cache) Unpersist(recipe plan.Digest) {
	c.forget(func(e *entry) bool { return e.recipe == recipe })
}

// Clear forgets every plan.
func (c *Cache) Clear() { c.forget(func(*entry) bool { return true }) }

func (c *Cache) forget(match func(*entry) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.persisted = slices.DeleteFunc(c.persisted, func(e *entry) bool {
		if match(e) {
			e.level = Level{}
			c.drop(e)
		}
		return e.level == Level{}
	})
}

// Close frees all rows.
func (c *Cache) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.filled {
		r.store.Close()
	}
	c.filled = nil
}

// Level returns the level of a plan, which is zero unless it is persisted.
func (c *Cache) Level(n plan.Node) Level {
	recipe := plan.DigestAsWritten(n)
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.find(recipe); e != nil {
		return e.level
	}
	return Level{}
}

// Invalidate drops the rows of the plans that read a stale table. They stay persisted.
func (c *Cache) Invalidate(stale func(table.Table) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.persisted {
		plan.Walk(e.plan, func(n plan.Node) {
			if scan, ok := n.(*plan.Scan); ok && stale(scan.Table) {
				e.planned = time.Now()
				c.drop(e)
			}
		})
	}
}

func (c *Cache) drop(e *entry) {
	r := e.rows
	e.rows, e.version = nil, e.version+1
	if r != nil {
		c.Changed(e.id, nil)
		c.closeIfUnused(r)
	}
}

func (c *Cache) closeIfUnused(r *rows) {
	if r.readers == 0 && r.entry.rows != r {
		r.store.Close()
		c.filled = slices.DeleteFunc(c.filled, func(other *rows) bool { return other == r })
	}
}

// Reclaim is a memory.Reclaimer.
func (c *Cache) Reclaim(bytes int64) (freed int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range slices.SortedFunc(slices.Values(c.filled), func(x, y *rows) int { return cmp.Compare(x.lastUsed, y.lastUsed) }) {
		if freed >= bytes {
			break
		}
		if r.readers == 0 && !r.entry.level.Disk {
			freed += r.store.Bytes
			c.drop(r.entry)
		} else if moved := r.store.Reclaim(bytes - freed); moved > 0 {
			freed += moved
			c.Changed(r.entry.id, r.store)
		}
	}
	return freed
}

// Fill computes a plan's rows, and returns them with the operators that ran.
type Fill func(*Table) (*shuffle.Store, *physical.Node, error)

// Acquire makes a table readable until release is called. If it has no rows it fills them, or waits
// for the query that is doing so.
func (c *Cache) Acquire(ctx context.Context, t *Table, fill Fill) (release func(), _ error) {
	e := t.entry
	select {
	case e.filling <- struct{}{}:
		defer func() { <-e.filling }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	r := e.rows
	if r == nil {
		version, level := e.version, e.level
		store, shown, err := c.unlocked(t, fill, level)
		if err != nil {
			return nil, err
		}
		r = &rows{entry: e, store: store, shown: shown}
		c.filled = append(c.filled, r)
		if e.version == version && e.level != (Level{}) {
			e.rows = r
			c.Changed(e.id, store)
		}
	}
	c.clock++
	r.readers, r.lastUsed = r.readers+1, c.clock
	t.hold(r)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		r.readers--
		if r.readers == 0 && e.rows == r && !e.level.Disk && r.store.OnDisk() > 0 {
			c.drop(e) // It did not fit.
		} else {
			c.closeIfUnused(r)
		}
	}, nil
}

func (c *Cache) unlocked(t *Table, fill Fill, level Level) (*shuffle.Store, *physical.Node, error) {
	c.mu.Unlock()
	defer c.mu.Lock()
	store, shown, err := fill(t)
	if err == nil && level.Disk && !level.Memory && !level.OffHeap {
		store.Reclaim(math.MaxInt64)
	}
	return store, shown, err
}
