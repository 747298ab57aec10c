package doctor

import (
	"slices"
	"strings"

	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var redundantShuffle = &Rule{
	ID: "redundant-shuffle",
	Sign: "Rows are shuffled and, before anything uses their placement, shuffled again: a `repartition` ahead of a join or an aggregate, " +
		"a `distinct` after a `groupBy`, or the same key twice.",
	Remedy: "Remove the step. To reduce partitions without a shuffle, use `coalesce`. Bucket tables that are always joined on one key.",
	check:  checkShuffle, explains: []string{"missed-broadcast"},
	find: findRedundantShuffle,
}

func findRedundantShuffle(r *run) (found []*Finding) {
	for exchange := range r.plans.Of(plan.Exchange) {
		next := exchange.Fragment.Output
		if next == nil || next.Kind != plan.Exchange || exchange.Rows() <= 0 || len(exchange.Writers()) == 0 {
			continue
		}
		var f *Finding
		switch consumer := consumerOf(exchange); {
		case next.Inputs[0].Skip(plan.Project, plan.Filter, plan.Sort) == exchange, exchange.Requested() && !usesPlacement(consumer):
			f = r.shuffledInVain(exchange, next)
		case consumer != nil && consumer.Kind == plan.Aggregate && isDistinctOver(next, consumer):
			f = r.atOp(next)
			f.subject = "distinct"
			f.say("A `distinct` shuffles %s that a `groupBy` has just made distinct.", units.Of(next.Rows(), "row"))
			f.fix("Remove the `distinct()` or `dropDuplicates()` after the aggregate.")
			r.dropShuffle(f, next, 1)
		case len(next.Keys()) > 0 && slices.Equal(next.Keys(), exchange.Keys()) && next.Requested():
			f = r.atOp(next)
			f.subject = "again"
			f.say("%s are shuffled by %s a second time.", units.Of(next.Rows(), "row"), code(strings.Join(next.Keys(), ", ")))
			f.fix("Remove the second `repartition`: the rows are placed by that key already. For fewer partitions, use `coalesce`.")
			r.dropShuffle(f, next, 1)
		}
		if f != nil {
			found = append(found, f)
		}
	}
	return found
}

// usesPlacement reports whether an operator relies on how its input is partitioned. The first half of an aggregate does not.
func usesPlacement(op *plan.Op) bool {
	if op == nil {
		return false
	}
	if op.Kind != plan.Aggregate {
		return true
	}
	return op.Parent == nil || op.Parent.Kind != plan.Exchange
}

func isDistinctOver(exchange, aggregate *plan.Op) bool {
	partial := exchange.Inputs[0]
	if partial == aggregate || !strings.Contains(partial.Text, "functions=[]") || partial.Rows() != aggregate.Rows() {
		return false
	}
	return !slices.ContainsFunc(aggregate.Keys(), func(key string) bool { return !slices.Contains(exchange.Keys(), key) })
}

func (r *run) shuffledInVain(exchange, next *plan.Op) *Finding {
	writer := exchange.Writers()[0]
	direct := next.Inputs[0] == exchange
	// Spreading the rows of a few tasks over all cores, for work that follows, is what repartition is for.
	starved := writer.NumTasks < r.replay.Slots(writer) || 3*units.Ratio(writer.TaskMillis, r.StageMillis(writer)) < 2*float64(r.replay.Slots(writer))
	if starved && !direct && taskMillis(exchange.Stages()) > taskMillis(exchange.Writers()) {
		return nil
	}
	f := r.atOp(exchange)
	f.say("%s of %s (%s) are shuffled only to be shuffled again.", units.Of(exchange.Rows(), "row"), named(exchange, "the input"), units.Bytes(exchange.Bytes()))
	f.note("%s feeds %s, and nothing between them uses its placement.", code(exchange.Text), code(next.Text))
	r.dropShuffle(f, exchange, 1)
	f.note("%s.", r.took(f.stages...))
	if strings.Contains(exchange.Text, "rangepartitioning") {
		f.fix("Remove the `orderBy`: the next shuffle loses its order. " +
			"If `first` or `collect_list` counts on it, order within those instead.")
	} else {
		f.fix("Remove the `repartition`: the join or aggregate after it places the rows itself.")
	}
	return f
}
