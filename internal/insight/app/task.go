package app

import (
	"cmp"
	"maps"
	"slices"

	"vonk/internal/eventlog"
)

// Outcome is how a task ended, as Spark's UI counts it.
type Outcome uint8

// The outcomes.
const (
	TaskSucceeded Outcome = iota
	TaskFailed
	TaskKilled
)

// Totals sums a set of tasks, failed and killed ones included.
type Totals struct {
	Succeeded, Failed, Killed int
	// TaskMillis sums the tasks' times from launch to finish.
	TaskMillis int64
	Sum        eventlog.TaskMetrics
}

// ShuffleRead is the number of bytes fetched, from this host and from others.
func (t *Totals) ShuffleRead() int64 { return t.Sum[eventlog.LocalBytes] + t.Sum[eventlog.RemoteBytes] }

func (t *Totals) add(e *eventlog.TaskEnd, outcome Outcome) {
	switch outcome {
	case TaskSucceeded:
		t.Succeeded++
	case TaskFailed:
		t.Failed++
	case TaskKilled:
		t.Killed++
	}
	if e.Reason.Kind == Resubmitted {
		return
	}
	t.TaskMillis += max(0, e.Finish-e.Launch)
	for m := range e.Metrics {
		t.Sum[m] += e.Metrics[m]
	}
}

// Resubmitted is the kind of a second end for a task that had succeeded, but whose output was lost.
const Resubmitted = "Resubmitted"

var localities = []string{"ANY", "PROCESS_LOCAL", "NODE_LOCAL", "NO_PREF", "RACK_LOCAL"}

// Tasks holds the ended tasks of a stage attempt, a row each, in the order that they ended.
type Tasks struct {
	ID, Index, Attempt, Partition Column
	Launch, Finish                Column
	Metrics                       [eventlog.NumMetrics]Column
	// Reasons has, by row, why each task ended that did not succeed.
	Reasons map[int]*eventlog.EndReason
	// Accumulables has, by row, the updates to the user's own accumulators.
	Accumulables map[int][]eventlog.Accumulable

	app                                  *App
	executor, locality, gettingResult    Column
	outcome, speculative, withoutMetrics Column
}

// Len is the number of rows.
func (t *Tasks) Len() int { return t.ID.Len() }

// Metric returns one of a task's metrics.
func (t *Tasks) Metric(row int, m eventlog.Metric) int64 { return t.Metrics[m].At(row) }

// HasMetrics is false for a task that reported nothing, as on a lost executor. Its metrics read as 0.
func (t *Tasks) HasMetrics(row int) bool { return t.withoutMetrics.At(row) == 0 }

// Outcome says how a task ended.
func (t *Tasks) Outcome(row int) Outcome { return Outcome(t.outcome.At(row)) }

// IsResubmission reports whether a row is only the second end of a task, so that its time is counted elsewhere.
func (t *Tasks) IsResubmission(row int) bool {
	reason := t.Reasons[row]
	return reason != nil && reason.Kind == Resubmitted
}

// Executor is where a task ran.
func (t *Tasks) Executor(row int) *Executor { return t.app.Executors[t.executor.At(row)] }

// Locality is how near a task ran to its data, in Spark's term.
func (t *Tasks) Locality(row int) string { return localities[t.locality.At(row)] }

// Speculative reports whether a task was a second copy of a slow one.
func (t *Tasks) Speculative(row int) bool { return t.speculative.At(row) != 0 }

// Millis is a task's time from launch to finish.
func (t *Tasks) Millis(row int) int64 { return max(0, t.Finish.At(row)-t.Launch.At(row)) }

// GettingResult is how long the driver took to fetch a task's result.
func (t *Tasks) GettingResult(row int) int64 { return t.gettingResult.At(row) }

// SchedulerDelay is the part of a task's time that nothing else accounts for.
func (t *Tasks) SchedulerDelay(row int) int64 {
	return max(0, t.Millis(row)-t.Metric(row, eventlog.RunTime)-t.Metric(row, eventlog.DeserializeTime)-
		t.Metric(row, eventlog.ResultSerializationTime)-t.GettingResult(row))
}

// ShuffleRead is the number of bytes that a task fetched.
func (t *Tasks) ShuffleRead(row int) int64 {
	return t.Metric(row, eventlog.LocalBytes) + t.Metric(row, eventlog.RemoteBytes)
}

// Of returns a metric as a function of the row, for Sorted.
func (t *Tasks) Of(m eventlog.Metric) func(row int) int64 { return t.Metrics[m].At }

// Sorted returns a value of each successful task in rising order, for Quantile.
func (t *Tasks) Sorted(value func(row int) int64) []int64 {
	values := make([]int64, 0, t.Len())
	for row := range t.Len() {
		if t.Outcome(row) == TaskSucceeded {
			values = append(values, value(row))
		}
	}
	slices.Sort(values)
	return values
}

func oneIf(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

func (t *Tasks) add(e *eventlog.TaskEnd, outcome Outcome, executor *Executor) {
	row := t.Len()
	t.ID.add(e.ID)
	t.Index.add(int64(e.Index))
	t.Attempt.add(int64(e.Attempt))
	t.Partition.add(int64(e.Partition))
	t.Launch.add(e.Launch)
	t.Finish.add(e.Finish)
	t.executor.add(int64(executor.index))
	t.locality.add(int64(max(0, slices.Index(localities, e.Locality))))
	t.gettingResult.add(oneIf(e.GettingResult > 0) * max(0, e.Finish-e.GettingResult))
	t.outcome.add(int64(outcome))
	t.speculative.add(oneIf(e.Speculative))
	t.withoutMetrics.add(oneIf(!e.HasMetrics))
	for m := range e.Metrics {
		t.Metrics[m].add(e.Metrics[m])
	}
	if outcome != TaskSucceeded {
		if t.Reasons == nil {
			t.Reasons = map[int]*eventlog.EndReason{}
		}
		reason := e.Reason
		t.Reasons[row] = &reason
	}
	if len(e.Accumulables) > 0 {
		if t.Accumulables == nil {
			t.Accumulables = map[int][]eventlog.Accumulable{}
		}
		t.Accumulables[row] = e.Accumulables
	}
}

// placeTask returns the stage and the executor of a task, whether or not the log announced them.
func (a *App) placeTask(info *eventlog.TaskInfo) (*Stage, *Executor) {
	s := a.stage(info.Stage, info.StageAttempt)
	if s.Status == Pending || s.Status == Skipped {
		s.begin()
		s.Unannounced = true
	}
	if a.observe(info.Launch) > 0 && (s.FirstLaunch == 0 || info.Launch < s.FirstLaunch) {
		s.FirstLaunch = info.Launch
	}
	executor := a.executor(info.Executor)
	if executor.Host == "" {
		executor.Host = info.Host
	}
	return s, executor
}

func (a *App) startTask(e *eventlog.TaskStart) {
	s, executor := a.placeTask(&e.TaskInfo)
	if s.Running == nil {
		s.Running = map[int64]eventlog.TaskInfo{}
	}
	s.Running[e.ID] = e.TaskInfo
	executor.Started++
	executor.Running++
}

func (a *App) endTask(e *eventlog.TaskEnd) {
	s, executor := a.placeTask(&e.TaskInfo)
	a.TaskEnds++
	s.LastFinish = max(s.LastFinish, a.observe(e.Finish))
	s.IsResult = e.Type == "ResultTask"
	if _, ok := s.Running[e.ID]; ok {
		executor.Running--
		delete(s.Running, e.ID)
		if len(s.Running) == 0 && s.Done+1 >= s.NumTasks {
			s.Running = nil // an emptied map keeps its memory
		}
	}

	outcome := TaskFailed
	switch e.Reason.Kind {
	case "Success":
		outcome = TaskSucceeded
	case "TaskKilled", "TaskCommitDenied":
		outcome = TaskKilled
	}
	s.Tasks.add(e, outcome, executor)
	s.add(e, outcome)
	executor.add(e, outcome)
	s.notePeaks(executor, &e.Peaks)
	if outcome == TaskSucceeded && s.firstSuccess(e) {
		for _, update := range e.SQL {
			a.accumulator(update.ID).addTask(s, e.ID, update.Value)
		}
	}
}

// firstSuccess reports whether the task's partition is computed for the first time, so that rows are counted once.
func (s *Stage) firstSuccess(e *eventlog.TaskEnd) bool {
	if s.indexes == nil {
		s.indexes = indexSet{}
	}
	if !s.indexes.add(e.Index) {
		return false
	}
	s.Done++
	return e.Partition < 0 || s.partitions.add(e.Partition)
}

func (s *Stage) notePeaks(executor *Executor, peaks *eventlog.ExecutorMetrics) {
	if *peaks == (eventlog.ExecutorMetrics{}) {
		return
	}
	if s.ExecutorPeaks == nil {
		s.ExecutorPeaks = map[string]*eventlog.ExecutorMetrics{}
	}
	if s.ExecutorPeaks[executor.ID] == nil {
		s.ExecutorPeaks[executor.ID] = &eventlog.ExecutorMetrics{}
	}
	s.ExecutorPeaks[executor.ID].Raise(peaks)
	s.Peaks.Raise(peaks)
	executor.Peaks.Raise(peaks)
}

// TotalsByExecutor sums the stage's tasks by where they ran.
func (s *Stage) TotalsByExecutor() map[*Executor]*Totals {
	t := &s.Tasks
	totals := map[*Executor]*Totals{}
	for row := range t.Len() {
		end := eventlog.TaskEnd{TaskInfo: eventlog.TaskInfo{Launch: t.Launch.At(row), Finish: t.Finish.At(row)}}
		for m := range end.Metrics {
			end.Metrics[m] = t.Metrics[m].At(row)
		}
		if reason := t.Reasons[row]; reason != nil {
			end.Reason = *reason
		}
		if totals[t.Executor(row)] == nil {
			totals[t.Executor(row)] = &Totals{}
		}
		totals[t.Executor(row)].add(&end, t.Outcome(row))
	}
	return totals
}

// RunningTasks lists the tasks that have not ended, in the order of their launch.
func (s *Stage) RunningTasks() []eventlog.TaskInfo {
	return slices.SortedFunc(maps.Values(s.Running), func(x, y eventlog.TaskInfo) int { return cmp.Compare(x.ID, y.ID) })
}
