// Package memory is the engine's one budget. Whatever grows with the data holds a Reservation, and
// asks before it grows; when refused, it spills.
//
// Cached blocks and finished shuffle output can be freed without their owner's help, so they register
// a Reclaimer. Running operators take memory from those, and never the other way round.
package memory

import (
	"sync"
	"sync/atomic"

	"vonk/internal/engine/sparkerr"
)

// Reclaimer tries to free the given bytes, and returns how many it freed.
type Reclaimer func(bytes int64) int64

// Pool is a budget of bytes.
type Pool struct {
	limit int64
	used  atomic.Int64

	mu         sync.Mutex // one reclaim at a time
	reclaimers []Reclaimer
}

// NewPool returns a pool of limit bytes.
func NewPool(limit int64) *Pool { return &Pool{limit: limit} }

// Limit returns the size of the pool.
func (p *Pool) Limit() int64 { return p.limit }

// Used returns the bytes reserved.
func (p *Pool) Used() int64 { return p.used.Load() }

// OnPressure adds a reclaimer. They are asked in the order in which they were added.
func (p *Pool) OnPressure(reclaim Reclaimer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reclaimers = append(p.reclaimers, reclaim)
}

func (p *Pool) take(bytes int64) bool {
	for {
		used := p.used.Load()
		if used+bytes > p.limit {
			return false
		}
		if p.used.CompareAndSwap(used, used+bytes) {
			return true
		}
	}
}

func (p *Pool) takeOrReclaim(bytes int64) bool {
	if p.take(bytes) {
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, reclaim := range p.reclaimers {
		for {
			if p.take(bytes) {
				return true
			}
			if reclaim(p.Used()+bytes-p.limit) == 0 {
				break
			}
		}
	}
	return p.take(bytes)
}

// Reservation is one owner's part of a pool. It is not safe for concurrent use. A nil
// *Reservation grants everything.
type Reservation struct {
	pool       *Pool
	share      int64
	size, peak int64
}

// Reserve returns an empty reservation that Resize lets grow to share bytes, so that one task cannot
// starve the others.
func (p *Pool) Reserve(share int64) *Reservation { return &Reservation{pool: p, share: share} }

// Resize asks to hold size bytes in total. If it returns false, the owner spills and then asks for less.
func (r *Reservation) Resize(size int64) bool {
	return r == nil || (size <= max(r.size, r.share) && r.resize(size, r.pool.takeOrReclaim))
}

// ResizeIfFree is Resize for memory that is itself reclaimable: it takes only what is unused.
func (r *Reservation) ResizeIfFree(size int64) bool { return r.resize(size, r.pool.take) }

// Require holds size bytes in total for something that cannot spill, and fails only if that is more than the
// whole pool. It may overdraw the pool, which makes the other owners spill. The error begins with what.
func (r *Reservation) Require(size int64, what string) error {
	if r == nil {
		return nil
	}
	if size > r.pool.limit {
		return sparkerr.Spark.New("UNABLE_TO_ACQUIRE_MEMORY",
			"%s needs %d MiB, but all queries together have only %d MiB. Unable to acquire that much memory; raise --memory.",
			what, size>>20, r.pool.limit>>20)
	}
	r.resize(size, func(bytes int64) bool {
		if !r.pool.takeOrReclaim(bytes) {
			r.pool.used.Add(bytes)
		}
		return true
	})
	return nil
}

func (r *Reservation) resize(size int64, take func(int64) bool) bool {
	if size <= r.size {
		r.pool.used.Add(size - r.size)
	} else if !take(size - r.size) {
		return false
	}
	r.size = size
	r.peak = max(r.peak, size)
	return true
}

// Release gives everything back. The reservation may be used again.
func (r *Reservation) Release() { r.Resize(0) }

// Size returns the bytes held.
func (r *Reservation) Size() int64 {
	if r == nil {
		return 0
	}
	return r.size
}

// Peak returns the most bytes ever held.
func (r *Reservation) Peak() int64 { return r.peak }
