package history

import (
	"bytes"
	"sync"
	"time"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
)

// Live is the application of this process. Write its event log to it.
type Live struct {
	// The engine's writes only append, so that it never waits for a page to be drawn.
	writing sync.Mutex
	unread  []byte

	viewing sync.Mutex
	decoder eventlog.Decoder
	view    *View
}

// NewLive returns an application of which nothing is known yet.
func NewLive() *Live {
	a := app.New()
	a.Log.InProgress = true
	return &Live{view: NewView(a)}
}

// Write takes any part of the log's text. It never fails.
func (l *Live) Write(text []byte) (int, error) {
	const backlogBytes = 256 << 10 // decoded here when no page has asked, so that memory stays bounded
	l.writing.Lock()
	l.unread = append(l.unread, text...)
	full := len(l.unread) > backlogBytes
	l.writing.Unlock()
	if full && l.viewing.TryLock() {
		defer l.viewing.Unlock()
		l.catchUp()
	}
	return len(text), nil
}

func (l *Live) catchUp() {
	l.writing.Lock()
	end := bytes.LastIndexByte(l.unread, '\n') + 1
	lines := l.unread[:end]
	l.unread = bytes.Clone(l.unread[end:])
	l.writing.Unlock()
	if len(lines) == 0 {
		return
	}
	a := l.view.App
	for line := range bytes.Lines(lines) {
		if event, err := l.decoder.Decode(line); err != nil {
			a.Log.BrokenLines++
		} else if event != nil {
			a.Apply(event)
		}
	}
	a.Trim()
	l.view = NewView(a)
}

// View lends the application, whatever the key.
func (l *Live) View(_ string, use func(*View) error) error {
	l.viewing.Lock()
	defer l.viewing.Unlock()
	l.catchUp()
	// What is running is timed up to now, although no event has come.
	if a := l.view.App; a.Busy() {
		a.Last = max(a.Last, time.Now().UnixMilli())
		l.view = NewView(a)
	}
	return use(l.view)
}

// Entries lists the application, once it has started.
func (l *Live) Entries() (entries []Entry, pending int) {
	_ = l.View("", func(v *View) error { // which fails only if this function does
		if v.ID != "" {
			entries = []Entry{{Key: v.ID, Modified: v.Last}}
			v.summarize(&entries[0])
		}
		return nil
	})
	return entries, 1 - len(entries)
}

// Find returns the application if that is its id.
func (l *Live) Find(name string) []Entry {
	entries, _ := l.Entries()
	return entriesNamed(entries, name)
}
