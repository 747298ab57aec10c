package command

import (
	"context"
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/run/cache"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
	"vonk/internal/storage"
)

// Catalog has the calls of spark.catalog that are not statements. Its relations have the columns that
// the client reads. A nil pattern matches every name, and an empty database name means the current database.
type Catalog struct{ r runner }

// CatalogOf returns spark.catalog for one request.
func CatalogOf(ctx context.Context, s *session.Session) Catalog {
	return Catalog{runner{Session: s, ctx: ctx}}
}

var (
	databasesSchema = resultSchema("name?", "catalog?", "description?", "locationUri?")
	tablesSchema    = resultSchema("name?", "catalog?", "namespace:strings?", "description?", "tableType?", "isTemporary:bool")
	functionsSchema = resultSchema("name?", "catalog?", "namespace:strings?", "description?", "className?", "isTemporary:bool")
)

// Exists turns the result of a lookup into whether the thing exists.
func Exists(_ *ast.Resolved, err error) (bool, error) {
	switch sparkerr.Condition(err) {
	case sparkerr.SchemaNotFound, sparkerr.TableOrViewNotFound, sparkerr.UnresolvedRoutine, sparkerr.RequiresSinglePartNamespace:
		return false, nil
	}
	return err == nil, err
}

// Catalogs is listCatalogs.
func (c Catalog) Catalogs(pattern *string) *ast.Resolved {
	var rows [][]any
	if patternMatcher(pattern)(catalog.Name) {
		rows = append(rows, []any{catalog.Name, nil})
	}
	return session.Rows(resultSchema("name?", "description?"), rows...)
}

func (c Catalog) databaseRow(name []string) ([]any, error) {
	store, db, err := c.r.database(name)
	if err != nil {
		return nil, err
	}
	return []any{db.Name, catalog.Name, db.Comment, storage.Qualified(store.Folder(db))}, nil
}

// Database is getDatabase.
func (c Catalog) Database(name []string) (*ast.Resolved, error) {
	row, err := c.databaseRow(name)
	if err != nil {
		return nil, err
	}
	return session.Rows(databasesSchema, row), nil
}

// Databases is listDatabases.
func (c Catalog) Databases(pattern *string) (*ast.Resolved, error) {
	store, err := c.r.Catalog(c.r.ctx)
	if err != nil {
		return nil, err
	}
	names, err := store.Databases(c.r.ctx)
	var rows [][]any
	isMatch := patternMatcher(pattern)
	for _, name := range names {
		if row, err := c.databaseRow([]string{name}); err == nil && isMatch(name) {
			rows = append(rows, row)
		}
	}
	return session.Rows(databasesSchema, rows...), err
}

func tableRow(t *catalog.Table) []any {
	var catalogName any = catalog.Name
	if t.Kind == temporary {
		catalogName = nil
	}
	namespace := []any{}
	if t.Database != "" {
		namespace = append(namespace, t.Database)
	}
	return []any{t.Name, catalogName, namespace, orNull(t.Comment), string(t.Kind), t.Kind == temporary}
}

// Table is getTable.
func (c Catalog) Table(name []string) (*ast.Resolved, error) {
	t, err := c.r.lookUp(name)
	if err != nil {
		return nil, err
	}
	return session.Rows(tablesSchema, tableRow(t)), nil
}

// Tables is listTables.
func (c Catalog) Tables(database []string, pattern *string) (*ast.Resolved, error) {
	tables, err := c.r.tables(database, pattern)
	return session.Rows(tablesSchema, lists.Map(tables, tableRow)...), err
}

// Columns is listColumns.
func (c Catalog) Columns(table []string) (*ast.Resolved, error) {
	t, err := c.r.lookUp(table)
	if err != nil {
		return nil, err
	}
	rows := lists.Map(t.Schema.Fields, func(field types.Field) []any {
		return []any{
			field.Name, orNull(metadataText(field, commentKey)), field.Type.String(), field.Nullable,
			slices.Contains(t.PartitionBy, field.Name), slices.Contains(t.BucketBy, field.Name), false,
		}
	})
	schema := resultSchema("name?", "description?", "dataType?", "nullable:bool", "isPartition:bool", "isBucket:bool", "isCluster:bool")
	return session.Rows(schema, rows...), nil
}

func (c Catalog) functionRow(name string) []any {
	usage, _ := c.r.usage([]string{name}) // The caller knows that it exists.
	return []any{name, nil, nil, usage, nil, true}
}

// Function is getFunction.
func (c Catalog) Function(name []string) (*ast.Resolved, error) {
	if _, err := c.r.usage(name); err != nil {
		return nil, err
	}
	return session.Rows(functionsSchema, c.functionRow(name[0])), nil
}

// Functions is listFunctions.
func (c Catalog) Functions(database []string, pattern *string) (*ast.Resolved, error) {
	_, _, err := c.r.database(database)
	isMatch := patternMatcher(pattern)
	names := slices.DeleteFunc(c.r.functionNames(ast.ShowFunctions), func(name string) bool { return !isMatch(name) })
	return session.Rows(functionsSchema, lists.Map(names, c.functionRow)...), err
}

// DropTempView is dropTempView, or dropGlobalTempView of a name in the global database. It reports
// whether there was such a view.
func (c Catalog) DropTempView(name ...string) bool { return c.r.dropTempView(name) }

// Cache is cacheTable.
func (c Catalog) Cache(table []string, level cache.Level) error {
	_, err := c.r.persist(table, level)
	return err
}

// IsCached is isCached.
func (c Catalog) IsCached(table []string) (bool, error) {
	node, err := c.r.bindTable(table)
	if err != nil {
		return false, err
	}
	return c.r.Engine.Cache.Level(node) != cache.Level{}, nil
}
