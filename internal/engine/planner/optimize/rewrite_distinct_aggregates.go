package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// rewriteDistinctAggregates computes DISTINCT calls in two aggregates, of which the lower one also
// groups by their arguments:
//
//	Aggregate [k], [count(DISTINCT a), sum(b)]
//	=>  Aggregate [k], [count(a), merge_sum(s)]  over  Aggregate [k, a], [state_sum(b) AS s]
//
// The upper aggregate then sees each value of a once for each k. With several different lists of arguments, an Expand
// first gives each row once for each list.
func (o *optimizer) rewriteDistinctAggregates(n plan.Node) plan.Node {
	return plan.Transform(n, func(n plan.Node) plan.Node {
		agg, ok := n.(*plan.Aggregate)
		if !ok || !slices.ContainsFunc(agg.Calls, isDistinctCall) {
			return n
		}
		distinctLists, plain := splitDistinctCalls(agg.Calls)
		switch {
		case len(distinctLists) == 0:
			return &plan.Aggregate{At: agg.At, Child: agg.Child, Keys: agg.Keys, Calls: plain}
		case len(distinctLists) == 1 && all(plain, canSplit):
			return withColumns(groupTwice(agg, distinctLists[0], plain), agg.Output())
		}
		return withColumns(o.expandAndGroup(agg, distinctLists, plain), agg.Output())
	})
}

// distinctList is the calls that are distinct over the same values.
type distinctList struct {
	keys  itemList    // the values, and the FILTER
	calls []plan.Item // which read the keys' columns
}

// splitDistinctCalls sorts calls by the values over which they are distinct. It returns copies, none of them DISTINCT.
func splitDistinctCalls(calls []plan.Item) (distinctLists []*distinctList, plain []plan.Item) {
	for _, item := range calls {
		call := copyOf(aggregateCall(item))
		item.Expr = call
		isDistinct := call.Distinct && !call.Fn.Properties.Has(kernel.IgnoresDuplicates)
		call.Distinct = false
		if !isDistinct {
			plain = append(plain, item)
			continue
		}

		values := distinctValues(call)
		i := slices.IndexFunc(distinctLists, func(list *distinctList) bool {
			return slices.EqualFunc(plan.ExprsOf(list.keys), values, plan.Equal)
		})
		if i < 0 {
			i = len(distinctLists)
			distinctLists = append(distinctLists, &distinctList{keys: lists.Map(values, freshKey)})
		}

		list := distinctLists[i]
		call.Args = lists.Map(call.Args, func(arg plan.Expr) plan.Expr {
			if isConstant(arg) {
				return arg
			}
			return list.keys.column(nullUnless(call.Filter, arg))
		})
		if call.Filter != nil {
			call.Filter = list.keys[0].Column
		}
		list.calls = append(list.calls, item)
	}
	return distinctLists, plain
}

// distinctValues returns what the lower aggregate must group by for a call: any FILTER, and then the arguments.
func distinctValues(call *plan.AggregateCall) []plan.Expr {
	var values []plan.Expr
	if call.Filter != nil {
		values = append(values, call.Filter)
	}
	for _, arg := range call.Args {
		if !isConstant(arg) {
			values = append(values, nullUnless(call.Filter, arg))
		}
	}
	if len(values) == 0 {
		return []plan.Expr{plan.True}
	}
	return unique(values)
}

func freshKey(e plan.Expr) plan.Item {
	name := "_value"
	if col, ok := e.(*plan.Column); ok {
		name = col.Name
	}
	return plan.Item{Column: plan.NewColumn(name, e.DataType(), true), Expr: e}
}

func groupTwice(agg *plan.Aggregate, list *distinctList, plain []plan.Item) plan.Node {
	lower := &plan.Aggregate{At: agg.At, Child: agg.Child, Keys: slices.Concat(agg.Keys, list.keys)}
	upper := &plan.Aggregate{At: agg.At, Child: lower, Keys: plan.Pass(plan.ColumnsOf(agg.Keys)), Calls: list.calls}
	for _, item := range plain {
		partial, final := splitCall(item)
		lower.Calls = append(lower.Calls, partial)
		upper.Calls = append(upper.Calls, final)
	}
	return upper
}

// expandAndGroup numbers the lists from 1. The copy of a row for a list has NULL for the values of the others. Copy 0
// feeds the plain calls, whose results the upper aggregate only picks up. For count(DISTINCT a), count(DISTINCT b) and
// max(c), grouped by k, the row (k, a, b, c) becomes
//
//	k  c     NULL  NULL  gid=0    lower: max(c) AS m    upper: first(m) where gid = 0
//	k  NULL  a     NULL  gid=1    lower: a is a key     upper: count(a) where gid = 1
//	k  NULL  NULL  b     gid=2    lower: b is a key     upper: count(b) where gid = 2
func (o *optimizer) expandAndGroup(agg *plan.Aggregate, distinctLists []*distinctList, plain []plan.Item) plan.Node {
	// Keys are computed below the Expand, so that all copies of a row agree even on a volatile one.
	keys := lists.Map(plan.ExprsOf(agg.Keys), freshKey)
	copied := lists.Map(plan.Refs(plan.ColumnsOf(keys)), freshKey)
	carried := lists.Map(plan.Refs(plan.Free(plan.ExprsOf(plain)...)), freshKey)
	number := plan.NewColumn("gid", types.Int, false)
	inCopy := func(i int, cond plan.Expr) plan.Expr {
		return plan.And(append([]plan.Expr{o.call("=", number, intLiteral(i))}, plan.Conjuncts(cond)...)...)
	}

	owned := [][]plan.Item{carried} // for each copy, the values that are not NULL in it
	for _, list := range distinctLists {
		owned = append(owned, list.keys)
	}
	expand := &plan.Expand{At: agg.At, Child: extend(agg.Child, keys...)}
	expand.Columns = append(plan.ColumnsOf(slices.Concat(copied, slices.Concat(owned...))), number)
	for i := range owned {
		row := plan.ExprsOf(copied)
		for owner, items := range owned {
			for _, item := range items {
				if owner != i {
					item.Expr = null(item.Column.Type)
				}
				row = append(row, item.Expr)
			}
		}
		if i > 0 || len(plain) > 0 {
			expand.Rows = append(expand.Rows, append(row, intLiteral(i)))
		}
	}

	grouping := append(plan.ColumnsOf(slices.Concat(copied, slices.Concat(owned[1:]...))), number)
	lower := &plan.Aggregate{At: agg.At, Child: expand, Keys: plan.Pass(grouping)}
	upper := &plan.Aggregate{At: agg.At, Child: lower}
	var results []plan.Item
	for i, key := range agg.Keys {
		upper.Keys = append(upper.Keys, plan.PassOne(copied[i].Column))
		results = append(results, plan.Item{Column: key.Column, Expr: copied[i].Column})
	}
	for i, list := range distinctLists {
		for _, item := range list.calls {
			aggregateCall(item).Filter = inCopy(i+1, aggregateCall(item).Filter)
			upper.Calls = append(upper.Calls, item)
			results = append(results, plan.PassOne(item.Column))
		}
	}

	carriers := bind(plan.Free(plan.ExprsOf(carried)...), plan.ColumnsOf(carried))
	for _, item := range plain {
		call := copyOf(plan.Substitute(item.Expr, carriers).(*plan.AggregateCall))
		call.Filter = inCopy(0, call.Filter)
		inner := plan.Define(item.Column.Name, call)
		pick, ok := o.call("first", inner.Column).(*plan.AggregateCall)
		if !ok {
			return agg
		}
		pick.Filter = inCopy(0, nil)
		picked := plan.Define(item.Column.Name, pick)
		var value plan.Expr = picked.Column
		if none := valueForNoRows(call); len(agg.Keys) == 0 && none.Value != nil {
			value = &plan.Coalesce{Args: []plan.Expr{value, none}, Type: none.Type}
		}
		lower.Calls = append(lower.Calls, inner)
		upper.Calls = append(upper.Calls, picked)
		results = append(results, plan.Item{Column: item.Column, Expr: value})
	}
	return project(upper, results)
}
func isDistinctCall(item plan.Item) bool { return aggregateCall(item).Distinct }
