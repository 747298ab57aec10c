package eval

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// trueInAll returns the rows in which every operand is true. Each sees only the rows that the earlier ones kept.
func (f *frame) trueInAll(operands []*node) ([]int32, error) {
	p := f.pending()
	for _, operand := range operands {
		rows, err := p.trueRows(operand)
		if err != nil || len(rows) == 0 {
			return rows, err
		}
		p.keep(rows)
	}
	return p.remaining(), nil
}

// trueInAny returns the rows in which some operand is true. Each sees only the rows that the earlier ones did not take.
func (f *frame) trueInAny(operands []*node) ([]int32, error) {
	p := f.pending()
	for _, operand := range operands {
		rows, err := p.trueRows(operand)
		if err != nil {
			return nil, err
		}
		if len(rows) == p.n {
			return vector.Sequence(f.ctx.Arena, 0, f.n), nil
		}
		p.drop(rows)
	}
	return vector.Complement(f.ctx.Arena, p.remaining(), f.n), nil
}

// logical is AND or OR in three-valued logic: one operand equal to decisive (true for OR) decides a
// row, and otherwise a NULL makes it NULL.
func (f *frame) logical(operands []*node, decisive bool) (*vector.Vector, error) {
	out, values := vector.Make[bool](f.ctx.Arena, types.Boolean, f.n)
	for row := range values {
		values[row] = !decisive
	}
	p := f.pending()
	for _, operand := range operands {
		value, err := p.eval(operand)
		if err != nil {
			return nil, err
		}
		value = value.Flat(f.ctx.Arena)
		outer := p.remaining()
		undecided := vector.Alloc[int32](f.ctx.Arena, p.n)[:0]
		for i, x := range vector.Values[bool](value) {
			row := int(outer[i])
			switch {
			case value.Nulls.Get(i):
				out.SetNull(row)
			case x == decisive:
				values[row] = decisive
				if out.Nulls != nil {
					out.Nulls.Clear(row)
				}
				continue
			}
			undecided = append(undecided, int32(i))
		}
		if len(undecided) == 0 {
			break
		}
		p.keep(undecided)
	}
	return out, nil
}

// branches gathers the values of the rows that took each branch.
type branches struct {
	values []*vector.Vector
	rows   [][]int32
}

func (b *branches) add(value *vector.Vector, rows []int32) {
	b.values = append(b.values, value)
	b.rows = append(b.rows, rows)
}

func (b *branches) merge(f *frame, t *types.Type) *vector.Vector {
	if len(b.values) == 1 {
		return b.values[0].As(t)
	}
	b.values[0] = b.values[0].As(t)
	return vector.Interleave(f.ctx.Arena, b.values, b.rows, f.n)
}

// caseWhen evaluates CASE. The last of then is the ELSE.
func (f *frame) caseWhen(t *types.Type, when, then []*node) (*vector.Vector, error) {
	var taken branches
	p := f.pending()
	for i, cond := range when {
		rows, err := p.trueRows(cond)
		if err != nil {
			return nil, err
		}
		if len(rows) == 0 {
			continue
		}
		value, err := p.narrow(rows).eval(then[i])
		if err != nil {
			return nil, err
		}
		taken.add(value, p.inOuter(rows))
		if len(rows) == p.n {
			return taken.merge(f, t), nil
		}
		p.drop(rows)
	}
	value, err := p.eval(then[len(when)])
	if err != nil {
		return nil, err
	}
	taken.add(value, p.remaining())
	return taken.merge(f, t), nil
}

func (f *frame) coalesce(t *types.Type, operands []*node) (*vector.Vector, error) {
	var taken branches
	p := f.pending()
	for i, operand := range operands {
		value, err := p.eval(operand)
		if err != nil {
			return nil, err
		}
		nulls := vector.NullsOf(f.ctx.Arena, p.n, value)
		if nulls == nil || i == len(operands)-1 {
			taken.add(value, p.remaining())
			break
		}
		present := nulls.Unset(f.ctx.Arena, p.n)
		taken.add(value.Select(f.ctx.Arena, present), p.inOuter(present))
		p.drop(present)
	}
	return taken.merge(f, t), nil
}
