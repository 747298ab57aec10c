package shuffle

import (
	"slices"
	"sync"
)

// Space is the open stores of an engine, whose memory it gives up under pressure.
type Space struct {
	mu     sync.Mutex
	stores []*Store
}

// Add registers a store.
func (s *Space) Add(store *Store) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stores = append(s.stores, store)
}

// Remove forgets a store.
func (s *Space) Remove(store *Store) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stores = slices.DeleteFunc(s.stores, func(other *Store) bool { return other == store })
}

// Close closes a store and forgets it.
func (s *Space) Close(store *Store) {
	s.Remove(store)
	store.Close()
}

// Reclaim is a memory.Reclaimer. The newest store goes first, since it is the last to be read.
func (s *Space) Reclaim(bytes int64) (freed int64) {
	s.mu.Lock()
	stores := slices.Clone(s.stores)
	s.mu.Unlock()
	for _, store := range slices.Backward(stores) {
		freed += store.Reclaim(bytes - freed)
	}
	return freed
}
