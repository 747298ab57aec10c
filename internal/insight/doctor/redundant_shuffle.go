package doctor

import (
	"slices"
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var redundantShuffle = &Rule{
	ID: "redundant-shuffle",
	Sign: "Rows are shuffled and, before anything uses their partitioning, shuffled again: a `repartition` ahead of a join or " +
		"an aggregate, a `distinct` after a `groupBy`, or the same key twice.",
	Fix:      "Remove the step. To reduce partitions without a shuffle, use `coalesce`. Bucket tables that are always joined on one key.",
	Picture:  PlanPicture,
	check:    checkShuffle,
	explains: []*Rule{missedBroadcast},
	find:     findRedundantShuffle,
}

func findRedundantShuffle(r *run) (found []*Finding) {
	for exchange := range r.plans.Of(plan.Exchange) {
		next := exchange.Fragment.Output
		if next == nil || next.Kind != plan.Exchange || exchange.Rows() <= 0 || len(exchange.Writers()) == 0 {
			continue
		}
		if f := r.redundantOfTwo(exchange, next); f != nil {
			found = append(found, f)
		}
	}
	return found
}

// redundantOfTwo reports an exchange or the next one, or returns nil if both are needed.
func (r *run) redundantOfTwo(exchange, next *plan.Op) *Finding {
	consumer := consumerOf(exchange)
	nothingBetween := next.Inputs[0].Skip(plan.Project, plan.Filter, plan.Sort) == exchange
	if nothingBetween || (exchange.Requested() && !usesPartitioning(consumer)) {
		return r.unusedShuffle(exchange, next)
	}

	f := r.newFindingAt(next)
	switch {
	case consumer != nil && consumer.Kind == plan.Aggregate && isDistinctOver(next, consumer):
		f.subject = "distinct"
		f.summarize("A `distinct` shuffles %s that a `groupBy` has just made distinct.", units.Of(next.Rows(), "row"))
		f.addFix("Remove the `distinct()` or `dropDuplicates()` after the aggregate.")
	case len(next.Keys()) > 0 && slices.Equal(next.Keys(), exchange.Keys()) && next.Requested():
		f.subject = "same key"
		f.summarize("%s are shuffled by %s a second time.", units.Of(next.Rows(), "row"), quotePlan(strings.Join(next.Keys(), ", ")))
		f.addFix("Remove the second `repartition`: the rows are already partitioned by that key. For fewer partitions, use `coalesce`.")
	default:
		return nil
	}
	r.cutShuffle(f, next, 1)
	return f
}

// usesPartitioning reports whether an operator, which may be nil, relies on how its input is partitioned.
func usesPartitioning(op *plan.Op) bool {
	if op == nil {
		return false
	}
	isPartialAggregate := op.Kind == plan.Aggregate && op.Parent != nil && op.Parent.Kind == plan.Exchange
	return !isPartialAggregate
}

func isDistinctOver(exchange, aggregate *plan.Op) bool {
	partial := exchange.Inputs[0]
	if partial == aggregate || !strings.Contains(partial.Text, "functions=[]") || partial.Rows() != aggregate.Rows() {
		return false
	}
	return !slices.ContainsFunc(aggregate.Keys(), func(key string) bool { return !slices.Contains(exchange.Keys(), key) })
}

// unusedShuffle returns nil if the exchange spreads the rows of a few tasks over all cores for work that follows, which
// is what repartition is for.
func (r *run) unusedShuffle(exchange, next *plan.Op) *Finding {
	writer := exchange.Writers()[0]
	slots := r.replay.Slots(writer)
	leftCoresIdle := writer.NumTasks < slots || units.Ratio(writer.TaskMillis, r.StageMillis(writer)) < minBusyShare*float64(slots)
	workFollows := next.Inputs[0] != exchange && taskMillis(exchange.Stages()) > taskMillis(exchange.Writers())
	if leftCoresIdle && workFollows {
		return nil
	}

	f := r.newFindingAt(exchange)
	f.summarize("%s of %s (%s) are shuffled only to be shuffled again.",
		units.Of(exchange.Rows(), "row"), quoteTable(exchange, "the input"), units.Bytes(exchange.Bytes()))
	f.addEvidence("%s feeds %s, and nothing between them uses its partitioning.", quotePlan(exchange.Text), quotePlan(next.Text))
	r.cutShuffle(f, exchange, 1)
	f.addEvidence("%s.", r.describeTime(f.stages...))
	if strings.Contains(exchange.Text, "rangepartitioning") {
		f.addFix("Remove the `orderBy`: the next shuffle loses its order. " +
			"If `first` or `collect_list` relies on it, order within those instead.")
	} else {
		f.addFix("Remove the `repartition`: the join or aggregate after it partitions the rows itself.")
	}
	return f
}
