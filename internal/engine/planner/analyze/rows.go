package analyze

import (
	"math"
	"math/rand/v2"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
)

// rowCount returns the argument of LIMIT, OFFSET or tail.
func (a *analyzer) rowCount(clause string, e ast.Expr) int64 {
	b := a.binder(clause)
	// Any other name becomes a column, so that the error is about a count that is not constant, as in Spark.
	b.afterColumns = func(parts []string) (value, bool) {
		if v, ok := b.variable(parts); ok {
			return v, true
		}
		return field{Column: plan.NewColumn(parts[0], types.Int, true)}.value(), true
	}
	v := b.scalar(e)
	literal := must(a.env.Fold(v.expr))
	switch {
	case literal == nil:
		fail("INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE", "The count %q of %s must be a constant.", v.sql(), clause)
	case literal.Type.Kind != types.KindInt:
		fail("INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE",
			"The count %q of %s must be an INT, but it is %s.", v.sql(), clause, literal.Type.SQL())
	case literal.Value == nil:
		fail("INVALID_LIMIT_LIKE_EXPRESSION.IS_NULL", "The count %q of %s must not be NULL.", v.sql(), clause)
	case literal.Value.(int32) < 0:
		fail("INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", "The count %q of %s must be equal to or greater than 0.", v.sql(), clause)
	}
	return int64(literal.Value.(int32))
}

func (a *analyzer) limit(r ast.Relation, node plan.Limit) *relation {
	input := a.relation(r)
	node.At = a.at
	node.Child = input.node
	if offset, ok := input.node.(*plan.Limit); ok && offset.Count < 0 && node.Offset == 0 && !node.Tail {
		node.Child = offset.Child
		node.Offset = offset.Offset
	}
	return input.withNode(&node)
}

func (a *analyzer) sample(r *ast.Sample) *relation {
	const rounding = 1e-6 // The bounds of a randomSplit are sums of its weights.
	fraction := r.Upper - r.Lower
	if fraction < -rounding || math.IsNaN(fraction) {
		failArgument("Sampling fraction (%v) must be nonnegative.", fraction)
	}
	if fraction > 1+rounding && !r.WithReplacement {
		failArgument("Sampling fraction (%v) must be at most 1 without replacement.", fraction)
	}
	input := a.relation(r.Input)
	node := &plan.Sample{
		At:              a.at,
		Child:           input.node,
		Lower:           r.Lower,
		Upper:           r.Upper,
		WithReplacement: r.WithReplacement,
		Seed:            rand.Int64(),
	}
	if r.Seed != nil {
		node.Seed = *r.Seed
	}
	var order []plan.Expr
	for _, f := range input.fields {
		if r.Ordered && f.Type.IsOrderable() {
			order = append(order, f.Column)
		}
	}
	if order != nil {
		node.Child = &plan.Sort{At: a.at, Child: input.node, Keys: plan.Ascending(order)}
	}
	return input.withNode(node)
}

func (a *analyzer) observe(r *ast.Observe) *relation {
	input := a.relation(r.Input)
	if len(r.Metrics) == 0 {
		fail("INVALID_OBSERVED_METRICS.MISSING_NAME", "The observation %s has no metrics.", quote(r.Name))
	}

	b := a.binder("observe", input)
	g := a.newGrouping(input, nil, nil)
	node := &plan.Observe{At: a.at, Child: input.node, Name: r.Name, PlanID: r.PlanID}
	for _, v := range b.list(r.Metrics...) {
		if b.calls.windows > 0 {
			fail("INVALID_OBSERVED_METRICS.WINDOW_EXPRESSIONS_UNSUPPORTED", "A metric cannot use a window function.")
		}
		b.forbid(callCounts{aggregates: b.calls.aggregates}, v)
		if a.attempt(func() { v.expr = a.regroup(g, v.expr) }) != nil {
			fail("INVALID_OBSERVED_METRICS.NON_AGGREGATE_FUNC_ARG_IS_ATTRIBUTE",
				"The metric %q can use columns only inside deterministic aggregate functions.", v.sql())
		}
		define(&node.Metrics, v.label(), v.expr)
	}
	for _, call := range g.calls {
		if call.Expr.(*plan.AggregateCall).Distinct {
			fail("INVALID_OBSERVED_METRICS.AGGREGATE_EXPRESSION_WITH_DISTINCT_UNSUPPORTED", "A metric cannot use a DISTINCT aggregate.")
		}
	}
	node.Calls = g.calls
	return input.withNode(node)
}
