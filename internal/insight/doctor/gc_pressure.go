package doctor

import (
	"cmp"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

var gcPressure = &Rule{
	ID:     "gc-pressure",
	Sign:   "Garbage collection takes about a fifth of task time, or more. Under a tenth is healthy.",
	Remedy: "Cache less. Make partitions smaller. Give more memory. Keep an executor to about five cores.",
	check:  checkGC,
	find:   findGCPressure,
}

// gcShare counts the time to deserialize a task too, because Spark's GC time does.
func gcShare(stages ...*app.Stage) float64 {
	return min(1, units.Ratio(total(stages, eventlog.GCTime), total(stages, eventlog.RunTime)+total(stages, eventlog.DeserializeTime)))
}

func findGCPressure(r *run) []*Finding {
	const healthy, unhealthy = 0.05, 0.18
	stages := slices.DeleteFunc(slices.Clone(r.ran), func(s *app.Stage) bool {
		// A pause that falls on a JVM's first tasks, or on tasks of a few milliseconds, is not of their making.
		return gcShare(s) < 0.15 || s.Sum[eventlog.RunTime] < max(s.Sum[eventlog.DeserializeTime], 50*int64(s.Succeeded))
	})
	const leastPauses = 500 // milliseconds for each core; a few collections come whatever the heap
	if r.vonk || gcShare(stages...) < unhealthy || total(stages, eventlog.GCTime) < leastPauses*int64(r.cores) {
		return nil
	}
	slices.SortStableFunc(stages, func(x, y *app.Stage) int { return cmp.Compare(y.Sum[eventlog.GCTime], x.Sum[eventlog.GCTime]) })
	worst := stages[0]
	f := r.inStages(stages...)
	f.say("Garbage collection takes %s of the task time of stage %d.", units.Percent(gcShare(worst), 1), worst.ID)
	f.note("Over the whole run it takes %s of %s (%s).", units.Millis(total(r.ran, eventlog.GCTime)),
		units.Millis(total(r.ran, eventlog.RunTime)), units.Percent(gcShare(r.ran...), 1))
	slots := max(1, r.Slots(worst.Tasks.Executor(0)))
	f.note("%s share a heap of %s.", units.Of(slots, "task"), units.Bytes(r.Heap()))
	if gcShare(r.ran...) < unhealthy && gcShare(stages...) < 0.3 {
		f.ceiling = Note
	}
	for _, s := range stages {
		// The metric counts pauses only. A full heap also takes cores for concurrent marking.
		f.keep(1-min(0.8, 1.5*(gcShare(s)-healthy)), s)
	}

	if slices.ContainsFunc(r.Cached, func(rdd *app.RDD) bool { return rdd.Level.Memory }) {
		f.fix("Cache less: select only the columns that are used again, and `unpersist()` when done.")
	}
	if worst.ShuffleRead() > int64(worst.Succeeded)*mib {
		f.fix("Give each task less to hold: `repartition(%d, ...)` before stage %d, which has %s.", 4*worst.Succeeded, worst.ID, units.Of(worst.Succeeded, "task"))
	} else if size := r.Size(worst.Query(), maxPartitionBytes, 1, 128*mib); size >= 8*mib {
		if each := min(size, InputBytes(r.plans, worst)/int64(worst.Succeeded)); each >= 8*mib {
			f.set("Give each task less to hold", maxPartitionBytes, megabytes(each/4))
		}
	}
	r.moreMemory(f)
	if slots > 5 && !r.Local() {
		f.set("Use more, smaller executors", "spark.executor.cores", 5)
	}
	return []*Finding{f}
}
