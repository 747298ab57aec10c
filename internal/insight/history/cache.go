package history

import (
	"fmt"
	"slices"
	"sync"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
)

// opened is one log's application in memory.
type opened struct {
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
	recent []*opened // the newest last
}

func (c *cache) get(name string) *opened {
	c.mu.Lock()
	defer c.mu.Unlock()
	o := &opened{name: name}
	if at := slices.IndexFunc(c.recent, func(o *opened) bool { return o.name == name }); at >= 0 {
		o = c.recent[at]
		c.recent = slices.Delete(c.recent, at, at+1)
	}
	c.recent = append(c.recent, o)
	return o
}

func (c *cache) resize(o *opened, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o.size = size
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
	o := c.get(log.Name)
	o.mu.Lock()
	defer o.mu.Unlock()
	defer func() {
		if fault := recover(); fault != nil { // a log that trips a bug of ours must not take the others with it
			o.view = nil
			err = fmt.Errorf("vonk cannot make sense of this log: %v", fault)
		}
	}()
	if o.view == nil || versionOf(o.view.Log) != versionOf(log) {
		const failed = 1 << 10
		if err := o.read(log); err != nil {
			c.resize(o, failed)
			return err
		}
		c.resize(o, o.view.Footprint())
	}
	return use(o.view)
}

func (o *opened) read(log *eventlog.Log) error {
	// Only a log in progress grows at its end. Any other change, such as a copy that goes on, has it read anew.
	grown := o.view != nil && o.view.Log.InProgress && log.Size() >= o.view.Log.Size() && o.view.CatchUp(o.reader) == nil
	a := app.New()
	if grown {
		a = o.view.App
	} else {
		o.view, o.reader = nil, eventlog.NewReader(log)
		if err := a.CatchUp(o.reader); err != nil {
			return err
		}
	}
	o.view = NewView(a)
	o.view.Log = log
	return nil
}

// version tells two states of a log apart.
type version struct {
	size, modified int64
	inProgress     bool
}

func versionOf(log *eventlog.Log) version {
	return version{log.Size(), log.Modified().UnixMilli(), log.InProgress}
}
