// Package optimize rewrites a resolved plan into one that gives the same columns and rows sooner.
//
// A rule is a function from plan to plan, in a file of its name. It keeps the ids, names and order
// of its input's columns. The rules run once each, in the order listed here. The required ones
// remove what no operator executes: hints, set operations, lateral joins, distinct aggregates, and
// all subqueries but scalar ones without outer references.
//
// No rule changes which rows a volatile call sees, and none that derives a new condition derives one
// that can fail. Estimates choose between plans and never decide a result.
package optimize

import (
	"math"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
	"vonk/internal/invariants"
)

// ExcludedRules turns optional rules off. Spark's names exclude nothing, but for sparksLocalRule.
var ExcludedRules = conf.Declare("spark.sql.optimizer.excludedRules", "",
	func(text string) ([]string, error) {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }), nil
	}, "Optional optimizer rules to skip, by vonk's names for them, separated by commas.")

// MinRowsToRestructure keeps small queries in the shape in which they were written.
var MinRowsToRestructure = conf.Declare("spark.vonk.optimizer.minRowsToRestructure", "20000", conf.Between(0, math.MaxInt32),
	"The fewest rows that an aggregate or a window must be expected to read for the optimizer to add operators that spare it some.")

type rule struct {
	name     string
	apply    func(*optimizer, plan.Node) plan.Node
	required bool
}

// lowering runs on a query and on each of its subqueries, the innermost first.
func lowering() []rule {
	return []rule{
		{"EvaluateLocalRows", (*optimizer).evaluateLocalRows, true},
		{"CollapseProjects", (*optimizer).collapseProjects, false},
		{"NormalizeNegations", (*optimizer).normalizeNegations, true},
		{"SimplifyExpressions", (*optimizer).simplifyExpressions, false},
		{"RewriteConstantIn", (*optimizer).rewriteConstantIn, true},
		{"CountRows", (*optimizer).countRows, false},
		{"AttachHints", (*optimizer).attachHints, true},
		{"RewriteSetOperations", (*optimizer).rewriteSetOperations, true},
		{"Decorrelate", (*optimizer).decorrelate, true},
		{"RewriteDistinctAggregates", (*optimizer).rewriteDistinctAggregates, true},
	}
}

// improving runs on a lowered plan that has no outer references.
func improving() []rule {
	return []rule{
		{"ImproveSubqueries", (*optimizer).improveSubqueries, true},
		{"CollapseProjects", (*optimizer).collapseProjects, false},
		{"ReduceOuterJoins", (*optimizer).reduceOuterJoins, false},
		{"PushDownFilters", (*optimizer).pushDownFilters, false},
		{"SimplifyExpressions", (*optimizer).simplifyExpressions, false},
		{"InferFilters", (*optimizer).inferFilters, false},
		{"PropagateEmptyRelations", (*optimizer).propagateEmptyRelations, false},
		{"CheckCrossJoins", (*optimizer).checkCrossJoins, true},
		{"RemoveSortsAndRepartitions", (*optimizer).removeSortsAndRepartitions, false},
		{"RemoveRedundantDistincts", (*optimizer).removeRedundantDistincts, false},
		{"RemoveDependentKeys", (*optimizer).removeDependentKeys, false},
		{"PruneColumns", (*optimizer).pruneColumns, false},
		{"CollapseProjects", (*optimizer).collapseProjects, false},
		{"ReorderJoins", (*optimizer).reorderJoins, false},
		{"RestrictAggregates", (*optimizer).restrictAggregates, false},
		{"AggregateEagerly", (*optimizer).aggregateEagerly, false},
		{"PushDownLimits", (*optimizer).pushDownLimits, false},
		{"PruneColumns", (*optimizer).pruneColumns, false},
		{"CollapseProjects", (*optimizer).collapseProjects, false},
		{"PruneNestedFields", (*optimizer).pruneNestedFields, false},
		{"LimitWindowGroups", (*optimizer).limitWindowGroups, false},
	}
}

// OptionalRules returns the names that ExcludedRules accepts.
func OptionalRules() []string {
	var names []string
	for _, r := range slices.Concat(lowering(), improving()) {
		if !r.required && !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
}

// optimizer is the state of one call of Optimize.
type optimizer struct {
	env      *function.Env
	compile  func(exprs []plan.Expr, input []*plan.Column) Program
	excluded []string
	sizes    *estimate.Estimator
	improved map[plan.Node]plan.Node // the plans of scalar subqueries
	err      error                   // the first failure; the rule that met it runs to its end
}

// Program evaluates expressions over a batch of one or more rows.
type Program interface {
	Eval(ctx *kernel.Context, batch *vector.Batch) ([]*vector.Vector, error)
}

// Optimize returns the plan to execute for n. With compile it computes the few rows that Spark computes while it plans.
func Optimize[P Program](n plan.Node, env *function.Env, compile func([]plan.Expr, []*plan.Column) P) (plan.Node, error) {
	o := &optimizer{
		env:      env,
		compile:  func(exprs []plan.Expr, input []*plan.Column) Program { return compile(exprs, input) },
		excluded: ExcludedRules.In(env.Conf),
		sizes:    estimate.New(env.Context),
		improved: map[plan.Node]plan.Node{},
	}
	if invariants.Enabled {
		o.verify("the optimizer's input", n, plan.Check(n, nil))
	}
	result := o.run(improving(), o.run(lowering(), n))
	if invariants.Enabled {
		o.verify("the optimizer's result", result, checkExecutable(result))
	}
	if o.err != nil {
		return nil, o.err
	}
	return withColumns(result, n.Output()), nil
}

// run applies rules in order, until one fails.
func (o *optimizer) run(rules []rule, n plan.Node) plan.Node {
	for _, r := range rules {
		if o.err != nil {
			break
		}
		if !r.required && slices.Contains(o.excluded, r.name) {
			continue
		}
		before := n
		n = r.apply(o, n)
		if invariants.Enabled && o.err == nil {
			o.verify("the result of the rule "+r.name, n, plan.CheckRewrite(before, n))
		}
	}
	return n
}

// isLarge reports whether n has enough rows to pay for another operator.
func (o *optimizer) isLarge(n plan.Node) bool {
	return o.sizes.Profile(n).Rows >= float64(MinRowsToRestructure.In(o.env.Conf))
}

func (o *optimizer) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// improveSubqueries improves the plan of each scalar subquery as a query of its own.
func (o *optimizer) improveSubqueries(n plan.Node) plan.Node {
	return mapSubqueries(n, func(sub *plan.Subquery) plan.Expr {
		if o.improved[sub.Plan] == nil {
			o.improved[sub.Plan] = o.run(improving(), sub.Plan)
		}
		return &plan.Subquery{Plan: o.improved[sub.Plan]}
	})
}
