package doctor

import (
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var rowExplosion = &Rule{
	ID:     "row-explosion",
	Sign:   "A join emits over four times as many rows as both its inputs have, because the key repeats on both sides.",
	Remedy: "Deduplicate or aggregate one side to a row a key before the join, or add the part of the key that is missing.",
	check:  checkPlan,
	explains: []string{
		"skew-join", "skew-aggregate", "missed-broadcast", "too-few-partitions", "gc-pressure", "late-filter", "python-udf", "redundant-shuffle",
	},
	find: findRowExplosion,
}

func findRowExplosion(r *run) (found []*Finding) {
	for join := range r.plans.Of(plan.ShuffledJoin, plan.BroadcastJoin) {
		if !join.IsJoin() {
			continue
		}
		left := join.Inputs[0].Rows()
		right := join.Inputs[1].Rows()
		out := join.Rows()
		if left <= 0 || right <= 0 || out < 4*(left+right) || out < 1e5 {
			continue
		}
		smaller, keys := join.Inputs[1], columnNames(join.RightKeys())
		if left < right {
			smaller, keys = join.Inputs[0], columnNames(join.Keys())
		}
		f := r.atOp(join)
		f.subject = arguments(keys)
		f.say("A join on %s turns %s and %s into %s.", code(strings.Join(keys, ", ")), units.Count(left), units.Of(right, "row"), units.Count(out))
		f.note("Each row of the larger side meets %.0f rows of %s on average.", units.Ratio(out, max(left, right)), named(smaller, "the smaller"))

		// An input row is also read and sorted, so it costs several times as much as a joined one.
		const inputWeight = 4
		f.keep(units.Ratio(inputWeight*(left+right), inputWeight*(left+right)+out), join.Stages()...)
		for next := join.Fragment.Output; next != nil && next.Rows() > out/4; next = next.Fragment.Output {
			f.keep(units.Ratio(2*(left+right), out), next.Stages()...)
			f.stages = append(f.stages, next.Stages()...)
		}
		f.note("%s.", r.took(f.stages...))
		frame := variable(smaller, "other")
		f.fix("If the repeats are not meant, reduce one side to a row a key first: "+
			"`%s.groupBy(%s).agg(...)` or `%[1]s.dropDuplicates([%[2]s])`", frame, arguments(keys))
		f.fix("If the rows are versions or dates, add that column to the join's key. If the join only tests for a match, make it `\"left_semi\"`.")
		found = append(found, f)
	}
	return found
}
