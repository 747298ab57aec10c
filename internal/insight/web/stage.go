package web

import (
	"cmp"
	"fmt"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
)

func (p *page) stage() (*content, error) {
	id, ok := p.number("id")
	attempt, given := p.number("attempt")
	if attempts := p.Attempts(id); !given && len(attempts) > 0 {
		attempt = attempts[len(attempts)-1].Attempt
	}
	s := p.Stage(id, attempt)
	if !ok || s == nil {
		return nil, notFound("stage")
	}
	return p.stageSection(s), nil
}

func (p *page) stageSection(s *app.Stage) *content {
	facts := []fact{
		{Name: "Duration", Text: units.Millis(p.StageMillis(s))},
		{Name: "Tasks", Text: progressCell(s.Done, max(s.Done, s.NumTasks), 0).Text},
		{Name: "Task time", Text: units.Millis(s.TaskMillis)},
	}
	facts = appendSize(facts, "Input", doctor.InputBytes(p.Plans(), s))
	facts = appendSize(facts, "Output", s.Sum[eventlog.OutputBytes])
	facts = appendSize(facts, "Shuffle read", s.ShuffleRead())
	facts = appendSize(facts, "Shuffle write", s.Sum[eventlog.ShuffleWriteBytes])
	facts = appendSize(facts, "Spill", s.Sum[eventlog.DiskSpilled])
	if s.Job != nil {
		facts = append(facts, fact{"Job", fmt.Sprint("Job ", s.Job.ID), p.jobLink(s.Job)})
	}
	if q := s.Query(); q != nil {
		facts = append(facts, fact{"SQL", fmt.Sprint("Query ", q.ID), p.queryLink(q, "")})
	}
	for _, other := range p.Attempts(s.ID) {
		if other != s {
			facts = append(facts, fact{"Other attempt", "Stage " + stageName(other), p.stageLink(other, "")})
		}
	}
	title := "Stage " + stageName(s)
	data := map[string]any{
		"Anchor":    stageAnchor(s),
		"Title":     title,
		"Name":      doctor.Pipeline(p.Plans(), s),
		"Source":    doctor.StageSource(p.Plans(), s),
		"Status":    statusCell(s.Status),
		"Facts":     facts,
		"Error":     units.Clip(s.Failure, longestError),
		"Graph":     p.stageGraph(s),
		"Summary":   summary(s),
		"Histogram": histogram(&s.Tasks),
		"Timeline":  p.taskTimeline(s),
		"Tasks":     p.taskTable(s),
	}
	if p.sections == nil {
		data["Findings"] = p.findings(func(f doctor.Finding) bool { return slices.Contains(f.Stages, s.ID) })
	}
	return draw(title, "stage", data)
}

// taskMetric is one number that every task has.
type taskMetric struct {
	name   string
	format func(int64) string
	of     func(row int) int64
	// inTable shows it for each task too, and not only in the summary.
	inTable bool
}

func taskMetrics(t *app.Tasks) []taskMetric {
	millis := units.Millis[int64]
	bytes := units.Bytes[int64]
	count := units.Count[int64]
	return []taskMetric{
		{"Duration", millis, t.Millis, true},
		{"Scheduler delay", millis, t.SchedulerDelay, false},
		{"Deserialization", millis, t.Of(eventlog.DeserializeTime), false},
		{"GC time", millis, t.Of(eventlog.GCTime), true},
		{"Fetch wait", millis, t.Of(eventlog.FetchWaitTime), false},
		{"Getting result", millis, t.GettingResult, false},
		{"Input", bytes, t.Of(eventlog.InputBytes), true},
		{"Input rows", count, t.Of(eventlog.InputRecords), true},
		{"Shuffle read", bytes, t.ShuffleRead, true},
		{"Shuffle read rows", count, t.Of(eventlog.ShuffleReadRecords), true},
		{"Shuffle write", bytes, t.Of(eventlog.ShuffleWriteBytes), true},
		{"Output", bytes, t.Of(eventlog.OutputBytes), true},
		{"Peak memory", bytes, t.Of(eventlog.PeakExecutionMemory), true},
		{"Spill", bytes, t.Of(eventlog.DiskSpilled), true},
	}
}

// summary is the quartiles of the successful tasks.
func summary(s *app.Stage) *table {
	t := &table{ID: stageAnchor(s) + "-summary", Headings: []heading{{Name: "Metric"}}}
	for _, name := range []string{"Min", "25th", "Median", "75th", "Max"} {
		t.Headings = append(t.Headings, heading{Name: name, Class: "number"})
	}
	for _, m := range taskMetrics(&s.Tasks) {
		sorted := s.Tasks.Sorted(m.of)
		if app.Quantile(sorted, 1) == 0 {
			continue
		}
		row := []cell{{Text: m.name}}
		for _, q := range []float64{0, 0.25, 0.5, 0.75, 1} {
			row = append(row, cell{Text: m.format(app.Quantile(sorted, q)), Class: "number"})
		}
		threshold := outlierThreshold(sorted)
		isComparable := threshold > 0 || m.name == "Spill" // any spill stands out where most tasks have none
		if m.inTable && isComparable && app.Quantile(sorted, 1) > threshold {
			row[len(row)-1].Class += " outlier"
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (p *page) taskTable(s *app.Stage) *table {
	t := &s.Tasks
	// The tasks that still run come after the rows of those that have ended.
	running := s.RunningTasks()
	rows := make([]int, t.Len()+len(running))
	for row := range rows {
		rows[row] = row
	}
	taskValue := func(ended func(int) int64, unfinished func(eventlog.TaskInfo) int64) func(int) int64 {
		return func(row int) int64 {
			switch {
			case row < t.Len():
				return ended(row)
			case unfinished == nil:
				return 0
			}
			return unfinished(running[row-t.Len()])
		}
	}
	launch := taskValue(t.Launch.At, func(r eventlog.TaskInfo) int64 { return r.Launch })
	columns := []column[int]{
		idColumn("Index", taskValue(t.Index.At, func(r eventlog.TaskInfo) int64 { return int64(r.Index) }), nil),
		idColumn("Task", taskValue(t.ID.At, func(r eventlog.TaskInfo) int64 { return r.ID }), nil),
		countColumn("Attempt", taskValue(t.Attempt.At, func(r eventlog.TaskInfo) int64 { return int64(r.Attempt) })),
		textColumn("Status", func(row int) cell { return taskStatus(t, row) }),
		textColumn("Executor", func(row int) cell {
			if row >= t.Len() {
				return cell{Text: running[row-t.Len()].Executor + " · " + running[row-t.Len()].Host}
			}
			return cell{Text: t.Executor(row).ID + " · " + units.Clip(t.Executor(row).Host, 30)}
		}),
		millisColumn("Starts at", func(row int) int64 { return launch(row) - s.FirstLaunch }),
		millisColumn("Duration", taskValue(t.Millis, func(r eventlog.TaskInfo) int64 { return p.Span(r.Launch, 0) })).withBars(),
	}
	for _, m := range taskMetrics(t)[1:] {
		if m.inTable {
			columns = append(columns, numberColumn(m.name, m.format, taskValue(m.of, nil)))
		}
	}
	order := "-Duration"
	if s.Failed > 0 {
		order = "Status"
	}
	tasks := tableOf("tasks", p.params, order, rows, columns...)
	if p.sections != nil {
		const rowsInReport = 10 // a standalone report cannot page
		tasks.ID = stageAnchor(s) + "-tasks"
		tasks.Rows = tasks.Rows[:min(rowsInReport, len(tasks.Rows))]
		tasks.Range = ""
	}
	return tasks
}

func taskStatus(t *app.Tasks, row int) cell {
	if row >= t.Len() {
		return statusCell(app.Running)
	}
	c := statusCell(app.Succeeded)
	if reason := t.Reasons[row]; reason != nil {
		c = statusCell(app.Failed)
		c.Sub = firstLine(cmp.Or(reason.Class, reason.Kind)+": "+reason.Message, 200)
		if t.Outcome(row) == app.TaskKilled {
			c.Badge, c.Tone = "killed", "skipped"
		}
	}
	if t.Speculative(row) {
		c.Text = "speculative"
	}
	return c
}
