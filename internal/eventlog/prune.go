package eventlog

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// The default folder keeps the latest logs that fit in both bounds.
const (
	keptLogs     = 200
	keptLogBytes = 1 << 30
)

var (
	// logName matches what vonk, and Spark on any cluster manager, call a log. Other files in the folder are the user's.
	logName = regexp.MustCompile(`^(eventlog_v2_|local-\d|app-\d|application_\d|spark-[0-9a-f]{32})`)
	// vonkLogName has the id of the process. Spark's local ids end with the time.
	vonkLogName = regexp.MustCompile(`^(?:eventlog_v2_)?local-\d+-(\d+)\b`)
)

// PrepareDefaultDir returns DefaultDir for a new run: created if needed, closed to other users, and rid of the oldest logs.
func PrepareDefaultDir() (string, error) {
	dir, err := DefaultDir()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	_ = os.Chmod(dir, 0o700) // It fails for a folder that is another user's, who has chosen its permissions.
	prune(dir, keptLogs, keptLogBytes)
	return dir, nil
}

// prune ignores errors: a log that stays is not a reason to refuse a job.
func prune(dir string, count int, bytes int64) {
	logs, _ := List(os.DirFS(dir), ".")
	logs = slices.DeleteFunc(logs, func(log *Log) bool {
		isNested := strings.Contains(log.Name, "/") // in a zip or a folder of the user's
		return isNested || !logName.MatchString(log.Name) || len(log.Parts) == 0
	})
	slices.SortFunc(logs, func(a, b *Log) int { return b.Modified().Compare(a.Modified()) })
	var total int64
	for i, log := range logs {
		total += log.Size()
		isSurplus := i >= count || (i > 0 && total > bytes)
		if isSurplus && (!log.InProgress || log.IsAbandoned()) {
			_ = os.RemoveAll(filepath.Join(dir, log.Path))
		}
	}
}

// IsAbandoned reports whether vonk's engine began the log and died without finishing it. Only a log on this
// machine's disks can show that, and a copy of a running application's log from another machine looks the same.
func (l *Log) IsAbandoned() bool {
	name := vonkLogName.FindStringSubmatch(path.Base(l.Path))
	if !l.InProgress || name == nil {
		return false
	}
	file, err := l.FS.Open(l.marker)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	handle, isLocal := file.(*os.File)
	if !isLocal || syscall.Flock(int(handle.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil {
		return false
	}
	// The lock is not there if the writer could not take it, or has not yet. Signal 0 only asks whether a process exists.
	pid, err := strconv.Atoi(name[1])
	return err == nil && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}
