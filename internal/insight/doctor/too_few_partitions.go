package doctor

import (
	"fmt"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

var tooFewPartitions = &Rule{
	ID:   "too-few-partitions",
	Sign: "A long stage has fewer busy tasks than there are cores, or most of its tasks spill to disk because their partitions are too large.",
	Remedy: "Set the partition count that the finding computes. For a scan, lower `spark.sql.files.maxPartitionBytes`, or repartition " +
		"straight after a file that cannot be split. Add memory last.",
	check: checkInput, explains: []string{"python-udf", "missed-broadcast"},
	find: func(r *run) (found []*Finding) {
		for _, s := range r.ran {
			if f := r.idleCores(s); f != nil {
				found = append(found, f)
			} else if f := r.spilling(s); f != nil {
				found = append(found, f)
			}
		}
		return found
	},
}

const (
	maxPartitionBytes = "spark.sql.files.maxPartitionBytes"
	shufflePartitions = "spark.sql.shuffle.partitions"
)

func megabytes(bytes int64) string { return fmt.Sprintf("%dm", max(1, bytes/mib)) }

// spreadOver has the cure share a stage's work among the cores, as far as that pays: tasks of under
// a quarter of a second gain nothing, and each split costs a little.
func (r *run) spreadOver(f *Finding, s *app.Stage) {
	f.idlesCores = true
	f.keep(1.1, s)
	f.cure.Add(simulate.Spread(max(s.Succeeded, min(r.replay.Slots(s), int(s.TaskMillis/250)))/r.waves(s)*r.waves(s)), s)
}

// waves is the number of tasks that fill the cores once, or 1 if the stage has fewer.
func (r *run) waves(s *app.Stage) int {
	if slots := r.replay.Slots(s); s.Succeeded > slots {
		return slots
	}
	return 1
}

func (r *run) idleCores(s *app.Stage) *Finding {
	t, slots := &s.Tasks, r.replay.Slots(s)
	rows := s.Sum[eventlog.InputRecords] + s.Sum[eventlog.ShuffleReadRecords]
	if r.StageMillis(s) < 1000 || s.Attempt > 0 || s.Status != app.Succeeded || r.funnel(s) != nil || r.isSetUp(s, rows) {
		return nil
	}
	f := r.inStages(s)
	if 3*s.NumTasks <= 2*slots {
		f.say("Stage %d has %s for %s.", s.ID, units.Of(s.NumTasks, "task"), units.Of(slots, "core"))
	} else if o := findOutlier(s, t.Of(eventlog.InputBytes), t.Of(eventlog.InputRecords)); s.ShuffleRead() == 0 && o.holdsUp(r.StageMillis(s)) {
		f.say("One task of stage %d reads %s of its input, and runs %s while the median task runs %s.", s.ID,
			units.Percent(o.rows, rows), units.Millis(o.millis), units.Millis(o.usualMillis))
	} else {
		return nil
	}
	f.note("%s, for %s, and keeps %.1f cores busy.", r.took(s), units.Of(rows, "row"), units.Ratio(s.TaskMillis, r.StageMillis(s)))
	r.spreadOver(f, s)
	r.morePartitions(f, s, 2*slots)
	f.subject = digits.ReplaceAllString(f.Fixes[0], "") // stages are priced together only if one fix cures them
	if out := r.plans.Output(s); out != nil && out.Requested() && s.ShuffleRead() == 0 {
		f.ceiling = Note // the rows are spread as soon as they are read
		f.Fixes = slices.DeleteFunc(f.Fixes, func(fix string) bool { return strings.Contains(fix, "repartition(") })
	}
	return f
}

// isSetUp reports whether a stage's time is not spent on rows: it infers a schema, takes a first look, warms the JVM up
// or waits. Only in Python can a handful of rows be hours of work.
func (r *run) isSetUp(s *app.Stage, rows int64) bool {
	const warmUp = 10e3
	short := r.StageMillis(s) < warmUp
	small := s.Sum[eventlog.InputBytes] < mib
	return (short && small && rows < 10_000 && len(r.plans.In(s, plan.Scan)) == 0) || (rows < 1000 && (short || (small && !r.inPython(s))))
}

func (r *run) spilling(s *app.Stage) *Finding {
	t := &s.Tasks
	if s.Sum[eventlog.DiskSpilled] == 0 || median(t.Sorted(t.Of(eventlog.DiskSpilled))) == 0 || r.funnel(s) != nil {
		return nil
	}
	spills := t.Sorted(t.Of(eventlog.DiskSpilled))
	first, _ := slices.BinarySearch(spills, 1)
	f := r.inStages(s)
	f.subject = "spill"
	f.say("%s of the %s of stage %d spill, %s to disk in all.", units.Count(len(spills)-first), units.Of(s.Succeeded, "task"), s.ID, units.Bytes(s.Sum[eventlog.DiskSpilled]))
	f.note("%s. The spilled rows took %s of memory.", r.took(s), units.Bytes(s.Sum[eventlog.MemorySpilled]))
	const millisPerByte = 15e-6 // to serialize, compress, write, read and merge
	f.trim(r.engineCost(float64(s.Sum[eventlog.MemorySpilled])*millisPerByte), 0.45, s)

	// A task fits if it holds no more than it did before it first spilled.
	fits := max(mib, median(t.Sorted(t.Of(eventlog.PeakExecutionMemory))))
	needs := units.Ratio(s.Sum[eventlog.MemorySpilled], s.Succeeded) + float64(fits)
	r.morePartitions(f, s, s.Succeeded*int(min(32, 2*needs/float64(fits)+1)))
	r.moreMemory(f)
	return f
}

// morePartitions adds the fixes that give a stage that many tasks.
func (r *run) morePartitions(f *Finding, s *app.Stage, count int) {
	q := s.Query()
	coalesces := r.plans.In(s, plan.Coalesce)
	exchanges := r.plans.In(s, plan.Exchange)
	scans := r.plans.In(s, plan.Scan)
	switch {
	case len(coalesces) > 0:
		f.at(coalesces[0]).fix("Remove %s, which also narrows the work before it, or use `repartition` in its place.", code(strings.ToLower(coalesces[0].Text)))
	case len(exchanges) > 0 && exchanges[0].Requested():
		f.at(exchanges[0]).fix("Ask for more: `repartition(%d, ...)`", count)
	case len(exchanges) > 0:
		f.at(exchanges[0])
		if int(r.Number(q, shufflePartitions, 200)) < count {
			f.set("Shuffle into more partitions", shufflePartitions, count)
		}
		if r.adaptive(q) && s.NumTasks < int(r.Number(q, shufflePartitions, 200)) {
			size := s.ShuffleRead() / int64(count)
			if size >= mib {
				f.set("Have adaptive execution merge less", "spark.sql.adaptive.advisoryPartitionSizeInBytes", megabytes(size))
			} else {
				f.set("The rows are few but costly, so stop adaptive execution from merging them", "spark.sql.adaptive.coalescePartitions.enabled", false)
			}
		}
	case infersSchema(s):
		f.fix("This stage reads all of the input only to infer its schema. Give the reader one: `spark.read.schema(...)`")
	case len(scans) > 0:
		r.splitScan(f.at(scans[0]), s, scans[0], count)
		return
	}
	if len(f.Fixes) == 0 {
		f.fix("Spread the rows before the costly step: `repartition(%d)`", count)
	}
}

func (r *run) splitScan(f *Finding, s *app.Stage, scan *plan.Op, count int) {
	files, bytes := scan.Metric(plan.FilesRead), scan.Metric(plan.BytesRead)
	split := r.Size(scan.Query, maxPartitionBytes, 1, 128*mib)
	const openCost = 4 * mib // Spark makes no split smaller than this
	switch format := scan.Format(); {
	case strings.HasPrefix(format, "jdbc"):
		f.fix("Read the table in ranges: set the options `partitionColumn`, `lowerBound`, `upperBound` and `numPartitions=%d`.", count)
		return
	case isText(format) && int64(s.NumTasks) <= files && bytes/files > 2*openCost && s.NumTasks < r.replay.Slots(s):
		f.note("%s is %s of %s that cannot be split, as gzip and multi-line files cannot.", named(scan, "The input"), units.Of(files, format+" file"), units.Bytes(bytes))
		f.fix("Spread the rows straight after reading: `spark.read.%s(...).repartition(%d)`", format, count)
		f.fix("Store the input as Parquet, or as several files.")
		return
	case bytes/int64(count) >= mib && bytes/int64(count) < split:
		f.set("Read smaller splits", maxPartitionBytes, megabytes(bytes/int64(count)))
	}
	f.fix("Spread the rows before the costly step: `%s.repartition(%d)`", variable(scan, "df"), count)
	if files > 0 {
		f.fix("Write %s as more files or row groups, since a task reads whole row groups.", named(scan, "the input"))
	}
}

func isText(format string) bool {
	return format == "csv" || format == "json" || format == "text" || format == "xml"
}
