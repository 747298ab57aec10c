package pyudf

import (
	"maps"
	"slices"
	"strings"
	"time"

	"vonk/internal/engine/conf"
)

// MaxRecordsPerBatch is the most rows that a vectorized function gets at once.
var MaxRecordsPerBatch = conf.Declare("spark.sql.execution.arrow.maxRecordsPerBatch", "10000", conf.Int,
	"The most rows in a batch that a pandas or Arrow function gets; 0 or less for no limit.")

// How values reach a function, and come back.
var (
	maxBytesPerBatch = conf.Declare("spark.sql.execution.arrow.maxBytesPerBatch", "67108864b", conf.Size,
		"A batch for a pandas or Arrow function takes no more rows once it has this size.")
	safeCasts = conf.Declare("spark.sql.execution.pandas.convertToArrowArraySafely", "true", conf.Bool,
		"A pandas value that does not fit its column's type is an error, instead of being truncated.")
	columnsByName = conf.Declare("spark.sql.legacy.execution.pandas.groupedMap.assignColumnsByName", "true", conf.Bool,
		"The columns that a pandas function returns are matched by name, not by position.")
	intToDecimal = conf.Declare("spark.sql.execution.pythonUDF.pandas.intToDecimalCoercionEnabled", "false", conf.Bool,
		"A pandas function may return integers for a decimal column.")
	binaryAsBytes = conf.Declare("spark.sql.execution.pyspark.binaryAsBytes", "true", conf.Bool,
		"Python gets a binary value as bytes, and otherwise as a bytearray.")
	largeTypes = conf.Declare("spark.sql.execution.arrow.useLargeVarTypes", "false", conf.Bool,
		"Arrow functions and toArrow get large_string and large_binary.")
)

// How long workers live. A session's setting falls back to the application's.
var (
	reuseWorkers = conf.Declare("spark.python.worker.reuse", "true", conf.Bool, "A Python worker runs further tasks after its first.")

	_ = conf.Declare("spark.python.worker.idleTimeoutSeconds", "0", conf.Duration(time.Second),
		"How long a Python worker may be silent before killOnIdleTimeout applies; 0 for no limit.")
	killIdleWorker = conf.Declare("spark.python.worker.killOnIdleTimeout", "false", conf.Bool,
		"A Python worker that is silent for idleTimeoutSeconds is killed, and its query fails.")
	udfTimeout = conf.Declare("spark.sql.execution.pyspark.udf.idleTimeoutSeconds", "0", conf.Duration(time.Second),
		"Overrides spark.python.worker.idleTimeoutSeconds for one session.")
	killIdleUDF = conf.Declare("spark.sql.execution.pyspark.udf.killOnIdleTimeout", "false", conf.Bool,
		"Overrides spark.python.worker.killOnIdleTimeout for one session.")
)

// environmentPrefix begins the settings that give workers an environment variable.
const environmentPrefix = "spark.executorEnv."

// workerOptions is what a query's settings say of its workers.
type workerOptions struct {
	env     []string // NAME=value, sorted
	reuse   bool
	timeout time.Duration // 0 for none
}

func workerOptionsIn(c conf.Conf) workerOptions {
	options := workerOptions{reuse: reuseWorkers.In(c)}
	values := c.Values()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if name, ok := strings.CutPrefix(key, environmentPrefix); ok {
			options.env = append(options.env, name+"="+values[key])
		}
	}
	if killIdleUDF.In(c) {
		options.timeout = udfTimeout.In(c)
	}
	return options
}
