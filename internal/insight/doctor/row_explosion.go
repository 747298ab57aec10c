package doctor

import (
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var rowExplosion = &Rule{
	ID:       "row-explosion",
	Sign:     "A join produces over four times as many rows as both its inputs have, because the key has duplicates on both sides.",
	Fix:      "Deduplicate or aggregate one side to one row per key before the join, or add the part of the key that is missing.",
	Picture:  PlanPicture,
	check:    checkPlan,
	explains: []*Rule{skewJoin, skewAggregate, missedBroadcast, tooFewPartitions, gcPressure, lateFilter, pythonUDF, redundantShuffle},
	find:     findRowExplosion,
}

func findRowExplosion(r *run) (found []*Finding) {
	const (
		minGrowth = 4       // a one-to-many join never gives more rows than its inputs have, so this leaves a margin
		minRows   = 100_000 // a smaller result costs no time
	)
	for join := range r.plans.Of(plan.ShuffledJoin, plan.BroadcastJoin) {
		if !join.IsJoin() {
			continue
		}
		left, right := join.Inputs[0].Rows(), join.Inputs[1].Rows()
		if left > 0 && right > 0 && join.Rows() >= max(minRows, minGrowth*(left+right)) {
			found = append(found, r.describeRowExplosion(join, left, right))
		}
	}
	return found
}

func (r *run) describeRowExplosion(join *plan.Op, left, right int64) *Finding {
	const (
		inputWeight = 4 // an input row is also read and sorted, so it costs several times as much as a joined one
		laterWeight = 2 // later stages have fixed costs too
		minFraction = 4 // a later exchange is affected as long as it carries a quarter of the joined rows
	)
	in, out := left+right, join.Rows()
	smaller, keys := join.Inputs[1], columnNames(join.RightKeys())
	if left < right {
		smaller, keys = join.Inputs[0], columnNames(join.Keys())
	}

	f := r.newFindingAt(join)
	f.subject = arguments(keys)
	f.summarize("A join on %s turns %s and %s into %s.",
		quotePlan(strings.Join(keys, ", ")), units.Count(left), units.Of(right, "row"), units.Count(out))
	f.addEvidence("Each row of the larger side matches %.0f rows of %s on average.",
		units.Ratio(out, max(left, right)), quoteTable(smaller, "the smaller"))

	f.scaleTime(units.Ratio(inputWeight*in, inputWeight*in+out), join.Stages()...)
	for next := join.Fragment.Output; next != nil && next.Rows() > out/minFraction; next = next.Fragment.Output {
		f.scaleTime(units.Ratio(laterWeight*in, out), next.Stages()...)
		f.stages = append(f.stages, next.Stages()...)
	}
	f.addEvidence("%s.", r.describeTime(f.stages...))

	f.addFix("If the duplicates are not intended, reduce one side to one row per key first: "+
		"`%s.groupBy(%s).agg(...)` or `%[1]s.dropDuplicates([%[2]s])`", frameName(smaller, "other"), arguments(keys))
	f.addFix("If the rows are versions or dates, add that column to the join's key. " +
		"If the join only tests for a match, make it `\"left_semi\"`.")
	return f
}
