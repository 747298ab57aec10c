package sqlparse

import (
	"strings"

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
	if p.atAny("NOT", "!") && !endsItem(p.peek(1)) {
		defer p.nest()()
		p.next()
		return ast.NewCall("not", p.negation())
	}
	return p.predicate(p.value())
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

// binary reads operands joined by operators that bind tighter than the given power. In 1 + 2 * 3 - 4, the call that reads
// the right side of + takes 2 * 3, and stops at the - because that binds no tighter than +.
func (p *parser) binary(above int) ast.Expr {
	defer p.restoreDepth(p.depth)
	left := p.unary()
	for {
		symbol, width := p.peekOperator()
		op := operators[symbol]
		if op.power <= above || (symbol == "DIV" && endsItem(p.peek(1))) {
			return left
		}
		p.pos += width
		p.deepen()
		left = notIf(op.negated, ast.NewCall(op.name, left, p.binary(op.power)))
	}
}

// peekOperator returns the next symbol and its number of tokens. Those of >> and >>> must touch.
func (p *parser) peekOperator() (symbol string, width int) {
	symbol = p.key()
	width = 1
	for (symbol == ">" || symbol == ">>") && p.peek(width).key == ">" && touches(p.peek(width-1), p.peek(width)) {
		symbol += ">"
		width++
	}
	return symbol, width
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
			args := []ast.Expr{variant, stringLiteral(path.String()), stringLiteral("variant")}
			return &ast.Call{Name: "variant_get", Label: label, Args: args}
		}
	}
}
