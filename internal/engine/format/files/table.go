package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// Spec says what to read.
type Spec struct {
	Format  string
	Paths   []string // with the options path and paths, if they are set
	Options Options
	Schema  *types.Type // nil to infer it; partition columns may be left out
	Stored  *types.Type // for a table that is listed again, its Table.Stored; otherwise nil
	Conf    conf.Conf

	// Catalog says that the path is a table's location: it is no glob, and need not exist yet.
	Catalog     bool
	PartitionBy []string // of a catalog's table, all in Schema; otherwise they are found from the paths
	BucketBy    []string
	Buckets     int
	// Registered, if set, returns the sorted folders of the table's partitions, such as year=2020/month=1, or nil
	// if every folder counts. It is called while the files are listed, so that the two agree.
	Registered func(context.Context) ([]string, error)
}

// Table is a fixed set of files. Open makes one from paths; a table format fills one in itself.
type Table struct {
	Spec  Spec
	Codec Format
	Roots []string
	Files []*File

	Columns    *types.Type   // all of them
	Stored     *types.Type   // those that are in the files
	Partitions *vector.Batch // a row for each File.Partition
	Keys       []types.Field // the columns of Partitions

	Properties map[string]string // as in table.Layout

	// Keep, if set, is false for a file in which no row can pass the filters.
	Keep func(*File, []table.Filter) bool

	// A table that was asked for at its latest version has that, and can tell when there is a later one.
	Latest     *int64
	Superseded func(context.Context) bool

	mu    sync.Mutex
	stats *table.Stats // nil until they have been read
}

var _ table.Table = (*Table)(nil)

// Open lists the files of a spec and finds their schema.
func Open(ctx context.Context, spec Spec, format Format) (*Table, error) {
	found, err := list(ctx, spec)
	if err != nil {
		return nil, err
	}
	t := &Table{Spec: spec, Codec: format, Files: found.files, Partitions: &vector.Batch{Len: 1}}
	for _, root := range found.roots {
		t.Roots = append(t.Roots, storage.Qualified(root.Path))
	}
	if err := t.keepCommitted(ctx, found.roots); err != nil {
		return nil, err
	}
	if found.recursive {
		t.Files = distinct(t.Files)
	} else if err := t.discoverPartitions(ctx, found.roots); err != nil {
		return nil, err
	}
	t.Files = slices.DeleteFunc(t.Files, func(file *File) bool { return file.excluded })
	if err := t.findSchema(ctx); err != nil {
		return nil, err
	}
	return t, format.Check(t.Stored, false)
}

// StorageError gives a failure of the store a condition.
func StorageError(err error) error {
	if _, ours := errors.AsType[*sparkerr.Error](err); ours || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return sparkerr.Spark.New("FAILED_FILE_OPERATION", "A file operation failed: %w.", err)
}

// Fixed is a Format that may know its schema without any file.
type Fixed interface {
	// FixedSchema returns nil if it does not.
	FixedSchema() *types.Type
}

func (t *Table) inferSchema(ctx context.Context) (*types.Type, error) {
	if format, ok := t.Codec.(Fixed); ok && format.FixedSchema() != nil {
		return format.FixedSchema(), nil
	}
	if len(t.Files) == 0 {
		return nil, NoSchema(t.Codec.Name())
	}
	return t.Codec.Infer(ctx, t.Files)
}

// checkNestedNames refuses a struct, at any depth, with two fields of one name.
func checkNestedNames(t *types.Type, c conf.Conf) error {
	for _, child := range t.Children() {
		if err := checkNestedNames(child, c); err != nil {
			return err
		}
	}
	if len(t.Fields) < 2 {
		return nil
	}
	return checkDistinctNames(t.Fields, c)
}

func (t *Table) findSchema(ctx context.Context) (err error) {
	schema, c := t.Spec.Schema, t.Spec.Conf
	if schema == nil {
		if schema, err = t.inferSchema(ctx); err != nil {
			return err
		}
	}
	if err := checkNestedNames(schema, c); err != nil {
		return err
	}
	// As in Spark, a partition column that the files hold too keeps its place, and takes its value
	// from the path. The others come last. A schema that the user gives describes no such column of the files.
	var stored, all []types.Field
	for _, field := range schema.AsNullable().Fields {
		if key := FieldIndex(t.Keys, field.Name, c); key < 0 {
			stored, all = append(stored, field), append(all, field)
		} else if t.Spec.Schema == nil {
			stored, all = append(stored, field), append(all, t.Keys[key])
		}
	}
	for _, key := range t.Keys {
		if FieldIndex(all, key.Name, c) < 0 {
			all = append(all, key)
		}
	}
	t.Stored = cmp.Or(t.Spec.Stored, types.Struct(stored...))
	t.Columns = types.Struct(all...)
	return nil
}

// NoSchema is the error for a table with no file to take a schema from.
func NoSchema(format string) error {
	return sparkerr.Analysis.New("UNABLE_TO_INFER_SCHEMA", "There is no %s file to take a schema from. Give the schema yourself.", format)
}

// shownRoots is how many of a table's paths explain lists.
const shownRoots = 3

// Describe implements table.Table.
func (t *Table) Describe() table.Description {
	shown := strings.Join(t.Roots[:min(len(t.Roots), shownRoots)], ", ")
	return table.Description{
		Format:      t.Codec.Name(),
		Operator:    "FileScan",
		Location:    fmt.Sprintf("InMemoryFileIndex(%d paths)[%s]", len(t.Roots), shown),
		CountsFiles: true,
	}
}

// Identity implements table.Table.
func (t *Table) Identity() string {
	options := map[string]string{}
	for key, value := range t.Spec.Options {
		key = strings.ToLower(key)
		if key != "path" && key != "paths" {
			options[key] = value
		}
	}
	var identity strings.Builder
	fmt.Fprintf(&identity, "%s %q %s", t.Spec.Format, t.Roots, t.Columns)
	for _, key := range slices.Sorted(maps.Keys(options)) {
		fmt.Fprintf(&identity, " %q=%q", key, options[key])
	}
	return identity.String()
}

// Schema implements table.Table.
func (t *Table) Schema() *types.Type { return t.Columns }

// Layout implements table.Table.
func (t *Table) Layout() table.Layout {
	layout := table.Layout{Roots: t.Roots, BucketBy: t.Spec.BucketBy, Buckets: t.Spec.Buckets, Latest: t.Latest, Properties: t.Properties}
	layout.Metadata = t.metadataField()
	for _, key := range t.Keys {
		layout.PartitionBy = append(layout.PartitionBy, key.Name)
	}
	return layout
}

// InputFiles returns the table's files as DataFrame.inputFiles lists them.
func (t *Table) InputFiles() []string {
	uris := make([]string, len(t.Files))
	for i, file := range t.Files {
		uris[i] = URI(file.Path)
	}
	return uris
}

// Stats implements table.Table.
func (t *Table) Stats(ctx context.Context) table.Stats {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stats != nil {
		return *t.stats
	}
	stats := t.readStats(ctx)
	if ctx.Err() == nil { // What a cancelled query saw is incomplete, and must not guide the next one.
		t.stats = &stats
	}
	return stats
}

func (t *Table) readStats(ctx context.Context) (stats table.Stats) {
	if len(t.Files) > 0 {
		stats = t.Codec.Stats(ctx, t.Files, t.Stored)
	}
	stats.Bytes = TotalSize(t.Files)
	if stats.Columns == nil {
		stats.Columns = map[string]table.ColumnStats{}
	}
	for col, key := range t.Keys {
		stats.Columns[key.Name] = keyStats(t.Partitions.Cols[col], stats.Rows)
	}
	return stats
}

func keyStats(values *vector.Vector, rows int64) table.ColumnStats {
	var stats table.ColumnStats
	distinct := map[any]bool{}
	for row := range values.Len {
		value := values.Value(row)
		if value == nil {
			stats.Nulls += rows / int64(values.Len)
			continue
		}
		distinct[value] = true
		if stats.Min == nil || Compare(value, stats.Min) < 0 {
			stats.Min = value
		}
		if stats.Max == nil || Compare(value, stats.Max) > 0 {
			stats.Max = value
		}
	}
	stats.Distinct = int64(len(distinct))
	return stats
}

// TotalSize returns the bytes of the files.
func TotalSize(files []*File) int64 {
	var size int64
	for _, file := range files {
		size += file.Size
	}
	return size
}

// Sample returns at most n files, spread evenly from the first to the last.
func Sample(files []*File, n int) []*File {
	if len(files) <= n {
		return files
	}
	sample := make([]*File, n)
	for i := range sample {
		sample[i] = files[i*(len(files)-1)/max(n-1, 1)]
	}
	return sample
}

// Pushes implements table.Table. Filters on partition columns are listed apart, so it leaves them out.
func (t *Table) Pushes(f table.Filter) bool {
	readsKey := slices.ContainsFunc(Tests(f), func(test table.Filter) bool { return t.keyIndex(test.Path[0]) >= 0 })
	return !readsKey && (t.readsMetadata(f) || t.Codec.Pushes(f))
}

func (t *Table) keyIndex(name string) int {
	return slices.IndexFunc(t.Keys, func(key types.Field) bool { return key.Name == name })
}
