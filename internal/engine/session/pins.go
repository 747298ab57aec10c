package session

import (
	"hash/maphash"
	"slices"
	"sync"
)

// maxPinned is the default of spark.connect.session.planCache.maxSize.
const maxPinned = 32

// Pins remembers the DataFrames that a client has lately analyzed or run. Spark Connect keeps their analyzed plans, and
// with those the seeds that expr("uuid()") and its like drew. So such a DataFrame has the same values wherever it is used again.
type Pins struct {
	mu     sync.Mutex
	latest []pin // the most recently used is last
}

type pin struct {
	planID int64
	salt   maphash.Seed
}

// Add pins a DataFrame, unless it is pinned already.
func (p *Pins) Add(planID int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, pinned := p.use(planID); !pinned {
		p.latest = append(p.latest, pin{planID, maphash.MakeSeed()})
		p.latest = p.latest[max(0, len(p.latest)-maxPinned):]
	}
}

// Salt returns what the seeds of a DataFrame are made from, if it is pinned.
func (p *Pins) Salt(planID int64) (salt maphash.Seed, pinned bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.use(planID)
}

func (p *Pins) use(planID int64) (salt maphash.Seed, pinned bool) {
	at := slices.IndexFunc(p.latest, func(other pin) bool { return other.planID == planID })
	if at < 0 {
		return salt, false
	}
	used := p.latest[at]
	p.latest = append(slices.Delete(p.latest, at, at+1), used)
	return used.salt, true
}
