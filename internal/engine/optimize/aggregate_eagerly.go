package optimize

import (
	"slices"

	"vonk/internal/engine/estimate"
	"vonk/internal/engine/plan"
)

// aggregateEagerly does most of an aggregate's work below the join or Expand that it reads, where the
// keys are narrower or the rows fewer:
//
//	SELECT name, sum(x) FROM sales JOIN customers USING (k) GROUP BY name
//	=>  SELECT name, merge_sum(s) FROM (SELECT k, state_sum(x) s FROM sales GROUP BY k) JOIN customers ...
//
// The rows of a lower group all meet the same partners, and the group's state counts once for each, so
// no key need be unique.
func (o *optimizer) aggregateEagerly(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		agg, ok := n.(*plan.Aggregate)
		if !ok || !all(agg.Calls, canSplit) || isVolatile(agg) || o.sizes.Profile(agg.Child).Rows < minEagerRows {
			return n
		}
		var result plan.Node
		switch agg := overProjects(agg); child := agg.Child.(type) {
		case *plan.Join:
			result = o.aggregateBelowJoin(agg, child)
		case *plan.Expand:
			result = o.aggregateBelowExpand(agg, child)
		}
		if result == nil {
			return n
		}
		return result
	})
}

const (
	minEagerRows = 20_000
	eagerGain    = 0.6 // the most that the new plan may cost, as a share: estimates of groups are rough
)

// overProjects returns agg with the Projects below it written into its expressions, where that is cheap.
func overProjects(agg *plan.Aggregate) *plan.Aggregate {
	p, ok := agg.Child.(*plan.Project)
	if !ok || !all(computed(p), isCheap) {
		return agg
	}
	with := definitions(p.Items)
	inlined := plan.MapExprs(agg, func(e plan.Expr) plan.Expr { return plan.Substitute(e, with) })
	return overProjects(withInput(inlined, p.Child).(*plan.Aggregate))
}

// groupingCost is the work of aggregating rows into groups; a table that outgrows the cache is slower.
func groupingCost(rows, groups float64, keys []plan.Expr) float64 {
	width := estimate.Width(plan.Free(keys...))
	cost := rows * (1 + width/16)
	if groups*width > 1<<20 {
		cost *= 2
	}
	return cost + groups
}

func (o *optimizer) aggregateBelowJoin(agg *plan.Aggregate, j *plan.Join) plan.Node {
	if j.Type != plan.Inner && j.Type != plan.LeftOuter || isVolatile(j) {
		return nil
	}
	keys, joined, groups := plan.ExprsOf(agg.Keys), o.sizes.Profile(j).Rows, o.sizes.Profile(agg).Rows
	var best plan.Node
	bestCost := eagerGain * (joined*outputCost + groupingCost(joined, groups, keys))
	for i, side := range []plan.Node{j.Left, j.Right} {
		columns, padded := outputSet(side), i == 1 && j.Type == plan.LeftOuter
		lowerKeys := among(plan.Free(append(plan.Conjuncts(j.Cond), keys...)...), columns)
		movable := func(item plan.Item) bool {
			// Below the join, an argument is computed for rows that have no partner too.
			call := aggregateCall(item)
			return columns.Covers(call) && (!plan.MayFail(call) || onlyOverflows(call)) && (!padded || skipsNulls(call, columns))
		}
		if len(lowerKeys) == 0 || !all(agg.Calls, movable) {
			continue
		}
		input := o.sizes.Profile(side)
		lowerGroups := input.Groups(plan.Refs(lowerKeys))
		left := max(joined*lowerGroups/max(input.Rows, 1), groups)
		cost := groupingCost(input.Rows, lowerGroups, plan.Refs(lowerKeys)) + left*outputCost + groupingCost(left, groups, keys)
		if i == 1 && input.Rows > o.sizes.Profile(j.Left).Rows || i == 0 && input.Rows > o.sizes.Profile(j.Right).Rows {
			cost -= probeCost * (input.Rows - lowerGroups)
		}
		if cost >= bestCost {
			continue
		}
		lower := &plan.Aggregate{At: agg.At, Child: side, Keys: plan.Pass(lowerKeys)}
		upper, below := &plan.Aggregate{At: agg.At, Keys: agg.Keys}, copyOf(j)
		for _, item := range agg.Calls {
			partial, final := splitCall(item)
			if padded {
				state := partial.Column.AsNullable()
				aggregateCall(final).Args, aggregateCall(final).Filter = []plan.Expr{state}, o.call("isnotnull", state)
			}
			lower.Calls, upper.Calls = append(lower.Calls, partial), append(upper.Calls, final)
		}
		if i == 0 {
			below.Left = lower
		} else {
			below.Right = lower
		}
		upper.Child = below
		best, bestCost = upper, cost
	}
	return best
}

// onlyOverflows reports whether all that can fail in a call is decimal arithmetic whose result type
// has room for every result.
func onlyOverflows(call *plan.AggregateCall) bool {
	return !plan.Any(call, func(e plan.Expr) bool {
		if _, ok := called(e, "+", "-", "*"); ok && e.DataType().Precision > 0 && e.DataType().Precision < 38 {
			return false
		}
		switch e := e.(type) {
		case *plan.Call:
			return !e.Fn.Total
		case *plan.Cast:
			return !e.Total
		}
		return false
	})
}

// skipsNulls reports whether a call ignores a row in which all of the columns are NULL.
func skipsNulls(call *plan.AggregateCall, columns plan.ColumnSet) bool {
	return slices.Contains([]string{"count", "sum", "avg", "min", "max"}, call.Fn.Name) &&
		len(call.Args) == 1 && isNullWhen(call.Args[0], columns)
}

// aggregateBelowExpand computes a rollup or cube from its finest groups rather than from all rows.
func (o *optimizer) aggregateBelowExpand(agg *plan.Aggregate, expand *plan.Expand) plan.Node {
	common, columns := unexpanded(expand), plan.ColumnSet{}
	for id := range common {
		columns[id] = true
	}
	if isVolatile(expand) || !all(plan.ExprsOf(agg.Calls), columns.Covers) {
		return nil
	}
	keyColumns := also(nil, plan.ExprsOf(agg.Keys)...)
	above := &plan.Expand{At: expand.At, Columns: among(expand.Columns, keyColumns)}
	above.Rows = mapped(expand.Rows, func(row []plan.Expr) []plan.Expr { return atNeeded(row, expand.Columns, keyColumns) })
	lowerKeys := plan.Free(slices.Concat(above.Rows...)...)
	input := o.sizes.Profile(expand.Child)
	// Estimates of many keys' groups run high, and with enough copies one more pass risks little.
	if len(lowerKeys) == 0 || len(expand.Rows) < 4 && input.Groups(plan.Refs(lowerKeys)) > input.Rows/2 {
		return nil
	}
	lower := &plan.Aggregate{At: agg.At, Child: expand.Child, Keys: plan.Pass(lowerKeys)}
	upper := &plan.Aggregate{At: agg.At, Child: above, Keys: agg.Keys}
	for _, item := range agg.Calls {
		partial, final := splitCall(plan.Item{Column: item.Column, Expr: plan.Substitute(item.Expr, common)})
		state := partial.Column.Fresh()
		aggregateCall(final).Args = []plan.Expr{state}
		lower.Calls, upper.Calls, above.Columns = append(lower.Calls, partial), append(upper.Calls, final), append(above.Columns, state)
		for i, row := range above.Rows {
			above.Rows[i] = append(row, partial.Column)
		}
	}
	above.Child = lower
	return upper
}
