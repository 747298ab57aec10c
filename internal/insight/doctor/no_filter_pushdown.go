package doctor

import (
	"regexp"
	"slices"
	"strings"

	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var noFilterPushdown = &Rule{
	ID: "no-filter-pushdown",
	Sign: "A filter keeps at most 5% of a scan's rows, or 20% that come from half of its tasks, and is missing from `PushedFilters` " +
		"because it wraps the column in a function, a cast or a UDF. Parquet, ORC and databases can skip data only for a plain column.",
	Fix:      "Compare the column itself with constants. Skipping helps most when the files are sorted by that column.",
	Picture:  PlanPicture,
	check:    checkInput,
	explains: []*Rule{pythonUDF, tooFewPartitions},
	find:     findNoFilterPushdown,
}

// A pushable condition compares a column itself with constants, which is all that a file's statistics can answer.
var pushableCondition = regexp.MustCompile(`^(NOT )?\(*(` +
	`[\pL\pN_]+#\d+L?(\.\w+)*( (=|<=>|<|<=|>|>=|IN|INSET) [^#]*)?|[^#(]* (=|<|<=|>|>=) [\pL\pN_]+#\d+L?|` +
	`(isnull|StartsWith|EndsWith|Contains)\([\pL\pN_]+#\d+L?[^#]*)\)*$`)

func isPushable(condition string) bool {
	branches := plan.Split(condition, " OR ")
	if len(branches) == 1 {
		return pushableCondition.MatchString(condition)
	}
	for _, branch := range branches {
		if slices.ContainsFunc(plan.Conditions(branch), func(c string) bool { return !isPushable(c) }) {
			return false
		}
	}
	return true
}

// couldBePushable reports whether a condition is not pushable, but can be rewritten so. A test of several columns
// cannot, unless it only concatenates them.
func (s filteredScan) couldBePushable(condition string) bool {
	columns := len(s.columns(condition))
	return !isPushable(condition) && (columns == 1 || (columns > 1 && strings.HasPrefix(condition, "concat")))
}

func findNoFilterPushdown(r *run) (found []*Finding) {
	const minRatio = 5 // if more than a fifth is kept, hardly any row group can be skipped
	for _, s := range r.filteredScans(minRatio) {
		pushed, supportsPushdown := s.scan.Entry("PushedFilters")
		at := slices.IndexFunc(s.conditions, s.couldBePushable)
		if !supportsPushdown || at < 0 || isTextFormat(s.scan.Format()) {
			continue
		}
		tasks, withRows := s.countTasks()
		pays := dropsMost(s.filter, s.scan.Rows(), selectiveRatio) || 2*withRows <= tasks
		if !pays && tasks >= minTasksToCompare {
			continue
		}

		condition := s.conditions[at]
		column := s.columns(condition)[0]
		f := s.newFinding(r)
		if !pays {
			f.maxSeverity = Note
		}
		f.summarize("All of %s is read because the filter %s cannot be pushed down to the scan.",
			quoteTable(s.scan, "the input"), quotePlan(condition))
		f.addEvidence("PushedFilters is %s.", quotePlan("["+strings.Join(pushed, ", ")+"]"))
		if kept := s.filter.Accumulator(plan.OutputRows); isEvenlySpread(kept) {
			f.maxSeverity = Note
			f.addEvidence("All %s find rows, so little can be skipped until the files are sorted by `%s`.",
				units.Of(kept.Values.Len(), "task"), column)
		}
		f.addFix("Test the column itself, and do the arithmetic on the constants: `F.col(%q).between(low, high)`", column)
		f.addFix("Write the table sorted by it, so that whole row groups can be skipped: `sortWithinPartitions(%q)`", column)
		found = append(found, f)
	}
	return found
}

func isEvenlySpread(rows *app.Accumulator) bool {
	const minTasks = 8 // fewer can be even by chance
	return rows != nil && rows.Values.Len() >= minTasks && rows.Max < skewFactor*rows.Sum/int64(rows.Values.Len())
}
