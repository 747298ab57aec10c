package sqlparse

import (
	"strings"

	"vonk/internal/engine/data/types"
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
	if p.at("OVER") && (p.peek(1).key == "(" || (isName(p.peek(1)) && p.peek(1).key != "FROM")) {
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

func oneOrTuple[T any](p *parser, item func() T) []T {
	if p.at("(") {
		return tuple(p, item)
	}
	return []T{item()}
}

// keywordArguments reads the rest of SUBSTRING(s FROM 1 FOR 2), TRIM(c FROM s) and
// OVERLAY(s PLACING r FROM 1 FOR 2), which begin as plain calls do.
func (p *parser) keywordArguments(call *ast.Call) {
	if len(call.Args) != 1 {
		return
	}
	var words []string
	switch name := strings.ToLower(call.Name); {
	case (name == "substring" || name == "substr") && p.at("FROM"):
		call.Name, words = "substring", []string{"FROM", "FOR"}
	case name == "overlay" && p.at("PLACING"):
		words = []string{"PLACING", "FROM", "FOR"}
	case name == "trim":
		words = []string{"FROM"}
	}
	for _, word := range words {
		if !p.accept(word) {
			return
		}
		call.Args = append(call.Args, p.value())
	}
}

var (
	trimFunctions = map[string]string{"BOTH": "trim", "LEADING": "ltrim", "TRAILING": "rtrim", "FROM": "trim"}
	datetimeUnits = setOf("YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND")
	unitFunctions = map[string]string{
		"TIMESTAMPADD": "timestampadd", "DATEADD": "timestampadd", "DATE_ADD": "timestampadd",
		"TIMESTAMPDIFF": "timestampdiff", "DATEDIFF": "timestampdiff", "DATE_DIFF": "timestampdiff", "TIMEDIFF": "timestampdiff",
	}
)

// specialCall reads a call that has a syntax of its own, or returns nil and reads nothing.
func (p *parser) specialCall() ast.Expr {
	word := p.key()
	first := p.peek(2)
	second := p.peek(3)
	var rule func() ast.Expr
	switch {
	case word == "CAST" || word == "TRY_CAST":
		rule = func() ast.Expr { return p.cast(word == "TRY_CAST") }
	case word == "STRUCT" && first.key != ")":
		rule = func() ast.Expr { return ast.NewCall("struct", list(p, p.namedExpr)...) }
	case word == "EXTRACT" && second.key == "FROM" && first.kind != tokNumber:
		rule = func() ast.Expr {
			field := p.nameOrString()
			p.expect("FROM")
			return ast.NewCall("extract", stringLiteral(field), p.value())
		}
	case word == "POSITION" && first.key != ")":
		rule = p.position
	case word == "TRIM" && trimFunctions[first.key] != "" && !endsItem(second):
		rule = p.trim
	case unitFunctions[word] != "" && datetimeUnits[first.key] && p.countArguments() == 3:
		rule = func() ast.Expr {
			unit := stringLiteral(p.identifier())
			p.expect(",")
			return ast.NewCall(unitFunctions[word], append([]ast.Expr{unit}, p.exprList()...)...)
		}
	default:
		return nil
	}
	p.next()
	return enclosed(p, rule)
}

func (p *parser) nameOrString() string {
	if p.atString() {
		return p.str()
	}
	return p.identifier()
}

// countArguments counts those of the call that comes next. It tells date_add(day, 1, t) from
// date_add(day, 1), whose day is a column.
func (p *parser) countArguments() int {
	count := 1
	for ahead := 2; p.peek(ahead).key != ")" && p.peek(ahead).kind != tokEnd; ahead++ {
		switch p.peek(ahead).key {
		case ",":
			count++
		case "(":
			ahead = p.afterParens(ahead) - 1
		}
	}
	return count
}

func (p *parser) cast(try bool) ast.Expr {
	cast := &ast.Cast{Child: p.expr()}
	p.expect("AS")
	cast.Type = p.dataType()
	if try {
		cast.Mode = ast.CastTry
	}
	return cast
}

func (p *parser) position() ast.Expr {
	call := ast.NewCall("position", p.value())
	if p.accept("IN") {
		return ast.NewCall("locate", call.Args[0], p.value())
	}
	for p.accept(",") {
		call.Args = append(call.Args, p.expr())
	}
	return call
}

func (p *parser) trim() ast.Expr {
	call := ast.NewCall(trimFunctions[p.key()])
	p.acceptAny("BOTH", "LEADING", "TRAILING")
	if !p.at("FROM") {
		call.Args = append(call.Args, p.value())
	}
	p.expect("FROM")
	call.Args = append(call.Args, p.value())
	return call
}

func (p *parser) sortKey() *ast.Order {
	order := &ast.Order{Child: p.expr()}
	order.Descending = p.acceptAny("ASC", "DESC") == "DESC"
	order.NullsFirst = !order.Descending
	if p.accept("NULLS") {
		order.NullsFirst = p.expectAny("FIRST", "LAST") == "FIRST"
	}
	return order
}

// ordinal turns an integer into the position that it means as a key, if the setting allows.
func ordinal(key ast.Expr, enabled bool) ast.Expr {
	if constant, ok := key.(*ast.Literal); ok && enabled && constant.Value.Type.Kind == types.KindInt {
		if position, ok := constant.Value.Value.(int32); ok {
			return &ast.Ordinal{Position: int(position)}
		}
	}
	return key
}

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
