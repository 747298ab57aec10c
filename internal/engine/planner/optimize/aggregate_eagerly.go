package optimize

import (
	"cmp"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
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
// The rows of a lower group all have the same matches, and the group's state counts once for each match,
// so no key has to be unique.
func (o *optimizer) aggregateEagerly(n plan.Node) plan.Node {
	agg, ok := n.(*plan.Aggregate)
	if ok && all(agg.Calls, canSplit) && !isVolatile(agg) && o.isLarge(agg.Child) {
		switch agg := inlineProjects(agg); child := agg.Child.(type) {
		case *plan.Join:
			n = cmp.Or(o.aggregateBelowJoin(agg, child), n)
		case *plan.Expand:
			n = cmp.Or(o.aggregateBelowExpand(agg, child), n)
		}
	}
	return plan.MapInputs(n, o.aggregateEagerly) // the new aggregate may move further down
}

// maxEagerCost is the most that the new plan may cost, as a share of the old one. The margin is wide because
// estimates of groups are rough.
const maxEagerCost = 0.6

// The model of an aggregate's work, in the unit of a join's outputCost.
const (
	keyBytesPerUnit = 16      // hashing and comparing this much of a key costs as much as the rest of a row's work
	cachedKeyBytes  = 1 << 20 // a table with more keys than this outgrows a core's cache
	uncachedPenalty = 2       // and is then this many times slower
)

// Below an Expand, one more pass pays if it is likely to halve the rows. With many copies of each row it risks little
// anyway, and estimates for the many keys of such a query run high.
const (
	maxGroupsPerRow = 0.5
	manyCopies      = 4
)

// inlineProjects returns agg with the Projects below it written into its expressions, where that is cheap.
func inlineProjects(agg *plan.Aggregate) *plan.Aggregate {
	p, ok := agg.Child.(*plan.Project)
	if !ok || !all(computedExprs(p), isCheap) {
		return agg
	}
	with := definitions(p.Items)
	inlined := plan.MapExprs(agg, func(e plan.Expr) plan.Expr { return plan.Substitute(e, with) })
	return inlineProjects(plan.WithInput(inlined, p.Child).(*plan.Aggregate))
}

// groupingCost is the work of aggregating rows into groups.
func groupingCost(rows, groups float64, keys []plan.Expr) float64 {
	width := estimate.Width(plan.Free(keys...))
	cost := rows * (1 + width/keyBytesPerUnit)
	if groups*width > cachedKeyBytes {
		cost *= uncachedPenalty
	}
	return cost + groups
}

// eagerSide is a way to aggregate one side of a join before the join.
type eagerSide struct {
	input, other plan.Node
	isRight      bool
	padded       bool           // the join may put NULLs in place of its rows
	keys         []*plan.Column // all of its columns that are needed above
	calls        []plan.Item    // which read only its columns
	guards       [][]plan.Expr  // for each call, the conditions that remain for after the join
}

// aggregateBelowJoin returns the cheapest plan that aggregates a side first, or nil if none is cheap enough.
func (o *optimizer) aggregateBelowJoin(agg *plan.Aggregate, j *plan.Join) plan.Node {
	if (j.Type != plan.Inner && j.Type != plan.LeftOuter) || isVolatile(j) {
		return nil
	}
	joined := o.sizes.Profile(j).Rows
	groups := o.sizes.Profile(agg).Rows

	var best plan.Node
	bestCost := maxEagerCost * (joined*outputCost + groupingCost(joined, groups, plan.ExprsOf(agg.Keys)))
	for _, side := range []eagerSide{
		{input: j.Left, other: j.Right},
		{input: j.Right, other: j.Left, isRight: true, padded: j.Type == plan.LeftOuter},
	} {
		if !side.takeCalls(agg, j) {
			continue
		}
		if cost := o.eagerCost(agg, j, side); cost < bestCost {
			best = o.aggregateSide(agg, j, side)
			bestCost = cost
		}
	}
	return best
}

// takeCalls fills in the keys, calls and guards, and reports whether all calls can move to the side.
func (s *eagerSide) takeCalls(agg *plan.Aggregate, j *plan.Join) bool {
	columns := outputSet(s.input)
	s.calls, s.guards = withoutGuards(agg.Calls, columns)
	readAbove := slices.Concat(plan.Conjuncts(j.Cond), plan.ExprsOf(agg.Keys), slices.Concat(s.guards...))
	s.keys = columnsIn(plan.Free(readAbove...), columns)

	return len(s.keys) > 0 && all(s.calls, func(item plan.Item) bool {
		call := aggregateCall(item)
		// Below the join, an argument is computed for rows that have no match too.
		if !columns.Covers(call) || canFailInPractice(call) {
			return false
		}
		return !s.padded || skipsNulls(call, columns)
	})
}

// eagerCost is the work of both aggregates and the join's output, less what the join saves on probing.
func (o *optimizer) eagerCost(agg *plan.Aggregate, j *plan.Join, side eagerSide) float64 {
	input := o.sizes.Profile(side.input)
	lowerKeys := plan.Refs(side.keys)
	lowerGroups := input.Groups(lowerKeys)
	groups := o.sizes.Profile(agg).Rows
	joined := max(o.sizes.Profile(j).Rows*lowerGroups/max(input.Rows, 1), groups)

	cost := groupingCost(input.Rows, lowerGroups, lowerKeys) + joined*outputCost + groupingCost(joined, groups, plan.ExprsOf(agg.Keys))
	if isProbeSide := input.Rows > o.sizes.Profile(side.other).Rows; isProbeSide {
		cost -= probeCost * (input.Rows - lowerGroups)
	}
	return cost
}

// aggregateSide returns agg as two aggregates, one below the join and one above it.
func (o *optimizer) aggregateSide(agg *plan.Aggregate, j *plan.Join, side eagerSide) plan.Node {
	lower := &plan.Aggregate{At: agg.At, Child: side.input, Keys: plan.Pass(side.keys)}
	j = copyOf(j)
	if side.isRight {
		j.Right = lower
	} else {
		j.Left = lower
	}
	upper := &plan.Aggregate{At: agg.At, Child: j, Keys: agg.Keys}

	for i, item := range side.calls {
		partial, final := splitCall(item)
		if same := slices.IndexFunc(lower.Calls, func(other plan.Item) bool { return plan.Equal(other.Expr, partial.Expr) }); same >= 0 {
			partial = lower.Calls[same]
		} else {
			lower.Calls = append(lower.Calls, partial)
		}

		state := partial.Column
		conds := side.guards[i]
		if side.padded {
			state = state.AsNullable()
			conds = append(conds, o.call("isnotnull", state))
		}
		aggregateCall(final).Args = []plan.Expr{state}
		aggregateCall(final).Filter = plan.And(conds...)
		upper.Calls = append(upper.Calls, final)
	}
	return upper
}

// withoutGuards takes from each call the conditions that read more than the columns, and returns
// them separately. They can pick among the groups after the join as they did among the rows:
//
//	sum(CASE WHEN day = 'Mon' THEN x END)  =>  sum(x), day = 'Mon'
func withoutGuards(items []plan.Item, columns plan.ColumnSet) (calls []plan.Item, guards [][]plan.Expr) {
	for _, item := range items {
		call := copyOf(aggregateCall(item))
		var conds []plan.Expr
		if call.Filter != nil && !columns.Covers(call.Filter) {
			conds = plan.Conjuncts(call.Filter)
			call.Filter = nil
		}
		if ignoresNulls(call) && !columns.Covers(call.Args[0]) {
			if c, ok := call.Args[0].(*plan.Case); ok && len(c.When) == 1 && isNullLiteral(c.Else) && isHarmless(c.When[0]) {
				conds = append(slices.Clip(conds), c.When[0])
				call.Args = c.Then
			}
		}
		calls = append(calls, plan.Item{Column: item.Column, Expr: call})
		guards = append(guards, slices.Clip(conds))
	}
	return calls, guards
}

// canFailInPractice is plan.MayFail, except for decimal arithmetic whose result type has room for every result.
func canFailInPractice(call *plan.AggregateCall) bool {
	return plan.Any(call, func(e plan.Expr) bool {
		_, isArithmetic := argsOf(e, kernel.OpAdd, kernel.OpSubtract, kernel.OpMultiply)
		precision := e.DataType().Precision
		hasRoom := isArithmetic && precision > 0 && precision < types.MaxPrecision
		return !hasRoom && plan.MayFailItself(e)
	})
}

// skipsNulls reports whether a call ignores a row in which all of the columns are NULL.
func skipsNulls(call *plan.AggregateCall, columns plan.ColumnSet) bool {
	return ignoresNulls(call) && isNullWhen(call.Args[0], columns)
}

// ignoresNulls reports whether a call has one argument, and skips the rows where it is NULL.
func ignoresNulls(call *plan.AggregateCall) bool {
	return len(call.Args) == 1 && call.Fn.Properties.Has(kernel.SkipsNulls)
}

// aggregateBelowExpand computes a rollup or cube from its finest groups rather than from all rows, or returns nil:
//
//	Aggregate sum(x) over Expand  =>  Aggregate merge_sum(s) over Expand over Aggregate [all keys], state_sum(x) AS s
//
// Each group of each grouping set is a union of the finest groups.
func (o *optimizer) aggregateBelowExpand(agg *plan.Aggregate, expand *plan.Expand) plan.Node {
	common := sameInAllCopies(expand)
	if isVolatile(expand) || !all(plan.ExprsOf(agg.Calls), common.columns().Covers) {
		return nil
	}
	keyColumns := readBy(plan.ExprsOf(agg.Keys)...)
	above := &plan.Expand{At: expand.At, Columns: columnsIn(expand.Columns, keyColumns)}
	above.Rows = lists.Map(expand.Rows, func(row []plan.Expr) []plan.Expr { return atNeededColumns(row, expand.Columns, keyColumns) })
	lowerKeys := plan.Free(slices.Concat(above.Rows...)...)
	if len(lowerKeys) == 0 {
		return nil
	}
	input := o.sizes.Profile(expand.Child)
	if len(expand.Rows) < manyCopies && input.Groups(plan.Refs(lowerKeys)) > input.Rows*maxGroupsPerRow {
		return nil
	}

	lower := &plan.Aggregate{At: agg.At, Child: expand.Child, Keys: plan.Pass(lowerKeys)}
	upper := &plan.Aggregate{At: agg.At, Child: above, Keys: agg.Keys}
	above.Child = lower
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
	return upper
}
