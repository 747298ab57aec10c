package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

// check is one of the six things that an expert looks at. It is the index in Focus.Checks.
type check int

const (
	checkStage check = iota
	checkTasks
	checkGC
	checkShuffle
	checkPlan
	checkInput
)

func (r *run) focus(findings []Finding) *Focus {
	stages := keepIf(r.Stages, func(s *app.Stage) bool { return s.Tasks.Len() > 0 })
	if len(stages) == 0 {
		return nil
	}
	slowest := r.slowest(stages)
	s := r.stageOfFirstAlarm(findings)
	if s == nil || s.Tasks.Len() == 0 {
		s = slowest
	}

	times := s.Tasks.Sorted(s.Tasks.Millis)
	failed := s.Status == app.Failed && len(findings) > 0 && findings[0].Failure
	checks := []Check{
		checkStage:   {"stage", !failed, r.stageLine(s, slowest)},
		checkTasks:   {"tasks", true, r.tasksLine(s, times)},
		checkGC:      {"GC", true, r.gcLine(s)},
		checkShuffle: {"shuffle", true, shuffleLine(s)},
		checkPlan:    {"plan", true, Pipeline(r.plans, s)},
		checkInput:   {"input", true, r.inputLine(s)},
	}
	for _, f := range findings {
		if f.Severity == Note || !slices.Contains(f.Stages, s.ID) {
			continue
		}
		if f.idlesCores {
			checks[checkTasks].Passed = false
		}
		if !f.idlesCores || f.rule.check == checkPlan {
			checks[f.rule.check].Passed = false
		}
	}
	return &Focus{
		Stage:     s.ID,
		Attempt:   s.Attempt,
		Slowest:   s == slowest,
		Source:    StageSource(r.plans, s),
		Seconds:   seconds(r.duration(s)),
		Checks:    checks,
		Histogram: histogram(times),
	}
}

func (r *run) slowest(stages []*app.Stage) *app.Stage {
	return slices.MaxFunc(stages, func(x, y *app.Stage) int { return cmp.Compare(r.StageMillis(x), r.StageMillis(y)) })
}

// stageOfFirstAlarm returns the stage that shows the main cause best, or nil.
func (r *run) stageOfFirstAlarm(findings []Finding) *app.Stage {
	if len(findings) == 0 {
		return nil
	}
	switch f := findings[0]; {
	case f.Severity == Note || len(f.stages) == 0:
		return nil
	case f.Failure || f.rule.check == checkTasks:
		return f.stages[0]
	default:
		return r.slowest(f.stages)
	}
}

func histogram(sorted []int64) []Bin {
	const maxBins = 8 // each is a line in a terminal
	if len(sorted) == 0 {
		return []Bin{}
	}
	low, high := sorted[0], sorted[len(sorted)-1]
	width := (high-low)/int64(min(maxBins, len(sorted))) + 1
	bins := make([]Bin, (high-low)/width+1)
	for i := range bins {
		bins[i].FromMillis = low + int64(i)*width
		bins[i].ToMillis = low + int64(i+1)*width
	}
	for _, millis := range sorted {
		bins[(millis-low)/width].Tasks++
	}
	return bins
}

func (r *run) stageLine(s, slowest *app.Stage) string {
	line := fmt.Sprintf("%s, %s of the run", units.Millis(r.duration(s)), units.Percent(r.duration(s), r.Millis()))
	if s.Status == app.Failed {
		line += ", failed"
	}
	if s == slowest {
		return line + ", the slowest"
	}
	return fmt.Sprintf("%s; the slowest is stage %d, %s", line, slowest.ID, units.Millis(r.duration(slowest)))
}

func (r *run) tasksLine(s *app.Stage, times []int64) string {
	line := fmt.Sprintf("%s on %s", units.Count(s.Tasks.Len()), units.Of(r.replay.Slots(s), "core"))
	if s.Failed > 0 {
		line += fmt.Sprintf(", %s failed", units.Count(s.Failed))
	}
	if len(times) < 2 {
		return line
	}
	typical, longest := median(times), app.Quantile(times, 1)
	return fmt.Sprintf("%s; median %s, max %s (%s)", line, units.Millis(typical), units.Millis(longest), units.Times(longest, typical))
}

func (r *run) gcLine(s *app.Stage) string {
	if !r.engine.HasJVM && s.Sum[eventlog.GCTime] == 0 {
		return "no JVM, so no GC pauses"
	}
	return units.Percent(gcShare(s), 1) + " of task time"
}

func shuffleLine(s *app.Stage) string {
	const maxMetricsBytes = 32 * kib // a smaller result may hold nothing but the task's metrics
	line := fmt.Sprintf("reads %s, writes %s; output %s",
		units.Bytes(s.ShuffleRead()), units.Bytes(s.Sum[eventlog.ShuffleWriteBytes]), units.Bytes(s.Sum[eventlog.OutputBytes]))
	if sent := s.Sum[eventlog.ResultSize]; sent > max(mib, int64(s.Tasks.Len())*maxMetricsBytes) {
		line += ", and " + units.Bytes(sent) + " to the driver"
	}
	return line
}

func (r *run) inputLine(s *app.Stage) string {
	line := "only the shuffle"
	if rows := s.Sum[eventlog.InputRecords]; rows > 0 || s.ShuffleRead() == 0 {
		line = units.Bytes(InputBytes(r.plans, s)) + " in " + units.Of(rows, "row")
	}
	if spilled := s.Sum[eventlog.DiskSpilled]; spilled > 0 {
		return line + "; spills " + units.Bytes(spilled) + " to disk"
	}
	return line + "; no spill"
}
