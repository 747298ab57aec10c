package doctor

import (
	"cmp"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/sizing"
	"vonk/internal/insight/units"
)

var gcPressure = &Rule{
	ID:      "gc-pressure",
	Sign:    "Garbage collection takes about a fifth of task time, or more. Under a tenth is healthy.",
	Fix:     "Cache less. Make partitions smaller. Add memory. Limit an executor to about five cores.",
	Picture: ExecutorsPicture,
	check:   checkGC,
	find:    findGCPressure,
}

// gcShare counts the time to deserialize a task too, because Spark's GC time does.
func gcShare(stages ...*app.Stage) float64 {
	millis := sumMetric(stages, eventlog.RunTime) + sumMetric(stages, eventlog.DeserializeTime)
	return min(1, units.Ratio(sumMetric(stages, eventlog.GCTime), millis))
}

func hasGCPressure(s *app.Stage) bool {
	const (
		minShare      = 0.15 // a little under the share for a finding, so that borderline stages are counted in it
		minTaskMillis = 50   // a pause that hits shorter tasks, or a JVM's first ones, was not caused by them
	)
	return gcShare(s) >= minShare && s.Sum[eventlog.RunTime] >= max(s.Sum[eventlog.DeserializeTime], minTaskMillis*int64(s.Succeeded))
}

func findGCPressure(r *run) []*Finding {
	const (
		healthyShare     = 0.05 // what remains after the fix
		severeShare      = 0.3  // an alarm even if the rest of the run is healthy
		minMillisPerCore = 500  // a few collections happen whatever the heap
		concurrentCost   = 1.5  // the metric counts pauses only, and a full heap also takes cores for concurrent marking
		maxSavedShare    = 0.8  // the tasks' own work remains
	)
	stages := keepIf(r.stagesRun, hasGCPressure)
	share := gcShare(stages...)
	if !r.engine.HasJVM || share < sizing.HighGCShare || sumMetric(stages, eventlog.GCTime) < minMillisPerCore*int64(r.cores) {
		return nil
	}
	slices.SortStableFunc(stages, func(x, y *app.Stage) int { return cmp.Compare(y.Sum[eventlog.GCTime], x.Sum[eventlog.GCTime]) })
	worst := stages[0]
	slots := max(1, r.Slots(worst.Tasks.Executor(0)))
	overallShare := gcShare(r.stagesRun...)

	f := r.newFinding(stages...)
	f.summarize("Garbage collection takes %s of the task time of stage %d.", units.Percent(gcShare(worst), 1), worst.ID)
	f.addEvidence("Over the whole run it takes %s of %s (%s).", units.Millis(sumMetric(r.stagesRun, eventlog.GCTime)),
		units.Millis(sumMetric(r.stagesRun, eventlog.RunTime)), units.Percent(overallShare, 1))
	f.addEvidence("A heap of %s serves %s at a time.", units.Bytes(r.Heap()), units.Of(slots, "task"))
	if overallShare < sizing.HighGCShare && share < severeShare {
		f.maxSeverity = Note
	}
	for _, s := range stages {
		f.scaleTime(1-min(maxSavedShare, concurrentCost*(gcShare(s)-healthyShare)), s)
	}

	r.addLessGarbageFixes(f, worst)
	r.addMemoryFix(f)
	if slots > sizing.CoresPerExecutor && !r.Local() {
		f.addSetting("Use more, smaller executors", "spark.executor.cores", sizing.CoresPerExecutor)
	}
	return []*Finding{f}
}

func (r *run) addLessGarbageFixes(f *Finding, s *app.Stage) {
	if slices.ContainsFunc(r.Cached, func(rdd *app.RDD) bool { return rdd.Level.Memory }) {
		f.addFix("Cache less: select only the columns that are used again, and `unpersist()` when done.")
	}
	tasks := int64(s.Succeeded)
	split := min(r.splitSize(s.Query()), InputBytes(r.plans, s)/tasks)
	switch {
	case s.ShuffleRead() > tasks*mib:
		f.addFix("Give each task less data: `repartition(%d, ...)` before stage %d, which has %s.",
			taskShrinkFactor*tasks, s.ID, units.Of(tasks, "task"))
	case split >= minSplitToShrink:
		f.addSetting("Give each task less data", splitSizeKey, megabytes(split/taskShrinkFactor))
	}
}
