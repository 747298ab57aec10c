package window

import (
	"sort"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/spill"
)

// store is a spool whose rows have positions, from 0.
type store struct {
	spool *exec.Spool
	ends  []int // of each batch
}

func (s *store) len() int {
	if len(s.ends) == 0 {
		return 0
	}
	return s.ends[len(s.ends)-1]
}

func (s *store) append(batch *vector.Batch) error {
	s.ends = append(s.ends, s.len()+batch.Len)
	return s.spool.Add(batch)
}

func (s *store) reset() {
	s.ends = s.ends[:0]
	s.spool.Reset()
}

// reader holds the batch of a store that has the positions from lo up to hi. Its vectors are flat.
type reader struct {
	from    *store
	scratch spill.Scratch
	batch   *vector.Batch
	lo, hi  int
}

func (r *reader) seek(pos int) error {
	if r.lo <= pos && pos < r.hi {
		return nil
	}
	return r.load(pos)
}

func (r *reader) load(pos int) (err error) {
	i := sort.SearchInts(r.from.ends, pos+1)
	if r.batch, err = r.from.spool.Get(i, &r.scratch); err != nil {
		return err
	}
	r.hi = r.from.ends[i]
	r.lo = r.hi - r.batch.Len
	return nil
}

// chunk is one or more whole partitions.
type chunk struct {
	store
	task              *exec.Task
	partitions, peers marks // the first row of each
	memory            *memory.Reservation
	held              int64            // bytes that the functions hold
	levels            map[level]*store // of segment trees; kept from chunk to chunk for their files
}

func newChunk(t *exec.Task, columns []*types.Type) *chunk {
	return &chunk{store: store{spool: exec.NewSpool(t, columns)}, task: t, memory: t.Reserve(), levels: map[level]*store{}}
}

func (c *chunk) reader() *reader { return &reader{from: &c.store} }

func (c *chunk) add(batch *vector.Batch, partitions, peers []bool) error {
	if batch.Len == 0 {
		return nil
	}
	c.partitions.append(partitions)
	c.peers.append(peers)
	if err := c.hold(0); err != nil {
		return err
	}
	return c.append(batch)
}

// hold accounts for more, or fewer, bytes that cannot spill.
func (c *chunk) hold(bytes int64) error {
	c.held += bytes
	markBytes := int64(2 * c.len() / 8) // two bits for each row
	return c.memory.Require(c.held+markBytes, "One partition of a window function")
}

func (c *chunk) reset() {
	c.store.reset()
	c.partitions.reset()
	c.peers.reset()
	for _, states := range c.levels {
		states.reset()
	}
	c.held = 0
	c.memory.Release()
}

// ranges is a half-open range of positions for each of some rows.
type ranges struct{ lo, hi []int64 }

func newRanges(a *vector.Arena, n int) ranges {
	return ranges{vector.Alloc[int64](a, n), vector.Alloc[int64](a, n)}
}

// block is a batch of a chunk, with the partition and, if a call needs them, the peers of each row.
type block struct {
	*vector.Batch
	first            int64 // the position of its first row
	partition, peers ranges
}

func (c *chunk) forEachBlock(withPeers bool, f func(*block) error) error {
	r := c.reader()
	partitions := rangeWalker{marks: &c.partitions}
	peers := rangeWalker{marks: &c.peers}
	for r.hi < c.len() {
		if err := r.load(r.hi); err != nil {
			return err
		}
		err := c.task.Scoped(func() error {
			b := &block{Batch: r.batch, first: int64(r.lo), partition: partitions.rangesOf(c.task.Arena, r.lo, r.hi)}
			if withPeers {
				b.peers = peers.rangesOf(c.task.Arena, r.lo, r.hi)
			}
			return f(b)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
