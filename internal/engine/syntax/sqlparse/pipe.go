package sqlparse

import "vonk/internal/engine/syntax/ast"

// pipe reads the operator after |>. One that makes new columns ends in a nameless subquery, which
// hides the old ones from a later WHERE or ORDER BY.
func (p *parser) pipe(input ast.Relation) ast.Relation {
	switch {
	case p.at("SELECT"):
		return &ast.SubqueryAlias{Input: p.selectQuery(input)}
	case p.accept("EXTEND"):
		return &ast.Project{Input: input, Exprs: append([]ast.Expr{&ast.Star{}}, p.selectList()...)}
	case p.accept("SET"):
		for more := true; more; more = p.accept(",") {
			p.deepen()
			name := p.identifier()
			p.expect("=")
			input = &ast.WithColumns{Input: input, Columns: []*ast.Alias{{Names: []string{name}, Child: p.expr()}}}
		}
		return input
	case p.accept("DROP"):
		return &ast.Project{Input: input, Exprs: []ast.Expr{&ast.Star{Except: list(p, p.name)}}}
	case p.accept("AS"):
		return &ast.SubqueryAlias{Input: input, Name: p.declaredName()}
	case p.accept("WHERE"):
		return &ast.Filter{Input: input, Condition: p.expr()}
	case p.accept("AGGREGATE"):
		return &ast.SubqueryAlias{Input: p.pipeAggregate(input)}
	case p.at("TABLESAMPLE"):
		return p.sample(input)
	}
	start := p.pos
	output := p.resultClauses(p.setOperations(p.joinsAndPivots(input)))
	if p.pos == start {
		panic(p.unexpected("a pipe operator"))
	}
	return output
}

func (p *parser) pipeAggregate(input ast.Relation) ast.Relation {
	aggregate := &ast.Aggregate{Input: input, KeepKeys: true}
	if !p.at("GROUP", "BY") {
		aggregate.Exprs = p.selectList()
	}
	if p.accept("GROUP", "BY") {
		aggregate.GroupBy = list(p, func() ast.Expr {
			start := p.pos
			key := p.namedExpr()
			if _, isPosition := ordinal(key, true).(*ast.Ordinal); isPosition {
				panic(p.errorAt(start, "UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE",
					"vonk does not support a position in the GROUP BY of |> AGGREGATE"))
			}
			return key
		})
	}
	return aggregate
}
