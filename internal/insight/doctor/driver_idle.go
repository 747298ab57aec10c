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
	Sign: "No task runs for long periods: the driver runs Python code, waits for another system, lists files or commits output. " +
		"Start-up is not counted, and in a shell, a notebook or a stream this is at most a note.",
	Fix:          "Move the driver's work into Spark. Release executors while they are not needed.",
	Picture:      RunPicture,
	DelaysDriver: true,
	find:         findDriverIdle,
}

func findDriverIdle(r *run) []*Finding {
	const (
		minGapMillis  = 500    // a shorter gap has no cause to point at
		minFraction   = 5      // the gaps must add up to a fifth of the run
		savedShare    = 0.75   // the work still has to be done somewhere
		releaseMillis = 60_000 // by default, dynamic allocation releases an executor after a minute
		dynamicKey    = "spark.dynamicAllocation.enabled"
	)
	mayLackJobs := !r.HasStart || r.Log.Compacted || r.MissingParts > 0 || r.Forgotten > 0
	if len(r.stagesRun) == 0 || mayLackJobs {
		return nil
	}
	ready := r.Start
	if capacities := r.Capacities(); len(capacities) > 0 {
		ready = max(ready, capacities[0].Time)
	}
	idle, longest := r.avoidableIdleTime(ready)
	if longest.Millis() < minGapMillis || minFraction*idle < r.Millis() {
		return nil
	}

	f := r.newFinding()
	if r.interactive {
		f.minSeverity, f.maxSeverity = Note, Note
	} else {
		f.driverMillis = savedShare * float64(idle)
	}
	f.summarize("No task runs for %s of the %s run.", units.Millis(r.idle.Within(ready, r.Last)), units.Millis(r.Millis()))
	r.explainGap(f, longest)
	holdsExecutors := !r.Local() && !r.onDatabricks() && !r.Enabled(nil, dynamicKey, false)
	if holdsExecutors && longest.Millis() > releaseMillis {
		f.addFix("Release idle executors: `--conf %s=true`, with a shuffle service or shuffle tracking.", dynamicKey)
	}
	if len(f.Fixes) == 0 {
		return nil
	}
	return []*Finding{f}
}

// avoidableIdleTime sums the gaps after the first executor was ready, less what planning and start-up need.
func (r *run) avoidableIdleTime(ready int64) (millis int64, longest simulate.Span) {
	const (
		planningMillis = 250 // what any query takes
		startUpGaps    = 4   // classes are loaded over the first few steps
	)
	startUp := r.engine.StartUpMillis
	if len(r.Queries) > 0 && r.Queries[0].ID > 0 { // execution ids count up for the life of a process
		startUp = r.engine.WarmStartUpMillis
	}
	for i, gap := range r.idle {
		gap.Start = max(gap.Start, ready)
		excess := max(0, gap.Millis()-int64(planningMillis*r.hostSlowdown))
		if i < startUpGaps {
			excused := min(excess, startUp)
			excess -= excused
			startUp -= excused
		}
		millis += excess
		if excess > 0 && gap.Millis() > longest.Millis() {
			longest = gap
		}
	}
	return millis, longest
}

// stagesAround returns the last stage before a gap and the first after it. Either may be nil.
func (r *run) stagesAround(gap simulate.Span) (before, after *app.Stage) {
	for _, s := range r.stagesRun {
		if s.LastFinish <= gap.Start && (before == nil || s.LastFinish > before.LastFinish) {
			before = s
		}
		if s.FirstLaunch >= gap.End && (after == nil || s.FirstLaunch < after.FirstLaunch) {
			after = s
		}
	}
	return before, after
}

// explainGap says where in the program the gap is.
func (r *run) explainGap(f *Finding, gap simulate.Span) {
	before, after := r.stagesAround(gap)
	place := func(s *app.Stage, fallback string) string {
		if s == nil {
			return fallback
		}
		source := StageSource(r.plans, s)
		f.Source = cmp.Or(f.Source, source)
		if source == "" {
			return "stage " + units.Count(s.ID)
		}
		return "stage " + units.Count(s.ID) + " (" + source + ")"
	}
	f.addEvidence("The longest gap is %s, between %s and %s.",
		units.Millis(gap.Millis()), place(before, "the start"), place(after, "the end"))

	middle := gap.Start + gap.Millis()/2
	open := slices.IndexFunc(r.Queries, func(q *app.Query) bool { return q.Start > 0 && q.Start <= middle && q.End >= middle })
	switch {
	case after != nil && after.Submitted > 0 && after.Submitted < middle:
		f.addEvidence("Stage %d had been submitted, and was waiting for an executor.", after.ID)
		f.addFix("Check the cluster's queue and how long executors take to start, " +
			"or keep some with `spark.dynamicAllocation.minExecutors`.")
	case open >= 0 && (after == nil || after.Query() != r.Queries[open]):
		f.Query = new(r.Queries[open].ID)
		f.addEvidence("It is inside query %d, after its tasks: the driver commits files or updates the catalog.", *f.Query)
		f.addFix("Write fewer files and partitions. On an object store, use a committer that does not rename.")
	case open >= 0:
		f.Query = new(r.Queries[open].ID)
		f.addEvidence("It is inside query %d: the driver plans it, lists files or builds a broadcast.", *f.Query)
		f.addFix("Give the reader a schema and fewer paths, and shorten a long plan with `localCheckpoint()`.")
	case !r.interactive:
		f.addEvidence("No query is running then, so the time goes to the script's own code.")
		f.addFix("Move that code into Spark: read files with `spark.read`, " +
			"and turn loops over rows into DataFrame operations or `mapInPandas`.")
	}
}
