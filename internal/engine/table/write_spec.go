package table

import (
	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// SaveMode says what a write does about existing data.
type SaveMode string

// Spark's save modes, under the names that explain shows and a Delta log records.
const (
	ErrorIfExists SaveMode = "ErrorIfExists"
	Append        SaveMode = "Append"
	Overwrite     SaveMode = "Overwrite"
	Ignore        SaveMode = "Ignore"
)

// WriteSpec says what to write, and where.
type WriteSpec struct {
	Format  string // the name under which its provider is registered
	Path    string
	Mode    SaveMode
	Options option.Map
	Schema  *types.Type // of the batches, with the partition columns
	Conf    conf.Conf

	PartitionBy []string
	// Each file keeps the order of its rows, so for sortBy the caller sorts the input within its partitions.
	BucketBy []string
	Buckets  int
	// StaticPartition has the values that INSERT ... PARTITION gives the first partition columns, as in literals of their types.
	// An overwrite replaces only that partition. The batches have the values too.
	StaticPartition []any
	// PartitionFolders has a table's registered folders, by the name that this write would give each partition.
	// An overwrite of a partition replaces all of its folders.
	PartitionFolders map[string][]string

	// Definition is set for the write that creates or replaces a table of the catalog.
	Definition *Definition
	// Coordinate is set for a write to a table of the catalog.
	Coordinate Coordinator
	// Session is the session that writes.
	Session Session
}

// Definition is what a statement declares about a new table, for a SelfDescribing provider to store.
type Definition struct {
	Properties map[string]string
	Comment    string
	NotNull    []string
	// Like is a table of the same format, whose constraints and properties the new one takes, or nil.
	Like *Ref
	// Replace says that the definition, the columns and the partitioning replace those that the table has, as in REPLACE TABLE.
	Replace bool
}

// Session is what a sink may ask of the session that writes.
type Session interface {
	// BindPredicate resolves a condition in SQL, such as a CHECK constraint in the table's log, against the columns of a schema.
	BindPredicate(text string, schema *types.Type) (Predicate, error)
	// Report sets a setting in which Spark's users look for the outcome of a write.
	Report(key, value string)
}

// Predicate is a resolved condition on rows. Tasks share one.
type Predicate interface {
	// Compile returns an evaluator for one task.
	Compile() RowSelector
}

// RowSelector evaluates a Predicate. It is not safe for concurrent use.
type RowSelector interface {
	// Select returns the rows of a batch for which the condition is true.
	Select(*kernel.Context, *vector.Batch) ([]int32, error)
}

// OverwriteModeOption says whether an overwrite replaces all partitions (static), or only those that get rows (dynamic).
const OverwriteModeOption = "partitionOverwriteMode"

const dynamicMode = "DYNAMIC"

var (
	parseOverwriteMode = conf.OneOf("STATIC", dynamicMode)

	overwriteMode = conf.Declare("spark.sql.sources."+OverwriteModeOption, "STATIC", parseOverwriteMode,
		"DYNAMIC overwrites only the partitions that get rows.")
)

// AsksForDynamicOverwrite reports whether the write is an overwrite in dynamic mode, whatever its partition columns are.
func (spec WriteSpec) AsksForDynamicOverwrite() (bool, error) {
	options := option.NewParser(spec.Options, spec.Conf)
	mode := option.Parse(options, parseOverwriteMode, overwriteMode.In(spec.Conf), OverwriteModeOption)
	return spec.Mode == Overwrite && mode == dynamicMode, options.Err()
}

// IsDynamicOverwrite reports whether the write replaces only the partitions that get rows.
func (spec WriteSpec) IsDynamicOverwrite() (bool, error) {
	asks, err := spec.AsksForDynamicOverwrite()
	hasDynamicColumns := len(spec.StaticPartition) < len(spec.PartitionBy)
	return asks && hasDynamicColumns, err
}
