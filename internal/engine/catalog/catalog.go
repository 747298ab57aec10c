// Package catalog keeps the definitions of databases, tables and views between runs.
//
// They live beside the warehouse, as one small JSON file each:
//
//	spark-warehouse.catalog/
//	    format.json          {"version": 1}
//	    sales.db.json        the database sales
//	    sales/orders.json    its table orders
//
// A file is replaced whole, by a rename, so readers take no lock. Changes hold a lock that ends
// with its process, so any number of processes may share a catalog. Names are in lower case.
package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

// Version is the format of the catalog's files. A newer one is refused.
const Version = 1

// The names that always exist.
const (
	Name            = "spark_catalog"
	DefaultDatabase = "default"
)

// Warehouse is the folder of managed tables.
var Warehouse = conf.Declare("spark.sql.warehouse.dir", "spark-warehouse", conf.Text, "The folder of managed tables. The catalog is kept beside it.")

// Catalog is the catalog of one warehouse. It remembers nothing, so it is never out of date.
type Catalog struct {
	settings  conf.Conf
	store     storage.Store
	warehouse string
	root      string
}

type header struct {
	Version int `json:"version"`
}

// Open returns the catalog that the settings choose. Nothing is written until it is changed.
func Open(ctx context.Context, settings conf.Conf) (*Catalog, error) {
	store, warehouse, err := files.Resolve(ctx, Warehouse.In(settings), settings)
	if err != nil {
		return nil, err
	}
	c := &Catalog{settings: settings, store: store, warehouse: warehouse, root: warehouse + ".catalog"}
	if storage.Parent(warehouse) == warehouse { // the top of a bucket has no folder beside it
		c.root = storage.Join(warehouse, ".catalog")
	}
	found, err := read[header](ctx, c, "format.json")
	if found != nil && found.Version != Version {
		err = sparkerr.Unsupported("the catalog at %s, whose format has version %d and not %d", c.root, found.Version, Version)
	}
	return c, err
}

// Change runs f while no other process or session changes the catalog.
func (c *Catalog) Change(ctx context.Context, f func(Editor) error) error {
	if err := c.store.MakeFolder(ctx, c.root); err != nil {
		return err
	}
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		release, err := c.store.Claim(ctx, storage.Join(c.root, ".lock"))
		if err == nil {
			defer release()
			break
		}
		if !errors.Is(err, storage.ErrClaimed) {
			return fmt.Errorf("locking the catalog at %s: %w", c.root, err)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
	editor := Editor{c}
	found, err := read[header](ctx, c, "format.json")
	if found == nil && err == nil {
		err = editor.write(ctx, "format.json", header{Version})
	}
	if err != nil {
		return err
	}
	return f(editor)
}

// Editor is a catalog whose lock is held.
type Editor struct{ *Catalog }

func (e Editor) write(ctx context.Context, file string, definition any) error {
	data, err := json.MarshalIndent(definition, "", "  ")
	if err != nil {
		return err
	}
	draft := storage.Join(e.root, ".draft")
	if err := storage.WriteFile(ctx, e.store, draft, append(data, '\n')); err != nil {
		return fmt.Errorf("writing to the catalog at %s: %w", e.root, err)
	}
	return e.store.Rename(ctx, draft, storage.Join(e.root, file))
}

// read returns nil if there is no such file.
func read[T any](ctx context.Context, c *Catalog, file string) (*T, error) {
	path := storage.Join(c.root, file)
	data, err := storage.ReadFile(ctx, c.store, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	definition := new(T)
	if err == nil {
		err = json.Unmarshal(data, definition)
	}
	if err != nil {
		return nil, sparkerr.Spark.New("CORRUPTED_CATALOG", "The catalog's file %s cannot be read: %w.", path, err)
	}
	return definition, nil
}

// names lists, in order, the files of a folder that end in suffix, without it.
func (c *Catalog) names(ctx context.Context, folder, suffix string) ([]string, error) {
	entries, err := c.store.List(ctx, folder, "")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), suffix); ok {
			names = append(names, name)
		}
	}
	return names, nil
}

var validName = regexp.MustCompile(`^\w{1,200}$`)

// CheckName refuses what cannot name a database or a table. Names become paths, so this also keeps
// them inside the warehouse.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return sparkerr.Analysis.New("INVALID_SCHEMA_OR_RELATION_NAME", "`%s` cannot name a database or a table: use up to 200 letters, digits and underscores.", name)
	}
	return nil
}
