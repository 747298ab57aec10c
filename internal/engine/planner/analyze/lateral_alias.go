package analyze

import (
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// lateralAlias resolves the name of an earlier value of the list.
func (s *selection) lateralAlias(parts []string) (value, bool) {
	positions := s.aliases[s.nameKey(parts[0])]
	switch {
	case len(positions) == 0:
		for _, g := range s.generators {
			if found := s.withName(g.fields, parts[0]); len(found) > 0 {
				return s.path(found[0].value(), parts[1:]), true
			}
		}
		return value{}, false
	case len(positions) > 1:
		fail("AMBIGUOUS_LATERAL_COLUMN_ALIAS",
			"The lateral column alias %s is ambiguous: the select list defines it %d times.", quote(parts[0]), len(positions))
	case s.inWindow:
		fail("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW",
			"The lateral column alias %s cannot be used in a window expression.", quote(parts[0]))
	case s.inAggregate:
		fail("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC",
			"The lateral column alias %s cannot be used in an aggregate function.", quote(parts[0]))
	}
	col := s.columnOf(positions[0])
	return s.path(value{expr: col, name: parts[0], named: true, sql: fixedSQL("lateralAliasReference(" + parts[0] + ")")}, parts[1:]), true
}

// columnOf returns the column that will hold a value of the list.
func (s *selection) columnOf(at int) *plan.Column {
	if s.columns == nil {
		s.columns = map[int]*plan.Column{}
		s.lateral = map[plan.ColumnID]int{}
	}
	if s.columns[at] == nil {
		v := s.values[at]
		mayBeLeftOut := s.hasGroupingSets && !isAggregate(v.expr)
		col := plan.NewColumn(v.label(), v.dataType(), v.expr.IsNullable() || mayBeLeftOut)
		s.columns[at] = col
		s.lateral[col.ID] = at
	}
	return s.columns[at]
}

// inlined returns an expression with lateral aliases replaced by what they stand for.
func (s *selection) inlined(e plan.Expr) plan.Expr {
	const maxSize = 100_000 // Aliases that each use the last one twice double the size each time.
	size := 0
	var inline func(e plan.Expr) plan.Expr
	inline = func(e plan.Expr) plan.Expr {
		size++
		if size > maxSize {
			refuse("a key of GROUP BY whose aliases expand to more than %d terms", maxSize)
		}
		if col, ok := e.(*plan.Column); ok {
			if at, ok := s.lateral[col.ID]; ok {
				return inline(s.values[at].expr)
			}
		}
		return plan.MapExprs(e, inline)
	}
	if len(s.lateral) == 0 {
		return e
	}
	return inline(e)
}

// computeAliases adds to a plan the columns of the lateral aliases that users read. In exprs, the
// column then takes the place of each one's expression.
func (s *selection) computeAliases(node plan.Node, exprs []plan.Expr, users ...plan.Expr) plan.Node {
	if len(s.lateral) == 0 {
		return node
	}
	var pending []int
	var definitions []plan.Expr
	for _, col := range plan.Free(users...) {
		if at, ok := s.lateral[col.ID]; ok && exprs[at] != plan.Expr(s.columns[at]) {
			pending = append(pending, at)
			definitions = append(definitions, exprs[at])
		}
	}
	if pending == nil {
		return node
	}

	// An alias may use earlier ones, which may include some of those that are pending.
	node = s.computeAliases(node, exprs, definitions...)
	pending = slices.DeleteFunc(pending, func(at int) bool { return exprs[at] == plan.Expr(s.columns[at]) })
	definitions = lists.Map(pending, func(at int) plan.Expr { return exprs[at] })
	node = s.liftWindows(node, definitions)
	items := make([]plan.Item, len(pending))
	for i, at := range pending {
		items[i] = plan.Item{Column: s.columns[at], Expr: definitions[i]}
		exprs[at] = s.columns[at]
	}
	return s.extend(node, items...)
}
