// Package eval evaluates expressions over batches.
//
// An expression compiles to a graph of nodes in which equal subexpressions are one node. A node is
// evaluated in a frame: the batch, or the part of it that a CASE, AND, OR or COALESCE has left
// undecided. So a kernel only ever sees rows that the query asks for.
//
//	CASE WHEN y = 0 THEN 0 ELSE x / y END     y is 2 0 5
//
//	frame of rows 0 1 2    y = 0     true for row 1
//	frame of row 1         0
//	frame of rows 0 2      x / y     never sees the zero
package eval

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
)

// Program evaluates a list of expressions. It belongs to one task.
type Program struct {
	roots  []*node
	inputs []input
	slots  int
	impure bool // it cannot be run again on the same rows
}

// input says which column of a batch fills a slot of the outermost frame.
type input struct{ slot, col int }

// Eval returns the value of each expression for a batch of one or more rows.
func (p *Program) Eval(ctx *kernel.Context, batch *vector.Batch) ([]*vector.Vector, error) {
	values, err := p.frame(ctx, batch).evalAll(p.roots)
	if err != nil {
		return nil, p.earliestError(p.frame(ctx, batch), err, func(f *frame) error {
			_, err := f.evalAll(p.roots)
			return err
		})
	}
	return values, nil
}

// Select returns the ascending rows for which the program's one expression is true.
func (p *Program) Select(ctx *kernel.Context, batch *vector.Batch) ([]int32, error) {
	rows, err := p.frame(ctx, batch).trueRows(p.roots[0])
	if err != nil {
		return nil, p.earliestError(p.frame(ctx, batch), err, func(f *frame) error {
			_, err := f.trueRows(p.roots[0])
			return err
		})
	}
	return rows, nil
}

func (p *Program) frame(ctx *kernel.Context, batch *vector.Batch) *frame {
	f := &frame{ctx: ctx, n: batch.Len, values: make([]*vector.Vector, p.slots)}
	for _, in := range p.inputs {
		f.values[in.slot] = batch.Cols[in.col]
	}
	return f
}
