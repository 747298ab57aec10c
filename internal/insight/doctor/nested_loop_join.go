package doctor

import (
	"regexp"
	"slices"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var nestedLoopJoin = &Rule{
	ID:       "nested-loop-join",
	Sign:     "A `BroadcastNestedLoopJoin` or `CartesianProduct` where neither side is tiny. With no equality to hash on, every row meets every row.",
	Remedy:   "Add an equality condition. For a range, join on a bucket of it as well; for an OR, union one join for each arm.",
	check:    checkPlan,
	explains: []string{"too-few-partitions", "too-many-partitions", "python-udf", "late-filter", "gc-pressure"},
	find: func(r *run) (found []*Finding) {
		for join := range r.plans.Of(plan.NestedLoopJoin) {
			if !join.IsJoin() {
				continue
			}
			left, right := join.Inputs[0].Rows(), join.Inputs[1].Rows()
			pairs := float64(left) * float64(right)
			if min(left, right) < 50 || pairs < 5e5 {
				continue
			}
			f := r.atOp(join)
			f.subject = plan.Clean(join.Condition())
			if join.Name == "CartesianProduct" { // each side is read again for every partition of the other
				f.say("A join with no equality compares every row of %s with every row of %s.", named(join.Inputs[0], "one side"), named(join.Inputs[1], "the other"))
			} else {
				f.say("A join with no equality compares each of %s of %s with each of %s of %s.", units.Of(left, "row"),
					named(join.Inputs[0], "one side"), units.Count(right), named(join.Inputs[1], "the other"))
			}
			f.note("%s. The %s emits %s.", r.took(join.Stages()...), join.Name, units.Of(join.Rows(), "row"))
			f.trim(pairs*r.mostPerPair(join)*r.slowness, 0.92, join.Stages()...)
			isInner := join.JoinType() == "Inner" || join.JoinType() == "Cross" || join.Name == "CartesianProduct"
			switch condition := join.Condition(); {
			case condition == "":
				f.fix("The join has no condition. If it is not meant to be a cross join, give it its key.")
			case len(plan.Conditions(condition)) == 1 && len(plan.Split(plan.Conditions(condition)[0], " OR ")) > 1:
				f.note("Its condition is %s.", code(condition))
				f.fix("Make one inner join on each arm of the OR, and union them. So that no pair comes twice, " +
					"leave out of each what an earlier arm matched: `second & ~first.eqNullSafe(True)`")
			default:
				f.note("Its condition is %s.", code(condition))
				f.fix("Add an equality that the condition implies. For a range, give both sides a bucket such as `F.floor(value / width)` " +
					"(explode a range over the buckets that it spans), and join on the bucket too.")
			}
			if !isInner && join.Condition() != "" {
				f.note("This is a %s join, which the fix would give other rows. Use the fix to find the pairs that match, "+
					"by an inner join, and then join those back by a row id.", join.JoinType())
			}
			found = append(found, f)
		}
		return found
	},
}

var stringTest = regexp.MustCompile(`Contains\(|StartsWith\(|EndsWith\(| LIKE |instr\(|locate\(|array_contains\(|arrays_overlap\(|\b(A?SIN|A?COS|POWER)\(`)

// mostPerPair bounds the milliseconds that one pair of rows costs, so that a stage's other work is not put down to its join.
func (r *run) mostPerPair(join *plan.Op) float64 {
	switch condition := units.Clip(join.Condition(), 4000); {
	case slices.ContainsFunc(join.Stages(), r.inPython), costlyFunction.MatchString(condition):
		return 20e-3
	case condition == "", stringTest.MatchString(condition): // without a condition, every pair goes on through the stage
		return 1e-3
	}
	return 200e-6
}
