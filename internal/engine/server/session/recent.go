package session

import (
	"slices"
	"sync"
)

// maxRecent is the default of spark.connect.session.planCache.maxSize.
const maxRecent = 32

// recent keeps the values that were used last, as Spark Connect's cache of plans does.
type recent[K comparable, V any] struct {
	mu     sync.Mutex
	latest []recentEntry[K, V] // the most recently used is last
}

type recentEntry[K, V any] struct {
	key   K
	value V
}

func (r *recent[K, V]) get(key K) (V, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.use(key)
}

// add keeps a value unless its key has one, and returns the one that it has then.
func (r *recent[K, V]) add(key K, value V) V {
	r.mu.Lock()
	defer r.mu.Unlock()
	if kept, found := r.use(key); found {
		return kept
	}
	r.latest = append(r.latest, recentEntry[K, V]{key: key, value: value})
	r.latest = slices.Delete(r.latest, 0, max(0, len(r.latest)-maxRecent))
	return value
}

func (r *recent[K, V]) use(key K) (value V, found bool) {
	at := slices.IndexFunc(r.latest, func(other recentEntry[K, V]) bool { return other.key == key })
	if at < 0 {
		return value, false
	}
	used := r.latest[at]
	r.latest = append(slices.Delete(r.latest, at, at+1), used)
	return used.value, true
}
