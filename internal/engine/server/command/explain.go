package command

import (
	"fmt"
	"strings"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/server/catalog"
	"vonk/internal/engine/server/session"
	"vonk/internal/engine/syntax/ast"
)

func (r runner) explain(explain *ast.Explain) (*ast.Resolved, error) {
	node, err := r.planOf(explain.Statement)
	kind := strings.TrimPrefix(fmt.Sprintf("%T", explain.Statement), "*ast.")
	text := fmt.Sprintf("== Physical Plan ==\nExecute %sCommand\n", kind)
	if node != nil && err == nil {
		text, err = r.Engine.Explain(r.ctx, r.Query(r.ctx, node), explain.Mode)
	}
	if err != nil { // As in Spark, the failure is the answer.
		text = "Error occurred during query planning: \n" + err.Error()
	}
	return session.Rows(resultSchema("plan?"), []any{text}), nil
}

// planOf returns the plan that a statement would run, or nil if it has none.
func (r runner) planOf(statement ast.Statement) (plan.Node, error) {
	var w *write
	var err error
	switch statement := statement.(type) {
	case *ast.Query:
		return r.bind(statement.Relation)
	case *ast.Save:
		w, err = r.planSave(statement)
	case *ast.Insert:
		var t *catalog.Table
		if t, err = r.target(statement.Table); err == nil {
			w, err = r.planInsert(t, statement)
		}
	case *ast.CreateTable:
		if statement.Query != nil {
			return r.bind(statement.Query)
		}
	}
	if w == nil || err != nil {
		return nil, err
	}
	return r.planWrite(w)
}
