package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/run/cache"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/physical"
	"vonk/internal/engine/run/redaction"
	"vonk/internal/engine/run/shuffle"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/eventlog"
)

// As in Spark's local mode, the driver is the one executor.
const (
	executor = "driver"
	host     = "localhost"
)

// eventLog tells what the engine does in Spark's events. Without a writer it does nothing.
type eventLog struct {
	*logOutput
	// Each query has its own, which follows its session's settings and learns its secrets. The output's lock guards it.
	redactor *eventlog.Redactor
}

// logOutput is what the logs of all queries share.
type logOutput struct {
	out      io.Writer
	exitCode atomic.Int64

	mu    sync.Mutex
	line  []byte
	ended bool
}

// under returns the log as it is written under some settings.
func (o *logOutput) under(settings conf.Conf) *eventLog {
	return &eventLog{logOutput: o, redactor: redaction.For(settings)}
}

func (l *eventLog) isOn() bool { return l.out != nil }

func (l *eventLog) write(events ...eventlog.Event) {
	if !l.isOn() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended {
		return
	}
	for _, event := range events {
		l.line = eventlog.Append(l.line[:0], event)
		_, _ = l.out.Write(l.redactor.Event(l.line)) // A log that cannot be written fails no query; its owner hears of it.
	}
}

// isSecret reports whether a value is to be masked, by its own look or by that of its column's name.
func (l *eventLog) isSecret(name, value string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.redactor.Setting(name, value) != value
}

func (l *eventLog) start(options Options, cores int, pool int64) {
	settings := map[string]string{"spark.master": fmt.Sprintf("local[%d]", cores), "spark.app.id": options.AppID, "spark.app.name": options.AppName}
	at := now()
	maps.Copy(settings, options.Conf.Values())
	settings["spark.vonk.version"] = options.Version
	l.write(
		&eventlog.LogStart{SparkVersion: conf.SparkVersion},
		&eventlog.ExecutorAdded{ID: executor, Host: host, Time: at, Cores: cores},
		&eventlog.BlockManagerAdded{Executor: executor, Host: host, MaxMemory: pool, MaxOnHeap: pool, Time: at},
		&eventlog.Environment{Spark: settings},
		&eventlog.ApplicationStart{ID: options.AppID, Name: options.AppName, User: os.Getenv("USER"), Time: at},
	)
}

func (l *eventLog) scriptFailed(exitCode int, text string) {
	l.write(&eventlog.ScriptFailure{ExitCode: exitCode, Error: text})
	l.exitCode.Store(int64(exitCode))
}

func (l *eventLog) end() {
	l.write(&eventlog.ApplicationEnd{Time: now(), ExitCode: int(l.exitCode.Load())})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = true
}

func planNode(n *physical.Node) *eventlog.PlanNode {
	node := &eventlog.PlanNode{Name: n.Name, Text: n.Text(), Metadata: map[string]string{}}
	if n.Metadata != nil {
		node.Metadata = n.Metadata()
	}
	if n.Source != "" {
		node.Metadata["source"] = n.Source
	}
	for _, m := range n.Metrics {
		node.Metrics = append(node.Metrics, eventlog.PlanMetric{Name: m.Name, Type: m.Type, ID: m.ID})
	}
	for _, child := range n.Children {
		node.Children = append(node.Children, planNode(child))
	}
	return node
}

func (l *eventLog) queryStart(x *execution, shown *physical.Node) {
	l.write(&eventlog.SQLStart{
		ID: x.id, Root: x.id, Description: cmp.Or(x.Description, x.CallSite), Details: x.CallSite, Time: now(),
		PlanText: section("Physical Plan", physical.Formatted(shown)), Plan: planNode(shown), Conf: x.Env.Conf.Values(),
	})
}

func (l *eventLog) queryUpdate(x *execution, shown *physical.Node) {
	l.write(&eventlog.SQLUpdate{ID: x.id, PlanText: section("Physical Plan", physical.Formatted(shown)), Plan: planNode(shown)})
}

func (l *eventLog) queryEnd(x *execution, err error) {
	l.driverMetrics(x)
	l.write(&eventlog.SQLEnd{ID: x.id, Time: now(), Error: textOf(err)})
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func updates(record *exec.Record) (all []eventlog.Update) {
	for metric, value := range record.Metrics {
		if metric.ID != 0 {
			all = append(all, eventlog.Update{ID: metric.ID, Value: *value})
		}
	}
	slices.SortFunc(all, func(x, y eventlog.Update) int { return cmp.Compare(x.ID, y.ID) })
	return all
}

func (l *eventLog) driverMetrics(x *execution) {
	if len(x.driver.Metrics) > 0 {
		l.write(&eventlog.DriverUpdates{Execution: x.id, Updates: updates(x.driver.Record)})
		clear(x.driver.Metrics)
	}
}

func (l *eventLog) stageStart(s *stage) eventlog.StageInfo {
	x := s.x
	info := eventlog.StageInfo{ID: s.id, NumTasks: s.Tasks, Name: cmp.Or(x.CallSite, s.Root.Name), Details: s.Root.Source, Submitted: now()}
	if !l.isOn() {
		return info
	}
	for _, parent := range s.Parents {
		info.Parents = append(info.Parents, parent.StageID)
	}
	slices.Sort(info.Parents)
	info.Parents, info.RDDs = slices.Compact(info.Parents), rddsOf(s)
	properties := map[string]string{
		"spark.sql.execution.id": strconv.FormatInt(x.id, 10), "spark.sql.execution.root.id": strconv.FormatInt(x.id, 10), "callSite.short": x.CallSite,
		"spark.job.description": x.Description, "spark.jobGroup.id": x.Group, "spark.job.tags": strings.Join(x.Tags, ","),
	}
	maps.DeleteFunc(properties, func(_, value string) bool { return value == "" })
	l.write(&eventlog.JobStart{ID: s.id, Time: info.Submitted, StageIDs: []int{s.id}, Stages: []eventlog.StageInfo{info}, Properties: properties}, &eventlog.StageSubmitted{StageInfo: info})
	return info
}

// rddsOf gives a stage's operators as the RDDs that the UIs draw, and the cached tables that it touches.
func rddsOf(s *stage) (rdds []eventlog.RDDInfo) {
	var add func(n *physical.Node) int
	add = func(n *physical.Node) int {
		id, name := s.x.nextRDD(), cmp.Or(n.Name, "Exchange")
		rdd := eventlog.RDDInfo{ID: id, Partitions: s.Tasks, Name: name, CallSite: n.Source, Scope: fmt.Sprintf(`{"id":"%d","name":%q}`, id, name)}
		for _, child := range n.Fused() {
			rdd.Parents = append(rdd.Parents, add(child))
		}
		rdds = append(rdds, rdd)
		return id
	}
	add(s.Root)
	for _, table := range s.Tables {
		if table, ok := table.(*cache.Table); ok {
			if id, name, level, ok := table.RDD(); ok {
				rdds = append(rdds, eventlog.RDDInfo{ID: id, Partitions: cmp.Or(table.Partitions(), s.Tasks), Name: name, Level: eventlog.StorageLevel(level)})
			}
		}
	}
	slices.Reverse(rdds)
	return rdds
}

func (l *eventLog) stageEnd(info eventlog.StageInfo, err error) {
	info.Completed, info.Failure = now(), textOf(err)
	l.write(&eventlog.StageCompleted{StageInfo: info}, &eventlog.JobEnd{ID: info.ID, Time: info.Completed, Failed: err != nil, Error: info.Failure})
}

func (l *eventLog) taskStart(s *stage, partition int) eventlog.TaskInfo {
	info := eventlog.TaskInfo{ID: s.x.tasks.Add(1) - 1, Stage: s.id, Index: partition, Partition: partition, Executor: executor, Host: host, Locality: "PROCESS_LOCAL", Launch: now()}
	l.write(&eventlog.TaskStart{TaskInfo: info})
	return info
}

func (l *eventLog) taskEnd(s *stage, info eventlog.TaskInfo, r *exec.Record, ran, cpu time.Duration, err, killed error) {
	if !l.isOn() {
		return
	}
	info.Finish = now()
	s.noteFetched(r)
	end := &eventlog.TaskEnd{TaskInfo: info, Type: s.taskType, Reason: eventlog.EndReason{Kind: "Success"}, HasMetrics: true, SQL: updates(r), Metrics: eventlog.TaskMetrics{
		eventlog.RunTime: ran.Milliseconds(), eventlog.CPUTime: int64(cpu), eventlog.ResultSize: r.ResultBytes,
		eventlog.PeakExecutionMemory: r.PeakMemory, eventlog.PeakOnHeapExecutionMemory: r.PeakMemory,
		eventlog.MemorySpilled: r.SpilledMemory, eventlog.DiskSpilled: r.SpilledBytes,
		eventlog.LocalBlocks: r.FetchedBlocks, eventlog.LocalBytes: r.FetchedBytes, eventlog.ShuffleReadRecords: r.FetchedRows,
		eventlog.ShuffleWriteBytes: r.ShuffleBytes, eventlog.ShuffleWriteTime: int64(r.ShuffleTime), eventlog.ShuffleWriteRecords: r.ShuffleRows,
		eventlog.InputBytes: r.InputBytes, eventlog.InputRecords: r.InputRows, eventlog.OutputBytes: r.OutputBytes, eventlog.OutputRecords: r.OutputRows,
	}}
	end.Peaks[eventlog.OnHeapUnifiedMemory] = s.x.Reserved()
	if killed != nil {
		end.Reason = eventlog.EndReason{Kind: "TaskKilled", Message: "Stage cancelled: " + killed.Error()}
	} else if err != nil {
		end.Reason = eventlog.EndReason{Kind: "ExceptionFailure", Class: string(sparkerr.Spark), Message: err.Error(), Trace: err.Error()}
		if known, ok := errors.AsType[*sparkerr.Error](err); ok {
			end.Reason.Class = string(known.Class)
		}
	}
	l.write(end)
}

// blocks is cache.Cache.Changed.
func (l *eventLog) blocks(id int, store *shuffle.Store) {
	if store == nil {
		l.write(&eventlog.Unpersist{RDD: id})
		return
	}
	for partition := range store.Maps() {
		inMemory, onDisk := store.MapSize(partition)
		level := eventlog.StorageLevel{Disk: onDisk > 0, Memory: inMemory > 0 || onDisk == 0, Deserialized: onDisk == 0, Replication: 1}
		l.write(&eventlog.BlockUpdated{Executor: executor, Block: fmt.Sprintf("rdd_%d_%d", id, partition), Level: level, MemorySize: inMemory, DiskSize: onDisk})
	}
}
