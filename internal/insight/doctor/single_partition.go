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
		"`coalesce` also narrows the work before it, back to the last shuffle.",
	Remedy: "Keep the work parallel: write several files, and give windows a partition key.",
	check:  checkPlan, explains: []string{"gc-pressure", "python-udf", "redundant-shuffle"},
	find: func(r *run) (found []*Finding) {
		for _, s := range r.ran {
			if op := r.funnel(s); op != nil && r.replay.Slots(s) > 1 {
				found = append(found, r.onOneCore(s, op))
			}
		}
		return found
	},
}

var toOnePartition = regexp.MustCompile(`Coalesce 1$|SinglePartition|RoundRobinPartitioning\(1\)`)

// funnel returns the operator that brings many rows into a stage's only task, or nil.
func (r *run) funnel(s *app.Stage) *plan.Op {
	if s.NumTasks != 1 {
		return nil
	}
	for _, op := range r.plans.In(s, plan.Coalesce, plan.Exchange) {
		least := int64(10_000) // every global aggregate and limit ends in one task, with a row or a few from each before it
		if op.Kind == plan.Coalesce || op.Requested() {
			least = 1000
		}
		if toOnePartition.MatchString(op.Text) && rowsIn(&s.Tasks, s.Tasks.Len()-1) >= least {
			return op
		}
	}
	return nil
}

func (r *run) onOneCore(s *app.Stage, op *plan.Op) *Finding {
	f := r.inStages(s).at(op)
	cause := "An operator that needs all rows together"
	switch consumer := consumerOf(op); {
	case op.Kind == plan.Coalesce:
		cause = "`coalesce(1)`"
		f.fix("Remove `coalesce(1)` and write several files; every reader of Spark's output takes a folder.")
		f.fix("If it must be one file, use `repartition(1)` as the last step, so that only the writing is on one core. " +
			"Rows that must be in order need `sortWithinPartitions` after it.")
	case op.Requested():
		cause = "`repartition(1)`"
		f.fix("Remove `repartition(1)` and write several files, or join them afterwards.")
		r.dropShuffle(f, op, 0.5)
	case consumer != nil && consumer.Kind == plan.Window:
		cause = "A window with no `partitionBy`"
		f.at(consumer).fix("If its values may start again for each key, give the window one: `Window.partitionBy(...).orderBy(...)`")
		f.fix("For a row id that may have gaps, use `F.monotonically_increasing_id()`. " +
			"For a running total, add each partition's opening total from a small aggregate.")
	case op.Parent != nil && op.Parent.Name == "GlobalLimit":
		cause = "`limit`"
		f.fix("Spread the rows again after it: `df.limit(n).repartition(%d)`", 2*r.replay.Slots(s))
		f.fix("If any rows will do, use `df.sample(fraction)`, which stays parallel.")
	default:
		f.fix("Reduce the rows in parallel first: group by a key, or take a smaller `limit`.")
	}
	f.subject = cause
	f.say("%s puts %s through one task, while %s.", cause, units.Of(rowsIn(&s.Tasks, s.Tasks.Len()-1), "row"), othersWait(r.replay.Slots(s)-1))
	f.note("%s.", r.took(s))
	r.spreadOver(f, s)
	return f
}

func othersWait(cores int) string {
	if cores == 1 {
		return "the other core waits"
	}
	return units.Of(cores, "other core") + " wait"
}
