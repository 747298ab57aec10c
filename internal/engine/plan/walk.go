package plan

import "reflect"

// Tree is a Node or an Expr.
type Tree interface {
	visit(*visitor)
	attributes() any
}

func shallowCopy[T any](pointer T) T {
	value := reflect.ValueOf(pointer).Elem()
	clone := reflect.New(value.Type())
	clone.Elem().Set(value)
	return clone.Interface().(T)
}

// rewritten returns t with its parts mapped, or t itself if none changed.
func rewritten[T Tree](t T, v visitor) T {
	switch any(t).(type) {
	case *Column, *Literal:
		return t
	}
	clone := shallowCopy(t)
	v.rewrite = true
	clone.visit(&v)
	if !v.changed {
		return t
	}
	return clone
}

// Inputs returns the relations directly under a node, or the plan of a Subquery.
func Inputs(t Tree) []Node {
	var inputs []Node
	t.visit(&visitor{onNode: func(n Node) Node { inputs = append(inputs, n); return n }})
	return inputs
}

// Exprs returns the expressions of a node, or the operands of an expression.
func Exprs(t Tree) []Expr {
	var exprs []Expr
	t.visit(&visitor{onExpr: func(e Expr) Expr { exprs = append(exprs, e); return e }})
	return exprs
}

// MapInputs returns t with each of its Inputs mapped, or t itself if f changed none.
func MapInputs[T Tree](t T, f func(Node) Node) T { return rewritten(t, visitor{onNode: f}) }

// MapExprs returns t with each of its Exprs mapped, or t itself if f changed none.
func MapExprs[T Tree](t T, f func(Expr) Expr) T { return rewritten(t, visitor{onExpr: f}) }

// WithInput returns a node that has one input, with that input replaced.
func WithInput(n, input Node) Node { return MapInputs(n, func(Node) Node { return input }) }

// Transform rewrites a plan from the leaves up. It does not enter subqueries.
func Transform(n Node, f func(Node) Node) Node {
	return f(MapInputs(n, func(input Node) Node { return Transform(input, f) }))
}

// TransformExpr rewrites an expression from the leaves up. It does not enter subqueries' plans.
func TransformExpr(e Expr, f func(Expr) Expr) Expr {
	return f(MapExprs(e, func(operand Expr) Expr { return TransformExpr(operand, f) }))
}

// ReplaceCalls rewrites every call of a scalar function in a plan from the leaves up, subqueries' included.
func ReplaceCalls(n Node, f func(*Call) Expr) Node {
	var v visitor
	v.onNode = func(n Node) Node { return rewritten(n, v) }
	v.onExpr = func(e Expr) Expr {
		e = rewritten(e, v)
		if call, ok := e.(*Call); ok {
			return f(call)
		}
		return e
	}
	return v.onNode(n)
}

// Any reports whether f holds for e or any expression in it, outside subqueries' plans.
func Any(e Expr, f func(Expr) bool) bool {
	found := false
	var v visitor
	v.onExpr = func(e Expr) Expr {
		found = found || f(e)
		if !found {
			e.visit(&v)
		}
		return e
	}
	v.onExpr(e)
	return found
}

// Walk calls f for n and every node under it, subqueries' included.
func Walk(n Node, f func(Node)) {
	var v visitor
	v.onExpr = func(e Expr) Expr { e.visit(&v); return e }
	v.onNode = func(n Node) Node { f(n); n.visit(&v); return n }
	v.onNode(n)
}

// ColumnSet is a set of columns.
type ColumnSet map[ColumnID]bool

// SetOf returns the columns as a set.
func SetOf(columns []*Column) ColumnSet {
	set := make(ColumnSet, len(columns))
	for _, col := range columns {
		set[col.ID] = true
	}
	return set
}

// Covers reports whether every column that e reads is in the set.
func (s ColumnSet) Covers(e Expr) bool {
	for _, col := range Free(e) {
		if !s[col.ID] {
			return false
		}
	}
	return true
}

// Free returns the columns that the expressions or plans read and do not define, each once, in
// order of first use. For a subquery's plan these are its outer references.
func Free[T Tree](trees ...T) []*Column {
	var read []*Column
	seen := ColumnSet{}
	defined := ColumnSet{}
	var v visitor
	v.onNode = func(n Node) Node { n.visit(&v); return n }
	v.onColumn = func(col *Column) *Column {
		// An item that passes a column through has read it first, and defines nothing.
		defined[col.ID] = defined[col.ID] || !seen[col.ID]
		return col
	}
	v.onExpr = func(e Expr) Expr {
		if col, ok := e.(*Column); ok && !seen[col.ID] && !defined[col.ID] {
			seen[col.ID] = true
			read = append(read, col)
		}
		e.visit(&v)
		return e
	}
	for _, t := range trees {
		if e, ok := any(t).(Expr); ok {
			v.onExpr(e)
		} else {
			t.visit(&v)
		}
	}
	return read
}

// Substitute replaces each reference to a column in with by its expression, in an expression or a
// whole plan, subqueries included. The columns must not be defined, or passed through, in t.
func Substitute[T Tree](t T, with map[ColumnID]Expr) T {
	var v visitor
	v.onNode = func(n Node) Node { return rewritten(n, v) }
	v.onExpr = func(e Expr) Expr {
		if col, ok := e.(*Column); ok && with[col.ID] != nil {
			return with[col.ID]
		}
		return rewritten(e, v)
	}
	if e, ok := any(t).(Expr); ok {
		return v.onExpr(e).(T)
	}
	return rewritten(t, v)
}

// Refresh returns a copy of a plan in which every column that it defines has a fresh id, and the
// new id of each. Outer references stay.
func Refresh(n Node) (Node, map[ColumnID]ColumnID) {
	ids := map[ColumnID]ColumnID{}
	outer := ColumnSet{}
	renumber := func(col *Column) *Column {
		clone := *col
		clone.ID = ids[col.ID]
		return &clone
	}
	var v visitor
	v.onNode = func(n Node) Node { return rewritten(n, v) }
	v.onColumn = func(col *Column) *Column {
		if outer[col.ID] {
			return col
		}
		if ids[col.ID] == 0 {
			ids[col.ID] = col.Fresh().ID
		}
		return renumber(col)
	}
	v.onExpr = func(e Expr) Expr {
		col, ok := e.(*Column)
		switch {
		case !ok:
			return rewritten(e, v)
		case ids[col.ID] == 0:
			outer[col.ID] = true
			return col
		}
		return renumber(col)
	}
	return v.onNode(n), ids
}
