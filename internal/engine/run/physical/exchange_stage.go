package physical

import (
	"slices"
	"time"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/shuffle"
)

// ExchangeStage returns the next stage of an exchange from Ready. Finish must follow when its tasks have succeeded.
func (q *Query) ExchangeStage(ex *Exchange) *Stage {
	if ex.unranged != nil {
		return q.rangeStage(ex)
	}
	input := ex.node.Children[0]
	open := func(s *Stage) (*pipeline, error) {
		rows, err := input.open(s)
		if err != nil {
			return nil, err
		}
		q.opened = append(q.opened, ex)
		ex.sample = ex.NewSample()
		partitions := ex.Count
		if ex.Scheme == shuffle.ByRange {
			partitions = 1
		}
		partitioner := func(t *exec.Task) shuffle.Partitioner { return ex.Partitioner(t, ex.node.Columns, ex.sample) }
		return q.storing(ex, rows, partitions, partitioner), nil
	}
	return &Stage{Root: ex.node, Before: buildSteps(input), open: open}
}

// rangeStage returns the second stage of a range exchange, which divides the rows that the first has stored and sampled.
func (q *Query) rangeStage(ex *Exchange) *Stage {
	open := func(s *Stage) (*pipeline, error) {
		s.Parents = append(s.Parents, ex)
		rows := &pipeline{partitions: ex.unranged.MapTasks(), run: ex.unranged.ReadMap}
		bounds := ex.sample.Bounds(ex.Keys, ex.Count)
		partitioner := func(t *exec.Task) shuffle.Partitioner { return ex.RangePartitioner(t, ex.node.Columns, bounds) }
		return q.storing(ex, rows, bounds.Len+1, partitioner), nil
	}
	return &Stage{Root: ex.node, open: open}
}

// storing gives an exchange a new store, and returns the pipeline that writes some rows to it.
func (q *Query) storing(ex *Exchange, rows *pipeline, partitions int, partitioner func(*exec.Task) shuffle.Partitioner) *pipeline {
	ex.store = shuffle.NewStore(q.Pool, q.Disk, plan.TypesOf(ex.node.Columns), rows.partitions, partitions)
	q.Space.Add(ex.store)
	run := func(t *exec.Task, mapTask int, _ kernel.Emit) error {
		return ex.write(t, partitioner(t), rows.input(t, mapTask))
	}
	return &pipeline{partitions: rows.partitions, run: run}
}

// write runs one map task, and records its metrics.
func (ex *Exchange) write(t *exec.Task, partitioner shuffle.Partitioner, in exec.Input) error {
	timer := t.Counter(ex.metrics.writeTime)
	t.Charge(timer)
	defer t.Charge(nil) // after a panic
	written, err := ex.store.Write(t, partitioner, in)
	t.Charge(nil)

	*t.Counter(ex.metrics.spillSize) += written.SpilledBytes
	if ex.unranged == nil { // The second stage of a range exchange must not count the rows again.
		*t.Counter(ex.metrics.rows) += written.Rows
		*t.Counter(ex.metrics.dataSize) += written.Bytes
	}
	if !ex.isBroadcast() {
		*t.Counter(ex.metrics.shuffleBytes) += written.Bytes
		t.ShuffleBytes = written.Bytes
		t.ShuffleRows = written.Rows
		t.ShuffleTime = time.Duration(*timer)
	}
	return err
}

// Finish records that the stage from ExchangeStage has run. Unless the exchange IsDone then, it has another.
func (q *Query) Finish(ex *Exchange) {
	if ex.unranged != nil {
		q.Space.Close(ex.unranged)
		ex.unranged = nil
	} else if q.needsRangeStage(ex) {
		ex.unranged = ex.store
		ex.store = nil
		return
	}

	ex.done = true
	ex.rows = ex.store.Rows
	ex.bytes = ex.store.Bytes
	ex.partitionBytes = slices.Clone(ex.store.PartitionBytes)
	q.finished[ex.content] = &reader{placement: ex.placement, exchange: ex, columns: ex.node.Columns}
	q.reusable.add(ex)
}

// needsRangeStage reports whether the rows that an exchange's first stage has stored must now be divided into ranges.
// That is skipped if they are so few that the ranges would all be merged again.
func (q *Query) needsRangeStage(ex *Exchange) bool {
	if ex.Scheme != shuffle.ByRange || ex.Count <= 1 {
		return false
	}
	mayMerge := q.mergesPartitions() && !ex.hasFixedCount()
	fitsOnePartition := ex.store.Bytes < min(2*minPartitionSize.In(q.conf), advisorySize.In(q.conf))
	return !mayMerge || !fitsOnePartition
}
