// Package analyze binds an unresolved plan to a resolved one, in one pass from the leaves up.
//
// Binding an ast.Relation gives a relation: a plan node, and the names by which its columns can be
// reached. A binder resolves the expressions of one clause against some relations, and gives values:
// resolved expressions that remember how Spark would spell them. Aggregate, window and generator
// calls stay inside those expressions until a selection lifts them into nodes of their own.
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

// maxDepth bounds the nesting of relations and expressions together.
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
	depth, inlinedCalls int
	// borrowed says that the plan already holds a relation that was bound earlier. Two of those may
	// define the same columns, so all but the first are copied.
	borrowed bool
	// outerAggregates is the aggregates that a subquery takes from its outer query, by the column that
	// stands for each until that query is grouped.
	outerAggregates map[plan.ColumnID]plan.Expr
	indexes         map[*relation]*nameIndex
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
	return &analyzer{ctx: ctx, session: session, env: env, caseSensitive: conf.CaseSensitive.In(env.Conf),
		outerAggregates: map[plan.ColumnID]plan.Expr{}, indexes: map[*relation]*nameIndex{}}
}

// descend counts one level of nesting, which the caller takes back.
func (a *analyzer) descend() {
	a.depth++
	if a.depth > maxDepth {
		fail("FAILED_TO_PARSE_TOO_COMPLEX", "The query is nested more than %d levels deep.", maxDepth)
	}
}

// same reports whether two names are the same in this session.
func (a *analyzer) same(x, y string) bool {
	return x == y || (!a.caseSensitive && strings.EqualFold(x, y))
}

// key returns a spelling that all names that are the same share.
func (a *analyzer) key(name string) string {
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

// failure carries an error up to the entry point.
type failure struct{ err error }

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.err
	default:
		panic(cause)
	}
}

// attempt runs f, and returns the error that ended it.
func (a *analyzer) attempt(f func()) (err error) {
	around, depth := a.surroundings, a.depth
	defer func() { a.surroundings, a.depth = around, depth }()
	defer catch(&err)
	f()
	return nil
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](result T, err error) T {
	check(err)
	return result
}

// fail ends the analysis with an AnalysisException.
func fail(condition, format string, args ...any) {
	check(sparkerr.Analysis.New(condition, format, args...))
}

// refuse ends the analysis for something that Spark can do and vonk cannot.
func refuse(format string, args ...any) { check(sparkerr.Unsupported(format, args...)) }

// kindOf names a node of the ast in a message.
func kindOf(node any) string { return strings.TrimPrefix(fmt.Sprintf("%T", node), "*ast.") }
