package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
	"vonk/internal/lists"
)

// AfterRun diagnoses the log at a local path and writes the report, cut to two lines when all is well.
func AfterRun(w io.Writer, logPath string, ending doctor.Ending) error {
	logs, err := eventlog.FindPath(logPath)
	if err == nil && len(logs) > 1 {
		err = errors.New("it holds several applications")
	}
	var a *app.App
	if err == nil {
		a, err = app.Load(logs[0], nil)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", logPath, err)
	}
	d := doctor.DiagnoseScript(a, ending)
	if len(d.Alarms()) > 0 {
		return Diagnosis(w, d)
	}
	return Brief(w, d)
}

// Brief writes the two lines of a run with no finding above a note, and then any warnings about its input.
func Brief(w io.Writer, d *doctor.Diagnosis) error {
	p := newPage(w)
	summary := fmt.Sprintf("%s took %s, with %s and %s.",
		d.App.Title(), units.Seconds(d.App.Seconds), units.Of(d.App.Jobs, "job"), units.Of(d.App.Tasks, "task"))
	p.line(p.paint(green, "Healthy"), ": ", Text(summary))
	line := "No task ran."
	if d.Focus != nil {
		line = slowestStage(d.Focus)
	}
	if len(d.Findings) > 0 {
		line += " vonk doctor has " + units.Of(len(d.Findings), "note") + "."
	}
	p.line(Text(line))
	p.warnings(d)
	return p.flush(w)
}

func slowestStage(f *doctor.Focus) string {
	where := ""
	if f.Source != "" {
		where = " at " + f.Source
	}
	return fmt.Sprintf("The slowest stage is %d%s (%s); its six checks passed.", f.Stage, where, units.Seconds(f.Seconds))
}

// Diagnosis writes the whole report: the verdict in three lines, the six checks, the findings and the blind spots.
func Diagnosis(w io.Writer, d *doctor.Diagnosis) error {
	p := newPage(w)
	p.heading(d.App)
	p.verdict(d)
	p.warnings(d)
	if d.Focus != nil {
		p.focus(d.Focus)
	}
	p.findings(d.Findings)
	if text := d.WhatIfText(); text != "" {
		p.line()
		p.prose(bold, "What if  ", text)
	}
	if len(d.BlindSpots) > 0 {
		p.line()
		p.line(p.paint(bold, "Blind spots"))
		for _, spot := range d.BlindSpots {
			p.prose(dim, "  - ", spot)
		}
	}
	return p.flush(w)
}

func (p *page) heading(a doctor.Overview) {
	work := units.Of(a.Tasks, "task") + " on " + units.Of(a.Cores, "core")
	facts := []string{units.Seconds(a.Seconds), units.Of(a.Jobs, "job"), work, a.EngineLabel}
	if !a.Complete {
		facts[0] += " so far"
	}
	if a.Name != "" && a.ID != "" {
		facts = append(facts, units.Clip(a.ID, 60))
	}
	p.line(p.paint(bold, a.Title()), p.paint(dim, "  "+strings.Join(facts, " · ")))
}

func (p *page) verdict(d *doctor.Diagnosis) {
	alarms := d.Alarms()
	switch {
	case len(alarms) > 0:
		f := alarms[0]
		p.prose(severityStyle(f.Severity), d.Verdict()+": ", f.Summary)
		label := "Fix: "
		if f.SavingText() != "" {
			label = fmt.Sprintf("To save about %s (%s): ", units.Seconds(f.SavesSeconds), d.App.Share(f.SavesSeconds))
		}
		if len(f.Fixes) > 0 {
			p.prose(plain, "", label+f.Fixes[0])
		}
	case d.Focus == nil:
		p.prose(green, "Nothing to diagnose: ", "no task has ended.")
	default:
		p.prose(green, "Healthy: ", "nothing found that is worth fixing.")
		p.prose(plain, "", slowestStage(d.Focus))
	}
}

func (p *page) warnings(d *doctor.Diagnosis) {
	for _, warning := range d.Warnings {
		p.prose(yellow, "Warning: ", warning)
	}
}

func severityStyle(s doctor.Severity) style {
	switch s {
	case doctor.Critical:
		return red
	case doctor.Warning:
		return yellow
	default:
		return dim
	}
}

func (p *page) focus(f *doctor.Focus) {
	name := fmt.Sprintf("Stage %d", f.Stage)
	if f.Attempt > 0 {
		name += fmt.Sprintf(", attempt %d", f.Attempt+1)
	}
	p.line()
	p.line(p.paint(bold, name), p.paint(dim, strings.TrimRight("  "+f.Source, " ")))
	for i, check := range f.Checks {
		mark, colour := "ok", green
		if !check.Passed {
			mark, colour = "!!", red
		}
		p.prose(colour, fmt.Sprintf("  %s %d %-8s ", mark, i+1, check.Name), check.Text)
	}
	if len(f.Histogram) < 2 {
		return
	}
	const widest = 36
	tallest := slices.MaxFunc(f.Histogram, func(x, y doctor.Bin) int { return cmp.Compare(x.Tasks, y.Tasks) }).Tasks
	p.line()
	p.line(p.paint(dim, "  Tasks by duration"))
	for _, bin := range f.Histogram {
		bar := ""
		if bin.Tasks > 0 {
			bar = " " + p.paint(cyan, strings.Repeat("█", (bin.Tasks*widest+tallest-1)/tallest)) + " " + units.Count(bin.Tasks)
		}
		p.line(fmt.Sprintf("  %8s – %-8s │", units.Millis(bin.FromMillis), units.Millis(bin.ToMillis)), bar)
	}
}

func (p *page) findings(findings []doctor.Finding) {
	for i, f := range findings {
		var facts []string
		if saving := f.SavingText(); saving != "" {
			facts = append(facts, saving)
		}
		p.finding(i, f, facts, f.Severity != doctor.Note)
	}
}

// finding writes one finding under a line of facts. Unless it is detailed, only --json has its evidence and later fixes.
func (p *page) finding(index int, f doctor.Finding, facts []string, detailed bool) {
	if len(f.Stages) > 0 {
		ids := lists.Map(f.Stages, strconv.Itoa)
		noun := "stage "
		if len(ids) > 1 {
			noun = "stages "
		}
		facts = append(facts, noun+units.List(ids, 4))
	}
	if f.Source != "" {
		facts = append(facts, f.Source)
	}
	if !detailed {
		f.Evidence = nil
		f.Fixes = f.Fixes[:min(1, len(f.Fixes))]
	}
	p.line()
	p.line(fmt.Sprintf("%d. ", index+1), p.paint(severityStyle(f.Severity), string(f.Severity)), " ", p.paint(bold, f.Rule),
		p.paint(dim, strings.TrimRight("  "+strings.Join(facts, " · "), " ")))
	p.prose(plain, "   ", f.Summary)
	for _, evidence := range f.Evidence {
		p.prose(dim, "   - ", evidence)
	}
	for n, fix := range f.Fixes {
		p.prose(green, fmt.Sprintf("   Fix %d: ", n+1), fix)
	}
}

// Rule writes one rule's help.
func Rule(w io.Writer, rule *doctor.Rule) error {
	p := newPage(w)
	p.line(p.paint(bold, rule.ID))
	p.prose(dim, "Sign: ", rule.Sign)
	p.prose(green, "Fix:  ", rule.Fix)
	return p.flush(w)
}
