package session

import (
	"context"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/analyze"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

var (
	maxViewDepth = conf.Declare("spark.sql.view.maxNestedViewDepth", "100", conf.Between(1, 1000), "How deeply views may be nested.")
	sqlOnFiles   = conf.Declare("spark.sql.runSQLOnFiles", "true", conf.Bool, "Lets a query read files as format.`path`.")
)

// scope is a session as the analyzer sees it while it binds one query, or one view inside it.
type scope struct {
	*Session
	env             *function.Env
	viewDepth       int
	inPermanentView bool     // which sees nothing temporary
	calling         []string // the SQL functions that it is inside
	uses            *Uses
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
	if fn == nil || sc.inPermanentView {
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

// within returns the scope of a view or a function that was made in a database, under some settings.
func (sc *scope) within(database string, settings map[string]string) (_ *scope, err error) {
	inner := *sc
	env := *sc.env
	env.Conf, err = settingsOf(settings, env.Conf)
	env.Database = database
	inner.env = &env
	return &inner, err
}
