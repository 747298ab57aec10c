package sqlparse

import (
	"slices"
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

var predicateWords = setOf("BETWEEN IN LIKE ILIKE RLIKE REGEXP")

func (p *parser) predicate(value ast.Expr) ast.Expr {
	if p.accept("IS") {
		return p.isPredicate(value)
	}
	negated := p.at("NOT") && predicateWords[p.peek(1).key]
	if negated {
		p.next()
	} else if !predicateWords[p.key()] || endsItem(p.peek(1)) {
		return value
	}
	switch word := p.next().key; word {
	case "BETWEEN":
		low := p.value()
		p.expect("AND")
		return notIf(negated, ast.NewCall("between", value, low, p.value()))
	case "IN":
		return notIf(negated, p.in(value))
	case "LIKE", "ILIKE":
		return p.like(word, value, negated)
	}
	return notIf(negated, ast.NewCall("rlike", value, p.value()))
}

func (p *parser) isPredicate(value ast.Expr) ast.Expr {
	negated := p.accept("NOT")
	switch word := p.expectAny("NULL", "TRUE", "FALSE", "UNKNOWN", "DISTINCT"); {
	case word == "DISTINCT":
		p.expect("FROM")
		return notIf(!negated, ast.NewCall("<=>", value, p.value()))
	case word == "TRUE" || word == "FALSE":
		return notIf(negated, ast.NewCall("<=>", value, literal(types.Boolean, word == "TRUE")))
	case negated:
		return ast.NewCall("isnotnull", value)
	}
	return ast.NewCall("isnull", value)
}

func (p *parser) in(value ast.Expr) ast.Expr {
	if !p.at("(") || !p.atQuery(1) {
		return ast.NewCall("in", append([]ast.Expr{value}, tuple(p, p.expr)...)...)
	}
	values := []ast.Expr{value}
	if row, ok := asRow(value); ok {
		values = row.Args
	}
	return &ast.Subquery{Kind: ast.InSubquery, Values: values, Query: enclosed(p, p.query)}
}

// like reads what follows LIKE or ILIKE.
func (p *parser) like(word string, value ast.Expr, negated bool) ast.Expr {
	if p.atAny("ANY", "SOME", "ALL") && p.peek(1).key == "(" {
		return p.likeMany(word, value, negated)
	}
	call := ast.NewCall(strings.ToLower(word), value, p.value())
	if p.at("ESCAPE") && !endsItem(p.peek(1)) {
		p.next()
		escape := p.str()
		if utf8.RuneCountInString(escape) != 1 {
			panic(p.errorAt(p.pos-1, "INVALID_ESC", "The escape string must contain only one character"))
		}
		call.Args = append(call.Args, stringLiteral(escape))
	}
	return notIf(negated, call)
}

// likeMany reads ANY (patterns) or ALL (patterns), as an OR or an AND of one test for each.
func (p *parser) likeMany(word string, value ast.Expr, negated bool) ast.Expr {
	connective := "or"
	shownName := "likeany"
	if p.next().key == "ALL" {
		connective = "and"
		shownName = "likeall"
	}
	patterns := tuple(p, p.expr)
	tests := lists.Map(patterns, func(pattern ast.Expr) ast.Expr {
		return notIf(negated, ast.NewCall(strings.ToLower(word), value, pattern))
	})
	call := balanced(connective, tests).(*ast.Call)
	if slices.ContainsFunc(patterns, func(e ast.Expr) bool { return !isLiteral(e) }) {
		return call
	}

	// Spark has a function for constant patterns, which names the column.
	if negated {
		shownName = "not" + shownName
	}
	if word == "ILIKE" {
		value = ast.NewCall("lower", value)
	}
	call.NamedAfter = ast.NewCall(shownName, value)
	return call
}
