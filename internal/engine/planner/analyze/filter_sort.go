package analyze

import (
	"errors"
	"maps"
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

// reaching returns a binder for a clause that may use more than its input's columns: those that a
// projection dropped, or the keys and aggregates of a grouping.
func (a *analyzer) reaching(clause string, input *relation) *binder {
	b := a.binder(clause, input)
	b.deep = true
	if input.group != nil {
		b.ungrouped = input.group.input
	}
	return b
}

// reachedInput returns the input's plan with all that the expressions use, and changes them to suit.
func (b *binder) reachedInput(exprs []plan.Expr) plan.Node {
	node, shared := b.input(), b.from[0].group
	if shared == nil {
		return node
	}
	g := *shared
	g.known, g.calls, g.namesakes = maps.Clone(g.known), slices.Clip(g.calls), b.namesakes
	for i, e := range exprs {
		replaceAggregates(e, func(call *plan.AggregateCall) plan.Expr { b.requireUngrouped(&g, call); return call })
		exprs[i] = b.regroupClause(&g, e)
	}
	for _, call := range g.calls[len(shared.calls):] {
		node = widen(node, g.placed(call))
	}
	for _, col := range plan.Free(exprs...) {
		if wider := widen(node, plan.Item{Column: col, Expr: col}); wider != nil {
			node = wider
		}
	}
	return node
}

// requireUngrouped fails unless an aggregate call reads only the rows under a grouping.
func (b *binder) requireUngrouped(g *grouping, call *plan.AggregateCall) {
	for _, col := range plan.Free(call) {
		if b.from[0].offers(col.ID) && !g.input.offers(col.ID) {
			fail("MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT", "In %s, the aggregate %s reads %s, which is itself a result of the grouping.", b.clause, quote(call.Fn.Name), quote(col.Name))
		}
	}
}

// regroupClause is regroup for a clause above the grouping, to which a column that is no key is
// simply unknown.
func (a *analyzer) regroupClause(g *grouping, e plan.Expr) plan.Expr {
	err := a.attempt(func() { e = a.regroup(g, e) })
	if loose, ok := errors.AsType[*sparkerr.Error](err); ok && (loose.Condition == sparkerr.MissingAggregation || loose.Condition == sparkerr.MissingGroupBy) {
		loose.Condition = "UNRESOLVED_COLUMN.WITH_SUGGESTION"
	}
	check(err)
	return e
}

// above returns the relation of a node over the binder's input, without the columns added for it.
func (b *binder) above(node plan.Node) *relation {
	input := b.from[0]
	if plan.Inputs(node)[0] != input.node {
		node = b.narrow(node, input.columns())
	}
	return input.under(node)
}

func (a *analyzer) filter(input *relation, condition ast.Expr) *relation {
	b := a.reaching("a filter", input)
	v := b.expr(condition)
	switch {
	case b.found.windows > 0:
		fail("_LEGACY_ERROR_TEMP_1034", "A window function cannot be used in WHERE. Compute %q in a column first.", v.sql())
	case input.group != nil:
		b.forbid(contents{aggregates: b.found.aggregates, groupings: b.found.groupings}, v)
	case b.found.aggregates > 0:
		fail("INVALID_WHERE_CONDITION", "The condition %q holds an aggregate, which belongs in HAVING.", v.sql())
	default:
		b.forbid(contents{}, v)
	}
	exprs := []plan.Expr{b.condition(v, "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")}
	node := b.reachedInput(exprs)
	return b.above(&plan.Filter{At: a.at, Child: node, Cond: exprs[0]})
}

// sortKeys binds an ordering, and spells each key.
func (b *binder) sortKeys(order []*ast.Order) (keys []plan.SortKey, values []value) {
	for _, o := range order {
		before := b.found
		v := b.expr(o.Child)
		if b.found.generators > before.generators {
			b.forbid(before, v)
		}
		requireOrderable(v.dataType(), "sorting")
		keys = append(keys, plan.SortKey{Expr: v.expr, Descending: o.Descending, NullsFirst: o.NullsFirst})
		direction := " ASC"
		nulls := " NULLS LAST"
		key := v.sql
		if o.Descending {
			direction = " DESC"
		}
		if o.NullsFirst {
			nulls = " NULLS FIRST"
		}
		v.sql = func() string { return key() + direction + nulls }
		values = append(values, v)
	}
	return keys, values
}

func (a *analyzer) sort(r *ast.Sort) *relation {
	input := a.relation(r.Input)
	if with, ok := r.Input.(*ast.WithWindows); ok {
		a.windows = with.Windows
	}
	b := a.reaching("ORDER BY", input)
	b.prefer = b.beneathNamesakes
	var keys []plan.SortKey
	for _, o := range r.Order {
		if columns := b.wholeColumns(o.Child, len(r.Order)); columns != nil {
			for _, f := range columns {
				requireOrderable(f.Type, "sorting")
				keys = append(keys, plan.SortKey{Expr: f.Column, Descending: o.Descending, NullsFirst: o.NullsFirst})
			}
			continue
		}
		bound, values := b.sortKeys([]*ast.Order{o})
		if input.group == nil {
			b.forbid(contents{windows: b.found.windows}, values[0])
		}
		keys = append(keys, bound...)
	}
	exprs := plan.KeyExprs(keys)
	node := b.reachedInput(exprs)
	if b.found.windows > 0 {
		node = a.liftWindows(node, exprs)
	}
	node = a.pinVolatile(node, exprs, nil)
	for i, e := range exprs {
		keys[i].Expr = e
	}
	return b.above(&plan.Sort{At: a.at, Child: node, Keys: keys, Global: !r.Local})
}

// beneathNamesakes resolves a sort key that several outputs are named like. Spark takes it for unknown
// there, and looks among the columns that they were made of.
func (b *binder) beneathNamesakes(parts []string) (value, bool) {
	input := b.from[0]
	ambiguity, ok := errors.AsType[*sparkerr.Error](b.attempt(func() { b.visible(parts, input) }))
	if !ok {
		return value{}, false
	}
	var m match
	ok = false
	for r := input.below; r != nil && !ok; r = r.below {
		if b.attempt(func() { m, ok = b.visible(parts, r) }) == nil && ok {
			b.need(m.Column)
		}
	}
	if !ok && b.ungrouped != nil {
		_ = b.attempt(func() { m, ok = b.visible(parts, b.ungrouped) }) // the first ambiguity is the one to report
	}
	if !ok {
		ambiguity.Condition = "UNRESOLVED_COLUMN.WITH_SUGGESTION"
		check(ambiguity)
	}
	return b.valueOf(m), true
}

// wholeColumns returns the columns that a sort key stands for if it is a position or ALL.
func (b *binder) wholeColumns(key ast.Expr, keys int) []field {
	input := b.from[0]
	switch key := key.(type) {
	case *ast.Ordinal:
		return input.fields[position(key, len(input.fields), "ORDER"):][:1]
	case *ast.Column:
		if keys == 1 && isWordAll(key) {
			if _, isColumn := b.local(key.Parts); !isColumn {
				return input.fields
			}
		}
	}
	return nil
}
