// Package catalog keeps the definitions of databases, tables and views between runs.
//
// They live beside the warehouse, as one small JSON file each:
//
//	spark-warehouse.catalog/
//	    format.json          {"version": 2}
//	    sales.db.json        the database sales
//	    sales/orders.json    its table orders
//
// A file is replaced whole, so readers take no lock. A change holds a lock on its name, and replaces only
// the version of the file that it read; so any number of processes may share a catalog. Names are in lower case.
package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/connector"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

// Version is the format of the catalog's files. A newer one is refused, and an older one migrated.
const Version = 2

// The names that always exist.
const (
	Name            = "spark_catalog"
	DefaultDatabase = "default"
)

const headerFile = "format.json"

// Warehouse is the folder of managed tables.
var Warehouse = conf.Declare("spark.sql.warehouse.dir", "spark-warehouse", conf.Text,
	"The folder of managed tables. The catalog is kept beside it.")

// Catalog is the catalog of one warehouse. It caches no definition, so it is never out of date.
type Catalog struct {
	settings  conf.Conf
	providers connector.Registry
	warehouse string
	store     storage.Store // of root
	root      string
	format    int // 0 if nothing has been written yet
}

type header struct {
	Version int `json:"version"`
}

// Open returns the catalog of the warehouse that the settings choose. It is kept in a folder or, if that
// is empty, beside the warehouse. Nothing is written until it is changed.
func Open(ctx context.Context, settings conf.Conf, providers connector.Registry, folder string) (*Catalog, error) {
	store, warehouse, err := files.Resolve(ctx, Warehouse.In(settings), settings)
	if err != nil {
		return nil, err
	}
	c := &Catalog{settings: settings, providers: providers, store: store, warehouse: warehouse, root: warehouse + ".catalog"}
	if folder != "" {
		c.store = storage.Local{}
		c.root = folder
	} else if storage.Parent(warehouse) == warehouse { // the top of a bucket has no folder beside it
		c.root = storage.Join(warehouse, ".catalog")
	}
	found, _, err := read[header](ctx, c, headerFile)
	if found == nil {
		return c, err
	}
	if found.Version < 1 || found.Version > Version {
		return nil, sparkerr.Unsupported(
			"the catalog at %s, whose format has version %d; this release reads up to %d", c.root, found.Version, Version)
	}
	c.format = found.Version
	return c, nil
}

// prepare readies the catalog's folder for a change.
func (c *Catalog) prepare(ctx context.Context) error {
	if c.format == Version {
		return nil
	}
	// The folders above the catalog may be above the warehouse too, so they are not private.
	if err := c.store.MakeFolder(ctx, storage.Parent(c.root)); err != nil {
		return err
	}
	if err := c.writer().MakeFolder(ctx, c.root); err != nil {
		return err
	}
	found, version, err := read[header](ctx, c, headerFile)
	if err == nil && (found == nil || found.Version < Version) {
		c.restrictAccess()
		_, err = c.write(ctx, headerFile, header{Version}, version)
	}
	if err != nil && !errors.Is(err, storage.ErrChanged) { // Otherwise another process has just done the same.
		return err
	}
	c.format = Version
	return nil
}

// lock takes the lock of a database's or a table's name. Without wait, it may return storage.ErrClaimed.
func (c *Catalog) lock(ctx context.Context, name string, wait bool) (unlock func(), err error) {
	if err := c.prepare(ctx); err != nil {
		return nil, err
	}
	store := c.writer()
	folder := storage.Join(c.root, ".lock-"+lockName(name))
	var release func()
	if wait {
		release, err = storage.AwaitClaim(ctx, store, folder)
	} else {
		release, err = store.Claim(ctx, folder)
	}
	if err != nil {
		return nil, fmt.Errorf("locking %s in the catalog at %s: %w", name, c.root, err)
	}
	return func() {
		if _, remote := store.(storage.Remote); !remote { // There the folder goes with the claim.
			_ = store.Remove(ctx, storage.Entry{Path: folder, Folder: true})
		}
		release()
	}, nil
}

// lockName is short enough for a file's name, which a database's and a table's together need not be.
func lockName(name string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(name))) }

// write replaces a version of a file, and returns the new one.
func (c *Catalog) write(ctx context.Context, file string, definition any, replacing string) (string, error) {
	data, err := json.MarshalIndent(definition, "", "  ")
	if err != nil {
		return "", err
	}
	version, err := c.writer().Put(ctx, storage.Join(c.root, file), append(data, '\n'), replacing)
	return version, c.changeError(err)
}

// remove removes a version of a file, durably.
func (c *Catalog) remove(ctx context.Context, file, version string) error {
	if version == storage.Absent {
		return nil
	}
	path := storage.Join(c.root, file)
	if err := c.store.Remove(ctx, storage.Entry{Path: path, Version: version}); err != nil {
		return c.changeError(err)
	}
	return c.changeError(c.store.Sync(ctx, storage.Parent(path)))
}

func (c *Catalog) changeError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, storage.ErrChanged):
		return sparkerr.Spark.New("FAILED_FILE_OPERATION",
			"This statement stalled for so long that it lost its lock on the catalog at %s, and may or may not have taken effect: %w.",
			c.root, err)
	}
	return sparkerr.Spark.New("FAILED_FILE_OPERATION", "The catalog at %s may or may not have been changed: %w.", c.root, err)
}

// read returns nil and storage.Absent if there is no such file.
func read[T any](ctx context.Context, c *Catalog, file string) (definition *T, version string, err error) {
	path := storage.Join(c.root, file)
	data, version, err := storage.ReadVersion(ctx, c.store, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, storage.Absent, nil
	}
	if err != nil {
		return nil, "", files.StorageError(err)
	}
	definition = new(T)
	if err := json.Unmarshal(data, definition); err != nil {
		return nil, "", sparkerr.Spark.New("CORRUPTED_CATALOG", "The catalog's file %s cannot be read: %w.", path, err)
	}
	return definition, version, nil
}

// names lists, in order, the files of a folder that end in suffix, without it.
func (c *Catalog) names(ctx context.Context, folder, suffix string) ([]string, error) {
	entries, err := c.store.List(ctx, folder, "")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), suffix); ok && validName.MatchString(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

var validName = regexp.MustCompile(`^\w{1,200}$`)

// CheckName refuses what cannot name a database or a table. Names become paths, so this also keeps
// them inside the warehouse.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return sparkerr.Analysis.New("INVALID_SCHEMA_OR_RELATION_NAME",
			"`%s` is not a valid name for a database or a table. Use up to 200 letters, digits and underscores.", name)
	}
	return nil
}
