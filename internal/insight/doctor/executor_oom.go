package doctor

import (
	"regexp"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var executorOOM = &Rule{
	ID: "executor-oom",
	Sign: "A task or an executor runs out of memory. The finding says which kind: the JVM's heap, or the container's overhead, " +
		"which Python workers and native code use. The fetch failures and lost executors that follow are symptoms.",
	Fix:      "Fix the skew or the large partition behind it. Add memory, of the right kind, as a last resort.",
	Picture:  StagePicture,
	check:    checkInput,
	explains: []*Rule{gcPressure, skewJoin, skewAggregate, tooFewPartitions, straggler, executorLost, driverIdle},
	errorPattern: regexp.MustCompile(
		`OutOfMemory|MemoryError|OUT_OF_MEMORY|UNABLE_TO_ACQUIRE_MEMORY|(?i:code:? 52\b|status:? 52\b)|` + containerKill),
	describeFailure: describeExecutorOOM,
}

const containerKill = `OOMKilled|exceeding (physical |virtual )?memory limits|beyond (the )?'?(?i:physical|virtual)'? memory`

var (
	outsideHeap         = regexp.MustCompile(containerKill + `|\bMemoryError|[Dd]irect (buffer )?memory`)
	onGPU               = regexp.MustCompile(`GPU|RMM|rmm|cudf|cudaError`)
	collectingAggregate = regexp.MustCompile(`collect_list|collect_set|percentile\(|median\(`)
)

func describeExecutorOOM(r *run, cause *failure, f *Finding) {
	const overheadKey = "spark.executor.memoryOverhead"
	overhead := r.Size(nil, overheadKey, mib, r.DefaultOverhead(overheadKey, r.Heap()))
	isGPU := r.engine.HasJVM && onGPU.MatchString(cause.text)
	isOverhead := outsideHeap.MatchString(cause.text)
	switch {
	case !r.engine.HasJVM:
		f.summarize("%s runs out of memory.", cause.place())
	case isGPU:
		f.summarize("%s runs out of GPU memory.", cause.place())
	case isOverhead:
		f.summarize("%s runs out of memory outside the heap, where the executor has %s of overhead.", cause.place(), units.Bytes(overhead))
	default:
		f.summarize("%s runs out of heap space; an executor has %s.", cause.place(), units.Bytes(r.Heap()))
	}
	f.addEvidence("%s", headline(cause.text))

	if len(cause.stages) > 0 {
		r.addSmallerTaskFix(f, cause.stages[0])
		r.addCollectingAggregateFix(f, cause.stages[0].Query())
	}
	switch {
	case isGPU:
		f.addFix("Run fewer tasks on each GPU at once, or give them smaller batches.")
	case isOverhead && r.OnCluster():
		f.addSetting("Raise the overhead, not the heap", overheadKey, megabytes(max(2*overhead, gib)))
	default:
		r.addMemoryFix(f)
	}
}

// addSmallerTaskFix looks for the partition behind the failure. A task that dies reports no metrics, so its input
// is what the shuffle holds less what the other tasks read.
func (r *run) addSmallerTaskFix(f *Finding, s *app.Stage) {
	reads := s.Tasks.Sorted(s.Tasks.ShuffleRead)
	unread := r.shuffleBytesFor(s)
	for _, bytes := range reads {
		unread -= bytes
	}
	finished := int64(len(reads))
	unfinished := int64(s.NumTasks) - finished
	isScan := len(s.Parents) == 0 && s.Query() != nil

	switch {
	case finished > 0 && unfinished > 0 && unread/unfinished > skewFactor*median(reads):
		var keys []string
		if exchanges := r.plans.In(s, plan.Exchange); len(exchanges) > 0 {
			keys = columnNames(exchanges[0].Keys())
		}
		f.addEvidence("The input is skewed: the %s that did not finish had %s to read, and the others a median of %s.",
			units.Of(unfinished, "task"), units.Bytes(unread), units.Bytes(median(reads)))
		f.addFix("Find the hot key, and split it or handle it separately: `%s`", hotKeyQuery("df", keys))
	case isScan && s.Sum[eventlog.InputBytes] > finished*minSplitToShrink:
		f.addSetting("Give each task less to read", splitSizeKey, megabytes(r.splitSize(s.Query())/taskShrinkFactor))
	default:
		f.addFix("Give each task less data: `repartition(%d)` before this step, which has %s.",
			taskShrinkFactor*max(1, s.NumTasks), units.Of(s.NumTasks, "task"))
	}
}

// shuffleBytesFor is the size of the shuffles that were written for a stage.
func (r *run) shuffleBytesFor(s *app.Stage) (bytes int64) {
	for _, id := range s.Parents {
		if attempts := r.Attempts(id); len(attempts) > 0 {
			bytes += attempts[0].Sum[eventlog.ShuffleWriteBytes]
		}
	}
	if bytes != 0 || s.Query() == nil || len(s.Parents) == 0 {
		return bytes
	}
	// Under adaptive execution, the parents are listed under new ids.
	for _, earlier := range r.stagesRun {
		if earlier.Query() == s.Query() && earlier.ID < s.ID && earlier.Attempt == 0 {
			bytes = max(bytes, earlier.Sum[eventlog.ShuffleWriteBytes])
		}
	}
	return bytes
}

func (r *run) addCollectingAggregateFix(f *Finding, q *app.Query) {
	for _, op := range r.plans.Ops {
		if op.Query != q || op.Kind != plan.Aggregate {
			continue
		}
		if function := collectingAggregate.FindString(op.Text); function != "" {
			f.pointAt(op)
			f.addFix("`%s` holds a whole group in memory and cannot spill: group by more columns, or use an aggregate that keeps less.",
				strings.TrimSuffix(function, "("))
			return
		}
	}
}
