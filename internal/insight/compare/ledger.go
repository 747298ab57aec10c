package compare

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
	"vonk/internal/lists"
)

// The causes that take two runs to see.
const (
	planChange      = "plan-change"
	settingChange   = "setting-change"
	fewerExecutors  = "fewer-executors"
	slowerExecutors = "slower-executors"
	unevenTasks     = "uneven-tasks"
	driverTime      = "driver-time"
)

var inputGrowth = doctor.InputGrowth.ID

// ledger attributes seconds to causes.
type ledger struct {
	*Comparison
	// fixed and introduced are the doctor's findings that only the first run has, and only the second.
	fixed, introduced []doctor.Finding
	accounts          []*account
	// inputChanged says that the steps in common read more or less from storage.
	inputChanged bool
}

// account is the seconds of one cause.
type account struct {
	rule    string
	finding *doctor.Finding // the doctor's, if the rule is
	isFixed bool
	seconds float64
	pairs   []Pair // the largest change first
}

func newLedger(c *Comparison, was, is *doctor.Diagnosis) *ledger {
	l := &ledger{Comparison: c, fixed: onlyIn(was, is), introduced: onlyIn(is, was)}
	var before, after int64
	for _, p := range c.Stages {
		if p.SamePlan {
			before += p.Before.scanRows
			after += p.After.scanRows
		}
	}
	const dailyVariation = 0.05 // a smaller change of the input explains nothing
	l.inputChanged = math.Abs(logRatio(after, before)) > dailyVariation
	return l
}

// onlyIn lists the findings of one run that the other lacks, or has with a much smaller part of its time.
func onlyIn(d, other *doctor.Diagnosis) []doctor.Finding {
	const muchSmaller = 3 // estimates for one cause differ by less
	return slices.DeleteFunc(d.Alarms(), func(f doctor.Finding) bool {
		share := units.Ratio(f.SavesSeconds, d.App.Seconds)
		return f.Failure || slices.ContainsFunc(other.Findings, func(o doctor.Finding) bool {
			return o.Rule == f.Rule && units.Ratio(o.SavesSeconds, other.App.Seconds) > share/muchSmaller
		})
	})
}

func logRatio[N int | int64 | float64](after, before N) float64 {
	if after <= 0 || before <= 0 {
		return 0
	}
	return math.Log(float64(after) / float64(before))
}

func (l *ledger) attribute(a account, seconds float64, p Pair) {
	at := slices.IndexFunc(l.accounts, func(other *account) bool { return other.rule == a.rule && other.isFixed == a.isFixed })
	if at < 0 {
		at = len(l.accounts)
		l.accounts = append(l.accounts, &a)
	}
	l.accounts[at].seconds += seconds
	if seconds != 0 && p != (Pair{}) {
		l.accounts[at].pairs = append(l.accounts[at].pairs, p)
	}
}

// diagnosed returns the account of the first matching finding of the doctor's that came or went with the change.
func (l *ledger) diagnosed(matches func(f *doctor.Finding, isFixed bool) bool, fallback string) account {
	findings := l.introduced
	isFixed := l.DeltaSeconds < 0
	if isFixed {
		findings = l.fixed
	}
	for i := range findings {
		if matches(&findings[i], isFixed) {
			return account{rule: findings[i].Rule, finding: &findings[i], isFixed: isFixed}
		}
	}
	return account{rule: fallback}
}

func (p Pair) involves(f *doctor.Finding, isFixed bool) bool {
	step := p.After
	if isFixed {
		step = p.Before
	}
	return step != nil && slices.ContainsFunc(step.Stages, func(id int) bool { return slices.Contains(f.Stages, id) })
}

func (l *ledger) causes() []Cause {
	// The steps that a changed plan drops and those that it adds are two sides of one change.
	replanned := l.diagnosed(func(f *doctor.Finding, isFixed bool) bool {
		return len(f.Stages) == 0 || slices.ContainsFunc(l.Stages, func(p Pair) bool { return !p.SamePlan && p.involves(f, isFixed) })
	}, planChange)
	idle := l.DeltaSeconds
	for _, p := range l.Stages {
		idle -= p.DeltaSeconds
		if p.SamePlan {
			l.split(p)
		} else {
			l.attribute(replanned, p.DeltaSeconds, p)
		}
	}
	delaysDriver := func(f *doctor.Finding, _ bool) bool { return doctor.Explain(f.Rule).DelaysDriver }
	l.attribute(l.diagnosed(delaysDriver, driverTime), idle, Pair{})

	return lists.Map(l.accounts, func(a *account) Cause { return Cause{Finding: l.describe(a), DeltaSeconds: a.seconds} })
}

// split shares a pair's change among its factors, in proportion to the logarithms of their ratios, which add up exactly.
// A step that goes from 10 s to 40 s, with twice the rows on half the cores, has 15 s from each of the two.
func (l *ledger) split(p Pair) {
	const (
		noChange  = 1e-9
		otherRows = 0.3 // from the same input, so much more or less can only come from a change earlier in the plan
	)
	was, is := p.Before, p.After
	total := logRatio(is.Seconds, was.Seconds)
	work := logRatio(is.TaskSeconds, was.TaskSeconds)
	perUnit := was.Seconds
	if math.Abs(total) > noChange {
		perUnit = p.DeltaSeconds / total
	}
	var input float64
	if l.inputChanged && len(was.Stages) == len(is.Stages) {
		input = cmp.Or(logRatio(is.Rows, was.Rows), logRatio(is.Bytes, was.Bytes))
		input = max(min(0, work), min(max(0, work), input)) // fixed costs do not grow with the input
	}
	// Cores count only as far as there are tasks for them.
	tasks := max(was.Tasks, is.Tasks) / len(is.Stages)
	cores := logRatio(min(was.Cores, tasks), min(is.Cores, tasks))
	pace := work - input
	balance := total - work - cores
	if input*balance < 0 { // more input makes more tasks, which fill the cores better
		input += math.Copysign(min(math.Abs(input), math.Abs(balance)), balance)
	}

	l.attribute(account{rule: inputGrowth}, input*perUnit, p)
	l.attribute(account{rule: fewerExecutors}, cores*perUnit, p)
	paceRule, balanceRule := slowerExecutors, unevenTasks
	switch {
	case len(was.Stages) != len(is.Stages), !l.inputChanged && math.Abs(logRatio(is.Rows, was.Rows)) > otherRows:
		paceRule, balanceRule = planChange, planChange
	case len(l.shapingSettings()) > 0:
		paceRule, balanceRule = settingChange, settingChange
	}
	l.attribute(l.diagnosed(p.involves, paceRule), pace*perUnit, p)
	l.attribute(l.diagnosed(p.involves, balanceRule), p.DeltaSeconds-(input+cores+pace)*perUnit, p)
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
