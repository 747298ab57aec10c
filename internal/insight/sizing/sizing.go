// Package sizing says how large a driver and executors a run needs, from what it used.
package sizing

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/insight/simulate"
	"vonk/internal/insight/units"
)

const (
	mib = 1 << 20
	gib = 1 << 30
	// headroom is added to every measured peak, since peaks are sampled and inputs grow.
	headroom = 1.3
	// slowdown is how much longer the run may take in exchange for fewer executors.
	slowdown = 1.1
)

// Rules of thumb for a JVM, which the doctor shares.
const (
	// CoresPerExecutor is how many tasks share a heap well.
	CoresPerExecutor = 5
	// HighGCShare is the share of task time from which garbage collection shows a shortage of memory.
	HighGCShare = 0.18
	// healthyGCShare is the most that is no reason to change anything.
	healthyGCShare = 0.1
)

// Figure is one setting.
type Figure struct {
	Key string
	// Current and Value are the setting in the run and as recommended, in bytes for memory.
	Current, Value int64
	// Supported is false when the log lacks the measurement. Value is then the current one, or a lower bound.
	Supported bool
	Reason    string
}

// Format writes a value of the setting as Spark takes it.
func (f Figure) Format(value int64) string {
	switch {
	case !strings.Contains(f.Key, "memory"):
		return strconv.FormatInt(value, 10)
	case value%gib == 0:
		return fmt.Sprintf("%dg", value/gib)
	}
	return fmt.Sprintf("%dm", (value+mib-1)/mib)
}

// Size is the recommendation for one application.
type Size struct {
	DriverCores, DriverMemory, DriverOverhead                  Figure
	ExecutorCores, ExecutorMemory, ExecutorOverhead, Executors Figure
	// Busy is the share of the executors' core time that tasks used.
	Busy float64

	app *app.App
}

// Figures lists the settings in the order that they are shown.
func (s *Size) Figures() []Figure {
	return []Figure{s.DriverCores, s.DriverMemory, s.DriverOverhead, s.ExecutorCores, s.ExecutorMemory, s.ExecutorOverhead, s.Executors}
}

// usage is what a run had and used.
type usage struct {
	*app.App
	// peaks are the highest of any process that ran tasks.
	peaks                     eventlog.ExecutorMetrics
	totals                    app.Totals
	slots, executors, cores   int
	coreMillis                float64
	taskMemory, largestResult int64
	outOfHeap, outOfOverhead  bool
}

func measure(a *app.App) *usage {
	u := &usage{App: a}
	for _, c := range a.Capacities() {
		u.slots = max(u.slots, c.Slots)
		u.executors = max(u.executors, c.Executors)
	}
	for _, e := range a.Executors {
		if e.ID == app.Driver && !a.Local() {
			continue
		}
		u.peaks.Raise(&e.Peaks)
		u.cores = max(u.cores, e.Cores)
		u.coreMillis += float64(a.Slots(e)) * float64(a.Span(e.Added, e.Removed))
		u.totals.TaskMillis += e.TaskMillis
		for m, value := range e.Sum {
			u.totals.Sum[m] += value
		}
		u.outOfHeap = u.outOfHeap || strings.Contains(e.RemovedReason, "code 52")
		containerKilled := strings.Contains(e.RemovedReason, "OOMKilled") || strings.Contains(e.RemovedReason, "memory limits")
		u.outOfOverhead = u.outOfOverhead || containerKilled
	}
	for _, s := range a.Stages {
		u.taskMemory = max(u.taskMemory, app.Quantile(s.Tasks.Sorted(s.Tasks.Of(eventlog.PeakExecutionMemory)), 1))
		if s.IsResult {
			u.largestResult = max(u.largestResult, s.Sum[eventlog.ResultSize])
		}
		for _, reason := range s.Tasks.Reasons {
			u.outOfHeap = u.outOfHeap || (reason.Class == "java.lang.OutOfMemoryError" && strings.Contains(reason.Message, "heap"))
		}
	}
	return u
}

// Recommend sizes an application. For a run in local mode, it sizes a cluster that would do the same work.
func Recommend(a *app.App, replay *simulate.Replay) *Size {
	u := measure(a)
	s := &Size{app: a, Busy: min(1, units.Ratio(u.totals.TaskMillis, u.coreMillis)), ExecutorCores: u.executorCores()}
	s.Executors = u.executorCount(replay, s.ExecutorCores.Value)
	s.ExecutorMemory = u.executorMemory(s.ExecutorCores.Value)
	s.ExecutorOverhead = u.overhead("spark.executor.memoryOverhead", &u.peaks, s.ExecutorMemory)
	if u.outOfOverhead {
		o := &s.ExecutorOverhead
		o.Value = max(o.Value, roundUp(float64(2*o.Current)))
		o.Supported = true
		o.Reason = "A container was killed for exceeding its memory, so this is twice what it had."
	}
	var driver eventlog.ExecutorMetrics
	if e := a.Executor(app.Driver); e != nil && !a.Local() {
		driver = e.Peaks
	}
	s.DriverMemory = u.driverMemory(&driver)
	s.DriverOverhead = u.overhead("spark.driver.memoryOverhead", &driver, s.DriverMemory)
	cores := int64(a.Number(nil, "spark.driver.cores", 1))
	s.DriverCores = Figure{Key: "spark.driver.cores", Current: cores, Value: cores, Reason: "No log records the driver's CPU use."}
	return s
}

// roundUp rounds memory up to a figure that people would write.
func roundUp(bytes float64) int64 {
	step := float64(gib)
	if bytes < 2*gib {
		step = 256 * mib
	}
	return int64(math.Ceil(bytes/step) * step)
}

func (u *usage) gcShare() float64 {
	return units.Ratio(u.totals.Sum[eventlog.GCTime], u.totals.Sum[eventlog.RunTime])
}

func (u *usage) executorCores() Figure {
	f := Figure{Key: "spark.executor.cores", Current: int64(u.cores), Value: int64(u.cores), Supported: u.cores > 0 && u.TaskEnds > 0}
	switch {
	case !f.Supported:
		f.Current = int64(u.Number(nil, f.Key, 1))
		f.Value = f.Current
		f.Reason = "The log has no executor that ran a task."
	case u.cores > CoresPerExecutor && (u.Local() || u.gcShare() > healthyGCShare):
		f.Value = CoresPerExecutor
		f.Reason = fmt.Sprintf("About five tasks share a heap well; the run had %d.", u.cores)
	case !u.Engine().HasJVM:
		f.Reason = "It keeps the cores that the run had."
	default:
		f.Reason = fmt.Sprintf("With %s per executor, GC took %s of task time.", units.Of(u.cores, "core"), units.Percent(u.gcShare(), 1))
	}
	return f
}

// executorCount is the fewest executors with which the replay is hardly slower.
func (u *usage) executorCount(replay *simulate.Replay, cores int64) Figure {
	f := Figure{Key: "spark.executor.instances", Current: int64(u.executors), Supported: u.slots > 0 && u.TaskEnds > 0}
	if u.Enabled(nil, "spark.dynamicAllocation.enabled", false) {
		f.Key = "spark.dynamicAllocation.maxExecutors"
	}
	if !f.Supported {
		f.Current = int64(u.Number(nil, f.Key, 2))
		f.Value = f.Current
		f.Reason = "The log has no executor that ran a task."
		return f
	}
	slots := max(1, cores/max(1, int64(u.Number(nil, "spark.task.cpus", 1))))
	millisWith := func(count int64) float64 { return replay.WithCores(float64(count*slots) / float64(u.slots)) }
	// The allowance is a share of the time that cores can change, so that a long idle driver does not hide a slowdown.
	idle := float64(simulate.FindIdle(u.App).Within(u.Start, u.Last))
	limit := idle + (float64(u.Millis())-idle)*slowdown
	low, high := int64(1), (int64(u.slots)+slots-1)/slots
	for low < high {
		if middle := (low + high) / 2; millisWith(middle) <= limit {
			high = middle
		} else {
			low = middle + 1
		}
	}
	f.Value = low
	f.Reason = fmt.Sprintf("Replayed on %s the run takes %s, and on %d it takes %s; it took %s on %d.",
		units.Of(low, "executor"), units.Millis(millisWith(low)), 2*low, units.Millis(millisWith(2*low)),
		units.Millis(u.Millis()), u.executors)
	return f
}

func (u *usage) executorMemory(cores int64) Figure {
	f := Figure{Key: "spark.executor.memory", Current: u.Heap(), Supported: true}
	coreShare := float64(cores) / float64(max(1, u.cores))
	// Spark gives execution and storage a fraction of what is left of the heap after a reserve.
	const reserve, defaultFraction, minFraction = 300 * mib, 0.6, 0.1
	fraction := max(minFraction, u.Number(nil, "spark.memory.fraction", defaultFraction))
	managed := max(u.peaks[eventlog.OnHeapUnifiedMemory], u.taskMemory*int64(u.cores))
	needed := max(gib, float64(managed)*coreShare*headroom/fraction+reserve)
	heap := u.peaks[eventlog.JVMHeapMemory]
	switch spilled := u.totals.Sum[eventlog.DiskSpilled]; {
	case !u.Engine().HasJVM:
		f.Current = gib
		f.Value = roundUp(needed)
		f.Supported = false
		f.Reason = "The run had no JVM, where rows take more memory. This lower bound comes from its tasks' peak memory."
	case u.outOfHeap:
		f.Value = roundUp(2 * float64(f.Current))
		f.Reason = "An executor ran out of heap space, so this is twice what it had. See `vonk doctor` first: skew is the usual cause."
	case u.gcShare() > HighGCShare:
		f.Value = roundUp(2 * float64(f.Current) * coreShare)
		f.Reason = fmt.Sprintf("GC took %s of task time, so each task gets twice the heap.", units.Percent(u.gcShare(), 1))
	case spilled > 0:
		f.Value = roundUp(float64(f.Current) * coreShare)
		f.Reason = fmt.Sprintf("Tasks spilled %s, so each keeps the memory that it had. "+
			"More partitions are a cheaper fix than more memory.", units.Bytes(spilled))
	case heap == 0:
		f.Value = roundUp(float64(f.Current) * coreShare)
		f.Supported = false
		f.Reason = "The log has no heap peaks. From Spark 3.0, set `spark.executor.metrics.pollingInterval=1s`."
	default:
		// The heap's peak includes garbage, so it bounds the need from above. But it is only sampled, so one step
		// goes down to a quarter at most.
		had := float64(f.Current) * coreShare
		f.Value = roundUp(min(max(needed, float64(heap)*coreShare*headroom, had/4), max(had, gib)))
		f.Reason = fmt.Sprintf("The heap peaked at %s of %s, and execution and storage at %s.",
			units.Bytes(heap), units.Bytes(f.Current), units.Bytes(managed))
	}
	return f
}

func (u *usage) driverMemory(peaks *eventlog.ExecutorMetrics) Figure {
	f := Figure{Key: "spark.driver.memory", Current: u.DriverHeap()}
	const expansion = 4 // results arrive compressed
	floor := max(gib, float64(u.largestResult)*expansion)
	if heap := peaks[eventlog.JVMHeapMemory]; heap > 0 {
		f.Value = roundUp(max(floor, min(float64(heap)*headroom, float64(f.Current))))
		f.Supported = true
		f.Reason = fmt.Sprintf("The driver's heap peaked at %s of %s.", units.Bytes(heap), units.Bytes(f.Current))
		return f
	}
	f.Value = roundUp(floor)
	if !u.Local() {
		f.Value = max(f.Value, f.Current)
	}
	f.Reason = fmt.Sprintf("The log has no peak for the driver alone; its largest result was %s. "+
		"On a cluster, set `spark.eventLog.logStageExecutorMetrics=true`.", units.Bytes(u.largestResult))
	return f
}

func (u *usage) overhead(key string, peaks *eventlog.ExecutorMetrics, heap Figure) Figure {
	standard := func(heap int64) int64 { return u.DefaultOverhead(key, heap) }
	f := Figure{Key: key, Current: u.Size(nil, key, mib, standard(heap.Current))}
	if peaks[eventlog.ProcessTreeJVMRSSMemory] == 0 {
		f.Value = max(u.Size(nil, key, mib, 0), standard(heap.Value))
		f.Reason = "The log has no process memory. From Spark 3.0, set `spark.executor.processTreeMetrics.enabled=true`."
		return f
	}
	offHeap := peaks[eventlog.JVMOffHeapMemory] + peaks[eventlog.DirectPoolMemory]
	native := max(peaks[eventlog.ProcessTreeJVMRSSMemory]-heap.Current, offHeap)
	children := peaks[eventlog.ProcessTreePythonRSSMemory] + peaks[eventlog.ProcessTreeOtherRSSMemory]
	f.Value = max(standard(heap.Value), roundUp(float64(native+children)*headroom))
	f.Supported = true
	f.Reason = fmt.Sprintf("The JVM used %s outside its heap, and Python and other processes %s.",
		units.Bytes(native), units.Bytes(children))
	return f
}
