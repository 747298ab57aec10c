package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var cacheMissing = &Rule{
	ID: "cache-missing",
	Sign: "Several actions, or several branches of one plan, each compute the same join, aggregate, UDF or parse from the same files. " +
		"A DataFrame is lazy, so it is computed again at every use.",
	Fix:      "Cache the shared DataFrame, with only the columns that are needed, and unpersist it after its last use.",
	Picture:  PlanPicture,
	check:    checkPlan,
	explains: []*Rule{pythonUDF, missedBroadcast, tooFewPartitions, noFilterPushdown},
	find:     findCacheMissing,
}

// Functions that cost far more than reading their result from a cache.
var costlyFunction = regexp.MustCompile(`(?i)\b(from_(json|csv|xml|avro)|to_json|get_json_object|json_tuple|parse_\w+|\w+Evaluator|` +
	`xpath\w*|regexp_\w+|rlike|split\w*|sha\d?|md5|crc32|aes_?\w+|levenshtein|soundex|translate|` +
	`gettimestamp|date_format|unix_timestamp|from_unixtime|UDF|transform|aggregate|array_sort|sort_array|sentences|reflect)\b`)

// searchedLength bounds the plan text that is searched for functions. A generated expression may have megabytes.
const searchedLength = 4000

func findCacheMissing(r *run) (found []*Finding) {
	if r.Streaming {
		return nil
	}
	numbers := numberComputations(r.plans.Ops)
	for _, group := range groupBy(keepIf(r.plans.Ops, isCacheable), func(op *plan.Op) int { return numbers[op] }) {
		if group = servedByLargest(group); len(group) > 1 {
			f := r.describeRecomputation(group)
			f.subject = fmt.Sprint(numbers[group[0]])
			found = append(found, f)
		}
	}
	return found
}

func isCacheable(op *plan.Op) bool {
	if passesThrough(op) || op.Is(plan.CacheScan, plan.Write) {
		return false
	}
	isGlobalAggregate := op.Kind == plan.Aggregate && len(op.Keys()) == 0
	return len(op.Stages()) > 0 && op.Rows() > 0 && !isGlobalAggregate
}

// servedByLargest keeps the operators that the largest one's rows could serve: those that have at least its filters.
func servedByLargest(group []*plan.Op) []*plan.Op {
	const minFraction = 5 // with under a fifth of the rows, the optimizer has removed most of the work
	if len(group) < 2 {
		return nil
	}
	largest := slices.MaxFunc(group, func(x, y *plan.Op) int { return cmp.Compare(x.Rows(), y.Rows()) })
	required := conditionsBelow(largest)
	return keepIf(group, func(op *plan.Op) bool {
		conditions := conditionsBelow(op)
		lacksOne := slices.ContainsFunc(required, func(c string) bool { return !slices.Contains(conditions, c) })
		return op.Rows() >= largest.Rows()/minFraction && !lacksOne
	})
}

func conditionsBelow(top *plan.Op) (conditions []string) {
	for _, op := range top.Below()[1:] {
		filters, _ := op.Entry("DataFilters")
		if op.Kind == plan.Filter {
			filters = []string{op.Condition()}
		}
		for _, filter := range filters {
			if !strings.HasSuffix(filter, "...") { // Spark truncated it
				conditions = append(conditions, plan.Conditions(plan.Clean(filter))...)
			}
		}
	}
	return conditions
}

// costlyStep is a function, or a column with the long expression that computes it.
type costlyStep struct{ name, expression string }

// sharedFunction names something costly that the rows of half of the operators go through next, or "".
func sharedFunction(group []*plan.Op) string {
	uses := map[costlyStep]int{}
	for _, op := range group {
		for _, step := range costlyStepsAfter(op) {
			uses[step]++
			if uses[step] >= max(2, (len(group)+1)/2) {
				return step.name
			}
		}
	}
	return ""
}

func costlyStepsAfter(op *plan.Op) (steps []costlyStep) {
	for next := op.Parent; next != nil && (next.Is(plan.Project, plan.Filter) || next.Name == "Generate"); next = next.Parent {
		for _, name := range costlyFunction.FindAllString(units.Clip(next.Text, searchedLength), -1) {
			steps = append(steps, costlyStep{name: name})
		}
		steps = append(steps, longExpressions(next)...)
	}
	return distinct(steps)
}

// longExpressions lists the columns of a projection that take many cheap steps.
func longExpressions(op *plan.Op) (long []costlyStep) {
	const (
		minCalls     = 12       // so many cheap calls cost about as much as a costly one
		longestSplit = 16 * kib // splitting a longer text into columns is slow
	)
	if op.Kind != plan.Project || len(op.Text) > longestSplit {
		return nil
	}
	for _, column := range op.Columns() {
		if at := strings.LastIndex(column, " AS "); at > 0 && strings.Count(column, "(") >= minCalls {
			long = append(long, costlyStep{name: plan.Clean(column[at+len(" AS "):]), expression: plan.Clean(column[:at])})
		}
	}
	return long
}

// repeatedWork names what is computed again, and gives the share of its stage's time that a cache would save.
func repeatedWork(op *plan.Op, function string) (name string, share float64) {
	const (
		usualShare   = 0.7  // the rest of the stage reads the cache and does its own work
		parsingShare = 0.85 // parsing text and costly functions dwarf the rest of their stage
		probingShare = 0.4  // a broadcast join is a cheap lookup
	)
	name = "The same " + op.Name + " over " + quoteTable(op, "the same input")
	switch {
	case op.Kind == plan.Scan && function != "":
		return "The same `" + function + "` over " + quoteTable(op, "the same input"), parsingShare
	case op.Kind == plan.Scan && !isColumnarScan(op):
		return "The same " + op.Format() + " scan of " + quoteTable(op, "one source"), parsingShare
	case op.Kind == plan.Scan:
		// Reading columns from a cache still takes about half as long as from files.
		scanShare := units.Ratio(op.Metric(plan.ScanTime), taskMillis(op.Stages()))
		return "The same scan of " + quoteTable(op, "one source"), min(usualShare, scanShare/2)
	case op.Kind == plan.BroadcastJoin && function == "":
		return name, probingShare
	}
	return name, usualShare
}

func isColumnarScan(op *plan.Op) bool {
	return op.Kind == plan.Scan && op.Location() != "" && !isTextFormat(op.Format())
}

func (r *run) describeRecomputation(group []*plan.Op) *Finding {
	// Filling the cache lengthens the first stage by at most maxFillCost, and by less the costlier the work is.
	const maxFillCost, fillCostPlusShare = 0.4, 1.1
	op := group[0]
	function := sharedFunction(group)
	work, share := repeatedWork(op, function)
	f := r.newFindingAt(op)

	firstStages := stagesOf(op.Below())
	var repeatedStages []*app.Stage
	for _, repeat := range group[1:] {
		for _, s := range stagesOf(repeat.Below()) {
			if slices.Contains(firstStages, s) || len(f.afterFix[s]) > 0 {
				continue
			}
			repeatedStages = append(repeatedStages, s)
			if slices.Contains(repeat.Stages(), s) {
				f.scaleTime(1-share, s)
			} else {
				f.scaleTime(0, s)
			}
		}
	}
	f.scaleTime(1+min(maxFillCost, fillCostPlusShare-share), op.Stages()...)
	if len(repeatedStages) == 0 { // branches of a union, which share one stage
		f.scaleTime(1-share*float64(len(group)-1)/float64(len(group)), op.Stages()...)
	}
	f.stages = distinct(slices.Concat(f.stages, firstStages, repeatedStages))
	if len(group) == 2 && !paysForOneRepeat(op, function, taskMillis(firstStages), taskMillis(repeatedStages)) {
		f.maxSeverity = Note
	}

	queries := len(groupBy(group, func(op *plan.Op) *app.Query { return op.Query }))
	f.summarize("%s is computed %d times, by %s, and is not cached.", work, len(group), units.Of(queries, "query"))
	f.addEvidence("It produces %s each time. %s.", units.Of(op.Rows(), "row"), r.describeTime(f.stages...))
	f.addFix("Cache the shared DataFrame before its first use, with only the columns needed: `df = df.select(...).cache()`. " +
		"Call `df.unpersist()` after its last use.")
	f.addFix("If it is too large for memory, write it as Parquet once and read that.")
	return f
}

// paysForOneRepeat reports whether a cache surely pays for work that is done only twice, given the task time of each.
func paysForOneRepeat(op *plan.Op, function string, first, second float64) bool {
	const (
		minSimilarity = 0.6     // if one is much shorter, the optimizer left most of the work out of it, as it does for count()
		longMillis    = 600_000 // ten minutes of task time outweigh the cost of filling a cache
	)
	switch {
	case min(first, second) < minSimilarity*max(first, second):
		return false
	case function != "", op.Is(plan.PythonUDF, plan.GroupedPython, plan.Window):
		return true
	}
	return !isColumnarScan(op) && second > longMillis
}
