package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/kernel"
	"vonk/internal/engine/source"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
	"vonk/internal/storage"
)

// Mode says what a write does about data that is there already.
type Mode uint8

// Spark's save modes.
const (
	ErrorIfExists Mode = iota
	Append
	Overwrite
	Ignore
)

func (m Mode) String() string {
	return [...]string{"ErrorIfExists", "Append", "Overwrite", "Ignore"}[m]
}

// WriteSpec says what to write.
type WriteSpec struct {
	Format  string
	Path    string // or the option path
	Mode    Mode
	Options Options
	Schema  *types.Type // of the batches, with the partition columns
	Conf    conf.Conf

	PartitionBy []string
	// Each file keeps the order of its rows, so for sortBy sort the input within its partitions.
	BucketBy []string
	Buckets  int
	// Static has the values, as in a literal of the column's type, that INSERT OVERWRITE ... PARTITION
	// gives for the first partition columns. Only that folder is replaced. The batches have them too.
	Static []any

	// Definition is set for the write that creates or replaces a table of the catalog.
	Definition *Definition
	// Condition binds the SQL text of a condition to rows of a schema, for formats that enforce a table's rules.
	Condition func(text string, schema *types.Type) (Condition, error)
}

// Definition is what a statement declares of a table, for a format that keeps this with the data.
type Definition struct {
	Properties map[string]string
	Comment    string
	NotNull    []string
	// Replace has it, the columns and the partitioning take the place of those that the table has, as in REPLACE TABLE.
	Replace bool
}

// Condition returns the rows of a batch for which it is true. Tasks may share one.
type Condition func(*kernel.Context, *vector.Batch) ([]int32, error)

// IsDynamic reports whether the write replaces just the partitions that get rows.
func (spec WriteSpec) IsDynamic() (bool, error) {
	mode, err := Option(spec.Options, "partitionOverwriteMode", overwriteModes, overwriteMode.In(spec.Conf))
	return spec.Mode == Overwrite && mode == "DYNAMIC" && len(spec.Static) < len(spec.PartitionBy), err
}

// PathExists is the error of mode ErrorIfExists.
func PathExists(path string) error {
	path = storage.Qualified(path)
	return &sparkerr.Error{Class: sparkerr.Analysis, Condition: "PATH_ALREADY_EXISTS", Message: path + ` exists already. To replace it, write in mode "overwrite".`, Params: map[string]string{"outputPath": path}}
}

type sink struct {
	spec    WriteSpec
	format  Format
	store   storage.Store
	dynamic bool
}

// NewSink checks a spec and returns the sink of a plain folder.
func NewSink(ctx context.Context, spec WriteSpec, format Format) (source.Sink, error) {
	s := &sink{spec: spec, format: format}
	var err error
	if s.store, s.spec.Path, err = Resolve(ctx, spec.Path, spec.Conf); err != nil {
		return nil, err
	}
	if s.dynamic, err = spec.IsDynamic(); err != nil {
		return nil, err
	}
	_, err = NewOutput(spec, format)
	return s, err
}

func (s *sink) Describe() string {
	return fmt.Sprintf("InsertIntoHadoopFsRelationCommand %s, false, [%s], %s, %s", storage.Qualified(s.spec.Path), strings.Join(s.spec.PartitionBy, ", "), s.format.Name(), s.spec.Mode)
}

func (s *sink) Begin(ctx context.Context) (source.Write, error) {
	target, err := settledTarget(ctx, s.store, s.spec.Path)
	exists := err == nil
	switch {
	case !exists && !errors.Is(err, fs.ErrNotExist):
		return nil, StorageError(err)
	case exists && s.spec.Mode == Ignore:
		return nil, nil
	case exists && (s.spec.Mode == ErrorIfExists || !target.Folder && s.spec.Mode == Append):
		return nil, PathExists(s.spec.Path)
	}
	if _, swaps := s.store.(storage.Swapper); exists && !target.Folder && !swaps {
		return nil, sparkerr.Unsupported("overwriting the single object %s with a folder; delete it first, or write to another path", s.spec.Path)
	}
	w := &write{sink: s}
	if w.Output, err = NewOutput(s.spec, s.format); err != nil {
		return nil, err
	}
	if w.stage, err = newStage(ctx, s.store, s.spec.Path, target.Folder); err != nil {
		return nil, StorageError(err)
	}
	w.Store, w.Folder = s.store, w.stage.data()
	return w, nil
}

type write struct {
	*Output
	sink  *sink
	stage *stage
}

func (w *write) Abort() { w.stage.abort() }

func (w *write) Commit(ctx context.Context) error {
	if err := w.complete(ctx); err != nil {
		return w.writeError(err)
	}
	spec := w.sink.spec
	change := change{Version: changeVersion, Add: []string{successFile}}
	for _, file := range w.Written() {
		change.Add = append(change.Add, file.Path)
		if w.sink.dynamic {
			change.Replace = append(change.Replace, storage.Parent(file.Path))
		}
	}
	slices.Sort(change.Replace)
	change.Replace = slices.Compact(change.Replace)
	if spec.Mode == Overwrite && !w.sink.dynamic {
		change.Replace = []string{strings.TrimSuffix(w.folderOf(spec.Static), "/")}
	}
	// From here on a cancelled query has to finish what it starts.
	err := w.stage.commit(context.WithoutCancel(ctx), change, spec.Mode == Append || spec.Mode == Overwrite)
	switch {
	case errors.Is(err, errTaken) && spec.Mode == Ignore:
		w.Abort()
		return nil
	case errors.Is(err, errTaken):
		return PathExists(spec.Path)
	}
	return StorageError(err)
}

// complete adds the marker of success and, so that the schema is kept, a file to a write of no rows.
func (w *write) complete(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(w.Written()) == 0 && len(w.Keys) == 0 {
		file, err := w.create(&source.Task{Context: &kernel.Context{Context: ctx}}, &route{})
		if err != nil {
			return err
		}
		if err := file.finish(); err != nil {
			return err
		}
	}
	return storage.WriteFile(ctx, w.Store, storage.Join(w.Folder, successFile), nil)
}
