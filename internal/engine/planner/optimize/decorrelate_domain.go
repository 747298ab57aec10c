package optimize

import (
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/lists"
)

// unnestOverDomain is unnest for any subquery. The domain is the distinct values of the outer columns that
// it reads. A cross join with the domain is pushed down to where nothing below is correlated; each
// operator on the way reads the domain's columns instead of the outer ones, and keeps the rows of
// different domain values apart. The method is Neumann and Kemper's, "Unnesting Arbitrary Queries".
//
//	SELECT max(y) FROM u WHERE u.z < t.x
//	=>  SELECT d.x, max(y) FROM u, (SELECT DISTINCT x FROM t) d WHERE u.z < d.x GROUP BY d.x    on t.x <=> d.x
func (o *optimizer) unnestOverDomain(outer, sub plan.Node, grouped *plan.Aggregate) (plan.Node, []plan.Expr) {
	columns := columnsIn(plan.Free(sub), outputSet(outer))
	source := repeatableSource(outer, columns)
	if source == nil || !all(columns, func(col *plan.Column) bool { return col.Type.IsOrderable() }) {
		o.fail(sparkerr.Unsupported(
			"this correlated subquery on %s, whose values cannot be grouped or are not deterministic", plan.List(columns)))
		return sub, nil
	}
	d := domain{optimizer: o, outer: columns, set: plan.SetOf(columns), values: distinct(source, columns), grouped: grouped}
	n, values := d.push(sub)
	return n, o.sameValues(columns, values)
}

// repeatableSource returns a part of n that can be run again and has all of n's values of the
// columns, and perhaps more; or nil.
func repeatableSource(n plan.Node, columns []*plan.Column) plan.Node {
	if !all(columns, func(col *plan.Column) bool { return hasColumn(n.Output(), col) }) {
		return nil
	}
	inputs := plan.Inputs(n)
	switch n := n.(type) {
	case *plan.Join:
		padsLeft, padsRight := n.Type.PadsWithNulls()
		// The joins of earlier subqueries are left out, or each would double the plan.
		if !padsLeft && (n.Type != plan.Inner || !isRepeatable(n)) {
			if source := repeatableSource(n.Left, columns); source != nil {
				return source
			}
		}
		inputs = inputs[1:]
		if padsRight {
			inputs = nil
		}
	case *plan.Project:
		if source := repeatableSource(n.Child, columns); source != nil {
			return source
		}
	case *plan.Filter, *plan.Limit, *plan.Sample, *plan.Observe, *plan.Sort, *plan.Repartition,
		*plan.Window, *plan.Generate, *plan.Aggregate:
		// The input has all the values that these pass.
	default:
		inputs = nil
	}

	switch {
	case isRepeatable(n):
		return n
	case len(inputs) == 1:
		if source := repeatableSource(inputs[0], columns); source != nil {
			return source
		}
	}
	if wider := withoutLimits(n); isRepeatable(wider) {
		return wider
	}
	return nil
}

// withoutLimits returns a plan that has all rows of n: n without the limits and samples above which
// more rows in can only mean more rows out.
func withoutLimits(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Limit, *plan.Sample, *plan.Observe:
		return withoutLimits(plan.Inputs(n)[0])
	case *plan.Join:
		if !dropsUnmatched(n) {
			return n
		}
	case *plan.Project, *plan.Filter, *plan.Union, *plan.Sort, *plan.Repartition, *plan.Generate:
	default:
		return n
	}
	return plan.MapInputs(n, withoutLimits)
}

// domain is the distinct values of the outer columns that a subquery reads.
type domain struct {
	*optimizer
	outer   []*plan.Column
	set     plan.ColumnSet  // the same columns
	values  plan.Node       // copied for each use
	grouped *plan.Aggregate // see unnest
}

// push returns n evaluated for every value of the domain, and the columns that say for which.
func (d *domain) push(n plan.Node) (plan.Node, []*plan.Column) {
	if !reads(n, d.set) {
		values, columns := refreshed(d.values, d.outer)
		if plan.IsOneRow(n) {
			return values, columns
		}
		return join(plan.Inner, n, values), columns
	}
	switch n := n.(type) {
	case *plan.Join:
		return d.pushThroughJoin(n)
	case *plan.Union:
		columns := lists.Map(d.outer, (*plan.Column).Fresh)
		union := copyOf(n)
		union.Columns = slices.Concat(n.Columns, columns)
		union.Inputs = lists.Map(n.Inputs, func(input plan.Node) plan.Node {
			pushed, values := d.push(input)
			return withColumns(pushed, slices.Concat(input.Output(), values))
		})
		return union, columns
	case *plan.Sort, *plan.Repartition:
		return d.push(plan.Inputs(n)[0])
	case *plan.Limit:
		if !n.Tail {
			input, order := orderOf(n.Child)
			child, columns := d.push(input)
			return d.limitPerKey(n, child, plan.Refs(columns), order), columns
		}
	case *plan.Aggregate:
		if len(n.Keys) == 0 && n != d.grouped {
			inner, restore := d.missingGroups(n)
			grouped, keys := d.pushThroughUnary(inner)
			values, columns := refreshed(d.values, d.outer)
			return restore(values, grouped, d.sameValues(columns, keys)), columns
		}
		return d.pushThroughUnary(n)
	case *plan.Project, *plan.Filter, *plan.Window, *plan.Generate, *plan.Expand, *plan.Sample:
		return d.pushThroughUnary(n)
	}
	d.fail(sparkerr.Unsupported("a reference to the outer query under %s", n))
	return n, d.outer
}

// rebound returns a copy of one node that reads the given columns in place of the outer ones.
func (d *domain) rebound(n plan.Node, columns []*plan.Column) plan.Node {
	with := bind(d.outer, columns)
	return plan.MapExprs(n, func(e plan.Expr) plan.Expr { return plan.Substitute(e, with) })
}

func (d *domain) pushThroughUnary(n plan.Node) (plan.Node, []*plan.Column) {
	child, columns := d.push(plan.Inputs(n)[0])
	switch n := plan.WithInput(d.rebound(n, columns), child).(type) { // a copy, since its input differs
	case *plan.Project:
		n.Items = slices.Concat(n.Items, plan.Pass(columns))
		return n, columns
	case *plan.Aggregate:
		n.Keys = slices.Concat(n.Keys, plan.Pass(columns))
		return n, columns
	case *plan.Window:
		n.PartitionBy = slices.Concat(n.PartitionBy, plan.Refs(columns))
		return n, columns
	case *plan.Expand:
		n.Rows = lists.Map(n.Rows, func(row []plan.Expr) []plan.Expr { return slices.Concat(row, plan.Refs(columns)) })
		columns = lists.Map(columns, (*plan.Column).Fresh)
		n.Columns = slices.Concat(n.Columns, columns)
		return n, columns
	default:
		return n, columns
	}
}

func (d *domain) pushThroughJoin(n *plan.Join) (plan.Node, []*plan.Column) {
	j := copyOf(n)
	keepsLeft, keepsRight := n.Type.KeepsUnmatched()
	var left, right []*plan.Column
	if reads(n.Right, d.set) || keepsRight {
		j.Right, right = d.push(n.Right)
	}
	rightGivesDomain := right != nil && n.Type.HasRightColumns()
	if reads(n.Left, d.set) || keepsLeft || !rightGivesDomain {
		j.Left, left = d.push(n.Left)
	}
	columns := left
	if left == nil || n.Type == plan.RightOuter {
		columns = right
	}
	j = d.rebound(j, columns).(*plan.Join)
	if left != nil && right != nil {
		j.Cond = plan.And(append(d.sameValues(left, right), plan.Conjuncts(j.Cond)...)...)
	}
	if n.Type != plan.FullOuter {
		return j, columns
	}

	// A row of a full join has its domain value on whichever side is not padded.
	items := make([]plan.Item, len(left))
	for i, col := range left {
		items[i] = plan.Define(col.Name, &plan.Coalesce{Args: []plan.Expr{col.AsNullable(), right[i].AsNullable()}, Type: col.Type})
	}
	return extend(j, items...), plan.ColumnsOf(items)
}
