package eventlog

// Metric is one of a task's measurements.
type Metric int

// The task metrics, in the order that Spark writes them. Times are in milliseconds, except DeserializeCPUTime,
// CPUTime and ShuffleWriteTime, which are in nanoseconds.
const (
	DeserializeTime Metric = iota
	DeserializeCPUTime
	RunTime
	CPUTime
	PeakExecutionMemory
	PeakOnHeapExecutionMemory
	PeakOffHeapExecutionMemory
	ResultSize
	GCTime
	ResultSerializationTime
	MemorySpilled
	DiskSpilled
	RemoteBlocks
	LocalBlocks
	FetchWaitTime
	RemoteBytes
	RemoteBytesToDisk
	LocalBytes
	ShuffleReadRecords
	RemoteRequestsTime
	CorruptMergedChunks
	MergedFallbacks
	MergedRemoteBlocks
	MergedLocalBlocks
	MergedRemoteChunks
	MergedLocalChunks
	MergedRemoteBytes
	MergedLocalBytes
	MergedRequestsTime
	ShuffleWriteBytes
	ShuffleWriteTime
	ShuffleWriteRecords
	InputBytes
	InputRecords
	OutputBytes
	OutputRecords
	NumMetrics
)

// TaskMetrics holds a value for each Metric.
type TaskMetrics [NumMetrics]int64

var metricKeys = [NumMetrics]string{
	DeserializeTime:            "Executor Deserialize Time",
	DeserializeCPUTime:         "Executor Deserialize CPU Time",
	RunTime:                    "Executor Run Time",
	CPUTime:                    "Executor CPU Time",
	PeakExecutionMemory:        "Peak Execution Memory",
	PeakOnHeapExecutionMemory:  "Peak On Heap Execution Memory",
	PeakOffHeapExecutionMemory: "Peak Off Heap Execution Memory",
	ResultSize:                 "Result Size",
	GCTime:                     "JVM GC Time",
	ResultSerializationTime:    "Result Serialization Time",
	MemorySpilled:              "Memory Bytes Spilled",
	DiskSpilled:                "Disk Bytes Spilled",
	RemoteBlocks:               "Remote Blocks Fetched",
	LocalBlocks:                "Local Blocks Fetched",
	FetchWaitTime:              "Fetch Wait Time",
	RemoteBytes:                "Remote Bytes Read",
	RemoteBytesToDisk:          "Remote Bytes Read To Disk",
	LocalBytes:                 "Local Bytes Read",
	ShuffleReadRecords:         "Total Records Read",
	RemoteRequestsTime:         "Remote Requests Duration",
	CorruptMergedChunks:        "Corrupt Merged Block Chunks",
	MergedFallbacks:            "Merged Fetch Fallback Count",
	MergedRemoteBlocks:         "Merged Remote Blocks Fetched",
	MergedLocalBlocks:          "Merged Local Blocks Fetched",
	MergedRemoteChunks:         "Merged Remote Chunks Fetched",
	MergedLocalChunks:          "Merged Local Chunks Fetched",
	MergedRemoteBytes:          "Merged Remote Bytes Read",
	MergedLocalBytes:           "Merged Local Bytes Read",
	MergedRequestsTime:         "Merged Remote Requests Duration",
	ShuffleWriteBytes:          "Shuffle Bytes Written",
	ShuffleWriteTime:           "Shuffle Write Time",
	ShuffleWriteRecords:        "Shuffle Records Written",
	InputBytes:                 "Bytes Read",
	InputRecords:               "Records Read",
	OutputBytes:                "Bytes Written",
	OutputRecords:              "Records Written",
}

// ExecutorMetric is one of the gauges and counters of an executor's process.
type ExecutorMetric int

// The executor metrics, under Spark's names and in its order.
const (
	JVMHeapMemory ExecutorMetric = iota
	JVMOffHeapMemory
	OnHeapExecutionMemory
	OffHeapExecutionMemory
	OnHeapStorageMemory
	OffHeapStorageMemory
	OnHeapUnifiedMemory
	OffHeapUnifiedMemory
	DirectPoolMemory
	MappedPoolMemory
	ProcessTreeJVMVMemory
	ProcessTreeJVMRSSMemory
	ProcessTreePythonVMemory
	ProcessTreePythonRSSMemory
	ProcessTreeOtherVMemory
	ProcessTreeOtherRSSMemory
	MinorGCCount
	MinorGCTime
	MajorGCCount
	MajorGCTime
	TotalGCTime
	ConcurrentGCCount
	ConcurrentGCTime
	NumExecutorMetrics
)

// ExecutorMetrics holds a value for each ExecutorMetric.
type ExecutorMetrics [NumExecutorMetrics]int64

var executorMetricKeys = [NumExecutorMetrics]string{
	"JVMHeapMemory", "JVMOffHeapMemory", "OnHeapExecutionMemory", "OffHeapExecutionMemory",
	"OnHeapStorageMemory", "OffHeapStorageMemory", "OnHeapUnifiedMemory", "OffHeapUnifiedMemory",
	"DirectPoolMemory", "MappedPoolMemory", "ProcessTreeJVMVMemory", "ProcessTreeJVMRSSMemory",
	"ProcessTreePythonVMemory", "ProcessTreePythonRSSMemory", "ProcessTreeOtherVMemory", "ProcessTreeOtherRSSMemory",
	"MinorGCCount", "MinorGCTime", "MajorGCCount", "MajorGCTime",
	"TotalGCTime", "ConcurrentGCCount", "ConcurrentGCTime",
}

// String returns Spark's name for the metric.
func (m ExecutorMetric) String() string { return executorMetricKeys[m] }

// Raise keeps the higher of each pair of values.
func (m *ExecutorMetrics) Raise(other *ExecutorMetrics) {
	for i, v := range other {
		m[i] = max(m[i], v)
	}
}
