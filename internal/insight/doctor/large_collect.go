package doctor

import (
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var largeCollect = &Rule{
	ID: "large-collect",
	Sign: "Tasks send many megabytes of rows to the driver, by `collect` or `toPandas`, and the cores then wait while one process " +
		"unpacks and works through them.",
	Remedy: "Aggregate or limit in Spark first. Write large results to storage. Stream them with `toLocalIterator`. Use Arrow for `toPandas`.",
	check:  checkShuffle, explains: []string{"driver-idle", "gc-pressure", "too-few-partitions", "actions-in-loop"},
	find: findLargeCollect,
}

// collected is the size of the rows that a stage sent to the user's code. Each result also carries the task's metrics.
func (r *run) collected(s *app.Stage) int64 {
	const overhead = 16 << 10
	if out := r.plans.Output(s); !s.IsResult || (out != nil && out.Kind == plan.Broadcast) {
		return 0
	}
	if s.Job != nil && strings.Contains(s.Job.Properties["spark.job.description"]+s.Job.Properties["spark.job.tags"], "broadcast exchange") {
		return 0
	}
	return max(0, s.Sum[eventlog.ResultSize]-overhead*int64(s.Tasks.Len()))
}

func findLargeCollect(r *run) (found []*Finding) {
	senders := slices.DeleteFunc(slices.Clone(r.ran), func(s *app.Stage) bool { return r.collected(s) == 0 || inLibrary(s) })
	for _, stages := range groupBy(senders, func(s *app.Stage) string { return s.Name }) {
		var bytes, rows, waiting int64
		for _, s := range stages {
			if ops := r.plans.In(s); len(ops) > 0 {
				rows += max(0, ops[0].Rows())
			}
			bytes += r.collected(s)
			waiting += r.idle.Around(s.LastFinish).Millis()
		}
		if bytes < 8*mib && (bytes < mib || rows < 200_000) { // narrow rows compress well, and cost Python as much
			continue
		}
		const mostPerByte, packingPerByte = 2e-3, 30e-6 // to make Python rows of compressed bytes and go over them; to encode and send them
		f := r.inStages(stages...)
		f.subject = stages[0].Name
		f.driver = 0.9 * min(float64(waiting), float64(bytes)*mostPerByte*r.slowness)
		f.trim(r.engineCost(float64(bytes)*packingPerByte), 0.6, stages...)
		f.say("%s of results go to the driver, and the cores then wait %s for it.", units.Bytes(bytes), units.Millis(waiting))
		f.note("%s.", r.took(stages...))
		if rows > 0 {
			f.note("They are %s.", units.Of(rows, "row"))
		}
		r.collectLess(f, stages[0])
		found = append(found, f)
	}
	return found
}

// collectLess adds the fixes for sending the driver too much. The stage may be nil.
func (r *run) collectLess(f *Finding, s *app.Stage) {
	const arrow = "spark.sql.execution.arrow.pyspark.enabled"
	f.fix("Do the work in Spark and collect only its answer: `df.groupBy(...).agg(...).collect()`, or `df.limit(n)` for a look.")
	f.fix("If all rows are needed, write them (`df.write.parquet(...)`), or take them a partition at a time with `df.toLocalIterator()`.")
	if s != nil && strings.HasPrefix(s.Name, "toPandas") && !r.vonk && r.AtLeast(3, 0) && !r.Enabled(s.Query(), arrow, false) {
		f.set("Have `toPandas` use Arrow", arrow, true)
	}
}
