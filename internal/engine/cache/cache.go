// Package cache keeps the rows of persisted plans.
package cache

import (
	"vonk/internal/engine/plan"
	"vonk/internal/engine/source"
)

// Level is Spark's storage level. Only Memory and Disk make a difference in one process.
type Level struct {
	Disk, Memory, OffHeap, Deserialized bool
	Replication                         int
}

// DefaultLevel is the level of cache().
var DefaultLevel = Level{Disk: true, Memory: true, Deserialized: true, Replication: 1}

// Cache is the persisted plans of an application. Plans are analyzed ones.
type Cache struct{}

// Persist marks a plan, whose rows are kept when a query first needs them. Name may be empty.
func (c *Cache) Persist(n plan.Node, level Level, name string) {}

// Unpersist forgets a plan.
func (c *Cache) Unpersist(n plan.Node) {}

// Level returns the level of a plan, which is zero unless it is persisted.
func (c *Cache) Level(n plan.Node) Level { return Level{} }

// Clear forgets every plan.
func (c *Cache) Clear() {}

// Invalidate drops the rows of the plans that read a stale table. They stay persisted.
func (c *Cache) Invalidate(stale func(source.Table) bool) {}
