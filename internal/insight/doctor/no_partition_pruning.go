package doctor

import (
	"regexp"
	"slices"
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var noPartitionPruning = &Rule{
	ID: "no-partition-pruning",
	Sign: "A scan reads every partition of a table, and a filter then keeps a few partitions' worth of rows. " +
		"The filter tests another column, such as the timestamp in a table partitioned by day, or hides the partition column in a UDF.",
	Remedy: "Filter on the bare partition column as well.",
	check:  checkInput, explains: []string{"no-filter-pushdown", "python-udf", "small-files-read"},
	find: findNoPartitionPruning,
}

var (
	aboutTime  = regexp.MustCompile(`(?i)\d{4}-\d\d|date|timestamp|unix_?time|\b(year|month|quarter|weekofyear|dayof\w+)\(`)
	timeColumn = regexp.MustCompile(`(?i)date|day|month|year|week|hour|time|^d[ts]$`)
)

// partitionColumnsOf lists what a scan emits but does not read from its files.
func partitionColumnsOf(scan *plan.Op) []string {
	schema, ok := scan.Metadata["ReadSchema"]
	return slices.DeleteFunc(columnNames(scan.Columns()), func(name string) bool {
		return !ok || strings.Contains(schema, "<"+name+":") || strings.Contains(schema, ","+name+":")
	})
}

func findNoPartitionPruning(r *run) (found []*Finding) {
	for _, s := range r.filteredScans(4) {
		partitions := s.scan.Metric(partitionsRead)
		columns := partitionColumnsOf(s.scan)
		filters, _ := s.scan.Entry("PartitionFilters")
		if partitions < 4 || len(plan.Conditions(strings.Join(filters, " AND "))) > 0 {
			continue
		}
		tasks, keeping := s.tasksKeeping() // rows that belong to a few partitions come out of a few tasks
		everywhere := tasks >= 4 && keeping == tasks && s.filter.Rows()*partitions < s.scan.Rows()/2
		gathered := tasks >= 2 && 2*keeping <= tasks
		byTime := len(columns) == 0 || slices.ContainsFunc(columns, timeColumn.MatchString)
		at := slices.IndexFunc(s.conditions, func(condition string) bool {
			testsPartition := slices.ContainsFunc(s.columns(condition), func(name string) bool { return slices.Contains(columns, name) })
			testsTime := aboutTime.MatchString(condition) || slices.ContainsFunc(s.columns(condition), func(name string) bool {
				return strings.Contains(s.scan.Metadata["ReadSchema"], name+":timestamp") || strings.Contains(s.scan.Metadata["ReadSchema"], name+":date")
			})
			return testsPartition || (byTime && testsTime && !everywhere) || (!byTime && gathered)
		})
		if at < 0 {
			continue
		}
		f := s.report(r)
		f.say("All %s of %s are read for the filter %s.", units.Of(partitions, "partition"), named(s.scan, "the table"), code(s.conditions[at]))
		if len(columns) == 0 {
			f.fix("Add the same condition on the table's partition column, bare, so that Spark can skip folders.")
		} else {
			f.fix("Add the same condition on the bare partition column, so that Spark can skip folders: `.where(F.col(%q) == ...)`", columns[0])
		}
		found = append(found, f)
	}
	return found
}
