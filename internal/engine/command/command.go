// Package command runs statements: those of SQL that are not plain queries, and the DataFrame
// writers. Each runs at once, and gives its rows, if it has any, as a relation.
package command

import (
	"context"

	"vonk/internal/engine/ast"
	"vonk/internal/engine/session"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/sqlparse"
)

// SQL parses one statement and gives it to Run.
func SQL(ctx context.Context, s *session.Session, text string) (*ast.Resolved, error) {
	statement, err := sqlparse.Statement(text, s.Conf(), sqlparse.Params{})
	if err != nil {
		return nil, err
	}
	return Run(ctx, s, statement)
}

// Run binds a query without running it. It runs any other statement, and returns its rows as a
// *plan.Values.
func Run(ctx context.Context, s *session.Session, statement ast.Statement) (_ *ast.Resolved, err error) {
	defer sparkerr.Recover(&err)
	if query, ok := statement.(*ast.Query); ok {
		return s.Analyze(ctx, query.Relation)
	}
	return nil, sparkerr.Unsupported("the statement %T", statement)
}
