package doctor

import (
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

var longLineage = &Rule{
	ID: "long-lineage",
	Sign: "A loop builds each DataFrame on the last, so the plan grows with every round, and planning and recomputing it grow too. " +
		"`cache()` does not shorten a plan.",
	Remedy: "Cut the plan every round or two with `localCheckpoint()` or `checkpoint()`.",
	check:  checkPlan,
	explains: []string{
		"actions-in-loop", "cache-missing", "cache-unused", "driver-idle", "too-few-partitions", "too-many-partitions", "single-partition",
		"missed-broadcast", "gc-pressure",
	},
	find: findLongLineage,
}

// round is an action with the size of its plan, and the time and idle time since the action before it ended.
type round struct {
	*action
	nodes        int
	millis, idle int64
}

func countNodes(node *eventlog.PlanNode) int {
	count := 1
	for _, child := range node.Children {
		count += countNodes(child)
	}
	return count
}

func findLongLineage(r *run) (found []*Finding) {
	var rounds []round
	for _, a := range r.actions() {
		if a.plan == nil {
			continue
		}
		since := r.idle.Around(a.start).Start // a plan is analyzed and optimized before its execution starts
		if last := len(rounds) - 1; last >= 0 {
			since = min(a.start, max(since, rounds[last].end))
		}
		if r.interactive {
			since = a.start
		}
		rounds = append(rounds, round{a, countNodes(a.plan), a.end - since, r.idle.Within(since, a.end)})
	}
	for _, series := range append(groupBy(rounds, func(x round) string { return x.site }), rounds) {
		if f := r.growing(series); f != nil {
			f.subject = units.Count(len(found))
			found = append(found, f)
		}
	}
	for _, one := range rounds {
		if len(found) == 0 && one.nodes >= 500 && 2*one.idle > one.millis {
			f := r.inStages(one.stages...)
			f.driver = 0.8 * float64(one.idle)
			f.say("A plan of %s keeps the driver busy for %s, while no task runs.", units.Of(one.nodes, "node"), units.Millis(one.idle))
			r.cutLineage(f)
			found = append(found, f)
		}
	}
	return found
}

func (r *run) growing(series []round) *Finding {
	var records []int // the rounds whose plan is the largest so far
	for i, x := range series {
		if len(records) == 0 || x.nodes > series[records[len(records)-1]].nodes {
			records = append(records, i)
		}
	}
	if len(records) < 4 || 2*records[len(records)-1] < len(series) {
		return nil
	}
	series = series[:records[len(records)-1]+1]
	smallest, largest := series[0], series[len(series)-1]
	third := max(1, len(series)/3)
	typical := func(rounds []round, value func(round) int64) int64 {
		var values []int64
		for _, x := range rounds {
			values = append(values, value(x))
		}
		slices.Sort(values)
		return values[(len(values)-1)/2]
	}
	idle := func(x round) int64 { return x.idle }
	early := typical(series[:third], idle)
	late := typical(series[len(series)-third:], idle)
	if largest.nodes < max(40, 4*smallest.nodes) || 2*max(late, largest.idle/2) < 3*early {
		return nil
	}

	var stages []*app.Stage
	// With the plan cut, every round costs what the first ones did, and a little for the checkpoint.
	flat := 1.3 * float64(typical(series[:third], func(x round) int64 { return x.millis }))
	var saved float64
	for _, x := range slices.Backward(series) {
		stages = append(stages, x.stages...)
		saved += max(0, float64(x.millis)-flat)
	}
	f := r.inStages(stages...)
	f.driver = saved
	f.say("Over %s the plan grows from %s to %s.", units.Of(len(series), "query"), units.Count(smallest.nodes), units.Of(largest.nodes, "node"))
	f.note("The last takes %s, and the first %s.", units.Millis(largest.millis), units.Millis(smallest.millis))
	f.note("Planning, when no task runs, grows from %s to %s a query.", units.Millis(early), units.Millis(late))
	r.cutLineage(f)
	return f
}

func (r *run) cutLineage(f *Finding) {
	f.fix("Cut the plan in each round of the loop that builds it: `df = df.localCheckpoint()`")
	if !r.vonk && !r.Local() {
		f.fix("Where executors may be lost, use `df.checkpoint()` after `spark.sparkContext.setCheckpointDir(...)`.")
	}
}
