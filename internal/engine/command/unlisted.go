package command

import (
	"slices"

	"vonk/internal/engine/catalog"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/source/formats"
)

// filesByFolder lists the paths in each folder of a table, a partition or not. A table with a log has none.
func (r runner) filesByFolder(t *catalog.Table) (map[string][]string, error) {
	spec := t.Spec(r.Conf())
	spec.Unlisted = nil
	table, err := formats.Open(r.ctx, spec)
	folders := map[string][]string{}
	if plain, ok := table.(*files.Table); ok && err == nil && !hasLog(t) {
		for _, file := range plain.Files {
			folders[spec.FolderOf(file)] = append(folders[spec.FolderOf(file)], file.Path)
		}
	}
	return folders, err
}

// enlist makes partitions of the chosen ones among a table's unlisted folders.
func (r runner) enlist(t *catalog.Table, chosen func(folder string) bool) error {
	if !slices.ContainsFunc(t.Unlisted, chosen) {
		return nil
	}
	return r.update([]string{t.Database, t.Name}, func(t *catalog.Table) error {
		t.Unlisted = slices.DeleteFunc(t.Unlisted, chosen)
		return nil
	})
}

// writeAndEnlist writes to a table that has unlisted folders, and makes partitions of those that it changes.
func (r runner) writeAndEnlist(t *catalog.Table, w *write) error {
	before, err := r.filesByFolder(t)
	if err != nil {
		return err
	}
	if err := r.write(w); err != nil {
		return err
	}
	after, err := r.filesByFolder(t)
	if err != nil {
		return err
	}
	return r.enlist(t, func(folder string) bool { return !slices.Equal(before[folder], after[folder]) })
}
