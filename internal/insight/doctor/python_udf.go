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
	Sign: "A stage spends much of its time waiting for a Python UDF that is called once a row, whether its rows travel pickled or in Arrow. " +
		"On Spark, a pandas UDF is at most a note.",
	Remedy: "Use built-in functions. Failing that, use a pandas UDF, which is called once a batch.",
	check:  checkPlan,
	find:   findPythonUDF,
}

func findPythonUDF(r *run) (found []*Finding) {
	for op := range r.plans.Of(plan.PythonUDF) {
		f := r.atOp(op)
		// The evaluation type 101 is a plain UDF whose rows travel in Arrow batches.
		stages := op.Stages()
		byRow := strings.HasPrefix(op.Name, "Batch") || strings.HasSuffix(op.Text, "], 101")
		run := float64(total(stages, eventlog.RunTime))
		names, millis := r.measuredUDFs(f, op)
		if len(names) == 0 {
			if op.Rows() < 100 || r.vonk {
				continue
			}
			for _, call := range op.Keys() {
				name, _, _ := strings.Cut(call, "(")
				names = append(names, "`"+name+"`")
			}
			// The JVM's thread is off the CPU while it waits for Python, and on it while it pickles rows.
			const picklingPerRow, mostPerRow = 0.3e-3, 50
			cpu := float64(total(stages, eventlog.CPUTime)) / 1e6
			waiting := run - cpu - float64(total(stages, eventlog.GCTime)+total(stages, eventlog.FetchWaitTime))
			millis = min(max(0, waiting)+min(cpu/2, float64(op.Rows())*picklingPerRow), float64(op.Rows())*mostPerRow)
			f.note("The JVM is on the CPU for only %s of the task time.", units.Percent(cpu, run))
			if !byRow {
				f.ceiling = Note
			}
		}
		if millis < 0.2*run {
			continue
		}
		f.subject = strings.Join(distinct(names), ",")
		f.say("The Python UDF %s takes about %s of stage %d, for %s.", units.List(distinct(names), 3), units.Percent(min(millis, run), run), stages[0].ID, units.Of(op.Rows(), "row"))
		f.note("%s.", r.took(stages...))
		f.trim(0.8*millis, 0.9, stages...) // the built-in has to do the work too
		f.fix("Write %s with the built-ins of `pyspark.sql.functions`, so that the rows never go to Python.", names[0])
		if byRow {
			f.fix("Or make it a `@F.pandas_udf` that works on a whole `pd.Series` at once.")
		}
		f.fix("Call it on fewer rows: filter first, or apply it to the distinct values and join them back.")
		found = append(found, f)
	}
	return found
}

// measuredUDFs reads the time of each function, which vonk's engine records. The slowest comes first.
func (r *run) measuredUDFs(f *Finding, op *plan.Op) (names []string, millis float64) {
	metrics := slices.DeleteFunc(slices.Clone(op.Metrics), func(m eventlog.PlanMetric) bool {
		return !r.vonk || !strings.HasPrefix(m.Name, "time in ")
	})
	slices.SortStableFunc(metrics, func(x, y eventlog.PlanMetric) int { return cmp.Compare(op.Metric(y.Name), op.Metric(x.Name)) })
	for _, m := range metrics {
		name := "`" + strings.TrimPrefix(m.Name, "time in ") + "`"
		spent := float64(op.Metric(m.Name)) / 1e6
		f.note("%s runs for %s in all.", name, units.Millis(spent))
		names, millis = append(names, name), millis+spent
	}
	return names, millis
}
