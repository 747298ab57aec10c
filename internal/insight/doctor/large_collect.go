package doctor

import (
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var largeCollect = &Rule{
	ID: "large-collect",
	Sign: "Tasks send many megabytes of rows to the driver, for `collect` or `toPandas`, and the cores then wait while one process " +
		"deserializes and processes them.",
	Fix: "Aggregate or limit in Spark first. Write large results to storage. Stream them with `toLocalIterator`. " +
		"Use Arrow for `toPandas`.",
	Picture:      RunPicture,
	DelaysDriver: true,
	check:        checkShuffle,
	explains:     []*Rule{driverIdle, gcPressure, tooFewPartitions, actionsInLoop},
	find:         findLargeCollect,
}

// collectedBytes is the size of the rows that a stage sent to the user's code.
func (r *run) collectedBytes(s *app.Stage) int64 {
	const metricsBytes = 16 * kib // each result also carries the task's metrics
	if !s.IsResult || r.feedsBroadcast(s) {
		return 0
	}
	return max(0, s.Sum[eventlog.ResultSize]-metricsBytes*int64(s.Tasks.Len()))
}

func (r *run) feedsBroadcast(s *app.Stage) bool {
	if out := r.plans.Output(s); out != nil && out.Kind == plan.Broadcast {
		return true
	}
	if s.Job == nil {
		return false
	}
	return strings.Contains(s.Job.Properties["spark.job.description"]+s.Job.Properties["spark.job.tags"], "broadcast exchange")
}

func findLargeCollect(r *run) (found []*Finding) {
	const (
		largeBytes = 8 * mib // compressed; Python takes seconds to make rows of it
		manyRows   = 200_000 // narrow rows compress well, and cost Python as much
		// To make Python rows of compressed bytes and loop over them, at most; and to encode and send them.
		driverMillisPerByte, taskMillisPerByte = 2e-3, 30e-6
		// The script still does something with a smaller result, and the tasks still compute their rows.
		driverShare, maxTaskShare = 0.9, 0.6
	)
	senders := keepIf(r.stagesRun, func(s *app.Stage) bool { return r.collectedBytes(s) > 0 && !startedByLibrary(s) })
	for _, stages := range groupBy(senders, func(s *app.Stage) string { return s.Name }) {
		var bytes, rows, waitMillis int64
		for _, s := range stages {
			if ops := r.plans.In(s); len(ops) > 0 {
				rows += max(0, ops[0].Rows())
			}
			bytes += r.collectedBytes(s)
			waitMillis += r.idle.Around(s.LastFinish).Millis()
		}
		if isLarge := bytes >= largeBytes || (bytes >= mib && rows >= manyRows); !isLarge {
			continue
		}

		f := r.newFinding(stages...)
		f.subject = stages[0].Name
		f.driverMillis = driverShare * min(float64(waitMillis), float64(bytes)*driverMillisPerByte*r.hostSlowdown)
		f.cutTime(r.engineCost(float64(bytes)*taskMillisPerByte), maxTaskShare, stages...)
		f.summarize("%s of results go to the driver, and the cores then wait %s for it.", units.Bytes(bytes), units.Millis(waitMillis))
		f.addEvidence("%s.", r.describeTime(stages...))
		if rows > 0 {
			f.addEvidence("The results have %s.", units.Of(rows, "row"))
		}
		addCollectFixes(f)
		r.addArrowFix(f, stages[0])
		found = append(found, f)
	}
	return found
}

// addCollectFixes adds the fixes for sending the driver too much.
func addCollectFixes(f *Finding) {
	f.addFix("Do the work in Spark and collect only its result: `df.groupBy(...).agg(...).collect()`, or `df.limit(n)` for a preview.")
	f.addFix("If all rows are needed, write them (`df.write.parquet(...)`), " +
		"or fetch them one partition at a time with `df.toLocalIterator()`.")
}

func (r *run) addArrowFix(f *Finding, s *app.Stage) {
	const arrowKey = "spark.sql.execution.arrow.pyspark.enabled"
	usesArrow := r.engine.AlwaysUsesArrow || r.Enabled(s.Query(), arrowKey, false)
	if strings.HasPrefix(s.Name, "toPandas") && !usesArrow && r.AtLeast(3, 0) {
		f.addSetting("Make `toPandas` use Arrow", arrowKey, true)
	}
}
