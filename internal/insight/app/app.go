// Package app is one application's model, folded from its events.
//
// The words are Spark's. An application runs jobs; a job needs stages; a [Stage] here is one attempt at one, and
// holds its tasks in columns. A [Query] is a SQL execution: a plan whose nodes name accumulators, which tasks add to.
//
// Events may be missing or out of order, so anything is created when it is first mentioned. The model is consistent after
// every [App.Apply], so a running application can be shown. It does no locking, and reading it changes nothing.
// Times are milliseconds since the epoch, and 0 when unknown or still to come.
package app

import "vonk/internal/eventlog"

// App is everything that a log says about one attempt of an application.
type App struct {
	ID, Attempt, Name, User, SparkVersion string
	// Start is the application's start or, without that event, the earliest time in the log.
	Start, End int64
	// Last is the latest time in the log.
	Last     int64
	ExitCode int
	// ScriptFailure is how the script ended, if it failed under vonk run.
	ScriptFailure eventlog.ScriptFailure
	// LostEvents counts those that the engine could not write.
	LostEvents int
	// HasStart says that the log has the application's start event.
	HasStart  bool
	Streaming bool
	// MissingParts counts the Databricks parts that their numbering shows to be absent.
	MissingParts int
	// Forgotten counts the jobs, stages and queries that Trim has dropped.
	Forgotten int
	Env       eventlog.Environment
	Profiles  []*eventlog.ResourceProfile
	// Log says how reading went. Whoever feeds the model sets it.
	Log eventlog.Status

	// The lists are in order of first mention.
	Jobs      []*Job
	Stages    []*Stage
	Queries   []*Query
	Executors []*Executor
	// Cached has the RDDs that were persisted, also those unpersisted since.
	Cached []*RDD
	// TaskEnds counts ended tasks, failed ones included.
	TaskEnds int
	// HasBlockUpdates says that the log shows what is in the cache.
	HasBlockUpdates bool

	jobs         map[int]*Job
	attempts     map[int][]*Stage
	queries      map[int64]*Query
	executors    map[string]*Executor
	rdds         map[int]*RDD
	accumulators map[int64]*Accumulator
	nextPart     int
}

// New returns the model of an application of which nothing is known yet.
func New() *App {
	return &App{
		jobs:         map[int]*Job{},
		attempts:     map[int][]*Stage{},
		queries:      map[int64]*Query{},
		executors:    map[string]*Executor{},
		rdds:         map[int]*RDD{},
		accumulators: map[int64]*Accumulator{},
	}
}

// Load reads a whole log. Progress may be nil.
func Load(log *eventlog.Log, progress func(done, total int64)) (*App, error) {
	a := New()
	reader := eventlog.NewReader(log)
	reader.Progress = progress
	if err := a.CatchUp(reader); err != nil {
		return nil, err
	}
	return a, nil
}

// CatchUp applies the events that the reader has not handed over yet.
func (a *App) CatchUp(reader *eventlog.Reader) error {
	err := reader.Read(a.Apply)
	a.Log = reader.Status
	return err
}

// Apply folds one event into the model. It keeps no reference to a task event.
func (a *App) Apply(event eventlog.Event) {
	switch e := event.(type) {
	case *eventlog.TaskEnd:
		a.endTask(e)
	case *eventlog.TaskStart:
		a.startTask(e)
	case *eventlog.LogStart:
		a.SparkVersion = e.SparkVersion
		if e.Rollover >= 0 {
			a.MissingParts += max(0, e.Rollover-a.nextPart)
			a.nextPart = e.Rollover + 1
		}
	case *eventlog.ApplicationStart:
		a.ID = e.ID
		a.Attempt = e.Attempt
		a.Name = e.Name
		a.User = e.User
		a.observe(e.Time)
		if e.Time > 0 {
			a.Start = e.Time
			a.HasStart = true
		}
		if len(e.DriverLogs) > 0 {
			driver := a.executor(Driver)
			driver.LogURLs, driver.Attributes = e.DriverLogs, e.DriverAttributes
		}
	case *eventlog.ApplicationEnd:
		a.End = a.observe(e.Time)
		a.ExitCode = e.ExitCode
	case *eventlog.ScriptFailure:
		a.ScriptFailure = *e
	case *eventlog.EventsLost:
		a.LostEvents += e.Count
	case *eventlog.Environment:
		a.Env = *e
		if !a.HasStart {
			a.ID, a.Name = e.Spark["spark.app.id"], e.Spark["spark.app.name"]
		}
	case *eventlog.JobStart:
		a.startJob(e)
	case *eventlog.JobEnd:
		a.endJob(e)
	case *eventlog.StageSubmitted:
		a.submitStage(&e.StageInfo)
	case *eventlog.StageCompleted:
		a.completeStage(&e.StageInfo)
	case *eventlog.StreamingQuery:
		a.Streaming = true
	default:
		a.applyToCluster(event)
		a.applyToQuery(event)
	}
}

// observe stretches the application's span to include a time, and returns that time.
func (a *App) observe(time int64) int64 {
	if time > 0 && !a.HasStart && (a.Start == 0 || time < a.Start) {
		a.Start = time
	}
	a.Last = max(a.Last, time)
	return time
}

// Complete reports whether the log runs to the application's end.
func (a *App) Complete() bool { return a.End > 0 && !a.Log.Truncated }

// Millis is the application's duration, up to the last event if it has not ended.
func (a *App) Millis() int64 { return a.Span(a.Start, a.End) }

// Span is the time from start to end, where an end of 0 stands for the last event.
func (a *App) Span(start, end int64) int64 {
	if start == 0 {
		return 0
	}
	if end == 0 {
		end = a.Last
	}
	return max(0, end-start)
}

// Status is the state of a job, a stage or a query.
type Status uint8

// Only a stage can be Pending or Skipped.
const (
	Pending Status = iota
	Running
	Succeeded
	Failed
	Skipped
)

var statusNames = [...]string{Pending: "pending", Running: "running", Succeeded: "succeeded", Failed: "failed", Skipped: "skipped"}

func (s Status) String() string { return statusNames[s] }
