package doctor

import (
	"cmp"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
	"vonk/internal/lists"
)

var straggler = &Rule{
	ID:       "straggler",
	Sign:     "Tasks on one executor take several times as long as those elsewhere, without more data. The host is slow, not the job.",
	Fix:      "Turn on speculation, so that a slow task is run again elsewhere. Check the load and disks of the host.",
	Picture:  TasksPicture,
	check:    checkTasks,
	explains: []*Rule{gcPressure, tooFewPartitions},
	find:     findStragglers,
}

func findStragglers(r *run) (found []*Finding) {
	const minTasks = 3 // with fewer there is no telling which is the normal one
	if r.Local() {
		return nil
	}
	for _, s := range r.stagesRun {
		if s.Succeeded < minTasks {
			continue
		}
		paces := pacesIn(s)
		if len(paces) < 2 {
			continue
		}
		middle := (len(paces) - 1) / 2
		for _, p := range paces[middle+1:] {
			if r.lagsBehind(p, paces[middle]) {
				found = append(found, r.describeStraggler(s, p, paces[middle]))
			}
		}
	}
	return found
}

// pace is how one executor did in a stage.
type pace struct {
	executor *app.Executor
	// millis has its tasks' times in order, each scaled down to the stage's median amount of data.
	millis []int64
}

// pacesIn returns the pace of each executor, the fastest first.
func pacesIn(s *app.Stage) []pace {
	const minFraction = 4 // a task with under a quarter of the median's rows says nothing about speed
	t := &s.Tasks
	rowsOf := func(row int) int64 { return rowsRead(t, row) }
	medianRows := median(t.Sorted(rowsOf))
	medianBytes := median(t.Sorted(t.ShuffleRead))

	var tasks []int
	for row := range t.Len() {
		if t.Outcome(row) == app.TaskSucceeded && rowsOf(row) >= medianRows/minFraction {
			tasks = append(tasks, row)
		}
	}
	scaledMillis := func(row int) int64 {
		size := max(1, units.Ratio(rowsOf(row), max(1, medianRows)), units.Ratio(t.ShuffleRead(row), max(1, medianBytes)))
		return int64(float64(t.Millis(row)) / size)
	}
	paces := lists.Map(groupBy(tasks, t.Executor), func(rows []int) pace {
		millis := lists.Map(rows, scaledMillis)
		slices.Sort(millis)
		return pace{executor: t.Executor(rows[0]), millis: millis}
	})
	slices.SortStableFunc(paces, func(x, y pace) int { return cmp.Compare(median(x.millis), median(y.millis)) })
	return paces
}

// lagsBehind reports whether an executor is a straggler. The first tasks are slow everywhere, while code is compiled,
// so it must be slow throughout, and slower than the normal executor at its worst.
func (r *run) lagsBehind(p, normal pace) bool {
	const (
		medianFactor, fastFactor = 2.5, 2 // its median and its fast tasks, against the normal median
		minWorstMillis           = 1000   // shorter tasks are mostly noise
		// Its worst task against the normal worst: with several waves of tasks, and with one.
		sustainedFactor, singleWaveFactor = 1.5, 3.0
	)
	normalMedian := float64(max(1, median(normal.millis)))
	slowThroughout := float64(median(p.millis)) >= medianFactor*normalMedian &&
		float64(app.Quantile(p.millis, 0.25)) >= fastFactor*normalMedian

	worst := float64(app.Quantile(p.millis, 1))
	normalWorst := float64(app.Quantile(normal.millis, 0.95))
	severalWaves := len(p.millis) > max(1, r.Slots(p.executor))
	slowAtWorst := worst >= singleWaveFactor*normalWorst || (severalWaves && worst > sustainedFactor*normalWorst)
	return slowThroughout && slowAtWorst && worst >= minWorstMillis
}

func (r *run) describeStraggler(s *app.Stage, slow, normal pace) *Finding {
	const speculationKey = "spark.speculation"
	x := slow.executor
	slowMillis, normalMillis := median(slow.millis), max(1, median(normal.millis))

	f := r.newFinding(s)
	f.subject = x.Host
	if totals := s.TotalsByExecutor()[x]; 2*totals.Sum[eventlog.DeserializeTime] > totals.TaskMillis {
		f.summarize("Executor %s on `%s` takes %s to start its tasks of stage %d, which then run for %s.",
			x.ID, x.Host, units.Millis(totals.Sum[eventlog.DeserializeTime]), s.ID, units.Millis(totals.Sum[eventlog.RunTime]))
		f.addFix("A new executor first fetches the job's jars and files. Put them in its image, or keep executors for longer.")
	} else {
		f.summarize("Executor %s on `%s` is %s as slow as the others, on the same amount of data.",
			x.ID, x.Host, units.Times(slowMillis, normalMillis))
	}
	f.addEvidence("In stage %d it ran %s in a median of %s, against %s on executor %s.",
		s.ID, units.Of(len(slow.millis), "task"), units.Millis(slowMillis), units.Millis(normalMillis), normal.executor.ID)
	f.addEvidence("%s.", r.describeTime(s))
	if !r.Enabled(nil, speculationKey, false) {
		f.addSetting("Run slow tasks again elsewhere", speculationKey, true)
	}
	f.addFix("Check the load, disks and CPU limits of `%s`, or remove it from the cluster.", x.Host)

	factor := float32(units.Ratio(normalMillis, slowMillis))
	f.afterFix.Add(func(tasks []simulate.Task) []simulate.Task {
		for i, task := range tasks {
			if s.Tasks.Executor(int(task.Row)) == x {
				tasks[i].Millis *= factor
			}
		}
		return tasks
	}, s)
	// With no slow task, none would have been copied.
	f.afterFix.Add(simulate.Remove(func(t simulate.Task) bool {
		return s.Tasks.Speculative(int(t.Row)) && s.Tasks.Outcome(int(t.Row)) == app.TaskKilled
	}), s)
	return f
}
