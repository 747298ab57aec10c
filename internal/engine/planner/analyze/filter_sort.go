package analyze

import (
	"errors"
	"maps"
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// reachingBinder returns a binder for a clause that may use more than its input's columns: those that a
// projection dropped, or the keys and aggregates of a grouping.
func (a *analyzer) reachingBinder(clause string, input *relation) *binder {
	b := a.binder(clause, input)
	b.seesDropped = true
	if input.group != nil {
		b.groupedRows = input.group.input
	}
	return b
}

// reachedInput returns the input's plan with all that the expressions use, and rewrites them to read its columns.
func (b *binder) reachedInput(exprs []plan.Expr) plan.Node {
	node := b.input()
	shared := b.from[0].group
	if shared == nil {
		return node
	}

	// Other queries may use the same input, so new calls go into a copy of its grouping.
	g := *shared
	g.known = maps.Clone(g.known)
	g.calls = slices.Clip(g.calls)
	g.substitutes = b.substitutes
	for i, e := range exprs {
		replaceAggregates(e, func(call *plan.AggregateCall) plan.Expr { b.requireUngrouped(&g, call); return call })
		exprs[i] = b.regroupClause(&g, e)
	}
	for _, call := range g.calls[len(shared.calls):] {
		node = widen(node, g.placed(call))
	}
	return widenByColumns(node, plan.Free(exprs...))
}

// requireUngrouped fails unless an aggregate call reads only the rows under a grouping.
func (b *binder) requireUngrouped(g *grouping, call *plan.AggregateCall) {
	for _, col := range plan.Free(call) {
		if b.from[0].offers(col.ID) && !g.input.offers(col.ID) {
			fail("MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT",
				"In %s, the aggregate function %s cannot use %s, which is itself a result of the grouping.",
				b.clause, quote(call.Fn.Name), quote(col.Name))
		}
	}
}

// regroupClause is regroup for a clause above the grouping, to which a column that is not a key is
// simply unknown.
func (a *analyzer) regroupClause(g *grouping, e plan.Expr) plan.Expr {
	err := a.attempt(func() { e = a.regroup(g, e) })
	if condition := sparkerr.Condition(err); condition == sparkerr.MissingAggregation || condition == sparkerr.MissingGroupBy {
		failAsUnresolved(err)
	}
	check(err)
	return e
}

// failAsUnresolved ends the analysis with an error about a column, which Spark reports as an unresolved one here.
func failAsUnresolved(err error) {
	if cause, ok := errors.AsType[*sparkerr.Error](err); ok {
		cause.Condition = "UNRESOLVED_COLUMN.WITH_SUGGESTION"
		cause.Message = "A column cannot be resolved. " + cause.Message
	}
	check(err)
}

// relationOf returns the relation of a node over the binder's input, without the columns added for it.
func (b *binder) relationOf(node plan.Node) *relation {
	input := b.from[0]
	if plan.Inputs(node)[0] != input.node {
		node = b.narrow(node, input.columns())
	}
	return input.withNode(node)
}

func (a *analyzer) filter(input *relation, condition ast.Expr) *relation {
	b := a.reachingBinder("a filter", input)
	v := b.expr(condition)
	switch {
	case b.calls.windows > 0:
		fail("_LEGACY_ERROR_TEMP_1034", "Window functions are not allowed inside a WHERE clause. Compute %q in a column first.", v.sql())
	case input.group != nil:
		b.forbid(callCounts{aggregates: b.calls.aggregates, groupings: b.calls.groupings}, v)
	case b.calls.aggregates > 0:
		fail("INVALID_WHERE_CONDITION", "The WHERE condition %q contains an aggregate function. Move it to HAVING.", v.sql())
	default:
		b.forbid(callCounts{}, v)
	}
	exprs := []plan.Expr{b.condition(v, "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")}
	node := b.reachedInput(exprs)
	return b.relationOf(&plan.Filter{At: a.at, Child: node, Cond: exprs[0]})
}

// sortKeys binds an ordering, and also returns each key as a value.
func (b *binder) sortKeys(order []*ast.Order) (keys []plan.SortKey, values []value) {
	for _, o := range order {
		before := b.calls
		v := b.expr(o.Child)
		if b.calls.generators > before.generators {
			b.forbid(before, v)
		}
		requireOrderable(v.dataType(), "a sort key")

		key := plan.SortKey{Expr: v.expr, Descending: o.Descending, NullsFirst: o.NullsFirst}
		keys = append(keys, key)
		keySQL := v.sql
		v.sql = func() string { return keySQL() + key.Direction() }
		values = append(values, v)
	}
	return keys, values
}

func (a *analyzer) sort(r *ast.Sort) *relation {
	input := a.relation(r.Input)
	if with, ok := r.Input.(*ast.WithWindows); ok {
		a.windows = with.Windows
	}
	b := a.reachingBinder("ORDER BY", input)
	b.beforeColumns = b.belowAmbiguity
	var keys []plan.SortKey
	for _, o := range r.Order {
		if columns := b.sortColumns(o.Child, len(r.Order)); columns != nil {
			for _, f := range columns {
				requireOrderable(f.Type, "a sort key")
				keys = append(keys, plan.SortKey{Expr: f.Column, Descending: o.Descending, NullsFirst: o.NullsFirst})
			}
			continue
		}
		bound, values := b.sortKeys([]*ast.Order{o})
		if input.group == nil {
			b.forbid(callCounts{windows: b.calls.windows}, values[0])
		}
		keys = append(keys, bound...)
	}

	exprs := plan.KeyExprs(keys)
	node := b.reachedInput(exprs)
	if b.calls.windows > 0 {
		node = a.liftWindows(node, exprs)
	}
	node = a.pinVolatile(node, exprs, nil)
	for i, e := range exprs {
		keys[i].Expr = e
	}
	return b.relationOf(&plan.Sort{At: a.at, Child: node, Keys: keys, Global: !r.Local})
}

// belowAmbiguity resolves a sort key that matches several output columns. Spark treats it as unknown
// there, and looks among the columns that they were made of.
func (b *binder) belowAmbiguity(parts []string) (value, bool) {
	input := b.from[0]
	ambiguity := b.attempt(func() { b.findVisible(parts, input) })
	if ambiguity == nil {
		return value{}, false
	}

	findUnique := func(r *relation) (m match, ok bool) {
		_ = b.attempt(func() { m, ok = b.findVisible(parts, r) }) // The first ambiguity is the one to report.
		return m, ok
	}
	for r := input.below; r != nil; r = r.below {
		if m, ok := findUnique(r); ok {
			b.need(m.Column)
			return b.valueOf(m), true
		}
	}
	if b.groupedRows != nil {
		if m, ok := findUnique(b.groupedRows); ok {
			return b.valueOf(m), true
		}
	}
	failAsUnresolved(ambiguity)
	return value{}, false
}

// sortColumns returns the columns that a sort key stands for if it is a position or ALL.
func (b *binder) sortColumns(key ast.Expr, keys int) []field {
	input := b.from[0]
	switch key := key.(type) {
	case *ast.Ordinal:
		return input.fields[ordinalIndex(key, len(input.fields), "ORDER"):][:1]
	case *ast.Column:
		if keys == 1 && isWordAll(key) {
			if _, isColumn := b.resolveLocal(key.Parts); !isColumn {
				return input.fields
			}
		}
	}
	return nil
}
