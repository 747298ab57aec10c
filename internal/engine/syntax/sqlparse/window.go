package sqlparse

import (
	"vonk/internal/engine/syntax/ast"
)

// beginsWindow reports whether t can follow the keyword OVER. Before anything else, "over" is an alias.
func beginsWindow(t token) bool { return t.key == "(" || (isName(t) && t.key != "FROM") }

func (p *parser) windowSpec() *ast.WindowSpec {
	spec := &ast.WindowSpec{}
	if !p.accept("(") {
		spec.Name = p.declaredName()
		return spec
	}
	defer p.nest()()
	switch {
	case isName(p.peek(0)) && p.peek(1).key == ")":
		spec.Name = p.identifier()
	case p.accept("PARTITION", "BY") || p.accept("DISTRIBUTE", "BY") || p.accept("CLUSTER", "BY"):
		spec.PartitionBy = p.exprList()
	}
	if p.accept("ORDER", "BY") || p.accept("SORT", "BY") {
		spec.OrderBy = list(p, p.sortKey)
	}
	if word := p.acceptAny("ROWS", "RANGE"); word != "" {
		between := p.accept("BETWEEN")
		spec.Frame = &ast.Frame{Range: word == "RANGE", Lower: p.frameBound(), Upper: ast.Bound{Kind: ast.CurrentRow}}
		if between {
			p.expect("AND")
			spec.Frame.Upper = p.frameBound()
		}
	}
	p.expect(")")
	return spec
}

func (p *parser) frameBound() ast.Bound {
	switch {
	case p.accept("UNBOUNDED", "PRECEDING"):
		return ast.Bound{Kind: ast.UnboundedPreceding}
	case p.accept("UNBOUNDED", "FOLLOWING"):
		return ast.Bound{Kind: ast.UnboundedFollowing}
	case p.accept("CURRENT", "ROW"):
		return ast.Bound{Kind: ast.CurrentRow}
	}
	bound := ast.Bound{Kind: ast.Preceding, Offset: p.value()}
	if p.expectAny("PRECEDING", "FOLLOWING") == "FOLLOWING" {
		bound.Kind = ast.Following
	}
	return bound
}

func (p *parser) windows(input ast.Relation) ast.Relation {
	if !p.accept("WINDOW") {
		return input
	}
	seen := map[string]bool{}
	return &ast.WithWindows{
		Input: input,
		Windows: list(p, func() ast.NamedWindow {
			name := p.declaredName()
			if seen[name] {
				panic(p.errorAt(p.pos-1, "INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION", "The window %s is defined twice", name))
			}
			seen[name] = true
			p.expect("AS")
			return ast.NamedWindow{Name: name, Spec: p.windowSpec()}
		}),
	}
}
