package delta

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"vonk/internal/engine/calendar"
	"vonk/internal/engine/conf"
	"vonk/internal/engine/kernel"
	"vonk/internal/engine/source"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/source/parquet"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
	"vonk/internal/storage"
)

// checkpointSchema has a column for each kind of action; the sidecar is the last.
var checkpointSchema = types.Struct(columnType(reflect.TypeFor[action]()).Fields[1:]...)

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
			if values = append(values, nil); !value.IsZero() || !strings.Contains(field.Tag.Get("json"), ",omit") {
				values[len(values)-1] = encodeValue(value)
			}
		}
	default:
		return src.Interface()
	}
	return values
}

func checkpointTask(ctx context.Context) (*source.Task, files.Format) {
	format, _ := parquet.New(files.Options{parquet.VerifyChecksums: "true"}, conf.Conf{}) // These are valid.
	return &source.Task{Context: &kernel.Context{Context: ctx}, BatchSize: vector.BatchSize}, format
}

// readCheckpoint applies a part of a checkpoint and, unless it is one itself, the sidecars that it names.
func (l *tableLog) readCheckpoint(ctx context.Context, file *files.File, s *snapshot, top bool) (err error) {
	var actions []action
	if strings.HasSuffix(file.Path, ".json") {
		actions, err = l.readJSON(ctx, file.Path)
	} else {
		actions, err = readActions(ctx, file)
	}
	if err != nil {
		return files.ReadError(file, err)
	}
	for _, a := range actions {
		if s.apply(a); a.Sidecar == nil || !top {
			continue
		}
		store, path, err := l.locate(ctx, l.path("_sidecars"), a.Sidecar.Path)
		if err != nil {
			return err
		}
		entry, err := store.Stat(ctx, path)
		if err != nil {
			return files.StorageError(err)
		}
		if err := l.readCheckpoint(ctx, &files.File{Entry: entry, Store: store}, s, false); err != nil {
			return err
		}
	}
	return nil
}

func readActions(ctx context.Context, file *files.File) (actions []action, err error) {
	task, format := checkpointTask(ctx)
	r, err := format.Open(task, files.Split{File: file, Length: file.Size}, &files.Read{Schema: checkpointSchema})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	for {
		n, err := r.Next()
		if n == 0 {
			return actions, err
		}
		first := len(actions)
		actions = append(actions, make([]action, n)...)
		for col := range checkpointSchema.Fields {
			v, err := r.Column(col, nil)
			if err != nil {
				return nil, err
			}
			for row := range n {
				decodeValue(reflect.ValueOf(&actions[first+row]).Elem().Field(col+1), v.Value(row))
			}
		}
	}
}

// summarize returns the fewest actions that rebuild the snapshot.
func (s *snapshot) summarize() []action {
	actions := []action{{Protocol: s.protocol}, {Metadata: s.metadata}}
	for _, app := range slices.Sorted(maps.Keys(s.txns)) {
		actions = append(actions, action{Txn: s.txns[app]})
	}
	for _, name := range slices.Sorted(maps.Keys(s.domains)) {
		actions = append(actions, action{Domain: s.domains[name]})
	}
	for _, file := range inOrder(s.live) {
		actions = append(actions, action{Add: file})
	}
	// A removed file is remembered for as long as VACUUM must leave it alone.
	kept := s.retention()
	for _, file := range inOrder(s.dead) {
		if time.Since(time.UnixMilli(orZero(file.Deleted))) < kept {
			actions = append(actions, action{Remove: file})
		}
	}
	return actions
}

func (s *snapshot) writeCheckpoint(ctx context.Context) error {
	task, format := checkpointTask(ctx)
	schema, actions := types.Struct(checkpointSchema.Fields[:len(checkpointSchema.Fields)-1]...), s.summarize()
	var out bytes.Buffer
	w, err := format.Create(task, &out, schema)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(actions, vector.BatchSize) {
		batch := vector.NewBatch(nil, schema.Children(), len(part))
		for col, v := range batch.Cols {
			for _, a := range part {
				v.AppendValue(encodeValue(reflect.ValueOf(a).Field(col + 1)))
			}
		}
		batch.Len = len(part)
		if err := w.Write(batch); err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	if err := s.store.PutIfAbsent(ctx, s.path(fmt.Sprintf("%020d.checkpoint.parquet", s.version)), out.Bytes()); err != nil {
		return err
	}
	hint, err := json.Marshal(map[string]int64{"version": s.version, "size": int64(len(actions))})
	draft := s.path(fmt.Sprintf("._last_checkpoint.%d.tmp", s.version))
	if err = errors.Join(err, storage.WriteFile(ctx, s.store, draft, hint)); err != nil {
		return err
	}
	return s.store.Rename(ctx, draft, s.path("_last_checkpoint"))
}

// retention returns how long the table keeps removed files.
func (s *snapshot) retention() time.Duration {
	const day = 24 * time.Hour
	text := s.property("delta.deletedFileRetentionDuration")
	if text == "" {
		return 7 * day
	}
	interval, err := calendar.ParseCalendarInterval(text)
	if err != nil || interval.Months != 0 || interval.Days > 36500 {
		return 36500 * day
	}
	return time.Duration(interval.Days)*day + time.Duration(interval.Micros)*time.Microsecond
}
