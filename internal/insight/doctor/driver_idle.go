package doctor

import (
	"cmp"
	"slices"

	"vonk/internal/insight/app"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

var driverIdle = &Rule{
	ID: "driver-idle",
	Sign: "For long spans no task runs: the driver is in Python, waits for another system, lists files or commits output. " +
		"Starting up is not counted, and in a shell, a notebook or a stream this is at most a note.",
	Remedy: "Move the driver's work into Spark. Release executors while they are not needed.",
	find:   findDriverIdle,
}

// startUp is how long the first session takes to make, in milliseconds. Execution ids count up for the life of a JVM,
// so a first id above 0 shows one that has run queries before.
func (r *run) startUp() int64 {
	switch {
	case r.vonk:
		return 3000 // Python imports PySpark
	case len(r.Queries) > 0 && r.Queries[0].ID > 0:
		return 500
	}
	return 15_000
}

func findDriverIdle(r *run) []*Finding {
	planning := int64(250 * r.slowness) // what any query takes
	if len(r.ran) == 0 || !r.HasStart || r.Log.Compacted || r.MissingParts > 0 || r.Forgotten > 0 {
		return nil
	}
	ready := r.Start
	if capacities := r.Capacities(); len(capacities) > 0 {
		ready = max(ready, capacities[0].Time)
	}
	var idle int64
	var longest simulate.Span
	allowance := r.startUp()
	for i, gap := range r.idle {
		gap.Start = max(gap.Start, ready)
		excess := max(0, gap.Millis()-planning)
		if i < 4 { // classes are loaded over the first few steps
			excused := min(excess, allowance)
			excess, allowance = excess-excused, allowance-excused
		}
		idle += excess
		if excess > 0 && gap.Millis() > longest.Millis() {
			longest = gap
		}
	}
	if longest.Millis() < 500 || 5*idle < r.Millis() {
		return nil
	}

	f := r.inStages()
	f.driver = 0.75 * float64(idle) // the work still has to be done somewhere
	if r.interactive {
		f.ceiling = Note
		f.driver = 0
		f.floor = Note
	}
	f.say("No task runs for %s of the %s run.", units.Millis(r.idle.Within(ready, r.Last)), units.Millis(r.Millis()))
	r.explainGap(f, longest)
	if key := "spark.dynamicAllocation.enabled"; !r.Local() && !r.onDatabricks() && !r.Enabled(nil, key, false) && longest.Millis() > 60e3 {
		f.fix("Release idle executors: `--conf %s=true`, with a shuffle service or shuffle tracking.", key)
	}
	if len(f.Fixes) == 0 {
		return nil
	}
	return []*Finding{f}
}

// explainGap says where in the program the gap lies.
func (r *run) explainGap(f *Finding, gap simulate.Span) {
	var before, after *app.Stage
	for _, s := range r.ran {
		if s.LastFinish <= gap.Start && (before == nil || s.LastFinish > before.LastFinish) {
			before = s
		}
		if s.FirstLaunch >= gap.End && (after == nil || s.FirstLaunch < after.FirstLaunch) {
			after = s
		}
	}
	place := func(s *app.Stage, otherwise string) string {
		if s == nil {
			return otherwise
		}
		source := StageSource(r.plans, s)
		f.Source = cmp.Or(f.Source, source)
		if source == "" {
			return "stage " + units.Count(s.ID)
		}
		return "stage " + units.Count(s.ID) + " (" + source + ")"
	}
	f.note("The longest span is %s, between %s and %s.", units.Millis(gap.Millis()), place(before, "the start"), place(after, "the end"))

	middle := gap.Start + gap.Millis()/2
	inQuery := slices.IndexFunc(r.Queries, func(q *app.Query) bool { return q.Start > 0 && q.Start <= middle && q.End >= middle })
	switch {
	case after != nil && after.Submitted > 0 && after.Submitted < middle:
		f.note("Stage %d had been submitted, and was waiting for an executor.", after.ID)
		f.fix("Look at the cluster's queue and at how long executors take to start, or keep some with `spark.dynamicAllocation.minExecutors`.")
	case inQuery >= 0 && (after == nil || after.Query() != r.Queries[inQuery]):
		f.Query = new(r.Queries[inQuery].ID)
		f.note("It lies inside query %d, after its tasks: the driver commits files or updates the catalog.", *f.Query)
		f.fix("Write fewer files and partitions. On an object store, use a committer that does not rename.")
	case inQuery >= 0:
		f.Query = new(r.Queries[inQuery].ID)
		f.note("It lies inside query %d: the driver plans it, lists files or builds a broadcast.", *f.Query)
		f.fix("Give the reader a schema and fewer paths, and shorten a long plan with `localCheckpoint()`.")
	case !r.interactive:
		f.note("No query is open then, so the time goes to the script's own code.")
		f.fix("Move that code into Spark: read files with `spark.read`, and turn loops over rows into DataFrame operations or `mapInPandas`.")
	}
}
