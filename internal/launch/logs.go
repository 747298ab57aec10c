package launch

import (
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"vonk/internal/eventlog"
)

// localPath returns the path of what Spark names by a path or a URI, or "" if it is not on this machine.
func localPath(location string) string {
	uri, err := url.Parse(location)
	switch {
	case err != nil || uri.Scheme == "":
		return location
	case uri.Scheme == "file":
		return uri.Path
	}
	return ""
}

// logFolder is a folder of event logs, and what it held before a run.
type logFolder struct {
	dir    string
	before map[string]bool
}

func watchLogs(location string) *logFolder {
	f := &logFolder{dir: localPath(location), before: map[string]bool{}}
	entries, _ := os.ReadDir(f.dir) // A folder that cannot be read yields no log.
	for _, entry := range entries {
		f.before[entry.Name()] = true
	}
	return f
}

// find returns the last new log whose application had the marker, or "".
func (f *logFolder) find(marker string) string {
	entries, _ := os.ReadDir(f.dir)
	for _, entry := range slices.Backward(entries) {
		if path := filepath.Join(f.dir, entry.Name()); !f.before[entry.Name()] && LoggedSettings(path)[markerKey] == marker {
			return path
		}
	}
	return ""
}

// conclude finds the run's log, and adds to it how the script ended if that was badly, which Spark does not record.
func (f *logFolder) conclude(marker string, outcome Outcome, stderr io.Writer) string {
	path := f.find(marker)
	// A driver on the cluster may outlive spark-submit, and still be writing.
	if path == "" || outcome.ExitCode == 0 || LoggedSettings(path)["spark.submit.deployMode"] == "cluster" {
		return path
	}
	path, err := eventlog.Conclude(path, &eventlog.ScriptFailure{ExitCode: outcome.ExitCode, Error: outcome.loggedError()})
	if err != nil {
		say(stderr, "cannot add the script's exit code to its event log: %v", err)
	}
	return path
}

// maxLoggedError is enough for the traceback of a deep recursion.
const maxLoggedError = 256 << 10

func (o Outcome) loggedError() string { return o.Traceback[:min(len(o.Traceback), maxLoggedError)] }

// LoggedSettings returns the settings that the application of a log started with, or nil if they cannot be read.
func LoggedSettings(path string) (settings map[string]string) {
	logs, err := eventlog.FindPath(path)
	if err != nil || len(logs) != 1 {
		return nil
	}
	_ = eventlog.NewReader(logs[0]).Read(func(event eventlog.Event) { // The settings are near the start, before any damage.
		if environment, ok := event.(*eventlog.Environment); ok && settings == nil {
			settings = environment.Spark
		}
	})
	return settings
}
