package sparkerr

// The conditions that the engine's own code tests for. Any other is written out where it is raised.
const (
	AmbiguousColumnReference    = "AMBIGUOUS_COLUMN_REFERENCE"
	AmbiguousReference          = "AMBIGUOUS_REFERENCE"
	DataSourceNotFound          = "DATA_SOURCE_NOT_FOUND"
	FailedReadFile              = "FAILED_READ_FILE.NO_HINT"
	FailedReadFooter            = "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER"
	FileNotExist                = "FAILED_READ_FILE.FILE_NOT_EXIST"
	MissingAggregation          = "MISSING_AGGREGATION"
	MissingGroupBy              = "MISSING_GROUP_BY"
	NestedAggregateFunction     = "NESTED_AGGREGATE_FUNCTION"
	PathNotFound                = "PATH_NOT_FOUND"
	RequiresSinglePartNamespace = "REQUIRES_SINGLE_PART_NAMESPACE"
	SchemaNotFound              = "SCHEMA_NOT_FOUND"
	TableOrViewNotFound         = "TABLE_OR_VIEW_NOT_FOUND"
	UnexpectedInputType         = "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE"
	UnresolvedRoutine           = "UNRESOLVED_ROUTINE"
	UnsupportedDatatype         = "UNSUPPORTED_DATATYPE"
	UnsupportedOperation        = "UNSUPPORTED_OPERATION"
)
