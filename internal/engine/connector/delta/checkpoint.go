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

// checkpointSchema has a column for each kind of action from the protocol to the sidecar.
var checkpointSchema = types.Struct(columnType(reflect.TypeFor[action]()).Fields[1:8]...)

// columnType returns the type under which a checkpoint keeps what JSON keeps in a Go type.
func columnType(t reflect.Type) *types.Type {
	switch t.Kind() {
	case reflect.Pointer:
		return columnType(t.Elem())
	case reflect.Slice:
		return types.Array(columnType(t.Elem()), true)
	case reflect.Map:
		return types.Map(types.String, columnType(t.Elem()), true)
	case reflect.Struct:
		var fields []types.Field
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			fields = append(fields, types.Field{Name: name, Type: columnType(field.Type), Nullable: true})
		}
		return types.Struct(fields...)
	}
	return map[reflect.Kind]*types.Type{reflect.Bool: types.Boolean, reflect.Int32: types.Int, reflect.Int64: types.Long, reflect.String: types.String}[t.Kind()]
}

// decodeValue sets dst from a value, as vector.Value gives it, of dst's columnType.
func decodeValue(dst reflect.Value, value any) {
	if value == nil {
		return
	}
	switch dst.Kind() {
	case reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		decodeValue(dst.Elem(), value)
	case reflect.Slice:
		dst.Set(reflect.MakeSlice(dst.Type(), len(value.([]any)), len(value.([]any))))
		for i, element := range value.([]any) {
			decodeValue(dst.Index(i), element)
		}
	case reflect.Map:
		dst.Set(reflect.MakeMap(dst.Type()))
		for _, entry := range value.([][2]any) {
			key, _ := entry[0].(string)
			element := reflect.New(dst.Type().Elem()).Elem()
			decodeValue(element, entry[1])
			dst.SetMapIndex(reflect.ValueOf(key), element)
		}
	case reflect.Struct:
		for i, field := range value.([]any) {
			decodeValue(dst.Field(i), field)
		}
	default:
		dst.Set(reflect.ValueOf(value))
	}
}

// encodeValue is the reverse of decodeValue. What JSON would leave out is NULL.
func encodeValue(src reflect.Value) any {
	values := []any{}
	switch kind := src.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Slice) && src.IsNil():
		return nil
	case kind == reflect.Pointer:
		return encodeValue(src.Elem())
	case kind == reflect.Slice:
		for _, element := range src.Seq2() {
			values = append(values, encodeValue(element))
		}
	case kind == reflect.Map:
		entries := [][2]any{}
		for key, element := range src.Seq2() {
			entries = append(entries, [2]any{key.String(), encodeValue(element)})
		}
		return entries
	case kind == reflect.Struct:
		for field, value := range src.Fields() {
			values = append(values, nil)
			if !value.IsZero() || !strings.Contains(field.Tag.Get("json"), ",omit") {
				values[len(values)-1] = encodeValue(value)
			}
		}
	default:
		return src.Interface()
	}
	return values
}

func checkpointTask(ctx context.Context) (*table.Task, files.Format) {
	format, _ := parquet.New(option.Map{parquet.VerifyChecksums: "true"}, conf.Conf{}) // These are valid.
	return &table.Task{Context: &kernel.Context{Context: ctx}, BatchSize: vector.BatchSize}, format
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

// readCheckpoint applies a part of a checkpoint and, unless it is one itself, the sidecars that it names. It counts their actions.
func (s *snapshot) readCheckpoint(ctx context.Context, file *files.File, top bool) (count int64, err error) {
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
		if a.Sidecar == nil || !top {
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
		decodeValue(reflect.ValueOf(a).Elem().Field(col+1), value)
		lacksStats = lacksStats || (a.Add != nil && a.Add.Stats == "")
	})
	if err == nil && lacksStats {
		err = readParsedStats(ctx, file, actions)
	}
	return actions, err
}

// readColumns calls visit for each value of some columns of a Parquet file, with the rows of a column in order.
func readColumns(ctx context.Context, file *files.File, schema *types.Type, visit func(row, col int, value any)) (err error) {
	task, format := checkpointTask(ctx)
	r, err := format.Open(task, files.Split{File: file, Length: file.Size}, &files.Read{Schema: schema})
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

// summarize returns the fewest actions that rebuild the snapshot.
func (s *snapshot) summarize() []action {
	actions := []action{{Protocol: s.protocol}, {Metadata: s.metadata}}
	for _, app := range slices.Sorted(maps.Keys(s.txns)) {
		if t := s.transaction(app); t != nil {
			actions = append(actions, action{Txn: t})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.domains)) {
		actions = append(actions, action{Domain: s.domains[name]})
	}
	for _, file := range inOrder(s.live) {
		actions = append(actions, action{Add: file})
	}
	// A removed file is remembered for as long as VACUUM must leave it alone.
	kept := 7 * day
	if s.property(tombstoneRetention) != "" {
		kept = propertyOr(s, tombstoneRetention, parseDuration, forever)
	}
	for _, file := range inOrder(s.dead) {
		if time.Since(time.UnixMilli(orZero(file.Deleted))) < kept {
			actions = append(actions, action{Remove: file})
		}
	}
	return actions
}

// checkpointIsDue reports whether the writer of this version should write a checkpoint.
func (s *snapshot) checkpointIsDue() bool {
	const defaultInterval = 10
	interval := int64(propertyOr(s, checkpointInterval, conf.Between(1, maxInt32), defaultInterval))
	// V2 checkpoints are left to the writers that ask for them.
	return s.version > 0 && s.version%interval == 0 && !slices.Contains(s.protocol.ReaderFeatures, "v2Checkpoint")
}

func (s *snapshot) writeCheckpoint(ctx context.Context) error {
	if err := s.interpret(); err != nil {
		return err
	}
	actions := s.summarize()
	data, err := s.encodeCheckpoint(ctx, actions)
	if err != nil {
		return err
	}
	if err := s.store.PutIfAbsent(ctx, s.path(fmt.Sprintf("%020d.checkpoint.parquet", s.version)), data); err != nil {
		return err
	}
	live := int64(len(s.live))
	return s.writeHint(ctx, lastCheckpoint{Version: s.version, Actions: int64(len(actions)), Bytes: int64(len(data)), Files: &live})
}

func (s *snapshot) encodeCheckpoint(ctx context.Context, actions []action) ([]byte, error) {
	adds := s.addColumn()
	fields := slices.Clone(checkpointSchema.Fields[:len(checkpointSchema.Fields)-1])
	addAt := fieldNamed(checkpointSchema, "add")
	fields[addAt].Type = adds.typ
	schema := types.Struct(fields...)

	task, format := checkpointTask(ctx)
	var out bytes.Buffer
	w, err := format.Create(task, &out, schema)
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
					v.AppendValue(encodeValue(reflect.ValueOf(a).Field(col + 1)))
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
