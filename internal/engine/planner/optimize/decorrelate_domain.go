package optimize

import (
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/lists"
)

// overDomain is unnest for any subquery. The domain is the distinct values of the outer columns that
// it reads. A cross join with the domain is pushed down to where nothing below is correlated; each
// operator on the way reads the domain's columns instead of the outer ones, and keeps the rows of
// different domain values apart. The method is Neumann and Kemper's, "Unnesting Arbitrary Queries".
func (o *optimizer) overDomain(outer, sub plan.Node, grouped *plan.Aggregate) (plan.Node, []plan.Expr) {
	available := outputSet(outer)
	columns, _ := split(plan.Free(sub), func(col *plan.Column) bool { return available[col.ID] })
	source := repeatableSource(outer, columns)
	if source == nil || !all(columns, func(col *plan.Column) bool { return col.Type.IsOrderable() }) {
		o.fail(sparkerr.Unsupported("this correlated subquery on %s, which cannot be grouped or is not deterministic", plan.List(columns)))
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
	case *plan.Filter, *plan.Limit, *plan.Sample, *plan.Observe, *plan.Sort, *plan.Repartition, *plan.Window, *plan.Generate, *plan.Aggregate:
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
	if wider := unlimited(n); isRepeatable(wider) {
		return wider
	}
	return nil
}

// unlimited returns a plan that has all rows of n: n without the limits and samples above which
// more rows in can only mean more rows out.
func unlimited(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Limit, *plan.Sample, *plan.Observe:
		return unlimited(plan.Inputs(n)[0])
	case *plan.Join:
		if n.Type != plan.Inner && n.Type != plan.LeftSemi {
			return n
		}
	case *plan.Project, *plan.Filter, *plan.Union, *plan.Sort, *plan.Repartition, *plan.Generate:
	default:
		return n
	}
	return plan.MapInputs(n, unlimited)
}

type domain struct {
	*optimizer
	outer   []*plan.Column
	set     plan.ColumnSet
	values  plan.Node // copied for each use
	grouped *plan.Aggregate
}

// push returns n evaluated for every value of the domain, and the columns that say for which.
func (d *domain) push(n plan.Node) (plan.Node, []*plan.Column) {
	if !reads(n, d.set) {
		values, columns := refreshed(d.values, d.outer)
		if isUnit(n) {
			return values, columns
		}
		return join(plan.Inner, n, values), columns
	}
	switch n := n.(type) {
	case *plan.Join:
		return d.pushThroughJoin(n)
	case *plan.Union:
		union, columns := copyOf(n), lists.Map(d.outer, (*plan.Column).Fresh)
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
			return d.limitEach(n, child, plan.Refs(columns), order), columns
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

// reading returns a copy of one node that reads the given columns in place of the outer ones.
func (d *domain) reading(n plan.Node, columns []*plan.Column) plan.Node {
	with := bind(d.outer, columns)
	return plan.MapExprs(n, func(e plan.Expr) plan.Expr { return plan.Substitute(e, with) })
}

func (d *domain) pushThroughUnary(n plan.Node) (plan.Node, []*plan.Column) {
	child, columns := d.push(plan.Inputs(n)[0])
	switch n := withInput(d.reading(n, columns), child).(type) { // a copy, since its input differs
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
	if reads(n.Left, d.set) || keepsLeft || right == nil || n.Type == plan.LeftSemi {
		j.Left, left = d.push(n.Left)
	}
	columns := left
	if left == nil || n.Type == plan.RightOuter {
		columns = right
	}
	j = d.reading(j, columns).(*plan.Join)
	if left != nil && right != nil {
		j.Cond = plan.And(append(d.sameValues(left, right), plan.Conjuncts(j.Cond)...)...)
	}
	if n.Type != plan.FullOuter {
		return j, columns
	}
	items := make([]plan.Item, len(left))
	for i, col := range left {
		items[i] = plan.Define(col.Name, &plan.Coalesce{Args: []plan.Expr{col.AsNullable(), right[i].AsNullable()}, Type: col.Type})
	}
	return extend(j, items...), plan.ColumnsOf(items)
}
