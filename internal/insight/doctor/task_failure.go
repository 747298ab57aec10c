package doctor

import (
	"strings"

	"vonk/internal/insight/app"
)

var taskFailure = &Rule{
	ID: "task-failure",
	Sign: "Any other failure, traced past retries, killed tasks and wrapping exceptions to its root cause. " +
		"After `vonk run` it also covers an exception in the script itself, which Spark's own logs do not record.",
	Fix:             "Read the message, and look at the line of your own code that the finding gives.",
	Picture:         StagePicture,
	describeFailure: describeTaskFailure,
}

// The fixes for Spark's most common errors.
var knownErrors = []struct{ phrase, fix string }{
	{"CAST_INVALID_INPUT", "Clean that value first, or use `try_cast`, which returns NULL for it."},
	{"CAST_OVERFLOW", "Cast to a wider type, or use `try_cast`, which returns NULL."},
	{"DIVIDE_BY_ZERO", "Filter out the zeros, or use `try_divide`, which returns NULL."},
	{"ARITHMETIC_OVERFLOW", "Cast to a wider type first, or use `try_add` or `try_multiply`."},
	{"CANNOT_PARSE_TIMESTAMP", "Correct the pattern, or use `try_to_timestamp`, which returns NULL."},
	{"INVALID_ARRAY_INDEX", "Check the array's size, or use `F.get` or `try_element_at`, which return NULL."},
	{"MALFORMED_RECORD", "Correct the schema, or read with `mode=\"PERMISSIVE\"` and look at the corrupt record column."},
	{"FILE_NOT_EXIST", "The files changed during the run. Do not overwrite a path that is being read; " +
		"after an outside change, run `REFRESH TABLE`."},
	{"UNRESOLVED_COLUMN", "Correct the column's name; `df.printSchema()` lists the available columns."},
	{"No space left on device", "Give `spark.local.dir` more disk, or shuffle and spill less."},
	{"NoneType", "A NULL reaches Python as `None`: handle it in the function."},
}

func describeTaskFailure(_ *run, cause *failure, f *Finding) {
	if cause.fatal {
		f.summarize("%s fails: %s", cause.place(), headline(cause.text))
	} else {
		f.summarize("%s has tasks that failed and were retried: %s", cause.place(), headline(cause.text))
	}
	for _, known := range knownErrors {
		if strings.Contains(cause.text, known.phrase) {
			f.addFix("%s", known.fix)
			break
		}
	}
	switch frame := userFrame(cause.text); {
	case frame != "":
		f.addFix("Look at %s, the last line of your own code before the error.", frame)
	case cause.executor != nil && cause.executor.ID != app.Driver:
		f.addFix("Read the log of executor %s on `%s`, where it first happened.", cause.executor.ID, cause.executor.Host)
	case len(f.Fixes) == 0 && f.Source != "":
		f.addFix("Look at what runs for the action at %s; the driver's output has the whole error.", f.Source)
	case len(f.Fixes) == 0:
		f.addFix("Read the whole error in the driver's output.")
	}
}
