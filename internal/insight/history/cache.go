package history

import (
	"fmt"
	"slices"
	"sync"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
)

// cachedApp is one log's application in memory.
type cachedApp struct {
	name string
	size int64 // guarded by the cache's lock

	mu     sync.Mutex
	reader *eventlog.Reader
	view   *View
}

// cache keeps the most recently used applications, within a size. The last one used stays, however large.
type cache struct {
	limit int64

	mu     sync.Mutex
	recent []*cachedApp // the newest last
}

func (c *cache) get(name string) *cachedApp {
	c.mu.Lock()
	defer c.mu.Unlock()
	cached := &cachedApp{name: name}
	if at := slices.IndexFunc(c.recent, func(cached *cachedApp) bool { return cached.name == name }); at >= 0 {
		cached = c.recent[at]
		c.recent = slices.Delete(c.recent, at, at+1)
	}
	c.recent = append(c.recent, cached)
	return cached
}

func (c *cache) resize(cached *cachedApp, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cached.size = size
	var total int64
	for i, other := range slices.Backward(c.recent) {
		total += other.size
		if total > c.limit && i < len(c.recent)-1 {
			c.recent = slices.Delete(c.recent, 0, i+1)
			return
		}
	}
}

// view lends a log's application, after reading what is new in the log.
func (c *cache) view(log *eventlog.Log, use func(*View) error) (err error) {
	cached := c.get(log.Name)
	cached.mu.Lock()
	defer cached.mu.Unlock()
	defer func() {
		if fault := recover(); fault != nil { // a log that trips a bug of ours must not take the others with it
			cached.view = nil
			err = fmt.Errorf("internal error in vonk while reading this log: %v", fault)
		}
	}()
	if cached.view == nil || versionOf(cached.view.Log) != versionOf(log) {
		const failedSize = 1 << 10 // so that unreadable logs are evicted too
		if err := cached.read(log); err != nil {
			c.resize(cached, failedSize)
			return err
		}
		c.resize(cached, cached.view.Footprint())
	}
	return use(cached.view)
}

func (cached *cachedApp) read(log *eventlog.Log) error {
	// Only a log in progress grows at its end. Any other change, such as a copy in progress, means reading it again.
	mayHaveGrown := cached.view != nil && cached.view.Log.InProgress && log.Size() >= cached.view.Log.Size()
	a := app.New()
	if mayHaveGrown && cached.view.CatchUp(cached.reader) == nil {
		a = cached.view.App
	} else {
		cached.view = nil
		cached.reader = eventlog.NewReader(log)
		if err := a.CatchUp(cached.reader); err != nil {
			return err
		}
	}
	cached.view = NewView(a)
	cached.view.Log = log
	return nil
}

// version distinguishes two states of a log.
type version struct {
	size, modified int64
	inProgress     bool
}

func versionOf(log *eventlog.Log) version {
	return version{log.Size(), log.Modified().UnixMilli(), log.InProgress}
}
