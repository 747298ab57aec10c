package eventlog

// Event is a pointer to one of this file's event types. Times are milliseconds since the epoch, 0 when unknown.
type Event interface{ event() }

type isEvent struct{}

func (isEvent) event() {}

// LogStart opens a log, or one part of a Databricks log.
type LogStart struct {
	isEvent
	SparkVersion string
	// Rollover numbers a Databricks part from 0. It is -1 in other logs.
	Rollover int
}

// ApplicationStart names the application.
type ApplicationStart struct {
	isEvent
	ID, Attempt, Name, User      string
	Time                         int64
	DriverLogs, DriverAttributes map[string]string
}

// ApplicationEnd marks a clean stop.
type ApplicationEnd struct {
	isEvent
	Time     int64
	ExitCode int
}

// Environment holds the settings that the application started with.
type Environment struct {
	isEvent
	JVM, Spark, Hadoop, System, Metrics, Classpath map[string]string
}

// ResourceProfile says what executors and tasks ask for, by resource: "cores", "memory", "gpu".
type ResourceProfile struct {
	isEvent
	ID       int                        `json:"Resource Profile Id"`
	Executor map[string]ResourceRequest `json:"Executor Resource Requests"`
	Task     map[string]ResourceRequest `json:"Task Resource Requests"`
}

// ResourceRequest is an amount of one resource.
type ResourceRequest struct {
	Amount float64
	Script string `json:"Discovery Script"`
	Vendor string
}

// ExecutorAdded announces an executor.
type ExecutorAdded struct {
	isEvent
	ID, Host            string
	Time                int64
	Cores, Profile      int
	LogURLs, Attributes map[string]string
	// Resources has the addresses of its devices by kind, such as "gpu".
	Resources map[string][]string
}

// ExecutorRemoved says that an executor is gone, and why.
type ExecutorRemoved struct {
	isEvent
	ID, Reason string
	Time       int64
}

// Exclusion says that the scheduler stopped, or resumed, giving tasks to an executor or to a whole host.
type Exclusion struct {
	isEvent
	Executor, Host string // one of them is set
	Stage          int    // -1 when it holds for all stages
	Lifted         bool
	Time           int64
}

// BlockManagerAdded gives the memory that an executor, or the driver, has for storage and execution.
type BlockManagerAdded struct {
	isEvent
	Executor, Host                   string
	Port                             int
	MaxMemory, MaxOnHeap, MaxOffHeap int64
	Time                             int64
}

// StorageLevel says where a persisted RDD, or a block, is kept.
type StorageLevel struct {
	Disk, Memory, OffHeap, Deserialized bool
	Replication                         int
}

// Persisted reports whether anything is kept at all.
func (l StorageLevel) Persisted() bool { return l.Disk || l.Memory || l.OffHeap }

// BlockUpdated gives the new state of a block, such as "rdd_4_17", on one executor.
type BlockUpdated struct {
	isEvent
	Executor, Block      string
	Level                StorageLevel
	MemorySize, DiskSize int64
}

// Unpersist says that a cached RDD was dropped.
type Unpersist struct {
	isEvent
	RDD int
}

// RDDInfo describes one RDD of a stage.
type RDDInfo struct {
	ID, Partitions int
	Name, CallSite string
	// Scope is the operation that made the RDD, as JSON: {"id":"3","name":"Exchange"}.
	Scope   string
	Parents []int
	Level   StorageLevel
}

// StageInfo describes one attempt of a stage.
type StageInfo struct {
	ID, Attempt, NumTasks, Profile int
	Name, Details, Failure         string
	Parents                        []int
	RDDs                           []RDDInfo
	Submitted, Completed           int64
	// Accumulables has the user's own accumulators only.
	Accumulables []Accumulable
}

// StageSubmitted starts a stage attempt.
type StageSubmitted struct {
	isEvent
	StageInfo
}

// StageCompleted ends a stage attempt, whether or not it succeeded.
type StageCompleted struct {
	isEvent
	StageInfo
}

// StageExecutorMetrics gives one executor's peaks during a stage.
type StageExecutorMetrics struct {
	isEvent
	Executor       string
	Stage, Attempt int
	Peaks          ExecutorMetrics
}

// JobStart lists every stage that a job may need; those whose output exists already are never submitted.
type JobStart struct {
	isEvent
	ID         int
	Time       int64
	StageIDs   []int
	Stages     []StageInfo
	Properties map[string]string
}

// JobEnd ends a job.
type JobEnd struct {
	isEvent
	ID     int
	Time   int64
	Failed bool
	Error  string
}

// TaskInfo identifies one attempt at a task.
type TaskInfo struct {
	ID                            int64
	Stage, StageAttempt           int
	Index, Attempt                int
	Partition                     int // -1 before Spark 3.3
	Executor, Host, Locality      string
	Speculative                   bool
	Launch, GettingResult, Finish int64
}

// TaskStart launches a task. The decoder reuses it for the next one.
type TaskStart struct {
	isEvent
	TaskInfo
}

// TaskEnd ends a task. The decoder reuses it, and its SQL slice, for the next one.
type TaskEnd struct {
	isEvent
	TaskInfo
	Type       string // "ShuffleMapTask" or "ResultTask"
	Reason     EndReason
	HasMetrics bool
	Metrics    TaskMetrics
	Peaks      ExecutorMetrics
	// SQL has what this task added to the metrics of plan nodes.
	SQL []Update
	// Accumulables has the user's own accumulators.
	Accumulables []Accumulable
}

// EndReason says how a task ended.
type EndReason struct {
	// Kind is Spark's word: Success, ExceptionFailure, FetchFailed, ExecutorLostFailure, TaskKilled, Resubmitted...
	Kind string
	// Class is the class of an exception.
	Class string
	// Message is the exception's description, or the reason for a kill, a loss or a failed fetch.
	Message string
	// Trace is the full stack trace.
	Trace string
	// Executor is the one that was lost, or that could not be fetched from.
	Executor    string
	CausedByApp bool
}

// Update is a value for the accumulator with that id.
type Update struct{ ID, Value int64 }

// Accumulable is an accumulator of the user's: a task's share and the total so far.
type Accumulable struct {
	ID                  int64
	Name, Update, Value string
}

// PlanNode is an operator of a physical plan.
type PlanNode struct {
	Name     string // "SortMergeJoin"
	Text     string // "SortMergeJoin [id#1L], [id#7L], Inner"
	Metadata map[string]string
	Metrics  []PlanMetric
	Children []*PlanNode
}

// PlanMetric names an accumulator. Type is sum, size, timing, nsTiming, average or a vendor's own.
type PlanMetric struct {
	Name, Type string
	ID         int64
}

// SQLStart starts a SQL execution.
type SQLStart struct {
	isEvent
	ID, Root                       int64
	Description, Details, PlanText string
	Plan                           *PlanNode
	Time                           int64
	Conf                           map[string]string
}

// SQLUpdate replaces the plan of an adaptive execution.
type SQLUpdate struct {
	isEvent
	ID       int64
	PlanText string
	Plan     *PlanNode
}

// SQLEnd ends a SQL execution. Error is empty on success.
type SQLEnd struct {
	isEvent
	ID, Time int64
	Error    string
}

// DriverUpdates sets the plan metrics that the driver measures.
type DriverUpdates struct {
	isEvent
	Execution int64
	Updates   []Update
}

// StreamingQuery says that a Structured Streaming query started or made progress.
type StreamingQuery struct{ isEvent }

// HeavyKeys lists the most common keys of an exchange. Only vonk's engine writes it.
type HeavyKeys struct {
	isEvent
	Execution int64      `json:"executionId"`
	Stage     int        `json:"stageId"` // the map stage that wrote the exchange
	Columns   []string   `json:"columns"`
	Source    string     `json:"source"`
	Rows      int64      `json:"rows"`
	Keys      []HeavyKey `json:"keys"`
}

// HeavyKey is one key, with its share of the rows.
type HeavyKey struct {
	Value    string  `json:"value"` // SQL text
	Fraction float64 `json:"fraction"`
}

// ScriptFailure says that the application's script failed. vonk writes it, also into the log of a run on Spark.
type ScriptFailure struct {
	isEvent
	// ExitCode is 128 plus the signal's number for a script that was killed.
	ExitCode int `json:"exitCode"`
	// Error is Python's traceback, if there is one.
	Error string `json:"error"`
}

// EventsLost marks where vonk's engine could not write some events, for example on a full disk.
type EventsLost struct {
	isEvent
	Count int `json:"count"`
}
