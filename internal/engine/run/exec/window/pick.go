package window

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
)

// picker serves the functions that give the value of another row.
type picker struct {
	chunk     *chunk
	col       int
	values    *reader
	skipNulls bool
	// With skipNulls these count the rows that are not NULL, up to the anchors and up to the picked rows.
	toAnchor, toPicked counter
}

func newPicker(c *chunk, col int, skipNulls bool) *picker {
	return &picker{chunk: c, col: col, values: c.reader(), skipNulls: skipNulls}
}

// markPresent notes the rows that are not NULL. It reads the column once, before the first block.
func (p *picker) markPresent() error {
	present := &marks{}
	r := p.chunk.reader()
	var flags []bool
	for r.hi < p.chunk.len() {
		if err := r.load(r.hi); err != nil {
			return err
		}
		flags = flags[:0]
		nulls := r.batch.Cols[p.col].Nulls
		for row := range r.batch.Len {
			flags = append(flags, !nulls.Get(row))
		}
		present.append(flags)
	}
	p.toAnchor.marks = present
	p.toPicked.marks = present
	return p.chunk.hold(int64(present.len / 8))
}

// pick gives for each row the value that is steps rows on from its anchor, the anchor being step 0,
// if that is within the row's range. Otherwise it gives the row's fallback, or NULL if fallback is nil.
func (p *picker) pick(anchors []int64, steps int64, within ranges, fallback *vector.Vector) (*vector.Vector, error) {
	if p.skipNulls && p.toAnchor.marks == nil {
		if err := p.markPresent(); err != nil {
			return nil, err
		}
	}
	arena := p.chunk.task.Arena
	r := p.values
	if err := r.seek(r.lo); err != nil {
		return nil, err
	}

	// The result is a dictionary: the fallbacks, and then each value once, however many rows pick it.
	picked := vector.New(arena, r.batch.Cols[p.col].Type, len(anchors)+1)
	index := vector.Alloc[int32](arena, len(anchors))
	pending := vector.Alloc[int32](arena, len(anchors))[:0] // rows of the reader's batch that are not yet copied
	lastPos := int64(-1)
	if fallback == nil {
		picked.AppendNull()
	} else {
		picked.Append(fallback)
	}

	for row, anchor := range anchors {
		pos := anchor + steps
		if p.skipNulls {
			pos = p.toPicked.find(p.toAnchor.below(anchor) + steps)
		}
		if pos < within.lo[row] || pos >= within.hi[row] {
			index[row] = 0
			if fallback != nil {
				index[row] = int32(row)
			}
			continue
		}
		if int(pos) < r.lo || int(pos) >= r.hi {
			picked.Append(r.batch.Cols[p.col].Select(arena, pending))
			pending = pending[:0]
			if err := r.load(int(pos)); err != nil {
				return nil, err
			}
		}
		if pos != lastPos {
			pending = append(pending, int32(int(pos)-r.lo))
			lastPos = pos
		}
		index[row] = int32(picked.Len + len(pending) - 1)
	}
	picked.Append(r.batch.Cols[p.col].Select(arena, pending))
	return picked.Select(arena, index), nil
}

// lagOrLead gives the value of the row at an offset, or the default outside the partition.
func lagOrLead(c *chunk, call call) function {
	offset := call.intArgument(1)
	if call.Op == kernel.OpLag {
		offset = -offset
	}
	p := newPicker(c, call.args[0], call.IgnoreNulls && offset != 0)
	ahead := min(max(offset, 0), 1) // counting forward begins after the row itself
	return func(b *block) (*vector.Vector, error) {
		anchors := vector.Alloc[int64](c.task.Arena, b.Len)
		for row := range anchors {
			anchors[row] = b.first + int64(row) + ahead
		}
		return p.pick(anchors, offset-ahead, b.partition, b.Cols[call.args[2]])
	}
}

// nthValue gives the nth value of each frame, counting from 1.
func nthValue(c *chunk, call call) function {
	steps := call.intArgument(1) - 1
	p := newPicker(c, call.args[0], call.IgnoreNulls)
	f := newFramer(c, call)
	return func(b *block) (*vector.Vector, error) {
		frames, err := f.frames(b)
		if err != nil {
			return nil, err
		}
		return p.pick(frames.lo, steps, frames, nil)
	}
}
