package doctor

import (
	"regexp"

	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var singlePartition = &Rule{
	ID: "single-partition",
	Sign: "`coalesce(1)`, `repartition(1)` or a window with no `partitionBy` puts a long stage on one core. " +
		"`coalesce` also limits the parallelism of the work before it, back to the last shuffle.",
	Fix:      "Keep the work parallel: write several files, and give windows a partition key.",
	Picture:  TasksPicture,
	check:    checkPlan,
	explains: []*Rule{gcPressure, pythonUDF, redundantShuffle},
	find:     findSinglePartition,
}

func findSinglePartition(r *run) (found []*Finding) {
	for _, s := range r.stagesRun {
		if op := r.singlePartitionOp(s); op != nil && r.replay.Slots(s) > 1 {
			found = append(found, r.describeSinglePartition(s, op))
		}
	}
	return found
}

var toOnePartition = regexp.MustCompile(`Coalesce 1$|SinglePartition|RoundRobinPartitioning\(1\)`)

// singlePartitionOp returns the operator that brings many rows into a stage's only task, or nil.
func (r *run) singlePartitionOp(s *app.Stage) *plan.Op {
	const (
		minRequestedRows = 1000   // putting a small result into one file is fine
		minRequiredRows  = 10_000 // every global aggregate and limit ends in one task, with a few rows from each task before it
	)
	if s.NumTasks != 1 {
		return nil
	}
	for _, op := range r.plans.In(s, plan.Coalesce, plan.Exchange) {
		minRows := int64(minRequestedRows)
		if isRequiredExchange(op) {
			minRows = minRequiredRows
		}
		if toOnePartition.MatchString(op.Text) && rowsOfLastTask(s) >= minRows {
			return op
		}
	}
	return nil
}

func rowsOfLastTask(s *app.Stage) int64 { return rowsRead(&s.Tasks, s.Tasks.Len()-1) }

func (r *run) describeSinglePartition(s *app.Stage, op *plan.Op) *Finding {
	const shuffleShare = 0.5 // a shuffle into one partition neither hashes nor sorts
	slots := r.replay.Slots(s)
	f := r.newFinding(s)
	f.pointAt(op)

	var cause string
	switch consumer := consumerOf(op); {
	case op.Kind == plan.Coalesce:
		cause = "`coalesce(1)`"
		f.addFix("Remove `coalesce(1)` and write several files; any reader of Spark's output accepts a folder.")
		f.addFix("If it must be one file, use `repartition(1)` as the last step, so that only the writing is on one core. " +
			"Rows that must be in order need `sortWithinPartitions` after it.")
	case op.Requested():
		cause = "`repartition(1)`"
		f.addFix("Remove `repartition(1)` and write several files, or concatenate them afterwards.")
		r.cutShuffle(f, op, shuffleShare)
	case consumer != nil && consumer.Kind == plan.Window:
		cause = "A window with no `partitionBy`"
		f.pointAt(consumer)
		f.addFix("If its values may restart for each key, partition the window: `Window.partitionBy(...).orderBy(...)`")
		f.addFix("For a row id that may have gaps, use `F.monotonically_increasing_id()`. " +
			"For a running total, add each partition's starting total from a small aggregate.")
	case op.Parent != nil && op.Parent.Name == "GlobalLimit":
		cause = "`limit`"
		f.addFix("Repartition the rows after it: `df.limit(n).repartition(%d)`", tasksPerCore*slots)
		f.addFix("If it does not matter which rows you get, use `df.sample(fraction)`, which stays parallel.")
	default:
		cause = "An operator that needs all rows together"
		f.addFix("Reduce the rows in parallel first: group by a key, or use a smaller `limit`.")
	}

	others := units.Of(slots-1, "other core") + " wait"
	if slots == 2 {
		others = "the other core waits"
	}
	f.subject = cause
	f.summarize("%s puts %s through one task, while %s.", cause, units.Of(rowsOfLastTask(s), "row"), others)
	f.addEvidence("%s.", r.describeTime(s))
	r.spreadOverCores(f, s)
	return f
}
