package doctor

import (
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
	"vonk/internal/lists"
)

var longLineage = &Rule{
	ID: "long-lineage",
	Sign: "A loop builds each DataFrame on the previous one, so the plan grows with every iteration, " +
		"and so does the time to plan and recompute it. `cache()` does not shorten a plan.",
	Fix:          "Truncate the lineage every iteration or two with `localCheckpoint()` or `checkpoint()`.",
	Picture:      RunPicture,
	DelaysDriver: true,
	check:        checkPlan,
	explains: []*Rule{
		actionsInLoop, cacheMissing, cacheUnused, driverIdle, tooFewPartitions, tooManyPartitions, singlePartition,
		missedBroadcast, gcPressure,
	},
	find: findLongLineage,
}

// iteration is an action with the size of its plan, and the time and idle time since the action before it ended.
type iteration struct {
	*action
	nodes              int
	millis, idleMillis int64
}

func (r *run) iterations() (all []iteration) {
	for _, a := range r.actions() {
		if a.plan == nil {
			continue
		}
		since := r.idle.Around(a.start).Start // a plan is analyzed and optimized before its execution starts
		if len(all) > 0 {
			since = min(a.start, max(since, all[len(all)-1].end))
		}
		if r.interactive {
			since = a.start
		}
		next := iteration{action: a, millis: a.end - since, idleMillis: r.idle.Within(since, a.end)}
		app.Walk(a.plan, func(*eventlog.PlanNode) { next.nodes++ })
		all = append(all, next)
	}
	return all
}

func findLongLineage(r *run) (found []*Finding) {
	all := r.iterations()
	byLine := groupBy(all, func(x iteration) string { return x.site })
	for _, series := range append(byLine, all) {
		if f := r.growingPlan(series); f != nil {
			f.subject = units.Count(len(found))
			found = append(found, f)
		}
	}
	if len(found) > 0 {
		return found
	}
	return r.hugePlan(all)
}

// hugePlan finds a loop with no action inside it, which shows as one plan that takes longer to make than to run.
func (r *run) hugePlan(all []iteration) []*Finding {
	const (
		minNodes   = 500 // more than people write by hand
		savedShare = 0.8 // the pieces still have to be planned
	)
	for _, x := range all {
		if x.nodes >= minNodes && x.idleMillis > x.millis/2 {
			f := r.newFinding(x.stages...)
			f.driverMillis = savedShare * float64(x.idleMillis)
			f.summarize("A plan of %s keeps the driver busy for %s, while no task runs.",
				units.Of(x.nodes, "node"), units.Millis(x.idleMillis))
			r.addCheckpointFixes(f)
			return []*Finding{f}
		}
	}
	return nil
}

// upToLargestPlan returns the series up to its largest plan, or nil if plans do not keep growing for half of it.
func upToLargestPlan(series []iteration) []iteration {
	const minRecords = 4 // fewer plans that are each the largest so far can be chance
	var records, largest int
	for i, x := range series {
		if i == 0 || x.nodes > series[largest].nodes {
			records++
			largest = i
		}
	}
	if records < minRecords || 2*largest < len(series) {
		return nil
	}
	return series[:largest+1]
}

// lowerMedian of a value of some iterations leans to the shorter, since the first ones also warm the JVM up.
func lowerMedian(series []iteration, value func(iteration) int64) int64 {
	values := lists.Map(series, value)
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

func (r *run) growingPlan(series []iteration) *Finding {
	const (
		minNodes          = 40  // smaller plans cost nothing to speak of
		minPlanGrowth     = 4   // ordinary queries of one script differ by less
		minPlanningGrowth = 1.5 // a growing plan matters only if planning slows down with it
		checkpointCost    = 1.3 // with the fix, each iteration costs what the first ones did, and a little more
	)
	series = upToLargestPlan(series)
	if series == nil {
		return nil
	}
	first, last := series[0], series[len(series)-1]
	third := max(1, len(series)/3)
	idle := func(x iteration) int64 { return x.idleMillis }
	earlyIdle := lowerMedian(series[:third], idle)
	lateIdle := lowerMedian(series[len(series)-third:], idle)
	planGrows := last.nodes >= max(minNodes, minPlanGrowth*first.nodes)
	planningGrows := float64(max(lateIdle, last.idleMillis/2)) >= minPlanningGrowth*float64(earlyIdle)
	if !planGrows || !planningGrows {
		return nil
	}

	fixedMillis := checkpointCost * float64(lowerMedian(series[:third], func(x iteration) int64 { return x.millis }))
	var stages []*app.Stage
	var saved float64
	for _, x := range slices.Backward(series) {
		stages = append(stages, x.stages...)
		saved += max(0, float64(x.millis)-fixedMillis)
	}

	f := r.newFinding(stages...)
	f.driverMillis = saved
	f.summarize("Over %s, the plan grows from %s to %s.",
		units.Of(len(series), "query"), units.Count(first.nodes), units.Of(last.nodes, "node"))
	f.addEvidence("The last takes %s, and the first %s.", units.Millis(last.millis), units.Millis(first.millis))
	f.addEvidence("Planning, when no task runs, grows from %s to %s per query.", units.Millis(earlyIdle), units.Millis(lateIdle))
	r.addCheckpointFixes(f)
	return f
}

func (r *run) addCheckpointFixes(f *Finding) {
	f.addFix("Truncate the lineage in each iteration of the loop that builds it: `df = df.localCheckpoint()`")
	if r.OnCluster() {
		f.addFix("Where executors may be lost, use `df.checkpoint()` after `spark.sparkContext.setCheckpointDir(...)`.")
	}
}
