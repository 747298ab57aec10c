package shuffle

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec/keytable"
	"vonk/internal/engine/run/exec/sorting"
	"vonk/internal/invariants"
	"vonk/internal/lists"
)

const (
	// SampleRows tell a key's share of all rows to within about one percentage point.
	SampleRows = 4096
	// To give ranges of about equal size, the sample has this many rows for each, up to a limit.
	sampleRowsPerRange = 60
	maxSampleRows      = 1 << 20
)

// maxSampleBytes bounds a sample of long keys, since it is outside the memory pool.
var maxSampleBytes = int64(invariants.Threshold(8<<20, 128<<10))

// Sample is an even sample of the keys of an exchange, and the same whichever map task runs first.
//
// It holds one row from each window of 2^level rows of each map task. When it is full the level goes up, and a coin keeps
// one of each two neighbors. The coin is a hash of the task and the window, so no period in the data can fool it.
// With a capacity of 4, the rows of one task might go like this:
//
//	level 0, after 4 rows    0 1 2 3
//	level 1, after 8 rows    1 2 5 6    one of each window of 2
//	level 2, after 9 rows    2 5 8      one of each window of 4
type Sample struct {
	capacity int
	level    atomic.Int32

	mu      sync.Mutex
	keys    *vector.Batch
	origins []origin // of each row of keys
}

// origin says which row of which map task a sampled key is.
type origin struct {
	mapTask int
	row     uint64
}

// NewSample returns the sample that a partitioning needs: for the bounds of its ranges, or to find the heavy keys among
// those that it hashes. It returns nil for the other schemes.
func (p Partitioning) NewSample() *Sample {
	keys := plan.TypesOf(plan.KeyExprs(p.Keys))
	switch p.Scheme {
	case ByHash:
		return newSample(keys, SampleRows)
	case ByRange:
		return newSample(keys, min(max(SampleRows, sampleRowsPerRange*p.Count), maxSampleRows))
	default:
		return nil
	}
}

func newSample(keys []*types.Type, capacity int) *Sample {
	return &Sample{capacity: capacity, keys: vector.NewBatch(nil, keys, 0)}
}

// pick returns the sampled row of a map task's window at some level. At each level down, the coin chooses a half.
func pick(mapTask int, window uint64, level int32) uint64 {
	for ; level > 0; level-- {
		coin := vector.Mix(uint64(mapTask)<<8|uint64(level), bits.RotateLeft64(window, 32)) >> 63
		window = 2*window + coin
	}
	return window
}

// Add offers the keys of a map task's next rows. The task has offered seen rows before.
func (s *Sample) Add(a *vector.Arena, mapTask int, seen uint64, keys *vector.Batch) {
	level := s.level.Load()
	end := seen + uint64(keys.Len)
	var rows []int32
	for window := seen >> level; window<<level < end; window++ {
		if row := pick(mapTask, window, level); row >= seen && row < end {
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
		s.origins = append(s.origins, origin{mapTask: mapTask, row: seen + uint64(row)})
	}
	if s.level.Load() != level { // Another task raised it meanwhile.
		s.thin()
	}
	for s.isOverfull() {
		s.level.Add(1)
		s.thin()
	}
}

func (s *Sample) isOverfull() bool {
	return s.keys.Len > s.capacity || (s.keys.Len > 1 && s.keys.Bytes() > maxSampleBytes)
}

// thin drops the rows that the current level does not pick.
func (s *Sample) thin() {
	level := s.level.Load()
	var kept []int32
	for i, from := range s.origins {
		if pick(from.mapTask, from.row>>level, level) == from.row {
			s.origins[len(kept)] = from
			kept = append(kept, int32(i))
		}
	}
	s.origins = s.origins[:len(kept)]
	s.keys = s.keys.Select(nil, kept).Clone()
}

// Bounds divides the keys into at most so many ranges of equal size, and returns the last key of each range but the last.
func (s *Sample) Bounds(order sorting.Order, ranges int) *vector.Batch {
	ranges = min(ranges, s.keys.Len)
	step := float64(s.keys.Len) / float64(ranges)
	target := step

	var bounds []int32
	isPastLastBound := func(row int32) bool {
		return len(bounds) == 0 || order.Compare(s.keys.Cols, int(row), s.keys.Cols, int(bounds[len(bounds)-1])) > 0
	}
	for i, row := range order.Permutation(s.keys.Cols, s.keys.Len, 1) {
		if len(bounds) >= ranges-1 {
			break
		}
		if float64(i+1) >= target && isPastLastBound(row) {
			bounds = append(bounds, row)
			target += step
		}
	}
	return s.keys.Select(nil, bounds).Clone()
}

// Heaviest returns the keys that have at least minShare of the rows, heaviest first, and their shares.
func (s *Sample) Heaviest(minShare float64) (keys *vector.Batch, shares []float64) {
	if s.keys.Len == 0 {
		return s.keys, nil
	}
	distinct := keytable.New(lists.Map(s.keys.Cols, func(col *vector.Vector) *types.Type { return col.Type }))
	ids := distinct.Insert(nil, s.keys)
	counts := make([]float64, distinct.Len())
	for _, id := range ids {
		counts[id]++
	}

	total := float64(s.keys.Len)
	heavy := slices.DeleteFunc(vector.Sequence(nil, 0, len(counts)), func(id int32) bool { return counts[id] < minShare*total })
	slices.SortFunc(heavy, func(x, y int32) int { return cmp.Compare(counts[y], counts[x]) })
	return distinct.Keys.Select(nil, heavy), lists.Map(heavy, func(id int32) float64 { return counts[id] / total })
}
