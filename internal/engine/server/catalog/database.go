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
	return sparkerr.Analysis.New(sparkerr.SchemaNotFound,
		"The schema `%s`.`%s` cannot be found. SHOW DATABASES lists those that exist.", Name, name)
}

// FindDatabase returns a database, or nil if there is none.
func (c *Catalog) FindDatabase(ctx context.Context, name string) (*Database, error) {
	if !validName.MatchString(name) {
		return nil, nil
	}
	db, _, err := c.readDatabase(ctx, name)
	return db, err
}

func (c *Catalog) readDatabase(ctx context.Context, name string) (db *Database, version string, err error) {
	db, version, err = read[Database](ctx, c, name+databaseSuffix)
	if db == nil && err == nil && name == DefaultDatabase {
		db = &Database{Comment: "default database"}
	}
	if db != nil {
		db.Name = name
	}
	return db, version, err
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

// DatabaseEditor changes the database of one name, whose lock it holds.
type DatabaseEditor struct {
	*Catalog
	Database *Database // nil if there is none

	name, version string
}

// EditDatabase runs f while no other process or session changes a database, or adds a name to it. It must not edit a table.
func (c *Catalog) EditDatabase(ctx context.Context, name string, f func(*DatabaseEditor) error) error {
	if err := CheckName(name); err != nil {
		return err
	}
	unlock, err := c.lock(ctx, name+databaseSuffix, true)
	if err != nil {
		return err
	}
	defer unlock()
	d := &DatabaseEditor{Catalog: c, name: name}
	if d.Database, d.version, err = c.readDatabase(ctx, name); err != nil {
		return err
	}
	return f(d)
}

// Put adds or replaces the database.
func (d *DatabaseEditor) Put(ctx context.Context, db *Database) error {
	_, err := d.write(ctx, d.name+databaseSuffix, db, d.version)
	return err
}

// Remove deletes the definition of the database, which must have no tables.
func (d *DatabaseEditor) Remove(ctx context.Context) error {
	if err := d.remove(ctx, d.name+databaseSuffix, d.version); err != nil {
		return err
	}
	_ = d.store.Remove(ctx, storage.Entry{Path: storage.Join(d.root, d.name), Folder: true}) // It does no harm if it stays.
	return nil
}
