package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

// check is one of the six things that an expert looks at, in that order.
type check int

const (
	checkStage check = iota
	checkTasks
	checkGC
	checkShuffle
	checkPlan
	checkInput
)

// Focus is the six checks on the stage that matters: that of the first finding, or else the slowest.
type Focus struct {
	Stage   int     `json:"stage"`
	Attempt int     `json:"attempt"`
	Slowest bool    `json:"slowest"`
	Source  string  `json:"source"`
	Seconds float64 `json:"seconds"`
	Checks  []Check `json:"checks"`
	// Histogram counts its tasks by duration, in bins of one width.
	Histogram []Bin `json:"histogram"`
}

// Check is one line of the six. It fails when a finding above a note, on that stage, is about what it measures,
// and the first also when the stage failed.
type Check struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Text   string `json:"text"`
}

// Bin is a range of task durations.
type Bin struct {
	FromMillis int64 `json:"fromMillis"`
	ToMillis   int64 `json:"toMillis"`
	Tasks      int   `json:"tasks"`
}

func (r *run) focus(findings []Finding) *Focus {
	stages := slices.DeleteFunc(slices.Clone(r.Stages), func(s *app.Stage) bool { return s.Tasks.Len() == 0 })
	if len(stages) == 0 {
		return nil
	}
	longer := func(x, y *app.Stage) int { return cmp.Compare(r.StageMillis(x), r.StageMillis(y)) }
	slowest := slices.MaxFunc(stages, longer)
	s := slowest
	if len(findings) > 0 && findings[0].Severity != Note && len(findings[0].stages) > 0 {
		s = findings[0].stages[0]
		if !findings[0].Failure && Explain(findings[0].Rule).check != checkTasks {
			s = slices.MaxFunc(findings[0].stages, longer)
		}
	}
	if s.Tasks.Len() == 0 {
		s = slowest
	}

	times := s.Tasks.Sorted(s.Tasks.Millis)
	focus := &Focus{
		Stage: s.ID, Attempt: s.Attempt, Slowest: s == slowest, Source: StageSource(r.plans, s),
		Seconds: seconds(r.span(s)), Histogram: histogram(times),
		Checks: []Check{
			checkStage:   {"stage", s.Status != app.Failed || len(findings) == 0 || !findings[0].Failure, r.stageLine(s, slowest)},
			checkTasks:   {"tasks", true, r.tasksLine(s, times)},
			checkGC:      {"GC", true, r.gcLine(s)},
			checkShuffle: {"shuffle", true, shuffleLine(s)},
			checkPlan:    {"plan", true, Pipeline(r.plans, s)},
			checkInput:   {"input", true, r.inputLine(s)},
		},
	}
	for _, f := range findings {
		if f.Severity != Note && slices.Contains(f.Stages, s.ID) {
			if f.idlesCores {
				focus.Checks[checkTasks].Passed = false
			}
			if check := Explain(f.Rule).check; !f.idlesCores || check == checkPlan {
				focus.Checks[check].Passed = false
			}
		}
	}
	return focus
}

func histogram(sorted []int64) []Bin {
	const most = 8
	if len(sorted) == 0 {
		return []Bin{}
	}
	low := sorted[0]
	width := (sorted[len(sorted)-1]-low)/int64(min(most, len(sorted))) + 1
	bins := make([]Bin, (sorted[len(sorted)-1]-low)/width+1)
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
	line := fmt.Sprintf("%s, %s of the run", units.Millis(r.span(s)), units.Percent(r.span(s), r.Millis()))
	if s.Status == app.Failed {
		line += ", failed"
	}
	if s == slowest {
		return line + ", the slowest"
	}
	return fmt.Sprintf("%s; the slowest is stage %d, %s", line, slowest.ID, units.Millis(r.span(slowest)))
}

func (r *run) tasksLine(s *app.Stage, times []int64) string {
	line := fmt.Sprintf("%s on %s", units.Count(s.Tasks.Len()), units.Of(r.replay.Slots(s), "core"))
	if s.Failed > 0 {
		line += fmt.Sprintf(", %s failed", units.Count(s.Failed))
	}
	if len(times) < 2 {
		return line
	}
	longest := app.Quantile(times, 1)
	return fmt.Sprintf("%s; median %s, max %s (%s)", line, units.Millis(median(times)), units.Millis(longest), units.Times(longest, median(times)))
}

func (r *run) gcLine(s *app.Stage) string {
	if r.vonk && s.Sum[eventlog.GCTime] == 0 {
		return "no JVM, so no pauses for its collector"
	}
	return units.Percent(gcShare(s), 1) + " of task time"
}

func shuffleLine(s *app.Stage) string {
	line := fmt.Sprintf("reads %s, writes %s; output %s", units.Bytes(s.ShuffleRead()), units.Bytes(s.Sum[eventlog.ShuffleWriteBytes]), units.Bytes(s.Sum[eventlog.OutputBytes]))
	if sent := s.Sum[eventlog.ResultSize]; sent > mib && sent > int64(s.Tasks.Len())*(32<<10) {
		line += ", and " + units.Bytes(sent) + " to the driver"
	}
	return line
}

// InputBytes is the size of what a stage read from storage. Parquet tasks report too little, so the scans' files count too.
func InputBytes(plans *plan.Plans, s *app.Stage) int64 {
	var files int64
	for _, scan := range plans.In(s, plan.Scan) {
		files += scan.Metric(plan.BytesRead)
	}
	return max(files, s.Sum[eventlog.InputBytes])
}

func (r *run) inputLine(s *app.Stage) string {
	line := "none but the shuffle"
	if rows := s.Sum[eventlog.InputRecords]; rows > 0 || s.ShuffleRead() == 0 {
		line = units.Bytes(InputBytes(r.plans, s)) + " in " + units.Of(rows, "row")
	}
	if spilled := s.Sum[eventlog.DiskSpilled]; spilled > 0 {
		return line + "; spills " + units.Bytes(spilled) + " to disk"
	}
	return line + "; no spill"
}

// Spark names generated code, and before 1.3 every RDD, by a number.
var saysNothing = regexp.MustCompile(`^(WholeStageCodegen|mapPartitionsInternal$|\d+$)`)

// Pipeline names what a stage does, in the order that rows flow: "Scan parquet orders → Filter → Exchange".
func Pipeline(plans *plan.Plans, s *app.Stage) string {
	var names []string
	for _, op := range slices.Backward(plans.In(s)) {
		switch name := strings.TrimSpace(op.Name); {
		case op.Kind == plan.Scan && len(strings.Fields(name)) == 2:
			names = append(names, strings.TrimSpace(name+" "+op.Table()))
		case op.Kind == plan.Write:
			names = append(names, strings.TrimSpace("Write "+op.Table()))
		case op.Kind != plan.Project && op.Kind != plan.Broadcast:
			names = append(names, units.Clip(name, 50))
		}
	}
	if len(names) == 0 {
		for _, name := range s.Operations() {
			if !saysNothing.MatchString(name) {
				names = append(names, units.Clip(name, 50))
			}
		}
	}
	if len(names) == 0 {
		return units.Clip(s.Name, 80)
	}
	names = distinct(names)
	if len(names) > 7 {
		names = slices.Concat(names[:4], []string{"…"}, names[len(names)-2:])
	}
	if out := plans.Output(s); out != nil && out.Kind != plan.CacheScan {
		names = append(names, out.Name)
	}
	return strings.Join(names, " → ")
}
