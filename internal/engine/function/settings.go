package function

import "vonk/internal/engine/conf"

var nullInEmptyList = conf.Declare("spark.sql.legacy.nullInEmptyListBehavior", "false", conf.Bool,
	"NULL IN an empty list or subquery is NULL instead of false. Unset, it is so when ANSI mode is off.")

// NullInEmptyListIsNull reports whether NULL IN () is NULL rather than false.
func NullInEmptyListIsNull(c conf.Conf) bool {
	if nullInEmptyList.IsSet(c) {
		return nullInEmptyList.In(c)
	}
	return !conf.ANSI.In(c)
}

// The settings that more than one package obeys.
var (
	CharAsString = conf.Declare("spark.sql.legacy.charVarcharAsString", "false", conf.Bool,
		"CHAR and VARCHAR are STRING: values are neither padded nor checked for their length.")
	StorePolicy = conf.Declare("spark.sql.storeAssignmentPolicy", "ANSI", conf.OneOf("ANSI", "LEGACY", "STRICT"),
		"Which casts INSERT adds implicitly.")
)

var legacyBrackets = conf.Declare("spark.sql.legacy.castComplexTypesToString.enabled", "false", conf.Bool,
	"A cast to a string puts structs and maps in square brackets, and leaves out the NULLs inside a value.")
