package window

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
)

// picker serves the functions that give the value of another row.
type picker struct {
	chunk     *chunk
	col       int
	values    *reader
	skipNulls bool
	from, to  counter // over the rows that are not NULL
}

func newPicker(c *chunk, col int, skipNulls bool) *picker {
	return &picker{chunk: c, col: col, values: c.reader(), skipNulls: skipNulls}
}

// markPresent reads the column once, before the first block.
func (p *picker) markPresent() error {
	present, r := &marks{}, p.chunk.reader()
	var flags []bool
	for r.hi < p.chunk.len() {
		if err := r.load(r.hi); err != nil {
			return err
		}
		flags = flags[:0]
		for row, nulls := 0, r.batch.Cols[p.col].Nulls; row < r.batch.Len; row++ {
			flags = append(flags, !nulls.Get(row))
		}
		present.append(flags)
	}
	p.from.marks, p.to.marks = present, present
	return p.chunk.hold(int64(present.len / 8))
}

// pick gives for each row the value that is steps rows on from its anchor, the anchor being step 0,
// if that is within its range. Elsewhere it gives the row's fallback, or without any NULL.
func (p *picker) pick(anchors []int64, steps int64, within ranges, fallback *vector.Vector) (*vector.Vector, error) {
	if p.skipNulls && p.from.marks == nil {
		if err := p.markPresent(); err != nil {
			return nil, err
		}
	}
	arena, r := p.chunk.task.Arena, p.values
	if err := r.seek(r.lo); err != nil {
		return nil, err
	}
	// Each value is copied once, however many rows pick it.
	picked := vector.New(arena, r.batch.Cols[p.col].Type, len(anchors)+1)
	index := vector.Alloc[int32](arena, len(anchors))
	pending, last := vector.Alloc[int32](arena, len(anchors))[:0], int64(-1)
	if fallback == nil {
		picked.AppendNull()
	} else {
		picked.Append(fallback)
	}
	for row, anchor := range anchors {
		pos := anchor + steps
		if p.skipNulls {
			pos = p.to.find(p.from.below(anchor) + steps)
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
		if pos != last {
			pending, last = append(pending, int32(int(pos)-r.lo)), pos
		}
		index[row] = int32(picked.Len + len(pending) - 1)
	}
	picked.Append(r.batch.Cols[p.col].Select(arena, pending))
	return picked.Select(arena, index), nil
}

// shifted computes lag and lead.
func shifted(c *chunk, call call) function {
	offset := int64(call.Args[1].(*plan.Literal).Value.(int32))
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

// nthValue gives the nth value of each frame, from 1, or for -1 the last.
func nthValue(c *chunk, call call, n int, skipNulls bool) function {
	p, f := newPicker(c, call.args[0], skipNulls), newFramer(c, call)
	return func(b *block) (*vector.Vector, error) {
		frames, err := f.frames(b)
		switch {
		case err != nil:
			return nil, err
		case n < 0:
			return p.pick(frames.hi, -1, frames, nil)
		}
		return p.pick(frames.lo, int64(n-1), frames, nil)
	}
}
