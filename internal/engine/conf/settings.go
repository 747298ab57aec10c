package conf

// SparkVersion is the release of Spark whose behaviour and formats vonk has.
const SparkVersion = "4.1.2"

// The settings that several packages obey. The others are declared where they are used.
var (
	ANSI          = Declare("spark.sql.ansi.enabled", "true", Bool, "Overflow, bad casts and division by zero are errors instead of NULL.")
	CaseSensitive = Declare("spark.sql.caseSensitive", "false", Bool, "Names of columns differ by letter case.")
	TimeZone      = Declare("spark.sql.session.timeZone", machineZone(), Zone, "The zone in which timestamps are read and shown.")
	TimestampType = Declare("spark.sql.timestampType", "TIMESTAMP_LTZ", OneOf("TIMESTAMP_LTZ", "TIMESTAMP_NTZ"),
		"What the type name TIMESTAMP means.")
	TimeParserPolicy = Declare("spark.sql.legacy.timeParserPolicy", "CORRECTED", OneOf("CORRECTED", "EXCEPTION", "LEGACY"),
		"LEGACY reads and formats by a datetime pattern as Spark 2 did; EXCEPTION fails where only that would read a text.")

	ShufflePartitions = Declare("spark.sql.shuffle.partitions", "200", Between(1, 1<<24),
		"Partitions of a shuffle, before adaptive execution coalesces them.")
	Adaptive = Declare("spark.sql.adaptive.enabled", "true", Bool,
		"Plans the rest of a query again after each stage, from true sizes.")
	BroadcastLimit = Declare("spark.sql.autoBroadcastJoinThreshold", "10485760b", Size,
		"The largest join side to broadcast; -1 for none. Unset, it is a sixth of the memory pool.")
	MaxPartitionBytes = Declare("spark.sql.files.maxPartitionBytes", "134217728b", Size, "The most bytes of files that one task reads.")
	BatchSize         = Declare("spark.vonk.batchSize", "4096", Between(1, 1<<16), "Rows in a batch.")
)
