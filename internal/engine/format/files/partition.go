package files

import (
	"context"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

var (
	ignoreInvalidPaths = conf.Declare("spark.sql.files.ignoreInvalidPartitionPaths", "false", conf.Bool,
		"Leaves out the folders that are not partitions of a partitioned table, instead of failing.")
	validatePartitions = conf.Declare("spark.sql.sources.validatePartitionColumns", "true", conf.Bool,
		"Fails on a partition's value that does not fit the given schema, instead of reading it as NULL.")
)

// partitionPath is a folder taken apart: base/names[0]=values[0]/names[1]=values[1].
type partitionPath struct {
	base          string
	names, values []string
}

func parsePartitionPath(folder string, bases map[string]bool) partitionPath {
	var p partitionPath
	for p.base = folder; !bases[p.base] && p.base != storage.Parent(p.base); p.base = storage.Parent(p.base) {
		name, value, ok := strings.Cut(storage.Base(p.base), "=")
		if ok && name != "" {
			p.names, p.values = slices.Insert(p.names, 0, unescapePath(name)), slices.Insert(p.values, 0, value)
		} else if p.names != nil {
			break
		}
	}
	if p.names == nil {
		p.base = folder
	}
	return p
}

// discoverPartitions finds the table's keys. As in Spark, it keeps the files in partition folders
// if there are any, and otherwise only those directly in the roots.
func (t *Table) discoverPartitions(ctx context.Context, roots []storage.Entry) error {
	bases, err := t.basePaths(ctx, roots)
	if err != nil {
		return err
	}
	var folders []partitionPath
	var partitioned []*File
	rowOf, found := map[string]int{}, map[string]bool{}
	for _, file := range t.Files {
		folder := storage.Parent(file.Path)
		row, seen := rowOf[folder]
		if !seen {
			row = -1
			path := parsePartitionPath(folder, bases)
			if path.names != nil {
				row, folders = len(folders), append(folders, path)
			}
			rowOf[folder], found[strings.ToLower(path.base)] = row, true
		}
		if row >= 0 {
			file.Partition, partitioned = row, append(partitioned, file)
		}
	}
	names := t.Spec.PartitionBy
	if len(names) == 0 && len(folders) == 0 {
		t.Files = slices.DeleteFunc(t.Files, func(file *File) bool {
			file.Partition = 0
			return file.nested
		})
		return nil
	}
	lenient, err := Option(t.Spec.Options, "ignoreInvalidPartitionPaths", conf.Bool, ignoreInvalidPaths.In(t.Spec.Conf))
	if err != nil {
		return err
	}
	if len(found) > 1 && !lenient {
		return sparkerr.Runtime.New("CONFLICTING_DIRECTORY_STRUCTURES", "The folders under %s are not the partitions of one table. Set the option basePath to the table's folder, or read each on its own.", strings.Join(t.Roots, ", "))
	}
	if len(names) == 0 {
		names = folders[0].names
	}
	for _, folder := range folders {
		if !slices.EqualFunc(folder.names, names, strings.EqualFold) {
			return sparkerr.Runtime.New("CONFLICTING_PARTITION_COLUMN_NAMES", "Some folders under %s are partitioned by (%s), and others by (%s).", folder.base, strings.Join(names, ", "), strings.Join(folder.names, ", "))
		}
	}
	t.Files = distinct(partitioned)
	t.Partitions = &vector.Batch{Len: len(folders)}
	for col, name := range names {
		texts := make([]string, len(folders))
		for row, folder := range folders {
			texts[row] = folder.values[col]
		}
		if err := t.addKey(name, texts); err != nil {
			return err
		}
	}
	return checkDistinctNames(t.Keys, t.Spec.Conf)
}

// basePaths returns the folders at which the search for partition columns stops.
func (t *Table) basePaths(ctx context.Context, roots []storage.Entry) (map[string]bool, error) {
	base, ok := t.Spec.Options.Get("basePath")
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
	_, base, err := Resolve(ctx, base, t.Spec.Conf)
	for _, root := range roots {
		if err == nil && !strings.HasPrefix(root.Path+"/", strings.TrimSuffix(base, "/")+"/") {
			err = sparkerr.IllegalArgument.New("INVALID_OPTIONS", "The option basePath is %s, and %s is not in it.", base, root.Path)
		}
	}
	return map[string]bool{base: true}, err
}

// addKey adds a partition column, given its values as the folders' names spell them.
func (t *Table) addKey(name string, texts []string) error {
	c := t.Spec.Conf
	zone, err := zoneOf(t.Spec.Options, c)
	if err != nil {
		return err
	}
	key := types.Field{Name: name, Type: types.String, Nullable: true}
	if t.Spec.Schema != nil && FieldIndex(t.Spec.Schema.Fields, name, c) >= 0 {
		key = t.Spec.Schema.Fields[FieldIndex(t.Spec.Schema.Fields, name, c)]
		key.Nullable = true
	} else if inferPartitions.In(c) {
		key.Type = inferPartitionType(texts, c)
	}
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

func zoneOf(options Options, c conf.Conf) (*calendar.Zone, error) {
	location, err := Option(options, "timeZone", conf.Zone, conf.TimeZone.In(c))
	return calendar.ZoneOf(location), err
}
