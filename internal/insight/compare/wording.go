package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"vonk/internal/insight/doctor"
	"vonk/internal/insight/units"
	"vonk/internal/lists"
)

// maxListed is how many steps or settings a cause names.
const maxListed = 3

// describe turns an account into a finding.
func (l *ledger) describe(a *account) doctor.Finding {
	// A step is part of a cause from a twentieth of its seconds, and is evidence for it from a tenth.
	const stageFraction, evidenceFraction = 20, 10
	f := doctor.Finding{Rule: a.rule, Stages: []int{}, Evidence: []string{}, Fixes: []string{}}
	for _, p := range a.pairs {
		if p.After != nil && math.Abs(p.DeltaSeconds) > math.Abs(a.seconds)/stageFraction {
			f.Stages = append(f.Stages, p.After.Stages...)
			f.Source = cmp.Or(f.Source, p.After.Source)
		}
	}
	slices.Sort(f.Stages)
	f.Stages = slices.Compact(f.Stages)

	switch {
	case a.finding != nil && a.isFixed:
		f.Summary = "Gone: " + a.finding.Summary
	case a.finding != nil:
		f = *a.finding
		f.Summary = "New: " + f.Summary
		f.Evidence = slices.Clone(f.Evidence)
	case a.rule == driverTime:
		change := units.Seconds(math.Abs(a.seconds))
		f.Summary = fmt.Sprintf("The time with no task running %s by %s.", a.direction("grew", "shrank"), change)
		f.Fixes = []string{"Check what the script does between its actions, and how long executors took to start."}
	case len(a.pairs) > 0:
		f.Summary, f.Fixes = l.explain(a)
	}

	for _, p := range slices.Compact(slices.Clone(firstFew(a.pairs))) {
		if math.Abs(p.DeltaSeconds) > math.Abs(a.seconds)/evidenceFraction {
			f.Evidence = append(f.Evidence, p.String())
		}
	}
	if a.finding != nil || a.rule == planChange {
		for _, setting := range firstFew(l.shapingSettings()) {
			f.Evidence = append(f.Evidence, setting.String()+".")
		}
	}
	return f
}

func firstFew[T any](list []T) []T { return list[:min(maxListed, len(list))] }

// direction picks the word for a cause that made the run slower, or for one that made it faster.
func (a *account) direction(slower, faster string) string {
	if a.seconds > 0 {
		return slower
	}
	return faster
}

// explain describes a cause by the pair that changed most.
func (l *ledger) explain(a *account) (summary string, fixes []string) {
	was, is := a.pairs[0].Before, a.pairs[0].After
	var fix string
	switch a.rule {
	case inputGrowth:
		if at := slices.IndexFunc(a.pairs, func(p Pair) bool { return p.After.scanRows > 0 }); at >= 0 {
			was, is = a.pairs[at].Before, a.pairs[at].After
		}
		summary = fmt.Sprintf("The plan is the same, but `%s` %s from %s to %s (%s to %s).",
			cmp.Or(is.table, "its input"), a.direction("grew", "shrank"),
			units.Count(was.Rows), units.Of(is.Rows, "row"), units.Bytes(was.Bytes), units.Bytes(is.Bytes))
		fix = doctor.InputGrowth.Fix
	case fewerExecutors:
		summary = fmt.Sprintf("The second run had %s, and the first had %d.", units.Of(is.Cores, "core"), was.Cores)
		fix = "Check the cluster's queue and quota, and `spark.executor.instances` or `spark.dynamicAllocation.maxExecutors`."
	case slowerExecutors:
		summary = fmt.Sprintf("With the same plan, each row takes %s task time.", a.direction("more", "less"))
		fix = "Check the hosts' type and load, the storage, and any change inside a UDF or in the width of the rows."
	case unevenTasks:
		summary = fmt.Sprintf("With the same plan, tasks keep %s of the cores busy.", a.direction("fewer", "more"))
		fix = "Look at the longest tasks of these stages, and at how their input is split."
	case settingChange:
		settings := l.shapingSettings()
		summary = "The plan is the same, but " + units.List(lists.Map(settings, Setting.String), maxListed) + "."
		return summary, lists.Map(firstFew(settings), Setting.undoFix)
	default:
		summary = "The plan changed."
		fix = "If the code is the same, look for a table that grew past the broadcast threshold, or for stale statistics."
	}
	return summary, []string{fix}
}

func (s Setting) undoFix() string {
	if s.Before == "" {
		return fmt.Sprintf("Leave `%s` unset.", s.Key)
	}
	return fmt.Sprintf("Set it back: `--conf %s=%s`", s.Key, s.Before)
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
	return fmt.Sprintf("%s went from %s for %s in %s to %s for %s in %s.", is.Plan,
		units.Seconds(was.Seconds), units.Of(was.Rows, "row"), units.Of(was.Tasks, "task"),
		units.Seconds(is.Seconds), units.Of(is.Rows, "row"), units.Of(is.Tasks, "task"))
}
