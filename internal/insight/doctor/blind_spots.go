package doctor

import (
	"fmt"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

// blindSpots says what the log cannot show.
func (r *run) blindSpots() []string {
	spots := []string{}
	spots = append(spots, r.missingParts()...)
	spots = append(spots, r.droppedEvents()...)
	if !r.engine.LogsAllMetrics {
		spots = append(spots, r.missingMetrics()...)
	}
	return spots
}

func (r *run) missingParts() (spots []string) {
	switch {
	case r.Complete():
	case r.onDatabricks():
		spots = append(spots, "A Databricks log covers the life of a cluster and has no end. Times are measured up to its last event.")
	default:
		spots = append(spots, "The log has no application end: it is still running, its driver was killed, or the copy is truncated. "+
			"Times are measured up to its last event.")
	}
	if !r.HasStart {
		spots = append(spots, "The log has no application start, so times are measured from its first event.")
	}
	if r.Env.Spark == nil {
		spots = append(spots, "The log has no environment event, so every setting is assumed to have its default.")
	}
	if r.Log.Compacted {
		spots = append(spots, "The log was compacted, which drops finished jobs. "+
			"`spark.history.fs.eventLog.rolling.maxFilesToRetain` controls that.")
	}
	if r.Forgotten > 0 {
		spots = append(spots, "The live UI keeps only the newest jobs, stages and queries, "+
			"as set by `spark.ui.retainedJobs` and similar settings. The log has all of them.")
	}
	if r.MissingParts > 0 {
		spots = append(spots, fmt.Sprintf("This Databricks log is missing %s.", units.Of(r.MissingParts, "part")))
	}
	return spots
}

func (r *run) droppedEvents() (spots []string) {
	const advice = "Spark drops events when its queue is full; raise `spark.scheduler.listenerbus.eventqueue.capacity`."
	if unannounced := keepIf(r.Stages, func(s *app.Stage) bool { return s.Unannounced }); len(unannounced) > 0 {
		spots = append(spots, fmt.Sprintf("%s ran tasks, but the log does not show the submission. %s", stageNames(unannounced), advice))
	}

	var missingEnds int
	for _, s := range r.Stages {
		if s.Status == app.Succeeded {
			missingEnds += max(0, s.NumTasks-s.Done)
		}
	}
	if missingEnds > 0 && r.engine.DropsEvents && !slices.ContainsFunc(r.Stages, isRetry) {
		spots = append(spots, fmt.Sprintf("The log is missing the end of %s in finished stages. %s", units.Of(missingEnds, "task"), advice))
	}
	return spots
}

// missingMetrics lists what the log would need to say more about this run's causes.
func (r *run) missingMetrics() (spots []string) {
	if len(r.caches) > 0 && !r.HasBlockUpdates && r.AtLeast(2, 3) {
		spots = append(spots, "To see how much of each cache is in memory, set `spark.eventLog.logBlockUpdates.enabled=true`.")
	}

	ranOutOfMemory := slices.ContainsFunc(r.failures, func(f *failure) bool { return f.rule == executorOOM && !onGPU.MatchString(f.text) })
	hasProcessMemory := slices.ContainsFunc(r.Executors, func(e *app.Executor) bool {
		return e.Peaks[eventlog.ProcessTreeJVMRSSMemory] > 0
	})
	if ranOutOfMemory && !hasProcessMemory && r.AtLeast(3, 0) {
		spots = append(spots, "To see the memory outside the heap, "+
			"set `spark.executor.processTreeMetrics.enabled=true` and `spark.executor.metrics.pollingInterval=1s`.")
	}

	hidesHotKey := func(k *skew) bool { return k.heavy == nil && r.duration(k.stage) > warningSaving.share*r.workingMillis }
	if slices.ContainsFunc(r.skews, hidesHotKey) {
		spots = append(spots, "Spark's log does not say which key is hot. "+
			"Count the keys, or run the job with `vonk run`, which names them.")
	}
	return spots
}

func (r *run) warnings() []string {
	warnings := []string{}
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	if r.Log.BrokenLines > 0 {
		warn("Skipped %s in the log, the first at %s.", units.Of(r.Log.BrokenLines, "broken line"), r.Log.FirstBroken)
	}
	if r.LostEvents > 0 {
		warn("The log is missing %s that could not be written, perhaps because the disk was full.", units.Of(r.LostEvents, "event"))
	}
	for _, damage := range r.Log.Damaged {
		warn("The log cannot be decompressed from %s; the rest of that file is lost.", damage)
	}
	for scan := range r.plans.Of(plan.Scan) {
		if malformed := scan.Metric("number of malformed rows"); malformed > 0 {
			warn("%s has %s that did not fit the schema, and became NULLs or were dropped. Read with `mode=\"FAILFAST\"` to see the first.",
				quoteTable(scan, "The input"), units.Of(malformed, "malformed row"))
		}
	}
	return distinct(warnings)
}
