package command

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/staging"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// partitionValues returns the values that PARTITION (...) gives, by the names of the columns.
func (r runner) partitionValues(t *catalog.Table, spec []ast.PartitionValue) (map[string]*plan.Literal, error) {
	values := map[string]*plan.Literal{}
	for _, given := range spec {
		col := r.fieldIndex(t.Schema.Fields, given.Column)
		if col < 0 || !slices.Contains(t.PartitionBy, t.Schema.Fields[col].Name) {
			return nil, sparkerr.Analysis.New("PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA", "`%s` is no partition column of %s.", given.Column, t.ID)
		}
		if given.Value == nil {
			continue
		}
		field := t.Schema.Fields[col]
		value, err := r.partitionValue(t, field, given.Value)
		if err != nil {
			return nil, err
		}
		values[field.Name] = value
	}
	return values, nil
}

// partitionValue returns the value that a column stores for a literal. As in Spark, it goes by the literal's text.
func (r runner) partitionValue(t *catalog.Table, field types.Field, literal ast.Expr) (*plan.Literal, error) {
	text, err := r.Constant(r.ctx, &ast.Cast{Child: literal, Type: types.String, Mode: ast.CastANSI})
	if err != nil {
		return nil, err
	}
	if text.Value == "" && !t.OwnsDefinition() { // It would choose the partition of NULL.
		return nil, sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1076", "PARTITION gives `%s` an empty value. For NULL, write NULL.", field.Name)
	}
	value, err := r.convert(text, field.Type)
	if err != nil {
		return nil, err
	}
	stored, err := r.store(value, field, t, false) // It pads a CHAR.
	if err != nil {
		return nil, err
	}
	return r.Env().Fold(stored)
}

// partitionPattern has the name of a folder for each partition column, or "" for any.
type partitionPattern []string

func (p partitionPattern) String() string { return strings.Join(p, "/") }

func (p partitionPattern) isComplete() bool { return !slices.Contains(p, "") }

// among returns the folders of the partitions that match, given Table.PartitionsByName.
func (p partitionPattern) among(partitions map[string][]string) (found []string) {
	if p.isComplete() {
		return partitions[p.String()]
	}
	matches := func(wanted, name string) bool { return wanted == "" || wanted == name }
	for name, folders := range partitions {
		if slices.EqualFunc(p, strings.Split(name, "/"), matches) {
			found = append(found, folders...)
		}
	}
	return found
}

func checkPartitioned(t *catalog.Table) error {
	if err := refuseIfSelfDescribing(t, "commands on the partitions of"); err != nil {
		return err
	}
	if !t.RegistersPartitions() {
		return sparkerr.Analysis.New("INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY", "The table %s is not partitioned.", t.ID)
	}
	return nil
}

// patternOf returns the folders that a PARTITION clause chooses.
func (r runner) patternOf(t *catalog.Table, spec []ast.PartitionValue) (partitionPattern, error) {
	if err := checkPartitioned(t); err != nil {
		return nil, err
	}
	values, err := r.partitionValues(t, spec)
	if err != nil {
		return nil, err
	}
	pattern := make(partitionPattern, len(t.PartitionBy))
	for i, key := range t.PartitionBy {
		if value := values[key]; value != nil {
			pattern[i] = files.PartitionFolder(key, files.FormatPartitionValue(value.Value, value.Type, calendar.ZoneOf(r.Env().Zone())))
		}
	}
	return pattern, nil
}

// showPartitions returns the partitions that a PARTITION clause chooses, under the names of the table's columns.
func (r runner) showPartitions(t *catalog.Table, spec []ast.PartitionValue) ([]string, error) {
	pattern, err := r.patternOf(t, spec)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, folder := range pattern.among(t.PartitionsByName()) {
		names = append(names, t.PartitionName(folder))
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func noPartition(t *catalog.Table, p partitionPattern) error {
	return sparkerr.Analysis.New("PARTITIONS_NOT_FOUND", "The table %s has no partition %s.", t.ID, p)
}

func (r runner) alterPartitions(alter *ast.AlterPartitions) error {
	t, err := r.table(alter.Table)
	if err != nil {
		return err
	}
	if alter.Partitions == nil && !t.OwnsDefinition() && !t.RegistersPartitions() {
		return sparkerr.Analysis.New("NOT_A_PARTITIONED_TABLE", "The table %s has no partitions to recover.", t.ID)
	}
	if err := checkPartitioned(t); err != nil {
		return err
	}
	err = r.editData(t, func(e *catalog.Editor) error {
		switch {
		case alter.Partitions == nil:
			return r.recoverPartitions(e, alter.Repair)
		case alter.Drop:
			return r.dropPartitions(e, alter)
		}
		return r.addPartitions(e, alter)
	})
	if err != nil {
		return err
	}
	return r.Refresh(r.ctx, t.Location)
}

func (r runner) recoverPartitions(e *catalog.Editor, repair ast.Repair) error {
	found, err := e.FindPartitions(r.ctx, e.Table)
	if err != nil {
		return err
	}
	var change table.Folders
	if repair != ast.DropPartitions {
		change.Written = found
	}
	for _, folder := range e.Table.Partitions {
		if _, exists := slices.BinarySearch(found, folder); !exists && repair != ast.AddPartitions {
			change.Replaced = append(change.Replaced, folder)
		}
	}
	return e.Put(r.ctx, e.Table.WithPartitions(change))
}

func (r runner) addPartitions(e *catalog.Editor, alter *ast.AlterPartitions) error {
	t := e.Table
	// On Spark, a script that creates its table finds none of the partitions that an earlier run added.
	lenient := alter.Lenient || r.IsKept(t.String())
	var added []string
	partitions := t.PartitionsByName()
	for i, spec := range alter.Partitions {
		pattern, err := r.patternOf(t, spec)
		if err != nil {
			return err
		}
		if !pattern.isComplete() {
			return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1232", "A new partition of %s needs a value for each of %q.", t.ID, t.PartitionBy)
		}
		folder, err := r.folderOfPartition(t, pattern.String(), alter.Locations[i])
		if err != nil {
			return err
		}
		if found := pattern.among(partitions); len(found) == 0 {
			added = append(added, folder)
		} else if !lenient {
			return sparkerr.Analysis.New("PARTITIONS_ALREADY_EXIST", "The table %s has the partition %s already.", t.ID, found[0])
		}
	}
	store, root, err := r.resolve(t)
	for i := 0; i < len(added) && err == nil; i++ {
		err = store.MakeFolder(r.ctx, storage.Join(root, added[i]))
	}
	if err != nil {
		return files.StorageError(err)
	}
	return e.Put(r.ctx, t.WithPartitions(table.Folders{Written: added}))
}

// folderOfPartition returns the folder below the table that ADD PARTITION gives the partition of a name.
func (r runner) folderOfPartition(t *catalog.Table, name, location string) (string, error) {
	if location == "" {
		return name, nil
	}
	location, err := r.locate(location, t.Location, t.StoreSettings(r.Conf()))
	if err != nil {
		return "", err
	}
	folder, inside := strings.CutPrefix(location, t.Location+"/")
	if !inside || t.PartitionName(folder) != name {
		return "", sparkerr.Unsupported("a partition with a LOCATION other than its folder in the table, %s. "+
			"MSCK REPAIR TABLE registers folders that spell a value in another way", storage.Qualified(storage.Join(t.Location, name)))
	}
	return folder, nil
}

func (r runner) dropPartitions(e *catalog.Editor, alter *ast.AlterPartitions) error {
	t := e.Table
	var dropped []string
	partitions := t.PartitionsByName()
	for _, spec := range alter.Partitions {
		pattern, err := r.patternOf(t, spec)
		if err != nil {
			return err
		}
		found := pattern.among(partitions)
		if len(found) == 0 && !alter.Lenient {
			return noPartition(t, pattern)
		}
		dropped = append(dropped, found...)
	}
	next := t.WithPartitions(table.Folders{Replaced: dropped})
	if t.Kind != catalog.Managed {
		return e.Put(r.ctx, next)
	}
	return r.emptyFolders(e, dropped, next)
}

// emptyFolders deletes the files in some of a table's folders, and gives it the partitions of next.
func (r runner) emptyFolders(e *catalog.Editor, folders []string, next *catalog.Table) error {
	if len(folders) == 0 {
		return nil
	}
	slices.Sort(folders)
	return r.deleteFiles(e.Table, staging.Change{Replace: slices.Compact(folders)}, func(commit table.CommitFunc) error {
		return commitWith(r.ctx, e, next, commit)
	})
}

func (r runner) truncate(truncate *ast.Truncate) error {
	t, err := r.table(truncate.Table)
	if err != nil {
		return err
	}
	if t.Kind != catalog.Managed && !t.OwnsDefinition() {
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1266", "%s is an external table, whose files TRUNCATE leaves alone.", t.ID)
	}
	if truncate.Partition == nil && !t.RegistersPartitions() {
		w := writeTo(t, session.Rows(t.Schema.Type).Plan, table.Overwrite)
		w.addOptions(staticOverwrite)
		return r.writeTable(t, w)
	}
	pattern, err := r.patternOf(t, truncate.Partition)
	if err != nil {
		return err
	}
	return r.editData(t, func(e *catalog.Editor) error {
		found := pattern.among(e.Table.PartitionsByName())
		if len(found) == 0 && pattern.isComplete() {
			return noPartition(t, pattern)
		}
		return r.emptyFolders(e, found, e.Table)
	})
}
