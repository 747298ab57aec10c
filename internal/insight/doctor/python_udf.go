package doctor

import (
	"cmp"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var pythonUDF = &Rule{
	ID: "python-udf",
	Sign: "A stage spends much of its time waiting for a Python UDF that is called once per row, whether its rows are pickled or " +
		"sent as Arrow. On Spark, a pandas UDF is at most a note.",
	Fix:     "Use built-in functions. Otherwise use a pandas UDF, which is called once per batch.",
	Picture: PlanPicture,
	check:   checkPlan,
	find:    findPythonUDF,
}

func findPythonUDF(r *run) (found []*Finding) {
	const (
		minShareOfStage = 0.2 // below it, the stage's other work matters more
		savedShare      = 0.8 // the built-in function has to do the work too
		maxShareOfStage = 0.9 // and the stage still reads and writes its rows
	)
	for op := range r.plans.Of(plan.PythonUDF) {
		f := r.newFindingAt(op)
		var names []string
		var millis float64
		if r.engine.TimesUDFs {
			names, millis = measuredUDFTime(f, op)
		} else {
			names, millis = inferredUDFTime(f, op)
		}
		stages := op.Stages()
		runMillis := float64(sumMetric(stages, eventlog.RunTime))
		if len(names) == 0 || millis < minShareOfStage*runMillis {
			continue
		}

		names = distinct(names)
		f.subject = strings.Join(names, ",")
		f.summarize("The Python UDF %s takes about %s of stage %d, for %s.",
			units.List(names, 3), units.Percent(min(millis, runMillis), runMillis), stages[0].ID, units.Of(op.Rows(), "row"))
		f.addEvidence("%s.", r.describeTime(stages...))
		f.cutTime(savedShare*millis, maxShareOfStage, stages...)
		f.addFix("Rewrite %s with the built-ins of `pyspark.sql.functions`, so that the rows never go to Python.", names[0])
		if isCalledPerRow(op) {
			f.addFix("Or make it a `@F.pandas_udf` that works on a whole `pd.Series` at once.")
		}
		f.addFix("Call it on fewer rows: filter first, or apply it to the distinct values and join them back.")
		found = append(found, f)
	}
	return found
}

func isCalledPerRow(udf *plan.Op) bool {
	// The evaluation type 101 is a plain UDF whose rows are sent in Arrow batches.
	return strings.HasPrefix(udf.Name, "Batch") || strings.HasSuffix(udf.Text, "], 101")
}

// measuredUDFTime reads the time of each function from the plan. The slowest comes first.
func measuredUDFTime(f *Finding, op *plan.Op) (names []string, millis float64) {
	const prefix = "time in "
	metrics := keepIf(op.Metrics, func(m eventlog.PlanMetric) bool { return strings.HasPrefix(m.Name, prefix) })
	slices.SortStableFunc(metrics, func(x, y eventlog.PlanMetric) int { return cmp.Compare(op.Metric(y.Name), op.Metric(x.Name)) })
	for _, m := range metrics {
		name := "`" + strings.TrimPrefix(m.Name, prefix) + "`"
		spent := float64(op.Metric(m.Name)) / nanosPerMilli
		f.addEvidence("%s runs for %s in total.", name, units.Millis(spent))
		names = append(names, name)
		millis += spent
	}
	return names, millis
}

// inferredUDFTime goes by the JVM's thread, which is off the CPU while it waits for Python, and on it while it pickles rows.
func inferredUDFTime(f *Finding, op *plan.Op) (names []string, millis float64) {
	const (
		minRows              = 100 // with fewer, the wait is for Python to start
		picklingMillisPerRow = 0.3e-3
		maxMillisPerRow      = 50 // a longer wait is more likely for storage
	)
	if op.Rows() < minRows {
		return nil, 0
	}
	for _, call := range op.Keys() {
		name, _, _ := strings.Cut(call, "(")
		names = append(names, "`"+name+"`")
	}

	stages, rows := op.Stages(), float64(op.Rows())
	running := float64(sumMetric(stages, eventlog.RunTime))
	cpu := float64(sumMetric(stages, eventlog.CPUTime)) / nanosPerMilli
	waiting := running - cpu - float64(sumMetric(stages, eventlog.GCTime)+sumMetric(stages, eventlog.FetchWaitTime))
	pickling := min(cpu/2, rows*picklingMillisPerRow)
	f.addEvidence("The JVM is on the CPU for only %s of the task time.", units.Percent(cpu, running))
	if !isCalledPerRow(op) {
		f.maxSeverity = Note
	}
	return names, min(max(0, waiting)+pickling, rows*maxMillisPerRow)
}
