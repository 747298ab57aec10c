package schedule

import (
	"sync/atomic"

	"vonk/internal/engine/run/explain"
)

// LastRun is how the last run of one DataFrame was planned, which classic Spark's explain shows from then on.
type LastRun struct{ picture atomic.Pointer[explain.Node] }

func (r *LastRun) keep(final, initial *explain.Node) {
	if both := explain.FinalAndInitial(final, initial); both != nil {
		r.picture.Store(both)
	}
}

// kept returns nil if r is nil, or if no adaptive query has run.
func (r *LastRun) kept() *explain.Node {
	if r == nil {
		return nil
	}
	return r.picture.Load()
}
