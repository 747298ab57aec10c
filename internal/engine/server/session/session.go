// Package session is what a user's statements share: settings, temporary views, functions and the
// current database. It gives the analyzer its tables, and hands bound plans to the engine.
//
// A Host is what the sessions of one application share. A scope is a session as the analyzer sees it for one query.
//
//	ast.Relation -> Analyze: the scope finds views, and opens tables through the session's providers -> bound plan
//	bound plan   -> Run: tables that have changed since are refreshed -> schedule.Engine -> rows
package session

import (
	"context"
	"maps"
	"strings"
	"sync"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/connector"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/function"
	_ "vonk/internal/engine/function/builtin" // A session knows every built-in function.
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/analyze"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/table"
)

// Session is one user's state. It is safe for concurrent use.
type Session struct {
	*Host
	TempViews Views
	Pins      Pins
	reads     recent[string, *openTable] // by ast.Read.Key

	mu        sync.Mutex
	conf      conf.Conf
	database  string
	providers connector.Registry
	functions map[string]*ast.PythonFunction
	declared  Declared
	python    func(conf.Conf) analyze.Python
}

// NewSession returns a session with the host's settings and nothing else.
func (h *Host) NewSession() *Session {
	return &Session{Host: h, conf: h.Settings, database: catalog.DefaultDatabase, functions: map[string]*ast.PythonFunction{}}
}

// Clone returns a session that starts as a copy of s, and is independent from then on.
func (s *Session) Clone() *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Session{
		Host:      s.Host,
		TempViews: Views{views: s.TempViews.snapshot()},
		conf:      s.conf,
		database:  s.database,
		providers: s.providers,
		functions: maps.Clone(s.functions),
		declared:  s.declared,
		python:    s.python,
	}
}

// RegisterProvider lets this session read and write a format by its name.
func (s *Session) RegisterProvider(format string, provider table.Provider) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.providers = s.providers.With(format, provider)
}

// Providers returns the formats that the session can read and write.
func (s *Session) Providers() connector.Registry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.providers
}

// Database returns the current database.
func (s *Session) Database() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.database
}

// Use makes a database the current one. The caller has checked that it exists.
func (s *Session) Use(database string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.database = database
}

// SetPython says what runs the user's functions in a query with some settings.
func (s *Session) SetPython(python func(conf.Conf) analyze.Python) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.python = python
}

// RegisterFunction lets queries call a user's function by its name.
func (s *Session) RegisterFunction(fn *ast.PythonFunction) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.functions[strings.ToLower(fn.Name)] = fn
}

// DropFunction forgets a user's function, and reports whether there was one.
func (s *Session) DropFunction(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, found := s.functions[strings.ToLower(name)]
	delete(s.functions, strings.ToLower(name))
	return found
}

// Function returns the user's function of a name, or nil.
func (s *Session) Function(name string) *ast.PythonFunction {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.functions[strings.ToLower(name)]
}

// Functions returns the user's functions by name.
func (s *Session) Functions() map[string]*ast.PythonFunction {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.functions)
}

// Env returns the session's current settings, for work outside a query.
func (s *Session) Env() *function.Env { return s.envIn(context.Background()) }

// envIn is Env for binding or running one query, which can be cancelled and has one start time.
func (s *Session) envIn(ctx context.Context) *function.Env {
	ctx = kernel.Started(ctx)
	fold := func(e plan.Expr) (*plan.Literal, error) { return eval.FoldIn(ctx, e) }
	s.mu.Lock()
	defer s.mu.Unlock()
	return &function.Env{Conf: s.conf, Context: ctx, Database: s.database, Fold: fold}
}
