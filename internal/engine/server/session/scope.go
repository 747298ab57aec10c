package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/connector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/analyze"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
	"vonk/internal/engine/table"
)

var (
	maxViewDepth = conf.Declare("spark.sql.view.maxNestedViewDepth", "100", conf.Between(1, 1000), "How deep views may be nested.")
	sqlOnFiles   = conf.Declare("spark.sql.runSQLOnFiles", "true", conf.Bool, "A query may read files as format.`path`.")
)

// scope is a session as the analyzer sees it while it binds one query, or one view inside it.
type scope struct {
	*Session
	env     *function.Env
	depth   int      // of views
	lasting bool     // inside a lasting view, which sees nothing temporary
	calling []string // the SQL functions that it is inside
	uses    *Uses
}

// Uses is the named things that a query depends on.
type Uses struct {
	TempViews []*View
	Views     []catalog.ID
	Functions []string
	Variables []string
}

func (s *Session) newScope(ctx context.Context) *scope {
	return &scope{Session: s, env: s.envIn(ctx), uses: &Uses{}}
}

// Analyze binds a query.
func (s *Session) Analyze(ctx context.Context, query ast.Relation) (*ast.Resolved, error) {
	resolved, _, err := s.Trace(ctx, query)
	return resolved, err
}

// Trace binds a query, and says what it depends on.
func (s *Session) Trace(ctx context.Context, query ast.Relation) (_ *ast.Resolved, _ *Uses, err error) {
	defer sparkerr.Recover(&err)
	sc := s.newScope(ctx)
	resolved, err := analyze.Analyze(ctx, sc, query)
	return resolved, sc.uses, err
}

// Constant returns the value of an expression that reads no column.
func (s *Session) Constant(ctx context.Context, e ast.Expr) (_ *plan.Literal, err error) {
	defer sparkerr.Recover(&err)
	return analyze.Constant(ctx, s.newScope(ctx), e)
}

func (sc *scope) Env() *function.Env { return sc.env }

func (sc *scope) Function(name string) *ast.PythonFunction {
	fn := sc.Session.Function(name)
	if fn == nil || sc.lasting {
		return nil
	}
	sc.uses.Functions = append(sc.uses.Functions, name)
	return fn
}

func (sc *scope) Python() analyze.Python {
	sc.mu.Lock()
	python := sc.python
	sc.mu.Unlock()
	if python == nil {
		return nil
	}
	return python(sc.env.Conf)
}

func (sc *scope) Table(ctx context.Context, name []string, options map[string]string) (ast.Relation, error) {
	if view, _ := sc.FindView(name); view != nil && !sc.lasting {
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
			relation, err = sc.lastingView(ctx, t)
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

// errReplaced says that a table was dropped, replaced or moved while its files were listed, so that they may not suit its definition.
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
		"On a server, a DataFrame that was used lately keeps the files that it read.")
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

func (sc *scope) lastingView(ctx context.Context, t *catalog.Table) (ast.Relation, error) {
	sc.uses.Views = append(sc.uses.Views, t.ID)
	view := &View{Name: t.Name, Schema: t.Schema.Type, Columns: t.Query.Columns, Database: t.Query.Database, Settings: t.Query.Settings}
	settings, err := settingsOf(view.Settings, sc.env.Conf)
	if err != nil {
		return nil, err
	}
	statement, err := sqlparse.Statement(t.Query.Text, settings, sqlparse.Params{})
	query, ok := statement.(*ast.Query)
	if !ok {
		return nil, sparkerr.Analysis.New("INVALID_VIEW_TEXT", "The text of the view %s is no query: %w", t.ID, cmp.Or(err, errors.New(t.Query.Text)))
	}
	view.Query = query.Relation
	return sc.bindView(ctx, view, true)
}

func (sc *scope) bindView(ctx context.Context, view *View, lasting bool) (*ast.Resolved, error) {
	if resolved, ok := view.Query.(*ast.Resolved); ok {
		return resolved, nil
	}
	if sc.depth >= maxViewDepth.In(sc.env.Conf) {
		return nil, sparkerr.Analysis.New("VIEW_EXCEED_MAX_NESTED_DEPTH", "The view `%s` is nested deeper than %s allows.", view.Name, maxViewDepth.Key)
	}
	inner, err := sc.within(view.Database, view.Settings)
	if err != nil {
		return nil, err
	}
	inner.depth, inner.lasting = sc.depth+1, lasting
	resolved, err := analyze.Analyze(ctx, inner, view.Query)
	if err != nil {
		return nil, err
	}
	return conform(resolved.Plan, view, inner.env)
}

// within returns the scope of a view or a function that was made in a database, under some settings.
func (sc *scope) within(database string, settings map[string]string) (_ *scope, err error) {
	inner, env := *sc, *sc.env
	env.Conf, err = settingsOf(settings, env.Conf)
	inner.env, env.Database = &env, database
	return &inner, err
}

// conform gives a view's query the columns that the view was made with, whatever has become of the
// tables under it since.
func conform(query plan.Node, view *View, env *function.Env) (*ast.Resolved, error) {
	unused := slices.Clone(query.Output())
	items := make([]plan.Item, len(view.Columns))
	for i, field := range view.Schema.Fields {
		at := slices.IndexFunc(unused, func(col *plan.Column) bool { return strings.EqualFold(col.Name, view.Columns[i]) })
		if at < 0 {
			return nil, sparkerr.Analysis.New("INCOMPATIBLE_VIEW_SCHEMA_CHANGE", "The query of the view `%s` no longer gives the column `%s`. Create the view again.", view.Name, view.Columns[i])
		}
		var value plan.Expr = unused[at]
		unused = slices.Delete(unused, at, at+1)
		if !value.DataType().Equal(field.Type) {
			var err error
			if value, err = function.Cast(value, field.Type, plan.CastANSI, env.Zone()); err != nil {
				return nil, err
			}
		}
		column := plan.NewColumn(field.Name, value.DataType(), value.IsNullable())
		column.Metadata = field.Metadata
		items[i] = plan.Item{Column: column, Expr: value}
	}
	return &ast.Resolved{Plan: &plan.Project{Child: query, Items: items}}, nil
}
