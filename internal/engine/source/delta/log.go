package delta

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

const logFolder = "_delta_log"

// logName matches a commit, or a checkpoint: whole, one of several parts, or named by a UUID.
var logName = regexp.MustCompile(`^(\d{20})\.(?:json|(checkpoint)(?:\.\d{10}\.(\d{10})|\.([0-9a-fA-F-]{36}))?\.(?:parquet|json))$`)

// tableLog is a listing of a table's log.
type tableLog struct {
	store storage.Store
	root  string
	conf  conf.Conf

	commits     map[int64]storage.Entry
	checkpoints map[int64][]storage.Entry // only those with all their parts
	latest      int64                     // -1 if there is no table
}

func listLog(ctx context.Context, path string, c conf.Conf) (*tableLog, error) {
	l := &tableLog{conf: c, commits: map[int64]storage.Entry{}, checkpoints: map[int64][]storage.Entry{}, latest: -1}
	var err error
	if l.store, l.root, err = files.Resolve(ctx, path, c); err != nil {
		return nil, err
	}
	entries, err := l.store.List(ctx, l.path(""), "0")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, files.StorageError(err)
	}
	parts := map[string][]storage.Entry{}
	for _, entry := range entries {
		match := logName.FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		version, _ := strconv.ParseInt(match[1], 10, 64)
		count, _ := strconv.Atoi(match[3])
		set := match[1] + match[3] + match[4]
		if match[2] == "" {
			l.commits[version] = entry
		} else if parts[set] = append(parts[set], entry); entry.Size > 0 && len(parts[set]) == max(count, 1) {
			l.checkpoints[version] = parts[set]
		}
		l.latest = max(l.latest, version)
	}
	return l, nil
}

func (l *tableLog) path(name string) string {
	return storage.Join(storage.Join(l.root, logFolder), name)
}

func (l *tableLog) commitPath(version int64) string {
	return l.path(fmt.Sprintf("%020d.json", version))
}

func (l *tableLog) name() string { return storage.Qualified(l.root) }

// locate returns where a path from the log points, which is below folder unless it is absolute.
func (l *tableLog) locate(ctx context.Context, folder, uri string) (storage.Store, string, error) {
	if strings.HasPrefix(uri, "/") || absoluteURI.MatchString(uri) {
		return files.Resolve(ctx, unescape(uri), l.conf)
	}
	return l.store, storage.Join(folder, unescape(uri)), nil
}

var absoluteURI = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:/`)

// readJSON returns the actions of a commit, or of a checkpoint in JSON.
func (l *tableLog) readJSON(ctx context.Context, path string) (actions []action, err error) {
	text, err := storage.ReadFile(ctx, l.store, path)
	if err != nil {
		return nil, files.StorageError(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var a action
		if err := decoder.Decode(&a); errors.Is(err, io.EOF) && len(actions) > 0 {
			return actions, nil
		} else if err != nil {
			return nil, sparkerr.Spark.New("DELTA_STATE_RECOVER_ERROR", "The commit %s is cut off or damaged: %w.", storage.Qualified(path), err)
		}
		actions = append(actions, a)
	}
}

// load replays the log up to a version, from the last checkpoint that is not past it.
func (l *tableLog) load(ctx context.Context, version int64) (*snapshot, error) {
	s := newSnapshot(l)
	for at := range l.checkpoints {
		if at <= version {
			s.version = max(s.version, at)
		}
	}
	if _, first := l.commits[0]; s.version < 0 && !first && version >= 0 {
		return nil, sparkerr.Analysis.New("DELTA_TRUNCATED_TRANSACTION_LOG", "Version %d of %s cannot be rebuilt: the commits before it have been cleaned up.", version, l.name())
	}
	for _, part := range l.checkpoints[s.version] {
		if err := l.readCheckpoint(ctx, &files.File{Entry: part, Store: l.store}, s, true); err != nil {
			return nil, err
		}
	}
	for s.version < version {
		// A listing may miss a commit that appeared while it was made, so each is asked for by name.
		if _, err := s.advance(ctx); errors.Is(err, fs.ErrNotExist) {
			return nil, sparkerr.Analysis.New("DELTA_VERSIONS_NOT_CONTIGUOUS", "The log of %s lacks commit %d.", l.name(), s.version+1)
		} else if err != nil {
			return nil, err
		}
	}
	if version < 0 {
		return s, nil
	}
	return s, s.interpret()
}

// versionAt returns the last version that was committed by a time, in milliseconds.
func (l *tableLog) versionAt(ctx context.Context, millis int64) (int64, error) {
	for version := l.latest; ; version-- {
		entry, ok := l.commits[version]
		if !ok {
			return 0, sparkerr.Analysis.New("DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION", "The log of %s has no version as old as that timestamp.", l.name())
		}
		committed, err := l.timestampIn(ctx, version)
		if committed == 0 {
			committed = entry.Modified.UnixMilli()
		}
		switch {
		case err != nil:
			return 0, err
		case version == l.latest && committed < millis:
			return 0, sparkerr.Analysis.New("DELTA_TIMESTAMP_GREATER_THAN_COMMIT", "That timestamp is after the latest version of %s, which is %d.", l.name(), version)
		case committed <= millis:
			return version, nil
		}
	}
}

// timestampIn returns the time that a commit states for itself, or 0.
func (l *tableLog) timestampIn(ctx context.Context, version int64) (int64, error) {
	actions, err := l.readJSON(ctx, l.commitPath(version))
	if i := slices.IndexFunc(actions, func(a action) bool { return a.CommitInfo != nil }); i >= 0 {
		return actions[i].CommitInfo.InCommitTimestamp, nil
	}
	return 0, err
}
