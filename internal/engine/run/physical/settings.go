package physical

import "vonk/internal/engine/conf"

// partitionCount parses a number of partitions. The bound keeps a mistyped one from exhausting memory.
var partitionCount = conf.Between(1, 1<<24)

var (
	coalescePartitions = conf.Declare("spark.sql.adaptive.coalescePartitions.enabled", "true", conf.Bool,
		"Adaptive execution merges small partitions of a shuffle.")
	advisorySize = conf.Declare("spark.sql.adaptive.advisoryPartitionSizeInBytes", "67108864b", conf.Size,
		"The size that adaptive execution merges or splits partitions to.")
	parallelismFirst = conf.Declare("spark.sql.adaptive.coalescePartitions.parallelismFirst", "true", conf.Bool,
		"Merged partitions stay small enough to give every core one.")
	minPartitionSize = conf.Declare("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1048576b", conf.Size,
		"The minimum size of a merged partition.")
	initialPartitions = conf.Declare("spark.sql.adaptive.coalescePartitions.initialPartitionNum", "200", partitionCount,
		"If set, the number of partitions that a shuffle has before they are merged.")
	skewJoin = conf.Declare("spark.sql.adaptive.skewJoin.enabled", "true", conf.Bool,
		"Adaptive execution splits the skewed partitions of a shuffled join.")
	skewRebalance = conf.Declare("spark.sql.adaptive.optimizeSkewsInRebalancePartitions.enabled", "true", conf.Bool,
		"Adaptive execution splits the large partitions of a rebalance.")
	skewFactor = conf.Declare("spark.sql.adaptive.skewJoin.skewedPartitionFactor", "5.0", conf.Float,
		"A skewed partition is more than this many times the median.")
	skewThreshold = conf.Declare("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "268435456b", conf.Size,
		"A skewed partition is larger than this. Unset, it is the size that partitions are merged to.")
	adaptiveBroadcast = conf.Declare("spark.sql.adaptive.autoBroadcastJoinThreshold", "10485760b", conf.Size,
		"If set, the largest join side to broadcast once its true size is known.")
	preferSortMerge = conf.Declare("spark.sql.join.preferSortMergeJoin", "true", conf.Bool,
		"If set to true, a shuffled join sorts and merges. Unset, it hashes.")
	exchangeReuse = conf.Declare("spark.sql.exchange.reuse", "true", conf.Bool,
		"Equal exchanges of a query run once.")
	bucketing = conf.Declare("spark.sql.sources.bucketing.enabled", "true", conf.Bool,
		"A bucketed table is read by bucket where that saves a shuffle.")
	partitionPruning = conf.Declare("spark.sql.optimizer.dynamicPartitionPruning.enabled", "true", conf.Bool,
		"The keys of a broadcast side prune the other side's partitions.")
	runtimeFilters = conf.Declare("spark.sql.optimizer.runtime.bloomFilter.enabled", "true", conf.Bool,
		"The keys of a broadcast side filter the other side's scans.")
	leafParallelism = conf.Declare("spark.sql.leafNodeDefaultParallelism", "1", partitionCount,
		"If set, the number of partitions of range and of local rows. Unset, it is spark.default.parallelism, or one per core.")
)
