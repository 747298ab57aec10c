package parquet

import (
	"cmp"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
)

// The values of spark.sql.parquet.outputTimestampType.
const (
	storeInt96  = "INT96"
	storeMicros = "TIMESTAMP_MICROS"
	storeMillis = "TIMESTAMP_MILLIS"
)

var (
	mergeSchema = conf.Declare("spark.sql.parquet.mergeSchema", "false", conf.Bool,
		"Infers a schema from every Parquet file instead of the first.")
	pushFilters = conf.Declare("spark.sql.parquet.filterPushdown", "true", conf.Bool,
		"Skips Parquet row groups and pages by their statistics.")
	binaryAsString = conf.Declare("spark.sql.parquet.binaryAsString", "false", conf.Bool,
		"Infers string for Parquet BINARY columns that have no annotation.")
	inferNTZ = conf.Declare("spark.sql.parquet.inferTimestampNTZ.enabled", "true", conf.Bool,
		"Infers timestamp_ntz for Parquet timestamps that are not adjusted to UTC.")
	nanosAsLong = conf.Declare("spark.sql.legacy.parquet.nanosAsLong", "false", conf.Bool,
		"Infers bigint for Parquet timestamps in nanoseconds.")
	readFieldIDs = conf.Declare("spark.sql.parquet.fieldId.read.enabled", "false", conf.Bool,
		"Finds Parquet columns by the parquet.field.id of a schema's fields instead of their names.")
	readRebase = conf.Declare("spark.sql.parquet.datetimeRebaseModeInRead", rebaseCorrected, rebaseModes,
		"The calendar of ancient dates in Parquet files that do not name theirs.")
	readRebase96 = conf.Declare("spark.sql.parquet.int96RebaseModeInRead", rebaseCorrected, rebaseModes,
		"The calendar of ancient INT96 timestamps in Parquet files that do not name theirs.")
	ignoreNoIDs = conf.Declare("spark.sql.parquet.fieldId.read.ignoreMissing", "false", conf.Bool,
		"Reads NULLs, instead of failing, from a Parquet file without field ids under a schema that has some.")
	respectUnknown = conf.Declare("spark.sql.parquet.reader.respectUnknownTypeAnnotation.enabled", "false", conf.Bool,
		"Infers void for Parquet columns that are annotated as UNKNOWN.")

	writeFieldIDs = conf.Declare("spark.sql.parquet.fieldId.write.enabled", "true", conf.Bool,
		"Writes the parquet.field.id of a schema's fields to Parquet files.")
	compression = conf.Declare("spark.sql.parquet.compression.codec", "snappy", parseCodec,
		"The codec of written Parquet files.")
	timestampType = conf.Declare("spark.sql.parquet.outputTimestampType", storeInt96, conf.OneOf(storeInt96, storeMicros, storeMillis),
		"How Parquet files store timestamps.")
	legacyFormat = conf.Declare("spark.sql.parquet.writeLegacyFormat", "false", conf.Bool,
		"Writes decimals, arrays and maps as Spark 1.4 did, for Hive and Impala.")
	writeRebase = conf.Declare("spark.sql.parquet.datetimeRebaseModeInWrite", rebaseCorrected, rebaseModes,
		"The calendar in which ancient dates are written to Parquet.")
	writeRebase96 = conf.Declare("spark.sql.parquet.int96RebaseModeInWrite", rebaseCorrected, rebaseModes,
		"The calendar in which ancient INT96 timestamps are written to Parquet.")
)

// Parquet's own settings, which may be options of a reader or writer, or settings of the session.
const (
	codecKey      = "parquet.compression"
	groupSizeKey  = "parquet.block.size"
	pageSizeKey   = "parquet.page.size"
	pageRowsKey   = "parquet.page.row.count.limit"
	dictionaryKey = "parquet.enable.dictionary"
)

// parquetSettings returns a parser of Parquet's own settings. An option wins over the session.
func parquetSettings(given option.Map, c conf.Conf) *option.Parser {
	merged := option.Map{}
	for _, key := range []string{codecKey, groupSizeKey, pageSizeKey, pageRowsKey, dictionaryKey, VerifyChecksums} {
		session, _ := c.Get(key)
		hadoop, _ := c.Get("spark.hadoop." + key)
		if value := cmp.Or(given.Text(key, ""), session, hadoop); value != "" {
			merged[key] = value
		}
	}
	if name, ok := given.Get("compression"); ok {
		merged[codecKey] = name
	}
	return option.NewParser(merged, c)
}
