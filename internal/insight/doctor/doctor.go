// Package doctor names the causes of a slow or failed run.
//
// A [Rule] is one file: a pure function from the run to findings. A [Finding] has a summary, evidence and fixes, and
// says what the tasks and the driver would have done without the cause. The rest is shared:
//
//	rules ─▶ merge similar findings ─▶ estimate each saving by replay ─▶ grade ─▶ fold symptoms into causes ─▶ rank
//
// A symptom is a finding that another one explains, as skew explains the garbage collection in its stage. An alarm is a
// finding above a note. The focus is the one stage whose six checks a report shows.
//
// Times are in milliseconds unless a name says otherwise. The thresholds and costs in the rules are judgements, adjusted
// on the jobs of bench/doctor; run its score.py after changing one.
package doctor

import (
	"cmp"
	"math"
	"slices"

	"vonk/internal/insight/app"
	"vonk/internal/insight/units"
)

// Diagnose runs every rule.
func Diagnose(a *app.App) *Diagnosis { return DiagnoseScript(a, endingOf(a)) }

// DiagnoseScript is Diagnose for a caller that saw the script end.
func DiagnoseScript(a *app.App, ending Ending) *Diagnosis {
	r := newRun(a, ending)
	var findings []Finding
	for _, rule := range Rules {
		findings = append(findings, r.examine(rule)...)
	}
	slices.SortStableFunc(findings, byRank)
	findings = foldSymptoms(findings)

	d := &Diagnosis{
		App:        r.overview(findings),
		Findings:   findings,
		BlindSpots: r.blindSpots(),
		Warnings:   r.warnings(),
		Focus:      r.focus(findings),
		WhatIf:     r.whatIf(),
	}
	for i := range findings { // a diagnosis must not keep its model in memory
		findings[i].stages = nil
		findings[i].afterFix = nil
	}
	return d
}

func (r *run) overview(findings []Finding) Overview {
	return Overview{
		ID:             r.ID,
		Name:           r.Name,
		SparkVersion:   r.SparkVersion,
		Engine:         r.engine.ID,
		EngineLabel:    r.EngineLabel(),
		Seconds:        seconds(float64(r.Millis())),
		Complete:       r.Complete(),
		Failed:         len(findings) > 0 && findings[0].Failure && !r.outlivedFailures(),
		Jobs:           len(r.Jobs),
		Tasks:          r.TaskEnds,
		WorkingSeconds: seconds(r.workingMillis),
		Cores:          r.cores,
	}
}

func (r *run) whatIf() []WhatIf {
	replays := []WhatIf{}
	for _, factor := range []float64{0.5, 2} {
		if len(r.stagesRun) > 0 && float64(r.cores)*factor >= 1 {
			replays = append(replays, WhatIf{CoresFactor: factor, Seconds: seconds(r.replay.WithCores(factor))})
		}
	}
	return replays
}

func seconds(millis float64) float64 { return math.Round(millis) / 1000 }

func byRank(x, y Finding) int {
	return cmp.Or(
		trueFirst(x.Failure, y.Failure),
		trueFirst(x.Severity != Note, y.Severity != Note),
		cmp.Compare(y.SavesSeconds, x.SavesSeconds),
	)
}

func trueFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	}
	return 1
}

// examine runs one rule, and returns its findings merged, estimated and graded.
func (r *run) examine(rule *Rule) []Finding {
	const (
		maxEstimated = 8 // each estimate replays the whole run
		maxShown     = 3 // more findings of one rule would crowd out the others
	)
	found := r.failureFindings(rule)
	if rule.find != nil {
		found = append(found, rule.find(r)...)
	}
	r.sortByPromise(found)
	merged := r.merge(found)

	var graded []Finding
	for _, f := range merged[:min(len(merged), maxEstimated)] {
		f.Rule, f.rule = rule.ID, rule
		if r.grade(f) {
			graded = append(graded, *f)
		}
	}
	slices.SortStableFunc(graded, byRank)

	var shown []Finding
	for _, f := range graded {
		overlaps := slices.ContainsFunc(shown, func(other Finding) bool { return sharesStage(&other, &f) })
		if len(shown) < maxShown && !overlaps {
			shown = append(shown, f)
		}
	}
	return shown
}

// sortByPromise puts first the findings that may matter most, before any is estimated.
func (r *run) sortByPromise(found []*Finding) {
	millis := make(map[*Finding]float64, len(found))
	for _, f := range found {
		millis[f] = f.driverMillis + r.duration(f.stages...)
	}
	slices.SortStableFunc(found, func(x, y *Finding) int {
		return cmp.Or(
			trueFirst(x.Failure, y.Failure),
			trueFirst(x.maxSeverity == "", y.maxSeverity == ""),
			cmp.Compare(millis[y], millis[x]),
		)
	})
}

// merge joins the findings on one subject into the first of them.
func (r *run) merge(found []*Finding) []*Finding {
	type key struct {
		subject     string
		maxSeverity Severity
		failure     bool
	}
	var merged []*Finding
	for _, group := range groupBy(found, func(f *Finding) key { return key{f.subject, f.maxSeverity, f.Failure} }) {
		first, others := group[0], group[1:]
		merged = append(merged, first)
		if len(others) == 0 {
			continue
		}

		for _, f := range others {
			first.stages = append(first.stages, f.stages...)
			first.driverMillis += f.driverMillis
			for stage, edits := range f.afterFix {
				first.afterFix[stage] = append(first.afterFix[stage], edits...)
			}
		}
		places := units.Of(len(others), "other place")
		if stages := distinct(first.stages); len(stages) > 1 {
			first.addEvidence("This also happens in %s. %s.", places, r.describeTime(stages...))
		} else {
			first.addEvidence("This also happens in %s.", places)
		}
	}
	return merged
}

// threshold is a saving that is large both as a share of the working time and on the clock.
type threshold struct{ share, millis float64 }

// The savings that earn each severity. docs/doctor.md has them as a table.
var (
	criticalSaving = threshold{share: 0.4, millis: 5000}
	warningSaving  = threshold{share: 0.1, millis: 1000}
	longRunSaving  = threshold{share: 0.03, millis: 300_000} // also a warning: five minutes matter in any run
	noteSaving     = threshold{share: 0.03, millis: 300}
	// Below this part of a session's whole duration, waits included, its user would not notice a saving.
	sessionSaving = threshold{share: 0.01, millis: 10_000}
)

// grade estimates a finding's saving and gives it its severity. It reports whether the finding is worth showing.
func (r *run) grade(f *Finding) bool {
	saving := min(max(0, r.replay.Saves(f.afterFix)+f.driverMillis), float64(r.Millis()))
	share := units.Ratio(saving, r.workingMillis)
	reaches := func(t threshold) bool { return share >= t.share && saving >= t.millis }
	unnoticed := r.interactive && saving < sessionSaving.share*float64(r.Millis()) && saving < sessionSaving.millis

	switch {
	case f.Failure:
		f.Severity = Critical
	case unnoticed && share >= noteSaving.share:
		f.Severity = Note
	case reaches(criticalSaving):
		f.Severity = Critical
	case reaches(warningSaving), reaches(longRunSaving):
		f.Severity = Warning
	case reaches(noteSaving), f.minSeverity != "":
		f.Severity = Note
	default:
		return false
	}
	if f.minSeverity != "" && !f.Severity.AtLeast(f.minSeverity) {
		f.Severity = f.minSeverity
	}
	if f.maxSeverity != "" && f.Severity.AtLeast(f.maxSeverity) {
		f.Severity = f.maxSeverity
	}

	f.SavesSeconds = seconds(saving)
	f.Stages = stageIDs(f.stages)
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
	folded := make([]bool, len(findings))
	for c := range findings {
		for s := range findings {
			cause, symptom := &findings[c], &findings[s]
			if folded[c] || folded[s] || !cause.explains(symptom) {
				continue
			}
			folded[s] = true
			cause.Symptoms = append(cause.Symptoms, *symptom)
			if symptom.Severity != Note {
				cause.addEvidence("This also causes %s: %s", symptom.Rule, symptom.Summary)
			}
		}
	}

	causes := []Finding{}
	for i, f := range findings {
		if !folded[i] {
			causes = append(causes, f)
		}
	}
	return causes
}

// explains reports whether another finding is a symptom of this one.
func (f *Finding) explains(symptom *Finding) bool {
	// A cause that accounts for much less time than its supposed symptom is not the whole story.
	const minShareExplained = 0.4
	if symptom.Failure || !slices.Contains(f.rule.explains, symptom.rule) {
		return false
	}
	if f.Severity == Note && symptom.Severity != Note {
		return false
	}

	explained := f.driverMillis / 1000
	if len(symptom.Stages) > 0 {
		if !sharesStage(symptom, f) {
			return false
		}
		explained = f.SavesSeconds
	}
	return f.Failure || explained >= minShareExplained*symptom.SavesSeconds
}
