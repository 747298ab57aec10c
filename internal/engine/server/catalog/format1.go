package catalog

import (
	"context"
	"slices"
	"strings"

	"vonk/internal/engine/format/files"
	"vonk/internal/storage"
)

// unmigrated is a table of format 1 whose folders cannot be listed. It stays in that format, and can be described and dropped.
type unmigrated struct {
	unlisted []string
	cause    error
}

func isVisible(name string) bool {
	return !strings.HasPrefix(name, ".") && (!strings.HasPrefix(name, "_") || strings.Contains(name, "="))
}

func isDataFile(entry storage.Entry) bool { return !entry.Folder && isVisible(entry.Name()) }

// hasFilesBesidePartitions reports whether a table of format 1 without partition columns shows files that a read would
// now skip, because it would mistake the folders beside them for partitions.
func (c *Catalog) hasFilesBesidePartitions(ctx context.Context, t *Table) (bool, *unmigrated) {
	if strings.EqualFold(t.PersistentOptions().Text("recursiveFileLookup", ""), "true") {
		return false, nil
	}
	isPartition := func(entry storage.Entry) bool {
		return entry.Folder && isVisible(entry.Name()) && strings.Contains(entry.Name(), "=")
	}
	found, err := c.findFolders(ctx, t, func(int, string) bool { return false }, func(_ []string, entries []storage.Entry) bool {
		return slices.ContainsFunc(entries, isDataFile) && slices.ContainsFunc(entries, isPartition)
	})
	if err != nil {
		return false, &unmigrated{cause: err}
	}
	return len(found) > 0, nil
}

// partitionsOfFormat1 returns the folders that a table of format 1 shows: all but the unlisted ones, at any depth.
func (c *Catalog) partitionsOfFormat1(ctx context.Context, t *Table, unlisted []string) ([]string, *unmigrated) {
	enters := func(level int, name string) bool { return level < files.MaxFolderDepth && isVisible(name) }
	folders, err := c.findFolders(ctx, t, enters, func(names []string, entries []storage.Entry) bool {
		if slices.Contains(unlisted, strings.Join(names[max(0, len(names)-len(t.PartitionBy)):], "/")) {
			return false
		}
		isPlainName := func(name string) bool { return !strings.Contains(name, "=") }
		isPartition := len(names) == len(t.PartitionBy) && !slices.ContainsFunc(names, isPlainName)
		return isPartition || (slices.ContainsFunc(entries, isDataFile) && strings.Contains(strings.Join(names, "/"), "="))
	})
	if err != nil {
		return nil, &unmigrated{unlisted: unlisted, cause: err}
	}
	return folders, nil
}
