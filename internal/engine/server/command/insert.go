package command

import (
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
)

func (r runner) insert(insert *ast.Insert) error {
	t, err := r.target(insert.Table)
	if err != nil {
		return err
	}
	if err := r.insertInto(t, insert); err != nil {
		return err
	}
	return r.refreshIfView(insert.Table)
}

func (r runner) insertInto(t *catalog.Table, insert *ast.Insert) error {
	w, err := r.planInsert(t, insert)
	if err != nil {
		return err
	}
	return r.writeTable(t, w)
}

func (r runner) planInsert(t *catalog.Table, insert *ast.Insert) (*write, error) {
	if err := r.checkOneFolder(t); err != nil {
		return nil, err
	}
	t, err := r.withFoundPartitions(t)
	if err != nil {
		return nil, err
	}
	static, err := r.partitionValues(t, insert.Partition)
	if err != nil {
		return nil, err
	}
	rows, err := r.alignColumns(t, insert, static)
	if err != nil {
		return nil, err
	}

	w := writeTo(t, rows, table.Append)
	if insert.Overwrite {
		w.spec.Mode = table.Overwrite
		w.spec.PartitionFolders = t.PartitionsByName()
	}
	for _, name := range t.PartitionBy[:len(static)] {
		if static[name] != nil {
			w.spec.StaticPartition = append(w.spec.StaticPartition, static[name].Value)
		}
	}
	switch {
	case len(w.spec.StaticPartition) < len(static) && insert.Overwrite:
		return nil, sparkerr.Analysis.New("_LEGACY_ERROR_TEMP_1168",
			"The partition columns that are given a value must come first in %q.", t.PartitionBy)
	case !insert.Overwrite && (len(w.spec.StaticPartition) < len(t.PartitionBy) || t.OwnsDefinition()):
		w.spec.StaticPartition = nil // An append only needs it to register a partition that gets no rows.
	}
	return w, r.addInsertOptions(w, t, insert)
}

// checkOneFolder refuses a write to a table whose location is a glob. It would make a folder of that name, and hide the others.
func (r runner) checkOneFolder(t *catalog.Table) error {
	if t.Kind != catalog.External || t.OwnsDefinition() {
		return nil
	}
	store, location, err := r.resolve(t)
	if err != nil {
		return err
	}
	if matches, err := files.MatchesAsGlob(r.ctx, store, location); err != nil || !matches {
		return err
	}
	return sparkerr.Unsupported("writing to the table %s, whose location is a glob; write to one of its folders instead", t.ID)
}

// withFoundPartitions gives a table that declares no partition columns those of the folders that others have made in it.
func (r runner) withFoundPartitions(t *catalog.Table) (*catalog.Table, error) {
	isExternalFolder := t.Kind == catalog.External && !t.OwnsDefinition() && isInCatalog(t)
	if !isExternalFolder || len(t.PartitionBy) > 0 || t.OnlyRoot {
		return t, nil
	}
	found := *t
	fields, err := r.discoverLayout(&found, t.Schema.Fields)
	if err != nil || !found.Discovers {
		return t, err
	}
	return &found, r.setSchema(&found, fields)
}

// addInsertOptions gives a write those options of an insert that Spark would pass on. It refuses the ones that Spark would
// silently drop if the write would then lose or repeat rows.
func (r runner) addInsertOptions(w *write, t *catalog.Table, insert *ast.Insert) error {
	asked := *w
	asked.addOptions(withoutPath(insert.Options))
	// Spark passes a writer's options on only if the writer names the format of a table that owns its definition.
	if !insert.FromWriter || (t.OwnsDefinition() && r.format(insert.Format) == t.Format) {
		w.spec.Options = asked.spec.Options
	} else {
		w.addOptions(catalog.StoreOptions(insert.Options))
		// Whoever asks for encryption must not get plain text, even if Spark would give that.
		if _, err := r.planWrite(&asked); sparkerr.Condition(err) == sparkerr.UnsupportedOperation {
			return err
		}
	}

	mayHavePartitions := len(t.Partitions) > 0 || t.OwnsDefinition()
	if insert.Dynamic || t.Hive { // Hive's tables always keep the partitions that get no rows.
		w.addOptions(dynamicOverwrite)
	} else if mayHavePartitions && r.isDynamic(&asked) && !r.isDynamic(w) {
		return sparkerr.Unsupported("the option %s with insertInto: Spark ignores it, and deletes all other partitions. "+
			"Set spark.sql.sources.%[1]s instead, or leave the option out", table.OverwriteModeOption)
	}

	if writer, ok := t.Provider().(table.ConditionalWriter); ok {
		for _, name := range writer.GuardOptions() {
			if asked.spec.Options.Has(name) && !w.spec.Options.Has(name) {
				return sparkerr.Unsupported("the option %s with insertInto: Spark ignores it unless the writer has format(%q). "+
					"Add that, or leave the option out", name, t.Format)
			}
		}
	}
	return nil
}
