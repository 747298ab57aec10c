package eval

import (
	"encoding/binary"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// node is a compiled expression.
type node struct {
	id      int
	slot    int // where a frame keeps the value, or none
	compute func(*frame) (*vector.Vector, error)
	filter  func(*frame) ([]int32, error) // optional: a faster way to the true rows

	// column is the slot of the only column that the value depends on: none for a constant, and several
	// for anything that is not a pure function of one column.
	column int
	memo   *dictionaryMemo
}

// The values of a node's slot and column that are not slots.
const (
	none    = -1
	several = -2
)

type compiler struct {
	*Program
	positions map[plan.ColumnID]int
	columns   map[plan.ColumnID]*node
	byPointer map[plan.Expr]*node
	byKey     map[nodeKey]*node
	nodes     int
}

// Compile prepares expressions for batches with the given columns.
func Compile(exprs []plan.Expr, columns []*plan.Column) *Program {
	c := compiler{
		Program:   &Program{},
		positions: make(map[plan.ColumnID]int, len(columns)),
		columns:   map[plan.ColumnID]*node{},
		byPointer: map[plan.Expr]*node{},
		byKey:     map[nodeKey]*node{},
	}
	for i, col := range columns {
		c.positions[col.ID] = i
	}
	c.roots = c.compileAll(exprs)
	for _, root := range c.roots {
		root.addMemo()
	}
	return c.Program
}

// isPure reports whether a function may be called once for rows with equal arguments.
func isPure(fn *kernel.Scalar) bool { return !fn.Volatile && fn.Python == "" }

func (c *compiler) compileAll(exprs []plan.Expr) []*node {
	nodes := make([]*node, len(exprs))
	for i, e := range exprs {
		nodes[i] = c.compile(e)
	}
	return nodes
}

func (c *compiler) newNode() *node {
	c.nodes++
	return &node{id: c.nodes, slot: none, column: none}
}

// withSlot gives a node a slot, so that a frame computes it once.
func (c *compiler) withSlot(n *node) *node {
	if n.slot == none {
		n.slot = c.slots
		c.slots++
	}
	return n
}

func (c *compiler) compile(e plan.Expr) *node {
	if col, ok := e.(*plan.Column); ok {
		return c.column(col)
	}
	if n := c.byPointer[e]; n != nil {
		return c.withSlot(n)
	}
	if lambda, ok := e.(*plan.Lambda); ok {
		for _, param := range lambda.Params {
			c.columns[param.ID] = c.withSlot(c.newNode())
			c.columns[param.ID].column = several
		}
	}

	operands := c.compileAll(plan.Exprs(e))
	key := keyOf(e, operands)
	if n := c.byKey[key]; n != nil {
		return c.withSlot(n)
	}
	n := c.newNode()
	c.define(n, e, operands)
	n.inheritColumn(operands)
	c.byPointer[e] = n
	c.byKey[key] = n
	return n
}

func (c *compiler) column(col *plan.Column) *node {
	if n := c.columns[col.ID]; n != nil {
		return n
	}
	position, ok := c.positions[col.ID]
	if !ok {
		panic(sparkerr.Internal("the column %s is not in its operator's input", col))
	}
	n := c.withSlot(c.newNode())
	n.column = n.slot
	c.columns[col.ID] = n
	c.inputs = append(c.inputs, input{slot: n.slot, col: position})
	return n
}

// nodeKey is equal for expressions that compute the same from the same nodes.
type nodeKey struct {
	head     plan.Head
	lambda   *plan.Lambda // each has parameters of its own
	operands string
}

func keyOf(e plan.Expr, operands []*node) nodeKey {
	var ids []byte
	for _, operand := range operands {
		ids = binary.AppendUvarint(ids, uint64(operand.id))
	}
	lambda, _ := e.(*plan.Lambda)
	return nodeKey{plan.HeadOf(e), lambda, string(ids)}
}

func (n *node) inheritColumn(operands []*node) {
	for _, operand := range operands {
		if n.column == none {
			n.column = operand.column
		} else if operand.column != none && operand.column != n.column {
			n.column = several
		}
	}
	if n.column == several {
		// These are the largest parts that depend on one column.
		for _, operand := range operands {
			operand.addMemo()
		}
	}
}

func (c *compiler) define(n *node, e plan.Expr, operands []*node) {
	switch e := e.(type) {
	case *plan.Literal:
		value := vector.Const(e.Type, e.Value, 1)
		n.compute = func(f *frame) (*vector.Vector, error) { return value.Repeat(nil, 0, f.n), nil }
	case *plan.Call:
		c.defineCall(n, e, operands)
	case *plan.Cast:
		n.compute = apply(cast.Kernel(e), allArguments(operands), true)
	case *plan.Field:
		n.compute = apply(fieldKernel(e.Ordinal), allArguments(operands), true)
	case *plan.Logical:
		n.compute = func(f *frame) (*vector.Vector, error) { return f.logical(operands, e.Or) }
		n.filter = func(f *frame) ([]int32, error) { return f.trueInAll(operands) }
		if e.Or {
			n.filter = func(f *frame) ([]int32, error) { return f.trueInAny(operands) }
		}
	case *plan.Case:
		when, then := operands[:len(e.When)], operands[len(e.When):]
		n.compute = func(f *frame) (*vector.Vector, error) { return f.caseWhen(e.Type, when, then) }
	case *plan.Coalesce:
		n.compute = func(f *frame) (*vector.Vector, error) { return f.coalesce(e.Type, operands) }
	case *plan.Lambda:
		n.column = several
		n.compute = func(f *frame) (*vector.Vector, error) { return f.eval(operands[0]) }
	default:
		panic(sparkerr.Internal("%s cannot be evaluated here", e))
	}
}

// fieldKernel reads a field of a struct, and gives NULL where the struct is NULL.
func fieldKernel(ordinal int) kernel.Func {
	return func(ctx *kernel.Context, args []*vector.Vector, n int) (*vector.Vector, error) {
		return args[0].Field(ctx.Arena, ordinal).WithNulls(ctx.Arena, vector.NullsOf(ctx.Arena, n, args[0])), nil
	}
}
