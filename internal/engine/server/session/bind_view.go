package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/analyze"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
)

func (sc *scope) permanentView(ctx context.Context, t *catalog.Table) (ast.Relation, error) {
	sc.uses.Views = append(sc.uses.Views, t.ID)
	view := &View{Name: t.Name, Schema: t.Schema.Type, Columns: t.Query.Columns, Database: t.Query.Database, Settings: t.Query.Settings}
	settings, err := settingsOf(view.Settings, sc.env.Conf)
	if err != nil {
		return nil, err
	}
	statement, err := sqlparse.Statement(t.Query.Text, settings, sqlparse.Params{})
	query, ok := statement.(*ast.Query)
	if !ok {
		return nil, sparkerr.Analysis.New("INVALID_VIEW_TEXT",
			"The text of the view %s is not a query: %w", t.ID, cmp.Or(err, errors.New(t.Query.Text)))
	}
	view.Query = query.Relation
	return sc.bindView(ctx, view, true)
}

func (sc *scope) bindView(ctx context.Context, view *View, permanent bool) (*ast.Resolved, error) {
	if resolved, ok := view.Query.(*ast.Resolved); ok {
		return resolved, nil
	}
	if sc.viewDepth >= maxViewDepth.In(sc.env.Conf) {
		return nil, sparkerr.Analysis.New("VIEW_EXCEED_MAX_NESTED_DEPTH",
			"The view `%s` is nested deeper than %s allows.", view.Name, maxViewDepth.Key)
	}
	inner, err := sc.within(view.Database, view.Settings)
	if err != nil {
		return nil, err
	}
	inner.viewDepth = sc.viewDepth + 1
	inner.inPermanentView = permanent
	resolved, err := analyze.Analyze(ctx, inner, view.Query)
	if err != nil {
		return nil, err
	}
	return withViewColumns(resolved.Plan, view, inner.env)
}

// withViewColumns gives a view's query the columns that the view was made with, however the tables
// under it have changed since.
func withViewColumns(query plan.Node, view *View, env *function.Env) (*ast.Resolved, error) {
	unused := slices.Clone(query.Output())
	items := make([]plan.Item, len(view.Columns))
	for i, field := range view.Schema.Fields {
		at := slices.IndexFunc(unused, func(col *plan.Column) bool { return strings.EqualFold(col.Name, view.Columns[i]) })
		if at < 0 {
			return nil, sparkerr.Analysis.New("INCOMPATIBLE_VIEW_SCHEMA_CHANGE",
				"The query of the view `%s` no longer gives the column `%s`. Create the view again.", view.Name, view.Columns[i])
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
