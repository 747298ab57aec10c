package application

import (
	"context"
	"fmt"
	"math"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/format/files"
	"vonk/internal/eventlog"
	"vonk/internal/terminal"
)

var (
	logEnabled = conf.Declare("spark.eventLog.enabled", "true", conf.Bool, "Writes an event log.")
	logDir     = conf.Declare("spark.eventLog.dir", "", conf.Text,
		"The folder of event logs. Unset, it is a per-user folder that keeps only the latest.")
	logCompressed = conf.Declare("spark.eventLog.compress", "false", conf.Bool, "Writes the event log in zstd.")
	logRolls      = conf.Declare("spark.eventLog.rolling.enabled", "false", conf.Bool,
		"Writes the event log as a folder of parts. Unset, the log of a server becomes one when it outgrows a part.")
	logPartBytes = conf.Declare("spark.eventLog.rolling.maxFileSize", "128m", conf.Size, "The most text in one part of a rolling log.")
	logKeptParts = conf.Declare("spark.history.fs.eventLog.rolling.maxFilesToRetain", "2147483647", conf.Between(1, math.MaxInt32),
		"How many parts of a rolling log keep their events. Unset, it is 4 in the per-user folder, and all in another.")
)

// partsInDefaultDir leaves half of the per-user folder's gibibyte to other logs.
const partsInDefaultDir = 4

func (a *Application) createLog(ctx context.Context, appID string) (_ *eventlog.Writer, err error) {
	settings := a.Settings
	options := eventlog.WriterOptions{
		AppID: appID, Compress: logCompressed.In(settings),
		Rolling: logRolls.In(settings), PartBytes: logPartBytes.In(settings), KeptParts: logKeptParts.In(settings),
		Warn: func(err error) {
			text := fmt.Sprintf("the event log cannot be written: %v. Queries go on, and it may lack their events.", err)
			a.PrintWarning(terminal.Escape(text))
		},
	}
	dir := logDir.In(settings)
	if dir == "" {
		if dir, err = eventlog.PrepareDefaultDir(); err != nil {
			return nil, err
		}
		if !logKeptParts.IsSet(settings) {
			options.KeptParts = partsInDefaultDir
		}
	}
	// A cancelled run has a log too.
	if options.Store, options.Dir, err = files.Resolve(context.WithoutCancel(ctx), dir, settings); err != nil {
		return nil, err
	}
	return eventlog.NewWriter(options)
}

// RollLogWhenLarge suits an application with no end in sight. A user's own choice of rolling or not stands.
func (a *Application) RollLogWhenLarge() {
	if a.log != nil && !logRolls.IsSet(a.Settings) {
		a.log.RollWhenLarge()
	}
}

// LogPath returns where the event log is now, or "" if there is none. It changes when the application is closed.
func (a *Application) LogPath() string {
	if a.log == nil {
		return ""
	}
	return a.log.Path()
}

func (a *Application) closeLog() error {
	if a.log == nil {
		return nil
	}
	if err := a.log.Close(); err != nil {
		return fmt.Errorf("the event log is incomplete: %w", err)
	}
	return nil
}
