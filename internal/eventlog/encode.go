package eventlog

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-faster/jx"

	"vonk/internal/lists"
)

// object is a JSON object in a fixed order, as alternating keys and values. Spark picks out some events by
// how their line begins.
type object []any

// Append adds an event's line to dst, with every field that Spark's own reader requires.
func Append(dst []byte, event Event) []byte {
	w := jx.Writer{Buf: dst}
	encode(&w, objectOf(event))
	return append(w.Buf, '\n')
}

func encode(w *jx.Writer, value any) {
	switch value := value.(type) {
	case object:
		w.ObjStart()
		for i := 0; i < len(value); i += 2 {
			if i > 0 {
				w.Comma()
			}
			encode(w, value[i])
			w.RawStr(":")
			encode(w, value[i+1])
		}
		w.ObjEnd()
	case []any:
		w.ArrStart()
		for i, element := range value {
			if i > 0 {
				w.Comma()
			}
			encode(w, element)
		}
		w.ArrEnd()
	case map[string]string:
		sorted := object{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			sorted = append(sorted, key, value[key])
		}
		encode(w, sorted)
	case string:
		w.StrEscape(value) // which also replaces what is not UTF-8
	case int64:
		w.Int64(value)
	case int:
		w.Int(value)
	default:
		text, _ := json.Marshal(value) // Only booleans, finite numbers and plain structs come here.
		w.Raw(text)
	}
}

func array[T, U any](items []T, f func(T) U) []any {
	return lists.Map(items, func(item T) any { return f(item) })
}

func intArray(numbers []int) []any { return lists.Map(numbers, func(n int) any { return n }) }

func objectOf(event Event) object {
	const core = "SparkListener"
	switch e := event.(type) {
	case *LogStart:
		return object{"Event", core + "LogStart", "Spark Version", e.SparkVersion}
	case *ApplicationStart:
		return object{"Event", core + "ApplicationStart", "App Name", e.Name, "App ID", e.ID, "Timestamp", e.Time, "User", e.User}
	case *ApplicationEnd:
		return object{"Event", core + "ApplicationEnd", "Timestamp", e.Time, "ExitCode", e.ExitCode}
	case *Environment:
		return object{
			"Event", core + "EnvironmentUpdate",
			"JVM Information", e.JVM,
			"Spark Properties", e.Spark,
			"Hadoop Properties", e.Hadoop,
			"System Properties", e.System,
			"Metrics Properties", e.Metrics,
			"Classpath Entries", e.Classpath,
		}
	case *ExecutorAdded:
		return object{
			"Event", core + "ExecutorAdded",
			"Timestamp", e.Time,
			"Executor ID", e.ID,
			"Executor Info", object{
				"Host", e.Host,
				"Total Cores", e.Cores,
				"Log Urls", e.LogURLs,
				"Attributes", e.Attributes,
				"Resources", object{},
				"Resource Profile Id", e.Profile,
			},
		}
	case *BlockManagerAdded:
		return object{
			"Event", core + "BlockManagerAdded",
			"Block Manager ID", blockManager(e.Executor),
			"Maximum Memory", e.MaxMemory,
			"Timestamp", e.Time,
			"Maximum Onheap Memory", e.MaxOnHeap,
			"Maximum Offheap Memory", e.MaxOffHeap,
		}
	case *BlockUpdated:
		return object{
			"Event", core + "BlockUpdated",
			"Block Updated Info", object{
				"Block Manager ID", blockManager(e.Executor),
				"Block ID", e.Block,
				"Storage Level", e.Level.object(),
				"Memory Size", e.MemorySize,
				"Disk Size", e.DiskSize,
			},
		}
	case *Unpersist:
		return object{"Event", core + "UnpersistRDD", "RDD ID", e.RDD}
	case *JobStart:
		return object{
			"Event", core + "JobStart",
			"Job ID", e.ID,
			"Submission Time", e.Time,
			"Stage Infos", array(e.Stages, StageInfo.object),
			"Stage IDs", intArray(e.StageIDs),
			"Properties", e.Properties,
		}
	case *JobEnd:
		result := object{"Result", "JobSucceeded"}
		if e.Failed {
			result = object{"Result", "JobFailed", "Exception", object{"Message", e.Error, "Stack Trace", []any{}}}
		}
		return object{"Event", core + "JobEnd", "Job ID", e.ID, "Completion Time", e.Time, "Job Result", result}
	case *StageSubmitted:
		return object{"Event", core + "StageSubmitted", "Stage Info", e.object(), "Properties", object{}}
	case *StageCompleted:
		return object{"Event", core + "StageCompleted", "Stage Info", e.object()}
	case *TaskStart:
		return object{
			"Event", core + "TaskStart",
			"Stage ID", e.Stage,
			"Stage Attempt ID", e.StageAttempt,
			"Task Info", e.object("", nil),
		}
	case *TaskEnd:
		return object{
			"Event", core + "TaskEnd",
			"Stage ID", e.Stage,
			"Stage Attempt ID", e.StageAttempt,
			"Task Type", e.Type,
			"Task End Reason", e.Reason.object(),
			"Task Info", e.object(e.Reason.Kind, e.SQL),
			"Task Executor Metrics", e.Peaks.object(),
			"Task Metrics", e.Metrics.object(),
		}
	case *SQLStart:
		return object{
			"Event", sqlEvents + "SQLExecutionStart",
			"executionId", e.ID,
			"rootExecutionId", e.Root,
			"description", e.Description,
			"details", e.Details,
			"physicalPlanDescription", e.PlanText,
			"sparkPlanInfo", e.Plan.object(),
			"time", e.Time,
			"modifiedConfigs", e.Conf,
			"jobTags", []any{},
		}
	case *SQLUpdate:
		return object{
			"Event", sqlEvents + "SQLAdaptiveExecutionUpdate",
			"executionId", e.ID,
			"physicalPlanDescription", e.PlanText,
			"sparkPlanInfo", e.Plan.object(),
		}
	case *SQLEnd:
		return object{"Event", sqlEvents + "SQLExecutionEnd", "executionId", e.ID, "time", e.Time, "errorMessage", e.Error}
	case *DriverUpdates:
		return object{
			"Event", sqlEvents + "DriverAccumUpdates",
			"executionId", e.Execution,
			"accumUpdates", array(e.Updates, func(u Update) []any { return []any{u.ID, u.Value} }),
		}
	case *ScriptFailure:
		return object{"Event", "vonk.ScriptFailure", "exitCode", e.ExitCode, "error", e.Error}
	case *EventsLost:
		return object{"Event", "vonk.EventsLost", "count", e.Count}
	case *HeavyKeys:
		return object{
			"Event", "vonk.HeavyKeys",
			"executionId", e.Execution,
			"stageId", e.Stage,
			"columns", e.Columns,
			"source", e.Source,
			"rows", e.Rows,
			"keys", e.Keys,
		}
	}
	panic(fmt.Sprintf("no engine writes the event %T", event))
}

func blockManager(executor string) object {
	return object{"Executor ID", executor, "Host", "localhost", "Port", 1} // Spark refuses a port of 0.
}

func (l StorageLevel) object() object {
	return object{
		"Use Disk", l.Disk,
		"Use Memory", l.Memory,
		"Use Off Heap", l.OffHeap,
		"Deserialized", l.Deserialized,
		"Replication", max(l.Replication, 1),
	}
}

func (r RDDInfo) object() object {
	o := object{
		"RDD ID", r.ID,
		"Name", r.Name,
		"Callsite", r.CallSite,
		"Parent IDs", intArray(r.Parents),
		"Storage Level", r.Level.object(),
		"Barrier", false,
		"DeterministicLevel", "DETERMINATE",
		"Number of Partitions", r.Partitions,
		"Number of Cached Partitions", 0,
		"Memory Size", 0,
		"Disk Size", 0,
	}
	if r.Scope != "" {
		o = append(o, "Scope", r.Scope)
	}
	return o
}

func (s StageInfo) object() object {
	o := object{
		"Stage ID", s.ID,
		"Stage Attempt ID", s.Attempt,
		"Stage Name", s.Name,
		"Number of Tasks", s.NumTasks,
		"RDD Info", array(s.RDDs, RDDInfo.object),
		"Parent IDs", intArray(s.Parents),
		"Details", s.Details,
		"Submission Time", s.Submitted,
		"Accumulables", []any{},
		"Resource Profile Id", s.Profile,
	}
	if s.Completed > 0 {
		o = append(o, "Completion Time", s.Completed)
	}
	if s.Failure != "" {
		o = append(o, "Failure Reason", s.Failure)
	}
	return o
}

func (t TaskInfo) object(end string, updates []Update) object {
	accumulables := array(updates, func(u Update) object {
		value := strconv.FormatInt(u.Value, 10)
		return object{"ID", u.ID, "Update", value, "Value", value, "Internal", true, "Count Failed Values", true, "Metadata", "sql"}
	})
	return object{
		"Task ID", t.ID,
		"Index", t.Index,
		"Attempt", t.Attempt,
		"Partition ID", t.Partition,
		"Launch Time", t.Launch,
		"Executor ID", t.Executor,
		"Host", t.Host,
		"Locality", t.Locality,
		"Speculative", t.Speculative,
		"Getting Result Time", t.GettingResult,
		"Finish Time", t.Finish,
		"Failed", end == "ExceptionFailure",
		"Killed", end == "TaskKilled",
		"Accumulables", accumulables,
	}
}

func (r EndReason) object() object {
	switch r.Kind {
	case "ExceptionFailure":
		return object{
			"Reason", r.Kind,
			"Class Name", r.Class,
			"Description", r.Message,
			"Stack Trace", []any{},
			"Full Stack Trace", r.Trace,
			"Accumulator Updates", []any{},
		}
	case "TaskKilled":
		return object{"Reason", r.Kind, "Kill Reason", r.Message, "Accumulator Updates", []any{}}
	}
	return object{"Reason", r.Kind}
}

func (m *ExecutorMetrics) object() (o object) {
	for i, value := range m {
		if value != 0 {
			o = append(o, executorMetricKeys[i], value)
		}
	}
	return o
}

func (m *TaskMetrics) object() object {
	return append(
		m.members(DeserializeTime, DeserializeCPUTime, RunTime, CPUTime, PeakExecutionMemory, PeakOnHeapExecutionMemory,
			PeakOffHeapExecutionMemory, ResultSize, GCTime, ResultSerializationTime, MemorySpilled, DiskSpilled),
		"Shuffle Read Metrics", m.members(RemoteBlocks, LocalBlocks, FetchWaitTime, RemoteBytes, RemoteBytesToDisk, LocalBytes,
			ShuffleReadRecords, RemoteRequestsTime),
		"Shuffle Write Metrics", m.members(ShuffleWriteBytes, ShuffleWriteTime, ShuffleWriteRecords),
		"Input Metrics", m.members(InputBytes, InputRecords),
		"Output Metrics", m.members(OutputBytes, OutputRecords),
		"Updated Blocks", []any{},
	)
}

func (m *TaskMetrics) members(metrics ...Metric) (o object) {
	for _, metric := range metrics {
		o = append(o, metricKeys[metric], m[metric])
	}
	return o
}

func (n *PlanNode) object() object {
	metrics := array(n.Metrics, func(m PlanMetric) object {
		return object{
			"name", m.Name,
			"accumulatorId", m.ID,
			"metricType", m.Type,
		}
	})
	return object{
		"nodeName", n.Name,
		"simpleString", n.Text,
		"children", array(n.Children, (*PlanNode).object),
		"metadata", n.Metadata,
		"metrics", metrics,
	}
}
