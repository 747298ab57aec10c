package command

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"vonk/internal/engine/ast"
	"vonk/internal/engine/calendar"
	"vonk/internal/engine/catalog"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/session"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

// partitionValues returns the values that PARTITION (...) gives, by the names of the columns.
func (r runner) partitionValues(t *catalog.Table, spec []ast.PartitionValue) (map[string]*plan.Literal, error) {
	values := map[string]*plan.Literal{}
	for _, given := range spec {
		col := files.FieldIndex(t.Schema.Fields, given.Column, r.Conf())
		if col < 0 || !slices.Contains(t.PartitionBy, t.Schema.Fields[col].Name) {
			return nil, sparkerr.Analysis.New("PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA", "`%s` is no partition column of %s.", given.Column, t.ID)
		}
		if given.Value == nil {
			continue
		}
		field := t.Schema.Fields[col]
		value, err := r.Constant(r.ctx, &ast.Cast{Child: given.Value, Type: field.Type, Mode: ast.CastANSI})
		if err != nil {
			return nil, err
		}
		values[field.Name] = value
	}
	return values, nil
}

// partitions is the folders of a table that a PARTITION clause chooses.
type partitions struct {
	store   storage.Store
	pattern []string // the name of the folder at each level, or "" for any
	found   []string // below the table's location
}

func (r runner) findPartitions(t *catalog.Table, spec []ast.PartitionValue) (*partitions, error) {
	if hasLog(t) {
		return nil, sparkerr.Unsupported("commands on the partitions of a Delta table")
	}
	if len(t.PartitionBy) == 0 {
		return nil, sparkerr.Analysis.New("INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY", "The table %s is not partitioned.", t.ID)
	}
	values, err := r.partitionValues(t, spec)
	if err != nil {
		return nil, err
	}
	p := &partitions{found: []string{""}}
	if p.store, _, err = files.Resolve(r.ctx, t.Location, r.Conf()); err != nil {
		return nil, err
	}
	for _, key := range t.PartitionBy {
		wanted := ""
		if value := values[key]; value != nil {
			wanted = files.PartitionFolder(key, files.FormatPartitionValue(value.Value, value.Type, calendar.ZoneOf(r.Env().Zone())))
		}
		var below []string
		for _, folder := range p.found {
			entries, err := p.store.List(r.ctx, storage.Join(t.Location, folder), wanted)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			for _, entry := range entries {
				if name := entry.Name(); entry.Folder && (name == wanted || wanted == "" && name[0] != '.' && strings.Contains(name, "=")) {
					below = append(below, strings.TrimPrefix(folder+"/"+name, "/"))
				}
			}
		}
		p.pattern, p.found = append(p.pattern, wanted), below
	}
	p.found = slices.DeleteFunc(p.found, func(folder string) bool {
		_, unlisted := slices.BinarySearch(t.Unlisted, folder)
		return unlisted
	})
	return p, nil
}

func (r runner) makeFolder(store storage.Store, folder string) error {
	return store.MakeFolder(r.ctx, folder)
}

func noPartition(t *catalog.Table, p *partitions) error {
	return sparkerr.Analysis.New("PARTITIONS_NOT_FOUND", "The table %s has no partition %s.", t.ID, strings.Join(p.pattern, "/"))
}

func (r runner) alterPartitions(alter *ast.AlterPartitions) error {
	t, err := r.table(alter.Table)
	if err != nil {
		return err
	}
	if len(t.PartitionBy) == 0 && alter.Partitions == nil {
		return sparkerr.Analysis.New("NOT_A_PARTITIONED_TABLE", "The table %s has no partitions to recover.", t.ID)
	}
	if strings.Join(alter.Locations, "") != "" {
		return sparkerr.Unsupported("a partition with a LOCATION of its own")
	}
	if alter.Drop && t.Kind != catalog.Managed {
		return sparkerr.Unsupported("dropping a partition of an external table, whose partitions are the folders that exist")
	}
	var chosen []*partitions
	for _, spec := range alter.Partitions {
		p, err := r.findPartitions(t, spec)
		switch {
		case err != nil:
			return err
		case alter.Drop && len(p.found) == 0 && !alter.Lenient:
			return noPartition(t, p)
		case !alter.Drop && slices.Contains(p.pattern, ""):
			return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1232", "A new partition of %s needs a value for each of %q.", t.ID, t.PartitionBy)
		case !alter.Drop && len(p.found) > 0 && !alter.Lenient:
			return sparkerr.Analysis.New("PARTITIONS_ALREADY_EXIST", "The table %s has the partition %s already.", t.ID, p.found[0])
		}
		chosen = append(chosen, p)
	}
	for _, p := range chosen {
		if alter.Drop {
			err = r.edit(func(catalog.Editor) error { return r.emptyPartitions(t, p, false) })
		} else {
			err = r.makeFolder(p.store, storage.Join(t.Location, strings.Join(p.pattern, "/")))
		}
		if err != nil {
			return err
		}
	}
	err = r.enlist(t, func(folder string) bool {
		return chosen == nil || slices.ContainsFunc(chosen, func(p *partitions) bool { return strings.Join(p.pattern, "/") == folder })
	})
	return errors.Join(err, r.dropStats(t), r.Refresh(r.ctx, t.Location))
}

func (r runner) emptyPartitions(t *catalog.Table, p *partitions, keep bool) error {
	for _, name := range p.found {
		folder := storage.Join(t.Location, name)
		err := r.deleteFolder(folder)
		if err == nil && keep {
			err = r.makeFolder(p.store, folder)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r runner) truncate(truncate *ast.Truncate) error {
	t, err := r.table(truncate.Table)
	if err != nil {
		return err
	}
	if t.Kind != catalog.Managed {
		return sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1266", "%s is an external table, whose files TRUNCATE leaves alone.", t.ID)
	}
	if truncate.Partition == nil {
		w := writeTo(t, session.Rows(t.Schema.Type).Plan, files.Overwrite)
		w.Options = session.MergeOptions(w.Options, files.Options{"partitionOverwriteMode": "static"})
		return r.rewrite(t, w)
	}
	p, err := r.findPartitions(t, truncate.Partition)
	if err != nil {
		return err
	}
	if len(p.found) == 0 && !slices.Contains(p.pattern, "") {
		return noPartition(t, p)
	}
	err = r.edit(func(catalog.Editor) error { return r.emptyPartitions(t, p, true) })
	return errors.Join(err, r.dropStats(t), r.Refresh(r.ctx, t.Location))
}
