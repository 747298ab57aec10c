package table

import (
	"context"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
)

// Table is data that can be scanned. It stands for the rows that were there when it was opened, and is safe for concurrent use.
type Table interface {
	Describe() Description
	// Identity is equal for two tables only if they read the same data with the same options.
	Identity() string
	Schema() *types.Type
	Layout() Layout
	// Stats estimates the table's size. Planning calls it often, so the table keeps the answer, unless the context was cancelled.
	Stats(context.Context) Stats
	// Pushes reports whether a scan would use the filter to skip data. Explain lists those filters.
	Pushes(Filter) bool
	// Scan divides the work of a request. It is called just before its stage runs.
	Scan(context.Context, Request) (*Scan, error)
}

// Refreshable is a Table that can be opened again, to see what was written since.
type Refreshable interface {
	// Refresh returns the table as it is now. It keeps its columns, unless its provider is SelfDescribing.
	Refresh(context.Context) (Table, error)
}

// Versioned is a Refreshable table with numbered commits. A DataFrame of one always reads the latest, unless it asked for another.
type Versioned interface {
	Refreshable
	// IsSuperseded reports whether the table was opened at its latest version, and any process may have committed since.
	IsSuperseded(context.Context) bool
}

// FileLister is a Table that is stored in files.
type FileLister interface {
	// InputFiles returns their URIs, as DataFrame.inputFiles does.
	InputFiles() []string
}

// Adviser is a Table that can tell when it was opened with the wrong options, such as the wrong separator.
type Adviser interface {
	// Advise issues warnings to the context's session.
	Advise(context.Context)
}

// Description is how explain and the event log show the scan of a table. It is for display only.
type Description struct {
	Format   string // such as parquet
	Operator string // Spark's name for such a scan, such as FileScan or BatchScan
	Location string // such as InMemoryFileIndex(1 paths)[file:/data/sales]; empty if there is none to show
	// CountsFiles says that a Scan has Files, Bytes and Folders, which are then shown as metrics.
	CountsFiles bool
}

// Layout is how a table's rows are stored. The zero value suits a table that has no files.
type Layout struct {
	Roots       []string // the paths that it was opened with, in canonical form and without secrets
	PartitionBy []string // columns whose values are known for each file before it is opened
	BucketBy    []string
	Buckets     int
	// Latest is the version of a Versioned table that was opened at its latest one, and otherwise nil.
	Latest *int64
	// Properties are those that the table keeps with its data, or nil if it keeps none.
	Properties map[string]string
	// Metadata, unless nil, is a hidden column that says where each row is stored. A Request may ask for it.
	Metadata *types.Field
}

// MetadataName is the usual name of Layout.Metadata.
const MetadataName = "_metadata"

// Stats estimates a table.
type Stats struct {
	Rows    int64
	Bytes   int64 // as stored
	Columns map[string]ColumnStats
}

// ColumnStats estimates a column. It guides plans and never decides a result.
type ColumnStats struct {
	Min, Max any   // as in a literal; nil if unknown
	Distinct int64 // 0 if unknown
	Nulls    int64
}

// Request says what a scan must read.
type Request struct {
	// Schema has the wanted fields, possibly none, in the order of Reader.Column. Its structs may
	// leave out fields.
	Schema *types.Type
	// Filters hold for every row that the query keeps. A scan may use them to skip data, and need
	// not: the engine tests the rows again.
	Filters []Filter
	// Prune, if set, takes the values of Layout.PartitionBy for some partitions, a row each, and
	// returns the rows to read.
	Prune func(*vector.Batch) ([]int32, error)
	// ByBucket asks for exactly one partition a bucket.
	ByBucket bool

	Conf  conf.Conf
	Cores int
}

// Scan is a request divided into partitions, in the order of the table's rows.
type Scan struct {
	Partitions int
	// Open starts reading a partition. It may be called again for the same one.
	Open func(task *Task, partition int) (Reader, error)

	Files, Bytes, Folders int64 // what is left to read after pruning
}

// Task is the part of a task that a reader or writer sees. A reader keeps File current, and takes each
// batch's memory from Arena or from buffers that it reuses.
type Task struct {
	*kernel.Context
	Memory    *memory.Reservation // for buffers
	BatchSize int

	// A reader or writer adds to these.
	Bytes, Files, MalformedRows int64
}

// Reader reads one partition, a batch at a time. It decodes only what is asked for, so that the
// engine can filter on some columns before it pays for the others.
type Reader interface {
	// Next moves to the next batch and returns its rows, at most BatchSize, or 0 at the end.
	Next() (int, error)
	// Column returns a column of the current batch, at the ascending rows or, if rows is nil, whole.
	// It is called at most once a column and batch. The result is valid until Next.
	Column(col int, rows []int32) (*vector.Vector, error)
	Close() error
}
