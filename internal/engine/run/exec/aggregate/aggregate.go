// Package aggregate groups rows in a hash table.
//
// Rows become states, and states become results. A batch of states has the keys and then the State
// columns of each call; it is what a partial aggregate sends through a shuffle, and what spills.
//
//	rows ──Partial──▶ states ──(shuffle)──Final──▶ results
//	rows ──────────────Complete──────────────────▶ results
package aggregate

import (
	"errors"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/invariants"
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

// partialGroups is the number of groups at which a partial aggregate emits its states and starts again, so that its table
// stays near the cache. BenchmarkAggregate/partial checks it and the numbers below.
var partialGroups = invariants.Threshold(1<<18, 8)

const (
	// Grouping is not worth its time when more than this share of the rows begin a new group.
	maxGroupsPerRow = 7.0 / 8
	// It is then bypassed for this many times the rows that showed it, so that trying again costs little.
	bypassFactor = 16
)

// Partial turns rows into states. It may give several for a key, and so never spills.
func Partial(t *exec.Task, node *plan.Aggregate, in exec.Input, emit kernel.Emit) error {
	g := newGroupTable(t, node)
	defer g.memory.Release()

	var groupedRows, rowsToBypass int
	err := in(func(batch *vector.Batch) error {
		if rowsToBypass > 0 {
			rowsToBypass -= batch.Len
			return g.emitUngrouped(batch, emit)
		}
		if err := g.update(batch); err != nil {
			return err
		}
		groupedRows += batch.Len
		groups := g.table.Len()
		if g.memory.Resize(g.size()) && groups < partialGroups {
			return nil
		}

		if float64(groups) > maxGroupsPerRow*float64(groupedRows) && groups >= t.BatchSize {
			rowsToBypass = bypassFactor * groupedRows
		}
		groupedRows = 0
		err := g.emitStates(emit)
		if isReserved := g.memory.Size() >= g.size(); isReserved {
			g.reset()
		} else {
			g.discard()
		}
		return err
	})
	if err != nil {
		return err
	}
	return g.emitStates(emit)
}

// Final turns states into results. No key may occur in two of the inputs.
func Final(t *exec.Task, node *plan.Aggregate, inputs []exec.Input, emit kernel.Emit) error {
	g := newGroupTable(t, node)
	return g.finishInputs(inputs, g.merge, emit)
}

// Complete turns rows into results. No key may occur in two of the inputs.
func Complete(t *exec.Task, node *plan.Aggregate, inputs []exec.Input, emit kernel.Emit) error {
	g := newGroupTable(t, node)
	return g.finishInputs(inputs, g.update, emit)
}

func (g *groupTable) finishInputs(inputs []exec.Input, add, emit kernel.Emit) error {
	defer g.memory.Release()
	for _, in := range inputs {
		if err := g.finish(in, add, 0, emit); err != nil {
			return err
		}
	}
	return nil
}

// finish groups an input and emits the results. Whenever memory is refused it moves the states to spill partitions,
// which it then finishes one by one, at the next level.
func (g *groupTable) finish(in exec.Input, add kernel.Emit, level int, emit kernel.Emit) error {
	var spilled *exec.SpillPartitions
	err := in(func(batch *vector.Batch) error {
		if err := add(batch); err != nil {
			return err
		}
		if g.memory.Resize(g.size()) {
			return nil
		}
		isOneLargeGroup := spilled == nil && g.table.Len() == 1 && !g.canFinishInPasses()
		if isOneLargeGroup || level == exec.MaxSpillLevels {
			return g.requireMemory()
		}
		if spilled == nil {
			spilled = exec.NewSpillPartitions(g.task, plan.TypesOf(StateColumns(g.node)), level)
		}
		return g.spill(spilled)
	})
	if err != nil {
		return err
	}
	if spilled == nil {
		defer g.reset()
		return g.emitResults(emit)
	}

	defer spilled.Close()
	if err := g.spill(spilled); err != nil {
		return err
	}
	if err := spilled.Finish(); err != nil {
		return err
	}
	for _, run := range spilled.Runs {
		if err := g.finishRun(run, level+1, emit); err != nil {
			return err
		}
	}
	return nil
}

// requireMemory holds the memory of a table that spilling cannot shrink.
func (g *groupTable) requireMemory() error {
	return g.memory.Require(g.size(), "Aggregating one group")
}

// spill moves all the states to disk.
func (g *groupTable) spill(partitions *exec.SpillPartitions) error {
	err := g.emitStates(func(states *vector.Batch) error { return partitions.Add(states, states.Cols[:len(g.node.Keys)]) })
	g.discard()
	g.memory.Release()
	return err
}

func (g *groupTable) finishRun(run *exec.Run, level int, emit kernel.Emit) error {
	if run.Rows == 0 {
		return nil
	}
	if g.canFinishInPasses() {
		if err := g.finishInPasses(run, emit); !errors.Is(err, errSeveralGroups) {
			return err
		}
	}
	return g.finish(run.Replay, g.merge, level, emit)
}
