package files

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/table"
	"vonk/internal/lists"
)

// FileIndex knows the files of a table. They do not change, and their order is that of the table's rows.
type FileIndex interface {
	// All returns every file. The caller must not change the slice.
	All() []*File
	// Matching returns the files that may have a row which passes the filters. It tests only those for which
	// isCandidate is true, since that is the cheaper test.
	Matching(ctx context.Context, filters []table.Filter, isCandidate func(*File) bool) []*File
}

// Table scans the files of an index. Open makes one from paths, and a table format fills one in from its log.
type Table struct {
	Ref    table.Ref
	Format ReadFormat
	Roots  []string
	Index  FileIndex

	Columns    *types.Type   // all of them
	Stored     *types.Type   // those that are in the files
	Keys       []types.Field // the partition columns
	Partitions *vector.Batch // the values of the keys, with a row for each File.Partition

	bucketBy []string
	buckets  int

	mu    sync.Mutex
	stats *table.Stats // nil until they have been read
}

var (
	_ table.Table      = (*Table)(nil)
	_ table.FileLister = (*Table)(nil)
)

// shownRoots is how many of a table's paths explain lists.
const shownRoots = 3

// Describe implements table.Table.
func (t *Table) Describe() table.Description {
	shown := strings.Join(t.Roots[:min(len(t.Roots), shownRoots)], ", ")
	return table.Description{
		Format:      t.Format.Name(),
		Operator:    "FileScan",
		Location:    fmt.Sprintf("InMemoryFileIndex(%d paths)[%s]", len(t.Roots), shown),
		CountsFiles: true,
	}
}

// Identity implements table.Table.
func (t *Table) Identity() string {
	options := map[string]string{}
	for key, value := range t.Ref.Options {
		key = strings.ToLower(key)
		if key != "path" && key != "paths" {
			options[key] = value
		}
	}
	var identity strings.Builder
	fmt.Fprintf(&identity, "%s %q %s", t.Ref.Format, t.Roots, t.Columns)
	for _, key := range slices.Sorted(maps.Keys(options)) {
		fmt.Fprintf(&identity, " %q=%q", key, options[key])
	}
	return identity.String()
}

// Schema implements table.Table.
func (t *Table) Schema() *types.Type { return t.Columns }

// Layout implements table.Table.
func (t *Table) Layout() table.Layout {
	layout := table.Layout{Roots: t.Roots, BucketBy: t.bucketBy, Buckets: t.buckets, Metadata: t.metadataField()}
	for _, key := range t.Keys {
		layout.PartitionBy = append(layout.PartitionBy, key.Name)
	}
	return layout
}

// InputFiles implements table.FileLister.
func (t *Table) InputFiles() []string {
	return lists.Map(t.Index.All(), func(file *File) string { return URI(file.Path) })
}

// Pushes implements table.Table. Explain lists the filters on partition columns separately, so it leaves them out.
func (t *Table) Pushes(f table.Filter) bool {
	readsKey := slices.ContainsFunc(Tests(f), func(test table.Filter) bool { return t.keyIndex(test.Path[0]) >= 0 })
	return !readsKey && (t.readsMetadata(f) || t.Format.Pushes(f))
}

func (t *Table) keyIndex(name string) int {
	return slices.IndexFunc(t.Keys, func(key types.Field) bool { return key.Name == name })
}
