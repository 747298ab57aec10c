package compare

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
)

// The causes that take two runs to see.
const (
	inputGrowth     = "input-growth"
	planChange      = "plan-change"
	settingChange   = "setting-change"
	fewerExecutors  = "fewer-executors"
	slowerExecutors = "slower-executors"
	unevenTasks     = "uneven-tasks"
	driverTime      = "driver-time"
)

// ledger books seconds to causes.
type ledger struct {
	*Comparison
	// cured and gained are the doctor's findings that only the first run has, and only the second.
	cured, gained []doctor.Finding
	accounts      []*account
	// inputChanged says that the steps in common read more or less from storage.
	inputChanged bool
}

type account struct {
	rule    string
	finding *doctor.Finding // the doctor's, if the rule is
	isCured bool
	seconds float64
	pairs   []Pair // the largest change first
}

func newLedger(c *Comparison, was, is *doctor.Diagnosis) *ledger {
	l := &ledger{Comparison: c, cured: onlyIn(was, is), gained: onlyIn(is, was)}
	var before, after int64
	for _, p := range c.Stages {
		if p.SamePlan {
			before, after = before+p.Before.scanRows, after+p.After.scanRows
		}
	}
	l.inputChanged = math.Abs(logRatio(after, before)) > 0.05
	return l
}

// onlyIn lists the findings of one run that the other has not, or has at a much smaller part of its time.
func onlyIn(d, other *doctor.Diagnosis) []doctor.Finding {
	return slices.DeleteFunc(d.Alarms(), func(f doctor.Finding) bool {
		return f.Failure || slices.ContainsFunc(other.Findings, func(o doctor.Finding) bool {
			return o.Rule == f.Rule && units.Ratio(o.SavesSeconds, other.App.Seconds) > units.Ratio(f.SavesSeconds, d.App.Seconds)/3
		})
	})
}

func logRatio[N int | int64 | float64](after, before N) float64 {
	if after <= 0 || before <= 0 {
		return 0
	}
	return math.Log(float64(after) / float64(before))
}

func (l *ledger) book(a account, seconds float64, p Pair) {
	at := slices.IndexFunc(l.accounts, func(other *account) bool { return other.rule == a.rule && other.isCured == a.isCured })
	if at < 0 {
		at, l.accounts = len(l.accounts), append(l.accounts, &a)
	}
	l.accounts[at].seconds += seconds
	if seconds != 0 && p != (Pair{}) {
		l.accounts[at].pairs = append(l.accounts[at].pairs, p)
	}
}

// diagnosed returns the account of the doctor's finding that holds, among those that came or went with the change.
func (l *ledger) diagnosed(holds func(f *doctor.Finding, isCured bool) bool, otherwise string) account {
	findings, isCured := l.gained, l.DeltaSeconds < 0
	if isCured {
		findings = l.cured
	}
	for i := range findings {
		if holds(&findings[i], isCured) {
			return account{rule: findings[i].Rule, finding: &findings[i], isCured: isCured}
		}
	}
	return account{rule: otherwise}
}

func (p Pair) has(f *doctor.Finding, isCured bool) bool {
	step := p.After
	if isCured {
		step = p.Before
	}
	return step != nil && slices.ContainsFunc(step.Stages, func(id int) bool { return slices.Contains(f.Stages, id) })
}

func (l *ledger) causes() []Cause {
	// The steps that a changed plan drops and those that it adds are two sides of one change.
	replanned := l.diagnosed(func(f *doctor.Finding, isCured bool) bool {
		return len(f.Stages) == 0 || slices.ContainsFunc(l.Stages, func(p Pair) bool { return !p.SamePlan && p.has(f, isCured) })
	}, planChange)
	idle := l.DeltaSeconds
	for _, p := range l.Stages {
		idle -= p.DeltaSeconds
		if p.SamePlan {
			l.split(p)
		} else {
			l.book(replanned, p.DeltaSeconds, p)
		}
	}
	l.book(l.diagnosed(func(f *doctor.Finding, _ bool) bool { return doctor.Explain(f.Rule).DelaysDriver }, driverTime), idle, Pair{})

	var causes []Cause
	for _, a := range l.accounts {
		causes = append(causes, Cause{l.describe(a), a.seconds})
	}
	return causes
}

// split shares a pair's change among its factors, in proportion to the logarithms of their ratios, which add up exactly.
func (l *ledger) split(p Pair) {
	was, is := p.Before, p.After
	whole := logRatio(is.Seconds, was.Seconds)
	work := logRatio(is.TaskSeconds, was.TaskSeconds)
	perUnit := was.Seconds
	if math.Abs(whole) > 1e-9 {
		perUnit = p.DeltaSeconds / whole
	}
	var input float64
	if l.inputChanged && len(was.Stages) == len(is.Stages) {
		input = cmp.Or(logRatio(is.Rows, was.Rows), logRatio(is.Bytes, was.Bytes))
		input = max(min(0, work), min(max(0, work), input)) // fixed costs do not grow with the input
	}
	// Cores count only as far as there are tasks for them.
	tasks := max(was.Tasks, is.Tasks) / len(is.Stages)
	cores := logRatio(min(was.Cores, tasks), min(is.Cores, tasks))
	pace, balance := work-input, whole-work-cores
	if input*balance < 0 { // more input makes more tasks, which fill the cores better
		input += math.Copysign(min(math.Abs(input), math.Abs(balance)), balance)
	}

	l.book(account{rule: inputGrowth}, input*perUnit, p)
	l.book(account{rule: fewerExecutors}, cores*perUnit, p)
	paceRule, balanceRule := slowerExecutors, unevenTasks
	switch {
	case len(was.Stages) != len(is.Stages), !l.inputChanged && math.Abs(logRatio(is.Rows, was.Rows)) > 0.3:
		paceRule, balanceRule = planChange, planChange
	case len(l.shapingSettings()) > 0:
		paceRule, balanceRule = settingChange, settingChange
	}
	l.book(l.diagnosed(p.has, paceRule), pace*perUnit, p)
	l.book(l.diagnosed(p.has, balanceRule), p.DeltaSeconds-(input+cores+pace)*perUnit, p)
}

var clusterSize = regexp.MustCompile(`^spark\.(master|executor\.(instances|cores)|cores\.max|dynamicAllocation\.|eventLog\.)`)

// shapingSettings are the changed settings whose effect is not counted as a number of cores.
func (l *ledger) shapingSettings() []Setting {
	var ofQueries, others []Setting // those of queries are the likelier causes
	for _, s := range l.Settings {
		if strings.HasPrefix(s.Key, "spark.sql.") {
			ofQueries = append(ofQueries, s)
		} else if !clusterSize.MatchString(s.Key) {
			others = append(others, s)
		}
	}
	return append(ofQueries, others...)
}

func (l *ledger) describe(a *account) doctor.Finding {
	f := doctor.Finding{Rule: a.rule, Stages: []int{}, Evidence: []string{}, Fixes: []string{}}
	for _, p := range a.pairs {
		if p.After != nil && math.Abs(p.DeltaSeconds) > math.Abs(a.seconds)/20 {
			f.Stages, f.Source = append(f.Stages, p.After.Stages...), cmp.Or(f.Source, p.After.Source)
		}
	}
	slices.Sort(f.Stages)
	f.Stages = slices.Compact(f.Stages)

	switch {
	case a.finding != nil && a.isCured:
		f.Summary = "Gone: " + a.finding.Summary
	case a.finding != nil:
		f = *a.finding
		f.Summary, f.Evidence = "New: "+f.Summary, slices.Clone(f.Evidence)
	case a.rule == driverTime:
		f.Summary = fmt.Sprintf("The time with no task running %s by %s.", either(a.seconds, "grew", "shrank"), units.Seconds(math.Abs(a.seconds)))
		f.Fixes = []string{"Look at what the script does between its actions, and at how long executors took to start."}
	case len(a.pairs) > 0:
		f.Summary, f.Fixes = l.explain(a)
	}
	for i, p := range a.pairs {
		if i < 3 && math.Abs(p.DeltaSeconds) > math.Abs(a.seconds)/10 && (i == 0 || p != a.pairs[i-1]) {
			f.Evidence = append(f.Evidence, p.String())
		}
	}
	if a.finding != nil || a.rule == planChange {
		for _, setting := range l.shapingSettings()[:min(3, len(l.shapingSettings()))] {
			f.Evidence = append(f.Evidence, setting.String()+".")
		}
	}
	return f
}

func either(seconds float64, slower, faster string) string {
	if seconds > 0 {
		return slower
	}
	return faster
}

// explain words a cause by the pair that changed most.
func (l *ledger) explain(a *account) (summary string, fixes []string) {
	was, is := a.pairs[0].Before, a.pairs[0].After
	switch a.rule {
	case inputGrowth:
		if at := slices.IndexFunc(a.pairs, func(p Pair) bool { return p.After.scanRows > 0 }); at >= 0 {
			was, is = a.pairs[at].Before, a.pairs[at].After
		}
		return fmt.Sprintf("The plan is the same, and `%s` %s from %s to %s (%s to %s).", cmp.Or(is.table, "its input"), either(a.seconds, "grew", "shrank"),
			units.Count(was.Rows), units.Of(is.Rows, "row"), units.Bytes(was.Bytes), units.Bytes(is.Bytes)), []string{doctor.InputGrowth.Fix}
	case fewerExecutors:
		return fmt.Sprintf("The run had %s where the first had %d.", units.Of(is.Cores, "core"), was.Cores),
			[]string{"Look at the cluster's queue and quota, and at `spark.executor.instances` or `spark.dynamicAllocation.maxExecutors`."}
	case slowerExecutors:
		return fmt.Sprintf("With the same plan, each row takes %s task time.", either(a.seconds, "more", "less")),
			[]string{"Look at the hosts' type and load, at the storage, and at any change inside a UDF or in the width of the rows."}
	case unevenTasks:
		return fmt.Sprintf("With the same plan, tasks keep %s of the cores busy.", either(a.seconds, "fewer", "more")),
			[]string{"Look at the longest tasks of these stages, and at how their input is split."}
	case settingChange:
		var changes []string
		for _, s := range l.shapingSettings() {
			changes = append(changes, s.String())
			if s.Before == "" {
				fixes = append(fixes, fmt.Sprintf("Leave `%s` unset.", s.Key))
			} else {
				fixes = append(fixes, fmt.Sprintf("Set it back: `--conf %s=%s`", s.Key, s.Before))
			}
		}
		return "The plan is the same, and " + units.List(changes, 3) + ".", fixes[:min(3, len(fixes))]
	}
	return "The plan changed.", []string{"If the code is the same, look for a table that passed the broadcast threshold, or for stale statistics."}
}

func (p Pair) String() string {
	was, is := p.Before, p.After
	switch {
	case is == nil:
		return fmt.Sprintf("Only the first run has %s (%s).", was.Plan, units.Seconds(was.Seconds))
	case was == nil:
		return fmt.Sprintf("Only the second run has %s (%s).", is.Plan, units.Seconds(is.Seconds))
	case was.Plan != is.Plan:
		return fmt.Sprintf("%s (%s) became %s (%s).", was.Plan, units.Seconds(was.Seconds), is.Plan, units.Seconds(is.Seconds))
	}
	return fmt.Sprintf("%s went from %s for %s in %s to %s for %s in %s.", is.Plan, units.Seconds(was.Seconds), units.Of(was.Rows, "row"),
		units.Of(was.Tasks, "task"), units.Seconds(is.Seconds), units.Of(is.Rows, "row"), units.Of(is.Tasks, "task"))
}
