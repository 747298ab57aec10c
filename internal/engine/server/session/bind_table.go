package session

import (
	"cmp"
	"context"
	"errors"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/connector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
)

func (sc *scope) Table(ctx context.Context, name []string, options map[string]string) (ast.Relation, error) {
	if view, _ := sc.FindView(name); view != nil && !sc.inPermanentView {
		sc.uses.TempViews = append(sc.uses.TempViews, view)
		return sc.bindView(ctx, view, false)
	}
	id, err := tableID(name, sc.env.Database, sc.env.Conf)
	if err != nil {
		return nil, err
	}
	if catalog.CheckName(id.Name) != nil {
		return sc.tableByPath(ctx, name, options)
	}
	c, err := sc.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	for {
		t, err := c.FindTable(ctx, id)
		switch {
		case err != nil:
			return nil, err
		case t == nil:
			return sc.tableByPath(ctx, name, options)
		}
		var relation ast.Relation
		if t.Kind == catalog.View {
			relation, err = sc.permanentView(ctx, t)
		} else {
			relation, err = sc.catalogTable(ctx, c, t, options)
		}
		if !errors.Is(err, errReplaced) {
			return &ast.SubqueryAlias{Input: relation, Name: id.Name, Qualifier: []string{catalog.Name, id.Database}}, err
		}
	}
}

// tableByPath reads a name such as parquet.`/data/sales`.
func (sc *scope) tableByPath(ctx context.Context, name []string, options map[string]string) (ast.Relation, error) {
	if len(name) != 2 || !sqlOnFiles.In(sc.env.Conf) {
		return nil, catalog.NoTable(name...)
	}
	scan, err := sc.Read(ctx, &ast.Read{Format: name[0], Paths: name[1:], Options: options})
	if sparkerr.Condition(err) == sparkerr.DataSourceNotFound {
		err = catalog.NoTable(name...)
	}
	return &ast.Resolved{Plan: scan}, err
}

// errReplaced says that a table was dropped, replaced or moved while its files were listed, so that they may not match its definition.
var errReplaced = errors.New("the table was replaced")

func (sc *scope) catalogTable(ctx context.Context, c *catalog.Catalog, t *catalog.Table, options map[string]string) (ast.Relation, error) {
	ref := t.Ref(sc.env.Conf)
	ref.Options = ref.Options.Merge(options)
	if len(t.PartitionBy) > 0 || t.OnlyRoot {
		// A DataFrame lists the files again later, and then sees the partitions of that time.
		ref.Catalog.Partitions = func(ctx context.Context) ([]string, error) { return c.CurrentPartitions(ctx, t, ref.Conf) }
	}

	opened, openErr := sc.open(ctx, ref)
	current, err := c.PeekTable(ctx, t.ID)
	if err == nil && (!t.Is(current) || current.Moves != t.Moves) {
		return nil, errReplaced
	}
	if err := cmp.Or(openErr, err); err != nil {
		return nil, err
	}

	opened.definition = t
	opened.catalog = c
	if t.Stats != nil {
		opened.analyzedRows = t.Stats.Rows
	}
	return &ast.Resolved{Plan: opened.scan()}, nil
}

var (
	cachesPlans = conf.Declare("spark.connect.session.planCache.enabled", "true", conf.Bool,
		"On a server, a DataFrame that was used recently keeps the files that it read.")
	cachesReads = conf.Declare("spark.connect.session.planCache.alwaysCacheDataSourceReadsEnabled", "true", conf.Bool,
		"Turned off, a server lists a DataFrame's files again for each request.")
)

func (sc *scope) openRead(ctx context.Context, read *ast.Read) (*openTable, error) {
	c := sc.env.Conf
	isCached := read.Key != "" && cachesPlans.In(c) && cachesReads.In(c)
	if t, found := sc.reads.get(read.Key); found && isCached {
		return t, nil
	}
	ref := table.Ref{Format: connector.Name(read.Format, c), Paths: read.Paths, Options: read.Options, Schema: read.Schema, Conf: c}
	t, err := sc.open(ctx, ref)
	if err != nil || !isCached {
		return t, err
	}
	return sc.reads.add(read.Key, t), nil
}

func (sc *scope) Read(ctx context.Context, read *ast.Read) (plan.Node, error) {
	t, err := sc.openRead(ctx, read)
	if err != nil {
		return nil, err
	}
	scan := t.scan()
	scan.At = plan.At(read.Source)
	return scan, nil
}
