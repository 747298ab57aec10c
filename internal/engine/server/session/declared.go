package session

import (
	"context"
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/analyze"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// Variable is what DECLARE VARIABLE makes.
type Variable struct {
	Value   *plan.Literal
	Default ast.Expr // nil for NULL
}

// Declared is the variables and SQL functions of a session, by their names in lower case.
type Declared struct {
	Variables map[string]Variable
	Functions map[string]*ast.SQLFunction
}

// Declared returns what is declared now, which the caller must not change.
func (s *Session) Declared() Declared {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.declared
}

// Declare calls change on a copy of the declarations, and keeps the copy unless change fails.
func (s *Session) Declare(change func(Declared) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := Declared{Variables: map[string]Variable{}, Functions: map[string]*ast.SQLFunction{}}
	maps.Copy(next.Variables, s.declared.Variables)
	maps.Copy(next.Functions, s.declared.Functions)
	err := change(next)
	if err == nil {
		s.declared = next
	}
	return err
}

// CheckFunction binds the body of a function that is about to be declared.
func (s *Session) CheckFunction(ctx context.Context, fn *ast.SQLFunction) (err error) {
	defer sparkerr.Recover(&err)
	sc := s.newScope(ctx)
	sc.calling = []string{strings.ToLower(fn.Name)}
	return analyze.CheckFunction(ctx, sc, fn)
}

func (sc *scope) Variable(name string) *plan.Literal {
	variable, ok := sc.Declared().Variables[strings.ToLower(name)]
	if !ok || sc.inPermanentView {
		return nil
	}
	sc.uses.Variables = append(sc.uses.Variables, name)
	return variable.Value
}

func (sc *scope) SQLFunction(name string) (*ast.SQLFunction, analyze.Session, error) {
	fn := sc.Declared().Functions[name]
	switch {
	case fn == nil || sc.inPermanentView:
		return nil, nil, nil
	case slices.Contains(sc.calling, name):
		return nil, nil, sparkerr.Analysis.New("CYCLIC_FUNCTION_REFERENCE", "The function `%s` would call itself.", name)
	}
	sc.uses.Functions = append(sc.uses.Functions, name)
	inner, err := sc.within(fn.Database, fn.Settings)
	inner.calling = append(slices.Clip(sc.calling), name)
	return fn, inner, err
}
