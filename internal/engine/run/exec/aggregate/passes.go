package aggregate

import (
	"errors"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/run/exec"
)

var errSeveralGroups = errors.New("the run has several groups")

// canFinishInPasses reports whether a group that outgrows memory may still be finished from disk.
func (g *groupTable) canFinishInPasses() bool {
	return slices.ContainsFunc(g.calls, func(c call) bool { return c.Fn.InPasses != nil })
}

// finishInPasses emits the result of a run that holds the states of one group. If the run has more, it
// emits nothing and returns errSeveralGroups.
func (g *groupTable) finishInPasses(run *exec.Run, emit kernel.Emit) error {
	defer g.discard()
	err := run.Replay(func(batch *vector.Batch) error {
		ids := g.insertKeysOf(batch)
		if g.table.Len() > 1 {
			return errSeveralGroups
		}
		for _, c := range g.calls {
			c.Grow(1)
			if c.Fn.InPasses != nil {
				continue
			}
			if err := c.Merge(g.task.Context, ids, c.statesIn(batch)); err != nil {
				return err
			}
		}
		return g.requireMemory()
	})
	if err != nil {
		return err
	}
	return g.task.Scoped(func() error {
		out := g.resultKeys(0, 1)
		for _, c := range g.calls {
			result, err := g.resultOfRun(run, c)
			if err != nil {
				return err
			}
			out.Cols = append(out.Cols, result)
		}
		return emit(out)
	})
}

func (g *groupTable) resultOfRun(run *exec.Run, c call) (*vector.Vector, error) {
	if c.Fn.InPasses == nil {
		return c.Result(g.task.Context, 0, 1)
	}
	return c.Fn.InPasses(g.task.Context, func(emit kernel.Emit) error {
		return run.Replay(func(batch *vector.Batch) error { return emit(&vector.Batch{Len: batch.Len, Cols: c.statesIn(batch)}) })
	})
}
