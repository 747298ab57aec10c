package analyze

import (
	"slices"

	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// selection is a select list on its way to a plan. From the bottom up, the plan is the input, the
// grouping, HAVING, the generators, the windows and a projection.
type selection struct {
	*binder
	// kept is the first of the input's fields, which come before the values as they are. A chain of
	// withColumn calls passes each column through each link, so that must cost next to nothing.
	kept   []field
	values []value
	group  *grouping // nil if the list does not aggregate
	having plan.Expr

	aliases map[string][]int // the positions of the values that have each alias
	// lateral holds the values that a later one, or HAVING, uses by their alias. Each is computed
	// once, into its column, before its first use.
	lateral map[plan.ColumnID]int
	columns map[int]*plan.Column

	generators []generator
}

// generator is a value of a select list that makes rows.
type generator struct {
	at     int
	fields []field
}

func (a *analyzer) selection(input *relation) *selection {
	s := &selection{binder: a.binder("a select list", input)}
	s.fallback = s.lateralAlias
	return s
}

// project binds a select list.
func (a *analyzer) project(input *relation, exprs ...ast.Expr) *relation {
	s := a.selection(input)
	s.add(exprs...)
	return s.finish()
}

// projectValues is project for values that are bound already, and hold only scalar calls.
func (a *analyzer) projectValues(input *relation, values []value) *relation {
	s := a.selection(input)
	s.values = values
	return s.finish()
}

func (s *selection) add(exprs ...ast.Expr) {
	for _, e := range exprs {
		s.push(s.list(e)...)
	}
}

func (s *selection) push(values ...value) {
	for _, v := range values {
		if call, ok := v.expr.(*plan.GeneratorCall); ok {
			s.generators = append(s.generators, generator{len(s.values), unqualified(generatedColumns(call, v.names))})
		} else if v.aliased {
			if s.aliases == nil {
				s.aliases = map[string][]int{}
			}
			s.aliases[s.key(v.name)] = append(s.aliases[s.key(v.name)], len(s.values))
		}
		s.values = append(s.values, v)
	}
}

// lateralAlias resolves the name of an earlier value of the list.
func (s *selection) lateralAlias(parts []string) (value, bool) {
	positions := s.aliases[s.key(parts[0])]
	switch {
	case len(positions) == 0:
		for _, g := range s.generators {
			if found := s.among(g.fields, parts[0]); len(found) > 0 {
				return s.path(found[0].value(), parts[1:]), true
			}
		}
		return value{}, false
	case len(positions) > 1:
		fail("AMBIGUOUS_LATERAL_COLUMN_ALIAS", "The select list defines %s %d times.", quote(parts[0]), len(positions))
	case s.inWindow:
		fail("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW", "The alias %s of the same select list cannot be used in a window.", quote(parts[0]))
	case s.inAggregate:
		fail("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC", "The alias %s of the same select list cannot be used in an aggregate.", quote(parts[0]))
	}
	col := s.columnOf(positions[0])
	return s.path(value{expr: col, name: parts[0], named: true, sql: spelled("lateralAliasReference(" + parts[0] + ")")}, parts[1:]), true
}

// columnOf returns the column that will hold a value of the list.
func (s *selection) columnOf(at int) *plan.Column {
	if s.columns == nil {
		s.columns, s.lateral = map[int]*plan.Column{}, map[plan.ColumnID]int{}
	}
	if s.columns[at] == nil {
		v := s.values[at]
		col := plan.NewColumn(v.label(), v.dataType(), v.expr.IsNullable() || (s.rolledUp && !isAggregate(v.expr)))
		s.columns[at], s.lateral[col.ID] = col, at
	}
	return s.columns[at]
}

// inlined returns an expression with lateral aliases replaced by what they stand for.
func (s *selection) inlined(e plan.Expr) plan.Expr {
	const maxSize = 100_000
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

func (s *selection) finish() *relation {
	input, node := s.from[0], s.input()
	exprs := exprsOf(s.values)
	if s.group == nil && s.found.aggregates+s.found.groupings > 0 {
		s.group = s.newGrouping(input, nil, nil)
	}
	out := &relation{inputs: s.from}
	if s.group == nil {
		out.below, out.hidden = input, input.hidden
	} else {
		if len(s.kept) > 0 {
			s.group.failLoose(s.kept[0].Column)
		}
		out.group, out.renamed = s.group, s.group.renamed()
		for i, e := range exprs {
			exprs[i] = s.regroup(s.group, e)
		}
		if s.having != nil {
			s.having = s.regroupClause(s.group, s.having)
		}
		node = s.group.over(s.analyzer, node)
	}
	if s.having != nil {
		node = &plan.Filter{At: s.at, Child: s.computeAliases(node, exprs, s.having), Cond: s.having}
	}
	for _, g := range s.generators {
		node = s.liftWindows(s.computeAliases(node, exprs, exprs[g.at]), exprs[g.at:g.at+1])
		node = &plan.Generate{At: s.at, Child: node, Call: exprs[g.at], Columns: columnsOf(g.fields)}
	}
	node = s.computeAliases(node, exprs, exprs...)
	if s.found.windows > 0 {
		node = s.liftWindows(node, exprs)
	}

	items := make([]plan.Item, len(s.kept), len(s.kept)+len(exprs))
	for i, f := range s.kept {
		items[i] = plan.Item{Column: f.Column, Expr: f.Column}
	}
	out.fields = input.prefix(len(s.kept), len(exprs))
	passed := make(plan.ColumnSet, len(exprs))
	for i, v := range s.values {
		if len(s.generators) > 0 && s.generators[0].at == i {
			for _, generated := range s.generators[0].fields {
				f := output(generated.value(), generated.Column, passed)
				items = append(items, plan.Item{Column: f.Column, Expr: generated.Column})
				out.fields = append(out.fields, f)
			}
			s.generators = s.generators[1:]
			continue
		}
		f := output(v, exprs[i], passed)
		items = append(items, plan.Item{Column: f.Column, Expr: exprs[i]})
		out.fields = append(out.fields, f)
	}
	out.node = &plan.Project{At: s.at, Child: node, Items: items}
	return out
}

// output returns the field for a value of a select list that e computes. A column that is selected
// as it is keeps its id the first time.
func output(v value, e plan.Expr, passed plan.ColumnSet) field {
	f := field{qualifier: v.qualifier}
	name := v.label()
	if col, ok := e.(*plan.Column); ok && !v.aliased && v.named && isColumn(v.expr) {
		if !passed[col.ID] {
			passed[col.ID], f.Column = true, col
			if name != col.Name {
				f.Column = &plan.Column{ID: col.ID, Name: name, Type: col.Type, Nullable: col.Nullable, Metadata: col.Metadata}
			}
			return f
		}
		f.copyOf = col.ID
	}
	f.Column = plan.NewColumn(name, e.DataType(), e.IsNullable())
	f.Metadata = v.metadata
	return f
}

func isColumn(e plan.Expr) bool    { _, ok := e.(*plan.Column); return ok }
func isAggregate(e plan.Expr) bool { _, ok := e.(*plan.AggregateCall); return ok }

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
