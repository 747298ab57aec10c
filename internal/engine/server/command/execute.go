package command

import (
	"context"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/engine/syntax/sqlparse"
)

// maxExecuteDepth stops a statement that executes itself.
const maxExecuteDepth = 100

type executeDepth struct{}

func (r runner) execute(execute *ast.Execute) (*ast.Resolved, error) {
	depth, _ := r.ctx.Value(executeDepth{}).(int)
	text, err := r.Constant(r.ctx, execute.Text)
	switch {
	case err != nil:
		return nil, err
	case text.Type.Kind != types.KindString:
		return nil, sparkerr.Analysis.New("INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE",
			"EXECUTE IMMEDIATE takes a STRING, not %s.", text.Type.SQL())
	case text.Value == nil:
		return nil, sparkerr.Analysis.New("NULL_QUERY_STRING_EXECUTE_IMMEDIATE", "The text of EXECUTE IMMEDIATE is NULL.")
	case depth == maxExecuteDepth:
		return nil, sparkerr.Unsupported("EXECUTE IMMEDIATE nested more than %d deep", maxExecuteDepth)
	}
	params, err := r.parameters(execute.Using)
	if err != nil {
		return nil, err
	}
	statement, err := sqlparse.Statement(text.Value.(string), r.Conf(), params)
	query, isQuery := statement.(*ast.Query)
	switch {
	case err != nil:
		return nil, err
	case execute.Into == nil:
	case !isQuery:
		return nil, sparkerr.Analysis.New("INVALID_STATEMENT_FOR_EXECUTE_INTO", "INTO needs a query, but %q is not one.", text.Value)
	default:
		statement = &ast.SetVariables{Names: execute.Into, Query: query.Relation}
	}
	return Run(context.WithValue(r.ctx, executeDepth{}, depth+1), r.Session, statement)
}

// parameters evaluates the USING clause.
func (r runner) parameters(using []ast.Expr) (sqlparse.Params, error) {
	params := sqlparse.Params{Named: map[string]ast.Expr{}}
	for _, e := range using {
		value, err := r.Constant(r.ctx, e)
		if err != nil {
			return params, err
		}
		if digits, ok := value.Value.(decimal.Int128); ok { // Spark writes the value into the text, which narrows its type.
			value = &plan.Literal{Type: types.Decimal(max(digits.Digits(), value.Type.Scale, 1), value.Type.Scale), Value: digits}
		}
		literal := &ast.Literal{Value: value}
		params.Positional = append(params.Positional, literal)
		switch e := e.(type) {
		case *ast.Alias:
			params.Named[e.Names[0]] = literal
		case *ast.Column:
			params.Named[e.Parts[len(e.Parts)-1]] = literal
		default:
			params.Unnamed = true
		}
	}
	return params, nil
}
