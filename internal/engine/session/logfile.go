package session

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/source/files"
	"vonk/internal/eventlog"
	"vonk/internal/storage"
)

var (
	logEnabled = conf.Declare("spark.eventLog.enabled", "true", conf.Bool, "Writes an event log.")
	logDir     = conf.Declare("spark.eventLog.dir", "", conf.Text, "The folder of event logs. Unset, it is a per-user folder that keeps only the latest.")
)

// The per-user folder keeps the latest logs that fit in both bounds.
const (
	keptLogs     = 200
	keptLogBytes = 1 << 30
)

const inProgress = ".inprogress"

// logFile is an event log that is being written.
type logFile struct {
	io.WriteCloser
	store storage.Store
	path  string
}

func createLog(ctx context.Context, settings conf.Conf, appID string) (_ *logFile, err error) {
	dir := logDir.In(settings)
	bounded := dir == ""
	if bounded {
		if dir, err = eventlog.DefaultDir(); err != nil {
			return nil, err
		}
	}
	ctx = context.WithoutCancel(ctx) // A cancelled run has a log too.
	store, dir, err := files.Resolve(ctx, dir, settings)
	if err != nil {
		return nil, err
	}
	if bounded {
		pruneLogs(ctx, store, dir)
	}
	log := &logFile{store: store, path: storage.Join(dir, appID)}
	log.WriteCloser, err = store.Create(ctx, log.path+inProgress)
	return log, err
}

// pruneLogs ignores errors: a log that stays is no reason to refuse a job.
func pruneLogs(ctx context.Context, store storage.Store, dir string) {
	logs, _ := store.List(ctx, dir, "local-")
	slices.SortFunc(logs, func(a, b storage.Entry) int { return b.Modified.Compare(a.Modified) })
	var bytes int64
	for i, log := range logs {
		bytes += log.Size
		mayBeRunning := strings.HasSuffix(log.Path, inProgress)
		if i >= keptLogs || i > 0 && bytes > keptLogBytes && !mayBeRunning {
			_ = store.Delete(ctx, log.Path)
		}
	}
}

func (f *logFile) finish() error {
	if err := f.Close(); err != nil {
		return fmt.Errorf("the event log is incomplete: %w", err)
	}
	return f.store.Rename(context.Background(), f.path+inProgress, f.path)
}
