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
