package doctor

import (
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

var tooManyPartitions = &Rule{
	ID:     "too-many-partitions",
	Sign:   "A stage has hundreds of tasks that each run for milliseconds on kilobytes, so starting them costs more than their work.",
	Remedy: "Let adaptive execution coalesce partitions, or set the count that the finding computes.",
	check:  checkTasks, explains: []string{"aqe-off", "missed-broadcast", "redundant-shuffle", "python-udf"},
	find: func(r *run) (found []*Finding) {
		for _, s := range r.ran {
			if f := r.tinyTasks(s); f != nil {
				found = append(found, f)
			}
		}
		return found
	},
}

func listsFiles(s *app.Stage) bool {
	return s.Job != nil && strings.HasPrefix(s.Job.Properties["spark.job.description"], "Listing leaf files")
}

func (r *run) tinyTasks(s *app.Stage) *Finding {
	t, slots := &s.Tasks, r.replay.Slots(s)
	if s.Succeeded < max(150, 4*slots) || listsFiles(s) {
		return nil
	}
	wall := median(t.Sorted(t.Millis))
	work := median(t.Sorted(t.Of(eventlog.RunTime)))
	bytes := s.ShuffleRead() + s.Sum[eventlog.InputBytes]
	for _, scan := range r.plans.In(s, plan.Scan) {
		bytes = max(bytes, scan.Metric(plan.BytesRead))
	}
	if work > 100 || bytes/int64(s.Succeeded) > mib {
		return nil
	}
	count := partitionsFor(bytes, slots)
	f := r.inStages(s)
	f.say("Stage %d has %s that run a median of %s on %s each.", s.ID, units.Of(s.Succeeded, "task"), units.Millis(work), units.Bytes(bytes/int64(s.Succeeded)))
	f.note("%s; %s would do for its %s.", r.took(s), units.Of(count, "task"), units.Bytes(bytes))
	f.note("Tasks spend %s of their time being scheduled and sent.", units.Percent(max(0, s.TaskMillis-s.Sum[eventlog.RunTime]), s.TaskMillis))

	// Opening shuffle files and setting up operators are part of a task's run time, and happen once a task.
	const setUp = 30
	overhead := min(0.9*float64(wall), float64(wall-work)+r.engineCost(setUp))
	f.trim(overhead*float64(s.Succeeded-count), 0.95, s)
	f.cure.Add(simulate.Spread(count), s)
	// A map task writes one block for each partition, whether or not it has rows.
	exchanges := r.plans.In(s, plan.Exchange)
	for _, exchange := range exchanges {
		f.trim(float64(total(exchange.Writers(), eventlog.ShuffleWriteTime))/1e6, 0.5, exchange.Writers()...)
	}

	q := s.Query()
	switch {
	case len(exchanges) > 0 && exchanges[0].Requested():
		f.at(exchanges[0]).fix("Ask for fewer: `repartition(%d)`, or leave the number out.", count)
	case len(exchanges) > 0:
		f.at(exchanges[0])
		if !r.adaptive(q) && r.AtLeast(3, 0) && !r.Streaming {
			f.set("Turn on adaptive execution, which merges small partitions", "spark.sql.adaptive.enabled", true)
		} else if key := "spark.sql.adaptive.coalescePartitions.enabled"; !r.Enabled(q, key, true) {
			f.set("Let adaptive execution merge small partitions", key, true)
		}
		f.set("Shuffle into fewer partitions", shufflePartitions, count)
	case len(r.plans.In(s, plan.Scan)) > 0 && r.Size(q, maxPartitionBytes, 1, 128*mib) < 16*mib:
		f.set("Read larger splits", maxPartitionBytes, "128m")
	default:
		f.fix("Make the data with fewer partitions, or merge them: `coalesce(%d)`", count)
	}
	return f
}
