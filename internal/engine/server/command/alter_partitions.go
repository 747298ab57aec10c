package command

import (
	"slices"
	"strings"

	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/staging"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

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
			return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1232",
				"A new partition of %s needs a value for each of %q.", t.ID, t.PartitionBy)
		}
		folder, err := r.folderOfPartition(t, pattern.String(), alter.Locations[i])
		if err != nil {
			return err
		}
		if found := pattern.matchingFolders(partitions); len(found) == 0 {
			added = append(added, folder)
		} else if !lenient {
			return sparkerr.Analysis.New("PARTITIONS_ALREADY_EXIST", "The partition %s already exists in the table %s.", found[0], t.ID)
		}
	}

	store, root, err := r.resolve(t)
	if err != nil {
		return err
	}
	for _, folder := range added {
		if err := store.MakeFolder(r.ctx, storage.Join(root, folder)); err != nil {
			return files.StorageError(err)
		}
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
			"MSCK REPAIR TABLE registers folders that write a value differently", storage.Qualified(storage.Join(t.Location, name)))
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
		found := pattern.matchingFolders(partitions)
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
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1266", "TRUNCATE TABLE is not allowed on the external table %s.", t.ID)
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
		found := pattern.matchingFolders(e.Table.PartitionsByName())
		if len(found) == 0 && pattern.isComplete() {
			return noPartition(t, pattern)
		}
		return r.emptyFolders(e, found, e.Table)
	})
}
