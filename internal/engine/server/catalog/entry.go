package catalog

import (
	"cmp"
	"context"
	"strings"

	"vonk/internal/engine/format/files"
	"vonk/internal/engine/format/staging"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

// entry is the file of a table's name. Its Table has no Kind while there is only a pending one.
type entry struct {
	Version int `json:"version"` // 0 in format 1
	// Nonce makes every version of the text unique, since a store's version may be a digest of it.
	Nonce string `json:"nonce"`
	Table
	Pending *pending `json:"pending,omitempty"`

	// Unlisted is the folders that a table of format 1 left out. It showed all others.
	Unlisted []string `json:"unlisted,omitempty"`
}

// pending is a definition that takes effect when a change of the table's data commits. The data and
// the catalog cannot change in one step, so the catalog announces what is coming and lets the data
// decide: whenever a process dies, the definition that is read matches the files that are there.
//
// The commit makes or removes one file, the witness. For an INSERT into a new partition:
//
//	step                      the catalog's file      the witness   readers see
//	1. announce               old, and pending new    absent        old
//	2. commit the data        old, and pending new    present       new
//	3. adopt                  new                     removed       new
type pending struct {
	Table *entry `json:"table"` // nil if the table is being dropped
	// The commit makes or removes this path. In format 1 neither may be set, and it makes the table's folder.
	Makes   string `json:"makes,omitempty"`
	Removes string `json:"witness,omitempty"`
	// Unfenced says that nobody can stop the commit, so that the announcement has to outlast its writer.
	Unfenced bool `json:"unfenced,omitempty"`
}

func (c *Catalog) readEntry(ctx context.Context, id ID) (e *entry, version string, err error) {
	if !validName.MatchString(id.Database) || !validName.MatchString(id.Name) {
		return nil, storage.Absent, nil
	}
	return read[entry](ctx, c, id.file())
}

// hasTakenEffect reports whether the commit of an entry's pending definition has been made.
func (c *Catalog) hasTakenEffect(ctx context.Context, e *entry) (bool, error) {
	store, path, err := c.witnessOf(ctx, e)
	if err != nil {
		return false, err
	}
	exists, err := staging.Exists(ctx, store, path)
	return exists == (e.Pending.Removes == ""), files.StorageError(err)
}

func (c *Catalog) witnessOf(ctx context.Context, e *entry) (storage.Store, string, error) {
	owner := cmp.Or(e.Pending.Table, e)
	path := cmp.Or(e.Pending.Makes, e.Pending.Removes, owner.Location)
	return files.Resolve(ctx, c.absolute(path), owner.StoreSettings(c.settings))
}

// find returns the current definition, and whether its file should be rewritten.
func (c *Catalog) find(ctx context.Context, id ID) (t *Table, stale bool, err error) {
	e, _, err := c.readEntry(ctx, id)
	for e != nil && e.Pending != nil {
		tookEffect, err := c.hasTakenEffect(ctx, e)
		if err != nil {
			return nil, false, err
		}
		// Whoever settles the entry removes the witness.
		again, _, err := c.readEntry(ctx, id)
		switch {
		case err != nil:
			return nil, false, err
		case again == nil || again.Nonce != e.Nonce:
			e = again
			continue
		case tookEffect:
			e = e.Pending.Table
			stale = true
		}
		break
	}
	if err != nil {
		return nil, false, err
	}
	t, err = c.definitionIn(ctx, id, e)
	return t, stale || (t != nil && e.Version < Version), err
}

// definitionIn returns an entry's own definition, or nil.
func (c *Catalog) definitionIn(ctx context.Context, id ID, e *entry) (*Table, error) {
	if e == nil || (e.Kind == "" && e.Pending != nil) {
		return nil, nil
	}
	t := e.Table
	if !t.isComplete() {
		return nil, sparkerr.Spark.New("CORRUPTED_CATALOG", "The catalog's file %s is incomplete.", storage.Join(c.root, id.file()))
	}
	t.ID = id
	t.Location = c.absolute(t.Location)
	t.SetFormat(t.Format, c.providers)
	switch {
	case e.Version >= Version || t.Kind == View || t.OwnsDefinition():
	case len(t.PartitionBy) > 0:
		t.Partitions, t.unmigrated = c.partitionsOfFormat1(ctx, &t, e.Unlisted)
	default:
		t.OnlyRoot, t.unmigrated = c.hasFilesBesidePartitions(ctx, &t)
	}
	return &t, nil
}

func (t *Table) isComplete() bool {
	if t.Schema.Type == nil {
		return false
	}
	if t.Kind != View {
		return t.Query == nil
	}
	return t.Query != nil && len(t.Query.Columns) == len(t.Schema.Fields)
}

// entryOf returns a table as its file has it.
func (c *Catalog) entryOf(t *Table) *entry {
	if t == nil {
		return nil
	}
	e := &entry{Version: Version, Table: *t}
	e.Location = c.relative(t.Location)
	if t.unmigrated != nil {
		e.Version = 0
		e.Unlisted = t.unmigrated.unlisted
	}
	return e
}

// relative shortens a path in the warehouse, so that a copy of the warehouse and its catalog has
// nothing to do with the original.
func (c *Catalog) relative(path string) string {
	if rest, ok := strings.CutPrefix(path, c.warehouse+"/"); ok {
		return "./" + rest
	}
	return path
}

func (c *Catalog) absolute(path string) string {
	if rest, ok := strings.CutPrefix(path, "./"); ok {
		return storage.Join(c.warehouse, rest)
	}
	return path
}
