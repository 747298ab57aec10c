package web

import (
	"cmp"
	"fmt"
	"slices"

	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
)

// finding is one of the doctor's, with links to the pictures that show it.
type finding struct {
	doctor.Finding
	// Effect is what the fix saves or, in a comparison, what the cause changed.
	Effect string
	Links  []fact
}

// mainStage is the longest attempt at the stages of a finding or, of a failure, the first that failed.
func (p *page) mainStage(f doctor.Finding) (main *app.Stage) {
	for _, id := range f.Stages {
		for _, s := range p.Attempts(id) {
			if f.Failure && s.Failed > 0 {
				return s
			}
			if main == nil || p.StageMillis(s) > p.StageMillis(main) {
				main = s
			}
		}
	}
	return main
}

// planOf is the query that a finding is in, if the log has its plan.
func (p *page) planOf(f doctor.Finding) *app.Query {
	if f.Query == nil {
		return nil
	}
	if q := p.Query(*f.Query); q != nil && q.Plan != nil {
		return q
	}
	return nil
}

func (p *page) finding(f doctor.Finding) finding {
	shown := finding{Finding: f, Effect: f.SavingText()}
	add := func(name, href string) {
		if href != "" {
			shown.Links = append(shown.Links, fact{Name: name, Href: href})
		}
	}
	picture := doctor.Explain(f.Rule).Picture
	switch picture {
	case doctor.RunPicture:
		add("Timeline", p.link("./", "timeline", "-run"))
	case doctor.StoragePicture:
		add("Storage", p.link("storage", "storage", ""))
	case doctor.ExecutorsPicture:
		add("Executors", p.link("executors", "executors", ""))
	default: // the other pictures are of a stage or a query, below
	}
	if s := p.mainStage(f); s != nil {
		switch picture {
		case doctor.HistogramPicture:
			add("Tasks of stage "+stageName(s), p.stageLink(s, "-histogram"))
		case doctor.TasksPicture:
			add("Timeline of stage "+stageName(s), p.stageLink(s, "-timeline"))
		default:
			add("Stage "+stageName(s), p.stageLink(s, ""))
		}
	}
	if q := p.planOf(f); q != nil {
		add(cmp.Or(units.Clip(f.Node, 40), "The plan")+fmt.Sprintf(" in query %d", q.ID), p.queryLink(q, "-plan"))
	}
	if picture == doctor.PlanPicture {
		slices.Reverse(shown.Links)
	}
	return shown
}

func (p *page) findings(about func(doctor.Finding) bool) (all []finding) {
	for _, f := range p.Diagnosis().Findings {
		if about(f) {
			all = append(all, p.finding(f))
		}
	}
	return all
}

// markAlarm gives a cell the badge of the first alarm that is about its row.
func (p *page) markAlarm(c *cell, about func(doctor.Finding) bool) {
	alarms := p.Diagnosis().Alarms()
	if at := slices.IndexFunc(alarms, about); at >= 0 {
		c.Badge, c.Tone = alarms[at].Rule, string(alarms[at].Severity)
	}
}

func (p *page) facts() []fact {
	a := p.Diagnosis().App
	var input, shuffled int64
	for _, s := range p.Stages {
		input += doctor.InputBytes(p.Plans(), s)
		shuffled += s.ShuffleRead()
	}
	facts := []fact{
		{Name: "Duration", Text: units.Seconds(a.Seconds)},
		{Name: "Jobs", Text: units.Count(a.Jobs)},
		{Name: "Tasks", Text: units.Count(a.Tasks)},
		{Name: "Cores", Text: units.Count(a.Cores)},
	}
	facts = appendSize(facts, "Input", input)
	facts = appendSize(facts, "Shuffle", shuffled)
	return append(facts, fact{Name: "Started (UTC)", Text: formatTime(p.Start)})
}

func (p *page) overview() (*content, error) {
	d := p.Diagnosis()
	data := map[string]any{
		"Diagnosis": d,
		"Facts":     p.facts(),
		"Timeline":  p.timeline(p.Millis()),
		"Findings":  p.findings(func(doctor.Finding) bool { return true }),
		"Tone":      "healthy",
		"Verdict":   "Healthy",
		"Summary":   "Nothing found that is worth fixing.",
	}
	switch alarms := d.Alarms(); {
	case len(alarms) > 0:
		f := alarms[0]
		data["Tone"] = string(f.Severity)
		data["Verdict"] = d.Verdict()
		data["Summary"] = f.Summary
		if saving := f.SavingText(); saving != "" {
			data["Saving"] = fmt.Sprintf("The fix %s (%s).", saving, d.App.Share(f.SavesSeconds))
		}
	case d.Focus == nil:
		data["Tone"] = "note"
		data["Verdict"] = "Nothing to diagnose"
		data["Summary"] = "No task has ended."
	case p.Running:
		data["Verdict"] = "Healthy so far"
	}
	if d.Focus != nil {
		s := p.Stage(d.Focus.Stage, d.Focus.Attempt)
		data["Focus"] = fact{Name: "Stage " + stageName(s), Text: d.Focus.Source, Href: p.stageLink(s, "")}
	}
	data["WhatIf"] = d.WhatIfText()
	running := slices.DeleteFunc(slices.Clone(p.Jobs), func(j *app.Job) bool { return j.Status != app.Running })
	if p.Running {
		data["Active"] = p.jobTable("active", running)
	}
	return draw("Overview", "overview", data), nil
}
