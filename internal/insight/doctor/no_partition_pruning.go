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
	Fix:      "Also filter on the partition column itself.",
	Picture:  PlanPicture,
	check:    checkInput,
	explains: []*Rule{noFilterPushdown, pythonUDF, smallFilesRead},
	find:     findNoPartitionPruning,
}

var (
	timeCondition = regexp.MustCompile(`(?i)\d{4}-\d\d|date|timestamp|unix_?time|\b(year|month|quarter|weekofyear|dayof\w+)\(`)
	timeColumn    = regexp.MustCompile(`(?i)date|day|month|year|week|hour|time|^d[ts]$`)
)

// partitionColumnsOf lists what a scan emits but does not read from its files.
func partitionColumnsOf(scan *plan.Op) []string {
	schema, ok := scan.Metadata["ReadSchema"]
	return keepIf(columnNames(scan.Columns()), func(name string) bool {
		return ok && !strings.Contains(schema, "<"+name+":") && !strings.Contains(schema, ","+name+":")
	})
}

func findNoPartitionPruning(r *run) (found []*Finding) {
	const minPartitions = 4 // of which the filter keeps one's worth; with fewer there is little to skip
	for _, s := range r.filteredScans(minPartitions) {
		partitions := s.scan.Metric(plan.PartitionsRead)
		if partitions < minPartitions || len(s.scan.PartitionFilters()) > 0 {
			continue
		}
		columns := partitionColumnsOf(s.scan)
		condition, ok := s.prunableCondition(columns, partitions)
		if !ok {
			continue
		}

		f := s.newFinding(r)
		f.summarize("All %s of %s are read for the filter %s.",
			units.Of(partitions, "partition"), quoteTable(s.scan, "the table"), quotePlan(condition))
		const advice = "Add the same condition on the partition column itself, so that Spark can skip folders"
		if len(columns) == 0 {
			f.addFix(advice + ".")
		} else {
			f.addFix(advice+": `.where(F.col(%q) == ...)`", columns[0])
		}
		found = append(found, f)
	}
	return found
}

// prunableCondition returns a condition that seems to select whole partitions.
func (s filteredScan) prunableCondition(partitionColumns []string, partitions int64) (string, bool) {
	// Rows that belong to a few partitions come out of a few tasks.
	tasks, withRows := s.countTasks()
	underHalfAPartition := s.filter.Rows()*partitions < s.scan.Rows()/2
	scattered := tasks >= minTasksToCompare && withRows == tasks && underHalfAPartition
	clustered := tasks >= 2 && 2*withRows <= tasks
	partitionedByTime := len(partitionColumns) == 0 || slices.ContainsFunc(partitionColumns, timeColumn.MatchString)

	schema := s.scan.Metadata["ReadSchema"]
	isPartitionColumn := func(name string) bool { return slices.Contains(partitionColumns, name) }
	hasTimeType := func(name string) bool {
		return strings.Contains(schema, name+":timestamp") || strings.Contains(schema, name+":date")
	}
	for _, condition := range s.conditions {
		tested := s.columns(condition)
		followsPartitions := clustered
		if partitionedByTime {
			followsPartitions = !scattered && (timeCondition.MatchString(condition) || slices.ContainsFunc(tested, hasTimeType))
		}
		if followsPartitions || slices.ContainsFunc(tested, isPartitionColumn) {
			return condition, true
		}
	}
	return "", false
}
