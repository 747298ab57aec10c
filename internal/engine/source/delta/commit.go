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

	"github.com/google/uuid"

	"vonk/internal/engine/source"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
	"vonk/internal/storage"
)

const checkpointInterval = 10

// write is a transaction. It expects to follow base, and moves base on when others commit first.
type write struct {
	*sink
	base, target *snapshot
	output       *files.Output
	touched      map[string]bool // the partitions that got rows
	checks       []check
	replaceWhere files.Condition // over the partition columns; nil without that option
	selected     map[string]bool // what it gave for each partition
	// inDoubt says that a commit may refer to the written files, which must then stay.
	inDoubt bool
}

func (w *write) Open(task *source.Task) (source.Writer, error) {
	out, err := w.output.Open(task)
	return rowWriter{Writer: out, task: task, from: w.spec.Schema, into: w.target.schema, checks: w.checks}, err
}

func (w *write) Abort() {
	if w.inDoubt {
		return
	}
	for _, file := range w.output.Written() {
		_ = w.base.store.Delete(context.Background(), storage.Join(w.base.root, file.Path)) // No reader sees what is left.
	}
}

func (w *write) Commit(ctx context.Context) error {
	added, err := w.additions()
	if err != nil {
		return err
	}
	id := uuid.NewString()
	for {
		actions, err := w.compose(ctx, id, added)
		if err != nil {
			return err
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		for _, a := range actions {
			err = errors.Join(err, encoder.Encode(a))
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		w.inDoubt = true
		if err = w.base.store.PutIfAbsent(context.WithoutCancel(ctx), w.base.commitPath(w.base.version+1), text.Bytes()); err == nil {
			w.checkpoint(ctx, actions)
			return nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return files.StorageError(err)
		}
		if done, err := w.catchUp(ctx, id); done || err != nil {
			return err
		}
	}
}

func (w *write) additions() (added []action, err error) {
	now, names := time.Now().UnixMilli(), w.target.keyNames()
	w.touched = map[string]bool{}
	for _, file := range w.output.Written() {
		// A colon in the first part of a relative URI would make it a scheme.
		path := strings.ReplaceAll(files.EscapeURI(file.Path), ":", "%3A")
		add := &dataFile{Path: path, Partition: map[string]*string{}, Size: file.Size, Modified: &now, DataChange: true}
		for i, value := range file.Partition {
			add.Partition[names[i]] = spellPartition(value, w.target.keys[i].Type)
		}
		values, err := w.target.partitionOf(add, names)
		if err != nil {
			return nil, err
		}
		if add.Stats, err = statsOf(file, w.output.Stored); err != nil {
			return nil, err
		}
		added, w.touched[partitionKey(values)] = append(added, action{Add: add}), true
	}
	return added, nil
}

func spellPartition(value any, t *types.Type) *string {
	text := files.FormatPartitionValue(value, t, utc)
	switch {
	case text == "":
		return nil
	case t.Kind == types.KindTimestamp:
		text = strings.Replace(text, " ", "T", 1) + "Z"
	}
	return &text
}

// replaces reports whether the write takes the place of a file of the base.
func (w *write) replaces(file *dataFile, keyNames []string) (bool, error) {
	if w.spec.Mode != files.Overwrite || len(w.base.keys) == 0 && w.replaceWhere == nil {
		return w.spec.Mode == files.Overwrite, nil
	}
	values, err := w.base.partitionOf(file, keyNames)
	if err != nil {
		return false, err
	}
	if w.replaceWhere != nil {
		return w.selects(values)
	}
	if static := w.spec.Static; !w.dynamic || len(static) == len(values) {
		return len(static) == 0 || partitionKey(values[:len(static)]) == partitionKey(static), nil
	}
	return w.touched[partitionKey(values)], nil
}

// compose returns the commit that follows the base.
func (w *write) compose(ctx context.Context, id string, added []action) ([]action, error) {
	now := time.Now().UnixMilli()
	actions := []action{{CommitInfo: w.describeCommit(id, now)}}
	if strings.EqualFold(w.base.property("delta.enableInCommitTimestamps"), "true") {
		last, err := w.base.timestampIn(ctx, w.base.version)
		if err != nil {
			return nil, err
		}
		actions[0].CommitInfo.InCommitTimestamp = max(now, last+1)
	}
	if w.target.protocol != w.base.protocol {
		actions = append(actions, action{Protocol: w.target.protocol})
	}
	if w.target.metadata != w.base.metadata {
		actions = append(actions, action{Metadata: w.target.metadata})
	}
	if w.txn != nil {
		actions = append(actions, action{Txn: w.txn})
	}
	names := w.base.keyNames()
	for _, file := range inOrder(w.base.live) {
		switch replaced, err := w.replaces(file, names); {
		case err != nil:
			return nil, err
		case replaced && strings.EqualFold(w.base.property("delta.appendOnly"), "true"):
			return nil, sparkerr.NotSupported.New("DELTA_CANNOT_MODIFY_APPEND_ONLY", "%s has delta.appendOnly set, so its rows cannot be replaced.", w.base.name())
		case replaced:
			removed := &dataFile{Path: file.Path, Partition: file.Partition, Size: file.Size, Deleted: &now, Extended: true, DataChange: true, Tags: file.Tags, Deletions: file.Deletions}
			actions = append(actions, action{Remove: removed})
		}
	}
	return append(actions, added...), nil
}

func (w *write) describeCommit(id string, now int64) *commitInfo {
	var rows, size int64
	for _, file := range w.output.Written() {
		rows, size = rows+file.Rows, size+file.Size
	}
	keys, _ := json.Marshal(append([]string{}, w.spec.PartitionBy...)) // Strings are always JSON.
	info := &commitInfo{
		Timestamp: now, Operation: "WRITE", EngineInfo: "vonk", TxnID: id, IsBlindAppend: w.spec.Mode != files.Overwrite,
		OperationParameters: map[string]string{"mode": w.spec.Mode.String(), "partitionBy": string(keys)},
		OperationMetrics: map[string]string{
			"numFiles": strconv.Itoa(len(w.output.Written())), "numOutputRows": strconv.FormatInt(rows, 10), "numOutputBytes": strconv.FormatInt(size, 10),
		},
	}
	if note, ok := w.spec.Options.Get("userMetadata"); ok {
		info.UserMetadata = note
	}
	return info
}

// catchUp moves the base past the commit that won, and fails if the write cannot follow that.
func (w *write) catchUp(ctx context.Context, id string) (done bool, err error) {
	won, err := w.base.advance(ctx)
	if err != nil {
		return false, err
	}
	// A store that retried the request may have found its own first attempt.
	if slices.ContainsFunc(won, func(a action) bool { return a.CommitInfo != nil && a.CommitInfo.TxnID == id }) {
		return true, nil
	}
	w.inDoubt = false
	conflict := func(condition, what string) error {
		return sparkerr.Spark.New(condition, "Version %d of %s, which another write committed meanwhile, %s. Nothing was changed; run the write again.", w.base.version, w.base.name(), what)
	}
	if err := w.base.interpret(); err != nil {
		return false, err
	}
	if needless, err := w.isNeedless(w.base); needless || err != nil {
		w.Abort()
		return needless, err
	}
	if slices.ContainsFunc(won, func(a action) bool { return a.Protocol != nil || a.Metadata != nil }) {
		// The files are still good if the table now wants just what they hold, as when two writes create it.
		target, err := w.plan(w.base)
		_, where := w.spec.Options.Get("replaceWhere")
		if err != nil || where || !maps.Equal(target.metadata.Configuration, w.target.metadata.Configuration) ||
			target.asStored(target.schema).JSON() != w.target.asStored(w.target.schema).JSON() || !slices.Equal(target.keyNames(), w.target.keyNames()) {
			return false, conflict("DELTA_METADATA_CHANGED", "changed the table's columns or properties")
		}
		w.target = target
	}
	names := w.base.keyNames()
	for _, a := range won {
		for condition, file := range map[string]*dataFile{"DELTA_CONCURRENT_APPEND": a.Add, "DELTA_CONCURRENT_DELETE_READ": a.Remove} {
			if file == nil || !file.DataChange {
				continue
			}
			if replaced, err := w.replaces(file, names); err != nil || replaced || w.spec.Mode == files.Overwrite && file.Partition == nil {
				return false, errors.Join(err, conflict(condition, "changed rows that this one would replace"))
			}
		}
	}
	return false, nil
}

// checkpoint writes one if it is due. The commit stands either way, and the next one due tries again.
func (w *write) checkpoint(ctx context.Context, committed []action) {
	for _, a := range committed {
		w.base.apply(a)
	}
	w.base.version++
	interval, err := strconv.ParseInt(w.base.property("delta.checkpointInterval"), 10, 64)
	if err != nil || interval <= 0 {
		interval = checkpointInterval
	}
	// Checkpoints of other forms are left to the writers that ask for them.
	classic := !slices.Contains(w.base.protocol.ReaderFeatures, "v2Checkpoint") && !strings.EqualFold(w.base.property("delta.checkpoint.writeStatsAsJson"), "false")
	if w.base.version > 0 && w.base.version%interval == 0 && classic {
		_ = w.base.writeCheckpoint(ctx)
	}
}
