package rest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/eventlog"
	"vonk/internal/insight/app"
	"vonk/internal/lists"
)

const push = "shuffleReadMetrics.shufflePushReadMetrics."

// metricNames has each metric's field in a stage and its path in a task.
var metricNames = [eventlog.NumMetrics]struct{ stage, task string }{
	eventlog.DeserializeTime:         {"executorDeserializeTime", "executorDeserializeTime"},
	eventlog.DeserializeCPUTime:      {"executorDeserializeCpuTime", "executorDeserializeCpuTime"},
	eventlog.RunTime:                 {"executorRunTime", "executorRunTime"},
	eventlog.CPUTime:                 {"executorCpuTime", "executorCpuTime"},
	eventlog.PeakExecutionMemory:     {"peakExecutionMemory", "peakExecutionMemory"},
	eventlog.ResultSize:              {"resultSize", "resultSize"},
	eventlog.GCTime:                  {"jvmGcTime", "jvmGcTime"},
	eventlog.ResultSerializationTime: {"resultSerializationTime", "resultSerializationTime"},
	eventlog.MemorySpilled:           {"memoryBytesSpilled", "memoryBytesSpilled"},
	eventlog.DiskSpilled:             {"diskBytesSpilled", "diskBytesSpilled"},
	eventlog.RemoteBlocks:            {"shuffleRemoteBlocksFetched", "shuffleReadMetrics.remoteBlocksFetched"},
	eventlog.LocalBlocks:             {"shuffleLocalBlocksFetched", "shuffleReadMetrics.localBlocksFetched"},
	eventlog.FetchWaitTime:           {"shuffleFetchWaitTime", "shuffleReadMetrics.fetchWaitTime"},
	eventlog.RemoteBytes:             {"shuffleRemoteBytesRead", "shuffleReadMetrics.remoteBytesRead"},
	eventlog.RemoteBytesToDisk:       {"shuffleRemoteBytesReadToDisk", "shuffleReadMetrics.remoteBytesReadToDisk"},
	eventlog.LocalBytes:              {"shuffleLocalBytesRead", "shuffleReadMetrics.localBytesRead"},
	eventlog.ShuffleReadRecords:      {"shuffleReadRecords", "shuffleReadMetrics.recordsRead"},
	eventlog.RemoteRequestsTime:      {"shuffleRemoteReqsDuration", "shuffleReadMetrics.remoteReqsDuration"},
	eventlog.CorruptMergedChunks:     {"shuffleCorruptMergedBlockChunks", push + "corruptMergedBlockChunks"},
	eventlog.MergedFallbacks:         {"shuffleMergedFetchFallbackCount", push + "mergedFetchFallbackCount"},
	eventlog.MergedRemoteBlocks:      {"shuffleMergedRemoteBlocksFetched", push + "remoteMergedBlocksFetched"},
	eventlog.MergedLocalBlocks:       {"shuffleMergedLocalBlocksFetched", push + "localMergedBlocksFetched"},
	eventlog.MergedRemoteChunks:      {"shuffleMergedRemoteChunksFetched", push + "remoteMergedChunksFetched"},
	eventlog.MergedLocalChunks:       {"shuffleMergedLocalChunksFetched", push + "localMergedChunksFetched"},
	eventlog.MergedRemoteBytes:       {"shuffleMergedRemoteBytesRead", push + "remoteMergedBytesRead"},
	eventlog.MergedLocalBytes:        {"shuffleMergedLocalBytesRead", push + "localMergedBytesRead"},
	eventlog.MergedRequestsTime:      {"shuffleMergedRemoteReqsDuration", push + "remoteMergedReqsDuration"},
	eventlog.ShuffleWriteBytes:       {"shuffleWriteBytes", "shuffleWriteMetrics.bytesWritten"},
	eventlog.ShuffleWriteTime:        {"shuffleWriteTime", "shuffleWriteMetrics.writeTime"},
	eventlog.ShuffleWriteRecords:     {"shuffleWriteRecords", "shuffleWriteMetrics.recordsWritten"},
	eventlog.InputBytes:              {"inputBytes", "inputMetrics.bytesRead"},
	eventlog.InputRecords:            {"inputRecords", "inputMetrics.recordsRead"},
	eventlog.OutputBytes:             {"outputBytes", "outputMetrics.bytesWritten"},
	eventlog.OutputRecords:           {"outputRecords", "outputMetrics.recordsWritten"},
}

// A summary has other names for some of a task's metrics.
var inSummary = strings.NewReplacer(
	"shufflePushReadMetrics", "shufflePushReadMetricsDist",
	"shuffleReadMetrics.recordsRead", "shuffleReadMetrics.readRecords",
	"shuffleWriteMetrics.bytesWritten", "shuffleWriteMetrics.writeBytes",
	"shuffleWriteMetrics.recordsWritten", "shuffleWriteMetrics.writeRecords",
)

// setPath sets the field at a dotted path, unless that is empty.
func setPath(o object, path string, value any) {
	if group, rest, nested := strings.Cut(path, "."); nested {
		if o[group] == nil {
			o[group] = object{}
		}
		setPath(o[group].(object), rest, value)
	} else if path != "" {
		o[path] = value
	}
}

var taskStatus = [...]string{app.TaskSucceeded: "SUCCESS", app.TaskFailed: "FAILED", app.TaskKilled: "KILLED"}

// task is the last that is known of one task. It becomes JSON only as it is written, since a stage may have millions.
type task struct {
	eventlog.TaskInfo
	request *request
	ended   *app.Tasks // nil while it runs
	row     int
	status  string
}

// tasks lists a stage's tasks of the statuses that a parameter asks for, by id.
func (r *request) tasks(s *app.Stage, filter string) []task {
	wanted := r.filter(filter, "RUNNING", "KILLED", "FAILED", "SUCCESS", "UNKNOWN")
	t := &s.Tasks
	tasks := []task{}
	for row := t.Len() - 1; row >= 0; row-- { // backwards, so that of a task's two ends the last is kept
		tasks = append(tasks, task{TaskInfo: endedTaskInfo(t, row), request: r, ended: t, row: row, status: taskStatus[t.Outcome(row)]})
	}
	for _, info := range s.Running {
		tasks = append(tasks, task{TaskInfo: info, request: r, status: "RUNNING"})
	}
	slices.SortStableFunc(tasks, func(x, y task) int { return cmp.Compare(x.ID, y.ID) })
	tasks = slices.CompactFunc(tasks, func(x, y task) bool { return x.ID == y.ID })
	return slices.DeleteFunc(tasks, func(t task) bool { return !wanted(t.status) })
}

func endedTaskInfo(t *app.Tasks, row int) eventlog.TaskInfo {
	return eventlog.TaskInfo{
		ID:          t.ID.At(row),
		Index:       int(t.Index.At(row)),
		Attempt:     int(t.Attempt.At(row)),
		Partition:   int(t.Partition.At(row)),
		Executor:    t.Executor(row).ID,
		Host:        t.Executor(row).Host,
		Locality:    t.Locality(row),
		Speculative: t.Speculative(row),
		Launch:      t.Launch.At(row),
	}
}

func (t task) MarshalJSON() ([]byte, error) {
	o := object{
		"taskId":             t.ID,
		"index":              t.Index,
		"attempt":            t.Attempt,
		"partitionId":        t.Partition,
		"launchTime":         date(t.Launch),
		"executorId":         t.Executor,
		"host":               t.Host,
		"status":             t.status,
		"taskLocality":       t.Locality,
		"speculative":        t.Speculative,
		"executorLogs":       dictionary(t.request.Executor(t.Executor).LogURLs),
		"accumulatorUpdates": []object{},
		"schedulerDelay":     0,
		"gettingResultTime":  0,
	}
	ended, row := t.ended, t.row
	if ended == nil {
		o["duration"] = t.request.Span(t.Launch, 0)
		return json.Marshal(o)
	}
	o["duration"] = ended.Millis(row)
	o["accumulatorUpdates"] = accumulables(ended.Accumulables[row])
	o["gettingResultTime"] = ended.GettingResult(row)
	if fetching := ended.GettingResult(row); fetching > 0 {
		o["resultFetchStart"] = date(ended.Finish.At(row) - fetching)
	}
	if reason := ended.Reasons[row]; reason != nil {
		o["errorMessage"] = errorText(reason)
	}
	metrics := object{}
	for m, names := range metricNames {
		setPath(metrics, names.task, ended.Metrics[m].At(row))
	}
	o["taskMetrics"] = metrics
	o["schedulerDelay"] = ended.SchedulerDelay(row)
	return json.Marshal(o)
}

func errorText(reason *eventlog.EndReason) string {
	switch reason.Kind {
	case "ExceptionFailure":
		return cmp.Or(reason.Trace, reason.Class+": "+reason.Message)
	case "ExecutorLostFailure":
		blame := "unrelated to the running tasks"
		if reason.CausedByApp {
			blame = "caused by one of the running tasks"
		}
		return fmt.Sprintf("ExecutorLostFailure (executor %s exited %s) Reason: %s", reason.Executor, blame, reason.Message)
	case "TaskKilled":
		return reason.Message
	case app.Resubmitted:
		return "Resubmitted (resubmitted due to lost executor)"
	}
	return strings.TrimSuffix(reason.Kind+": "+reason.Message, ": ")
}

func (r *request) tasksByID(s *app.Stage) map[int64]task {
	byID := map[int64]task{}
	for _, t := range r.tasks(s, "taskStatus") {
		byID[t.ID] = t
	}
	return byID
}

func (r *request) taskList() (any, error) {
	s, err := r.attempt()
	if err != nil {
		return nil, err
	}
	tasks := r.tasks(s, "status")
	runTime := func(t task) int64 {
		if t.ended == nil {
			return 0
		}
		return t.ended.Metric(t.row, eventlog.RunTime)
	}
	switch order := r.params.Get("sortBy"); strings.ToLower(order) {
	case "", "id":
	case "runtime", "increasing_runtime":
		slices.SortStableFunc(tasks, func(x, y task) int { return cmp.Compare(runTime(x), runTime(y)) })
	case "-runtime", "decreasing_runtime":
		slices.SortStableFunc(tasks, func(x, y task) int { return cmp.Compare(runTime(y), runTime(x)) })
	default:
		r.refuse("sortBy", order)
	}
	return window(r, tasks), nil
}

func (r *request) taskSummary() (any, error) {
	s, err := r.attempt()
	if err == nil && s.Succeeded == 0 {
		err = notFound("no tasks reported metrics for %d / %d yet", s.ID, s.Attempt)
	}
	if err != nil {
		return nil, err
	}
	return r.distributions(s), nil
}

func parseQuantiles(text string) (quantiles []float64, err error) {
	for field := range strings.SplitSeq(text, ",") {
		q, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if inRange := q >= 0 && q <= 1; err != nil || !inRange {
			return nil, strconv.ErrRange
		}
		quantiles = append(quantiles, q)
	}
	return quantiles, nil
}

func (r *request) distributions(s *app.Stage) object {
	defaults := []float64{0.05, 0.25, 0.5, 0.75, 0.95}
	if r.params.Has("withSummaries") {
		defaults = []float64{0, 0.25, 0.5, 0.75, 1}
	}
	t := &s.Tasks
	quantiles := param(r, "quantiles", defaults, parseQuantiles)
	o := object{"quantiles": quantiles}
	add := func(path string, value func(row int) int64) {
		sorted := t.Sorted(value)
		setPath(o, path, lists.Map(quantiles, func(q float64) int64 { return app.Quantile(sorted, q) }))
	}
	for m, names := range metricNames {
		if m != int(eventlog.LocalBytes) {
			add(inSummary.Replace(names.task), t.Metrics[m].At)
		}
	}
	add("duration", t.Millis)
	add("gettingResultTime", t.GettingResult)
	add("schedulerDelay", t.SchedulerDelay)
	add("shuffleReadMetrics.readBytes", t.ShuffleRead)
	add("shuffleReadMetrics.totalBlocksFetched", func(row int) int64 {
		return t.Metric(row, eventlog.LocalBlocks) + t.Metric(row, eventlog.RemoteBlocks)
	})
	return o
}
