package catalog

import (
	"context"
	"strings"

	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

// FindTable returns a table or view, or nil if there is none.
func (c *Catalog) FindTable(ctx context.Context, id ID) (*Table, error) {
	t, stale, err := c.find(ctx, id)
	if stale && err == nil {
		// A reader may have no permission to rewrite it, and the next one tries again.
		_ = c.edit(ctx, id, false, func(e *Editor) error {
			if e.Table == nil || e.stored.Version == Version {
				return nil
			}
			return e.Put(ctx, e.Table)
		})
	}
	return t, err
}

// PeekTable is FindTable for a caller that is listing the table's files, and so must not wait for its commits.
func (c *Catalog) PeekTable(ctx context.Context, id ID) (*Table, error) {
	t, _, err := c.find(ctx, id)
	return t, err
}

// Tables returns the tables and views of a database, in order of name.
func (c *Catalog) Tables(ctx context.Context, database string) ([]*Table, error) {
	if _, err := c.Database(ctx, database); err != nil {
		return nil, err
	}
	names, err := c.TableNames(ctx, database)
	if err != nil {
		return nil, err
	}
	var tables []*Table
	for _, name := range names {
		t, err := c.FindTable(ctx, ID{Database: database, Name: name})
		if err != nil {
			return nil, err
		}
		if t != nil {
			tables = append(tables, t)
		}
	}
	return tables, nil
}

// TableNames returns the names of a database's tables and views, and of those that are being created or dropped.
func (c *Catalog) TableNames(ctx context.Context, database string) ([]string, error) {
	return c.names(ctx, storage.Join(c.root, database), ".json")
}

// NoTable is the error for a table or view that does not exist.
func NoTable(name ...string) error {
	quoted := "`" + strings.Join(name, "`.`") + "`"
	return &sparkerr.Error{
		Class:     sparkerr.Analysis,
		Condition: sparkerr.TableOrViewNotFound,
		Params:    map[string]string{"relationName": quoted},
		Message:   "The table or view " + quoted + " cannot be found. SHOW TABLES lists those that exist.",
	}
}

// Table returns a table or view that must exist.
func (c *Catalog) Table(ctx context.Context, id ID) (*Table, error) {
	t, err := c.FindTable(ctx, id)
	if t == nil && err == nil {
		err = NoTable(Name, id.Database, id.Name)
	}
	return t, err
}
