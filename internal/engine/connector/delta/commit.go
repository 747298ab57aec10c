package delta

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
	"vonk/internal/lists"
	"vonk/internal/storage"
)

var skipEmptyCommits = conf.Declare("spark.databricks.delta.skipRecordingEmptyCommits", "true", conf.Bool,
	"Leaves a Delta table at its version if a write changes nothing.")

// lastCommitVersion is the setting in which a session finds the version of its last commit.
const lastCommitVersion = "spark.databricks.delta.lastCommitVersionInSession"

// write is a transaction. It expects to follow base, and moves base on when others commit first.
type write struct {
	*sink
	base, target *snapshot
	output       *files.Output
	makesRoot    bool // the table's folder was not there before

	stored *types.Type // the target's columns that files hold, and its partition columns
	rule   *rule
	checks []check

	replaceWhere *partitionFilter // nil without that option
	touched      map[string]bool  // the partitions that got rows
	moved        map[string]bool  // with dataChange=false, the keys of the files whose rows were written again

	// inDoubt says that a commit may refer to the written files, which must then stay.
	inDoubt bool
}

func (w *write) Open(task *table.Task) (table.Writer, error) {
	out, err := w.output.Open(task)
	if err != nil {
		return nil, err
	}
	return rowWriter{
		Writer:    out,
		task:      task,
		from:      w.spec.Schema,
		into:      w.target.schema,
		stored:    w.stored,
		rule:      w.rule,
		checks:    w.checks,
		selectors: lists.Map(w.checks, func(c check) table.RowSelector { return c.predicate.Compile() }),
	}, nil
}

// Abort removes the written files, and the folders that this leaves empty. No reader sees what it fails to remove.
func (w *write) Abort() {
	if w.inDoubt {
		return
	}
	ctx := context.Background()
	store := w.base.store
	root := w.base.root
	paths := w.writtenPaths()
	_ = storage.Each(store, len(paths), func(i int) error {
		_ = store.Remove(ctx, storage.Entry{Path: paths[i]})
		return nil
	})
	if w.base.isRemote() {
		return
	}
	folders := map[string]bool{}
	for _, path := range paths {
		for folder := storage.Parent(path); len(folder) > len(root); folder = storage.Parent(folder) {
			folders[folder] = true
		}
	}
	if w.makesRoot {
		folders[w.base.path("")], folders[root] = true, true
	}
	// Backwards, a folder comes before the one that holds it.
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(folders))) {
		_ = store.Remove(ctx, storage.Entry{Path: folder, Folder: true})
	}
}

func (w *write) writtenPaths() (paths []string) {
	for _, file := range w.output.Written() {
		paths = append(paths, storage.Join(w.base.root, file.Path))
	}
	return paths
}

func (w *write) Commit(ctx context.Context) error {
	if w.replaceWhere != nil {
		defer w.replaceWhere.ctx.Close()
	}
	added, err := w.additions()
	if err != nil {
		return err
	}
	if err := w.base.store.Sync(ctx, w.writtenPaths()...); err != nil {
		return files.StorageError(err)
	}
	return w.spec.Commit(ctx, table.Folders{}, func(table.Terms) error { return w.commit(ctx, added) })
}

// commit tries for the next version until it gets one, or meets a commit that it cannot follow.
func (w *write) commit(ctx context.Context, added []action) error {
	id := uuid.NewString()
	for {
		actions, err := w.compose(added)
		if err != nil {
			return err
		}
		if len(actions) == 0 && skipEmptyCommits.In(w.spec.Conf) {
			return nil
		}
		text, err := w.encode(ctx, id, actions)
		if err != nil {
			return err
		}
		rival, err := w.put(ctx, id, text)
		if err != nil {
			return err
		}
		if rival == nil {
			w.base.advance(actions)
			w.spec.Session.Report(lastCommitVersion, strconv.FormatInt(w.base.version, 10))
			if w.base.checkpointIsDue() {
				_ = w.base.writeCheckpoint(ctx) // The commit stands either way, and the next one due tries again.
			}
			return nil
		}
		needless, err := w.follow(rival)
		if needless {
			w.Abort()
		}
		if needless || err != nil {
			return err
		}
	}
}

// put makes the text, whose txnId is id, the commit after the base. If another has that place, it returns its actions.
func (w *write) put(ctx context.Context, id string, text []byte) (rival []action, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// From here on a cancelled query has to learn what has happened.
	ctx = context.WithoutCancel(ctx)
	store, path := w.base.store, w.base.commitPath(w.base.version+1)
	w.inDoubt = true
	putErr := store.PutIfAbsent(ctx, path, text)
	if putErr == nil {
		return nil, nil
	}
	// The reply may have been lost, or a request that was sent again may have found its own first attempt.
	found, err := w.base.readJSON(ctx, path)
	switch {
	case err == nil && infoOf(found).TxnID != id:
		w.inDoubt = false
		return found, nil
	case err == nil:
		err = store.Sync(ctx, path)
	case errors.Is(err, fs.ErrNotExist) && !w.base.isRemote():
		w.inDoubt = false // Only a request to a service can still arrive.
		return nil, files.StorageError(putErr)
	case !errors.Is(putErr, fs.ErrExist):
		err = putErr
	}
	if err != nil {
		return nil, sparkerr.Spark.New("FAILED_FILE_OPERATION",
			"The write may or may not have been committed as version %d of %s: %w. Look at the table before you run it again.",
			w.base.version+1, w.base.name(), err)
	}
	return nil, nil
}

func (w *write) additions() (added []action, err error) {
	now := time.Now().UnixMilli()
	names := w.target.keyNames()
	stats := w.target.statsWriter()
	w.touched = map[string]bool{}
	for _, file := range w.output.Written() {
		add := &dataFile{Path: escapePath(file.Path), Partition: map[string]*string{}, Size: file.Size, Modified: &now, DataChange: w.dataChange}
		for i, value := range file.Partition {
			if add.Partition[names[i]], err = spellPartition(value, w.target.keys[i]); err != nil {
				return nil, err
			}
		}
		values, err := w.target.partitionOf(add, names)
		if err != nil {
			return nil, err
		}
		if add.Stats, err = stats.spell(file); err != nil {
			return nil, err
		}
		added = append(added, action{Add: add})
		w.touched[partitionKey(values)] = true
	}
	return added, nil
}

// spellPartition returns a partition's value as the log has it, which is nil for NULL.
func spellPartition(value any, key types.Field) (*string, error) {
	text := files.FormatPartitionValue(value, key.Type, utc)
	// As in Delta, the strings that share NULL's folder are NULL.
	isNull := files.PartitionFolder(key.Name, text) == files.PartitionFolder(key.Name, "")
	switch {
	case isNull && !key.Nullable:
		return nil, violatesNotNull(key.Name)
	case isNull:
		return nil, nil
	case !utf8.ValidString(text):
		return nil, sparkerr.Runtime.New("INVALID_PARTITION_VALUE",
			"The partition column `%s` has the value %q, which is not UTF-8, so a Delta log cannot hold it. Partition by its hex() instead.",
			key.Name, text)
	case key.Type.Kind == types.KindTimestamp:
		text = strings.Replace(text, " ", "T", 1) + "Z"
	}
	return &text, nil
}

// compose returns the actions of the commit that follows the base, apart from its commitInfo.
func (w *write) compose(added []action) (actions []action, err error) {
	if w.target.protocol != w.base.protocol {
		actions = append(actions, action{Protocol: w.target.protocol})
	}
	if w.target.metadata != w.base.metadata {
		actions = append(actions, action{Metadata: w.target.metadata})
	}
	if clustering := w.target.domains[clusteringDomain]; clustering != w.base.domains[clusteringDomain] {
		actions = append(actions, action{Domain: clustering})
	}
	if w.txn != nil {
		actions = append(actions, action{Txn: w.txn})
	}
	if w.spec.Mode != table.Overwrite {
		return append(actions, added...), nil
	}
	now := time.Now().UnixMilli()
	names := w.base.keyNames()
	keys := map[string]bool{}
	for _, file := range inOrder(w.base.live) {
		replaced, err := w.replaces(file, names)
		if err != nil {
			return nil, err
		}
		if replaced {
			keys[file.key()] = true
			actions = append(actions, action{Remove: &dataFile{
				Path: file.Path, Partition: file.Partition, Size: file.Size, Tags: file.Tags, Deletions: file.Deletions,
				Deleted: &now, Extended: true, DataChange: w.dataChange,
			}})
		}
	}
	if !w.dataChange {
		w.moved = keys
	}
	return append(actions, added...), nil
}

// encode returns the text of a commit: its commitInfo, with the checksum of the actions, and then those.
func (w *write) encode(ctx context.Context, id string, actions []action) ([]byte, error) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, a := range actions {
		if err := encoder.Encode(a); err != nil {
			return nil, err
		}
	}
	now := time.Now().UnixMilli()
	info := w.describeCommit(id, now)
	info.Tags = map[string]string{checksumTag: checksumOf(lines.Bytes())}
	if w.target.enabled(inCommitTimestamps) {
		last, err := w.base.inCommitTimestamp(ctx, w.base.version)
		if err != nil {
			return nil, err
		}
		info.InCommitTimestamp = max(now, last+1)
	}
	first, err := json.Marshal(action{CommitInfo: info})
	return slices.Concat(first, []byte("\n"), lines.Bytes()), err
}

func (w *write) describeCommit(id string, now int64) *commitInfo {
	var rows, size int64
	for _, file := range w.output.Written() {
		rows, size = rows+file.Rows, size+file.Size
	}
	keys, _ := json.Marshal(append([]string{}, w.spec.PartitionBy...)) // Strings are always JSON.
	info := &commitInfo{
		Timestamp: now, Operation: "WRITE", EngineInfo: engineName, TxnID: id,
		IsBlindAppend:       w.spec.Mode != table.Overwrite && len(w.reads) == 0,
		OperationParameters: map[string]string{"mode": string(w.spec.Mode), "partitionBy": string(keys)},
		OperationMetrics: map[string]string{
			"numFiles":       strconv.Itoa(len(w.output.Written())),
			"numOutputRows":  strconv.FormatInt(rows, 10),
			"numOutputBytes": strconv.FormatInt(size, 10),
		},
	}
	if w.base.version >= 0 {
		info.ReadVersion = w.base.version
	}
	if note, ok := w.spec.Options.Get("userMetadata"); ok {
		info.UserMetadata = note
	} else if sessionNote.IsSet(w.spec.Conf) {
		info.UserMetadata = sessionNote.In(w.spec.Conf)
	}
	return info
}
