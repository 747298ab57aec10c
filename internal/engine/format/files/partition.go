package files

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/conf/option"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/lists"
	"vonk/internal/storage"
)

// partitionPath is the path of a folder, taken apart:
//
//	/data/sales/year=2020/month=1    base: /data/sales    names: year, month    values: 2020, 1
type partitionPath struct {
	base          string
	names, values []string
}

// parsePartitionPath walks up from a folder, until it reaches one of the bases or leaves the partition folders.
func parsePartitionPath(folder string, bases map[string]bool) partitionPath {
	var p partitionPath
	for p.base = folder; !bases[p.base] && p.base != storage.Parent(p.base); p.base = storage.Parent(p.base) {
		name, value, ok := strings.Cut(storage.Base(p.base), "=")
		if ok && name != "" {
			p.names = slices.Insert(p.names, 0, unescapePath(name))
			p.values = slices.Insert(p.values, 0, value)
		} else if p.names != nil {
			break
		}
	}
	if p.names == nil {
		p.base = folder
	}
	return p
}

// partitionFolders are the folders of a listing that are named like partitions.
type partitionFolders struct {
	paths []partitionPath // by File.Partition
	files []*File         // those in them
	bases map[string]bool // of all folders that have files, in lower case
}

// assignPartitions sets the Partition of each file that is in a partition folder.
func assignPartitions(files []*File, bases map[string]bool) partitionFolders {
	found := partitionFolders{bases: map[string]bool{}}
	rowOf := map[string]int{}
	for _, file := range files {
		folder := storage.Parent(file.Path)
		row, seen := rowOf[folder]
		if !seen {
			row = -1
			path := parsePartitionPath(folder, bases)
			if path.names != nil {
				row = len(found.paths)
				found.paths = append(found.paths, path)
			}
			rowOf[folder] = row
			found.bases[strings.ToLower(path.base)] = true
		}
		if row >= 0 {
			file.Partition = row
			found.files = append(found.files, file)
		}
	}
	return found
}

// discoverPartitions finds the table's keys. As in Spark, it keeps the files in partition folders
// if there are any, and otherwise only those directly in the roots.
func (t *folderTable) discoverPartitions(ctx context.Context, roots []storage.Entry) error {
	bases, err := t.basePaths(ctx, roots)
	if err != nil {
		return err
	}
	folders := assignPartitions(t.files, bases)
	names := declaredKeys(t.Ref)
	if len(names) == 0 && len(folders.paths) == 0 {
		t.files = slices.DeleteFunc(t.files, func(file *File) bool { return file.nested })
		return nil
	}
	if len(names) == 0 {
		names = folders.paths[0].names
	}
	if err := t.checkOneTable(folders, names); err != nil {
		return err
	}

	t.files = distinct(folders.files)
	t.Partitions = &vector.Batch{Len: len(folders.paths)}
	for col, name := range names {
		texts := lists.Map(folders.paths, func(path partitionPath) string { return path.values[col] })
		if err := t.addKey(name, texts); err != nil {
			return err
		}
	}
	return CheckDistinctNames(t.Keys, t.Ref.Conf)
}

// checkOneTable refuses partition folders that have different bases, or other keys than the named ones.
func (t *folderTable) checkOneTable(folders partitionFolders, names []string) error {
	options := option.NewParser(t.Ref.Options, t.Ref.Conf)
	lenient := options.Bool("ignoreInvalidPartitionPaths", ignoreInvalidPaths.In(t.Ref.Conf))
	if err := options.Err(); err != nil {
		return err
	}
	if len(folders.bases) > 1 && !lenient {
		return sparkerr.Runtime.New("CONFLICTING_DIRECTORY_STRUCTURES",
			"Conflicting directory structures: the folders under %s are not the partitions of one table. "+
				"Set the option basePath to the table's folder, or read each folder separately.", strings.Join(t.Roots, ", "))
	}
	for _, path := range folders.paths {
		if !slices.EqualFunc(path.names, names, strings.EqualFold) {
			return sparkerr.Runtime.New("CONFLICTING_PARTITION_COLUMN_NAMES",
				"Conflicting partition column names: some folders under %s are partitioned by (%s), and others by (%s).",
				path.base, strings.Join(names, ", "), strings.Join(path.names, ", "))
		}
	}
	return nil
}

// basePaths returns the folders at which the search for partition columns stops.
func (t *folderTable) basePaths(ctx context.Context, roots []storage.Entry) (map[string]bool, error) {
	base, ok := t.Ref.Options.Get("basePath")
	if !ok {
		bases := map[string]bool{}
		for _, root := range roots {
			if !root.Folder {
				root.Path = storage.Parent(root.Path)
			}
			bases[root.Path] = true
		}
		return bases, nil
	}

	_, base, err := Resolve(ctx, base, t.Ref.Conf)
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		if !IsWithin(root.Path, base) {
			return nil, sparkerr.IllegalArgument.New("INVALID_OPTIONS", "The option basePath is %s, but %s is not in it.", base, root.Path)
		}
	}
	return map[string]bool{base: true}, nil
}

// addKey adds a partition column, given its values as they are in the folders' names.
func (t *folderTable) addKey(name string, texts []string) error {
	c := t.Ref.Conf
	options := option.NewParser(t.Ref.Options, c)
	zone := zoneOf(options)
	if err := options.Err(); err != nil {
		return err
	}

	key := types.Field{Name: name, Type: types.String}
	given := cmp.Or(t.Ref.Schema, types.Struct()).Fields
	if col := FieldIndex(given, name, c); col >= 0 {
		key = given[col]
	} else if inferPartitions.In(c) {
		key.Type = inferPartitionType(texts, c)
	}
	key.Nullable = true

	values := vector.New(nil, key.Type, len(texts))
	for _, text := range texts {
		value, err := ParsePartitionValue(unescapePath(text), key, zone)
		if err != nil && validatePartitions.In(c) {
			return err
		}
		values.AppendValue(value)
	}
	t.Keys = append(t.Keys, key)
	t.Partitions.Cols = append(t.Partitions.Cols, values)
	return nil
}

func zoneOf(options *option.Parser) *calendar.Zone {
	return calendar.ZoneOf(option.Parse(options, conf.Zone, conf.TimeZone.In(options.Conf), "timeZone"))
}
