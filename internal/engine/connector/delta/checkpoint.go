package delta

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/parquet"
	"vonk/internal/engine/table"
)

// checkpointSchema has a column for each field of action, except commitInfo and cdc.
var checkpointSchema = types.Struct(columnType(reflect.TypeFor[action]()).Fields[firstCheckpointField:endCheckpointField]...)

// The fields of action that a checkpoint has are those from Protocol to Sidecar.
const firstCheckpointField, endCheckpointField = 1, 8

const (
	// The defaults are Delta's.
	defaultCheckpointInterval = 10
	defaultTombstoneRetention = 7 * day
)

func checkpointFormat() files.Format {
	format, _ := parquet.New(option.Map{parquet.VerifyChecksums: "true"}, conf.Conf{}) // These options are valid.
	return format
}

func checkpointTask(ctx context.Context) *table.Task {
	return &table.Task{Context: &kernel.Context{Context: ctx}, BatchSize: vector.BatchSize}
}

// loadCheckpoint returns the table at a checkpoint.
func (l *tableLog) loadCheckpoint(ctx context.Context, c checkpoint) (*snapshot, error) {
	s := newSnapshot(l)
	s.version = c.version
	var actions int64
	for _, part := range c.parts {
		n, err := s.readCheckpoint(ctx, &files.File{Entry: part, Store: l.store}, true)
		if err != nil {
			return nil, err
		}
		actions += n
	}
	if s.protocol == nil || s.metadata == nil {
		return nil, s.damaged("has a checkpoint without protocol or metadata, " + c.parts[0].Name())
	}
	if l.hint.describes(c) && l.hint.countsMore(c, actions, int64(len(s.live))) {
		return nil, s.damaged("has a checkpoint, " + c.parts[0].Name() + ", with fewer actions than " + hintName + " counts")
	}
	return s, nil
}

// readCheckpoint applies a part of a checkpoint, or a sidecar, and counts the actions. Only a part may name sidecars.
func (s *snapshot) readCheckpoint(ctx context.Context, file *files.File, followsSidecars bool) (count int64, err error) {
	var actions []action
	if strings.HasSuffix(file.Path, ".json") {
		actions, err = s.readJSON(ctx, file.Path)
	} else {
		actions, err = readActions(ctx, file)
	}
	if err == nil {
		err = checkActions(actions)
	}
	if err != nil {
		return 0, files.ReadError(file, err)
	}
	count = int64(len(actions))
	for _, a := range actions {
		s.apply(a)
		if a.Sidecar == nil || !followsSidecars {
			continue
		}
		store, path, err := s.locate(ctx, s.path("_sidecars"), a.Sidecar.Path)
		if err != nil {
			return 0, err
		}
		entry, err := store.Stat(ctx, path)
		if err != nil {
			return 0, files.StorageError(err)
		}
		n, err := s.readCheckpoint(ctx, &files.File{Entry: entry, Store: store}, false)
		if err != nil {
			return 0, err
		}
		count += n
	}
	return count, nil
}

func readActions(ctx context.Context, file *files.File) (actions []action, err error) {
	lacksStats := false
	err = readColumns(ctx, file, checkpointSchema, func(row, col int, value any) {
		if row == len(actions) {
			actions = append(actions, action{})
		}
		a := &actions[row]
		decodeValue(reflect.ValueOf(a).Elem().Field(firstCheckpointField+col), value)
		lacksStats = lacksStats || (a.Add != nil && a.Add.Stats == "")
	})
	if err == nil && lacksStats {
		err = readParsedStats(ctx, file, actions)
	}
	return actions, err
}

// readColumns calls visit for each value of some columns of a Parquet file, with the rows of a column in order.
func readColumns(ctx context.Context, file *files.File, schema *types.Type, visit func(row, col int, value any)) (err error) {
	r, err := checkpointFormat().Open(checkpointTask(ctx), files.Split{File: file, Length: file.Size}, &files.Read{Schema: schema})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	for first := 0; ; {
		n, err := r.Next()
		if n == 0 {
			return err
		}
		for col := range schema.Fields {
			v, err := r.Column(col, nil)
			if err != nil {
				return err
			}
			for row := range n {
				visit(first+row, col, v.Value(row))
			}
		}
		first += n
	}
}

// checkpointActions returns the fewest actions that rebuild the snapshot.
func (s *snapshot) checkpointActions() []action {
	actions := []action{{Protocol: s.protocol}, {Metadata: s.metadata}}
	for _, app := range slices.Sorted(maps.Keys(s.txns)) {
		if t := s.transaction(app); t != nil {
			actions = append(actions, action{Txn: t})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.domains)) {
		actions = append(actions, action{Domain: s.domains[name]})
	}
	for _, file := range oldestFirst(s.live) {
		actions = append(actions, action{Add: file})
	}
	// A removed file is remembered for as long as VACUUM must leave it alone.
	retention := defaultTombstoneRetention
	if s.property(tombstoneRetention) != "" {
		retention = propertyOr(s, tombstoneRetention, parseDuration, forever)
	}
	for _, file := range oldestFirst(s.tombstones) {
		if time.Since(time.UnixMilli(orZero(file.Deleted))) < retention {
			actions = append(actions, action{Remove: file})
		}
	}
	return actions
}

// checkpointIsDue reports whether the writer of this version should write a checkpoint.
func (s *snapshot) checkpointIsDue() bool {
	interval := int64(propertyOr(s, checkpointInterval, parsePositive, defaultCheckpointInterval))
	// V2 checkpoints are left to the writers that ask for them.
	return s.version > 0 && s.version%interval == 0 && !slices.Contains(s.protocol.ReaderFeatures, "v2Checkpoint")
}

func (s *snapshot) writeCheckpoint(ctx context.Context) error {
	if err := s.interpret(); err != nil {
		return err
	}
	actions := s.checkpointActions()
	data, err := s.encodeCheckpoint(ctx, actions)
	if err != nil {
		return err
	}
	path := s.path(fmt.Sprintf("%020d.checkpoint.parquet", s.version))
	if err := s.store.PutIfAbsent(ctx, path, data); err != nil {
		return err
	}
	live := int64(len(s.live))
	return s.writeHint(ctx, lastCheckpoint{Version: s.version, Actions: int64(len(actions)), Bytes: int64(len(data)), Files: &live})
}

func (s *snapshot) encodeCheckpoint(ctx context.Context, actions []action) ([]byte, error) {
	adds := s.addColumn()
	fields := slices.Clone(checkpointSchema.Fields[:fieldNamed(checkpointSchema, "sidecar")]) // Only V2 checkpoints have sidecars.
	addAt := fieldNamed(checkpointSchema, "add")
	fields[addAt].Type = adds.typ
	schema := types.Struct(fields...)

	var out bytes.Buffer
	w, err := checkpointFormat().Create(checkpointTask(ctx), &out, schema)
	if err != nil {
		return nil, err
	}
	for part := range slices.Chunk(actions, vector.BatchSize) {
		batch := vector.NewBatch(nil, schema.Children(), len(part))
		for col, v := range batch.Cols {
			for _, a := range part {
				if col == addAt && a.Add != nil {
					v.AppendValue(adds.encode(a.Add))
				} else {
					v.AppendValue(encodeValue(reflect.ValueOf(a).Field(firstCheckpointField + col)))
				}
			}
		}
		batch.Len = len(part)
		if err := w.Write(batch); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return out.Bytes(), err
}
