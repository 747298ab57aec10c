package analyze

import (
	"slices"
	"strings"

	"vonk/internal/engine/ast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/types"
)

// grouping is an Aggregate node in the making.
type grouping struct {
	input *relation
	keys  []plan.Item
	index exprIndex // of the keys
	calls []plan.Item
	// known finds a call by its digest.
	known map[plan.Digest]*plan.Column

	session *plan.Column // the key that is a session window, if any

	sets [][]int      // of positions in keys; nil without grouping sets
	id   *plan.Column // with sets: a bit for each key that the row's set leaves out
	// copies is, with sets, the column in which the calls find each column of the input.
	copies map[plan.ColumnID]plan.Expr
}

// having binds HAVING together with the select list under it.
func (a *analyzer) having(input ast.Relation, condition ast.Expr) *relation {
	switch r := input.(type) {
	case *ast.Hint:
		return a.hint(a.having(r.Input, condition), r)
	case *ast.Aggregate:
		return a.aggregate(a.relation(r.Input), r, condition)
	}
	return a.filter(a.relation(input), condition)
}

// aggregate binds r over an input that is bound already. having may be nil.
func (a *analyzer) aggregate(input *relation, r *ast.Aggregate, having ast.Expr) *relation {
	s := a.selection(input)
	s.rolledUp = slices.ContainsFunc(r.GroupBy, func(e ast.Expr) bool { _, ok := e.(*ast.GroupingSets); return ok })
	s.bindTimeWindows(r.GroupBy)
	var keys []value
	var sets [][]int
	if r.KeepKeys {
		keys, sets = s.groupingKeys(r.GroupBy, func(e ast.Expr) []value {
			if ordinal, ok := e.(*ast.Ordinal); ok {
				return []value{s.fieldValue(input.fields[position(ordinal, len(input.fields), "GROUP")])}
			}
			return s.keyValues(e)
		})
		s.push(keys...)
		s.add(r.Exprs...)
	} else {
		s.add(r.Exprs...)
		s.fallback = s.groupAlias
		keys, sets = s.groupingKeys(r.GroupBy, s.sqlKey)
	}
	if r.All {
		keys = s.allKeys()
	}
	s.group = a.newGrouping(s.from[0], keys, sets)
	if w := s.timeWindow; w != nil && w.name == "session_window" {
		if at := s.group.keyOf(w.column); at >= 0 {
			s.group.session, s.group.keys[at].Column = w.column, w.column.Fresh()
		}
	}
	if having != nil {
		s.clause, s.prefer, s.fallback = "HAVING", s.havingName, nil
		windows := s.found.windows
		s.having = s.condition(s.operand(having), "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")
		if s.found.windows > windows {
			fail("_LEGACY_ERROR_TEMP_1034", "A window function cannot be used in HAVING.")
		}
	}
	return s.finish()
}

// position returns the index of the column that GROUP BY 2 or ORDER BY 2 means.
func position(ordinal *ast.Ordinal, columns int, clause string) int {
	if ordinal.Position < 1 || ordinal.Position > columns {
		fail(clause+"_BY_POS_OUT_OF_RANGE", "%s BY %d names no column: there are %d.", clause, ordinal.Position, columns)
	}
	return ordinal.Position - 1
}

func (s *selection) keyValues(e ast.Expr) []value {
	before, clause := s.found, s.clause
	s.clause = "GROUP BY"
	values := s.list(e)
	for _, v := range values {
		if plan.Any(v.expr, isAggregate) {
			fail("GROUP_BY_AGGREGATE", "%q holds an aggregate, which cannot be a key of GROUP BY.", v.sql())
		}
		s.forbid(before, v)
	}
	s.clause = clause
	return values
}

func (s *selection) sqlKey(e ast.Expr) []value {
	ordinal, ok := e.(*ast.Ordinal)
	if !ok {
		return s.keyValues(e)
	}
	v := s.asKey(position(ordinal, len(s.values), "GROUP"))
	if plan.Any(v.expr, isAggregate) {
		fail("GROUP_BY_POS_AGGREGATE", "GROUP BY %d names %q, which holds an aggregate.", ordinal.Position, v.sql())
	}
	return []value{v}
}

// asKey returns a value of the select list for use as a key.
func (s *selection) asKey(at int) value {
	v := &s.values[at]
	v.expr = s.inlined(v.expr)
	if plan.Any(v.expr, func(e plan.Expr) bool { _, ok := e.(*plan.GeneratorCall); return ok || isMarker(e, overMarker) }) {
		fail("UNSUPPORTED_EXPR_FOR_OPERATOR", "%q holds a window function or a generator, which cannot be a key of GROUP BY.", v.sql())
	}
	return *v
}

// groupAlias resolves a key of GROUP BY to the value of the select list that has that alias.
func (s *selection) groupAlias(parts []string) (value, bool) {
	positions := s.aliases[s.key(parts[0])]
	if len(positions) == 0 {
		return value{}, false
	}
	return s.path(s.asKey(positions[0]), parts[1:]), true
}

// allKeys returns the keys of GROUP BY ALL.
func (s *selection) allKeys() []value {
	var keys []value
	loose := false
	for at, v := range s.values {
		e := s.inlined(v.expr)
		if !plan.Any(e, isAggregate) {
			keys = append(keys, s.asKey(at))
		} else if len(plan.Free(replaceAggregates(e, func(*plan.AggregateCall) plan.Expr { return plan.True }))) > 0 {
			loose = true
		}
	}
	if len(keys) == 0 && loose {
		fail("UNRESOLVED_ALL_IN_GROUP_BY", "GROUP BY ALL cannot tell the keys from this select list. Name them.")
	}
	return keys
}

// havingName resolves a name in HAVING to a value of the select list, unless it is a key, or is
// inside an aggregate and names a column of the input.
func (s *selection) havingName(parts []string) (value, bool) {
	if m, ok := s.visible(parts, s.from...); ok && (s.inAggregate || s.group.keyOf(m.Column) >= 0) {
		return value{}, false
	}
	at := slices.IndexFunc(s.values, func(v value) bool { return s.same(v.label(), parts[0]) })
	switch {
	case at < 0:
		return value{}, false
	case s.inAggregate:
		v := s.values[at]
		if v.expr = s.inlined(v.expr); plan.Any(v.expr, isAggregate) {
			fail("NESTED_AGGREGATE_FUNCTION", "%s is an aggregate, and an argument of another.", quote(parts[0]))
		}
		return s.path(v, parts[1:]), true
	}
	return s.path(field{Column: s.columnOf(at)}.value(), parts[1:]), true
}

func requireGroupable(v value) {
	if v.dataType().Contains(types.KindVariant) {
		fail("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "%q is %s, by which rows cannot be grouped.", v.sql(), v.dataType().SQL())
	}
}

func (a *analyzer) newGrouping(input *relation, keys []value, sets [][]int) *grouping {
	g := &grouping{input: input, known: map[plan.Digest]*plan.Column{}, sets: sets}
	for _, key := range keys {
		requireGroupable(key)
		if _, added := g.index.add(key.expr); !added {
			continue
		}
		col, passes := key.expr.(*plan.Column)
		if !passes || sets != nil {
			col = plan.NewColumn(key.label(), key.dataType(), key.expr.IsNullable() || sets != nil)
			col.Metadata = key.metadata
		}
		g.keys = append(g.keys, plan.Item{Column: col, Expr: key.expr})
	}
	if sets != nil {
		g.id = plan.NewColumn("spark_grouping_id", types.Long, false)
	}
	return g
}

// keyOf returns the position of the key that equals e, or -1.
func (g *grouping) keyOf(e plan.Expr) int { return g.index.find(e) }

// renamed returns the columns of the input that are keys under another id.
func (g *grouping) renamed() map[plan.ColumnID]plan.ColumnID {
	ids := map[plan.ColumnID]plan.ColumnID{}
	for _, key := range g.keys {
		if col, ok := key.Expr.(*plan.Column); ok {
			ids[col.ID] = key.Column.ID
		}
	}
	return ids
}

// regroup rewrites an expression over the rows of the input to one over the groups, and adds the
// aggregate calls that it needs. Columns from elsewhere than the input stay as they are.
func (a *analyzer) regroup(g *grouping, e plan.Expr) plan.Expr {
	if at := g.keyOf(e); at >= 0 && (!isLiteral(e) || g.sets != nil && e == g.keys[at].Expr) {
		return g.keys[at].Column
	}
	switch e := e.(type) {
	case *plan.AggregateCall:
		return a.aggregateColumn(g, e)
	case *plan.Column:
		if g.input.offers(e.ID) {
			g.failLoose(e)
		}
	case *plan.Subquery:
		keys := map[plan.ColumnID]plan.Expr{}
		for _, col := range plan.Free(e.Plan) {
			if at := g.keyOf(col); at >= 0 {
				keys[col.ID] = g.keys[at].Column
			} else if call := a.outerAggregates[col.ID]; call != nil && g.input.offers(plan.Free(call)[0].ID) {
				keys[col.ID] = a.regroup(g, call)
			} else if g.input.offers(col.ID) {
				fail("SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION", "A subquery reads %s, which is neither a key of GROUP BY nor inside an aggregate.", quote(col.Name))
			}
		}
		values := each(e.Values, func(operand plan.Expr) plan.Expr { return a.regroup(g, operand) })
		return &plan.Subquery{Kind: e.Kind, Plan: plan.Substitute(e.Plan, keys), Values: values}
	case *plan.Call:
		if isMarker(e, "grouping") || isMarker(e, "grouping_id") {
			return a.groupingBits(g, e)
		}
	}
	loosened := false
	out := plan.MapExprs(e, func(operand plan.Expr) plan.Expr {
		grouped := a.regroup(g, operand)
		loosened = loosened || grouped.IsNullable() && !operand.IsNullable()
		return grouped
	})
	if loosened {
		return allowNull(out)
	}
	return out
}

func isLiteral(e plan.Expr) bool { _, ok := e.(*plan.Literal); return ok }

// allowNull returns an expression whose operand has become nullable since it was bound.
func allowNull(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Call:
		fn := *e.Fn
		fn.Nullable = true
		return &plan.Call{Fn: &fn, Args: e.Args}
	case *plan.Cast:
		cast := *e
		cast.Nullable = true
		return &cast
	}
	return e
}

func (g *grouping) failLoose(col *plan.Column) {
	if len(g.keys) == 0 {
		fail("MISSING_GROUP_BY", "The column %s is used beside an aggregate, and there is no GROUP BY. Group by it, or use OVER.", quote(col.Name))
	}
	fail("MISSING_AGGREGATION", "The column %s is neither a key of GROUP BY nor inside an aggregate. Group by it, or use any_value(%s).", quote(col.Name), col.Name)
}

func (a *analyzer) aggregateColumn(g *grouping, call *plan.AggregateCall) *plan.Column {
	digest := plan.DigestOf(call)
	if g.known[digest] == nil {
		if plan.IsVolatile(call) && !plan.Any(call, isPython) {
			fail("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION", "The argument of the aggregate %s is not deterministic. Compute it in a column first.", quote(call.Fn.Name))
		}
		name := call.Fn.Name + "(" + columnNames(call.Args) + ")"
		g.known[digest] = define(&g.calls, name, call)
	}
	return g.known[digest]
}

// over returns the plan that groups the rows of node.
func (g *grouping) over(a *analyzer, node plan.Node) plan.Node {
	if g.sets != nil {
		if g.session != nil {
			refuse("a session window in grouping sets")
		}
		return g.overSets(a, node)
	}
	keys, exprs := slices.Clone(g.keys), plan.ExprsOf(g.keys)
	node = a.pinVolatile(node, exprs, nil)
	if g.session != nil {
		node = a.mergeSessions(node, exprs, g.keyOf(g.session))
	}
	for i, e := range exprs {
		keys[i].Expr = e
	}
	return &plan.Aggregate{At: a.at, Child: node, Keys: keys, Calls: slices.Clip(g.calls)}
}

// distinct keeps one row for each value of the named columns, or of all.
func (a *analyzer) distinct(input *relation, names []string) *relation {
	keys := input.columns()
	if len(names) > 0 {
		keys = nil
		for _, name := range names {
			found := a.named(input, name)
			if len(found) == 0 {
				fail("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES", "There is no column named %s among %s.", quote(name), listFields(input.fields))
			}
			for _, f := range found {
				if !slices.Contains(keys, f.Column) {
					keys = append(keys, f.Column)
				}
			}
		}
	}
	requireComparable(keys)
	if len(keys) == 0 {
		return input.under(&plan.Limit{At: a.at, Child: input.node, Count: 1})
	}
	node := &plan.Aggregate{At: a.at, Child: input.node, Keys: plan.Pass(keys)}
	out := &relation{fields: slices.Clone(input.fields), inputs: []*relation{input}}
	isKey := plan.SetOf(keys)
	for i, f := range out.fields {
		if !isKey[f.ID] {
			out.fields[i].Column = f.Fresh()
			node.Calls = append(node.Calls, plan.Item{Column: out.fields[i].Column, Expr: a.apply("first", f.Column)})
		}
	}
	out.node = a.narrow(node, out.columns())
	return out.renaming(input.columns(), out.columns())
}

// requireComparable fails for columns that DISTINCT and the set operations cannot compare.
func requireComparable(columns []*plan.Column) {
	for _, col := range columns {
		if col.Type.Contains(types.KindMap) {
			fail("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", "The column %s is %s, and DISTINCT and set operations cannot compare maps.", quote(col.Name), col.Type.SQL())
		}
		if col.Type.Contains(types.KindVariant) {
			fail("UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE", "The column %s is %s, and DISTINCT and set operations cannot compare variants.", quote(col.Name), col.Type.SQL())
		}
	}
}

// columnNames lists the columns that the expressions read, to name a column of a plan.
func columnNames(exprs []plan.Expr) string {
	if len(exprs) == 1 && isLiteral(exprs[0]) {
		return exprs[0].String()
	}
	return strings.Join(each(plan.Free(exprs...), func(col *plan.Column) string { return col.Name }), ", ")
}
