// Package logtest writes made-up event logs in Spark's format, for tests and benchmarks.
//
// A [Log] has a clock and executors. Each stage's tasks take the first free core, and the clock moves to their end.
package logtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
)

// Object is a JSON object.
type Object = map[string]any

// App describes the application. The zero value is Spark 4.1 on two executors of two cores.
type App struct {
	ID, Name, Version string
	Executors, Cores  int
	// Local makes the driver run the tasks.
	Local bool
	Start int64
	Conf  map[string]string
}

// Log writes one application's events. It drops write errors: a test reads back what it wrote.
type Log struct {
	// Now is the clock, in milliseconds since the epoch.
	Now int64

	out   io.Writer
	cores []string // the executor of each

	jobs, stages, queries, rdds int
	tasks, accumulators         int64
}

// Start writes the events that open a log.
func Start(out io.Writer, a App) *Log {
	l := &Log{out: out, Now: cmp.Or(a.Start, 1_750_000_000_000)}
	id, name := cmp.Or(a.ID, "app-1"), cmp.Or(a.Name, "nightly")
	conf := map[string]string{"spark.app.id": id, "spark.app.name": name}
	maps.Copy(conf, a.Conf)
	l.Event("SparkListenerLogStart", Object{"Spark Version": cmp.Or(a.Version, "4.1.2")})
	l.Event("SparkListenerEnvironmentUpdate", Object{
		"JVM Information":   Object{"Java Version": "17"},
		"Spark Properties":  conf,
		"System Properties": Object{},
		"Classpath Entries": Object{},
	})
	l.Event("SparkListenerApplicationStart", Object{"App Name": name, "App ID": id, "Timestamp": l.Now, "User": "etl"})
	executors := []string{"driver"}
	if !a.Local {
		executors = nil
		for i := range cmp.Or(a.Executors, 2) {
			executors = append(executors, strconv.Itoa(i+1))
		}
	}
	for _, executor := range executors {
		l.Event("SparkListenerExecutorAdded", Object{
			"Timestamp":     l.Now,
			"Executor ID":   executor,
			"Executor Info": Object{"Host": "host-" + executor, "Total Cores": cmp.Or(a.Cores, 2), "Log Urls": Object{}},
		})
		l.cores = append(l.cores, slices.Repeat([]string{executor}, cmp.Or(a.Cores, 2))...)
	}
	return l
}

// Event writes any event.
func (l *Log) Event(kind string, fields Object) {
	_, _ = fmt.Fprintf(l.out, "{\"Event\":%q,%s\n", kind, encode(fields)[1:])
}

func encode(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // the values are a test's own literals
	}
	return text
}

// Wait moves the clock while no task runs.
func (l *Log) Wait(millis int64) { l.Now += millis }

// Lose removes an executor.
func (l *Log) Lose(executor, reason string) {
	l.Event("SparkListenerExecutorRemoved", Object{"Timestamp": l.Now, "Executor ID": executor, "Removed Reason": reason})
	l.cores = slices.DeleteFunc(l.cores, func(id string) bool { return id == executor })
}

// End ends the application.
func (l *Log) End() { l.Event("SparkListenerApplicationEnd", Object{"Timestamp": l.Now}) }

// Task is one task to run.
type Task struct {
	Millis int64
	// Weight is its share of the stage's data, against the others'. 0 stands for 1.
	Weight int64
	// GC and OffCPU are parts of Millis.
	GC, OffCPU                int64
	Spilled, Result, PeakHeap int64
	// Reason is its "Task End Reason", if it does not succeed.
	Reason Object
}

// Tasks is that many tasks of one duration.
func Tasks(count int, millis int64) []Task { return slices.Repeat([]Task{{Millis: millis}}, count) }

// Exception is the reason of a task that threw.
func Exception(class, message string) Object {
	return Object{"Reason": "ExceptionFailure", "Class Name": class, "Description": message, "Stack Trace": []any{}}
}

// Stage is a job of one stage, as adaptive execution runs them.
type Stage struct {
	Name  string
	Tasks []Task
	// Pace multiplies the time of tasks, by executor.
	Pace map[string]int64
	// Error fails the job.
	Error string
	// Midway is called when half of the tasks have ended.
	Midway func()

	properties                    Object
	parents                       []int
	rdds                          []Object
	input, read, written, outputs flow
	metrics                       []metric
}

// flow is an amount of data.
type flow struct{ rows, bytes int64 }

// Run runs a stage outside SQL, and returns its id.
func (l *Log) Run(s Stage) int {
	job, id := l.jobs, l.stages
	l.jobs++
	l.stages++
	info := Object{
		"Stage ID":         id,
		"Stage Attempt ID": 0,
		"Stage Name":       cmp.Or(s.Name, "count at job.py:7"),
		"Number of Tasks":  len(s.Tasks),
		"RDD Info":         append([]Object{}, s.rdds...),
		"Parent IDs":       append([]int{}, s.parents...),
		"Details":          "",
		"Accumulables":     []any{},
	}
	l.Event("SparkListenerJobStart", Object{
		"Job ID":          job,
		"Submission Time": l.Now,
		"Stage Infos":     []Object{info},
		"Stage IDs":       []int{id},
		"Properties":      s.properties,
	})
	info["Submission Time"] = l.Now
	l.Event("SparkListenerStageSubmitted", Object{"Stage Info": info})

	var weights int64
	for _, t := range s.Tasks {
		weights += cmp.Or(t.Weight, 1)
	}
	free := slices.Repeat([]int64{l.Now}, len(l.cores))
	for index, t := range s.Tasks {
		if index == len(s.Tasks)/2 && s.Midway != nil {
			s.Midway()
		}
		core := slices.Index(free, slices.Min(free))
		t.Millis *= cmp.Or(s.Pace[l.cores[core]], 1)
		l.task(&s, id, index, t, l.cores[core], free[core], weights)
		free[core] += t.Millis
	}
	l.Now = slices.Max(free)

	info["Completion Time"] = l.Now
	result := Object{"Result": "JobSucceeded"}
	if s.Error != "" {
		info["Failure Reason"] = s.Error
		result = Object{"Result": "JobFailed", "Exception": Object{"Message": s.Error, "Stack Trace": []any{}}}
	}
	l.Event("SparkListenerStageCompleted", Object{"Stage Info": info})
	l.Event("SparkListenerJobEnd", Object{"Job ID": job, "Completion Time": l.Now, "Job Result": result})
	return id
}

// task writes a task's two events with their keys in Spark's order, which the reader's fast path expects.
func (l *Log) task(s *Stage, stage, index int, t Task, executor string, launch, weights int64) {
	share := func(total int64) int64 { return total * cmp.Or(t.Weight, 1) / weights }
	info := fmt.Sprintf(`"Task Info":{"Task ID":%d,"Index":%d,"Attempt":0,"Partition ID":%[2]d,"Launch Time":%d,"Executor ID":%q,`+
		`"Host":"host-%[4]s","Locality":"PROCESS_LOCAL","Speculative":false,"Getting Result Time":0,`, l.tasks, index, launch, executor)
	l.tasks++
	_, _ = fmt.Fprintf(l.out, `{"Event":"SparkListenerTaskStart","Stage ID":%d,"Stage Attempt ID":0,`+
		`%s"Finish Time":0,"Failed":false,"Killed":false,"Accumulables":[]}}`+"\n", stage, info)

	kind := "ResultTask"
	reason := []byte(`{"Reason":"Success"}`)
	if s.written.rows > 0 {
		kind = "ShuffleMapTask"
	}
	if t.Reason != nil {
		reason = encode(t.Reason)
	}
	var updates []byte
	for i, m := range s.metrics {
		if i > 0 {
			updates = append(updates, ',')
		}
		updates = fmt.Appendf(updates, `{"ID":%d,"Name":%q,"Update":"%d","Value":"%d",`+
			`"Internal":true,"Count Failed Values":true,"Metadata":"sql"}`, m.id, m.name, share(m.total), m.total)
	}
	const overhead = 2 // of scheduling and deserializing, a millisecond each
	run := max(0, t.Millis-overhead)
	_, _ = fmt.Fprintf(l.out, `{"Event":"SparkListenerTaskEnd","Stage ID":%d,"Stage Attempt ID":0,"Task Type":%q,"Task End Reason":%s,`+
		`%s"Finish Time":%d,"Failed":%t,"Killed":false,"Accumulables":[%s]},"Task Executor Metrics":{"JVMHeapMemory":%d},`+
		`"Task Metrics":{"Executor Deserialize Time":1,"Executor Deserialize CPU Time":0,"Executor Run Time":%d,"Executor CPU Time":%d,`+
		`"Peak Execution Memory":%d,"Result Size":%d,"JVM GC Time":%d,"Result Serialization Time":0,`+
		`"Memory Bytes Spilled":%d,"Disk Bytes Spilled":%d,`+
		`"Shuffle Read Metrics":{"Remote Blocks Fetched":0,"Local Blocks Fetched":1,"Fetch Wait Time":0,"Remote Bytes Read":0,`+
		`"Remote Bytes Read To Disk":0,"Local Bytes Read":%d,"Total Records Read":%d},`+
		`"Shuffle Write Metrics":{"Shuffle Bytes Written":%d,"Shuffle Write Time":0,"Shuffle Records Written":%d},`+
		`"Input Metrics":{"Bytes Read":%d,"Records Read":%d},`+
		`"Output Metrics":{"Bytes Written":%d,"Records Written":%d},"Updated Blocks":[]}}`+"\n",
		stage, kind, reason, info, launch+t.Millis, t.Reason != nil, updates, t.PeakHeap, run, (run-t.GC-t.OffCPU)*1e6,
		t.Spilled, t.Result, t.GC, 4*t.Spilled, t.Spilled,
		share(s.read.bytes), share(s.read.rows), share(s.written.bytes), share(s.written.rows),
		share(s.input.bytes), share(s.input.rows), share(s.outputs.bytes), share(s.outputs.rows))
}
