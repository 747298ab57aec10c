package command

import (
	"errors"
	"io/fs"
	"maps"
	"strings"

	"vonk/internal/engine/ast"
	"vonk/internal/engine/catalog"
	"vonk/internal/engine/source/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/storage"
)

// database returns a database that must exist; of no name, the current one.
func (r runner) database(name []string) (*catalog.Catalog, *catalog.Database, error) {
	short, err := r.DatabaseName(name)
	if err != nil {
		return nil, nil, err
	}
	c, err := r.Catalog(r.ctx)
	if err != nil {
		return nil, nil, err
	}
	db, err := c.Database(r.ctx, short)
	return c, db, err
}

func (r runner) use(use *ast.Use) error {
	if use.Catalog {
		if len(use.Name) != 1 || !strings.EqualFold(use.Name[0], catalog.Name) {
			return sparkerr.Spark.New("CATALOG_NOT_FOUND", "There is no catalog %s: %s is the only one.", quoted(use.Name), catalog.Name)
		}
		return nil
	}
	_, db, err := r.database(use.Name)
	if err == nil {
		r.Use(db.Name)
	}
	return err
}

// locate returns the canonical form of a location, which if relative is inside a folder.
func (r runner) locate(location, folder string) (string, error) {
	if !strings.HasPrefix(location, "/") && !strings.Contains(location, ":") {
		location = storage.Join(folder, location)
	}
	_, path, err := files.Resolve(r.ctx, location, r.Conf())
	return path, err
}

func (r runner) placeDatabase(e catalog.Editor, db *catalog.Database, location string) (err error) {
	if location != "" {
		db.Location, err = r.locate(location, e.Folder(&catalog.Database{Name: catalog.DefaultDatabase}))
	}
	if err != nil {
		return err
	}
	return e.PutDatabase(r.ctx, db)
}

func (r runner) createDatabase(create *ast.CreateDatabase) error {
	name, err := r.DatabaseName(create.Name)
	if err != nil {
		return err
	}
	if name == r.GlobalDatabase() {
		return sparkerr.Analysis.New("RESERVED_DATABASE_NAME", "The name `%s` is kept for global temporary views.", name)
	}
	return r.edit(func(e catalog.Editor) error {
		old, err := e.FindDatabase(r.ctx, name)
		switch {
		case err != nil || old != nil && create.IfNotExists:
			return err
		case old != nil:
			return sparkerr.Analysis.New("SCHEMA_ALREADY_EXISTS", "The database `%s` exists already.", name)
		}
		return r.placeDatabase(e, &catalog.Database{Name: name, Comment: create.Comment, Properties: create.Properties}, create.Location)
	})
}

func (r runner) alterDatabase(alter *ast.AlterDatabase) error {
	return r.edit(func(e catalog.Editor) error {
		_, db, err := r.database(alter.Name)
		if err != nil {
			return err
		}
		db.Properties = withProperties(db.Properties, alter.Properties)
		return r.placeDatabase(e, db, alter.Location)
	})
}

func withProperties(old, set map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, old)
	maps.Copy(all, set)
	return all
}

func (r runner) dropDatabase(drop *ast.DropDatabase) error {
	_, db, err := r.database(drop.Name)
	switch {
	case drop.IfExists && sparkerr.Condition(err) == "SCHEMA_NOT_FOUND":
		return nil
	case err != nil:
		return err
	case db.Name == catalog.DefaultDatabase:
		return sparkerr.Analysis.New("UNSUPPORTED_FEATURE.DROP_DATABASE", "The default database cannot be dropped.")
	}
	return r.edit(func(e catalog.Editor) error {
		tables, err := e.Tables(r.ctx, db.Name)
		if err != nil {
			return err
		}
		if len(tables) > 0 && !drop.Cascade {
			return sparkerr.Analysis.New("SCHEMA_NOT_EMPTY", "The database `%s` has tables or views. Add CASCADE to drop them too.", db.Name)
		}
		for _, t := range tables {
			if err := r.removeTable(e, t); err != nil {
				return err
			}
		}
		// Files that are no managed table's are not ours to delete.
		if _, err := r.removeIfEmpty(e.Folder(db)); err != nil {
			return err
		}
		return e.RemoveDatabase(r.ctx, db)
	})
}

// removeIfEmpty removes a folder with nothing in it, and reports whether the path is now free.
func (r runner) removeIfEmpty(folder string) (bool, error) {
	store, folder, err := files.Resolve(r.ctx, folder, r.Conf())
	if err != nil {
		return false, err
	}
	entries, err := store.List(r.ctx, folder, "")
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	if err != nil || len(entries) > 0 {
		return false, err
	}
	return true, store.Delete(r.ctx, folder)
}
