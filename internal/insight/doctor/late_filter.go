package doctor

import (
	"slices"
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var lateFilter = &Rule{
	ID: "late-filter",
	Sign: "Rows are shuffled and then a filter drops 95% of them or more, on columns that existed before the shuffle. " +
		"Spark cannot push a filter below `dropDuplicates`, a window or an outer join, since that can change the result.",
	Fix:      "Filter, and select only the needed columns, before the shuffle, if the result is the same for your data.",
	Picture:  PlanPicture,
	check:    checkShuffle,
	explains: []*Rule{missedBroadcast, tooFewPartitions, gcPressure, noFilterPushdown, pythonUDF, cacheUnused, redundantShuffle},
	find:     findLateFilter,
}

func findLateFilter(r *run) (found []*Finding) {
	for filter := range r.plans.Of(plan.Filter) {
		if len(filter.Inputs) != 1 || filter.Rows() < 0 || !dropsMost(filter, filter.Inputs[0].Rows(), selectiveRatio) {
			continue
		}
		below := filter.Below()
		for _, c := range r.caches { // a cache with one reader blocks the filter like any other step
			if len(c.readers) == 1 && slices.Contains(below, c.readers[0]) {
				below = append(below, c.root.Below()...)
			}
		}

		var exchanges []*plan.Op
		var condition string
		for _, op := range below {
			if op.Kind != plan.Exchange || !dropsMost(filter, op.Rows(), selectiveRatio) {
				continue
			}
			if early := conditionKnownBelow(filter, below, op); early != "" {
				exchanges = append(exchanges, op)
				condition = early
			}
		}
		if len(exchanges) > 0 {
			found = append(found, r.describeLateFilter(filter, condition, exchanges))
		}
	}
	return found
}

// conditionKnownBelow returns a part of the filter that tests what the rows had before the exchange, or "".
// A test of a sum or a rank, which exist only after it, cannot come earlier.
func conditionKnownBelow(filter *plan.Op, between []*plan.Op, exchange *plan.Op) string {
	known := map[string]bool{}
	for _, op := range exchange.Below() {
		for _, reference := range plan.References(op.Text) {
			known[reference] = true
			// dropDuplicates passes columns through first(), which gives them new ids.
			if strings.Contains(op.Text, "first("+reference) {
				known[plan.Clean(reference)] = true
			}
		}
	}
	isKnown := func(reference string) bool { return known[reference] || known[plan.Clean(reference)] }
	isComputed := func(reference string) bool {
		scansIt := func(op *plan.Op) bool { return op.Kind == plan.Scan && strings.Contains(op.Text, reference) }
		return !isKnown(reference) && !slices.ContainsFunc(between, scansIt)
	}

	for _, condition := range plan.Conditions(filter.Condition()) {
		references := testedColumns(condition, between)
		if slices.ContainsFunc(references, isKnown) && !slices.ContainsFunc(references, isComputed) {
			return condition
		}
	}
	return ""
}

func (r *run) describeLateFilter(filter *plan.Op, condition string, exchanges []*plan.Op) *Finding {
	const (
		remainingShare             = 0.1      // of a stage that gets only the kept rows
		minScanShare, maxScanShare = 0.3, 0.8 // of a stage that still has to read the input
	)
	f := r.newFindingAt(filter)
	f.subject = plan.Clean(condition)
	for _, exchange := range exchanges {
		f.stages = slices.Concat(f.stages, exchange.Stages(), exchange.Writers())
	}
	f.stages = distinct(f.stages)
	for _, s := range f.stages {
		remaining := remainingShare
		for _, scan := range r.plans.In(s, plan.Scan) {
			remaining = min(maxScanShare, max(remaining, minScanShare, units.Ratio(scan.Metric(plan.ScanTime), s.TaskMillis)))
		}
		f.scaleTime(remaining, s)
	}

	largest := largestExchange(exchanges)
	f.summarize("%s (%s) are shuffled before the filter %s keeps %s.",
		units.Of(largest.Rows(), "row"), units.Bytes(largest.Bytes()), quotePlan(condition), units.Count(filter.Rows()))
	step := "the shuffle"
	if consumer := consumerOf(largest); consumer != nil {
		step = "the " + consumer.Name
		f.addEvidence("Spark does not push the filter below %s, because that could change the result.", step)
	}
	f.addEvidence("%s.", r.describeTime(f.stages...))
	f.addFix("If the result is the same for your data, apply %s to %s before %s.",
		quotePlan(condition), quoteTable(largest, "the input"), step)
	rowBytes := units.Ratio(largest.Bytes(), largest.Rows())
	f.addFix("Select only the columns that you need before it: each row carries %s now.", units.Bytes(rowBytes))
	return f
}
