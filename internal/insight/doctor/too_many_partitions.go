package doctor

import (
	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
	"vonk/internal/lists"
)

var tooManyPartitions = &Rule{
	ID:       "too-many-partitions",
	Sign:     "A stage has hundreds of tasks that each run for milliseconds on kilobytes, so starting them costs more than their work.",
	Fix:      "Let adaptive execution coalesce partitions, or set the count that the finding computes.",
	Picture:  HistogramPicture,
	check:    checkTasks,
	explains: []*Rule{aqeOff, missedBroadcast, redundantShuffle, pythonUDF},
	find:     findTooManyPartitions,
}

func findTooManyPartitions(r *run) []*Finding {
	return lists.Map(keepIf(r.stagesRun, r.hasTinyTasks), r.describeTinyTasks)
}

func (r *run) hasTinyTasks(s *app.Stage) bool {
	const (
		minTasks, minWaves = 150, 4 // fewer cost little, and Spark's default of 200 partitions must count
		maxTaskMillis      = 100    // longer tasks outweigh what it costs to start them
	)
	if s.Succeeded < max(minTasks, minWaves*r.replay.Slots(s)) || listsFiles(s) {
		return false
	}
	return medianRunMillis(s) <= maxTaskMillis && r.bytesRead(s)/int64(s.Succeeded) <= mib
}

func medianRunMillis(s *app.Stage) int64 { return median(s.Tasks.Sorted(s.Tasks.Of(eventlog.RunTime))) }

// bytesRead is the size of a stage's input, from shuffles and from storage.
func (r *run) bytesRead(s *app.Stage) int64 {
	bytes := s.ShuffleRead() + s.Sum[eventlog.InputBytes]
	for _, scan := range r.plans.In(s, plan.Scan) {
		bytes = max(bytes, scan.Metric(plan.BytesRead))
	}
	return bytes
}

// idealPartitionCount gives every core work, and no task much more than the ideal size.
func idealPartitionCount(bytes int64, slots int) int {
	waves := (bytes/idealPartitionBytes)/int64(slots) + 1
	return int(max(tasksPerCore, waves)) * slots
}

func (r *run) describeTinyTasks(s *app.Stage) *Finding {
	const (
		setUpMillis                     = 30        // opening shuffle files and setting up operators count as a task's run time
		maxShareOfTask, maxShareOfStage = 0.9, 0.95 // some of the time is work on rows
		maxShareOfWriters               = 0.5       // the map tasks also do their own work
	)
	bytes := r.bytesRead(s)
	count := idealPartitionCount(bytes, r.replay.Slots(s))
	totalMillis := median(s.Tasks.Sorted(s.Tasks.Millis))
	runMillis := medianRunMillis(s)

	f := r.newFinding(s)
	f.summarize("Stage %d has %s that take a median of %s for %s each.",
		s.ID, units.Of(s.Succeeded, "task"), units.Millis(runMillis), units.Bytes(bytes/int64(s.Succeeded)))
	f.addEvidence("%s; %s would be enough for its %s.", r.describeTime(s), units.Of(count, "task"), units.Bytes(bytes))
	schedulingMillis := max(0, s.TaskMillis-s.Sum[eventlog.RunTime])
	f.addEvidence("Tasks spend %s of their time being scheduled and sent.", units.Percent(schedulingMillis, s.TaskMillis))

	overhead := min(maxShareOfTask*float64(totalMillis), float64(totalMillis-runMillis)+r.engineCost(setUpMillis))
	f.cutTime(overhead*float64(s.Succeeded-count), maxShareOfStage, s)
	f.afterFix.Add(simulate.Spread(count), s)
	// A map task writes one block for each partition, whether or not it has rows.
	for _, exchange := range r.plans.In(s, plan.Exchange) {
		writers := exchange.Writers()
		f.cutTime(float64(sumMetric(writers, eventlog.ShuffleWriteTime))/nanosPerMilli, maxShareOfWriters, writers...)
	}
	r.addFewerPartitionsFixes(f, s, count)
	return f
}

func (r *run) addFewerPartitionsFixes(f *Finding, s *app.Stage, count int) {
	const smallSplit = 16 * mib // an eighth of the default
	q := s.Query()
	switch exchanges := r.plans.In(s, plan.Exchange); {
	case len(exchanges) > 0 && exchanges[0].Requested():
		f.pointAt(exchanges[0])
		f.addFix("Ask for fewer partitions: `repartition(%d)`, or leave the number out.", count)
	case len(exchanges) > 0:
		f.pointAt(exchanges[0])
		if !r.isAdaptive(q) && r.AtLeast(3, 0) && !r.Streaming {
			f.addSetting("Turn on adaptive execution, which coalesces small partitions", adaptiveKey, true)
		} else if !r.Enabled(q, coalesceKey, true) {
			f.addSetting("Let adaptive execution coalesce small partitions", coalesceKey, true)
		}
		f.addSetting("Shuffle into fewer partitions", shufflePartitionsKey, count)
	case len(r.plans.In(s, plan.Scan)) > 0 && r.splitSize(q) < smallSplit:
		f.addSetting("Read larger splits", splitSizeKey, megabytes(idealPartitionBytes))
	default:
		f.addFix("Create the data with fewer partitions, or merge them: `coalesce(%d)`", count)
	}
}
