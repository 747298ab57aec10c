// Package eval evaluates expressions over batches.
//
// An expression compiles to a graph of nodes in which equal subexpressions are one node. A node is
// evaluated in a frame: the batch, or the part of it that a CASE, AND, OR or COALESCE has left
// undecided. So a kernel only ever sees rows that the query asks for.
package eval

import (
	"context"
	"encoding/binary"
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// Program evaluates a list of expressions. It belongs to one task.
type Program struct {
	roots  []*node
	inputs []input
	slots  int
	impure bool // it cannot be run again on the same rows
}

// input says which column of a batch fills a slot of the outermost frame.
type input struct{ slot, col int }

// node is a compiled expression.
type node struct {
	id      int
	slot    int // where a frame keeps the value, or none
	compute func(*frame) (*vector.Vector, error)
	filter  func(*frame) ([]int32, error) // optional: a faster way to the true rows

	// column is the slot of the only column that the value depends on: none for a constant, and many
	// for anything that is not a pure function of one column.
	column int
	memo   *dictionaryMemo
}

const (
	none = -1
	many = -2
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
		Program: &Program{}, positions: make(map[plan.ColumnID]int, len(columns)),
		columns: map[plan.ColumnID]*node{}, byPointer: map[plan.Expr]*node{}, byKey: map[nodeKey]*node{},
	}
	for i, col := range columns {
		c.positions[col.ID] = i
	}
	c.roots = c.all(exprs)
	for _, root := range c.roots {
		root.remember()
	}
	return c.Program
}

// Eval returns the value of each expression for a batch of one or more rows.
func (p *Program) Eval(ctx *kernel.Context, batch *vector.Batch) ([]*vector.Vector, error) {
	values, err := p.frame(ctx, batch).evalAll(p.roots)
	if err != nil {
		err = p.earliest(p.frame(ctx, batch), err, func(f *frame) error { _, err := f.evalAll(p.roots); return err })
	}
	return values, err
}

// Select returns the ascending rows for which the program's one expression is true.
func (p *Program) Select(ctx *kernel.Context, batch *vector.Batch) ([]int32, error) {
	rows, err := p.frame(ctx, batch).trueRows(p.roots[0])
	if err != nil {
		err = p.earliest(p.frame(ctx, batch), err, func(f *frame) error { _, err := f.trueRows(p.roots[0]); return err })
	}
	return rows, err
}

func (p *Program) frame(ctx *kernel.Context, batch *vector.Batch) *frame {
	f := &frame{ctx: ctx, n: batch.Len, values: make([]*vector.Vector, p.slots)}
	for _, in := range p.inputs {
		f.values[in.slot] = batch.Cols[in.col]
	}
	return f
}

// Fold returns the value of an expression, or nil if it depends on a row or is volatile.
func Fold(e plan.Expr) (*plan.Literal, error) { return FoldIn(context.Background(), e) }

// FoldIn is Fold that gives up when its query is cancelled: a constant can take any time.
func FoldIn(query context.Context, e plan.Expr) (literal *plan.Literal, err error) {
	if literal, ok := e.(*plan.Literal); ok {
		return literal, nil
	}
	if plan.Any(e, needsQuery) || len(plan.Free(e)) > 0 {
		return nil, nil
	}
	defer sparkerr.Recover(&err)
	ctx := &kernel.Context{Context: query}
	defer ctx.Close()
	values, err := Compile([]plan.Expr{e}, nil).Eval(ctx, &vector.Batch{Len: 1})
	if err != nil {
		return nil, err
	}
	return &plan.Literal{Type: e.DataType(), Value: values[0].Value(0)}, nil
}

func needsQuery(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Call:
		return !isPure(e.Fn)
	case *plan.Subquery, *plan.AggregateCall, *plan.WindowCall, *plan.GeneratorCall:
		return true
	}
	return false
}

// isPure reports whether a function may be called once for rows with equal arguments.
func isPure(fn *kernel.Scalar) bool { return !fn.Volatile && fn.Python == "" }

func (c *compiler) all(exprs []plan.Expr) []*node {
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

// keep gives a node a slot, so that a frame computes it once.
func (c *compiler) keep(n *node) *node {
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
		return c.keep(n)
	}
	if lambda, ok := e.(*plan.Lambda); ok {
		for _, param := range lambda.Params {
			c.columns[param.ID] = c.keep(c.newNode())
			c.columns[param.ID].column = many
		}
	}
	operands := c.all(plan.Exprs(e))
	key := keyOf(e, operands)
	if n := c.byKey[key]; n != nil {
		return c.keep(n)
	}
	n := c.newNode()
	c.define(n, e, operands)
	n.inheritColumn(operands)
	c.byPointer[e], c.byKey[key] = n, n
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
	n := c.keep(c.newNode())
	n.column = n.slot
	c.columns[col.ID], c.inputs = n, append(c.inputs, input{n.slot, position})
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
			n.column = many
		}
	}
	if n.column == many {
		// These are the largest parts that depend on one column.
		for _, operand := range operands {
			operand.remember()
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
		n.compute = apply(cast.Kernel(e), each(operands), true)
	case *plan.Field:
		n.compute = apply(func(ctx *kernel.Context, args []*vector.Vector, rows int) (*vector.Vector, error) {
			return args[0].Field(ctx.Arena, e.Ordinal).WithNulls(ctx.Arena, vector.NullsOf(ctx.Arena, rows, args[0])), nil
		}, each(operands), true)
	case *plan.Logical:
		n.compute = func(f *frame) (*vector.Vector, error) { return f.logical(operands, e.Or) }
		n.filter = func(f *frame) ([]int32, error) { return f.trueInAll(operands) }
		if e.Or {
			n.filter = func(f *frame) ([]int32, error) { return f.trueInAny(operands) }
		}
	case *plan.Case:
		when, then := operands[:len(e.When)], operands[len(e.When):]
		n.compute = func(f *frame) (*vector.Vector, error) { return f.choose(e.Type, when, then) }
	case *plan.Coalesce:
		n.compute = func(f *frame) (*vector.Vector, error) { return f.coalesce(e.Type, operands) }
	case *plan.Lambda:
		n.column = many
		n.compute = func(f *frame) (*vector.Vector, error) { return f.eval(operands[0]) }
	default:
		panic(sparkerr.Internal("%s cannot be evaluated here", e))
	}
}

func (c *compiler) defineCall(n *node, call *plan.Call, operands []*node) {
	fn := call.Fn
	if !isPure(fn) {
		n.column, c.impure = many, true
	}
	if fn.HigherOrder != nil {
		n.compute = c.higherOrder(call, operands)
		return
	}
	args := each(operands)
	if isPure(fn) && ((fn.Strict && len(operands) > 1) || fn.Reads != nil || fn.FailureIsNull) {
		args = sparing(call, operands)
	}
	n.compute = apply(fn.New(), args, isPure(fn))
	if fn.Select != nil {
		n.filter = func(f *frame) ([]int32, error) {
			args, err := f.evalAll(operands)
			if err == nil {
				return fn.Select(f.ctx, args, f.n)
			}
			if plan.Any(call, needsQuery) {
				return nil, err
			}
			value, err := n.compute(f) // the row at fault may be one that a NULL decides
			if err != nil {
				return nil, err
			}
			return value.TrueRows(f.ctx.Arena), nil
		}
	}
}

func apply(fn kernel.Func, evaluate arguments, pure bool) func(*frame) (*vector.Vector, error) {
	return func(f *frame) (*vector.Vector, error) {
		args, err := evaluate(f)
		if err != nil {
			return nil, err
		}
		return f.call(fn, args, pure)
	}
}

// call runs a kernel, and a pure one just once if all its arguments are constants.
func (f *frame) call(fn kernel.Func, args []*vector.Vector, pure bool) (*vector.Vector, error) {
	if !pure || slices.ContainsFunc(args, func(arg *vector.Vector) bool { return !arg.IsConst() }) {
		return fn(f.ctx, args, f.n)
	}
	for i, arg := range args {
		args[i] = arg.Repeat(nil, 0, 1)
	}
	value, err := fn(f.ctx, args, 1)
	if err != nil {
		return nil, err
	}
	return value.Repeat(f.ctx.Arena, 0, f.n), nil
}

func (c *compiler) higherOrder(call *plan.Call, operands []*node) func(*frame) (*vector.Vector, error) {
	var plain, bodies []*node
	var paramSlots [][]int
	for i, arg := range call.Args {
		lambda, ok := arg.(*plan.Lambda)
		if !ok {
			plain = append(plain, operands[i])
			continue
		}
		var slots []int
		for _, param := range lambda.Params {
			slots = append(slots, c.columns[param.ID].slot)
		}
		bodies = append(bodies, operands[i])
		paramSlots = append(paramSlots, slots)
	}
	evaluate := sparing(call, plain) // they come before the lambdas
	return func(f *frame) (*vector.Vector, error) {
		args, err := evaluate(f)
		if err != nil {
			return nil, err
		}
		lambdas := make([]kernel.Lambda, len(bodies))
		for i, body := range bodies {
			lambdas[i] = func(_ *kernel.Context, params []*vector.Vector, outer []int32) (*vector.Vector, error) {
				if len(outer) == 0 {
					return vector.New(nil, lambdaAt(call, i).DataType(), 0), nil
				}
				inner := f.sub(outer)
				for p, slot := range paramSlots[i] {
					inner.values[slot] = params[p]
				}
				return inner.eval(body)
			}
		}
		return call.Fn.HigherOrder(f.ctx, args, lambdas, f.n)
	}
}

// lambdaAt returns the i-th of a call's lambdas.
func lambdaAt(call *plan.Call, i int) plan.Expr {
	return slices.DeleteFunc(slices.Clone(call.Args), func(arg plan.Expr) bool {
		_, isLambda := arg.(*plan.Lambda)
		return !isLambda
	})[i]
}
