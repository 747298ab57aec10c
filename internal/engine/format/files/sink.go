package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/staging"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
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
	// Static has the values, as in a literal of the column's type, that INSERT ... PARTITION gives for
	// the first partition columns. An overwrite replaces only that folder. The batches have them too.
	Static []any
	// Partitions has a table's registered folders, under the names that a write would give them. An overwrite replaces them by those.
	Partitions map[string][]string

	// Definition is set for the write that creates or replaces a table of the catalog.
	Definition *Definition
	// Coordinate is set for a write to a table of the catalog.
	Coordinate Coordinator
	// Report, if set, gives a setting of the session a value that the write has found out.
	Report func(key, value string)
	// Condition binds the SQL text of a condition to rows of a schema, for formats that enforce a table's rules.
	Condition func(text string, schema *types.Type) (Condition, error)
}

// Coordinator makes a write's commit by calling commit, together with the change of the catalog that goes with it.
type Coordinator func(ctx context.Context, folders Folders, commit func(staging.Terms) error) error

// Folders are those below a table that a commit changes. The empty one is the table's own.
type Folders struct{ Written, Replaced []string }

// ReplacedTest returns a function that reports whether a folder is replaced, or is in one that is.
func (f Folders) ReplacedTest() func(folder string) bool {
	replaced := map[string]bool{}
	for _, folder := range f.Replaced {
		replaced[folder] = true
	}
	return func(folder string) bool {
		for strings.Contains(folder, "/") && !replaced[folder] {
			folder = storage.Parent(folder)
		}
		return replaced[folder] || replaced[""]
	}
}

// Commit makes a commit, through the coordinator if there is one.
func (spec WriteSpec) Commit(ctx context.Context, folders Folders, commit func(staging.Terms) error) error {
	if spec.Coordinate == nil {
		return commit(staging.Terms{})
	}
	return spec.Coordinate(ctx, folders, commit)
}

// Definition is what a statement declares of a table, for a format that keeps this with the data.
type Definition struct {
	Properties map[string]string
	Comment    string
	NotNull    []string
	// Like is a table of the same format, whose constraints and properties the new one takes, or nil.
	Like *Spec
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

var marksSuccess = conf.Declare("spark.hadoop."+marksSuccessOption, "true", conf.Bool, "Leaves a file _SUCCESS in a folder that was written.")

const marksSuccessOption = "mapreduce.fileoutputcommitter.marksuccessfuljobs"

type sink struct {
	spec    WriteSpec
	format  Format
	store   storage.Store
	dynamic bool
	marks   bool // with _SUCCESS
}

// NewSink checks a spec and returns the sink of a plain folder.
func NewSink(ctx context.Context, spec WriteSpec, format Format) (table.Sink, error) {
	s := &sink{spec: spec, format: format}
	var err error
	if s.store, s.spec.Path, err = Resolve(ctx, spec.Path, spec.Conf); err != nil {
		return nil, err
	}
	if s.dynamic, err = spec.IsDynamic(); err != nil {
		return nil, err
	}
	// Hadoop's settings may be given to a session with or without "spark.hadoop.".
	if s.marks, err = Option(spec.Conf.Values(), marksSuccessOption, conf.Bool, marksSuccess.In(spec.Conf)); err != nil {
		return nil, err
	}
	if s.marks, err = Option(spec.Options, marksSuccessOption, conf.Bool, s.marks); err != nil {
		return nil, err
	}
	_, err = NewOutput(spec, format)
	return s, err
}

func (s *sink) Describe() string {
	return fmt.Sprintf("InsertIntoHadoopFsRelationCommand %s, false, [%s], %s, %s", storage.Qualified(s.spec.Path), strings.Join(s.spec.PartitionBy, ", "), s.format.Name(), s.spec.Mode)
}

func (s *sink) Begin(ctx context.Context) (table.Write, error) {
	output, err := NewOutput(s.spec, s.format)
	if err != nil {
		return nil, err
	}
	stage, err := staging.Begin(ctx, s.store, s.spec.Path, s.accepts)
	if stage == nil {
		return nil, StorageError(err)
	}
	output.Store, output.Folder = s.store, stage.Folder()
	return &write{Output: output, sink: s, stage: stage}, nil
}

// accepts reports whether the write goes ahead, given what is at its path.
func (s *sink) accepts(target *storage.Entry) (bool, error) {
	_, swaps := s.store.(storage.Swapper)
	switch {
	case target == nil:
		return true, nil
	case s.spec.Mode == Ignore:
		return false, nil
	case target.Folder:
		// A new table may take a folder that has no data, which the commit checks.
		if s.spec.Mode == ErrorIfExists && s.spec.Definition == nil {
			return false, PathExists(s.spec.Path)
		}
	case s.spec.Mode != Overwrite:
		return false, PathExists(s.spec.Path)
	case !swaps:
		return false, sparkerr.Unsupported("overwriting the single object %s with a folder; delete it first, or write to another path", s.spec.Path)
	}
	return true, nil
}

type write struct {
	*Output
	sink  *sink
	stage *staging.Stage
}

func (w *write) Abort() { w.stage.Abort() }

func (w *write) Commit(ctx context.Context) error {
	defer w.Abort()
	if err := w.keepSchema(ctx); err != nil {
		return w.writeError(err)
	}
	spec, folders := w.sink.spec, w.folders()
	change := staging.Change{Replace: folders.Replaced, MustBeNew: spec.Mode == ErrorIfExists || spec.Mode == Ignore, MarksSuccess: w.sink.marks}
	for _, file := range w.Written() {
		if file.hasChecksums {
			change.Add = append(change.Add, strings.TrimPrefix(ChecksumPath("/"+file.Path), "/"))
		}
		change.Add = append(change.Add, file.Path)
	}
	err := spec.Commit(ctx, folders, func(terms staging.Terms) error {
		change.Terms = terms
		return w.stage.Commit(ctx, change)
	})
	switch {
	case errors.Is(err, staging.ErrTaken) && spec.Mode == Ignore:
		return nil
	case errors.Is(err, staging.ErrTaken):
		return PathExists(spec.Path)
	}
	return StorageError(err)
}

func (w *write) folders() (folders Folders) {
	static := strings.TrimSuffix(w.folderOf(w.sink.spec.Static), "/")
	if len(w.sink.spec.Static) == len(w.Keys) {
		folders.Written = []string{static} // It is a partition even without rows.
	} else {
		for _, file := range w.Written() {
			folders.Written = append(folders.Written, storage.Parent(file.Path))
		}
		slices.Sort(folders.Written)
		folders.Written = slices.Compact(folders.Written)
	}
	if w.sink.dynamic {
		folders.Replaced = slices.Clone(folders.Written)
	} else if w.sink.spec.Mode == Overwrite {
		folders.Replaced = []string{static}
	}
	isReplaced := folders.ReplacedTest()
	for name, spellings := range w.sink.spec.Partitions {
		for _, folder := range spellings {
			if isReplaced(name) && !isReplaced(folder) {
				folders.Replaced = append(folders.Replaced, folder)
			}
		}
	}
	slices.Sort(folders.Replaced)
	return folders
}

// keepSchema adds a file to a write of no rows, so that the schema can be read back.
func (w *write) keepSchema(ctx context.Context) error {
	if err := ctx.Err(); err != nil || len(w.Written()) > 0 || len(w.Keys) > 0 {
		return err
	}
	file, err := w.create(&table.Task{Context: &kernel.Context{Context: ctx}}, &route{})
	if err != nil {
		return err
	}
	return file.finish()
}
