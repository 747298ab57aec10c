package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/parquet"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

var (
	autoMerge = conf.Declare("spark.databricks.delta.schema.autoMerge.enabled", "false", conf.Bool,
		"Lets a write add columns to a Delta table, as the option mergeSchema does.")
	sessionUserMetadata = conf.Declare("spark.databricks.delta.commitInfo.userMetadata", "", conf.Text,
		"The option userMetadata, for the Delta writes that have none.")
	sessionApp = conf.Declare("spark.databricks.delta.write.txnAppId", "", conf.Text,
		"The option txnAppId, for the Delta writes that have none.")
	sessionVersion = conf.Declare("spark.databricks.delta.write.txnVersion", "0", parseTxnVersion,
		"The option txnVersion, for the Delta writes that have none.")

	parseTxnVersion = conf.Between(0, math.MaxInt)
)

type sink struct {
	spec       table.WriteSpec
	definition table.Definition // the spec's, or else empty
	model      *snapshot        // of definition.Like

	dynamic         bool    // an overwrite of a partitioned table replaces only the partitions that get rows
	where           *string // replaceWhere, in an overwrite
	mergeSchema     bool
	replacesColumns bool // overwriteSchema, or REPLACE TABLE
	dataChange      bool // false if the write only moves rows to other files
	txn             *txn

	reads reads
}

func newSink(ctx context.Context, spec table.WriteSpec) (table.Sink, error) {
	if len(spec.BucketBy) > 0 {
		return nil, sparkerr.Analysis.New("DELTA_OPERATION_NOT_ALLOWED", "A Delta table cannot be bucketed.")
	}
	s := &sink{spec: spec, definition: orZero(spec.Definition)}
	var err error
	if _, s.spec.Path, err = files.Resolve(ctx, spec.Path, spec.Conf); err != nil {
		return nil, err
	}

	options := option.NewParser(spec.Options, spec.Conf)
	options.Condition = "DELTA_ILLEGAL_OPTION"
	if err := s.readOptions(options); err != nil {
		return nil, err
	}
	if s.txn, err = transactionOf(options); err != nil {
		return nil, err
	}
	return s, files.CheckTypes("Delta", spec.Schema, types.KindInterval, types.KindDayTime, types.KindYearMonth, types.KindTime)
}

func (s *sink) readOptions(options *option.Parser) (err error) {
	s.mergeSchema = options.Bool("mergeSchema", autoMerge.In(options.Conf))
	s.dataChange = options.Bool("dataChange", true)
	overwriteSchema := options.Bool("overwriteSchema", s.definition.Replace)
	if options.Err() != nil || s.spec.Mode != table.Overwrite {
		return options.Err()
	}

	if text, ok := options.Get(replaceWhereOption); ok {
		s.where = &text
	}
	if s.definition.Replace {
		if !overwriteSchema || s.where != nil {
			return sparkerr.IllegalArgument.New("DELTA_ILLEGAL_USAGE",
				"Replacing a table replaces all of its columns and rows, so it cannot be combined with replaceWhere or "+
					"overwriteSchema=false.")
		}
		s.replacesColumns = true
		return nil
	}
	// As in Delta, overwriteSchema does nothing if a condition says which rows to keep.
	s.replacesColumns = overwriteSchema && s.where == nil && len(s.spec.StaticPartition) == 0
	// Only the log knows whether the table is partitioned, since a write need not repeat its partition columns.
	s.dynamic, err = s.spec.AsksForDynamicOverwrite()
	return err
}

// checkOverwrite refuses options that disagree on what is replaced in a table with these partition columns.
func (s *sink) checkOverwrite(keys []types.Field) error {
	dynamic := s.dynamic && len(keys) > 0
	dynamicByOption := dynamic && s.spec.Options.Has(table.OverwriteModeOption)
	if s.where != nil && (dynamicByOption || len(s.spec.StaticPartition) > 0) {
		return sparkerr.IllegalArgument.New("DELTA_REPLACE_WHERE_WITH_DYNAMIC_PARTITION_OVERWRITE",
			"replaceWhere cannot be combined with a dynamic partition overwrite or a PARTITION clause.")
	}
	if s.replacesColumns && dynamic {
		return sparkerr.IllegalArgument.New("DELTA_OVERWRITE_SCHEMA_WITH_DYNAMIC_PARTITION_OVERWRITE",
			"overwriteSchema replaces the whole table, so it cannot be combined with an overwrite of some partitions.")
	}
	return nil
}

// transactionOf returns the application and version that the write's options name, or else the session's settings, or nil.
func transactionOf(options *option.Parser) (*txn, error) {
	app, hasApp := options.Get(txnAppOption)
	hasVersion := options.Has(txnVersionOption)
	version := option.Parse(options, parseTxnVersion, 0, txnVersionOption)
	if !hasApp && !hasVersion {
		app = sessionApp.In(options.Conf)
		hasApp = sessionApp.IsSet(options.Conf)
		version = sessionVersion.In(options.Conf)
		hasVersion = sessionVersion.IsSet(options.Conf)
	}
	switch {
	case options.Err() != nil:
		return nil, options.Err()
	case hasApp != hasVersion:
		return nil, sparkerr.IllegalArgument.New("DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS",
			"txnAppId and txnVersion must be given together.")
	case !hasApp:
		return nil, nil
	}
	return &txn{App: app, Version: int64(version), Updated: time.Now().UnixMilli()}, nil
}

func (s *sink) Describe() table.SinkDescription {
	keys := strings.Join(s.spec.PartitionBy, ", ")
	return table.SinkDescription{
		Command:   "SaveIntoDataSourceCommand",
		Arguments: fmt.Sprintf("delta, %s, [%s], %s", storage.Qualified(s.spec.Path), keys, s.spec.Mode),
	}
}

// commitChecker is a store that can find out, before any rows are written, that it could not commit them safely.
type commitChecker interface {
	CheckCommits(ctx context.Context, folder string) error
}

func (s *sink) Begin(ctx context.Context) (table.Write, error) {
	l, err := listLog(ctx, s.spec.Path, s.spec.Conf)
	if err != nil {
		return nil, err
	}
	// If the query read an earlier version, the commit has to get past those that came after it.
	base, err := l.load(ctx, s.reads.earliest(l.latest))
	if err != nil {
		return nil, err
	}
	if s.isRepeat(base) {
		// The job will assume that the rows are stored, but their writer may have died before it synced its commit.
		return nil, files.StorageError(l.store.Sync(ctx, l.path("")))
	}
	if noOp, err := s.isNoOp(base); noOp || err != nil {
		return nil, err
	}
	if err := s.loadModel(ctx); err != nil {
		return nil, err
	}

	w := &write{sink: s, base: base}
	if w.target, err = s.planTarget(base); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.checkOverwrite(w.target.keys), w.bindConditions(), w.prepareOutput()); err != nil {
		return nil, err
	}

	if store, ok := l.store.(commitChecker); ok {
		if err := store.CheckCommits(ctx, l.path("")); err != nil {
			return nil, files.StorageError(err)
		}
	}
	if base.version < 0 && !l.isRemote() {
		_, err := l.store.Stat(ctx, l.root)
		w.createsRoot = errors.Is(err, fs.ErrNotExist)
	}
	return w, nil
}

func (w *write) prepareOutput() (err error) {
	if what := w.target.schema.Unsupported(); what != "" {
		return sparkerr.Unsupported("%s, which the Delta table %s has", what, w.base.name())
	}
	w.constraint = constraintOf(types.Field{Type: w.target.schema, Nullable: true}, "", "")
	if w.stored, err = withoutVoid(w.target.schema, ""); err != nil {
		return err
	}
	hasVoidColumns := len(w.stored.Fields) < len(w.target.schema.Fields)
	if hasVoidColumns && len(w.stored.Fields) == len(w.target.keys) {
		return sparkerr.Analysis.New("DELTA_NON_PARTITION_COLUMN_ABSENT", "Every column that is not a partition column is VOID. Cast one.")
	}

	spec := w.spec
	spec.Schema = w.target.asStored(w.stored)
	spec.PartitionBy = w.target.keyNames()
	// The protocol needs timestamps in microseconds, dates in the proleptic Gregorian calendar, and the IDs of mapped columns.
	required := map[string]string{
		"outputTimestampType":       "TIMESTAMP_MICROS",
		"datetimeRebaseModeInWrite": "CORRECTED",
		"writeLegacyFormat":         "false",
		"fieldId.write.enabled":     "true",
	}
	for key, value := range required {
		if spec.Conf, err = spec.Conf.With("spark.sql.parquet."+key, value); err != nil {
			return err
		}
	}
	format, err := parquet.New(spec.Options, spec.Conf)
	if err != nil {
		return err
	}
	if w.output, err = files.NewOutput(spec, format); err != nil {
		return err
	}
	w.output.Store = w.base.store
	w.output.Folder = w.base.root
	return nil
}

// isRepeat reports whether the write's application has committed this version, or a later one.
func (s *sink) isRepeat(base *snapshot) bool {
	if s.txn == nil {
		return false
	}
	last := base.transaction(s.txn.App)
	return last != nil && last.Version >= s.txn.Version
}

// isNoOp reports whether the write has nothing to do on a table, or fails if it may not touch it.
func (s *sink) isNoOp(base *snapshot) (bool, error) {
	// REPLACE TABLE may redefine an append-only table for as long as it has no rows.
	mayRemoveRows := s.spec.Mode == table.Overwrite && (len(base.live) > 0 || !s.definition.Replace)
	switch {
	case base.version < 0:
		return false, nil
	case s.spec.Mode == table.ErrorIfExists:
		return false, sparkerr.Analysis.New("DELTA_PATH_EXISTS",
			`The Delta table %s already exists. Write in mode "append" or "overwrite".`, base.name())
	case s.spec.Mode == table.Ignore:
		return true, nil
	case mayRemoveRows && base.enabled(appendOnly):
		return false, sparkerr.NotSupported.New("DELTA_CANNOT_MODIFY_APPEND_ONLY",
			"%s has %s set, so it cannot be overwritten.", base.name(), appendOnly)
	}
	return false, base.checkWritable()
}
