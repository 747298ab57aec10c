package convert

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/run/cache"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/command"
	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
)

// catalog answers a call of spark.catalog.
func (c *Converter) catalog(call *pb.Catalog) ast.Relation {
	s := c.session
	api := command.CatalogOf(c.ctx, s)
	switch x := call.GetCatType().(type) {
	case *pb.Catalog_CurrentCatalog:
		return oneValue(types.String, catalog.Name)
	case *pb.Catalog_CurrentDatabase:
		return oneValue(types.String, s.Database())
	case *pb.Catalog_ListCatalogs:
		return api.Catalogs(x.ListCatalogs.Pattern)
	case *pb.Catalog_ListDatabases:
		return must(api.Databases(x.ListDatabases.Pattern))
	case *pb.Catalog_ListTables:
		return must(api.Tables(databaseOrNone(x.ListTables.GetDbName()), x.ListTables.Pattern))
	case *pb.Catalog_ListFunctions:
		return must(api.Functions(databaseOrNone(x.ListFunctions.GetDbName()), x.ListFunctions.Pattern))
	case *pb.Catalog_ListColumns:
		return must(api.Columns(nameIn(x.ListColumns.GetDbName(), x.ListColumns.GetTableName())))
	case *pb.Catalog_GetDatabase:
		return must(api.Database(nameIn("", x.GetDatabase.GetDbName())))
	case *pb.Catalog_GetTable:
		return must(api.Table(nameIn(x.GetTable.GetDbName(), x.GetTable.GetTableName())))
	case *pb.Catalog_GetFunction:
		return must(api.Function(nameIn(x.GetFunction.GetDbName(), x.GetFunction.GetFunctionName())))
	case *pb.Catalog_DatabaseExists:
		return exists(api.Database(nameIn("", x.DatabaseExists.GetDbName())))
	case *pb.Catalog_TableExists:
		return exists(api.Table(nameIn(x.TableExists.GetDbName(), x.TableExists.GetTableName())))
	case *pb.Catalog_FunctionExists:
		return exists(api.Function(nameIn("", x.FunctionExists.GetFunctionName())))
	case *pb.Catalog_DropTempView:
		return oneValue(types.Boolean, api.DropTempView(x.DropTempView.GetViewName()))
	case *pb.Catalog_DropGlobalTempView:
		return oneValue(types.Boolean, api.DropTempView(s.GlobalDatabase(), x.DropGlobalTempView.GetViewName()))
	case *pb.Catalog_IsCached:
		return oneValue(types.Boolean, must(api.IsCached(nameIn("", x.IsCached.GetTableName()))))
	case *pb.Catalog_CacheTable:
		check(api.Cache(nameIn("", x.CacheTable.GetTableName()), StorageLevel(x.CacheTable.GetStorageLevel())))
		return session.Rows(types.Struct())
	case *pb.Catalog_CreateTable:
		return c.createTable(x.CreateTable, x.CreateTable.GetDescription())
	case *pb.Catalog_CreateExternalTable:
		return c.createTable(x.CreateExternalTable, "")
	}
	return must(command.Run(c.ctx, s, catalogStatement(call)))
}

func catalogStatement(call *pb.Catalog) ast.Statement {
	switch x := call.GetCatType().(type) {
	case *pb.Catalog_SetCurrentCatalog:
		return &ast.Use{Catalog: true, Name: []string{x.SetCurrentCatalog.GetCatalogName()}}
	case *pb.Catalog_SetCurrentDatabase:
		return &ast.Use{Name: nameIn("", x.SetCurrentDatabase.GetDbName())}
	case *pb.Catalog_RecoverPartitions:
		return &ast.AlterPartitions{Table: nameIn("", x.RecoverPartitions.GetTableName())}
	case *pb.Catalog_UncacheTable:
		return &ast.UncacheTable{Name: nameIn("", x.UncacheTable.GetTableName())}
	case *pb.Catalog_ClearCache:
		return &ast.UncacheTable{}
	case *pb.Catalog_RefreshTable:
		return &ast.Refresh{Table: nameIn("", x.RefreshTable.GetTableName())}
	case *pb.Catalog_RefreshByPath:
		return &ast.Refresh{Path: x.RefreshByPath.GetPath()}
	}
	panic(refusal("catalog." + chosen(call, "cat_type")))
}

// tableRequest is what createTable and createExternalTable have in common.
type tableRequest interface {
	GetTableName() string
	GetPath() string
	GetSource() string
	GetSchema() *pb.DataType
	GetOptions() map[string]string
}

func (c *Converter) createTable(request tableRequest, comment string) ast.Relation {
	create := &ast.CreateTable{
		Name: nameIn("", request.GetTableName()), Location: request.GetPath(), Comment: comment,
		Layout: ast.Layout{Format: request.GetSource(), Options: request.GetOptions()},
	}
	if request.GetSchema() != nil {
		for _, field := range structType(c.dataType(request.GetSchema())).Fields {
			create.Columns = append(create.Columns, ast.ColumnDef{Name: field.Name, Type: field.Type})
		}
	}
	must(command.Run(c.ctx, c.session, create))
	return must(c.session.Analyze(c.ctx, &ast.Table{Name: create.Name}))
}

// nameIn returns a name that is plain if its database is given apart, and otherwise may be dotted.
func nameIn(database, name string) []string {
	if database != "" {
		return []string{database, name}
	}
	return must(sqlparse.Name(name))
}

func databaseOrNone(name string) []string {
	if name == "" {
		return nil
	}
	return nameIn("", name)
}

func oneValue(t *types.Type, value any) ast.Relation {
	return session.Rows(types.Struct(types.Field{Name: "value", Type: t}), []any{value})
}

func exists(found *ast.Resolved, err error) ast.Relation {
	return oneValue(types.Boolean, must(command.Exists(found, err)))
}

// StorageLevel converts the argument of persist, which may be nil.
func StorageLevel(l *pb.StorageLevel) cache.Level {
	if l == nil {
		return cache.DefaultLevel
	}
	return cache.Level{
		Disk:         l.GetUseDisk(),
		Memory:       l.GetUseMemory(),
		OffHeap:      l.GetUseOffHeap(),
		Deserialized: l.GetDeserialized(),
		Replication:  int(l.GetReplication()),
	}
}
