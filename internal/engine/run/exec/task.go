// Package exec holds what the operators share. The operators are in the packages below it, one for each family.
//
// Rows are pushed. An operator is a function that takes its Input and an emit: it runs the input
// with a callback of its own, and emits batches as it goes or when the input ends. A task is one
// such chain of calls over one partition, so a batch passes through a whole pipeline while it is in
// the cache. Batches are never empty, and are valid only until emit returns. An error from emit
// stops the operator at once.
//
// Whoever makes batches in a loop releases the arena after each; Task.Scoped does that.
//
//	scan ──emit──▶ filter ──emit──▶ probe ──emit──▶ partial aggregate ──emit──▶ shuffle
//
// An operator that keeps rows reserves memory for them, and spills when it is refused:
//
//	Run              batches on disk, read in the order in which they were written
//	SpillPartitions  runs among which rows are divided by key, for a hash aggregate or join
//	Spool            batches that are read in any order, from memory while they fit and then from disk
package exec

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
	"vonk/internal/engine/run/spill"
)

// MaxBuffer is the most bytes that an operator keeps in one batch, whose offsets have 32 bits.
const MaxBuffer = 2 << 30

// Input pushes all of an operator's input rows to emit.
type Input func(emit kernel.Emit) error

// Task is one run of a pipeline over one partition.
type Task struct {
	*kernel.Context
	BatchSize int
	Cores     int
	Pool      *memory.Pool
	Disk      spill.Disk

	// Idle calls wait, and lends the task's core to others meanwhile.
	Idle func(wait func())

	*Record

	scratch spill.Scratch // for writing runs
}

// bufferingOperators is how many operators of one pipeline are expected to hold memory at once. There are seldom more.
const bufferingOperators = 2

// Reserve returns a reservation for one operator, which ends with the task at the latest.
func (t *Task) Reserve() *memory.Reservation {
	shares := bufferingOperators*t.Cores + 1 // The extra share leaves room for what no task owns.
	reservation := t.Pool.Reserve(t.Pool.Limit() / int64(shares))
	t.Defer(func() {
		t.PeakMemory = max(t.PeakMemory, reservation.Peak())
		reservation.Release()
	})
	return reservation
}

// NewFile returns a spill file that is closed with the task at the latest.
func (t *Task) NewFile(columns []*types.Type) *spill.File {
	file := spill.NewFile(t.Disk, columns)
	t.Defer(file.Close)
	return file
}

// Scoped calls f unless the query is cancelled, and then frees what f took from the arena.
func (t *Task) Scoped(f func() error) error {
	select {
	case <-t.Done():
		return t.Err()
	default:
	}
	mark := t.Arena.Mark()
	err := f()
	t.Arena.Release(mark)
	return err
}

// Chunks cuts n rows into ranges of at most BatchSize, and calls f for each through Scoped.
func (t *Task) Chunks(n int, f func(lo, hi int) error) error {
	for lo := 0; lo < n; lo += t.BatchSize {
		if err := t.Scoped(func() error { return f(lo, min(lo+t.BatchSize, n)) }); err != nil {
			return err
		}
	}
	return nil
}

// EmitAll emits a batch of any length, in batches of at most BatchSize.
func (t *Task) EmitAll(batch *vector.Batch, emit kernel.Emit) error {
	return t.Chunks(batch.Len, func(lo, hi int) error { return emit(batch.Slice(t.Arena, lo, hi)) })
}

// InputOf returns an input that gives the rows of some batches of any length.
func (t *Task) InputOf(batches []*vector.Batch) Input {
	return func(emit kernel.Emit) error {
		for _, batch := range batches {
			if err := t.EmitAll(batch, emit); err != nil {
				return err
			}
		}
		return nil
	}
}

// Drain emits the rows of each batch that next gives, until it gives nil.
func (t *Task) Drain(next func() (*vector.Batch, error), emit kernel.Emit) error {
	for {
		batch, err := next()
		if batch == nil || err != nil {
			return err
		}
		if err := t.EmitAll(batch, emit); err != nil {
			return err
		}
	}
}
