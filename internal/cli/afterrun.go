package cli

import (
	"fmt"
	"io"

	"vonk/internal/eventlog"
	"vonk/internal/insight/doctor"
	"vonk/internal/insight/report"
	"vonk/internal/launch"
)

// reportRun writes the diagnosis that ends a run: two lines when all is well. A log that cannot be read is reported in
// one line and is not an error, since the script's own exit code must pass through.
func reportRun(w io.Writer, outcome launch.Outcome) {
	ending := doctor.Ending{Traceback: eventlog.RedactText(outcome.Traceback), ExitCode: outcome.ExitCode, Succeeded: outcome.ExitCode == 0}
	if err := report.AfterRun(w, outcome.LogPath, ending); err != nil {
		_, _ = fmt.Fprintln(w, "vonk: no diagnosis:", report.Text(err.Error()))
	}
}
