package sqlparse

import (
	"vonk/internal/engine/syntax/ast"
)

// call reads the arguments of a function, and the clauses that may follow them.
func (p *parser) call(call *ast.Call) ast.Expr {
	defer p.nest()()
	p.expect("(")
	if !endsItem(p.peek(1)) {
		call.Distinct = p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
	}
	if !p.at(")") {
		call.Args = list(p, p.argument)
	}
	p.keywordArguments(call)
	p.nullTreatment(call)
	p.expect(")")

	if p.accept("WITHIN", "GROUP") {
		p.expect("(", "ORDER", "BY")
		call.Within = list(p, p.sortKey)
		p.expect(")")
	}
	if p.accept("FILTER", "(", "WHERE") {
		call.Filter = p.expr()
		p.expect(")")
	}
	p.nullTreatment(call)
	if p.at("OVER") && beginsWindow(p.peek(1)) {
		p.next()
		return &ast.Over{Function: call, Spec: p.windowSpec()}
	}
	return call
}

func (p *parser) nullTreatment(call *ast.Call) {
	if p.accept("IGNORE", "NULLS") {
		call.Nulls = ast.IgnoreNulls
	} else if p.accept("RESPECT", "NULLS") {
		call.Nulls = ast.RespectNulls
	}
}

func (p *parser) argument() ast.Expr {
	if isName(p.peek(0)) && p.peek(1).key == "=>" {
		name := p.identifier()
		p.next()
		defer p.nest()()
		return &ast.NamedArg{Name: name, Value: p.argument()}
	}
	if p.at("TABLE") && (p.peek(1).key == "(" || isName(p.peek(1))) {
		return p.tableArgument()
	}
	return p.expr()
}

func (p *parser) tableArgument() ast.Expr {
	p.expect("TABLE")
	arg := &ast.Subquery{Kind: ast.TableSubquery}
	switch {
	case !p.at("("):
		arg.Query = p.tableName()
	case p.atQuery(1):
		arg.Query = enclosed(p, p.query)
	default:
		arg.Query = enclosed(p, p.tableName)
	}
	if p.accept("PARTITION", "BY") || p.accept("DISTRIBUTE", "BY") {
		arg.PartitionBy = oneOrTuple(p, p.expr)
	} else {
		arg.SinglePartition = p.accept("WITH", "SINGLE", "PARTITION")
	}
	if p.accept("ORDER", "BY") || p.accept("SORT", "BY") {
		arg.OrderBy = oneOrTuple(p, p.sortKey)
	}
	return arg
}
