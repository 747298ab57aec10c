package files

import (
	"math"

	"vonk/internal/engine/conf"
)

// marksSuccessOption is Hadoop's name for the setting. It may be given with or without "spark.hadoop.", or as a write's option.
const marksSuccessOption = "mapreduce.fileoutputcommitter.marksuccessfuljobs"

// maxMinPartitions keeps a mistyped setting from cutting the files into more splits than memory holds.
const maxMinPartitions = 1 << 24

// Scans obey these, and so do formats when they infer a schema.
var (
	IgnoreMissing = conf.Declare("spark.sql.files.ignoreMissingFiles", "false", conf.Bool,
		"Skips files that were deleted after they were listed.")
	IgnoreCorrupt = conf.Declare("spark.sql.files.ignoreCorruptFiles", "false", conf.Bool,
		"Skips the rest of a file that cannot be read.")
)

var (
	openCost = conf.Declare("spark.sql.files.openCostInBytes", "4194304b", conf.Size,
		"The cost of opening a file, in bytes, when files are packed into tasks.")
	minPartitions = conf.Declare("spark.sql.files.minPartitionNum", "1", conf.Between(1, maxMinPartitions),
		"The least number of tasks that a scan aims for. Unset, it is the number of cores.")
	maxPartitions = conf.Declare("spark.sql.files.maxPartitionNum", "2147483647", conf.Between(1, math.MaxInt32),
		"The greatest number of tasks that a scan aims for.")
	warnOfMisreads = conf.Declare("spark.vonk.files.warnOfMisreads", "true", conf.Bool,
		"Warns when the beginning of a CSV or JSON file looks misread.")

	inferPartitions = conf.Declare("spark.sql.sources.partitionColumnTypeInference.enabled", "true", conf.Bool,
		"Infers the types of partition columns from their values. Turned off, they are strings.")
	ignoreInvalidPaths = conf.Declare("spark.sql.files.ignoreInvalidPartitionPaths", "false", conf.Bool,
		"Leaves out the folders that are not partitions of a partitioned table, instead of failing.")
	validatePartitions = conf.Declare("spark.sql.sources.validatePartitionColumns", "true", conf.Bool,
		"Fails on a partition value that does not fit the given schema, instead of reading it as NULL.")

	maxRecords = conf.Declare("spark.sql.files.maxRecordsPerFile", "0", conf.Int,
		"The most rows in a written file; 0 for no limit.")
	marksSuccess = conf.Declare("spark.hadoop."+marksSuccessOption, "true", conf.Bool,
		"Leaves a _SUCCESS file in a folder that was written.")
)
