package doctor

import (
	"slices"
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var lateFilter = &Rule{
	ID: "late-filter",
	Sign: "Rows are shuffled and then a filter drops nineteen in twenty or more, on columns that were there before the shuffle. " +
		"Spark cannot move a filter below `dropDuplicates`, a window or an outer join, since that can change the result.",
	Remedy: "Filter, and select only the needed columns, before the shuffle, if the result is the same for your data.",
	check:  checkShuffle,
	explains: []string{
		"missed-broadcast", "too-few-partitions", "gc-pressure", "no-filter-pushdown", "python-udf", "cache-unused", "redundant-shuffle",
	},
	find: findLateFilter,
}

const selective = 20

func findLateFilter(r *run) (found []*Finding) {
	for filter := range r.plans.Of(plan.Filter) {
		kept := filter.Rows()
		if len(filter.Inputs) != 1 || kept < 0 || filter.Inputs[0].Rows() < selective*max(kept, 500) {
			continue
		}
		below := filter.Below()
		for _, c := range r.caches { // a cache with one reader stands in the filter's way like any other step
			if len(c.readers) == 1 && slices.Contains(below, c.readers[0]) {
				below = append(below, c.root.Below()...)
			}
		}
		var exchanges []*plan.Op
		var condition string
		for _, op := range below {
			if op.Kind == plan.Exchange && op.Rows() >= selective*max(kept, 500) {
				if early := conditionKnownBelow(filter, below, op); early != "" {
					exchanges, condition = append(exchanges, op), early
				}
			}
		}
		if len(exchanges) > 0 {
			found = append(found, r.filteredLate(filter, condition, exchanges))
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
	for _, condition := range plan.Conditions(filter.Condition()) {
		references := inputsOf(condition, between)
		isKnown := func(reference string) bool { return known[reference] || known[plan.Clean(reference)] }
		isComputed := func(reference string) bool {
			return !isKnown(reference) && !slices.ContainsFunc(between, func(op *plan.Op) bool {
				return op.Kind == plan.Scan && strings.Contains(op.Text, reference)
			})
		}
		if slices.ContainsFunc(references, isKnown) && !slices.ContainsFunc(references, isComputed) {
			return condition
		}
	}
	return ""
}

// inputsOf lists the columns that a condition tests, with the arguments of a Python UDF in place of its result.
func inputsOf(condition string, below []*plan.Op) []string {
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

func (r *run) filteredLate(filter *plan.Op, condition string, exchanges []*plan.Op) *Finding {
	f := r.atOp(filter)
	f.subject = plan.Clean(condition)
	largest := exchanges[0]
	for _, exchange := range exchanges {
		if exchange.Bytes() > largest.Bytes() {
			largest = exchange
		}
		f.stages = slices.Concat(f.stages, exchange.Stages(), exchange.Writers())
	}
	f.stages = distinct(f.stages)
	for _, s := range f.stages {
		keep := 0.1
		for _, scan := range r.plans.In(s, plan.Scan) { // the input still has to be read
			keep = min(0.8, max(keep, 0.3, units.Ratio(scan.Metric("scan time"), s.TaskMillis)))
		}
		f.keep(keep, s)
	}
	f.say("%s (%s) are shuffled before the filter %s keeps %s.", units.Of(largest.Rows(), "row"), units.Bytes(largest.Bytes()), code(condition), units.Count(filter.Rows()))
	step := "the shuffle"
	if consumer := consumerOf(largest); consumer != nil {
		step = "the " + consumer.Name
		f.note("Spark does not move the filter below %s, because that could change the result.", step)
	}
	f.note("%s.", r.took(f.stages...))
	f.fix("If the result is the same for your data, apply %s to %s before %s.", code(condition), named(largest, "the input"), step)
	f.fix("Select only the columns that you need before it: each row carries %s now.", units.Bytes(units.Ratio(largest.Bytes(), largest.Rows())))
	return f
}
