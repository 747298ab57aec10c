package schedule

import (
	"context"
	"sync"
)

// Presence says whether a query's client is connected. The query of a client that is away goes on, since the client
// may come back and others may be waiting for a cache that it fills. But it must not keep the cores from the clients
// that are connected: its running tasks stop counting against them, and it starts one new task at a time.
type Presence struct {
	ownCore chan struct{} // holds a token while a task runs that started in the client's absence

	mu        sync.Mutex
	away      bool
	period    context.Context // ends when away changes
	endPeriod context.CancelFunc
}

// NewPresence returns the presence of a client that is connected.
func NewPresence() *Presence {
	p := &Presence{ownCore: make(chan struct{}, 1)}
	p.period, p.endPeriod = context.WithCancel(context.Background())
	return p
}

// SetAway says that the client has left, or has come back.
func (p *Presence) SetAway(away bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.away != away {
		p.endPeriod()
		p.away = away
		p.period, p.endPeriod = context.WithCancel(context.Background())
	}
}

// current may be called on nil, which is a client that never leaves.
func (p *Presence) current() (away bool, period context.Context) {
	if p == nil {
		return false, context.Background()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.away, p.period
}
