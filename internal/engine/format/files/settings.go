package files

import "vonk/internal/engine/conf"

var (
	openCost        = conf.Declare("spark.sql.files.openCostInBytes", "4194304b", conf.Size, "What opening a file counts as, in bytes, when files are packed into tasks.")
	minPartitions   = conf.Declare("spark.sql.files.minPartitionNum", "1", conf.Between(1, 1<<24), "The number of tasks that a scan aims for at least. Unset, it is the number of cores.")
	maxPartitions   = conf.Declare("spark.sql.files.maxPartitionNum", "2147483647", conf.Between(1, 1<<31-1), "The number of tasks that a scan aims for at most.")
	IgnoreMissing   = conf.Declare("spark.sql.files.ignoreMissingFiles", "false", conf.Bool, "Skips files that were deleted after they were listed.")
	inferPartitions = conf.Declare("spark.sql.sources.partitionColumnTypeInference.enabled", "true", conf.Bool, "Gives partition columns the type that their values suggest, instead of string.")

	// IgnoreCorrupt is obeyed by scans here, and by formats when they infer a schema.
	IgnoreCorrupt = conf.Declare("spark.sql.files.ignoreCorruptFiles", "false", conf.Bool, "Skips the rest of a file that cannot be read.")

	maxRecords    = conf.Declare("spark.sql.files.maxRecordsPerFile", "0", conf.Int, "The most rows in a written file; 0 for no limit.")
	overwriteMode = conf.Declare("spark.sql.sources.partitionOverwriteMode", "STATIC", overwriteModes, "DYNAMIC overwrites only the partitions that get rows.")
)

var overwriteModes = conf.OneOf("STATIC", "DYNAMIC")
