package doctor

import (
	"cmp"
	"fmt"
	"syscall"

	"vonk/internal/insight/app"
)

var scriptExit = &Rule{
	ID: "script-exit",
	Sign: "The script exited with a code other than 0 or was killed, and no error in the log explains it. " +
		"`vonk run` writes the code into the log, on any engine.",
	Fix:             "Read the end of the script's output. If it was killed, check what limits its memory or time.",
	Picture:         StagePicture,
	describeFailure: describeScriptExit,
}

func describeScriptExit(_ *run, cause *failure, f *Finding) {
	f.summarize("%s", cause.text)
	if cause.killed {
		f.addFix("Find out what stopped it: a person, a scheduler's time limit, or the kernel when memory ran out (`dmesg` shows that).")
	} else {
		f.addFix("Read the end of the script's output, and look for the `sys.exit` that returns this code.")
	}
}

// Ending is how a script ended. The zero value says nothing.
type Ending struct {
	// Traceback is what Python printed if the script died in the driver.
	Traceback string
	ExitCode  int
	// Succeeded says that it exited with 0, so it caught the errors that the log has.
	Succeeded bool
}

// endingOf returns what a log says of its script's end.
func endingOf(a *app.App) Ending {
	return Ending{Traceback: a.ScriptFailure.Error, ExitCode: cmp.Or(a.ScriptFailure.ExitCode, a.ExitCode)}
}

// As a shell does, the launcher reports death by a signal as this plus the signal's number.
const (
	signalBase = 128
	lastSignal = 31
)

// unexplainedExit returns the failure of a script that ended badly, or nil if it did not or if an error explains it.
func (r *run) unexplainedExit(code int, explained bool) *failure {
	f := &failure{rule: scriptExit, fatal: true, inScript: true}
	switch {
	case r.Log.Abandoned && r.End == 0:
		f.killed = true
		f.text = "The log ends abruptly, and no process here is writing it: vonk was killed, unless this is a copy of a running log."
	case code > signalBase && code <= signalBase+lastSignal:
		f.killed = true
		signal := syscall.Signal(code - signalBase)
		f.text = fmt.Sprintf("The script was stopped by signal %d (%s), with exit code %d.", int(signal), signal, code)
	case code != 0 && !explained:
		f.text = fmt.Sprintf("The script exited with code %d.", code)
	default:
		return nil
	}
	return f
}
