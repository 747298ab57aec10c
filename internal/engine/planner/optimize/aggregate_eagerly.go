package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/planner/estimate"
	"vonk/internal/lists"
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
	agg, ok := n.(*plan.Aggregate)
	if ok && all(agg.Calls, canSplit) && !isVolatile(agg) && o.isLarge(agg.Child) {
		var result plan.Node
		switch agg := overProjects(agg); child := agg.Child.(type) {
		case *plan.Join:
			result = o.aggregateBelowJoin(agg, child)
		case *plan.Expand:
			result = o.aggregateBelowExpand(agg, child)
		}
		if result != nil {
			n = result
		}
	}
	return plan.MapInputs(n, o.aggregateEagerly) // the new aggregate may move further down
}

// eagerGain is the most that the new plan may cost, as a share: estimates of groups are rough.
const eagerGain = 0.6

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
	if (j.Type != plan.Inner && j.Type != plan.LeftOuter) || isVolatile(j) {
		return nil
	}
	keys := plan.ExprsOf(agg.Keys)
	joined := o.sizes.Profile(j).Rows
	groups := o.sizes.Profile(agg).Rows
	var best plan.Node
	bestCost := eagerGain * (joined*outputCost + groupingCost(joined, groups, keys))
	for i, side := range []plan.Node{j.Left, j.Right} {
		columns, padded := outputSet(side), i == 1 && j.Type == plan.LeftOuter
		calls, guards := withoutGuards(agg.Calls, columns)
		lowerKeys := among(plan.Free(slices.Concat(plan.Conjuncts(j.Cond), keys, slices.Concat(guards...))...), columns)
		movable := func(item plan.Item) bool {
			// Below the join, an argument is computed for rows that have no partner too.
			call := aggregateCall(item)
			return columns.Covers(call) && (!plan.MayFail(call) || onlyOverflows(call)) && (!padded || skipsNulls(call, columns))
		}
		if len(lowerKeys) == 0 || !all(calls, movable) {
			continue
		}
		input := o.sizes.Profile(side)
		lowerGroups := input.Groups(plan.Refs(lowerKeys))
		left := max(joined*lowerGroups/max(input.Rows, 1), groups)
		cost := groupingCost(input.Rows, lowerGroups, plan.Refs(lowerKeys)) + left*outputCost + groupingCost(left, groups, keys)
		if (i == 1 && input.Rows > o.sizes.Profile(j.Left).Rows) || (i == 0 && input.Rows > o.sizes.Profile(j.Right).Rows) {
			cost -= probeCost * (input.Rows - lowerGroups)
		}
		if cost >= bestCost {
			continue
		}
		lower := &plan.Aggregate{At: agg.At, Child: side, Keys: plan.Pass(lowerKeys)}
		upper, below := &plan.Aggregate{At: agg.At, Keys: agg.Keys}, copyOf(j)
		for at, item := range calls {
			partial, final := splitCall(item)
			if same := slices.IndexFunc(lower.Calls, func(other plan.Item) bool { return plan.Equal(other.Expr, partial.Expr) }); same >= 0 {
				partial = lower.Calls[same]
			} else {
				lower.Calls = append(lower.Calls, partial)
			}
			state, conds := partial.Column, guards[at]
			if padded {
				state = state.AsNullable()
				conds = append(conds, o.call("isnotnull", state))
			}
			aggregateCall(final).Args = []plan.Expr{state}
			aggregateCall(final).Filter = plan.And(conds...)
			upper.Calls = append(upper.Calls, final)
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

// withoutGuards takes from each call the conditions that read more than the columns, and returns
// them apart. They can pick among the groups after the join as they did among the rows:
//
//	sum(CASE WHEN day = 'Mon' THEN x END)  =>  sum(x), day = 'Mon'
func withoutGuards(items []plan.Item, columns plan.ColumnSet) (calls []plan.Item, guards [][]plan.Expr) {
	for _, item := range items {
		call := copyOf(aggregateCall(item))
		var conds []plan.Expr
		if call.Filter != nil && !columns.Covers(call.Filter) {
			conds, call.Filter = plan.Conjuncts(call.Filter), nil
		}
		if ignoresNulls(call) && !columns.Covers(call.Args[0]) {
			if c, ok := call.Args[0].(*plan.Case); ok && len(c.When) == 1 && isLiteral(c.Else, nil) && isHarmless(c.When[0]) {
				conds, call.Args = append(slices.Clip(conds), c.When[0]), c.Then
			}
		}
		calls = append(calls, plan.Item{Column: item.Column, Expr: call})
		guards = append(guards, slices.Clip(conds))
	}
	return calls, guards
}

// onlyOverflows reports whether all that can fail in a call is decimal arithmetic whose result type
// has room for every result.
func onlyOverflows(call *plan.AggregateCall) bool {
	return !plan.Any(call, func(e plan.Expr) bool {
		_, isArithmetic := called(e, kernel.OpAdd, kernel.OpSubtract, kernel.OpMultiply)
		if isArithmetic && e.DataType().Precision > 0 && e.DataType().Precision < 38 {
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
	return ignoresNulls(call) && isNullWhen(call.Args[0], columns)
}

// ignoresNulls reports whether a call has one argument, and passes over the rows where it is NULL.
func ignoresNulls(call *plan.AggregateCall) bool {
	return len(call.Args) == 1 && call.Fn.Properties.Has(kernel.SkipsNulls)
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
	above.Rows = lists.Map(expand.Rows, func(row []plan.Expr) []plan.Expr { return atNeeded(row, expand.Columns, keyColumns) })
	lowerKeys := plan.Free(slices.Concat(above.Rows...)...)
	input := o.sizes.Profile(expand.Child)
	// Estimates of many keys' groups run high, and with enough copies one more pass risks little.
	if len(lowerKeys) == 0 || (len(expand.Rows) < 4 && input.Groups(plan.Refs(lowerKeys)) > input.Rows/2) {
		return nil
	}
	lower := &plan.Aggregate{At: agg.At, Child: expand.Child, Keys: plan.Pass(lowerKeys)}
	upper := &plan.Aggregate{At: agg.At, Child: above, Keys: agg.Keys}
	for _, item := range agg.Calls {
		partial, final := splitCall(plan.Item{Column: item.Column, Expr: plan.Substitute(item.Expr, common)})
		state := partial.Column.Fresh()
		aggregateCall(final).Args = []plan.Expr{state}
		lower.Calls = append(lower.Calls, partial)
		upper.Calls = append(upper.Calls, final)
		above.Columns = append(above.Columns, state)
		for i, row := range above.Rows {
			above.Rows[i] = append(row, partial.Column)
		}
	}
	above.Child = lower
	return upper
}
