package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
)

func jobTitle(j *app.Job) string {
	name := j.Name
	if j.Query != nil && strings.HasPrefix(name, "$anonfun") { // one of Spark's own threads started it
		name = j.Query.Description
	}
	name = cmp.Or(j.Properties["spark.job.description"], j.Properties["callSite.short"], name, "Job")
	return firstLine(withoutFolder(name), longestTitle)
}

func (p *page) jobStatus(j *app.Job) cell {
	c := statusCell(j.Status)
	if j.Cancelled() {
		c.Badge, c.Tone = "cancelled", "skipped"
	}
	if j.Status == app.Running && p.cancellable {
		c.Cancel = strconv.Itoa(j.ID)
	}
	return c
}

func (p *page) jobTable(id string, jobs []*app.Job) *table {
	return tableOf(id, p.params, "-Job", jobs,
		idColumn("Job", func(j *app.Job) int64 { return int64(j.ID) }, p.jobLink),
		textColumn("Description", func(j *app.Job) cell {
			return cell{Text: jobTitle(j), Href: p.jobLink(j), Sub: firstLine(j.Error, 200), Class: "wide"}
		}),
		textColumn("Status", p.jobStatus),
		millisColumn("Duration", func(j *app.Job) int64 { return p.Span(j.Submitted, j.Completed) }).withBars(),
		textColumn("Tasks", func(j *app.Job) cell {
			progress := p.Progress(j)
			if j.Status == app.Succeeded {
				return progressCell(progress.Done, progress.Done, progress.Failed)
			}
			return progressCell(progress.Done, progress.Tasks-progress.Skipped, progress.Failed)
		}).by(func(j *app.Job) int64 { return int64(p.Progress(j).Done) }),
		countColumn("Stages", func(j *app.Job) int64 { return int64(len(j.StageIDs) - len(j.Skipped)) }),
		countColumn("Skipped", func(j *app.Job) int64 { return int64(len(j.Skipped)) }),
		timeColumn("Submitted", func(j *app.Job) int64 { return j.Submitted }),
	)
}

func (p *page) jobs() (*content, error) {
	return draw("Jobs", "listing", map[string]any{"Title": units.Of(len(p.Jobs), "job"), "Table": p.jobTable("jobs", p.Jobs)}), nil
}

func (p *page) job() (*content, error) {
	id, ok := p.number("id")
	j := p.Job(id)
	if !ok || j == nil {
		return nil, notFound("job")
	}
	facts := []fact{
		{Name: "Duration", Text: units.Millis(p.Span(j.Submitted, j.Completed))},
		{Name: "Submitted (UTC)", Text: formatTime(j.Submitted)},
	}
	if q := j.Query; q != nil {
		facts = append(facts, fact{"SQL", fmt.Sprint("Query ", q.ID), p.queryLink(q, "")})
	}
	if group := j.Properties["spark.jobGroup.id"]; group != "" {
		facts = append(facts, fact{Name: "Group", Text: units.Clip(group, 60)})
	}
	var stages []*app.Stage
	for _, id := range j.StageIDs {
		stages = append(stages, p.Attempts(id)...)
	}
	title := fmt.Sprint("Job ", j.ID)
	return draw(title, "job", map[string]any{
		"Title":  title,
		"Name":   jobTitle(j),
		"Status": p.jobStatus(j),
		"Facts":  facts,
		"Error":  units.Clip(j.Error, longestError),
		"Graph":  p.jobGraph(j),
		"Stages": p.stageTable(stages),
	}), nil
}

func (p *page) stageTable(stages []*app.Stage) *table {
	sum := func(m eventlog.Metric) func(*app.Stage) int64 { return func(s *app.Stage) int64 { return s.Sum[m] } }
	return tableOf("stages", p.params, "-Duration", stages,
		textColumn("Stage", func(s *app.Stage) cell { return cell{Text: stageName(s), Href: p.stageLink(s, ""), Class: "number"} }).
			by(func(s *app.Stage) int64 { return int64(s.ID) }),
		textColumn("Description", func(s *app.Stage) cell {
			c := cell{Text: doctor.Pipeline(p.Plans(), s), Href: p.stageLink(s, ""), Class: "wide"}
			c.Sub = cmp.Or(firstLine(s.Failure, 200), doctor.StageSource(p.Plans(), s))
			p.markAlarm(&c, func(f doctor.Finding) bool { return slices.Contains(f.Stages, s.ID) })
			return c
		}),
		textColumn("Status", func(s *app.Stage) cell { return statusCell(s.Status) }),
		millisColumn("Duration", p.StageMillis).withBars(),
		textColumn("Tasks", func(s *app.Stage) cell { return progressCell(s.Done, max(s.Done, s.NumTasks), s.Failed) }).
			by(func(s *app.Stage) int64 { return int64(s.NumTasks) }),
		bytesColumn("Input", func(s *app.Stage) int64 { return doctor.InputBytes(p.Plans(), s) }),
		bytesColumn("Output", sum(eventlog.OutputBytes)),
		bytesColumn("Shuffle read", (*app.Stage).ShuffleRead),
		bytesColumn("Shuffle write", sum(eventlog.ShuffleWriteBytes)),
		bytesColumn("Spill", sum(eventlog.DiskSpilled)),
	)
}

func (p *page) stages() (*content, error) {
	return draw("Stages", "listing", map[string]any{"Title": units.Of(len(p.Stages), "stage"), "Table": p.stageTable(p.Stages)}), nil
}
