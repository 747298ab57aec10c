package eval

import (
	"errors"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// isDataError reports whether a value caused an error, and not the cancellation of the query.
func (f *frame) isDataError(err error) bool {
	_, ok := errors.AsType[*sparkerr.Error](err)
	return ok && f.ctx.Err() == nil
}

// earliestError returns the error of the first row that has one, given that run failed with err on a batch.
// Spark finishes a row before it begins the next, and a program finishes a column, so where several
// rows fail the two would report different ones. A binary search repeats the batch's work about once.
func (p *Program) earliestError(f *frame, err error, run func(*frame) error) error {
	if p.impure || !f.isDataError(err) || f.n == 1 {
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
	return err // Only many rows together fail, for example by their size.
}
