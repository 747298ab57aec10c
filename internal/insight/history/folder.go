package history

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"vonk/internal/eventlog"
)

// Folder is the applications whose logs are under a path.
type Folder struct {
	fsys  fs.FS
	path  string
	index Index
	cache cache

	listing sync.Mutex // held while the folder is listed

	mu      sync.Mutex
	logs    map[string]*eventlog.Log // by name, as last listed
	known   map[string]Entry         // by the log's name
	sorted  []Entry                  // nil when out of date
	unsaved bool
}

// Open lists the logs at a path, and takes what the index knows of them. Watch or Scan reads the others.
// Opened applications are kept in about cacheBytes of memory.
func Open(fsys fs.FS, path string, index Index, cacheBytes int64) (*Folder, error) {
	f := &Folder{fsys: fsys, path: path, index: index, cache: cache{limit: cacheBytes}, known: index.load()}
	return f, f.list()
}

// Watch scans the folder until the context ends. A failure is reported, and tried again.
func (f *Folder) Watch(ctx context.Context, warn func(error)) {
	// The pause is ten times as long as a scan, so that watching costs little, but new logs still appear soon.
	const pauseFactor, minPause, maxPause = 10, time.Second, 10 * time.Second
	var lastError string
	for {
		began := time.Now()
		if err := f.Scan(ctx); err == nil {
			lastError = ""
		} else if err.Error() != lastError {
			lastError = err.Error()
			warn(err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(max(minPause, pauseFactor*time.Since(began)), maxPause)):
		}
	}
}

// Scan reads the logs that are new or have changed, newest first, and saves the index.
func (f *Folder) Scan(ctx context.Context) error {
	if err := f.list(); err != nil {
		return err
	}
	for _, log := range f.stale() {
		if ctx.Err() == nil {
			f.read(log)
		}
	}
	f.mu.Lock()
	entries := slices.Collect(maps.Values(f.known))
	unsaved := f.unsaved
	f.unsaved = false
	f.mu.Unlock()
	if !unsaved {
		return nil
	}
	return f.index.save(entries)
}

func (f *Folder) list() error {
	f.listing.Lock()
	defer f.listing.Unlock()
	found, err := eventlog.List(f.fsys, f.path)
	if err != nil {
		return err
	}
	logs := make(map[string]*eventlog.Log, len(found))
	for _, log := range found {
		logs[log.Name] = log
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.logs = logs
	for name, e := range f.known {
		if logs[name] != nil {
			continue
		}
		delete(f.known, name)
		f.sorted = nil
		f.unsaved = true
		if finished, ok := strings.CutSuffix(name, ".inprogress"); ok && logs[finished] != nil && f.known[finished].Log == "" {
			e.Log = finished
			e.Size = -1 // it keeps its place in the list until it is read again
			f.known[finished] = e
		}
	}
	return nil
}

func (f *Folder) isStale(log *eventlog.Log) bool {
	e, ok := f.known[log.Name]
	now := versionOf(log)
	return !ok || e.Size != now.size || e.Modified != now.modified || (e.Running && !now.inProgress)
}

func (f *Folder) stale() (logs []*eventlog.Log) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, log := range f.logs {
		if f.isStale(log) {
			logs = append(logs, log)
		}
	}
	slices.SortFunc(logs, func(x, y *eventlog.Log) int { return y.Modified().Compare(x.Modified()) })
	return logs
}

func (f *Folder) read(log *eventlog.Log) {
	e := Entry{Log: log.Name, Size: log.Size(), Modified: log.Modified().UnixMilli()}
	err := f.cache.view(log, func(v *View) error {
		v.summarize(&e)
		return nil
	})
	if err != nil {
		e.Error = err.Error()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.logs[log.Name] != nil {
		f.known[log.Name] = e
		f.sorted = nil
		f.unsaved = f.unsaved || !e.Running
	}
}

// longestKey keeps URLs readable. A longer id is replaced by a hash.
const longestKey = 100

var unfitForURL = regexp.MustCompile(`[^\w-]`)

// Entries lists the logs that have been read.
func (f *Folder) Entries() ([]Entry, int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sorted == nil {
		entries := slices.Collect(maps.Values(f.known))
		taken := map[string]bool{}
		slices.SortFunc(entries, func(x, y Entry) int {
			return cmp.Or(cmp.Compare(y.Start, x.Start), cmp.Compare(y.Attempt, x.Attempt), cmp.Compare(y.Log, x.Log))
		})
		for i, e := range slices.Backward(entries) { // the oldest first, so that a new log does not take another's key
			key := unfitForURL.ReplaceAllString(strings.Trim(e.App.ID+"_"+e.Attempt, "_"), "-")
			if key == "" || len(key) > longestKey || taken[key] {
				hash := fnv.New64a()
				_, _ = hash.Write([]byte(strings.TrimSuffix(e.Log, ".inprogress"))) // a hash never fails
				key = fmt.Sprintf("log-%x", hash.Sum64())
			}
			entries[i].Key = key
			taken[key] = true
		}
		f.sorted = entries
	}
	return f.sorted, len(f.logs) - len(f.known)
}

// entriesNamed picks the entry with a key or else the attempts of an application.
func entriesNamed(entries []Entry, name string) (found []Entry) {
	for _, e := range entries {
		if e.Error == "" && (e.Key == name || e.App.ID == name) {
			found = append(found, e)
		}
	}
	return found
}

// Find does not wait for a scan: it reads any new log that is named for the application, as Spark's are.
func (f *Folder) Find(name string) []Entry {
	entries, _ := f.Entries()
	if found := entriesNamed(entries, name); len(found) > 0 || name == "" || f.list() != nil {
		return found
	}
	for _, log := range f.stale() {
		if strings.Contains(strings.ToLower(log.Name), strings.ToLower(name)) {
			f.read(log)
		}
	}
	entries, _ = f.Entries()
	return entriesNamed(entries, name)
}

// View lends the application with a key.
func (f *Folder) View(key string, use func(*View) error) error {
	found := f.Find(key)
	if len(found) == 0 {
		return ErrNotFound
	}
	e := found[max(0, slices.IndexFunc(found, func(e Entry) bool { return e.Key == key }))]
	f.mu.Lock()
	log := f.logs[e.Log]
	f.mu.Unlock()
	if log == nil {
		return ErrNotFound
	}
	return f.cache.view(log, use)
}
