package files

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

// A folder that Structured Streaming writes has a log of the files of the batches that it committed. Other
// files there are those of failed attempts, whose rows were written again. The log has a file for each batch,
// named by its number; one that ends in .compact also repeats all before it.
const (
	streamLogFolder  = "_spark_metadata"
	streamLogVersion = "v1"
	compactSuffix    = ".compact"
)

var ignoreStreamLog = conf.Declare("spark.sql.streaming.fileStreamSink.ignoreMetadata", "false", conf.Bool,
	"Reads all files of a folder that a streaming query wrote, and not only those in its "+streamLogFolder+".")

// keepCommitted drops the files that a stream's log does not list. Like Spark, it looks for a log only
// if the table is one folder.
func (t *folderTable) keepCommitted(ctx context.Context, found *lister) error {
	// A glob such as out/* matches the log's own folder, which is not data.
	t.files = slices.DeleteFunc(t.files, func(file *File) bool { return strings.Contains(file.Path, "/"+streamLogFolder+"/") })
	isStreamOutput := found.hasStreamLog && len(found.roots) == 1
	if !isStreamOutput || len(t.files) == 0 || ignoreStreamLog.In(t.Ref.Conf) {
		return nil
	}

	store := t.files[0].Store
	folder := storage.Join(found.roots[0].Path, streamLogFolder)
	entries, err := store.List(ctx, folder, "")
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(entries) == 0) {
		return nil
	}
	var committed map[string]bool
	if err == nil {
		committed, err = readStreamLog(ctx, store, entries)
	}
	if err != nil {
		return sparkerr.Spark.New(sparkerr.FailedReadFile,
			"The log %s cannot be read: %w. To read all files of the folder, set %s to true.", URI(folder), err, ignoreStreamLog.Key)
	}

	// The names have a UUID, and stay the same when the folder is moved.
	t.files = slices.DeleteFunc(t.files, func(file *File) bool { return !committed[file.Name()] })
	missing := committed
	for _, file := range t.files {
		delete(missing, file.Name())
	}
	if len(missing) == 0 {
		return nil
	}
	options := option.NewParser(t.Ref.Options, t.Ref.Conf)
	if options.Bool("ignoreMissingFiles", IgnoreMissing.In(t.Ref.Conf)) || options.Err() != nil {
		return options.Err()
	}
	return sparkerr.Spark.New(sparkerr.FileNotExist, "%s lists the file %s, which is gone. To skip it, set %s to true.",
		URI(folder), slices.Min(slices.Collect(maps.Keys(missing))), IgnoreMissing.Key)
}

// readStreamLog returns the names of the committed files, given the entries of the log's folder.
func readStreamLog(ctx context.Context, store storage.Store, entries []storage.Entry) (map[string]bool, error) {
	paths := map[int]string{}
	first := 0
	last := -1
	for _, entry := range entries {
		number, compact := strings.CutSuffix(entry.Name(), compactSuffix)
		batch, err := strconv.Atoi(number)
		if err != nil {
			continue
		}
		paths[batch] = entry.Path
		last = max(last, batch)
		if compact {
			first = max(first, batch)
		}
	}
	names := map[string]bool{}
	for batch := first; batch <= last; batch++ {
		if paths[batch] == "" {
			return nil, fmt.Errorf("batch %d is missing", batch)
		}
		data, err := storage.ReadFile(ctx, store, paths[batch])
		if err == nil {
			err = addStreamBatch(names, data)
		}
		if err != nil {
			return nil, fmt.Errorf("in batch %d, %w", batch, err)
		}
	}
	return names, nil
}

func addStreamBatch(names map[string]bool, data []byte) error {
	version, rest, _ := bytes.Cut(data, []byte("\n"))
	if string(version) != streamLogVersion {
		return fmt.Errorf("the first line is not %q", streamLogVersion)
	}
	for line := range bytes.Lines(rest) {
		var file struct{ Path, Action string }
		decodeErr := json.Unmarshal(line, &file)
		name, nameErr := url.PathUnescape(storage.Base(file.Path))
		if err := cmp.Or(decodeErr, nameErr); err != nil {
			return err
		}
		if file.Action == "delete" { // Spark 2 had this action.
			delete(names, name)
		} else {
			names[name] = true
		}
	}
	return nil
}
