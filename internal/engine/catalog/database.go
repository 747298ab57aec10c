package catalog

import (
	"context"
	"slices"

	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

// Database is the definition of a database.
type Database struct {
	Name       string            `json:"-"`
	Comment    string            `json:"comment,omitempty"`
	Location   string            `json:"location,omitempty"` // empty for its place in the warehouse
	Properties map[string]string `json:"properties,omitempty"`
}

const databaseSuffix = ".db.json"

// NoDatabase is the error for a database that does not exist.
func NoDatabase(name string) error {
	return sparkerr.Analysis.New("SCHEMA_NOT_FOUND", "There is no database `%s`.`%s`.", Name, name)
}

// FindDatabase returns a database, or nil if there is none.
func (c *Catalog) FindDatabase(ctx context.Context, name string) (*Database, error) {
	if !validName.MatchString(name) {
		return nil, nil
	}
	db, err := read[Database](ctx, c, name+databaseSuffix)
	if db == nil && err == nil && name == DefaultDatabase {
		db = &Database{Comment: "default database"}
	}
	if db != nil {
		db.Name = name
	}
	return db, err
}

// Database returns a database that must exist.
func (c *Catalog) Database(ctx context.Context, name string) (*Database, error) {
	db, err := c.FindDatabase(ctx, name)
	if db == nil && err == nil {
		err = NoDatabase(name)
	}
	return db, err
}

// Databases returns the names of the databases, in order.
func (c *Catalog) Databases(ctx context.Context) ([]string, error) {
	names, err := c.names(ctx, c.root, databaseSuffix)
	names = append(names, DefaultDatabase)
	slices.Sort(names)
	return slices.Compact(names), err
}

// Folder returns where a database keeps its managed tables.
func (c *Catalog) Folder(db *Database) string {
	switch {
	case db.Location != "":
		return db.Location
	case db.Name == DefaultDatabase:
		return c.warehouse
	}
	return storage.Join(c.warehouse, db.Name+".db")
}

// PutDatabase adds or replaces a database.
func (e Editor) PutDatabase(ctx context.Context, db *Database) error {
	if err := CheckName(db.Name); err != nil {
		return err
	}
	return e.write(ctx, db.Name+databaseSuffix, db)
}

// RemoveDatabase forgets a database and all that is in it. It leaves their data.
func (e Editor) RemoveDatabase(ctx context.Context, db *Database) error {
	if err := e.store.Delete(ctx, storage.Join(e.root, db.Name)); err != nil {
		return err
	}
	return e.store.Delete(ctx, storage.Join(e.root, db.Name+databaseSuffix))
}
