package doctor

import (
	"vonk/internal/insight/plan"
)

var skewAggregate = &Rule{
	ID: "skew-aggregate",
	Sign: "In the stage of an aggregate, a window or another shuffle by key, one task has over three times the data and the duration " +
		"of the median task. Adaptive execution splits only skewed joins.",
	Fix:      "Aggregate in two phases, the first with a salt. For a window or a grouped pandas function, use a finer partition key.",
	Picture:  HistogramPicture,
	check:    checkTasks,
	explains: skewSymptoms,
	find:     findSkewAggregate,
}

func findSkewAggregate(r *run) (found []*Finding) {
	for _, k := range r.skews {
		if !k.inJoin() {
			found = append(found, r.describeSkewedAggregate(k))
		}
	}
	return found
}

func (r *run) describeSkewedAggregate(k *skew) *Finding {
	if k.exchange == nil {
		f := k.newFinding(r, "the shuffle")
		f.addFix("Combine values before the shuffle (`reduceByKey`, not `groupByKey`), or add a salt to the hot key and combine twice.")
		return f
	}
	frame := frameName(k.exchange, "df")
	salt := randomSalt(r.saltCount(k))
	keys := "*keys" // naming only some of them would give other groups
	if names := plainColumns(k.exchange.Keys()); names != nil {
		keys = arguments(names)
	}

	var f *Finding
	switch {
	case k.consumer == nil:
		f = k.newFinding(r, "the shuffle")
		f.addFix("If nothing after it needs a key's rows together, spread them over several tasks: `%s.repartition(%s, %s)`",
			frame, keys, salt)
		if r.engine.SplitsOnRebalance && r.AtLeast(3, 2) && r.isAdaptive(k.exchange.Query) {
			f.addFix("Or let adaptive execution split the large partitions: `%s.hint(\"rebalance\", %s)`", frame, keys)
		}
	case k.consumer.Kind == plan.Window:
		f = k.newFinding(r, "the window")
		f.addFix("Use a finer key, such as `Window.partitionBy(%s, \"day\")`, "+
			"and carry running totals from one piece to the next with a small aggregate.", keys)
		f.addFix("If the window only adds a total to its rows, use `groupBy(%s).agg(...)` and broadcast the result back.", keys)
	case k.consumer.Kind == plan.GroupedPython:
		f = k.newFinding(r, "the grouped function")
		f.addFix("A whole group goes to one Python worker. If the function can work on part of a group, group by more than `%s`.", keys)
	default:
		f = k.newFinding(r, "the aggregate")
		f.addFix("Aggregate in two phases: `%s.groupBy(%s, %s.alias(\"salt\")).agg(...).groupBy(%[2]s).agg(...)`. "+
			"The second combines the results of the first: it sums counts, divides sums for an average, and flattens lists. "+
			"A median or a distinct count cannot be split this way.", frame, keys, salt)
	}
	k.addFindKeyFix(f, frame)
	return f
}
