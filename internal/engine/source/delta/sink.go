package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/source"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/source/parquet"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
	"vonk/internal/storage"
)

var autoMerge = conf.Declare("spark.databricks.delta.schema.autoMerge.enabled", "false", conf.Bool, "Lets a write add columns to a Delta table, as the option mergeSchema does.")

// plainProperties are the table properties that a write may set when it defines a table.
var plainProperties = []string{"delta.appendOnly", "delta.checkpointInterval", "delta.deletedFileRetentionDuration", "delta.logRetentionDuration", changeFeed}

// changeFeed asks nothing of a write that only adds and removes whole files: those are its changes.
const changeFeed = "delta.enableChangeDataFeed"

type sink struct {
	spec                           files.WriteSpec
	dynamic, merging, replacingAll bool
	txn                            *txn
	properties                     map[string]string
	read                           *int64 // the version at which the query reads this table, if it does
}

// NewSink checks a write to a Delta table, which it creates if need be.
func NewSink(ctx context.Context, spec files.WriteSpec) (source.Sink, error) {
	s := &sink{spec: spec, properties: map[string]string{}}
	if len(spec.BucketBy) > 0 {
		return nil, sparkerr.Analysis.New("DELTA_OPERATION_NOT_ALLOWED", "A Delta table cannot be bucketed.")
	}
	for key, value := range spec.Options {
		if at := slices.IndexFunc(plainProperties, func(name string) bool { return strings.EqualFold(name, key) }); at >= 0 {
			s.properties[plainProperties[at]] = value
		} else if strings.HasPrefix(strings.ToLower(key), "delta.") {
			return nil, sparkerr.Unsupported("setting the table property %s", key)
		}
	}
	var errs [7]error
	_, s.spec.Path, errs[0] = files.Resolve(ctx, spec.Path, spec.Conf)
	// The table may have partition columns that the write does not repeat.
	spec.PartitionBy = make([]string, len(spec.Static)+1)
	s.dynamic, errs[1] = spec.IsDynamic()
	s.merging, errs[2] = files.Option(spec.Options, "mergeSchema", conf.Bool, autoMerge.In(spec.Conf))
	s.replacingAll, errs[3] = files.Option(spec.Options, "overwriteSchema", conf.Bool, false)
	s.replacingAll = s.replacingAll && spec.Mode == files.Overwrite
	if s.replacingAll && (s.dynamic || len(spec.Static) > 0) {
		errs[4] = sparkerr.IllegalArgument.New("DELTA_OVERWRITE_SCHEMA_WITH_DYNAMIC_PARTITION_OVERWRITE", "overwriteSchema replaces the whole table, so it cannot go with an overwrite of some partitions.")
	}
	if _, where := spec.Options.Get("replaceWhere"); where && spec.Mode == files.Overwrite {
		_, byOption := spec.Options.Get("partitionOverwriteMode")
		if s.replacingAll || s.dynamic && byOption || len(spec.Static) > 0 {
			errs[4] = sparkerr.IllegalArgument.New("DELTA_REPLACE_WHERE_WITH_DYNAMIC_PARTITION_OVERWRITE", "replaceWhere cannot go with another way to say what is replaced.")
		}
	}
	version, err := files.Option(spec.Options, "txnVersion", conf.Int, -1)
	if app, ok := spec.Options.Get("txnAppId"); ok && version >= 0 {
		s.txn = &txn{App: app, Version: int64(version), Updated: time.Now().UnixMilli()}
	} else if errs[5] = err; err == nil && (ok || version >= 0) {
		errs[5] = sparkerr.IllegalArgument.New("DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS", "txnAppId and txnVersion must be given together.")
	}
	errs[6] = files.CheckTypes("Delta", spec.Schema, types.KindInterval, types.KindDayTime, types.KindYearMonth, types.KindTime)
	return s, errors.Join(errs[:]...)
}

func (s *sink) Describe() string {
	return fmt.Sprintf("SaveIntoDataSourceCommand delta, %s, [%s], %s", storage.Qualified(s.spec.Path), strings.Join(s.spec.PartitionBy, ", "), s.spec.Mode)
}

// Reads implements source.Transactional.
func (s *sink) Reads(table source.Table) {
	layout := table.Layout()
	if layout.Latest != nil && slices.Contains(layout.Roots, storage.Qualified(s.spec.Path)) && (s.read == nil || *layout.Latest < *s.read) {
		s.read = layout.Latest
	}
}

func (s *sink) Begin(ctx context.Context) (source.Write, error) {
	l, err := listLog(ctx, s.spec.Path, s.spec.Conf)
	if err != nil {
		return nil, err
	}
	version := l.latest
	if s.read != nil {
		version = min(version, *s.read) // The commit then has to get past those that came after it.
	}
	base, err := l.load(ctx, version)
	if err != nil {
		return nil, err
	}
	if needless, err := s.isNeedless(base); needless || err != nil {
		return nil, err
	}
	w := &write{sink: s, base: base, selected: map[string]bool{}}
	if w.target, err = s.plan(base); err != nil {
		return nil, err
	}
	if err := w.bindConditions(); err != nil {
		return nil, err
	}
	spec := s.spec
	spec.Schema, spec.PartitionBy = w.target.asStored(w.target.schema), w.target.keyNames()
	// The protocol has timestamps in microseconds, and all dates in today's calendar.
	for key, value := range map[string]string{"outputTimestampType": "TIMESTAMP_MICROS", "datetimeRebaseModeInWrite": "CORRECTED", "writeLegacyFormat": "false"} {
		if spec.Conf, err = spec.Conf.With("spark.sql.parquet."+key, value); err != nil {
			return nil, err
		}
	}
	format, err := parquet.New(spec.Options, spec.Conf)
	if err != nil {
		return nil, err
	}
	if w.output, err = files.NewOutput(spec, format); err != nil {
		return nil, err
	}
	w.output.Store, w.output.Folder = l.store, l.root
	return w, nil
}

// isNeedless reports whether the write has nothing to do on a table, or fails if it may not touch it.
func (s *sink) isNeedless(base *snapshot) (bool, error) {
	switch {
	case base.version < 0:
		return false, nil
	case s.spec.Mode == files.ErrorIfExists:
		return false, sparkerr.Analysis.New("DELTA_PATH_EXISTS", `The Delta table %s exists already. Write in mode "append" or "overwrite".`, base.name())
	case s.spec.Mode == files.Ignore, s.txn != nil && base.txns[s.txn.App] != nil && base.txns[s.txn.App].Version >= s.txn.Version:
		return true, nil
	}
	return false, base.checkWritable()
}

// plan returns a snapshot without files that has the protocol and metadata which the write leaves.
// They are the base's own if they do not change.
func (s *sink) plan(base *snapshot) (*snapshot, error) {
	schema, keys := public(s.spec.Schema).AsNullable(), s.spec.PartitionBy
	for _, name := range cmp.Or(s.spec.Definition, &files.Definition{}).NotNull {
		schema.Fields[fieldNamed(schema, name)].Nullable = false
	}
	defines := base.version < 0 || s.replacingAll
	if !defines {
		var err error
		if schema, err = evolve(base.schema, s.spec.Schema, ""); err != nil {
			return nil, err
		}
		if !s.merging && !schema.Equal(base.schema) {
			return nil, sparkerr.Analysis.New("DELTA_METADATA_MISMATCH", "The rows, %s, have columns that the table, %s, lacks. To add them, set the option mergeSchema.", s.spec.Schema, base.schema)
		}
		if keys = base.metadata.PartitionBy; len(s.spec.PartitionBy) > 0 && !slices.EqualFunc(keys, s.spec.PartitionBy, strings.EqualFold) {
			return nil, sparkerr.Analysis.New("DELTA_METADATA_MISMATCH", "The table is partitioned by %v, not %v. To change that, overwrite it with the option overwriteSchema.", keys, s.spec.PartitionBy)
		}
		for _, field := range schema.Fields {
			if _, defaulted := notesOf(field)["CURRENT_DEFAULT"]; defaulted && fieldNamed(s.spec.Schema, field.Name) < 0 {
				return nil, sparkerr.Unsupported("filling in the default of the Delta column `%s`", field.Name)
			}
		}
	}
	target := &snapshot{tableLog: base.tableLog, protocol: protocolFor(base.protocol, schema, defines && strings.EqualFold(s.properties[changeFeed], "true")), metadata: base.metadata}
	if base.version < 0 || defines && (len(s.properties) > 0 || schema.JSON() != public(base.schema).JSON()) || !schema.Equal(base.schema) || !slices.EqualFunc(keys, base.metadata.PartitionBy, strings.EqualFold) {
		var err error
		if target.metadata, err = s.describe(base, schema, keys); err != nil {
			return nil, err
		}
	}
	return target, target.interpret()
}

// describe returns the metadata of a new table, or of one with other columns.
func (s *sink) describe(base *snapshot, schema *types.Type, keys []string) (*metadata, error) {
	m := &metadata{ID: uuid.NewString(), Created: time.Now().UnixMilli(), Configuration: maps.Clone(s.properties)}
	if base.version >= 0 {
		*m = *base.metadata
		m.Configuration = maps.Collect(maps.All(m.Configuration))
	}
	if s.replacingAll {
		maps.Copy(m.Configuration, s.properties)
	}
	if base.mapping() != "" {
		return nil, sparkerr.Unsupported("changing the columns of a Delta table with columnMapping")
	}
	err := files.CheckTypes("Delta", schema, types.KindNull)
	mapFields(schema, func(f types.Field) types.Field {
		if strings.ContainsAny(f.Name, " ,;{}()\n\t=") {
			err = sparkerr.Analysis.New("DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES", "The column `%s` has one of the characters \" ,;{}()\\n\\t=\", which a Delta table does not allow. Rename it.", f.Name)
		}
		return f
	})
	m.Format.Provider, m.Format.Options, m.Schema, m.PartitionBy = "parquet", map[string]string{}, schema.JSON(), []string{}
	for _, name := range keys {
		at := fieldNamed(schema, name)
		if at < 0 {
			return nil, sparkerr.Analysis.New("DELTA_PARTITION_COLUMN_NOT_FOUND", "There is no column `%s` to partition by in %s.", name, schema)
		}
		m.PartitionBy = append(m.PartitionBy, schema.Fields[at].Name)
	}
	return m, err
}

// rowWriter brings a task's rows into the table's schema.
type rowWriter struct {
	source.Writer
	task       *source.Task
	from, into *types.Type
	checks     []check
}

func (w rowWriter) Write(b *vector.Batch) error {
	defer w.task.Arena.Release(w.task.Arena.Mark())
	rows, err := conform(w.task.Context, vector.StructOf(w.from, b.Len, b.Cols), w.from, w.into)
	if err == nil {
		err = checkNulls(w.task.Arena, rows, w.into, nil)
	}
	if err != nil {
		return err
	}
	b = &vector.Batch{Len: b.Len, Cols: rows.Children}
	for _, c := range w.checks {
		if passing, err := c.passing(w.task.Context, b); err != nil || len(passing) < b.Len {
			return cmp.Or(err, c.violation)
		}
	}
	return w.Writer.Write(b)
}
