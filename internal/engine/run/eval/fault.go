package eval

import (
	"errors"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// isRowsFault tells an error that a value caused from the end of the query.
func (f *frame) isRowsFault(err error) bool {
	_, ok := errors.AsType[*sparkerr.Error](err)
	return ok && f.ctx.Err() == nil
}

// earliest returns the error of the first row that has one, given that run failed with err on a batch.
// Spark finishes a row before it begins the next, and a program finishes a column, so where several
// rows are at fault the two would meet different ones. Halving repeats the batch's work about once.
func (p *Program) earliest(f *frame, err error, run func(*frame) error) error {
	if p.impure || !f.isRowsFault(err) || f.n == 1 {
		return err
	}
	try := func(lo, hi int) error { return run(f.sub(vector.Sequence(f.ctx.Arena, lo, hi))) }
	lo, hi := 0, f.n
	for hi-lo > 1 {
		if mid := (lo + hi) / 2; try(lo, mid) != nil {
			hi = mid
		} else {
			lo = mid
		}
	}
	if alone := try(lo, hi); alone != nil {
		return alone
	}
	return err // only many rows together are at fault, as by their size
}
