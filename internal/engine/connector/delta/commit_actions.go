package delta

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// additions returns an add action for each written file, and notes their partitions in touched.
func (w *write) additions() (added []action, err error) {
	now := time.Now().UnixMilli()
	names := w.target.keyNames()
	stats := w.target.statsWriter()
	w.touched = map[string]bool{}
	for _, file := range w.output.Written() {
		add := &dataFile{
			Path:       escapePath(file.Path),
			Partition:  map[string]*string{},
			Size:       file.Size,
			Modified:   &now,
			DataChange: w.dataChange,
		}
		for i, value := range file.Partition {
			if add.Partition[names[i]], err = formatPartitionValue(value, w.target.keys[i]); err != nil {
				return nil, err
			}
		}
		values, err := w.target.partitionOf(add, names)
		if err != nil {
			return nil, err
		}
		if add.Stats, err = stats.format(file); err != nil {
			return nil, err
		}
		added = append(added, action{Add: add})
		w.touched[partitionKey(values)] = true
	}
	return added, nil
}

// formatPartitionValue returns a partition's value as the log has it, which is nil for NULL.
func formatPartitionValue(value any, key types.Field) (*string, error) {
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
			"The partition column `%s` has the value %q, which is not UTF-8, so a Delta log cannot hold it. "+
				"Partition by its hex() instead.",
			key.Name, text)
	case key.Type.Kind == types.KindTimestamp:
		text = strings.Replace(text, " ", "T", 1) + "Z"
	}
	return &text, nil
}

// compose returns the actions of the commit that follows the base, except its commitInfo.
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
	removed, err := w.removals()
	return slices.Concat(actions, removed, added), err
}

// removals returns a remove action for each file of the base that the write replaces.
func (w *write) removals() (removed []action, err error) {
	if w.spec.Mode != table.Overwrite {
		return nil, nil
	}
	now := time.Now().UnixMilli()
	names := w.base.keyNames()
	keys := map[string]bool{}
	for _, file := range oldestFirst(w.base.live) {
		replaced, err := w.replaces(file, names)
		if err != nil {
			return nil, err
		}
		if !replaced {
			continue
		}
		keys[file.key()] = true
		removed = append(removed, action{Remove: &dataFile{
			Path:       file.Path,
			Partition:  file.Partition,
			Size:       file.Size,
			Tags:       file.Tags,
			Deletions:  file.Deletions,
			Deleted:    &now,
			Extended:   true,
			DataChange: w.dataChange,
		}})
	}
	if !w.dataChange {
		w.moved = keys
	}
	return removed, nil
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
		rows += file.Rows
		size += file.Size
	}
	keys, _ := json.Marshal(append([]string{}, w.spec.PartitionBy...)) // Strings are always JSON.
	info := &commitInfo{
		Timestamp:           now,
		Operation:           "WRITE",
		EngineInfo:          engineName,
		TxnID:               id,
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
	if text, ok := w.spec.Options.Get("userMetadata"); ok {
		info.UserMetadata = text
	} else if sessionUserMetadata.IsSet(w.spec.Conf) {
		info.UserMetadata = sessionUserMetadata.In(w.spec.Conf)
	}
	return info
}
