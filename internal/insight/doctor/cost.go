package doctor

import (
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

const nanosPerMilli = 1e6

// measureSlowdown is how many times longer than its CPU time even the least hindered stage ran. It is above 1 on hosts
// that are throttled or oversubscribed, where everything costs more.
func (r *run) measureSlowdown() float64 {
	const (
		maxSlowdown = 20 // beyond this, tasks are waiting for something else than a core
		// A stage says something about the host only if it runs this long, and for a fiftieth of all task time.
		minMillis, minFraction = 300, 50
	)
	allMillis := sumMetric(r.stagesRun, eventlog.RunTime)
	var ratios []float64
	for _, s := range r.stagesRun {
		working := s.Sum[eventlog.RunTime] - s.Sum[eventlog.GCTime] - s.Sum[eventlog.FetchWaitTime]
		if cpu := s.Sum[eventlog.CPUTime]; cpu > 0 && working > max(minMillis, allMillis/minFraction) && !r.runsPython(s) {
			ratios = append(ratios, units.Ratio(nanosPerMilli*float64(working), cpu))
		}
	}
	if len(ratios) == 0 {
		return 1
	}
	return max(1, min(slices.Min(ratios), maxSlowdown))
}

// engineCost converts the cost of moving rows on the JVM of an idle host to this run's engine and host.
func (r *run) engineCost(millis float64) float64 {
	return millis / r.engine.RowSpeedup * r.hostSlowdown
}

// shuffleMillis is the task time that writing, reading and sorting an exchange costs. The rates are those of
// Spark 4.1 on local disks, fitted to jobs that ran with and without an exchange.
func (r *run) shuffleMillis(exchange *plan.Op) float64 {
	const millisPerRow, millisPerByte = 1e-3, 12e-6
	return r.engineCost(float64(max(0, exchange.Rows()))*millisPerRow + float64(exchange.Bytes())*millisPerByte)
}

// cutShuffle says that the fix takes a share of an exchange's cost off the stages at its two ends.
func (r *run) cutShuffle(f *Finding, exchange *plan.Op, share float64) {
	const maxShareOfStage = 0.6 // a stage also reads its input and does its own work
	millisPerEnd := share * r.shuffleMillis(exchange) / 2
	f.cutTime(millisPerEnd, maxShareOfStage*share, exchange.Writers()...)
	f.cutTime(millisPerEnd, maxShareOfStage*share, exchange.Stages()...)
	f.stages = append(f.stages, exchange.Writers()...)
}

// spreadOverCores says that the fix shares a stage's work among the cores, as far as that pays.
func (r *run) spreadOverCores(f *Finding, s *app.Stage) {
	const (
		minTaskMillis = 250 // shorter tasks gain nothing
		splitCost     = 1.1 // more tasks do a little more work
	)
	slots := r.replay.Slots(s)
	tasks := max(s.Succeeded, min(slots, int(s.TaskMillis/minTaskMillis)))
	f.idlesCores = true
	f.scaleTime(splitCost, s)
	f.afterFix.Add(simulate.Spread(wholeWaves(tasks, slots)), s)
}

// wholeWaves rounds down a number of tasks that is above the slots, so that the last wave fills them too.
func wholeWaves(tasks, slots int) int {
	if tasks < slots {
		return tasks
	}
	return tasks / slots * slots
}
