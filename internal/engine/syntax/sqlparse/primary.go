package sqlparse

import (
	"strings"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/syntax/ast"
)

func (p *parser) primary() ast.Expr {
	switch {
	case p.kind() == tokNumber || p.at("-"):
		return p.number()
	case p.kind() == tokString:
		return stringLiteral(p.str())
	case p.atParameter():
		return p.parameter()
	case p.at("*"):
		return p.star(nil)
	case p.at("("):
		return p.parenthesized()
	case !isName(p.peek(0)):
		panic(p.unexpected("an expression"))
	}

	after := p.peek(1)
	switch {
	case after.key == "->":
		return p.lambda([]string{p.identifier()})
	case after.key == ".": // Before a dot, any word is a name.
	case p.accept("NULL"):
		return literal(types.Null, nil)
	case p.atAny("TRUE", "FALSE"):
		return literal(types.Boolean, p.next().key == "TRUE")
	case p.at("CASE") && beginsCase(after):
		return p.caseExpr()
	case p.at("INTERVAL") && (after.kind == tokString || after.kind == tokNumber || p.atIntervalValue(1)):
		return p.interval(calendar.LegacyIntervals.In(p.conf))
	case after.kind == tokString, after.key == "?" && p.kind() == tokWord:
		return p.typedLiteral()
	case p.at("EXISTS", "(") && p.atQuery(2):
		p.next()
		return &ast.Subquery{Kind: ast.ExistsSubquery, Query: enclosed(p, p.query)}
	case after.key == "(":
		if special := p.specialCall(); special != nil {
			return special
		}
	}
	return p.reference()
}

// beginsCase reports whether t can follow the keyword CASE. Before anything else, "case" is a column.
func beginsCase(t token) bool {
	isOnlyInfix := operators[t.key].power > 0 && prefixOperators[t.key] == ""
	return !endsItem(t) && !t.isAny("FROM", "AS") && !isOnlyInfix
}

// reference reads what begins with a dotted name: a column, a star or a call.
func (p *parser) reference() ast.Expr {
	var parts []string
	for {
		var computed ast.Expr
		parts, computed = p.namePart(parts, p.identifier)
		switch {
		case computed != nil && p.at("("):
			return p.call(&ast.Call{NameExpr: computed})
		case computed != nil:
			return &ast.Identifier{Name: computed}
		case p.at("("):
			return p.call(&ast.Call{Name: strings.Join(parts, ".")})
		case !p.accept("."):
			return ast.NewColumn(parts...)
		case p.at("*"):
			return p.star(parts)
		}
	}
}

func (p *parser) star(target []string) ast.Expr {
	p.expect("*")
	star := &ast.Star{Target: target}
	if p.at("EXCEPT", "(") && !p.atQuery(2) {
		p.next()
		star.Except = tuple(p, p.name)
	}
	return star
}

func (p *parser) parenthesized() ast.Expr {
	if p.peek(p.afterParens(0)).key == "->" {
		return p.lambda(tuple(p, p.identifier))
	}
	if p.atQuery(1) {
		return &ast.Subquery{Kind: ast.ScalarSubquery, Query: enclosed(p, p.query)}
	}
	items := tuple(p, p.namedExpr)
	if len(items) > 1 {
		return &ast.Call{Name: rowFunction, Args: items, Syntax: true}
	}
	if _, aliased := items[0].(*ast.Alias); aliased {
		p.pos -= 2
		panic(p.unexpected("an operator or )"))
	}
	return items[0]
}

// rowFunction is the function that both (a, b) and STRUCT(a, b) stand for.
const rowFunction = "struct"

func asRow(e ast.Expr) (*ast.Call, bool) {
	call, ok := e.(*ast.Call)
	return call, ok && call.Name == rowFunction
}

func (p *parser) lambda(params []string) ast.Expr {
	defer p.nest()()
	p.expect("->")
	return &ast.Lambda{Params: params, Body: p.expr()}
}

func (p *parser) caseExpr() ast.Expr {
	defer p.nest()()
	p.expect("CASE")
	var subject ast.Expr
	if !p.at("WHEN") {
		subject = p.expr()
	}
	call := ast.NewCall("when")
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		condition := p.expr()
		if subject != nil {
			condition = ast.NewCall("=", subject, condition)
		}
		p.expect("THEN")
		call.Args = append(call.Args, condition, p.expr())
	}
	if p.accept("ELSE") {
		call.Args = append(call.Args, p.expr())
	}
	p.expect("END")
	return call
}
