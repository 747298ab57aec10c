package sqlparse

import (
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

func (p *parser) groupBy(aggregate *ast.Aggregate) ast.Relation {
	after := p.peek(1)
	endsClause := isName(after) || endsStatement(after) || after.isAny("|>", ")")
	if p.at("ALL") && endsClause {
		aggregate.GroupBy = []ast.Expr{ast.NewColumn(p.identifier())}
		return aggregate
	}

	keys := list(p, func() ast.Expr {
		if sets := p.groupingSets(); sets != nil {
			return sets
		}
		return p.groupKey()
	})
	alone := func(key ast.Expr) []ast.Expr { return []ast.Expr{key} }
	switch {
	case p.accept("WITH", "ROLLUP"):
		keys = []ast.Expr{&ast.GroupingSets{Kind: ast.Rollup, Sets: lists.Map(keys, alone)}}
	case p.accept("WITH", "CUBE"):
		keys = []ast.Expr{&ast.GroupingSets{Kind: ast.Cube, Sets: lists.Map(keys, alone)}}
	case p.at("GROUPING", "SETS", "("):
		sets := p.groupingSets()
		sets.Keys = keys
		keys = []ast.Expr{sets}
	}
	aggregate.GroupBy = keys
	return aggregate
}

func (p *parser) groupKey() ast.Expr { return ordinal(p.expr(), groupOrdinals.In(p.conf)) }

// groupingSets reads ROLLUP, CUBE or GROUPING SETS, or returns nil.
func (p *parser) groupingSets() *ast.GroupingSets {
	sets := &ast.GroupingSets{}
	switch {
	case p.at("ROLLUP", "("):
		sets.Kind = ast.Rollup
	case p.at("CUBE", "("):
		sets.Kind = ast.Cube
	case p.at("GROUPING", "SETS", "("):
		p.next()
	default:
		return nil
	}
	p.next()
	sets.Sets = tuple(p, func() []ast.Expr {
		if sets.Kind == ast.Sets {
			if nested := p.groupingSets(); nested != nil {
				return []ast.Expr{nested}
			}
		} else if p.at("(", ")") {
			panic(p.errorAt(p.pos, "", "ROLLUP and CUBE cannot have an empty grouping set"))
		}
		if p.at("(") && endsItem(p.peek(p.afterParens(0))) {
			return maybeEmptyTuple(p, p.groupKey)
		}
		return []ast.Expr{p.groupKey()}
	})
	return sets
}
