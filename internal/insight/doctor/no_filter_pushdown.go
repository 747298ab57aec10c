package doctor

import (
	"slices"
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var noFilterPushdown = &Rule{
	ID: "no-filter-pushdown",
	Sign: "A filter keeps a twentieth of a scan's rows, or a fifth that lies in half of its tasks, and is missing from `PushedFilters` " +
		"because it wraps the column in a function, a cast or a UDF. Parquet, ORC and databases can skip data only for a bare column.",
	Remedy: "Compare the bare column with constants. Skipping pays most when the files are sorted by that column.",
	check:  checkInput, explains: []string{"python-udf", "too-few-partitions"},
	find: func(r *run) (found []*Finding) {
		for _, s := range r.filteredScans(5) {
			pushed, known := s.scan.Entry("PushedFilters")
			at := slices.IndexFunc(s.conditions, func(condition string) bool {
				// A test of several columns has no bare form, unless it only glues them together.
				columns := len(s.columns(condition))
				return !isBare(condition) && (columns == 1 || (columns > 1 && strings.HasPrefix(condition, "concat")))
			})
			tasks, keeping := s.tasksKeeping()
			pays := s.scan.Rows() >= selective*max(s.filter.Rows(), 500) || 2*keeping <= tasks
			if !known || at < 0 || (!pays && tasks >= 4) || isText(s.scan.Format()) {
				continue
			}
			column := s.columns(s.conditions[at])[0]
			f := s.report(r)
			if !pays {
				f.ceiling = Note // so few tasks cannot show whether the rows lie together
			}
			f.say("All of %s is read because the filter %s cannot be pushed into the scan.", named(s.scan, "the input"), code(s.conditions[at]))
			f.note("PushedFilters is %s.", code("["+strings.Join(pushed, ", ")+"]"))
			if kept := s.filter.Accumulator(plan.OutputRows); kept != nil && kept.Values.Len() >= 8 && kept.Max < 3*kept.Sum/int64(kept.Values.Len()) {
				f.ceiling = Note
				f.note("All %s find rows, so little can be skipped until the files are sorted by `%s`.", units.Of(kept.Values.Len(), "task"), column)
			}
			f.fix("Test the bare column, and do the arithmetic on the constants: `F.col(%q).between(low, high)`", column)
			f.fix("Write the table sorted by it, so that whole row groups can be skipped: `sortWithinPartitions(%q)`", column)
			found = append(found, f)
		}
		return found
	},
}
