package cli

import (
	"fmt"
	"io"

	"vonk/internal/insight/report"
)

// ReportRun writes the diagnosis that ends a run: two lines when all is well. logPath is the run's closed event
// log, and traceback is what Python printed if the script died in the driver. A log that cannot be read is said in
// one line and is no error, since the script's own exit code must pass through.
func ReportRun(w io.Writer, logPath, traceback string) {
	if err := report.AfterRun(w, logPath, traceback); err != nil {
		_, _ = fmt.Fprintln(w, "vonk: no diagnosis:", report.Text(err.Error()))
	}
}
