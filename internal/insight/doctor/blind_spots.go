package doctor

import (
	"fmt"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

func (r *run) blindSpots() []string {
	spots := []string{}
	add := func(holds bool, format string, args ...any) {
		if holds {
			spots = append(spots, fmt.Sprintf(format, args...))
		}
	}
	add(!r.Complete() && r.onDatabricks(), "A Databricks log covers the life of a cluster and has no end. Times run to its last event.")
	add(!r.Complete() && !r.onDatabricks(), "The log has no application end: it is still running, its driver was killed, or the copy is cut short. Times run to its last event.")
	add(!r.HasStart, "The log has no application start, so times run from its first event.")
	add(r.Env.Spark == nil, "The log has no environment event, so every setting is taken to have its default.")
	add(r.Log.Compacted, "The log was compacted, which drops finished jobs. "+
		"`spark.history.fs.eventLog.rolling.maxFilesToRetain` controls that.")
	add(r.Forgotten > 0, "The live UI keeps only the newest jobs, stages and queries, as `spark.ui.retainedJobs` and its like say. The log has all of them.")
	add(r.MissingParts > 0, "%s of this Databricks log did not come with it.", units.Of(r.MissingParts, "part"))

	unannounced := slices.DeleteFunc(slices.Clone(r.Stages), func(s *app.Stage) bool { return !s.Unannounced })
	var lostEnds int
	for _, s := range r.Stages {
		if s.Status == app.Succeeded {
			lostEnds += max(0, s.NumTasks-s.Done)
		}
	}
	const queue = "Spark drops events when its queue is full; raise `spark.scheduler.listenerbus.eventqueue.capacity`."
	add(len(unannounced) > 0, "%s ran tasks but the log does not show the submission. %s", stageNames(unannounced), queue)
	add(lostEnds > 0 && !r.vonk && !slices.ContainsFunc(r.Stages, func(s *app.Stage) bool { return s.Attempt > 0 }),
		"The ends of %s of finished stages are missing. %s", units.Of(lostEnds, "task"), queue)
	if r.vonk {
		return spots
	}

	add(len(r.caches) > 0 && !r.HasBlockUpdates && r.AtLeast(2, 3),
		"How much of each cache is in memory: set `spark.eventLog.logBlockUpdates.enabled=true`.")
	ranOut := slices.ContainsFunc(r.failures, func(f *failure) bool { return f.rule == "executor-oom" && !onGPU.MatchString(f.text) })
	add(ranOut && r.AtLeast(3, 0) && !slices.ContainsFunc(r.Executors, func(e *app.Executor) bool { return e.Peaks[eventlog.ProcessTreeJVMRSSMemory] > 0 }),
		"Memory outside the heap: set `spark.executor.processTreeMetrics.enabled=true` and `spark.executor.metrics.pollingInterval=1s`.")
	add(slices.ContainsFunc(r.skews, func(k *skew) bool { return k.heavy == nil && r.span(k.stage) > 0.1*r.working }),
		"Which key is hot: Spark's log has sizes only. Count the keys, or run the job with `vonk run`, which names them.")
	return spots
}

func (r *run) warnings() []string {
	warnings := []string{}
	if r.Log.BrokenLines > 0 {
		warnings = append(warnings, fmt.Sprintf("Skipped %s in the log, the first at %s.", units.Of(r.Log.BrokenLines, "broken line"), r.Log.FirstBroken))
	}
	if r.LostEvents > 0 {
		lost := units.Of(r.LostEvents, "event")
		warnings = append(warnings, fmt.Sprintf("The log lacks %s that could not be written, as on a full disk.", lost))
	}
	for _, damage := range r.Log.Damaged {
		warnings = append(warnings, fmt.Sprintf("The log cannot be decompressed from %s; the rest of that file is lost.", damage))
	}
	for scan := range r.plans.Of(plan.Scan) {
		if malformed := scan.Metric("number of malformed rows"); malformed > 0 {
			warning := fmt.Sprintf("%s has %s that did not fit the schema, and became NULLs or were dropped. Read with `mode=\"FAILFAST\"` to see the first.",
				named(scan, "The input"), units.Of(malformed, "malformed row"))
			warnings = append(warnings, warning)
		}
	}
	return distinct(warnings)
}
