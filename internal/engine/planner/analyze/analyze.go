// Package analyze binds an unresolved plan to a resolved one, in one pass from the leaves up.
//
//	relation   a plan node, and the names by which its columns can be reached
//	field      one of those columns, with its qualifier, as t in t.x
//	binder     resolves the expressions of one clause against some relations
//	value      a resolved expression, with the SQL text that Spark would use to name it
//	selection  a select list on its way to a plan
//	grouping   the keys and aggregate calls that a selection has collected
//
// For SELECT k, sum(x) + 1 FROM t GROUP BY k, binding t gives a relation with the fields t.k and t.x. A selection
// binds its two values against that. The call of sum stays inside its expression until the selection finishes, and lifts
// aggregate, window and generator calls into nodes of their own:
//
//	Project [k, s + 1] over Aggregate [k], [sum(x) AS s] over Relation [k, x]
//
// The comment on binder.resolve gives the order in which names are looked up.
//
// An error unwinds the whole analysis as a failure, which the entry points return.
package analyze

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/invariants"
)

// maxDepth bounds the nesting of relations and expressions together, so that a deep query cannot overflow the stack.
const maxDepth = 20_000

// Analyze binds a query. The result's Plan has exactly the query's columns. The result may be kept,
// and stand for the query in any number of later ones, as a view or a DataFrame.
func Analyze(ctx context.Context, session Session, query ast.Relation) (_ *ast.Resolved, err error) {
	defer catch(&err)
	bound := newAnalyzer(ctx, session).relation(query)
	if invariants.Enabled {
		verify(bound)
	}
	return &ast.Resolved{Rel: *query.Common(), Plan: bound.node, Binding: bound}, nil
}

// verify fails unless a relation's plan is well formed, and has exactly the columns that its names stand for.
func verify(r *relation) {
	problem := plan.Check(r.node, nil)
	same := func(f field, col *plan.Column) bool { return f.ID == col.ID && f.Type.Equal(col.Type) }
	if problem == nil && !slices.EqualFunc(r.fields, r.node.Output(), same) {
		problem = fmt.Errorf("it should give the columns [%s]", plan.List(r.columns()))
	}
	if problem != nil {
		check(sparkerr.Internal("the result of analysis is not a valid plan: %v\n%s", problem, plan.Format(r.node)))
	}
}

// Constant returns the value of an expression that reads no column.
func Constant(ctx context.Context, session Session, e ast.Expr) (_ *plan.Literal, err error) {
	defer catch(&err)
	a := newAnalyzer(ctx, session)
	return a.evaluate(a.binder("a constant").scalar(e).expr), nil
}

// analyzer is the state of one analysis.
type analyzer struct {
	ctx           context.Context
	session       Session
	env           *function.Env
	caseSensitive bool

	surroundings
	depth        int // see maxDepth
	inlinedCalls int // see maxInlinedCalls
	// reusesRelation says that the plan already holds a relation that was bound earlier. Two of those may
	// define the same columns, so all but the first are copied.
	reusesRelation bool
	// outerAggregates is the aggregates that a subquery takes from its outer query, by the column that
	// stands for each until that query is grouped.
	outerAggregates map[plan.ColumnID]plan.Expr
	indexes         map[*relation]*nameIndex // of wide relations
}

// surroundings is what a relation inherits from those around it.
type surroundings struct {
	at         plan.At
	outer      *binder // the clause that holds this subquery
	ctes       *cte
	windows    []ast.NamedWindow
	parameters *ast.WithParameters

	// level counts the definitions of CTEs and the subqueries in expressions around a relation.
	// definingLevel is that of the WITH whose definition is the nearest of them.
	level, definingLevel int
}

func newAnalyzer(ctx context.Context, session Session) *analyzer {
	env := session.Env()
	return &analyzer{
		ctx:             ctx,
		session:         session,
		env:             env,
		caseSensitive:   conf.CaseSensitive.In(env.Conf),
		outerAggregates: map[plan.ColumnID]plan.Expr{},
		indexes:         map[*relation]*nameIndex{},
	}
}

// descend counts one level of nesting, which the caller takes back.
func (a *analyzer) descend() {
	a.depth++
	if a.depth > maxDepth {
		fail("FAILED_TO_PARSE_TOO_COMPLEX", "The query is too complex: it is nested more than %d levels deep.", maxDepth)
	}
}

// sameName reports whether two names are the same in this session.
func (a *analyzer) sameName(x, y string) bool {
	return x == y || (!a.caseSensitive && strings.EqualFold(x, y))
}

// nameKey returns a text that is equal for all names that are the same.
func (a *analyzer) nameKey(name string) string {
	if a.caseSensitive {
		return name
	}
	return strings.ToLower(name)
}

// apply binds a call of a built-in function.
func (a *analyzer) apply(name string, args ...plan.Expr) plan.Expr {
	return must(a.env.Apply(name, args...))
}

// evaluate computes an expression that reads no column, running a query if folding cannot.
func (a *analyzer) evaluate(e plan.Expr) *plan.Literal {
	if literal := must(a.env.Fold(e)); literal != nil {
		return literal
	}
	query := &plan.Project{At: a.at, Child: oneRow(), Items: []plan.Item{plan.Define("value", e)}}
	return &plan.Literal{Type: e.DataType(), Value: must(a.session.Collect(a.ctx, query)).Row(0)[0]}
}

// balancedTree joins one or more operands with an associative operator, in a tree of little depth.
func (a *analyzer) balancedTree(operator string, operands []plan.Expr) plan.Expr {
	if len(operands) == 1 {
		return operands[0]
	}
	half := len(operands) / 2
	return a.apply(operator, a.balancedTree(operator, operands[:half]), a.balancedTree(operator, operands[half:]))
}
