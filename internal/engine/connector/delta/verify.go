package delta

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/warning"
	"vonk/internal/storage"
)

// A commit that has lost a line is still valid JSON, and readers must ignore the actions that they do not know.
// So damage shows only against what was recorded beside the actions, which differs from writer to writer.

var mismatchIsFatal = conf.Declare("spark.databricks.delta.checksum.mismatch.fatal", "true", conf.Bool,
	"Fails on a Delta log that does not match its checksums or counts. Turn it off to read one that was edited on purpose.")

const (
	engineName = "vonk"
	// checksumTag, among the tags of the commitInfo on a commit's first line, has the checksum of the other lines.
	checksumTag = "vonk.crc32"
)

// checksumOf returns the checksum of lines of JSON. It does not depend on how they end, which version control may change.
func checksumOf(lines []byte) string {
	var sum uint32
	for line := range bytes.Lines(lines) {
		sum = crc32.Update(sum, crc32.IEEETable, bytes.TrimSpace(line))
	}
	return fmt.Sprintf("%08x", sum)
}

// mismatch reports a file of the log that has changed since it was written. With a nil reason it does nothing.
func (l *tableLog) mismatch(ctx context.Context, path string, reason error) error {
	if reason == nil {
		return nil
	}
	if !mismatchIsFatal.In(l.conf) {
		warning.Issue(ctx, "%s is truncated or damaged: %v.", storage.Qualified(path), reason)
		return nil
	}
	return sparkerr.Spark.New("DELTA_STATE_RECOVER_ERROR",
		"%s is truncated or damaged: %w. Restore the file or, if it was edited on purpose, set %s to false.",
		storage.Qualified(path), reason, mismatchIsFatal.Key)
}

// verifyJSON checks a commit, or a checkpoint in JSON, whose text held the actions.
func (l *tableLog) verifyJSON(ctx context.Context, path string, text []byte, actions []action) error {
	info := infoOf(actions)
	if stated := member(info.Tags, checksumTag); stated != nil {
		if _, rest, _ := bytes.Cut(text, []byte("\n")); stated != checksumOf(rest) {
			return l.mismatch(ctx, path, errors.New("it does not match its checksum"))
		}
		return nil
	}
	reason := cmp.Or(checkActions(actions), checkCounts(info, actions))
	if reason == nil && !l.isRemote() {
		reason = l.checkAgainstHadoop(ctx, path, text)
	}
	return l.mismatch(ctx, path, reason)
}

// checkAgainstHadoop checks a local file against the checksums that Hadoop keeps beside those that it writes.
func (l *tableLog) checkAgainstHadoop(ctx context.Context, path string, text []byte) error {
	file, err := l.store.Open(ctx, path)
	if err != nil {
		return err
	}
	checked, err := (&files.File{Entry: file.Entry(), Store: l.store}).Check(ctx, file)
	if checked == nil {
		return errors.Join(err, file.Close())
	}
	return errors.Join(checked.Verify(text, 0), checked.Close())
}

func (l *tableLog) isRemote() bool {
	_, remote := l.store.(storage.Remote)
	return remote
}

func checkActions(actions []action) error {
	for _, a := range actions {
		if (a.Add != nil && a.Add.Path == "") || (a.Remove != nil && a.Remove.Path == "") {
			return errors.New("it adds or removes a file without a path")
		}
	}
	return nil
}

// checkLive refuses a file of the table that a scan would skip, or give NULL keys, because its action is missing a field.
func (s *snapshot) checkLive(file *dataFile) error {
	if file.Partition == nil && len(s.keys) > 0 {
		return s.damaged("has no partition values for " + file.Path)
	}
	if file.Size > 0 {
		return nil
	}
	if rows, _ := file.rows(); rows > 0 {
		return s.damaged("has no size for " + file.Path)
	}
	return nil
}

// counters names the metrics in which a writer counts a commit's actions, for each operation. A metric is listed
// only if it is never more than the commit holds.
type counters struct {
	adds, removes, addedRows string
	// countsChangeFiles says that adds includes the files of the change data feed.
	countsChangeFiles bool
}

func countersOf(info commitInfo) counters {
	engine, _ := info.EngineInfo.(string)
	operation, _ := info.Operation.(string)
	isDeltaSpark := strings.HasPrefix(engine, "Apache-Spark/")
	isDeltaRS := strings.HasPrefix(engine, "delta-rs:")
	switch {
	case engine == engineName:
		return counters{adds: "numFiles"}
	case isDeltaSpark && (operation == "WRITE" || strings.HasSuffix(operation, "TABLE AS SELECT")):
		// Its numFiles counts empty files, which it does not add.
		return counters{addedRows: "numOutputRows", removes: "numRemovedFiles"}
	case isDeltaSpark && (operation == "DELETE" || operation == "UPDATE" || operation == "OPTIMIZE"):
		return counters{removes: "numRemovedFiles"}
	case isDeltaSpark && operation == "MERGE":
		return counters{removes: "numTargetFilesRemoved"}
	case isDeltaRS && operation == "MERGE":
		return counters{adds: "num_target_files_added", removes: "num_target_files_removed", countsChangeFiles: true}
	case isDeltaRS && operation == "OPTIMIZE":
		return counters{adds: "numFilesAdded", removes: "numFilesRemoved"}
	case isDeltaRS:
		return counters{adds: "num_added_files", removes: "num_removed_files", countsChangeFiles: true}
	}
	return counters{}
}

// checkCounts compares a commit's actions with the metrics in its commitInfo.
func checkCounts(info commitInfo, actions []action) error {
	c := countersOf(info)
	var adds, removes, changes, rows int64
	for _, a := range actions {
		switch {
		case a.Remove != nil:
			removes++
		case a.Change != nil:
			changes++
		case a.Add != nil:
			adds++
			if c.addedRows == "" {
				continue
			}
			n, known := a.Add.rows()
			if !known {
				c.addedRows = ""
			}
			rows += n
		}
	}
	if c.countsChangeFiles {
		adds += changes
	} else if changes > 0 {
		c.addedRows = "" // It may count the rows of those files too.
	}
	atLeast := func(metric string, found int64) error {
		// One writer stores its metrics as strings, and another as numbers.
		stated, err := strconv.ParseFloat(fmt.Sprint(member(info.OperationMetrics, metric)), 64)
		if err == nil && int64(stated) > found {
			return fmt.Errorf("its %s is %d, but its actions add up to %d", metric, int64(stated), found)
		}
		return nil
	}
	return cmp.Or(atLeast(c.adds, adds), atLeast(c.removes, removes), atLeast(c.addedRows, rows))
}

// verifyState compares the table with the checksum file of its version, whose commit had the info.
func (s *snapshot) verifyState(ctx context.Context, info commitInfo) error {
	var stated struct {
		TxnID       any    `json:"txnId"`
		Files       *int64 `json:"numFiles"`
		Bytes       *int64 `json:"tableSizeBytes"`
		DeletedRows *int64 `json:"numDeletedRecordsOpt"`
	}
	path := s.checksums[s.version].Path
	text, err := storage.ReadFile(ctx, s.store, path)
	if err != nil || json.Unmarshal(text, &stated) != nil {
		return ctx.Err() // The file is optional.
	}
	// It may be left from a commit that somebody deleted, and that another has replaced.
	id, _ := info.TxnID.(string)
	if info.EngineInfo == engineName || (stated.TxnID != nil && stated.TxnID != id) {
		return nil
	}
	var size, deleted int64
	for _, file := range s.live {
		size += file.Size
		deleted += orZero(file.Deletions).Cardinality
	}
	equal := func(what string, stated *int64, found int64) error {
		if stated != nil && *stated != found {
			return fmt.Errorf("its commits up to version %d add up to %d %s, but %s says %d",
				s.version, found, what, storage.Base(path), *stated)
		}
		return nil
	}
	reason := cmp.Or(
		equal("files", stated.Files, int64(len(s.live))),
		equal("bytes", stated.Bytes, size),
		equal("deleted rows", stated.DeletedRows, deleted))
	return s.mismatch(ctx, s.path(""), reason)
}
