// Package analyze binds an unresolved plan to a resolved one.
package analyze

import (
	"context"

	"vonk/internal/engine/ast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// Analyze binds a query. The result's Plan has exactly the query's columns. The result may be kept,
// and stand for the query in any number of later ones, as a view or a DataFrame.
func Analyze(ctx context.Context, session Session, query ast.Relation) (*ast.Resolved, error) {
	if resolved, ok := query.(*ast.Resolved); ok {
		return resolved, nil
	}
	return nil, sparkerr.Unsupported("the relation %T", query)
}

// Constant returns the value of an expression that reads no column.
func Constant(ctx context.Context, session Session, e ast.Expr) (*plan.Literal, error) {
	if literal, ok := e.(*ast.Literal); ok {
		return literal.Value, nil
	}
	return nil, sparkerr.Unsupported("the expression %T", e)
}
