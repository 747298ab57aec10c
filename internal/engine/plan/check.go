package plan

import (
	"fmt"
	"slices"

	"vonk/internal/engine/data/types"
)

// Check returns the first rule of a well-formed plan that n breaks, or nil:
//
//   - Every column that an expression reads comes from the node's inputs, a lambda or an outer query, and has the same type there.
//   - A node defines no column that its inputs have, and the sides of a join share none.
//   - Conditions are BOOLEAN. An item, a branch of CASE and an input of a union have the types that they stand for.
//   - Calls of aggregates, window functions and generators are only in the nodes that compute them.
//
// Types may differ in nullability. The plan may read the outer columns without defining them.
// Check is slow, so only builds with the tag "invariants" call it.
func Check(n Node, outer []*Column) error {
	var c checker
	c.node(n, newScope(nil, outer))
	return c.err
}

// CheckRewrite is Check for a plan that replaces another. It must also give the same columns, and read no new outer ones.
func CheckRewrite(before, after Node) error {
	same := func(x, y *Column) bool { return x.ID == y.ID && x.Name == y.Name && x.Type.Equal(y.Type) }
	if was, is := before.Output(), after.Output(); !slices.EqualFunc(was, is, same) {
		return fmt.Errorf("the output changed from [%s] of %s to [%s] of %s", List(was), SchemaOf(was), List(is), SchemaOf(is))
	}
	return Check(after, Free(before))
}

// scope is the columns that an expression may read.
type scope struct {
	columns map[ColumnID]*Column
	outer   *scope
}

func newScope(outer *scope, columns []*Column) *scope {
	s := &scope{columns: make(map[ColumnID]*Column, len(columns)), outer: outer}
	for _, col := range columns {
		s.columns[col.ID] = col
	}
	return s
}

func (s *scope) find(id ColumnID) *Column {
	for ; s != nil; s = s.outer {
		if col := s.columns[id]; col != nil {
			return col
		}
	}
	return nil
}

type checker struct {
	current Node // for messages
	err     error
}

func (c *checker) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("in %s: %s", c.current, fmt.Sprintf(format, args...))
	}
}

func (c *checker) node(n Node, outer *scope) {
	defer func(parent Node) { c.current = parent }(c.current)
	c.current = n

	input := newScope(outer, c.inputs(n, outer))
	if c.err != nil {
		return
	}
	c.expressions(n, input)
	c.shape(n, input)
}

// inputs checks the inputs of a node, and returns the columns of them all.
func (c *checker) inputs(n Node, outer *scope) (columns []*Column) {
	join, isJoin := n.(*Join)
	for _, input := range Inputs(n) {
		if isJoin && join.Lateral {
			outer = newScope(outer, columns)
		}
		c.node(input, outer)
		columns = append(columns, input.Output()...)
	}
	return columns
}

// expressions checks the expressions of a node.
func (c *checker) expressions(n Node, input *scope) {
	switch n := n.(type) {
	case *Aggregate:
		c.scalars(ExprsOf(n.Keys), input)
		checkCalls[*AggregateCall](c, ExprsOf(n.Calls), input)
	case *Observe:
		checkCalls[*AggregateCall](c, ExprsOf(n.Calls), input)
		c.scalars(ExprsOf(n.Metrics), newScope(input.outer, ColumnsOf(n.Calls)))
	case *Window:
		c.scalars(slices.Concat(n.PartitionBy, KeyExprs(n.OrderBy)), input)
		checkCalls[*WindowCall](c, ExprsOf(n.Calls), input)
	case *Generate:
		checkCalls[*GeneratorCall](c, []Expr{n.Call}, input)
	default:
		c.scalars(Exprs(n), input)
	}
}

// checkCalls checks expressions that must each be a T.
func checkCalls[T Expr](c *checker, calls []Expr, input *scope) {
	for _, call := range calls {
		if _, ok := call.(T); !ok {
			c.fail("%s is not a %T", call, *new(T))
		}
		c.scalars(Exprs(call), input)
	}
}

func (c *checker) scalars(exprs []Expr, input *scope) {
	for _, e := range exprs {
		c.scalar(e, input)
	}
}

func (c *checker) scalar(e Expr, input *scope) {
	switch e := e.(type) {
	case *Column:
		if source := input.find(e.ID); source == nil {
			c.fail("nothing below gives the column %s", e)
		} else {
			c.hasType(source.Type, e)
		}
	case *Lambda:
		input = newScope(input, e.Params)
	case *Subquery:
		c.node(e.Plan, input)
		if e.Kind == InSubquery {
			checkRow(c, e.Values, e.Plan.Output())
		}
	case *Logical:
		c.hasType(types.Boolean, e.Args...)
	case *Case:
		c.hasType(types.Boolean, e.When...)
		c.hasType(e.Type, e.Then...)
		c.hasType(e.Type, e.Else)
	case *Coalesce:
		c.hasType(e.Type, e.Args...)
	case *Call:
		if e.Fn.Marker != nil {
			c.fail("%s is a placeholder that analysis should have replaced", e)
		}
	case *AggregateCall, *WindowCall, *GeneratorCall:
		c.fail("%s is outside the node that computes it", e)
	}
	c.scalars(Exprs(e), input)
}

// shape checks that the columns which a node defines, and its conditions, fit its expressions and inputs.
func (c *checker) shape(n Node, input *scope) {
	switch n := n.(type) {
	case *Project:
		c.items(n.Items, input)
	case *Aggregate:
		c.items(slices.Concat(n.Keys, n.Calls), input)
	case *Window:
		c.items(n.Calls, input)
	case *Observe:
		c.items(slices.Concat(n.Calls, n.Metrics), input)
	case *Filter:
		c.hasType(types.Boolean, n.Cond)
	case *Join:
		c.join(n)
	case *Generate:
		c.areNew(input, n.Columns...)
	case *Expand:
		c.areNew(input, n.Columns...)
		for _, row := range n.Rows {
			checkRow(c, row, n.Columns)
		}
	case *Union, *SetOp, *Recursion:
		for _, side := range Inputs(n) {
			checkRow(c, side.Output(), n.Output())
		}
	}
}

func (c *checker) join(n *Join) {
	if n.Cond != nil {
		c.hasType(types.Boolean, n.Cond)
	}
	left := SetOf(n.Left.Output())
	for _, col := range n.Right.Output() {
		if left[col.ID] {
			c.fail("both sides have the column %s", col)
		}
	}
}

func (c *checker) items(items []Item, input *scope) {
	for _, item := range items {
		c.hasType(item.Column.Type, item.Expr)
		if !item.Passes() {
			c.areNew(input, item.Column)
		}
	}
}

func (c *checker) areNew(input *scope, columns ...*Column) {
	for _, col := range columns {
		if input.columns[col.ID] != nil {
			c.fail("the column %s is defined again", col)
		}
	}
}

// checkRow checks that values fit columns by position.
func checkRow[E Expr](c *checker, values []E, columns []*Column) {
	if len(values) != len(columns) {
		c.fail("[%s] has a different length than [%s]", List(values), List(columns))
		return
	}
	for i, col := range columns {
		c.hasType(col.Type, values[i])
	}
}

func (c *checker) hasType(want *types.Type, exprs ...Expr) {
	for _, e := range exprs {
		if !e.DataType().Equal(want) {
			c.fail("%s should be %s, but it is %s", e, want.SQL(), e.DataType().SQL())
		}
	}
}
