package doctor

import (
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var missedBroadcast = &Rule{
	ID: "missed-broadcast",
	Sign: "A join shuffles a large side although the other is a tenth of its size or less, " +
		"and small enough to copy to every executor: 32 MiB, or more on large heaps.",
	Fix:      "Wrap the small side in `F.broadcast`, or raise `spark.sql.autoBroadcastJoinThreshold`.",
	Picture:  PlanPicture,
	check:    checkPlan,
	explains: []*Rule{aqeOff},
	find:     findMissedBroadcast,
}

// broadcastLimit is the size that is safe to broadcast.
func (r *run) broadcastLimit() int64 {
	const (
		heapFraction      = 100       // a hash table takes several times the size of its rows, and a query may have several
		alwaysSafe        = 32 * mib  // fits even the default heap
		largestWorthwhile = 256 * mib // the driver collects and sends it alone
	)
	return max(alwaysSafe, min(largestWorthwhile, min(r.Heap(), r.DriverHeap())/heapFraction))
}

func findMissedBroadcast(r *run) (found []*Finding) {
	const minSizeRatio = 10 // sides of similar size gain little, since every executor gets a copy
	for join := range r.plans.Of(plan.ShuffledJoin, plan.BroadcastJoin) {
		for _, side := range []int{leftSide, rightSide} {
			if !join.IsJoin() || !canBroadcast(join, side) {
				continue
			}
			// The small side never has more rows than its exchange carried.
			small := join.Inputs[side].Skip(plan.Sort, plan.Project, plan.Filter, plan.Aggregate, plan.Broadcast)
			large := join.Inputs[opposite(side)].Skip(plan.Sort, plan.Project)
			if small.Kind != plan.Exchange || !isRequiredExchange(large) {
				continue
			}
			if bytes := small.Bytes(); bytes != 0 && bytes <= r.broadcastLimit() && large.Bytes() >= minSizeRatio*bytes {
				found = append(found, r.describeMissedBroadcast(join, side, small, large))
			}
		}
	}
	return found
}

func (r *run) describeMissedBroadcast(join *plan.Op, smallSide int, small, large *plan.Op) *Finding {
	const (
		defaultThreshold   = 10 * mib
		lateBroadcastShare = 0.6 // of a shuffle's cost: nothing is sorted, and the rows are read where they were written
	)
	f := r.newFindingAt(join)
	f.subject = small.Table()
	f.summarize("A join shuffles %s of %s to match it with %s of %s.",
		units.Bytes(large.Bytes()), quoteTable(large, "one side"), units.Bytes(small.Bytes()), quoteTable(small, "the other"))
	f.addEvidence("%s on %s has sides of %s and %s.",
		join.Name, quotePlan(strings.Join(join.Keys(), ", ")), units.Count(large.Rows()), units.Of(small.Rows(), "row"))
	share := 1.0
	if join.Kind == plan.BroadcastJoin {
		share = lateBroadcastShare
		f.addEvidence("Adaptive execution switched to a broadcast, but only after the large side had been shuffled.")
	}
	r.cutShuffle(f, large, share)
	f.addEvidence("%s.", r.describeTime(f.stages...))

	if r.engine.ChoosesThresholds && r.Setting(join.Query, broadcastThresholdKey) != "" {
		f.addFix("Leave `%s` unset: %s then chooses it from the available memory.", broadcastThresholdKey, r.EngineLabel())
	}
	f.addFix("Broadcast the small side: %s", newJoinCode(join, opposite(smallSide)).withBroadcast(smallSide))
	if r.engine.ChoosesThresholds {
		return f
	}

	roomToGrow := 2 * small.Bytes()
	switch threshold := r.Size(join.Query, broadcastThresholdKey, 1, defaultThreshold); {
	case threshold < 0:
		f.addSetting("Automatic broadcasts are off; turn them on", broadcastThresholdKey, megabytes(max(defaultThreshold, roomToGrow)))
	case threshold < small.Bytes():
		f.addSetting("Raise the threshold from "+units.Bytes(threshold), broadcastThresholdKey, megabytes(roomToGrow+mib))
	default:
		f.addFix("Remove any `merge` or `shuffle_hash` hint. If there is none, Spark overestimated this side; " +
			"`ANALYZE TABLE` gives it the actual size.")
	}
	return f
}
