// Package aggregate groups rows in a hash table.
//
// Rows become states, and states become results. A batch of states has the keys and then the State
// columns of each call; it is what a partial aggregate sends through a shuffle, and what spills.
package aggregate

import (
	"errors"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// StateColumns returns the columns of a batch of states.
func StateColumns(node *plan.Aggregate) []*plan.Column {
	columns := plan.ColumnsOf(node.Keys)
	for _, call := range callsOf(node) {
		for _, state := range call.Fn.State {
			columns = append(columns, plan.NewColumn(call.Fn.Name, state, true))
		}
	}
	return columns
}

// A partial aggregate starts afresh at this many groups, so that its table stays near the cache.
const partialGroups = 1 << 18

// Partial turns rows into states. It may give several for a key, and so never spills.
func Partial(t *exec.Task, node *plan.Aggregate, in exec.Input, emit kernel.Emit) error {
	g, memory := newGroups(t, node), t.Reserve()
	defer memory.Release()
	var rows, ungrouped int
	err := in(func(batch *vector.Batch) error {
		if ungrouped > 0 {
			ungrouped -= batch.Len
			return g.passOn(batch, emit)
		}
		if err := g.update(batch); err != nil {
			return err
		}
		rows += batch.Len
		if memory.Resize(g.size()) && g.table.Len() < partialGroups {
			return nil
		}
		if 8*g.table.Len() > 7*rows && g.table.Len() >= t.BatchSize {
			// Grouping gains next to nothing, so it rests for a while.
			ungrouped = 16 * rows
		}
		err := g.emitStates(emit)
		g.reset(memory.Size() >= g.size())
		rows = 0
		return err
	})
	if err != nil {
		return err
	}
	return g.emitStates(emit)
}

// Final turns states into results. No key may occur in two of the inputs.
func Final(t *exec.Task, node *plan.Aggregate, inputs []exec.Input, emit kernel.Emit) error {
	g := newGroups(t, node)
	return g.finishEach(inputs, g.merge, emit)
}

// Complete turns rows into results. No key may occur in two of the inputs.
func Complete(t *exec.Task, node *plan.Aggregate, inputs []exec.Input, emit kernel.Emit) error {
	g := newGroups(t, node)
	return g.finishEach(inputs, g.update, emit)
}

func (g *groups) finishEach(inputs []exec.Input, add, emit kernel.Emit) error {
	g.memory = g.task.Reserve()
	defer g.memory.Release()
	for _, in := range inputs {
		if err := g.finish(in, add, 0, emit); err != nil {
			return err
		}
	}
	return nil
}

// maxLevels of fans divide any set of keys; what is still too large is the state of one key.
const maxLevels = 6

const oneGroup = "The aggregate of one group"

// finish groups an input and emits the results. Whenever memory is refused it moves the states to a
// fan on disk, whose runs it then finishes one by one.
func (g *groups) finish(in exec.Input, add kernel.Emit, level int, emit kernel.Emit) error {
	var fan *exec.Fan
	spill := func() error {
		if fan == nil {
			fan = exec.NewFan(g.task, plan.TypesOf(StateColumns(g.node)), level)
		}
		err := g.emitStates(func(states *vector.Batch) error { return fan.Add(states, states.Cols[:len(g.node.Keys)]) })
		g.reset(false)
		g.memory.Release()
		return err
	}
	err := in(func(batch *vector.Batch) error {
		if err := add(batch); err != nil || g.memory.Resize(g.size()) {
			return err
		}
		if (g.table.Len() == 1 && fan == nil && !g.takesPasses()) || level == maxLevels {
			return g.memory.Require(g.size(), oneGroup)
		}
		return spill()
	})
	if err != nil {
		return err
	}
	if fan == nil {
		defer g.reset(true)
		return g.emitResults(emit)
	}
	defer fan.Close()
	if err := spill(); err != nil {
		return err
	}
	if err := fan.Finish(); err != nil {
		return err
	}
	for _, run := range fan.Runs {
		if err := g.finishRun(run, level+1, emit); err != nil {
			return err
		}
	}
	return nil
}

func (g *groups) finishRun(run *exec.Run, level int, emit kernel.Emit) error {
	if run.Rows == 0 {
		return nil
	}
	if g.takesPasses() {
		if err := g.finishInPasses(run, emit); !errors.Is(err, errSeveralGroups) {
			return err
		}
	}
	return g.finish(run.Replay, g.merge, level, emit)
}
