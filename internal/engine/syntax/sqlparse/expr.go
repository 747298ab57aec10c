package sqlparse

import (
	"slices"
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/syntax/ast"
)

// namedExpr reads an item of a select list.
func (p *parser) namedExpr() ast.Expr {
	quoted := p.kind() == tokQuoted
	expr := p.expr()
	if column, ok := expr.(*ast.Column); ok && quoted && len(column.Parts) == 1 && regexColumns.In(p.conf) {
		return &ast.Regex{Pattern: "`" + column.Parts[0] + "`"}
	}
	switch {
	case p.accept("AS") && !p.at("("):
		return &ast.Alias{Child: expr, Names: []string{p.declaredName()}}
	case p.at("("):
		return &ast.Alias{Child: expr, Names: p.nameList()}
	case p.atAlias():
		return &ast.Alias{Child: expr, Names: []string{p.declaredName()}}
	}
	return expr
}

func (p *parser) expr() ast.Expr {
	return p.logical("OR", func() ast.Expr { return p.logical("AND", p.negation) })
}

func (p *parser) exprList() []ast.Expr { return list(p, p.expr) }

func (p *parser) logical(word string, operand func() ast.Expr) ast.Expr {
	first := operand()
	if !p.at(word) {
		return first
	}
	operands := []ast.Expr{first}
	for p.accept(word) {
		operands = append(operands, operand())
	}
	return balanced(strings.ToLower(word), operands)
}

// balanced joins operands in a tree of least height, so that a generated filter of thousands of
// terms is not thousands deep. The shape is Spark's, which shows in a column's name.
func balanced(operator string, operands []ast.Expr) ast.Expr {
	if len(operands) == 1 {
		return operands[0]
	}
	half := (len(operands) + 1) / 2
	return ast.NewCall(operator, balanced(operator, operands[:half]), balanced(operator, operands[half:]))
}

func notIf(negated bool, expr ast.Expr) ast.Expr {
	if negated {
		return ast.NewCall("not", expr)
	}
	return expr
}

func (p *parser) negation() ast.Expr {
	if (p.at("NOT") || p.at("!")) && !endsItem(p.peek(1)) {
		defer p.nest()()
		p.next()
		return ast.NewCall("not", p.negation())
	}
	return p.predicate(p.value())
}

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
		return p.like(strings.ToLower(word), value, negated)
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
	if row, ok := value.(*ast.Call); ok && row.Name == "struct" {
		values = row.Args
	}
	return &ast.Subquery{Kind: ast.InSubquery, Values: values, Query: enclosed(p, p.query)}
}

func (p *parser) like(operator string, value ast.Expr, negated bool) ast.Expr {
	if p.at("ANY", "(") || p.at("SOME", "(") || p.at("ALL", "(") {
		join := "or"
		if p.next().key == "ALL" {
			join = "and"
		}
		var patterns, tests []ast.Expr
		for _, pattern := range tuple(p, p.expr) {
			patterns = append(patterns, pattern)
			tests = append(tests, notIf(negated, ast.NewCall(operator, value, pattern)))
		}
		call := balanced(join, tests).(*ast.Call)
		if !slices.ContainsFunc(patterns, func(e ast.Expr) bool { return !isLiteral(e) }) {
			call.NamedAfter = ast.NewCall(map[string]string{"and": "likeall", "or": "likeany"}[join], value)
			if negated {
				call.NamedAfter.Name = "not" + call.NamedAfter.Name
			}
			if operator == "ilike" {
				call.NamedAfter.Args[0] = ast.NewCall("lower", value)
			}
		}
		return call
	}
	call := ast.NewCall(operator, value, p.value())
	if p.at("ESCAPE") && !endsItem(p.peek(1)) {
		p.next()
		escape := p.str()
		if utf8.RuneCountInString(escape) != 1 {
			panic(p.errorAt(p.pos-1, "INVALID_ESC", "ESCAPE takes one character"))
		}
		call.Args = append(call.Args, stringLiteral(escape))
	}
	return notIf(negated, call)
}

// operator is a binary operator: how tightly it binds, and the call that it stands for.
type operator struct {
	power   int
	name    string
	negated bool
}

var operators = map[string]operator{
	"*": {7, "*", false}, "/": {7, "/", false}, "%": {7, "%", false}, "DIV": {7, "div", false},
	"+": {6, "+", false}, "-": {6, "-", false}, "||": {6, "concat", false},
	"<<": {5, "<<", false}, ">>": {5, ">>", false}, ">>>": {5, ">>>", false},
	"&": {4, "&", false}, "^": {3, "^", false}, "|": {2, "|", false},
	"=": {1, "=", false}, "==": {1, "=", false}, "<=>": {1, "<=>", false}, "<>": {1, "=", true}, "!=": {1, "=", true},
	"<": {1, "<", false}, "<=": {1, "<=", false}, "!>": {1, "<=", false},
	">": {1, ">", false}, ">=": {1, ">=", false}, "!<": {1, ">=", false},
}

// value reads an expression without AND, OR, NOT or a predicate.
func (p *parser) value() ast.Expr { return p.binary(0) }

func (p *parser) binary(above int) ast.Expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	left := p.unary()
	for {
		symbol, width := p.key(), 1
		for (symbol == ">" || symbol == ">>") && p.peek(width).key == ">" && p.peek(width).start == p.peek(width-1).end {
			symbol += ">"
			width++
		}
		op := operators[symbol]
		if op.power <= above || (symbol == "DIV" && endsItem(p.peek(1))) {
			return left
		}
		p.pos += width
		p.deepen()
		left = notIf(op.negated, ast.NewCall(op.name, left, p.binary(op.power)))
	}
}

var prefixOperators = map[string]string{"-": "negative", "+": "positive", "~": "~"}

func (p *parser) unary() ast.Expr {
	name := prefixOperators[p.key()]
	if name == "" || (p.at("-") && p.peek(1).kind == tokNumber) {
		return p.postfix(p.primary())
	}
	defer p.nest()()
	p.next()
	return &ast.Call{Name: name, Args: []ast.Expr{p.unary()}, Syntax: true}
}

func (p *parser) postfix(expr ast.Expr) ast.Expr {
	for {
		switch {
		case p.accept("["):
			p.deepen()
			expr = &ast.Extract{Child: expr, Key: p.value()}
			p.expect("]")
		case p.accept("."):
			expr = &ast.Extract{Child: expr, Key: stringLiteral(p.identifier())}
		case p.accept("::"):
			expr = &ast.Cast{Child: expr, Type: p.dataType()}
		case p.at(":") && (isName(p.peek(1)) || p.peek(1).key == "["):
			expr = p.variantPath(expr)
		case p.collation():
			expr = ast.NewCall("collate", expr, stringLiteral("UTF8_BINARY"))
		default:
			return expr
		}
		p.deepen()
	}
}

// variantPath reads v:a.b[0], which is variant_get(v, '$.a.b[0]').
func (p *parser) variantPath(variant ast.Expr) ast.Expr {
	p.expect(":")
	var path strings.Builder
	path.WriteByte('$')
	var label string
	for first := true; ; first = false {
		switch {
		case p.at("[") && p.peek(1).kind == tokNumber:
			p.next()
			path.WriteString("[" + p.source(p.next()) + "]")
			p.expect("]")
		case p.accept("["):
			label = p.str()
			path.WriteString("['" + label + "']")
			p.expect("]")
		case first || p.accept("."):
			label = p.identifier()
			path.WriteString("['" + label + "']")
		default:
			return &ast.Call{Name: "variant_get", Label: label, Args: []ast.Expr{variant, stringLiteral(path.String()), stringLiteral("variant")}}
		}
	}
}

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
	case after.key == ".":
	case p.accept("NULL"):
		return literal(types.Null, nil)
	case p.at("TRUE") || p.at("FALSE"):
		return literal(types.Boolean, p.next().key == "TRUE")
	case p.at("CASE") && !endsItem(after) && after.key != "FROM" && after.key != "AS" && (operators[after.key].power == 0 || prefixOperators[after.key] != ""):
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

// reference reads what begins with a dotted name: a column, a star or a call.
func (p *parser) reference() ast.Expr {
	var parts []string
	for {
		if !p.at("IDENTIFIER", "(") {
			parts = append(parts, p.identifier())
		} else if more, expr := p.identifierClause(); expr == nil {
			parts = append(parts, more...)
		} else if parts != nil {
			panic(p.errorAt(p.pos-1, "NOT_A_CONSTANT_STRING.NOT_CONSTANT", "A part of a name must be a constant string"))
		} else if p.at("(") {
			return p.call(&ast.Call{NameExpr: expr})
		} else {
			return &ast.Identifier{Name: expr}
		}
		switch {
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
		return &ast.Call{Name: "struct", Args: items, Syntax: true}
	}
	if _, aliased := items[0].(*ast.Alias); aliased {
		p.pos -= 2
		panic(p.unexpected("an operator or )"))
	}
	return items[0]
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
