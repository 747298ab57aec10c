package doctor

import (
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var missedBroadcast = &Rule{
	ID: "missed-broadcast",
	Sign: "A join shuffles a large side to meet one that measures a tenth of it or less, and is small enough to copy to every executor: " +
		"32 MiB, or more on large heaps.",
	Remedy: "Wrap the small side in `F.broadcast`, or raise `spark.sql.autoBroadcastJoinThreshold`.",
	check:  checkPlan, explains: []string{"aqe-off"},
	find: findMissedBroadcast,
}

const broadcastThreshold = "spark.sql.autoBroadcastJoinThreshold"

// broadcastLimit is the size that is safe to broadcast. A hash table takes several times the size of its rows.
func (r *run) broadcastLimit() int64 {
	return max(32*mib, min(256*mib, min(r.Heap(), r.DriverHeap())/100))
}

// canBroadcast reports whether a join allows that side to be copied: it cannot be one whose unmatched rows are kept.
func canBroadcast(join *plan.Op, side int) bool {
	switch join.JoinType() {
	case "Inner", "Cross":
		return true
	case "RightOuter":
		return side == 0
	case "FullOuter", "":
		return false
	}
	return side == 1
}

func findMissedBroadcast(r *run) (found []*Finding) {
	for join := range r.plans.Of(plan.ShuffledJoin, plan.BroadcastJoin) {
		for side := range 2 {
			if !join.IsJoin() || !canBroadcast(join, side) {
				continue
			}
			// The small side's rows are never more than those that its exchange carried.
			small := join.Inputs[side].Skip(plan.Sort, plan.Project, plan.Filter, plan.Aggregate, plan.Broadcast)
			large := join.Inputs[1-side].Skip(plan.Sort, plan.Project)
			if small.Kind != plan.Exchange || large.Kind != plan.Exchange || large.Requested() ||
				small.Bytes() == 0 || small.Bytes() > r.broadcastLimit() || large.Bytes() < 10*small.Bytes() {
				continue
			}
			found = append(found, r.unbroadcastJoin(join, side, small, large))
		}
	}
	return found
}

func (r *run) unbroadcastJoin(join *plan.Op, side int, small, large *plan.Op) *Finding {
	f := r.atOp(join)
	f.subject = small.Table()
	f.say("A join shuffles %s of %s to meet %s of %s.", units.Bytes(large.Bytes()), named(large, "one side"),
		units.Bytes(small.Bytes()), named(small, "the other"))
	f.note("%s on %s has sides of %s and %s.", join.Name, code(strings.Join(join.Keys(), ", ")), units.Count(large.Rows()), units.Of(small.Rows(), "row"))
	share := 1.0
	if join.Kind == plan.BroadcastJoin {
		share = 0.6 // nothing is sorted, and the rows are read where they were written
		f.note("Adaptive execution switched to a broadcast, but only after the large side had been shuffled.")
	}
	r.dropShuffle(f, large, share)
	f.note("%s.", r.took(f.stages...))

	threshold := r.Size(join.Query, broadcastThreshold, 1, 10*mib)
	if r.vonk && r.Setting(join.Query, broadcastThreshold) != "" {
		f.fix("Leave `%s` unset: vonk then broadcasts whatever fits in memory.", broadcastThreshold)
	}
	f.fix("Broadcast the small side: %s", newJoinCode(join, 1-side).broadcasting(side))
	switch {
	case r.vonk:
	case threshold < 0:
		f.set("Automatic broadcasts are turned off; turn them on", broadcastThreshold, megabytes(max(10*mib, 2*small.Bytes())))
	case threshold < small.Bytes():
		f.set("Raise the threshold from "+units.Bytes(threshold), broadcastThreshold, megabytes(2*small.Bytes()+mib))
	default:
		f.fix("Remove any `merge` or `shuffle_hash` hint. Without one, Spark overestimated this side; `ANALYZE TABLE` gives it the true size.")
	}
	return f
}
