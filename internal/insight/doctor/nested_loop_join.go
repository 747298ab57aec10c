package doctor

import (
	"regexp"
	"slices"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var nestedLoopJoin = &Rule{
	ID: "nested-loop-join",
	Sign: "A `BroadcastNestedLoopJoin` or `CartesianProduct` where neither side is tiny. " +
		"With no equality to hash on, every row is compared with every row.",
	Fix:      "Add an equality condition. For a range, also join on a bucket of it; for an OR, union one join for each branch.",
	Picture:  PlanPicture,
	check:    checkPlan,
	explains: []*Rule{tooFewPartitions, tooManyPartitions, pythonUDF, lateFilter, gcPressure},
	find:     findNestedLoopJoin,
}

func findNestedLoopJoin(r *run) (found []*Finding) {
	const (
		minRows       = 50      // looping over a smaller side is as fast as a lookup
		minPairs      = 500_000 // fewer take no time to speak of, unless the condition is very costly
		maxSavedShare = 0.92    // the sides still have to be read and matched
	)
	for join := range r.plans.Of(plan.NestedLoopJoin) {
		if !join.IsJoin() {
			continue
		}
		left, right := join.Inputs[0].Rows(), join.Inputs[1].Rows()
		pairs := float64(left) * float64(right)
		if min(left, right) < minRows || pairs < minPairs {
			continue
		}

		f := r.newFindingAt(join)
		f.subject = plan.Clean(join.Condition())
		leftName, rightName := quoteTable(join.Inputs[0], "one side"), quoteTable(join.Inputs[1], "the other")
		if isCartesianProduct(join) { // each side is read again for every partition of the other, so the counts mislead
			f.summarize("A join with no equality compares every row of %s with every row of %s.", leftName, rightName)
		} else {
			f.summarize("A join with no equality compares each of %s of %s with each of %s of %s.",
				units.Of(left, "row"), leftName, units.Count(right), rightName)
		}
		f.addEvidence("%s. The %s produces %s.", r.describeTime(join.Stages()...), join.Name, units.Of(join.Rows(), "row"))
		f.cutTime(pairs*r.maxMillisPerPair(join)*r.hostSlowdown, maxSavedShare, join.Stages()...)
		addEqualityFix(f, join)
		found = append(found, f)
	}
	return found
}

func isCartesianProduct(join *plan.Op) bool { return join.Name == "CartesianProduct" }

func addEqualityFix(f *Finding, join *plan.Op) {
	condition := join.Condition()
	if condition == "" {
		f.addFix("The join has no condition. If it is not meant to be a cross join, give it a key.")
		return
	}

	f.addEvidence("Its condition is %s.", quotePlan(condition))
	if parts := plan.Conditions(condition); len(parts) == 1 && len(plan.Split(parts[0], " OR ")) > 1 {
		f.addFix("Make one inner join for each branch of the OR, and union them. To avoid duplicate pairs, " +
			"exclude from each what an earlier branch matched: `second & ~first.eqNullSafe(True)`")
	} else {
		f.addFix("Add an equality that the condition implies. For a range, give both sides a bucket such as `F.floor(value / width)` " +
			"(explode a range over the buckets that it spans), and join on the bucket too.")
	}
	if !join.JoinType().IsInner() && !isCartesianProduct(join) {
		f.addEvidence("This is a %s join, so the fix alone would change its rows. Use it in an inner join to find the matching pairs, "+
			"and then join those back by a row id.", join.JoinType())
	}
}

var slowComparison = regexp.MustCompile(
	`Contains\(|StartsWith\(|EndsWith\(| LIKE |instr\(|locate\(|array_contains\(|arrays_overlap\(|\b(A?SIN|A?COS|POWER)\(`)

// maxMillisPerPair bounds what one pair of rows costs, so that a stage's other work is not blamed on its join.
func (r *run) maxMillisPerPair(join *plan.Op) float64 {
	const costlyMillis, slowMillis, simpleMillis = 20e-3, 1e-3, 200e-6
	switch condition := units.Clip(join.Condition(), searchedLength); {
	case slices.ContainsFunc(join.Stages(), r.runsPython), costlyFunction.MatchString(condition):
		return costlyMillis
	case condition == "", slowComparison.MatchString(condition): // without a condition, every pair goes on through the stage
		return slowMillis
	}
	return simpleMillis
}
