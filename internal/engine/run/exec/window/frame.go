package window

import (
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec/sorting"
)

// framer finds the frames of a call's rows. Neither end ever moves back, and an empty frame has equal ends.
type framer struct {
	call
	arena      *vector.Arena
	start, end frameEnd
}

func newFramer(c *chunk, call call) *framer {
	return &framer{
		call:  call,
		arena: c.task.Arena,
		start: frameEnd{bound: call.Frame.Start, edgeColumn: call.startEdge, keys: c.reader()},
		end:   frameEnd{bound: call.Frame.End, edgeColumn: call.endEdge, keys: c.reader(), isUpper: true},
	}
}

// frameEnd is one end of the frames. The lower end is a frame's first position, and the upper is the one after its last.
type frameEnd struct {
	bound   plan.Bound
	isUpper bool

	// For a RANGE frame with an offset:
	edgeColumn int     // the stored column with each row's sort key, moved by the offset
	keys       *reader // in which that edge is searched
	pos        int64   // where the search has got to
}

func (f *framer) frames(b *block) (frames ranges, err error) {
	if frames.lo, err = f.positions(b, &f.start); err != nil {
		return frames, err
	}
	if frames.hi, err = f.positions(b, &f.end); err != nil {
		return frames, err
	}
	hi := vector.Alloc[int64](f.arena, b.Len)
	for row := range hi {
		hi[row] = max(frames.hi[row], frames.lo[row])
	}
	return ranges{frames.lo, hi}, nil
}

// positions returns where one end of the frame is for each row of a block.
func (f *framer) positions(b *block, end *frameEnd) ([]int64, error) {
	switch {
	case end.bound.Kind == plan.UnboundedPreceding:
		return b.partition.lo, nil
	case end.bound.Kind == plan.UnboundedFollowing:
		return b.partition.hi, nil
	case end.bound.Edge != nil:
		return f.searchEdges(b, end)
	case f.Frame.Range && end.isUpper:
		return b.peers.hi, nil
	case f.Frame.Range:
		return b.peers.lo, nil
	}

	shift := b.first
	if end.isUpper {
		shift++
	}
	switch end.bound.Kind {
	case plan.Preceding:
		shift -= end.bound.Rows
	case plan.Following:
		shift += end.bound.Rows
	default: // CURRENT ROW has no offset.
	}
	out := vector.Alloc[int64](f.arena, b.Len)
	for row := range out {
		out[row] = min(max(int64(row)+shift, b.partition.lo[row]), b.partition.hi[row])
	}
	return out, nil
}

// searchEdges moves through the sort keys to the first that is after each row's edge or, for the lower end, equal to it.
func (f *framer) searchEdges(b *block, end *frameEnd) ([]int64, error) {
	edges := b.Cols[end.edgeColumn]
	out := vector.Alloc[int64](f.arena, b.Len)
	for row := range out {
		for end.pos = max(end.pos, b.partition.lo[row]); end.pos < b.partition.hi[row]; end.pos++ {
			if err := end.keys.seek(int(end.pos)); err != nil {
				return nil, err
			}
			keys := end.keys.batch.Cols[f.key]
			at := int(end.pos) - end.keys.lo
			order := sorting.Directed(f.order, vector.Compare(keys, at, edges, row), keys.Nulls.Get(at) || edges.Nulls.Get(row))
			if order > 0 || (order == 0 && !end.isUpper) {
				break
			}
		}
		out[row] = end.pos
	}
	return out, nil
}
