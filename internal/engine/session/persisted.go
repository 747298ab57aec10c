package session

import (
	"sync"

	"vonk/internal/engine/cache"
	"vonk/internal/engine/plan"
)

// persisted records which sessions asked for each plan in the cache. All sessions share the cache, as on Spark, but a
// server outlives them, so a plan stays only as long as one of those sessions does.
type persisted struct {
	mu    sync.Mutex
	plans map[plan.Digest]*persistedPlan
}

type persistedPlan struct {
	plan   plan.Node
	owners map[*Session]bool
}

// Persist has the cache keep a plan's rows until they are unpersisted or the session is closed. Name may be empty.
func (s *Session) Persist(n plan.Node, level cache.Level, name string) {
	recipe := plan.Recipe(n)
	p := &s.persisted
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.plans == nil {
		p.plans = map[plan.Digest]*persistedPlan{}
	}
	if p.plans[recipe] == nil {
		p.plans[recipe] = &persistedPlan{plan: n, owners: map[*Session]bool{}}
	}
	p.plans[recipe].owners[s] = true
	s.Engine.Cache.Persist(n, level, name)
}

// Unpersist takes a plan out of the cache, whichever sessions put it there.
func (h *Host) Unpersist(n plan.Node) {
	recipe := plan.Recipe(n)
	h.persisted.mu.Lock()
	defer h.persisted.mu.Unlock()
	delete(h.persisted.plans, recipe)
	h.Engine.Cache.Unpersist(n)
}

// ClearCache takes every plan out of the cache.
func (h *Host) ClearCache() {
	h.persisted.mu.Lock()
	defer h.persisted.mu.Unlock()
	clear(h.persisted.plans)
	h.Engine.Cache.Clear()
}

// ReleaseCaches frees what only this session had persisted. Call it when the session has ended.
func (s *Session) ReleaseCaches() {
	p := &s.persisted
	p.mu.Lock()
	defer p.mu.Unlock()
	for recipe, kept := range p.plans {
		delete(kept.owners, s)
		if len(kept.owners) == 0 {
			delete(p.plans, recipe)
			s.Engine.Cache.Unpersist(kept.plan)
		}
	}
}
