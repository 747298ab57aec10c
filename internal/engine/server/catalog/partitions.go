package catalog

import (
	"context"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/staging"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

var managesPartitions = conf.Declare("spark.sql.hive.manageFilesourcePartitions", "true", conf.Bool,
	"A partitioned table shows only the partitions that the catalog has registered, instead of every folder.")

// RegistersPartitions reports whether the table shows only the folders in Partitions.
func (t *Table) RegistersPartitions() bool {
	return len(t.PartitionBy) > 0 && !t.OwnsDefinition() && !t.Discovers
}

// ShownPartitions returns the sorted folders that a read of the table includes, or nil if it includes all.
func (t *Table) ShownPartitions(c conf.Conf) ([]string, error) {
	switch {
	case t.unmigrated != nil:
		return nil, t.unmigrated.cause
	case t.OnlyRoot:
		return []string{""}, nil
	case !t.RegistersPartitions() || !managesPartitions.In(c):
		return nil, nil
	}
	return append([]string{}, t.Partitions...), nil
}

// CurrentPartitions is ShownPartitions for the definition that a table has now, or for its own if it is gone from its location.
func (c *Catalog) CurrentPartitions(ctx context.Context, t *Table, settings conf.Conf) ([]string, error) {
	current, err := c.PeekTable(ctx, t.ID)
	if err != nil {
		return nil, err
	}
	if current == nil || current.Location != t.Location {
		current = t
	}
	return current.ShownPartitions(settings)
}

// PartitionName returns the name of the partition in a folder. The two differ if another program made the folder, with
// the columns in another letter case or the values escaped in another way.
func (t *Table) PartitionName(folder string) string {
	names := strings.Split(folder, "/")
	for level := range min(len(names), len(t.PartitionBy)) {
		names[level] = files.NormalizeFolder(t.PartitionBy[level], names[level])
	}
	return strings.Join(names, "/")
}

// PartitionsByName returns the registered folders of each partition.
func (t *Table) PartitionsByName() map[string][]string {
	byName := make(map[string][]string, len(t.Partitions))
	for _, folder := range t.Partitions {
		name := t.PartitionName(folder)
		byName[name] = append(byName[name], folder)
	}
	return byName
}

// WithPartitions returns the table after a commit that changes some of its folders.
func (t *Table) WithPartitions(changed table.Folders) *Table {
	next := *t
	if !t.RegistersPartitions() {
		return &next
	}
	next.Partitions = append(slices.DeleteFunc(slices.Clone(t.Partitions), changed.ReplacedTest()), changed.Written...)
	slices.Sort(next.Partitions)
	next.Partitions = slices.Compact(next.Partitions)
	return &next
}

// FindPartitions returns the sorted folders under a table that are named as its partitions, registered or not.
func (c *Catalog) FindPartitions(ctx context.Context, t *Table) ([]string, error) {
	enters := func(level int, name string) bool {
		if level >= len(t.PartitionBy) {
			return false
		}
		prefix := files.PartitionPrefix(t.PartitionBy[level])
		return strings.HasPrefix(strings.ToLower(name), strings.ToLower(prefix))
	}
	return c.findFolders(ctx, t, enters, func(names []string, _ []storage.Entry) bool { return len(names) == len(t.PartitionBy) })
}

// findFolders walks a table's folders one level at a time, and returns the sorted paths of those for which keeps is true.
// A folder is given as its names from the table's own down.
func (c *Catalog) findFolders(
	ctx context.Context, t *Table, enters func(level int, name string) bool, keeps func(names []string, entries []storage.Entry) bool,
) (found []string, err error) {
	store, root, err := files.Resolve(ctx, t.Location, t.StoreSettings(c.settings))
	if err != nil {
		return nil, err
	}
	err = staging.Read(ctx, func(view *staging.View) error {
		found = nil
		if entry, err := view.Root(ctx, store, root); err != nil || !entry.Folder {
			return storage.IgnoreMissing(err)
		}
		for level := [][]string{nil}; len(level) > 0; {
			contents := make([][]storage.Entry, len(level))
			err := storage.Each(store, len(level), func(i int) (err error) {
				contents[i], err = view.List(ctx, store, storage.Join(root, strings.Join(level[i], "/")))
				return storage.IgnoreMissing(err)
			})
			if err != nil {
				return err
			}
			var below [][]string
			for i, names := range level {
				if keeps(names, contents[i]) {
					found = append(found, strings.Join(names, "/"))
				}
				for _, entry := range contents[i] {
					if entry.Folder && enters(len(names), entry.Name()) {
						below = append(below, append(slices.Clip(names), entry.Name()))
					}
				}
			}
			level = below
		}
		return nil
	})
	slices.Sort(found)
	return found, files.StorageError(err)
}
