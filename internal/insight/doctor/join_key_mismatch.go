package doctor

import (
	"regexp"
	"slices"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var joinKeyMismatch = &Rule{
	ID: "join-key-mismatch",
	Sign: "A join casts a key, because the two sides have different types. Keys that look alike may then not match, and bucketing " +
		"cannot be used. A cast between whole numbers is harmless and is reported only when an inner join loses most rows.",
	Remedy: "Give both keys one type where the data is made. If NULL keys should match, join with `eqNullSafe`.",
	check:  checkPlan,
	find:   findJoinKeyMismatch,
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
		fewer := min(join.Inputs[0].Rows(), join.Inputs[1].Rows())
		loses := join.JoinType() == "Inner" && join.Rows() >= 0 && join.Rows() < fewer/2
		if !loses && (target == "bigint" || target == "int") {
			continue
		}
		f := r.atOp(join)
		f.subject, f.floor = column, Note
		f.say("A join casts its key `%s` to %s, because the two sides have different types.", column, target)
		if loses {
			f.note("The inner join keeps %s from sides of %s and %s.", units.Of(join.Rows(), "row"), units.Count(join.Inputs[0].Rows()), units.Count(join.Inputs[1].Rows()))
		}
		if target == "double" {
			f.note("A double holds 15 digits, so longer ids can match the wrong row.")
		}
		f.fix("Give `%s` the same type on both sides, where the data is made.", column)
		f.fix("See what does not match with a `\"left_anti\"` join. If NULL keys should match, use `eqNullSafe`.")
		found = append(found, f)
	}
	return found
}
