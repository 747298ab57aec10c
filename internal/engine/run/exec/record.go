package exec

import "time"

// Record is what a task did, for the event log.
type Record struct {
	InputBytes, InputRows       int64
	OutputBytes, OutputRows     int64
	ShuffleBytes, ShuffleRows   int64 // written
	ShuffleTime                 time.Duration
	FetchedBytes, FetchedRows   int64
	FetchedBlocks               int64
	SpilledMemory, SpilledBytes int64
	ResultBytes                 int64
	PeakMemory                  int64

	Metrics map[*Metric]*int64

	timer *int64 // of the operator that is running
	since time.Time
}

// Metric is a figure that a plan node reports, in the terms of Spark's SQL metrics.
type Metric struct {
	ID   int64
	Name string
	Type string // sum, size or nsTiming
}

// Counter returns where the task adds to a metric.
func (r *Record) Counter(m *Metric) *int64 {
	if r.Metrics == nil {
		r.Metrics = map[*Metric]*int64{}
	}
	if r.Metrics[m] == nil {
		r.Metrics[m] = new(int64)
	}
	return r.Metrics[m]
}

// Charge adds the time from now on to timer, and returns the timer that was charged until now.
func (r *Record) Charge(timer *int64) *int64 {
	now := time.Now()
	previous := r.timer
	if previous != nil {
		*previous += int64(now.Sub(r.since))
	}
	r.timer = timer
	r.since = now
	return previous
}

// Spilled records that an operator spilled data, with its size in memory and on disk.
func (r *Record) Spilled(memory, disk int64) {
	r.SpilledMemory += memory
	r.SpilledBytes += disk
}
