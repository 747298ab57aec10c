package ast

import "vonk/internal/engine/data/types"

// Statement is a Query, or a command that package command runs. The DataFrame writers build
// commands too.
type Statement interface {
	statement()
}

// Stmt is embedded in every statement.
type Stmt struct{}

func (*Stmt) statement() {}

// Query is a statement that only yields rows.
type Query struct {
	Stmt
	Relation Relation
}

// Explain is EXPLAIN.
type Explain struct {
	Stmt
	Mode      string // simple, extended, codegen, cost or formatted
	Statement Statement
}

// SetConf is SET. Without a Value it shows Key, and without a Key every setting.
type SetConf struct {
	Stmt
	Key     string
	Value   *string
	Verbose bool // SET -v
}

// ResetConf is RESET. Without a Key it resets every setting.
type ResetConf struct {
	Stmt
	Key string
}

// Use chooses the current database or, with Catalog, the current catalog.
type Use struct {
	Stmt
	Name    []string
	Catalog bool
}

// CreateDatabase is CREATE DATABASE.
type CreateDatabase struct {
	Stmt
	Name              []string
	IfNotExists       bool
	Comment, Location string
	Properties        map[string]string
}

// AlterDatabase changes what is not empty.
type AlterDatabase struct {
	Stmt
	Name       []string
	Location   string
	Properties map[string]string
}

// DropDatabase is DROP DATABASE.
type DropDatabase struct {
	Stmt
	Name              []string
	IfExists, Cascade bool
}

// SaveMode says what a write does when its target exists.
type SaveMode uint8

// The save modes.
const (
	ErrorIfExists SaveMode = iota
	Ignore
	Append
	Overwrite
)

// ColumnDef declares a column of a table or view.
type ColumnDef struct {
	Name    string
	Type    *types.Type // nil in a view
	Sized   string      // such as varchar(10), when Type is a string with a length
	NotNull bool
	Comment *string
	Default string // the text of an expression, or empty
}

// Layout says how rows are stored.
type Layout struct {
	Format      string // empty for the session's default
	Options     map[string]string
	PartitionBy []string
	Buckets     int // 0 for none
	BucketBy    []string
	SortBy      []string
}

// CreateTable is CREATE TABLE in every form, saveAsTable, and writeTo's create and replace.
type CreateTable struct {
	Stmt
	Layout
	Name              []string
	Mode              SaveMode // IF NOT EXISTS is Ignore, and OR REPLACE is Overwrite
	MustExist         bool     // REPLACE TABLE
	SaveAsTable       bool     // its Overwrite replaces the rows, and not always the definition
	Hive              bool     // STORED AS
	Columns           []ColumnDef
	Query             Relation // may be nil
	Like              []string
	Comment, Location string
	Properties        map[string]string
}

// ViewScope says who sees a view, and for how long.
type ViewScope uint8

// The scopes.
const (
	PermanentView ViewScope = iota
	TempView
	GlobalTempView
)

// CreateView is CREATE VIEW, ALTER VIEW AS, or createTempView and its variants.
type CreateView struct {
	Stmt
	Name       []string
	Scope      ViewScope
	Mode       SaveMode // IF NOT EXISTS is Ignore, and OR REPLACE is Overwrite
	Alter      bool     // the view exists, and keeps its scope, comment and properties
	Columns    []ColumnDef
	Comment    string
	Properties map[string]string
	Query      Relation
	Text       string // of Query; empty for a DataFrame
}

// DropTable is DROP TABLE or DROP VIEW.
type DropTable struct {
	Stmt
	Name           []string
	View, IfExists bool
}

// PartitionValue is one entry of PARTITION (...). Without a Value, the data decides.
type PartitionValue struct {
	Column string
	Value  Expr
}

// Insert is INSERT, insertInto, and writeTo's append and overwrites.
type Insert struct {
	Stmt
	// FromWriter says that it is insertInto or saveAsTable, whose options count only if Format and the table are both Delta.
	FromWriter bool
	Format     string // the writer's
	Table      []string
	Overwrite  bool
	Dynamic    bool // overwrites only the partitions that get rows, whatever the settings say
	Partition  []PartitionValue
	Columns    []string
	ByName     bool
	Options    map[string]string
	Query      Relation
}

// Save writes rows to a path: DataFrameWriter.save, or INSERT OVERWRITE DIRECTORY.
type Save struct {
	Stmt
	Layout
	Path  string
	Mode  SaveMode
	Query Relation
}

// Truncate is TRUNCATE TABLE.
type Truncate struct {
	Stmt
	Table     []string
	Partition []PartitionValue
}

// RenameTable is ALTER TABLE or VIEW ... RENAME TO.
type RenameTable struct {
	Stmt
	Name, To []string
	View     bool
}

// AlterTable changes what is not empty in the definition of a table or view.
type AlterTable struct {
	Stmt
	Name       []string
	View       bool
	AddColumns []ColumnDef
	Column     *ColumnDef // gets this Comment or, without one, this Default
	Comment    *string
	Location   string
	Set        map[string]string
	Unset      []string
}

// AlterPartitions is ADD PARTITION, DROP PARTITION or, with no Partitions, RECOVER PARTITIONS.
type AlterPartitions struct {
	Stmt
	Table      []string
	Drop       bool
	Lenient    bool // IF EXISTS or IF NOT EXISTS
	Partitions [][]PartitionValue
	Locations  []string // of each partition that is added; empty for its usual folder
	Repair     Repair   // with no Partitions
}

// Repair says what MSCK REPAIR TABLE does.
type Repair uint8

// The kinds of repair.
const (
	AddPartitions  Repair = iota // those whose folders exist
	DropPartitions               // those whose folders are gone
	SyncPartitions               // both
)

// AnalyzeTable is ANALYZE TABLE or, with no Table, ANALYZE TABLES in Database.
type AnalyzeTable struct {
	Stmt
	Table, Database    []string
	NoScan, AllColumns bool
	Columns            []string
}

// CacheTable is CACHE TABLE. With a Query it first makes the temporary view Name.
type CacheTable struct {
	Stmt
	Name  []string
	Lazy  bool
	Level string // such as MEMORY_ONLY; empty for the default
	Query Relation
}

// UncacheTable is UNCACHE TABLE or, with no Name, CLEAR CACHE.
type UncacheTable struct {
	Stmt
	Name     []string
	IfExists bool
}

// Refresh forgets what is cached of a Table or of the files under a Path.
type Refresh struct {
	Stmt
	Table []string
	Path  string
}

// ShowKind is what a Show lists.
type ShowKind uint8

// The kinds.
const (
	ShowCatalogs ShowKind = iota
	ShowCurrent
	ShowDatabases
	ShowTables
	ShowTablesExtended
	ShowViews
	ShowFunctions
	ShowUserFunctions
	ShowSystemFunctions
	ShowColumns
	ShowPartitions
	ShowProperties
	ShowCreateTable
)

// Show is SHOW.
type Show struct {
	Stmt
	Kind      ShowKind
	Name      []string // the database or table to look in
	Pattern   *string  // LIKE, or the key of a property
	Partition []PartitionValue
}

// DescribeKind is what a DescribeObject describes.
type DescribeKind uint8

// The kinds.
const (
	DescribeTable DescribeKind = iota
	DescribeQuery
	DescribeDatabase
	DescribeFunction
)

// DescribeObject is DESCRIBE.
type DescribeObject struct {
	Stmt
	Kind     DescribeKind
	Name     []string
	Column   string
	Query    Relation
	Extended bool
}
