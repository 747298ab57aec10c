package sqlparse

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

var (
	queryWords = setOf("SELECT WITH VALUES TABLE FROM")
	// queryTails may follow a query in parentheses within a larger query.
	queryTails = setOf(") UNION INTERSECT EXCEPT MINUS ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET |>")
)

// atQuery reports whether a query begins the given distance ahead, and not an expression or a
// join: ((SELECT 1) UNION (SELECT 2)) is one, and ((SELECT 1) + 1) is not.
func (p *parser) atQuery(ahead int) bool {
	for last := ahead + MaxDepth; p.peek(ahead).key == "(" && ahead < last; ahead++ {
		if !queryTails[p.peek(p.afterParens(ahead)).key] {
			return false
		}
	}
	word := p.peek(ahead).key
	after := p.peek(ahead + 1)
	isOperand := word != "SELECT" && operators[after.key].power > 0 && after.key != "-" // but not in SELECT * or VALUES -1
	isColumn := endsItem(after) || after.isAny(".", "[") || isOperand
	return queryWords[word] && !isColumn
}

func (p *parser) query() ast.Relation {
	with := p.with()
	return within(with, p.queryBody())
}

// with reads a WITH clause, if there is one.
func (p *parser) with() *ast.With {
	if !p.accept("WITH") {
		return nil
	}
	with := &ast.With{}
	if after := p.peek(1); isName(after) && after.key != "AS" { // Otherwise "recursive" is the name of a CTE.
		with.Recursive = p.accept("RECURSIVE")
	}
	seen := map[string]bool{}
	with.CTEs = list(p, func() ast.CTE {
		cte := ast.CTE{Name: p.declaredName()}
		folded := strings.ToLower(cte.Name)
		if seen[folded] {
			panic(p.errorAt(p.pos-1, "DUPLICATED_CTE_NAMES", "CTEs cannot have duplicate names, but this WITH defines %s twice", cte.Name))
		}
		seen[folded] = true
		if p.at("(") && !p.atQuery(1) {
			cte.Columns = p.nameList()
		}
		if p.accept("MAX", "RECURSION", "LEVEL") {
			cte.MaxDepth = p.integer()
		}
		p.accept("AS")
		cte.Query = enclosed(p, p.query)
		return cte
	})
	return with
}

// within returns body under a WITH clause, which may be nil.
func within(with *ast.With, body ast.Relation) ast.Relation {
	if with == nil {
		return body
	}
	with.Body = body
	return with
}

func (p *parser) queryBody() ast.Relation {
	defer p.restoreDepth(p.depth)
	query := p.resultClauses(p.setOperations(p.queryPrimary()))
	for p.accept("|>") {
		p.deepen()
		query = p.pipe(query)
	}
	return query
}

// setOperations reads the set operators after left. INTERSECT binds tighter than the others.
func (p *parser) setOperations(left ast.Relation) ast.Relation {
	left = p.intersections(left)
	for p.atAny("UNION", "EXCEPT", "MINUS") {
		op := p.setOperator(left)
		op.Right = p.queryPrimary()
		if !setOperatorsInOrder.In(p.conf) {
			op.Right = p.intersections(op.Right)
		}
		left = p.intersections(op)
	}
	return left
}

func (p *parser) intersections(left ast.Relation) ast.Relation {
	for p.at("INTERSECT") {
		op := p.setOperator(left)
		op.Right = p.queryPrimary()
		left = op
	}
	return left
}

var setKinds = map[string]ast.SetKind{"UNION": ast.Union, "INTERSECT": ast.Intersect, "EXCEPT": ast.Except, "MINUS": ast.Except}

func (p *parser) setOperator(left ast.Relation) *ast.SetOp {
	p.deepen()
	return &ast.SetOp{Left: left, Kind: setKinds[p.next().key], All: p.acceptAny("ALL", "DISTINCT") == "ALL"}
}

func (p *parser) queryPrimary() ast.Relation {
	switch {
	case p.at("SELECT"):
		return p.selectQuery(nil)
	case p.at("("):
		return enclosed(p, p.query)
	case p.at("VALUES"):
		return p.aliased(p.values())
	case p.accept("TABLE"):
		return p.tableName()
	case p.accept("FROM"):
		from := p.from()
		if p.at("INSERT") {
			panic(sparkerr.Unsupported("FROM ... INSERT; write INSERT ... SELECT ... FROM for each target"))
		}
		if p.at("SELECT") {
			return p.selectQuery(from)
		}
		return from
	}
	panic(p.unexpected("a query"))
}

// selectQuery reads SELECT and its clauses up to WINDOW. The input is nil unless FROM came first.
func (p *parser) selectQuery(input ast.Relation) ast.Relation {
	p.expect("SELECT")
	if p.at("TRANSFORM", "(") && p.peek(p.afterParens(1)).key == "USING" {
		panic(sparkerr.Unsupported("SELECT TRANSFORM ... USING a script"))
	}
	hints := p.hints()
	distinct := false
	if after := p.peek(1); !endsItem(after) && after.key != "FROM" { // Otherwise "distinct" and "all" are columns.
		distinct = p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
	}
	items := p.selectList()
	if input == nil && p.accept("FROM") {
		input = p.from()
	} else if input == nil {
		input = &ast.OneRow{}
	}
	input = p.lateralViews(input)
	if p.accept("WHERE") {
		input = &ast.Filter{Input: input, Condition: p.expr()}
	}

	var query ast.Relation = &ast.Project{Input: input, Exprs: items}
	if p.accept("GROUP", "BY") {
		query = p.groupBy(&ast.Aggregate{Input: input, Exprs: items})
	} else if havingIsWhere.In(p.conf) && p.accept("HAVING") {
		query = &ast.Filter{Input: query, Condition: &ast.Cast{Child: p.expr(), Type: types.Boolean}}
	} else if p.at("HAVING") {
		query = &ast.Aggregate{Input: input, Exprs: items}
	}
	if p.accept("HAVING") {
		query = &ast.Having{Input: query, Condition: p.expr()}
	}
	if distinct {
		query = &ast.Distinct{Input: query}
	}
	query = p.windows(query)
	if len(hints) == 0 {
		return query
	}
	return hinted(query, hints)
}

// hinted puts the hints just above the Project or Aggregate of a SELECT.
func hinted(query ast.Relation, hints []*ast.Hint) ast.Relation {
	switch q := query.(type) {
	case *ast.WithWindows:
		q.Input = hinted(q.Input, hints)
	case *ast.Filter:
		q.Input = hinted(q.Input, hints)
	case *ast.Distinct:
		q.Input = hinted(q.Input, hints)
	default:
		for _, hint := range slices.Backward(hints) {
			hint.Input = query
			query = hint
		}
	}
	return query
}

func (p *parser) selectList() []ast.Expr {
	items := []ast.Expr{p.namedExpr()}
	for p.accept(",") {
		after := p.peek(1)
		beginsTable := after.key == "(" || (isName(after) && !after.isAny("FROM", "AS"))
		if p.at("FROM") && beginsTable {
			located := p.errorAt(p.pos-1, "", "Trailing comma in the select list. Remove it")
			panic(sparkerr.Analysis.New("TRAILING_COMMA_IN_SELECT", "%v", located))
		}
		items = append(items, p.namedExpr())
	}
	return items
}

func (p *parser) hints() []*ast.Hint {
	var hints []*ast.Hint
	for p.accept("/*+") {
		for !p.accept("*/") {
			p.deepen()
			hint := &ast.Hint{Name: p.identifier()}
			if p.at("(") {
				hint.Args = maybeEmptyTuple(p, p.value)
			}
			hints = append(hints, hint)
			p.accept(",")
		}
	}
	return hints
}

// resultClauses reads what orders, distributes and limits a query's rows.
func (p *parser) resultClauses(query ast.Relation) ast.Relation {
	sorted := func(local bool) ast.Relation {
		sort := &ast.Sort{Input: query, Order: list(p, p.sortKey), Local: local}
		for _, key := range sort.Order {
			key.Child = ordinal(key.Child, OrderByOrdinal.In(p.conf))
		}
		return sort
	}
	switch {
	case p.accept("ORDER", "BY"):
		query = sorted(false)
	case p.accept("CLUSTER", "BY"):
		keys := p.exprList()
		sort := &ast.Sort{Input: &ast.Repartition{Input: query, By: keys}, Local: true}
		for _, key := range keys {
			sort.Order = append(sort.Order, &ast.Order{Child: key, NullsFirst: true})
		}
		query = sort
	default:
		if p.accept("DISTRIBUTE", "BY") {
			query = &ast.Repartition{Input: query, By: p.exprList()}
		}
		if p.accept("SORT", "BY") {
			query = sorted(true)
		}
	}
	if p.atAny("SORT", "DISTRIBUTE", "CLUSTER") && p.peek(1).key == "BY" {
		panic(p.errorAt(p.pos, "UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES",
			"ORDER BY, CLUSTER BY, DISTRIBUTE BY and SORT BY cannot be combined, except for DISTRIBUTE BY followed by SORT BY"))
	}
	query = p.windows(query)

	var limit ast.Expr
	if p.accept("LIMIT") && !p.accept("ALL") {
		limit = p.expr()
	}
	if p.accept("OFFSET") {
		query = &ast.Offset{Input: query, Count: p.expr()}
	}
	if limit != nil {
		query = &ast.Limit{Input: query, Count: limit}
	}
	return query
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
