package doctor

import (
	"regexp"
	"slices"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

const partitionsRead = "number of partitions read"

// filteredScan is a scan of which a filter, in the same task, keeps few rows.
type filteredScan struct {
	scan, filter *plan.Op
	conditions   []string
}

func (r *run) filteredScans(ratio int64) (scans []filteredScan) {
	for scan := range r.plans.Of(plan.Scan) {
		s := filteredScan{scan: scan}
		for op := scan.Parent; op != nil && (op.Kind == plan.Filter || op.Kind == plan.Project || op.Kind == plan.PythonUDF); op = op.Parent {
			// A filter that keeps most of what it gets is not the one to talk about.
			if op.Kind == plan.Filter && op.Rows() >= 0 && op.Rows() <= op.Inputs[0].Rows()/2 {
				s.filter, s.conditions = op, append(s.conditions, plan.Conditions(op.Condition())...)
			}
		}
		if len(s.conditions) > 0 && scan.Rows() >= ratio*max(s.filter.Rows(), 500) {
			scans = append(scans, s)
		}
	}
	return scans
}

// A bare condition compares a column itself with constants, which is all that a file's statistics can answer.
var bareCondition = regexp.MustCompile(`^(NOT )?\(*(` +
	`[\pL\pN_]+#\d+L?(\.\w+)*( (=|<=>|<|<=|>|>=|IN|INSET) [^#]*)?|[^#(]* (=|<|<=|>|>=) [\pL\pN_]+#\d+L?|` +
	`(isnull|StartsWith|EndsWith|Contains)\([\pL\pN_]+#\d+L?[^#]*)\)*$`)

func isBare(condition string) bool {
	parts := plan.Split(condition, " OR ")
	if len(parts) == 1 {
		return bareCondition.MatchString(condition)
	}
	for _, part := range parts {
		if slices.ContainsFunc(plan.Conditions(part), func(c string) bool { return !isBare(c) }) {
			return false
		}
	}
	return true
}

func (s filteredScan) columns(condition string) []string {
	return columnNames(inputsOf(condition, s.filter.Below()))
}

// tasksKeeping counts the scan's tasks, and those in which the filter kept a row. The others report no count.
func (s filteredScan) tasksKeeping() (tasks, keeping int) {
	if kept := s.filter.Accumulator(plan.OutputRows); kept != nil {
		keeping = len(slices.DeleteFunc(kept.Values.Values(), func(rows int64) bool { return rows == 0 }))
	}
	return s.scan.Stages()[0].Succeeded, keeping
}

// report starts a finding whose cure is to read little more than the rows that are kept.
func (s filteredScan) report(r *run) *Finding {
	f := r.atOp(s.filter)
	f.subject = s.scan.Table()
	f.note("The scan emits %s from %s of files, and the filter keeps %s (%s).", units.Of(s.scan.Rows(), "row"),
		units.Bytes(s.scan.Metric(plan.BytesRead)), units.Count(s.filter.Rows()), units.Percent(s.filter.Rows(), s.scan.Rows()))
	f.note("%s.", r.took(s.scan.Stages()...))
	// Where the stage spends far longer than its scan, the time goes to the rows that are kept.
	most := taskMillis(s.scan.Stages())
	if reading := s.scan.Metric("scan time"); reading > 0 && s.filter.Skip(plan.Filter, plan.Project) == s.scan {
		most = 8 * float64(reading)
	}
	f.trim(most, 0.88*(1-units.Ratio(s.filter.Rows(), s.scan.Rows())), s.scan.Stages()...)
	return f
}
