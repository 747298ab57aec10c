package command

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
	"vonk/internal/engine/table"
)

// sinkSession is the session as a sink sees it.
type sinkSession struct{ r runner }

var _ table.Session = sinkSession{}

func (s sinkSession) Report(key, value string) {
	_ = s.r.Set(key, value) // A session may change any setting that a sink reports.
}

func (s sinkSession) BindPredicate(text string, schema *types.Type) (table.Predicate, error) {
	parsed, err := sqlparse.Expr(text, s.r.Conf())
	if err != nil {
		return nil, err
	}
	bound, err := s.r.bind(&ast.Filter{Input: session.Rows(schema), Condition: parsed})
	if err != nil {
		return nil, err
	}
	filter, ok := bound.(*plan.Filter)
	if !ok || plan.Any(filter.Cond, isSubquery) {
		return nil, sparkerr.Unsupported("a subquery in a condition on written rows, as in %s", text)
	}
	return predicate{filter}, nil
}

func isSubquery(e plan.Expr) bool {
	_, ok := e.(*plan.Subquery)
	return ok
}

type predicate struct{ filter *plan.Filter }

func (p predicate) Compile() table.RowSelector {
	return eval.Compile([]plan.Expr{p.filter.Cond}, p.filter.Child.Output())
}
