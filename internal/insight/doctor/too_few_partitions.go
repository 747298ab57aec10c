package doctor

import (
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var tooFewPartitions = &Rule{
	ID:   "too-few-partitions",
	Sign: "A long stage has fewer busy tasks than there are cores, or most of its tasks spill to disk because partitions are too large.",
	Fix: "Set the partition count that the finding computes. For a scan, lower `spark.sql.files.maxPartitionBytes`, or repartition " +
		"right after reading a file that cannot be split. Add memory as a last resort.",
	Picture:  TasksPicture,
	check:    checkInput,
	explains: []*Rule{pythonUDF, missedBroadcast},
	find:     findTooFewPartitions,
}

func findTooFewPartitions(r *run) (found []*Finding) {
	for _, s := range r.stagesRun {
		if r.singlePartitionOp(s) != nil { // that has a rule of its own
			continue
		}
		if f := r.idleCores(s); f != nil {
			found = append(found, f)
		} else if f := r.spillingTasks(s); f != nil {
			found = append(found, f)
		}
	}
	return found
}

func (r *run) idleCores(s *app.Stage) *Finding {
	const minStageMillis = 1000 // a shorter stage gains nothing from more tasks
	t := &s.Tasks
	slots := r.replay.Slots(s)
	millis := r.StageMillis(s)
	rows := s.Sum[eventlog.InputRecords] + s.Sum[eventlog.ShuffleReadRecords]
	if millis < minStageMillis || isRetry(s) || s.Status != app.Succeeded || r.isSetUp(s, rows) {
		return nil
	}

	f := r.newFinding(s)
	if units.Ratio(s.NumTasks, slots) <= minBusyShare {
		f.summarize("Stage %d has %s for %s.", s.ID, units.Of(s.NumTasks, "task"), units.Of(slots, "core"))
	} else {
		o := findOutlier(s, t.Of(eventlog.InputBytes), t.Of(eventlog.InputRecords))
		if s.ShuffleRead() != 0 || !o.delaysStage(millis) {
			return nil
		}
		f.summarize("One task of stage %d reads %s of its input, and takes %s while the median task takes %s.",
			s.ID, units.Percent(o.rows, rows), units.Millis(o.millis), units.Millis(o.medianMillis))
	}
	f.addEvidence("%s, for %s, and keeps %.1f cores busy.", r.describeTime(s), units.Of(rows, "row"), units.Ratio(s.TaskMillis, millis))
	r.spreadOverCores(f, s)
	r.addMorePartitionsFixes(f, s, tasksPerCore*slots)
	f.subject = withoutNumbers(f.Fixes[0]) // stages are estimated together only if they have the same fix

	if out := r.plans.Output(s); out != nil && out.Requested() && s.ShuffleRead() == 0 {
		f.maxSeverity = Note // the rows are already repartitioned as soon as they are read
		f.Fixes = keepIf(f.Fixes, func(fix string) bool { return !strings.Contains(fix, "repartition(") })
	}
	return f
}

// isSetUp reports whether a stage's time is not spent on rows: it infers a schema, takes a first look, warms the JVM up or waits.
func (r *run) isSetUp(s *app.Stage, rows int64) bool {
	const (
		warmUpMillis     = 10_000       // a cold JVM can take this long over nothing
		handful, fewRows = 1000, 10_000 // only in Python can a handful of rows be hours of work
	)
	short := r.StageMillis(s) < warmUpMillis
	small := s.Sum[eventlog.InputBytes] < mib
	if rows < handful {
		return short || (small && !r.runsPython(s))
	}
	return rows < fewRows && short && small && len(r.plans.In(s, plan.Scan)) == 0
}

func (r *run) spillingTasks(s *app.Stage) *Finding {
	const (
		millisPerByte = 15e-6 // to serialize, compress, write, read and merge
		maxSavedShare = 0.45  // the sort or aggregate itself remains
		headroom      = 2     // partitions are uneven
		maxIncrease   = 32    // the estimate is too rough for a larger step
	)
	if s.Sum[eventlog.DiskSpilled] == 0 {
		return nil
	}
	t := &s.Tasks
	spills := t.Sorted(t.Of(eventlog.DiskSpilled))
	if median(spills) == 0 {
		return nil
	}
	withoutSpill, _ := slices.BinarySearch(spills, 1)

	f := r.newFinding(s)
	f.subject = "spill"
	f.summarize("%s of the %s of stage %d spill to disk, %s in total.",
		units.Count(len(spills)-withoutSpill), units.Of(s.Succeeded, "task"), s.ID, units.Bytes(s.Sum[eventlog.DiskSpilled]))
	f.addEvidence("%s. The spilled rows took %s of memory.", r.describeTime(s), units.Bytes(s.Sum[eventlog.MemorySpilled]))
	f.cutTime(r.engineCost(float64(s.Sum[eventlog.MemorySpilled])*millisPerByte), maxSavedShare, s)

	// A task fits if it holds no more than it did before it first spilled.
	available := float64(max(mib, median(t.Sorted(t.Of(eventlog.PeakExecutionMemory)))))
	needed := units.Ratio(s.Sum[eventlog.MemorySpilled], s.Succeeded) + available
	r.addMorePartitionsFixes(f, s, s.Succeeded*int(min(maxIncrease, headroom*needed/available+1)))
	r.addMemoryFix(f)
	return f
}

// addMorePartitionsFixes adds the fixes that give a stage that many tasks. There is at least one.
func (r *run) addMorePartitionsFixes(f *Finding, s *app.Stage, count int) {
	coalesces := r.plans.In(s, plan.Coalesce)
	exchanges := r.plans.In(s, plan.Exchange)
	scans := r.plans.In(s, plan.Scan)
	switch {
	case len(coalesces) > 0:
		f.pointAt(coalesces[0])
		f.addFix("Remove %s, which also limits the parallelism of the work before it, or use `repartition` instead.",
			quotePlan(strings.ToLower(coalesces[0].Text)))
	case len(exchanges) > 0 && exchanges[0].Requested():
		f.pointAt(exchanges[0])
		f.addFix("Ask for more partitions: `repartition(%d, ...)`", count)
	case len(exchanges) > 0:
		f.pointAt(exchanges[0])
		r.addShuffleSettings(f, s, count)
	case infersSchema(s):
		f.addFix("This stage reads all of the input only to infer its schema. Give the reader one: `spark.read.schema(...)`")
	case len(scans) > 0:
		f.pointAt(scans[0])
		r.addScanFixes(f, s, scans[0], count)
	}
	if len(f.Fixes) == 0 {
		f.addFix("Repartition before the costly step: `repartition(%d)`", count)
	}
}

func (r *run) addShuffleSettings(f *Finding, s *app.Stage, count int) {
	const defaultPartitions = 200
	partitions := int(r.Number(s.Query(), shufflePartitionsKey, defaultPartitions))
	if partitions < count {
		f.addSetting("Shuffle into more partitions", shufflePartitionsKey, count)
	}
	if wasCoalesced := r.isAdaptive(s.Query()) && s.NumTasks < partitions; !wasCoalesced {
		return
	}
	if size := s.ShuffleRead() / int64(count); size >= mib {
		f.addSetting("Make adaptive execution coalesce less", advisorySizeKey, megabytes(size))
	} else {
		f.addSetting("The rows are few but costly, so stop adaptive execution from coalescing them", coalesceKey, false)
	}
}

func (r *run) addScanFixes(f *Finding, s *app.Stage, scan *plan.Op, count int) {
	const smallestSplit = 4 * mib // the default of spark.sql.files.openCostInBytes
	if isJDBC(scan) {
		f.addFix("Read the table in ranges: set the options `partitionColumn`, `lowerBound`, `upperBound` and `numPartitions=%d`.", count)
		return
	}

	format := scan.Format()
	files, bytes := scan.Metric(plan.FilesRead), scan.Metric(plan.BytesRead)
	largeFilesUnsplit := files > 0 && int64(s.NumTasks) <= files && bytes/files > 2*smallestSplit
	if isTextFormat(format) && largeFilesUnsplit && s.NumTasks < r.replay.Slots(s) {
		f.addEvidence("%s is %s of %s that cannot be split, as happens with gzip and multi-line files.",
			quoteTable(scan, "The input"), units.Of(files, format+" file"), units.Bytes(bytes))
		f.addFix("Repartition right after reading: `spark.read.%s(...).repartition(%d)`", format, count)
		f.addFix("Store the input as Parquet, or as several files.")
		return
	}

	if split := bytes / int64(count); split >= mib && split < r.splitSize(scan.Query) {
		f.addSetting("Read smaller splits", splitSizeKey, megabytes(split))
	}
	f.addFix("Repartition before the costly step: `%s.repartition(%d)`", frameName(scan, "df"), count)
	if files > 0 {
		f.addFix("Write %s as more files or row groups, since a task reads whole row groups.", quoteTable(scan, "the input"))
	}
}
