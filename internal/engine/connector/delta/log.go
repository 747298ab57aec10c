package delta

import (
	"bytes"
	"cmp"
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
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/warning"
	"vonk/internal/storage"
)

const logFolder = "_delta_log"

// logName matches the files of a log. Its groups are the version, the word checkpoint, the number of parts and the UUID.
//
//	VERSION.json                                       a commit
//	VERSION.crc                                        the checksum of a version
//	VERSION.checkpoint.parquet                         a checkpoint
//	VERSION.checkpoint.0000000001.0000000003.parquet   the first of its three parts
//	VERSION.checkpoint.UUID.json                       a V2 checkpoint
var logName = regexp.MustCompile(`^(\d{20})\.(?:json|crc|(checkpoint)(?:\.\d{10}\.(\d{10})|\.([0-9a-fA-F-]{36}))?\.(?:parquet|json))$`)

// tableLog is a listing of a table's log.
type tableLog struct {
	store storage.Store
	root  string
	conf  conf.Conf

	hint        *lastCheckpoint // nil if the log has none that can be read
	partial     bool            // the listing leaves out versions before the hint's
	commits     map[int64]storage.Entry
	checksums   map[int64]storage.Entry
	checkpoints []checkpoint // only those with all their parts, from the oldest to the newest
	latest      int64        // -1 if there is no table
}

// checkpoint is the files of one checkpoint, without its sidecars.
type checkpoint struct {
	version int64
	parts   []storage.Entry
}

const (
	// shortLog is how many versions, of two files each, an object store lists in one request.
	shortLog = 500
	// blockSize is how many versions have names that differ only in their last two digits.
	blockSize = 100
)

// listLog lists at least as much of a log as its latest version needs.
func listLog(ctx context.Context, path string, c conf.Conf) (l *tableLog, err error) {
	l = &tableLog{conf: c}
	if l.store, l.root, err = files.Resolve(ctx, path, c); err != nil {
		return nil, err
	}
	l.hint = l.readHint(ctx)
	if l.hint == nil || l.hint.Version < shortLog {
		return l, l.listAll(ctx)
	}
	// Not every store can start a listing at a name, so list one block of versions after another until one is empty.
	var entries []storage.Entry
	for block := l.hint.Version / blockSize; ; block++ {
		found, err := l.list(ctx, fmt.Sprintf("%018d", block))
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			break
		}
		entries = append(entries, found...)
	}
	l.index(entries)
	l.partial = true
	if !slices.ContainsFunc(l.checkpoints, l.hint.describes) {
		return l, l.listAll(ctx)
	}
	return l, nil
}

func (l *tableLog) list(ctx context.Context, prefix string) ([]storage.Entry, error) {
	entries, err := l.store.List(ctx, l.path(""), prefix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, files.StorageError(err)
}

func (l *tableLog) listAll(ctx context.Context) error {
	entries, err := l.list(ctx, "0")
	l.index(entries)
	l.partial = false
	return err
}

// index sorts the files of a listing by their kind and version.
func (l *tableLog) index(entries []storage.Entry) {
	l.commits = map[int64]storage.Entry{}
	l.checksums = map[int64]storage.Entry{}
	l.checkpoints = nil
	l.latest = -1
	parts := map[string][]storage.Entry{}
	for _, entry := range entries {
		match := logName.FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		digits, isCheckpoint, partCount, id := match[1], match[2] != "", match[3], match[4]
		version, _ := strconv.ParseInt(digits, 10, 64)
		if strings.HasSuffix(entry.Path, ".crc") {
			l.checksums[version] = entry
			continue
		}
		l.latest = max(l.latest, version)
		if !isCheckpoint {
			l.commits[version] = entry
			continue
		}

		count, _ := strconv.Atoi(partCount)
		set := digits + partCount + id
		parts[set] = append(parts[set], entry)
		if len(parts[set]) == max(count, 1) {
			l.checkpoints = append(l.checkpoints, checkpoint{version: version, parts: parts[set]})
		}
	}
}

func (l *tableLog) path(name string) string {
	return storage.Join(storage.Join(l.root, logFolder), name)
}

func (l *tableLog) commitPath(version int64) string {
	return l.path(fmt.Sprintf("%020d.json", version))
}

func (l *tableLog) name() string { return storage.Qualified(l.root) }

func (l *tableLog) zone() *calendar.Zone { return calendar.ZoneOf(conf.TimeZone.In(l.conf)) }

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
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		var a action
		err := decoder.Decode(&a)
		if errors.Is(err, io.EOF) && len(actions) > 0 {
			return actions, l.verifyJSON(ctx, path, text, actions)
		}
		if err != nil {
			return nil, sparkerr.Spark.New("DELTA_STATE_RECOVER_ERROR", "%s is truncated or damaged: %w.", storage.Qualified(path), err)
		}
		actions = append(actions, a)
	}
}

// load replays the log up to a version, from the last checkpoint that is not past it and can be read.
func (l *tableLog) load(ctx context.Context, version int64) (*snapshot, error) {
	if version < 0 {
		return newSnapshot(l), nil
	}
	s, damage := l.lastReadableCheckpoint(ctx, version)
	if s == nil {
		return nil, damage
	}
	if _, hasFirst := l.commits[0]; s.version < 0 && !hasFirst {
		return nil, cmp.Or(damage, sparkerr.Analysis.New("DELTA_TRUNCATED_TRANSACTION_LOG",
			"Version %d of %s cannot be rebuilt: the commits before it have been cleaned up.", version, l.name()))
	}
	if err := s.replay(ctx, version); err != nil {
		return nil, cmp.Or(damage, err)
	}
	if damage != nil {
		warning.Issue(ctx, "%v The table was read from the commits before that checkpoint.", damage)
	}
	return s, s.interpret()
}

// lastReadableCheckpoint returns the table at a checkpoint, or before its first commit, with the error of
// the first checkpoint that it skipped. If it cannot continue, it returns only an error.
func (l *tableLog) lastReadableCheckpoint(ctx context.Context, version int64) (_ *snapshot, damage error) {
	for _, candidate := range slices.Backward(l.checkpoints) {
		if candidate.version > version {
			continue
		}
		s, err := l.loadCheckpoint(ctx, candidate)
		if err == nil {
			return s, damage
		}
		if ctx.Err() != nil {
			return nil, err
		}
		damage = cmp.Or(damage, err)
	}
	if !l.partial {
		return newSnapshot(l), damage
	}
	if err := l.listAll(ctx); err != nil {
		return nil, err
	}
	return l.lastReadableCheckpoint(ctx, version)
}

// replay applies the commits up to a version, and checks the last state on the way that has a checksum.
func (s *snapshot) replay(ctx context.Context, version int64) error {
	checked := int64(-1)
	for at := range s.checksums {
		if at <= version {
			checked = max(checked, at)
		}
	}
	for s.version < version {
		// A listing may miss a commit that appeared while it was made, so each is read by its name.
		commit, err := s.readJSON(ctx, s.commitPath(s.version+1))
		if errors.Is(err, fs.ErrNotExist) {
			return sparkerr.Analysis.New("DELTA_VERSIONS_NOT_CONTIGUOUS", "The log of %s is missing commit %d.", s.name(), s.version+1)
		}
		if err != nil {
			return err
		}
		s.advance(commit)
		if s.version == checked {
			if err := s.verifyState(ctx, infoOf(commit)); err != nil {
				return err
			}
		}
	}
	return nil
}
