// Package doctor names the causes of a slow or failed run.
//
// A rule is a pure function from the model to findings. With each finding it gives a cure: what the tasks and the
// driver would have done without the cause. The rest is shared:
//
//	rules ─▶ merge alike findings ─▶ price each cure by replay ─▶ grade ─▶ fold symptoms into causes ─▶ rank
package doctor

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

// Diagnosis is all that the doctor says about an application. Its JSON is the output of `vonk doctor --json`.
type Diagnosis struct {
	App Overview `json:"app"`
	// Findings has failures first, and then the rest by seconds won.
	Findings []Finding `json:"findings"`
	// BlindSpots says what the log cannot show, and how to reveal it.
	BlindSpots []string `json:"blindSpots"`
	// Warnings are about the input: broken lines in the log, malformed rows in the data.
	Warnings []string `json:"warnings"`
	// Focus is the stage that matters, and nil if no task ran.
	Focus *Focus `json:"focus,omitempty"`
	// WhatIf has the run's duration with half and with twice its cores.
	WhatIf []WhatIf `json:"whatIf"`
}

// Overview identifies the application. Jobs counts job starts, and Tasks task ends.
type Overview struct {
	ID           string  `json:"id"`
	Name         string  `json:"name"`
	SparkVersion string  `json:"sparkVersion"`
	Engine       string  `json:"engine"` // "spark" or "vonk"
	Seconds      float64 `json:"seconds"`
	Complete     bool    `json:"complete"`
	Failed       bool    `json:"failed"`
	Jobs         int     `json:"jobs"`
	Tasks        int     `json:"tasks"`
	// WorkingSeconds leaves out the long waits of a shell, a notebook or a stream. Savings are weighed against it.
	WorkingSeconds float64 `json:"workingSeconds"`
	// Cores is the most task slots that it had at once.
	Cores int `json:"cores"`
}

// Share words some seconds as a part of the run.
func (o Overview) Share(seconds float64) string {
	if o.WorkingSeconds < o.Seconds {
		return units.Percent(min(seconds, o.WorkingSeconds), o.WorkingSeconds) + " of the working time"
	}
	return units.Percent(seconds, o.Seconds)
}

// Title is what to call the application.
func (o Overview) Title() string { return units.Clip(cmp.Or(o.Name, o.ID, "The application"), 80) }

// WhatIf is the replayed duration with the cores multiplied by a factor.
type WhatIf struct {
	CoresFactor float64 `json:"coresFactor"`
	Seconds     float64 `json:"seconds"`
}

// Verdict is the word for a run whose first finding is above a note.
func (d *Diagnosis) Verdict() string {
	switch {
	case d.App.Failed:
		return "Failed"
	case d.Findings[0].Failure:
		return "A job failed"
	}
	return "Slow"
}

// WhatIfText words the replays on other numbers of cores, and is empty if there are none.
func (d *Diagnosis) WhatIfText() string {
	var guesses []string
	for _, guess := range d.WhatIf {
		cores := units.Of(int(float64(d.App.Cores)*guess.CoresFactor), "core")
		change := guess.Seconds - d.App.Seconds
		switch {
		case math.Abs(change) < max(0.05, 0.02*d.App.WorkingSeconds):
			guesses = append(guesses, "about as long on "+cores)
		case d.App.WorkingSeconds >= d.App.Seconds:
			guesses = append(guesses, units.Seconds(guess.Seconds)+" on "+cores)
		case change > 0: // a session's whole duration is mostly its waits
			guesses = append(guesses, units.Seconds(change)+" more on "+cores)
		default:
			guesses = append(guesses, units.Seconds(-change)+" less on "+cores)
		}
	}
	if len(guesses) == 0 || d.App.Failed {
		return ""
	}
	return "The same tasks would take " + units.List(guesses, 2) + "."
}

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Note     Severity = "note"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// AtLeast reports whether s is as grave as another severity.
func (s Severity) AtLeast(other Severity) bool {
	order := []Severity{Note, Warning, Critical}
	return slices.Index(order, s) >= slices.Index(order, other)
}

// Finding is one cause. In its texts, code and names are in backticks.
type Finding struct {
	Rule         string   `json:"rule"`
	Severity     Severity `json:"severity"`
	Stages       []int    `json:"stages"`
	SavesSeconds float64  `json:"savesSeconds"`
	Source       string   `json:"source"`
	Summary      string   `json:"summary"`
	Evidence     []string `json:"evidence"`
	Fixes        []string `json:"fixes"`
	// Failure says that the cause made a job fail.
	Failure bool `json:"failure,omitempty"`
	// Query and Node are the SQL execution and the name of its plan node, when the cause is in a plan.
	Query *int64 `json:"query,omitempty"`
	Node  string `json:"node,omitempty"`
	// Settings are the Spark settings among the fixes, for a program to try.
	Settings map[string]string `json:"settings,omitempty"`
	// Symptoms are the findings that this one explains. Their settings may win even so.
	Symptoms []Finding `json:"-"`

	node   *eventlog.PlanNode
	stages []*app.Stage
	cure   simulate.Scenario
	// driver is the time, in milliseconds, that the cure wins outside the replayed tasks.
	driver float64
	// subject tells apart findings of one rule that are not to be merged.
	subject string
	// idlesCores has it fail the check of the tasks too, whatever its rule's is.
	idlesCores bool
	// floor and ceiling bound the severity that the price would give. A finding without a floor may be dropped.
	floor, ceiling Severity
}

// Alarms returns the findings above a note.
func (d *Diagnosis) Alarms() []Finding {
	return slices.DeleteFunc(slices.Clone(d.Findings), func(f Finding) bool { return f.Severity == Note })
}

// WastedSeconds is the time that the findings above a note would win together. It is at most the whole run.
func (d *Diagnosis) WastedSeconds() (seconds float64) {
	for _, f := range d.Alarms() {
		seconds += f.SavesSeconds
	}
	return min(seconds, d.App.Seconds)
}

// Diagnose runs every rule.
func Diagnose(a *app.App) *Diagnosis { return DiagnoseScript(a, endingOf(a)) }

// DiagnoseScript is Diagnose for a script that was seen to end.
func DiagnoseScript(a *app.App, ending Ending) *Diagnosis {
	r := newRun(a, ending)
	findings := []Finding{}
	for _, rule := range Rules {
		if rule.find != nil {
			findings = append(findings, r.examine(rule)...)
		}
	}
	slices.SortStableFunc(findings, byRank)
	findings = foldSymptoms(findings)

	focus := r.focus(findings)
	for i := range findings { // a diagnosis may be kept long after its model is let go
		findings[i].stages, findings[i].cure = nil, nil
	}

	d := &Diagnosis{
		App: Overview{
			ID: a.ID, Name: a.Name, SparkVersion: a.SparkVersion, Engine: "spark", Seconds: seconds(float64(a.Millis())),
			Complete: a.Complete(), Failed: len(findings) > 0 && findings[0].Failure && !r.wentOn(), Jobs: len(a.Jobs), Tasks: a.TaskEnds, Cores: r.cores,
			WorkingSeconds: seconds(r.working),
		},
		Findings: findings, BlindSpots: r.blindSpots(), Warnings: r.warnings(), Focus: focus, WhatIf: []WhatIf{},
	}
	if r.vonk {
		d.App.Engine = "vonk"
	}
	for _, factor := range []float64{0.5, 2} {
		if len(r.ran) > 0 && float64(r.cores)*factor >= 1 {
			d.WhatIf = append(d.WhatIf, WhatIf{factor, seconds(r.replay.WithCores(factor))})
		}
	}
	return d
}

func seconds(millis float64) float64 { return math.Round(millis) / 1000 }

func byRank(x, y Finding) int {
	return cmp.Or(first(x.Failure, y.Failure), first(x.Severity != Note, y.Severity != Note), cmp.Compare(y.SavesSeconds, x.SavesSeconds))
}

// first orders what is true before what is not.
func first(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	}
	return 1
}

// examine runs one rule, and returns its findings merged, priced and graded.
func (r *run) examine(rule *Rule) []Finding {
	const mostPriced, mostShown = 8, 3
	found := rule.find(r)
	weights := make(map[*Finding]float64, len(found))
	for _, f := range found {
		weights[f] = f.driver + r.span(f.stages...)
	}
	slices.SortStableFunc(found, func(x, y *Finding) int {
		return cmp.Or(first(x.Failure, y.Failure), first(x.ceiling == "", y.ceiling == ""), cmp.Compare(weights[y], weights[x]))
	})
	merged := r.merge(found)

	var priced []Finding
	for _, f := range merged[:min(len(merged), mostPriced)] {
		f.Rule = rule.ID
		if r.grade(f) {
			priced = append(priced, *f)
		}
	}
	slices.SortStableFunc(priced, byRank)
	var kept []Finding
	for _, f := range priced {
		if len(kept) < mostShown && !slices.ContainsFunc(kept, func(k Finding) bool { return sharesStage(&k, &f) }) {
			kept = append(kept, f)
		}
	}
	return kept
}

// merge joins the findings on one subject. The first of them speaks for the rest.
func (r *run) merge(found []*Finding) []*Finding {
	type key struct {
		subject string
		ceiling Severity
		failure bool
	}
	var merged []*Finding
	leaders, others := map[key]*Finding{}, map[*Finding]int{}
	for _, f := range found {
		leader := leaders[key{f.subject, f.ceiling, f.Failure}]
		if leader == nil {
			leaders[key{f.subject, f.ceiling, f.Failure}] = f
			merged = append(merged, f)
			continue
		}
		others[leader]++
		leader.stages = append(leader.stages, f.stages...)
		leader.driver += f.driver
		for stage, edits := range f.cure {
			leader.cure[stage] = append(leader.cure[stage], edits...)
		}
	}
	for leader, count := range others {
		if stages := distinct(leader.stages); len(stages) > 1 {
			leader.note("The same shows in %s. %s.", units.Of(count, "more place"), r.took(stages...))
		} else {
			leader.note("The same shows in %s.", units.Of(count, "more place"))
		}
	}
	return merged
}

// grade prices a finding and gives it its severity. It reports whether the finding is worth showing.
func (r *run) grade(f *Finding) bool {
	saves := min(max(0, r.replay.Saves(f.cure)+f.driver), float64(r.Millis()))
	share := units.Ratio(saves, r.working)
	switch {
	case r.interactive && !f.Failure && saves < 0.01*float64(r.Millis()) && saves < 10e3 && share >= 0.03:
		f.Severity = Note // a few seconds of a long session
	case f.Failure, share >= 0.4 && saves >= 5e3:
		f.Severity = Critical
	case share >= 0.1 && saves >= 1e3, share >= 0.03 && saves >= 300e3:
		f.Severity = Warning
	case share >= 0.03 && saves >= 300, f.floor != "":
		f.Severity = Note
	default:
		return false
	}
	if f.floor != "" && !f.Severity.AtLeast(f.floor) {
		f.Severity = f.floor
	}
	if f.ceiling != "" && f.Severity.AtLeast(f.ceiling) {
		f.Severity = f.ceiling
	}
	f.SavesSeconds, f.Stages = seconds(saves), []int{}
	for _, s := range f.stages {
		f.Stages = append(f.Stages, s.ID)
	}
	slices.Sort(f.Stages)
	f.Stages = slices.Compact(f.Stages)
	return true
}

func sharesStage(x, y *Finding) bool {
	return slices.ContainsFunc(x.Stages, func(id int) bool {
		_, found := slices.BinarySearch(y.Stages, id)
		return found
	})
}

// foldSymptoms turns a finding that another one explains into evidence of that one.
func foldSymptoms(findings []Finding) []Finding {
	// A cause that accounts for much less time than its supposed symptom is not the whole story.
	const enough = 0.4
	folded := make([]bool, len(findings))
	for c := range findings {
		for s := range findings {
			cause, symptom := &findings[c], &findings[s]
			if folded[c] || folded[s] || symptom.Failure || !slices.Contains(Explain(cause.Rule).explains, symptom.Rule) ||
				(cause.Severity == Note && symptom.Severity != Note) {
				continue
			}
			accounted := cause.driver / 1000
			if len(symptom.Stages) > 0 {
				accounted = cause.SavesSeconds
			}
			if (len(symptom.Stages) > 0 && !sharesStage(symptom, cause)) || (!cause.Failure && accounted < enough*symptom.SavesSeconds) {
				continue
			}
			folded[s], cause.Symptoms = true, append(cause.Symptoms, *symptom)
			if symptom.Severity != Note {
				cause.note("With it comes %s: %s", symptom.Rule, symptom.Summary)
			}
		}
	}
	kept := []Finding{}
	for i, f := range findings {
		if !folded[i] {
			kept = append(kept, f)
		}
	}
	return kept
}

// inStages starts a finding about some stages. The first of them is the one to look at.
func (r *run) inStages(stages ...*app.Stage) *Finding {
	f := &Finding{stages: slices.Clone(stages), cure: simulate.Scenario{}, Evidence: []string{}, Fixes: []string{}}
	if len(stages) > 0 {
		f.Source = StageSource(r.plans, stages[0])
		if q := stages[0].Query(); q != nil {
			f.Query = new(q.ID)
		}
	}
	return f
}

// atOp starts a finding about an operator and the stages that it ran in.
func (r *run) atOp(op *plan.Op) *Finding { return r.inStages(op.Stages()...).at(op) }

func (f *Finding) at(op *plan.Op) *Finding {
	f.Query, f.Node, f.Source = new(op.Query.ID), op.Name, cmp.Or(op.Metadata["source"], f.Source)
	f.node = op.PlanNode
	return f
}

// At reports whether the cause is in a plan node.
func (f *Finding) At(node *eventlog.PlanNode) bool { return f.node == node }

func (f *Finding) say(format string, args ...any) { f.Summary = fmt.Sprintf(format, args...) }

func (f *Finding) note(format string, args ...any) {
	f.Evidence = append(f.Evidence, fmt.Sprintf(format, args...))
}

func (f *Finding) fix(format string, args ...any) {
	f.Fixes = append(f.Fixes, fmt.Sprintf(format, args...))
}

// set adds a fix that is a setting.
func (f *Finding) set(why, key string, value any) {
	f.fix("%s: `--conf %s=%v`", why, key, value)
	f.try(key, value)
}

// try records a setting that a fix has named.
func (f *Finding) try(key string, value any) {
	if f.Settings == nil {
		f.Settings = map[string]string{}
	}
	f.Settings[key] = fmt.Sprint(value)
}

// keep has the cure leave only a share of the stages' time.
func (f *Finding) keep(share float64, stages ...*app.Stage) {
	f.cure.Add(simulate.Scale(max(0, share)), stages...)
}

// trim has the cure take task time off the stages, but no more than a share of what they have.
func (f *Finding) trim(millis, most float64, stages ...*app.Stage) {
	f.keep(1-max(0, min(most, units.Ratio(millis, taskMillis(stages)))), stages...)
}
