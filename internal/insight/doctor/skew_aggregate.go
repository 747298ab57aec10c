package doctor

import (
	"fmt"

	"vonk/internal/insight/plan"
)

var skewAggregate = &Rule{
	ID: "skew-aggregate",
	Sign: "In the stage of an aggregate, a window or another shuffle by key, one task reads and runs over three times as much " +
		"as the median task. Adaptive execution splits skewed joins only.",
	Remedy: "Aggregate in two phases, the first with a salt. For a window or a grouped pandas function, use a finer partition key.",
	check:  checkTasks, explains: skewSymptoms,
	find: func(r *run) (found []*Finding) {
		for _, k := range r.skews {
			if !k.inJoin() {
				found = append(found, r.skewedAggregate(k))
			}
		}
		return found
	},
}

func (r *run) skewedAggregate(k *skew) *Finding {
	if k.exchange == nil {
		f := k.report(r, "the shuffle")
		f.fix("Combine values before the shuffle (`reduceByKey`, not `groupByKey`), or add a salt to the hot key and combine twice.")
		return f
	}
	var f *Finding
	frame, keys := variable(k.exchange, "df"), "*keys" // Naming only some of them would give other groups.
	if names := plainColumns(k.exchange.Keys()); names != nil {
		keys = arguments(names)
	}
	salt := fmt.Sprintf(`(F.rand() * %d).cast("int")`, r.salts(k))
	switch {
	case k.consumer == nil:
		f = k.report(r, "the shuffle")
		f.fix("If nothing after it needs a key's rows together, spread them over several tasks: `%s.repartition(%s, %s)`", frame, keys, salt)
		if r.AtLeast(3, 2) && r.adaptive(k.exchange.Query) && !r.vonk {
			f.fix("Or let adaptive execution split the large partitions: `%s.hint(\"rebalance\", %s)`", frame, keys)
		}
	case k.consumer.Kind == plan.Window:
		f = k.report(r, "the window")
		f.fix("Use a finer key, such as `Window.partitionBy(%s, \"day\")`, and carry running totals from one piece to the next with a small aggregate.", keys)
		f.fix("If the window only spreads a total over its rows, use `groupBy(%s).agg(...)` and broadcast the result back.", keys)
	case k.consumer.Kind == plan.GroupedPython:
		f = k.report(r, "the grouped function")
		f.fix("A whole group goes to one Python worker. If the function can work on a part of one, group by more than `%s`.", keys)
	default:
		f = k.report(r, "the aggregate")
		f.fix("Aggregate in two phases: `%s.groupBy(%s, %s.alias(\"salt\")).agg(...).groupBy(%s).agg(...)`. The second combines what "+
			"the first gives: it sums counts, divides sums for an average, and flattens lists. "+
			"A median or a distinct count cannot be split so.",
			frame, keys, salt, keys)
	}
	k.findKey(f, frame)
	return f
}
