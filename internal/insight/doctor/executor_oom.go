package doctor

import (
	"regexp"
	"slices"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/plan"
	"vonk/internal/insight/units"
)

var executorOOM = &Rule{
	ID: "executor-oom",
	Sign: "A task or an executor runs out of memory. The finding says which kind: the JVM's heap, or the container's overhead, " +
		"where Python workers and native code live. The fetch failures and lost executors that follow are symptoms.",
	Remedy:   "Cure the skew or the large partition behind it. Add memory, of the right kind, last.",
	check:    checkInput,
	explains: []string{"gc-pressure", "skew-join", "skew-aggregate", "too-few-partitions", "straggler", "executor-lost", "driver-idle"},
	find:     reportFailures("executor-oom", describeExecutorOOM),
}

var (
	outsideHeap = regexp.MustCompile(containerKill + `|\bMemoryError|[Dd]irect (buffer )?memory`)
	onGPU       = regexp.MustCompile(`GPU|RMM|rmm|cudf|cudaError`)
	gathers     = regexp.MustCompile(`collect_list|collect_set|percentile\(|median\(`)
)

func describeExecutorOOM(r *run, cause *failure, f *Finding) {
	const overheadKey = "spark.executor.memoryOverhead"
	overhead := r.Size(nil, overheadKey, mib, r.DefaultOverhead(overheadKey, r.Heap()))
	gpu := onGPU.MatchString(cause.text)
	container := outsideHeap.MatchString(cause.text)
	switch {
	case r.vonk:
		f.say("%s runs out of memory.", cause.where())
	case gpu:
		f.say("%s runs out of GPU memory.", cause.where())
	case container:
		f.say("%s runs out of memory outside the heap, where the executor has %s of overhead.", cause.where(), units.Bytes(overhead))
	default:
		f.say("%s runs out of heap, of which an executor has %s.", cause.where(), units.Bytes(r.Heap()))
	}
	f.note("%s", headline(cause.text))
	if len(cause.stages) > 0 {
		r.tooMuchForOneTask(f, cause.stages[0])
	}
	switch {
	case gpu && !r.vonk:
		f.fix("Run fewer tasks on each GPU at once, or give them smaller batches.")
	case container && !r.vonk && !r.Local():
		f.set("Raise the overhead, not the heap", overheadKey, megabytes(max(2*overhead, 1<<30)))
	default:
		r.moreMemory(f)
	}
}

// tooMuchForOneTask looks for the partition behind the failure. A task that dies reports no metrics, so its input
// is what the shuffle holds less what the other tasks read.
func (r *run) tooMuchForOneTask(f *Finding, s *app.Stage) {
	var written, read int64
	var done int
	for _, id := range s.Parents {
		if attempts := r.Attempts(id); len(attempts) > 0 {
			written += attempts[0].Sum[eventlog.ShuffleWriteBytes]
		}
	}
	if written == 0 && s.Query() != nil { // under adaptive execution the parents are listed under new ids
		for _, earlier := range r.ran {
			if earlier.Query() == s.Query() && earlier.ID < s.ID && earlier.Attempt == 0 && len(s.Parents) > 0 {
				written = max(written, earlier.Sum[eventlog.ShuffleWriteBytes])
			}
		}
	}
	reads := s.Tasks.Sorted(s.Tasks.ShuffleRead)
	for _, bytes := range reads {
		read, done = read+bytes, done+1
	}
	keys := "key"
	if exchanges := r.plans.In(s, plan.Exchange); len(exchanges) > 0 {
		keys = arguments(columnNames(exchanges[0].Keys()))
	}
	if left := int64(s.NumTasks - done); done > 0 && left > 0 && (written-read)/left > 3*median(reads) {
		f.note("The input is skewed: the %s that did not finish had %s to read, and the others a median of %s.", units.Of(left, "task"), units.Bytes(written-read), units.Bytes(median(reads)))
		f.fix("Find the hot key, and split it or treat it apart: `df.groupBy(%s).count().orderBy(F.desc(\"count\")).show(5)`", keys)
	} else if len(s.Parents) == 0 && s.Query() != nil && s.Sum[eventlog.InputBytes] > int64(done)*8*mib { // no shuffle comes before a scan
		f.set("Give each task less to read", maxPartitionBytes, megabytes(r.Size(s.Query(), maxPartitionBytes, 1, 128*mib)/4))
	} else {
		f.fix("Give each task less: `repartition(%d)` before this step, which has %s.", 4*max(1, s.NumTasks), units.Of(s.NumTasks, "task"))
	}
	if q := s.Query(); q != nil {
		at := slices.IndexFunc(r.plans.Ops, func(op *plan.Op) bool {
			return op.Query == q && op.Kind == plan.Aggregate && gathers.MatchString(op.Text)
		})
		if at >= 0 {
			f.at(r.plans.Ops[at])
			f.fix("`%s` holds a whole group in memory and cannot spill: group by more columns, or use an aggregate that keeps less.",
				strings.TrimSuffix(gathers.FindString(r.plans.Ops[at].Text), "("))
		}
	}
}
