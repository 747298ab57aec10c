package eval

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
)

// frame is the rows being evaluated, with the values known for them.
type frame struct {
	ctx    *kernel.Context
	n      int
	values []*vector.Vector // by slot

	parent  *frame
	rows    []int32 // of parent
	retries int     // by the calls around this frame; see neededArguments
}

// sub returns the frame of the given rows, which may repeat.
func (f *frame) sub(rows []int32) *frame {
	return &frame{ctx: f.ctx, n: len(rows), values: make([]*vector.Vector, len(f.values)), parent: f, rows: rows, retries: f.retries}
}

// narrow returns the frame of some ascending rows.
func (f *frame) narrow(rows []int32) *frame {
	if len(rows) == f.n {
		return f
	}
	return f.sub(rows)
}

// known returns the value in a slot if this frame or one around it has it.
func (f *frame) known(slot int) *vector.Vector {
	if f.values[slot] == nil && f.parent != nil {
		if outer := f.parent.known(slot); outer != nil {
			f.values[slot] = outer.Select(f.ctx.Arena, f.rows)
		}
	}
	return f.values[slot]
}

func (f *frame) eval(n *node) (value *vector.Vector, err error) {
	if n.slot != none {
		value = f.known(n.slot)
		if value != nil {
			return value, nil
		}
	}
	value = n.fromMemo(f)
	if value == nil {
		value, err = n.compute(f)
	}
	if n.slot != none {
		f.values[n.slot] = value
	}
	return value, err
}

func (f *frame) evalAll(nodes []*node) (values []*vector.Vector, err error) {
	values = make([]*vector.Vector, len(nodes))
	for i, n := range nodes {
		if values[i], err = f.eval(n); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (f *frame) trueRows(n *node) ([]int32, error) {
	if value := n.fromMemo(f); value != nil {
		return value.TrueRows(f.ctx.Arena), nil
	}
	if n.filter != nil {
		return n.filter(f)
	}
	value, err := f.eval(n)
	if err != nil {
		return nil, err
	}
	return value.TrueRows(f.ctx.Arena), nil
}

// pending is the rows of a frame that are still undecided.
type pending struct {
	outer *frame
	*frame
	rows []int32 // of outer; nil while they are all of it
}

func (f *frame) pending() *pending { return &pending{outer: f, frame: f} }

// inOuter returns rows of the pending frame as rows of the outer one.
func (p *pending) inOuter(rows []int32) []int32 {
	if p.rows == nil {
		return rows
	}
	return vector.Gather(p.ctx.Arena, p.rows, rows)
}

// keep leaves only the given rows pending.
func (p *pending) keep(rows []int32) {
	if len(rows) < p.n {
		p.rows = p.inOuter(rows)
		p.frame = p.outer.sub(p.rows)
	}
}

// drop leaves all but the given rows pending.
func (p *pending) drop(rows []int32) {
	if len(rows) > 0 {
		p.keep(vector.Complement(p.ctx.Arena, rows, p.n))
	}
}

// remaining returns the pending rows as rows of the outer frame.
func (p *pending) remaining() []int32 {
	if p.frame == p.outer {
		return vector.Sequence(p.ctx.Arena, 0, p.n)
	}
	return p.rows
}
