package shuffle

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec/keytable"
	"vonk/internal/engine/run/exec/sorting"
)

const sampleBytes = 8 << 20

// Sample is an even sample of the keys of an exchange, the same whichever task runs first.
//
// It holds one row of every 2^level of each task. When it is full the level goes up, and of each two
// neighbours a coin keeps one. The coin is a hash, so no period in the data can fool it.
type Sample struct {
	capacity int
	level    atomic.Int32

	mu     sync.Mutex
	keys   *vector.Batch
	places []place
}

type place struct {
	task int
	row  uint64
}

// NewSample returns a sample of at most capacity rows.
func NewSample(keys []*types.Type, capacity int) *Sample {
	return &Sample{capacity: capacity, keys: vector.NewBatch(nil, keys, 0)}
}

// pick returns the sampled row of a task's window-th run of 2^level rows.
func pick(task int, window uint64, level int32) uint64 {
	for ; level > 0; level-- {
		window = 2*window + vector.Mix(uint64(task)<<8|uint64(level), window<<32|window>>32)>>63
	}
	return window
}

// Add offers the keys of a task's rows, of which it has offered seen before.
func (s *Sample) Add(a *vector.Arena, task int, seen uint64, keys *vector.Batch) {
	level, end := s.level.Load(), seen+uint64(keys.Len)
	var rows []int32
	for window := seen >> level; window<<level < end; window++ {
		if row := pick(task, window, level); row >= seen && row < end {
			rows = append(rows, int32(row-seen))
		}
	}
	if len(rows) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keys.Append(keys.Select(a, rows))
	for _, row := range rows {
		s.places = append(s.places, place{task, seen + uint64(row)})
	}
	if s.level.Load() != level {
		s.thin()
	}
	for s.keys.Len > s.capacity || (s.keys.Len > 1 && s.keys.Bytes() > sampleBytes) {
		s.level.Add(1)
		s.thin()
	}
}

func (s *Sample) thin() {
	level := s.level.Load()
	var kept []int32
	for i, at := range s.places {
		if pick(at.task, at.row>>level, level) == at.row {
			s.places[len(kept)], kept = at, append(kept, int32(i))
		}
	}
	s.places, s.keys = s.places[:len(kept)], s.keys.Select(nil, kept).Clone()
}

// Bounds returns the last key of each range but the last, for at most so many ranges of equal size.
func (s *Sample) Bounds(order sorting.Order, ranges int) *vector.Batch {
	var bounds []int32
	step := float64(s.keys.Len) / float64(min(ranges, s.keys.Len))
	target := step
	for i, row := range order.Permutation(s.keys.Cols, s.keys.Len, 1) {
		if len(bounds) >= min(ranges, s.keys.Len)-1 {
			break
		}
		if float64(i+1) >= target && (len(bounds) == 0 || order.Compare(s.keys.Cols, int(row), s.keys.Cols, int(bounds[len(bounds)-1])) > 0) {
			bounds, target = append(bounds, row), target+step
		}
	}
	return s.keys.Select(nil, bounds).Clone()
}

// Heaviest returns, heaviest first, the keys that have at least a share of the rows, and their shares.
func (s *Sample) Heaviest(least float64) (keys *vector.Batch, shares []float64) {
	if s.keys.Len == 0 {
		return s.keys, nil
	}
	columns := make([]*types.Type, len(s.keys.Cols))
	for i, col := range s.keys.Cols {
		columns[i] = col.Type
	}
	table := keytable.New(columns)
	ids := table.Insert(nil, s.keys)
	counts := make([]float64, table.Len())
	for _, id := range ids {
		counts[id]++
	}
	total := float64(s.keys.Len)
	heavy := slices.DeleteFunc(vector.Sequence(nil, 0, len(counts)), func(id int32) bool { return counts[id] < least*total })
	slices.SortFunc(heavy, func(x, y int32) int { return cmp.Compare(counts[y], counts[x]) })
	for _, id := range heavy {
		shares = append(shares, counts[id]/total)
	}
	return table.Keys.Select(nil, heavy), shares
}
