package optimize

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// hasAtMostOneRow reports whether n only computes from, and perhaps drops, the row of an aggregate
// without keys or of no table.
func hasAtMostOneRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Project, *plan.Filter, *plan.Sort:
		return hasAtMostOneRow(plan.Inputs(n)[0])
	case *plan.Limit:
		return n.Offset == 0 && n.Count != 0 && hasAtMostOneRow(n.Child)
	case *plan.Aggregate:
		return len(n.Keys) == 0
	}
	return plan.IsOneRow(n)
}

// attachRow adds the columns of a subquery of at most one row to each row of *outer. It returns the
// condition under which there is a row, or nil if there always is; elsewhere the columns mean nothing.
func (o *optimizer) attachRow(outer *plan.Node, n plan.Node) (present plan.Expr) {
	switch n := n.(type) {
	case *plan.Project:
		present = o.attachRow(outer, n.Child)
		*outer = extendWith(*outer, lists.Map(n.Items, func(item plan.Item) plan.Item {
			if !item.Passes() && plan.MayFail(item.Expr) && present != nil {
				return plan.Item{Column: item.Column.AsNullable(), Expr: nullUnless(present, item.Expr)}
			}
			return item
		}))
	case *plan.Filter:
		present = plan.And(append(plan.Conjuncts(o.attachRow(outer, n.Child)), n.Cond)...)
		if plan.IsVolatile(present) {
			flag := plan.Define("present", present)
			*outer = extend(*outer, flag)
			present = flag.Column
		}
	case *plan.Sort, *plan.Limit:
		present = o.attachRow(outer, plan.Inputs(n)[0])
	case *plan.Aggregate:
		if !reads(n, outputSet(*outer)) {
			*outer = join(plan.Inner, *outer, n)
			break
		}
		inner, restore := o.missingGroups(n)
		right, conds := o.unnest(*outer, inner, inner)
		*outer = restore(*outer, right, conds)
	}
	return present
}

// restoreGroups left joins the grouped form of an aggregate to the outer rows, and gives the aggregate's own columns.
type restoreGroups func(outer, grouped plan.Node, conds []plan.Expr) plan.Node

// missingGroups deals with the COUNT bug. An aggregate without keys gives a row even for no input, but once it is
// grouped by what correlates it, an outer row without input has no group. Such a row must get what each call gives
// for no rows:
//
//	SELECT (SELECT count(*) FROM u WHERE u.k = t.k) FROM t
//	=>  SELECT if(matched, n, 0) FROM t LEFT JOIN (SELECT k, count(*) n, true matched FROM u GROUP BY k) USING (k)
//
// It returns n with other ids, for the caller to group, and the function that then makes this join.
func (o *optimizer) missingGroups(n *plan.Aggregate) (*plan.Aggregate, restoreGroups) {
	inner := copyOf(n)
	inner.Calls = lists.Map(n.Calls, func(item plan.Item) plan.Item { return plan.Item{Column: item.Column.Fresh(), Expr: item.Expr} })

	return inner, func(outer, grouped plan.Node, conds []plan.Expr) plan.Node {
		matched := plan.Define("matched", plan.True)
		items := plan.Pass(outer.Output())
		for i, item := range n.Calls {
			var value plan.Expr = inner.Calls[i].Column.AsNullable()
			if none := valueForNoRows(aggregateCall(item)); none.Value != nil {
				value = ifElse(matched.Column.AsNullable(), value, none)
			}
			items = append(items, plan.Item{Column: item.Column, Expr: value})
		}
		return project(join(plan.LeftOuter, outer, extend(grouped, matched), conds...), items)
	}
}

// valueForNoRows returns what an aggregate gives for no rows, by running it. One that cannot run outside a task gives NULL.
func valueForNoRows(call *plan.AggregateCall) *plan.Literal {
	ctx := kernel.Background()
	defer ctx.Close()
	accumulator := call.Fn.New()
	accumulator.Grow(1)
	result, err := accumulator.Result(ctx, 0, 1)
	if err != nil {
		return null(call.Fn.Type)
	}
	return &plan.Literal{Type: call.Fn.Type, Value: result.Value(0)}
}
