package session

import (
	"sync"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/cache"
)

// persisted records which sessions asked for each plan in the cache. All sessions share the cache, as on Spark, but a
// server outlives them, so a plan stays only as long as one of those sessions does.
type persisted struct {
	mu     sync.Mutex
	owners map[plan.Digest]map[*Session]bool // by digest
}

// Persist makes the cache keep a plan's rows until they are unpersisted or the session is closed. Name may be empty.
func (s *Session) Persist(n plan.Node, level cache.Level, name string) {
	digest := plan.DigestAsWritten(n)
	p := &s.persisted
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owners == nil {
		p.owners = map[plan.Digest]map[*Session]bool{}
	}
	if p.owners[digest] == nil {
		p.owners[digest] = map[*Session]bool{}
	}
	p.owners[digest][s] = true
	s.Engine.Cache.Persist(n, digest, level, name)
}

// Unpersist takes a plan out of the cache, whichever sessions put it there.
func (h *Host) Unpersist(n plan.Node) {
	digest := plan.DigestAsWritten(n)
	h.persisted.mu.Lock()
	defer h.persisted.mu.Unlock()
	delete(h.persisted.owners, digest)
	h.Engine.Cache.Unpersist(digest)
}

// ClearCache takes every plan out of the cache.
func (h *Host) ClearCache() {
	h.persisted.mu.Lock()
	defer h.persisted.mu.Unlock()
	clear(h.persisted.owners)
	h.Engine.Cache.Clear()
}

// ReleaseCaches frees what only this session had persisted. Call it when the session has ended.
func (s *Session) ReleaseCaches() {
	p := &s.persisted
	p.mu.Lock()
	defer p.mu.Unlock()
	for digest, owners := range p.owners {
		delete(owners, s)
		if len(owners) == 0 {
			delete(p.owners, digest)
			s.Engine.Cache.Unpersist(digest)
		}
	}
}
