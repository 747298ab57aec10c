package command

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
	"vonk/internal/storage"
)

// keepLeftOver decides what happens to the table that an earlier run left under the new one's name. It
// reports whether that stays in the new one's place. A managed table owns its rows, so it is replaced only on request.
func (c *creation) keepLeftOver() (kept bool, err error) {
	old := c.editor.Table
	if gone, err := c.hasLostItsData(old); gone || err != nil {
		return false, err
	}
	// Format 1 did not record that a table is STORED AS PARQUET.
	gainsHive := c.table.Hive && !old.Hive
	if gainsHive {
		updated := *old
		updated.Hive = true
		old = &updated
	}
	difference := differenceOf(old, c.table)
	if difference != "" && old.OwnsDefinition() {
		current := *old
		if c.loadDefinition(&current) == nil && differenceOf(&current, c.table) == "" {
			difference = ""
		}
	}

	managed := old.Kind == catalog.Managed || (c.table.Kind == catalog.Managed && old.Kind != catalog.View)
	keeps := difference == "" && c.mayKeep(old)
	switch {
	case !keeps && managed:
		return false, leftOverTable(old.ID, difference)
	case !keeps:
		return false, nil
	}
	c.NoteDefinition(old.String(), false)
	if !managed && !old.OwnsDefinition() && !hasSameDescription(old, c.table) {
		described := *old
		described.Comment = c.table.Comment
		described.Properties = c.table.Properties
		described.Schema = c.table.Schema
		return true, c.editor.Put(c.ctx, &described)
	}
	if gainsHive {
		return true, c.editor.Put(c.ctx, old)
	}
	return true, nil
}

// mayKeep reports whether the statement accepts an existing table with the same definition.
func (c *creation) mayKeep(old *catalog.Table) bool {
	switch {
	case c.statement.Mode == ast.Ignore:
		return true
	case c.rows != nil:
		return false
	}
	// Spark creates a managed table again if its folder is empty.
	return old.Kind != catalog.Managed || c.checkLocationIsEmpty(old) == nil
}

// hasSameDescription compares the parts of two definitions that do not affect the rows.
func hasSameDescription(a, b *catalog.Table) bool {
	return a.Comment == b.Comment && maps.Equal(a.Properties, b.Properties) && a.Schema.JSON() == b.Schema.JSON()
}

func leftOverTable(id catalog.ID, difference string) error {
	if difference != "" {
		difference = ", and its definition differs: " + difference
	}
	return sparkerr.Analysis.New("TABLE_OR_VIEW_ALREADY_EXISTS", "The table %s already exists, because an earlier run left it%s. "+
		"Drop or replace it, or start each run without tables by setting spark.sql.catalogImplementation to in-memory.", id, difference)
}

// reliesOnLeftOver reports whether an overwrite only makes sense for the table that is there: it gives no path, and is
// REPLACE TABLE or, like an append, keeps some rows of an external table that owns its definition.
func (c *creation) reliesOnLeftOver() bool {
	if c.statement.MustExist {
		return c.table.Kind == catalog.Managed
	}
	omitsLocation := c.old.Kind == catalog.External && c.table.Kind == catalog.Managed
	bothOwnDefinitions := c.old.OwnsDefinition() && c.table.OwnsDefinition()
	if !omitsLocation || !bothOwnDefinitions || !c.statement.SaveAsTable {
		return false
	}
	w := writeTo(c.old, nil, table.Overwrite)
	w.spec.Options = c.statement.Options
	writer, isConditional := c.old.Provider().(table.ConditionalWriter)
	return (isConditional && writer.ReplacesByCondition(w.spec.Options)) || c.isDynamic(w)
}

// isOutsideDatabase reports whether an earlier run left the editor's managed table outside the folder that this script has given
// its database. Spark would know nothing of the table, so the script cannot mean to delete its files.
func (r runner) isOutsideDatabase(e *catalog.Editor) (bool, error) {
	if !r.IsLeftOver(e.ID.String()) || r.IsLeftOver(e.ID.Database) {
		return false, nil
	}
	db, err := e.Database(r.ctx, e.ID.Database)
	if err != nil {
		return false, err
	}
	return storage.Parent(e.Table.Location) != e.Folder(db), nil
}

// hasLostItsData reports whether a table's folder or log is gone, as after it was deleted for a fresh start.
func (r runner) hasLostItsData(t *catalog.Table) (bool, error) {
	if t.Kind == catalog.View {
		return false, nil
	}
	if provider, ok := t.Provider().(table.SelfDescribing); ok {
		current := *t
		return provider.IsMissing(r.loadDefinition(&current)), nil
	}
	store, folder, err := r.resolve(t)
	if err != nil {
		return false, err
	}
	_, err = store.Stat(r.ctx, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return false, files.StorageError(err)
}

// differenceOf says how a table differs from a new definition in what decides its rows, or returns "".
func differenceOf(old, t *catalog.Table) string {
	switch {
	case old.Kind != t.Kind:
		return fmt.Sprintf("it is %s, not %s", old.Kind, t.Kind)
	case old.Format != t.Format:
		return fmt.Sprintf("its format is %s, not %s", old.Format, t.Format)
	case old.Location != t.Location:
		return fmt.Sprintf("it is at %s, not %s", old.Location, t.Location)
	case !slices.EqualFunc(old.Schema.Fields, t.Schema.Fields, sameColumn):
		return fmt.Sprintf("its columns are %s, not %s", old.Schema.Type, t.Schema.Type)
	case !slices.Equal(old.PartitionBy, t.PartitionBy) || old.Discovers != t.Discovers:
		return fmt.Sprintf("it is partitioned by %q, not %q", old.PartitionBy, t.PartitionBy)
	case old.Buckets != t.Buckets || !slices.Equal(old.BucketBy, t.BucketBy) || !slices.Equal(old.SortBy, t.SortBy):
		return "its buckets differ"
	case old.Hive != t.Hive:
		return "only one of them is STORED AS PARQUET"
	case !maps.Equal(old.PersistentOptions(), t.PersistentOptions()):
		return "its options differ"
	}
	return ""
}

func sameColumn(a, b types.Field) bool {
	agreeOn := func(key string) bool { return metadataText(a, key) == metadataText(b, key) }
	return a.Name == b.Name && a.Type.Equal(b.Type) && agreeOn(charTypeKey) && agreeOn(defaultKey)
}
