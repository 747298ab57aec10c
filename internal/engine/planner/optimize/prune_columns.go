package optimize

import (
	"maps"

	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// pruneColumns removes every column that nothing reads, down to the scans. An operator that holds or
// moves rows gets a Project below it if its input still has more than it needs.
func (o *optimizer) pruneColumns(n plan.Node) plan.Node { return whole(n) }

// whole prunes below a node all of whose columns are needed, by position.
func whole(n plan.Node) plan.Node { return withColumns(prune(n, outputSet(n)), n.Output()) }

func among(columns []*plan.Column, set plan.ColumnSet) []*plan.Column {
	found, _ := split(columns, func(col *plan.Column) bool { return set[col.ID] })
	return found
}

func neededItems(items []plan.Item, needed plan.ColumnSet) []plan.Item {
	found, _ := split(items, func(item plan.Item) bool { return needed[item.Column.ID] })
	return found
}

// also returns the needed columns and those that the expressions read.
func also(needed plan.ColumnSet, exprs ...plan.Expr) plan.ColumnSet {
	set := plan.SetOf(plan.Free(exprs...))
	maps.Copy(set, needed)
	return set
}

// narrow is prune with no column to spare.
func narrow(n plan.Node, needed plan.ColumnSet) plan.Node {
	n = prune(n, needed)
	return withColumns(n, among(n.Output(), needed))
}

// prune returns n with those of its columns that are needed, and perhaps others.
func prune(n plan.Node, needed plan.ColumnSet) plan.Node {
	switch n := n.(type) {
	case *plan.Scan:
		return &plan.Scan{At: n.At, Table: n.Table, Columns: among(n.Columns, needed)}
	case *plan.Values:
		values := copyOf(n)
		values.Columns = among(n.Columns, needed)
		values.Rows = &vector.Batch{Len: n.Rows.Len, Cols: atNeeded(n.Rows.Cols, n.Columns, needed)}
		return values
	case *plan.Project:
		items := neededItems(n.Items, needed)
		return &plan.Project{At: n.At, Items: items, Child: prune(n.Child, also(nil, plan.ExprsOf(items)...))}
	case *plan.Filter, *plan.Sample:
		return withInput(n, prune(plan.Inputs(n)[0], also(needed, plan.Exprs(n)...)))
	case *plan.Limit:
		if is[*plan.Sort](n.Child) {
			return withInput(n, prune(n.Child, needed))
		}
		return withInput(n, narrow(n.Child, needed))
	case *plan.Sort, *plan.Repartition, *plan.Observe, *plan.Generate:
		return withInput(n, narrow(plan.Inputs(n)[0], also(needed, plan.Exprs(n)...)))
	case *plan.Window:
		window := copyOf(n)
		window.Calls = neededItems(n.Calls, needed)
		if len(window.Calls) == 0 {
			return prune(n.Child, needed)
		}
		window.Child = narrow(n.Child, also(needed, plan.Exprs(window)...))
		return window
	case *plan.Aggregate:
		agg := copyOf(n)
		agg.Calls = neededItems(n.Calls, needed)
		if len(agg.Calls)+len(agg.Keys) == 0 {
			if !isObserved(n) {
				return &plan.Values{At: n.At, Rows: &vector.Batch{Len: 1}}
			}
			agg.Calls = n.Calls
		}
		agg.Child = narrow(n.Child, also(nil, plan.Exprs(agg)...))
		return agg
	case *plan.Expand:
		expand := copyOf(n)
		expand.Columns = among(n.Columns, needed)
		expand.Rows = lists.Map(n.Rows, func(row []plan.Expr) []plan.Expr { return atNeeded(row, n.Columns, needed) })
		expand.Child = prune(n.Child, also(nil, plan.Exprs(expand)...))
		return expand
	case *plan.Union:
		return &plan.Union{At: n.At, Columns: among(n.Columns, needed), Inputs: lists.Map(n.Inputs, func(input plan.Node) plan.Node {
			columns := atNeeded(input.Output(), n.Columns, needed)
			return withColumns(prune(input, plan.SetOf(columns)), columns)
		})}
	case *plan.Join:
		if addsOnlyColumns(n) && len(among(n.Output(), needed)) == len(among(n.Left.Output(), needed)) && !isObserved(n.Right) {
			return prune(n.Left, needed)
		}
		read := also(needed, plan.Exprs(n)...)
		return plan.MapInputs(n, func(side plan.Node) plan.Node { return narrow(side, read) })
	}
	return plan.MapInputs(n, whole)
}

// atNeeded returns the values at the positions of the needed columns.
func atNeeded[T any](values []T, columns []*plan.Column, needed plan.ColumnSet) []T {
	var out []T
	for i, col := range columns {
		if needed[col.ID] {
			out = append(out, values[i])
		}
	}
	return out
}

// addsOnlyColumns reports whether a join gives each left row exactly once.
func addsOnlyColumns(n *plan.Join) bool {
	if n.Type != plan.LeftOuter {
		return n.Type == plan.Existence
	}
	left, equated := outputSet(n.Left), plan.ColumnSet{}
	for _, cond := range plan.Conjuncts(n.Cond) {
		if x, y, ok := equatedColumns(cond); ok && left[x.ID] != left[y.ID] {
			equated[x.ID], equated[y.ID] = true, true
		}
	}
	return isUniqueOn(n.Right, equated)
}
