package doctor

import (
	"regexp"
	"slices"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var joinKeyMismatch = &Rule{
	ID: "join-key-mismatch",
	Sign: "A join casts a key, because the two sides have different types. Keys that look the same may then not match, and bucketing " +
		"cannot be used. A cast between integer types is harmless, and is reported only when an inner join loses most rows.",
	Fix:     "Give both keys one type where the data is produced. If NULL keys should match, join with `eqNullSafe`.",
	Picture: PlanPicture,
	check:   checkPlan,
	find:    findJoinKeyMismatch,
}

var keyCast = regexp.MustCompile(`\bcast\((\w+#\d+L?) as (\w+)`)

func findJoinKeyMismatch(r *run) (found []*Finding) {
	for join := range r.plans.Of(plan.ShuffledJoin, plan.BroadcastJoin) {
		keys := slices.Concat(join.Keys(), join.RightKeys())
		at := slices.IndexFunc(keys, keyCast.MatchString)
		if at < 0 || !join.IsJoin() {
			continue
		}
		cast := keyCast.FindStringSubmatch(keys[at])
		column, target := plan.Clean(cast[1]), cast[2]
		left, right := join.Inputs[0].Rows(), join.Inputs[1].Rows()
		losesRows := join.JoinType() == plan.Inner && join.Rows() >= 0 && join.Rows() < min(left, right)/2
		if !losesRows && (target == "bigint" || target == "int") {
			continue
		}

		f := r.newFindingAt(join)
		f.subject = column
		f.minSeverity = Note
		f.summarize("A join casts its key `%s` to %s, because the two sides have different types.", column, target)
		if losesRows {
			f.addEvidence("The inner join keeps %s from sides of %s and %s.",
				units.Of(join.Rows(), "row"), units.Count(left), units.Count(right))
		}
		if target == "double" {
			f.addEvidence("A double holds 15 digits, so longer ids can match the wrong row.")
		}
		f.addFix("Give `%s` the same type on both sides, where the data is produced.", column)
		f.addFix("See what does not match with a `\"left_anti\"` join. If NULL keys should match, use `eqNullSafe`.")
		found = append(found, f)
	}
	return found
}
