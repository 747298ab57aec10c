package window

import (
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
)

// framer finds the frames of a call's rows. Neither end ever moves back, and an empty frame has equal ends.
type framer struct {
	call
	arena      *vector.Arena
	start, end edgeSearch
}

func newFramer(c *chunk, call call) *framer {
	return &framer{call: call, arena: c.task.Arena, start: edgeSearch{keys: c.reader()}, end: edgeSearch{keys: c.reader(), past: 1}}
}

// edgeSearch moves through the sort keys to the first that is at, or with past 1 beyond, a row's edge.
type edgeSearch struct {
	keys *reader
	pos  int64
	past int
}

func (f *framer) frames(b *block) (frames ranges, err error) {
	if frames.lo, err = f.bound(b, f.Frame.Start, f.startEdge, &f.start); err != nil {
		return frames, err
	}
	if frames.hi, err = f.bound(b, f.Frame.End, f.endEdge, &f.end); err != nil {
		return frames, err
	}
	hi := vector.Alloc[int64](f.arena, b.Len)
	for row := range hi {
		hi[row] = max(frames.hi[row], frames.lo[row])
	}
	return ranges{frames.lo, hi}, nil
}

func (f *framer) bound(b *block, bound plan.Bound, edge int, search *edgeSearch) ([]int64, error) {
	switch {
	case bound.Kind == plan.UnboundedPreceding:
		return b.partition.lo, nil
	case bound.Kind == plan.UnboundedFollowing:
		return b.partition.hi, nil
	case bound.Edge != nil:
		return f.search(b, b.Cols[edge], search)
	case f.Frame.Range && search.past == 0:
		return b.peers.lo, nil
	case f.Frame.Range:
		return b.peers.hi, nil
	}
	shift := b.first + int64(search.past)
	switch bound.Kind {
	case plan.Preceding:
		shift -= bound.Rows
	case plan.Following:
		shift += bound.Rows
	}
	out := vector.Alloc[int64](f.arena, b.Len)
	for row := range out {
		out[row] = min(max(int64(row)+shift, b.partition.lo[row]), b.partition.hi[row])
	}
	return out, nil
}

func (f *framer) search(b *block, edges *vector.Vector, s *edgeSearch) ([]int64, error) {
	out := vector.Alloc[int64](f.arena, b.Len)
	for row := range out {
		for s.pos = max(s.pos, b.partition.lo[row]); s.pos < b.partition.hi[row]; s.pos++ {
			if err := s.keys.seek(int(s.pos)); err != nil {
				return nil, err
			}
			if compare(f.order, s.keys.batch.Cols[f.key], int(s.pos)-s.keys.lo, edges, row) >= s.past {
				break
			}
		}
		out[row] = s.pos
	}
	return out, nil
}

// compare orders two values as a sort key does.
func compare(key plan.SortKey, x *vector.Vector, i int, y *vector.Vector, j int) int {
	order, reversed := vector.Compare(x, i, y, j), key.Descending
	if x.Nulls.Get(i) || y.Nulls.Get(j) {
		reversed = !key.NullsFirst
	}
	if reversed {
		return -order
	}
	return order
}
