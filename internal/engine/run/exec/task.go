// Package exec is what the operators share; they are in the packages below it, a family each.
//
// Rows are pushed. An operator is a function that takes its Input and an emit: it runs the input
// with a callback of its own, and emits batches as it goes or when the input ends. A task is one
// such chain of calls over one partition, so a batch passes through a whole pipeline while it is in
// the cache. Batches are never empty, and are valid only until emit returns. An error from emit
// stops the operator at once.
//
// Whoever makes batches in a loop releases the arena after each; Task.Scoped does that.
package exec

import (
	"time"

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

// Reserve returns a reservation for one operator, which ends with the task at the latest.
func (t *Task) Reserve() *memory.Reservation {
	// A pipeline seldom has more than two operators that buffer at once.
	reservation := t.Pool.Reserve(t.Pool.Limit() / int64(2*t.Cores+1))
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

// Chunks calls f, scoped, for each range of at most BatchSize of n rows.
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

// InputOf returns the input that gives batches of any length.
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

// Drain emits, scoped, each batch that next gives until it gives nil.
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

// Record is what a task did, for the event log.
type Record struct {
	InputBytes, InputRows       int64
	OutputBytes, OutputRows     int64
	ShuffleBytes, ShuffleRows   int64 // written
	ShuffleTime                 time.Duration
	FetchedBytes, FetchedRows   int64
	FetchedBlocks               int64
	SpilledMemory, SpilledBytes int64
	ResultBytes                 int64
	PeakMemory                  int64

	Metrics map[*Metric]*int64

	timer *int64 // of the operator that is running
	since time.Time
}

// Metric is a figure that a plan node reports, in the terms of Spark's SQL metrics.
type Metric struct {
	ID   int64
	Name string
	Type string // sum, size or nsTiming
}

// Counter returns where the task adds to a metric.
func (r *Record) Counter(m *Metric) *int64 {
	if r.Metrics == nil {
		r.Metrics = map[*Metric]*int64{}
	}
	if r.Metrics[m] == nil {
		r.Metrics[m] = new(int64)
	}
	return r.Metrics[m]
}

// Charge has the time from now on added to timer, and returns the timer that had it until now.
func (r *Record) Charge(timer *int64) *int64 {
	now, previous := time.Now(), r.timer
	if previous != nil {
		*previous += int64(now.Sub(r.since))
	}
	r.timer, r.since = timer, now
	return previous
}

// Spilled records that an operator wrote what took memory bytes as disk bytes.
func (r *Record) Spilled(memory, disk int64) {
	r.SpilledMemory += memory
	r.SpilledBytes += disk
}
