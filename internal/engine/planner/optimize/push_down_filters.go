package optimize

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// pushDownFilters moves each conjunct of a filter or of a join's condition as far down as it keeps its meaning:
//
//	t JOIN u ON t.k = u.k WHERE t.a > 1 AND u.b > 2  =>  (t WHERE a > 1) JOIN (u WHERE b > 2) ON t.k = u.k
//
// A conjunct passes a node if the node's result for the rows that it keeps does not depend on the rows that it drops.
// Conjuncts that end up together keep their order, the lower filter's first. One that can fail never passes one that
// had to stop, which may be its guard, except into a side of a join, as in Spark.
func (o *optimizer) pushDownFilters(n plan.Node) plan.Node { return pusher{optimizer: o}.push(n, nil) }

type pusher struct {
	*optimizer
	infer bool // also push what the conditions imply; see inferFilters
}

// pushInInputs pushes down the filters that are already under n.
func (p pusher) pushInInputs(n plan.Node) plan.Node {
	return plan.MapInputs(n, func(input plan.Node) plan.Node { return p.push(input, nil) })
}

// push returns n filtered by conds, none of which is volatile.
func (p pusher) push(n plan.Node, conds []plan.Expr) plan.Node {
	switch n := n.(type) {
	case *plan.Filter:
		own := plan.Conjuncts(n.Cond)
		first := slices.IndexFunc(own, plan.IsVolatile)
		if first < 0 {
			return p.push(n.Child, slices.Concat(own, conds))
		}
		return &plan.Filter{At: n.At, Child: p.push(n.Child, own[:first]), Cond: plan.And(slices.Concat(own[first:], conds)...)}
	case *plan.Join:
		return p.pushIntoJoin(n, conds)
	}
	if len(conds) == 0 || isVolatile(n) {
		return filter(p.pushInInputs(n), unique(conds)...)
	}
	switch n := n.(type) {
	case *plan.Project:
		return p.pushIntoProject(n, conds)
	case *plan.Union:
		union := copyOf(n)
		union.Inputs = lists.Map(n.Inputs, func(input plan.Node) plan.Node {
			return p.push(input, substituteAll(conds, bind(n.Columns, input.Output())))
		})
		return union
	}

	through := filterableBelow(n)
	if through == nil {
		return filter(p.pushInInputs(n), unique(conds)...)
	}
	columns := through.columns()
	moves, stays := splitInOrder(conds, columns.Covers)
	if p.infer {
		moves = append(moves, p.impliedByAll(stays, columns)...)
	}
	return filter(plan.WithInput(n, p.push(plan.Inputs(n)[0], substituteAll(moves, through))), unique(stays)...)
}

// splitInOrder returns the conditions that move and those that stay.
func splitInOrder(conds []plan.Expr, canMove func(plan.Expr) bool) (moves, stays []plan.Expr) {
	stopped := false
	return split(conds, func(cond plan.Expr) bool {
		ok := canMove(cond) && (!stopped || !plan.MayFail(cond))
		stopped = stopped || !ok
		return ok
	})
}

// filterableBelow returns the columns of a node of one input that may be filtered below it, each as an
// expression of the input's. It is nil where all rows matter, as for a Limit, a Sample or an Observe.
func filterableBelow(n plan.Node) bindings {
	same := func(columns []*plan.Column) bindings { return bind(columns, columns) }
	switch n := n.(type) {
	case *plan.Sort, *plan.Repartition, *plan.Generate:
		return same(plan.Inputs(n)[0].Output())
	case *plan.Aggregate:
		if len(n.Keys) > 0 {
			return bind(plan.ColumnsOf(n.Keys), plan.ExprsOf(n.Keys))
		}
	case *plan.Window:
		bare, _ := split(n.PartitionBy, isColumn)
		return same(plan.Free(bare...))
	case *plan.Expand:
		return sameInAllCopies(n)
	}
	return nil
}

// sameInAllCopies returns the columns of an Expand that are the same in all copies of a row.
func sameInAllCopies(n *plan.Expand) bindings {
	with := bindings{}
	for i, col := range n.Columns {
		if all(n.Rows, func(row []plan.Expr) bool { return plan.Equal(row[i], n.Rows[0][i]) }) {
			with[col.ID] = n.Rows[0][i]
		}
	}
	return with
}

// pushIntoProject writes cheap definitions into the conditions. A costly one is not computed twice:
// it moves to a Project of its own under the condition that reads it, so that the other items are
// still computed only for the rows that pass.
func (p pusher) pushIntoProject(n *plan.Project, conds []plan.Expr) plan.Node {
	cheap := bindings{}
	costly := plan.ColumnSet{}
	for id, e := range definitions(n.Items) {
		if isCheap(e) {
			cheap[id] = e
		} else {
			costly[id] = true
		}
	}
	moves, stays := splitInOrder(substituteAll(conds, cheap), func(cond plan.Expr) bool { return !reads(cond, costly) })

	child := p.push(n.Child, moves)
	items := slices.Clone(n.Items)
	for _, cond := range unique(stays) {
		var needed []plan.Item
		read := readBy(cond)
		for i, item := range items {
			if read[item.Column.ID] && !item.Passes() {
				items[i].Expr = item.Column
				if !hasColumn(plan.ColumnsOf(needed), item.Column) {
					needed = append(needed, item)
				}
			}
		}
		child = computeAndFilter(child, needed, cond)
	}
	return &plan.Project{At: n.At, Child: child, Items: items}
}

// computeAndFilter adds the items to n and filters by cond, under any Projects that neither needs.
func computeAndFilter(n plan.Node, items []plan.Item, cond plan.Expr) plan.Node {
	if p, ok := n.(*plan.Project); ok && !isVolatile(p) {
		defined := plan.SetOf(plan.ColumnsOf(computedItems(p.Items)))
		if !reads(plan.And(append(plan.ExprsOf(items), cond)...), defined) {
			passed := plan.Pass(plan.ColumnsOf(items))
			return &plan.Project{At: p.At, Child: computeAndFilter(p.Child, items, cond), Items: slices.Concat(p.Items, passed)}
		}
	}
	if f, ok := n.(*plan.Filter); ok && len(items) == 0 {
		return filter(f.Child, append(plan.Conjuncts(f.Cond), cond)...)
	}
	return filter(extend(n, items...), cond)
}

// pushIntoJoin places the conjuncts of a join's condition, and of the filter above it, that read only one side:
//
//	from ON     into a side whose unmatched rows are dropped, since a row that fails matches nothing
//	from WHERE  into a side that is never padded, since the filter would see that side's own values
func (p pusher) pushIntoJoin(n *plan.Join, conds []plan.Expr) plan.Node {
	if isVolatile(n) {
		return filter(p.pushInInputs(n), conds...)
	}
	if anti, rest := asAntiJoin(n, conds); anti != nil {
		return p.push(anti, rest)
	}

	leftSet, rightSet := outputSet(n.Left), outputSet(n.Right)
	keepsLeft, keepsRight := n.Type.KeepsUnmatched()
	padsLeft, padsRight := n.Type.PadsWithNulls()
	var left, right, on, above []plan.Expr
	own := plan.Conjuncts(n.Cond)
	if n.Type == plan.Inner {
		own = slices.Concat(own, conds)
		conds = nil
	}
	for _, cond := range own {
		switch {
		case !keepsLeft && leftSet.Covers(cond):
			left = append(left, cond)
		case !keepsRight && rightSet.Covers(cond) && !n.NullAware:
			right = append(right, cond)
		default:
			on = append(on, cond)
		}
	}
	for _, cond := range conds {
		switch {
		case !padsLeft && leftSet.Covers(cond):
			left = append(left, cond)
		case !padsRight && rightSet.Covers(cond):
			right = append(right, cond)
		default:
			above = append(above, cond)
		}
	}

	if p.infer && !n.NullAware {
		if !padsLeft {
			left = append(left, p.impliedByAll(above, leftSet)...)
		}
		if !keepsLeft {
			left = slices.Concat(left, p.impliedByAll(on, leftSet), carriedAcross(on, n.Right, right, n.Left))
		}
		if !keepsRight {
			right = slices.Concat(right, p.impliedByAll(on, rightSet), carriedAcross(on, n.Left, left, n.Right))
		}
	}

	j := copyOf(n)
	j.Left = p.push(n.Left, left)
	j.Right = p.push(n.Right, right)
	j.Cond = plan.And(unique(on)...)
	return filter(j, unique(above)...)
}

// asAntiJoin recognizes a left join of which only the unmatched rows are kept, by a test for NULL on
// a right column that no match has. It returns the anti join, padded, and the other conditions.
//
//	t LEFT JOIN u ON t.k = u.k WHERE u.k IS NULL  =>  t ANTI JOIN u ON t.k = u.k
func asAntiJoin(n *plan.Join, conds []plan.Expr) (plan.Node, []plan.Expr) {
	if n.Type != plan.LeftOuter {
		return nil, nil
	}
	right := n.Right.Output()
	tests, rest := split(conds, func(cond plan.Expr) bool {
		args, ok := argsOf(cond, kernel.OpIsNull)
		return ok && slices.ContainsFunc(right, func(col *plan.Column) bool {
			return plan.Equal(col, args[0]) && rejectsNulls(n.Cond, plan.ColumnSet{col.ID: true})
		})
	})
	if len(tests) == 0 {
		return nil, nil
	}
	j := copyOf(n)
	fresh, columns := refreshed(n.Right, right)
	j.Type = plan.LeftAnti
	j.Right = fresh
	j.Cond = plan.Substitute(n.Cond, bind(right, columns))
	return extend(j, padding(right)...), rest
}
