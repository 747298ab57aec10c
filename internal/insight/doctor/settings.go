package doctor

import (
	"vonk/internal/insight/app"
)

const (
	kib = 1 << 10
	mib = 1 << 20
	gib = 1 << 30
)

// The settings that several rules read or suggest.
const (
	adaptiveKey           = "spark.sql.adaptive.enabled"
	advisorySizeKey       = "spark.sql.adaptive.advisoryPartitionSizeInBytes"
	coalesceKey           = "spark.sql.adaptive.coalescePartitions.enabled"
	broadcastThresholdKey = "spark.sql.autoBroadcastJoinThreshold"
	splitSizeKey          = "spark.sql.files.maxPartitionBytes"
	shufflePartitionsKey  = "spark.sql.shuffle.partitions"
)

// What the fixes aim at when they size partitions.
const (
	// idealPartitionBytes is the default size of a split, which also suits a file and a shuffle partition.
	idealPartitionBytes = 128 * mib
	// tasksPerCore leaves a second wave of tasks, which evens out the first.
	tasksPerCore = 2
	// minBusyShare is the share of its cores that a stage must use. Above it, more tasks gain less than they cost.
	minBusyShare = 2.0 / 3
	// taskShrinkFactor divides the data of a task that is short of memory, by enough to make a difference in one try.
	taskShrinkFactor = 4
	// minSplitToShrink is the smallest split that can be to blame for a shortage of memory.
	minSplitToShrink = 8 * mib
)

// splitSize is the most that a task of a scan reads.
func (r *run) splitSize(q *app.Query) int64 { return r.Size(q, splitSizeKey, 1, idealPartitionBytes) }

// isAdaptive reports whether adaptive execution was on for a query.
func (r *run) isAdaptive(q *app.Query) bool {
	if q != nil && q.Replans > 0 {
		return true
	}
	byDefault := r.engine.AdaptiveByDefault || r.AtLeast(3, 2) || (r.onDatabricks() && r.AtLeast(3, 0))
	return r.Enabled(q, adaptiveKey, byDefault)
}

func (r *run) onDatabricks() bool {
	return r.Env.Spark["spark.databricks.clusterUsageTags.sparkVersion"] != ""
}
