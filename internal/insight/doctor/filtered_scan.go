package doctor

import (
	"slices"
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

const (
	// selectiveRatio is how many rows a very selective filter gets for each that it keeps.
	selectiveRatio = 20
	// minKeptRows stands in for a smaller result, so that a filter on a small input never counts as selective.
	minKeptRows = 500
	// minTasksToCompare is the fewest tasks of a scan that can show whether the kept rows are stored together.
	minTasksToCompare = 4
)

// dropsMost reports whether a filter keeps at most one in so many of some rows.
func dropsMost(filter *plan.Op, rows, ratio int64) bool {
	return rows >= ratio*max(filter.Rows(), minKeptRows)
}

// filteredScan is a scan of which a filter, in the same task, keeps few rows.
type filteredScan struct {
	scan, filter *plan.Op
	conditions   []string
}

// filteredScans lists the scans of which at most one row in so many is kept.
func (r *run) filteredScans(ratio int64) (scans []filteredScan) {
	for scan := range r.plans.Of(plan.Scan) {
		s := filteredScan{scan: scan}
		for op := scan.Parent; op != nil && op.Is(plan.Filter, plan.Project, plan.PythonUDF); op = op.Parent {
			// A filter that keeps most of what it gets is not the one to talk about.
			if op.Kind == plan.Filter && op.Rows() >= 0 && op.Rows() <= op.Inputs[0].Rows()/2 {
				s.filter = op
				s.conditions = append(s.conditions, plan.Conditions(op.Condition())...)
			}
		}
		if len(s.conditions) > 0 && dropsMost(s.filter, scan.Rows(), ratio) {
			scans = append(scans, s)
		}
	}
	return scans
}

// columns names those that a condition tests.
func (s filteredScan) columns(condition string) []string {
	return columnNames(testedColumns(condition, s.filter.Below()))
}

// testedColumns lists the columns that a condition tests, with the arguments of a Python UDF instead of its result.
func testedColumns(condition string, below []*plan.Op) []string {
	var references []string
	for _, reference := range plan.References(condition) {
		at := slices.IndexFunc(below, func(op *plan.Op) bool { return op.Kind == plan.PythonUDF && strings.Contains(op.Text, reference) })
		if at < 0 || !strings.HasPrefix(reference, "pythonUDF") {
			references = append(references, reference)
			continue
		}
		for _, argument := range plan.References(strings.Join(below[at].Keys(), ",")) {
			if !strings.HasPrefix(argument, "#") { // the id of the call itself
				references = append(references, argument)
			}
		}
	}
	return references
}

// countTasks counts the scan's tasks, and those in which the filter kept a row. The others report no count.
func (s filteredScan) countTasks() (tasks, withRows int) {
	if kept := s.filter.Accumulator(plan.OutputRows); kept != nil {
		withRows = len(keepIf(kept.Values.Values(), func(rows int64) bool { return rows != 0 }))
	}
	return s.scan.Stages()[0].Succeeded, withRows
}

// newFinding starts a finding whose fix is to read little more than the rows that are kept.
func (s filteredScan) newFinding(r *run) *Finding {
	const (
		maxScanTimes   = 8    // where the stage takes far longer than its scan, the time goes to the rows that are kept
		skippableShare = 0.88 // footers and partly matching row groups still have to be read
	)
	stages := s.scan.Stages()
	read, kept := s.scan.Rows(), s.filter.Rows()
	f := r.newFindingAt(s.filter)
	f.subject = s.scan.Table()
	f.addEvidence("The scan reads %s from %s of files, and the filter keeps %s (%s).",
		units.Of(read, "row"), units.Bytes(s.scan.Metric(plan.BytesRead)), units.Count(kept), units.Percent(kept, read))
	f.addEvidence("%s.", r.describeTime(stages...))

	millis := taskMillis(stages)
	if scanMillis := s.scan.Metric(plan.ScanTime); scanMillis > 0 && s.filter.Skip(plan.Filter, plan.Project) == s.scan {
		millis = maxScanTimes * float64(scanMillis)
	}
	f.cutTime(millis, skippableShare*(1-units.Ratio(kept, read)), stages...)
	return f
}
