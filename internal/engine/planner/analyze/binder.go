package analyze

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// value is a bound expression.
type value struct {
	expr plan.Expr
	sql  func() string // how it is spelled inside the name of a column
	// name is what a column of this value is called, if named. Otherwise that is its sql.
	name      string
	named     bool
	aliased   bool     // the name is one that the user gave
	names     []string // of a generator's columns
	metadata  string
	qualifier []string
}

func (v value) label() string {
	if v.named {
		return v.name
	}
	return v.sql()
}

func (v value) dataType() *types.Type { return v.expr.DataType() }

func spelled(text string) func() string { return func() string { return text } }

func exprsOf(values []value) []plan.Expr {
	return lists.Map(values, func(v value) plan.Expr { return v.expr })
}

func sqlOf(values []value) []string {
	return lists.Map(values, func(v value) string { return v.sql() })
}

func (f field) value() value {
	return value{expr: f.Column, sql: spelled(f.Name), name: f.Name, named: true, metadata: f.Metadata, qualifier: f.qualifier}
}

// as gives the value a name.
func (v value) as(name string) value {
	v.name = name
	v.named = true
	v.aliased = true
	v.qualifier = nil
	return v
}

// binder resolves the expressions of one clause.
type binder struct {
	*analyzer
	clause    string // for messages
	from      []*relation
	enclosing *binder

	// deep lets names reach the columns that projections under the input left out.
	deep bool
	// prefer and fallback resolve names before and after the columns of from.
	prefer, fallback func(parts []string) (value, bool)
	// ungrouped is where the arguments of aggregates are found, if not in from.
	ungrouped *relation
	// namesakes is, for a column of ungrouped that was reached as df.x, the input's column that is now called x.
	namesakes map[plan.ColumnID]*plan.Column
	// equated is the references that a join's condition compares with their namesakes; see equatedColumns.
	equated []*ast.Column
	// rolledUp says that outside aggregates any column may be NULL, as a key of a grouping set.
	rolledUp bool

	lambdas     [][]field // the parameters of the lambdas around the current expression
	inAggregate bool
	inWindow    bool
	found       contents
	missing     []*plan.Column // used, and not among the columns of from
	timeWindow  *timeWindow
}

// contents counts the calls that need a plan node of their own.
type contents struct{ aggregates, windows, generators, groupings int }

func (a *analyzer) binder(clause string, from ...*relation) *binder {
	return &binder{analyzer: a, clause: clause, from: from, enclosing: a.outer}
}

// input returns the plan of the clause's one input, with all the columns that the clause has used.
func (b *binder) input() plan.Node { return b.supply(b.from[0].node) }

// supply widens a plan by the columns that the clause has used and the plan left out.
func (b *binder) supply(node plan.Node) plan.Node {
	for _, col := range b.missing {
		if wider := widen(node, plan.Item{Column: col, Expr: col}); wider != nil {
			node = wider
		}
	}
	return node
}

func (b *binder) need(col *plan.Column) {
	if !slices.ContainsFunc(b.missing, hasID(col.ID)) {
		b.missing = append(b.missing, col)
	}
}

// conceal replaces the clause's input by a plan that has one more column, which stays hidden.
func (b *binder) conceal(node plan.Node, col *plan.Column) {
	input := b.from[0]
	b.from = []*relation{input.under(b.narrow(node, input.columns()))}
	b.from[0].hidden = append(slices.Clip(input.hidden), field{Column: col})
	b.need(col)
}

// reference resolves a column's name.
func (b *binder) reference(ref *ast.Column) value {
	if ref.Metadata || (ref.HasPlanID && ref.Parts[0] == metadataName && len(b.among(b.fields(), metadataName)) == 0) {
		if v, ok := b.frameMetadata(ref); ok {
			return v
		}
		unresolved(ref.Parts, b.fields())
	}
	if ref.HasPlanID {
		return aliasedIfNested(b.frameColumn(ref))
	}
	if v, ok := b.local(ref.Parts); ok {
		return v
	}
	if v, ok := b.fileMetadata(ref.Parts); ok {
		return v
	}
	if v, ok := b.bareFunction(ref.Parts); ok {
		return v
	}
	if b.fallback != nil {
		if v, ok := b.fallback(ref.Parts); ok {
			return v
		}
	}
	for outer := b.enclosing; outer != nil; outer = outer.enclosing {
		if v, ok := outer.local(ref.Parts); ok {
			inner, prefix := v.sql, ""
			for _, part := range v.qualifier {
				prefix += part + "."
			}
			v.sql = func() string { return "outer(" + prefix + inner() + ")" }
			v.qualifier = nil
			v.aliased = true // the subquery defines a column of its own
			return v
		}
	}
	v, ok := b.variable(ref.Parts)
	if !ok {
		unresolved(ref.Parts, b.fields())
	}
	return v
}

func (b *binder) fields() (all []field) {
	for _, r := range b.from {
		all = append(all, r.fields...)
	}
	return all
}

// local resolves a name without leaving the query.
func (b *binder) local(parts []string) (value, bool) {
	for _, params := range slices.Backward(b.lambdas) {
		if found := b.among(params, parts[0]); len(found) > 0 {
			v := found[0].value()
			v.sql = spelled("namedlambdavariable()")
			return b.path(v, parts[1:]), true
		}
	}
	if b.inAggregate && b.ungrouped != nil {
		if m, ok := b.visible(parts, b.ungrouped); ok {
			return b.valueOf(m), true
		}
		if m, ok := b.concealed(parts, b.ungrouped); ok {
			return b.valueOf(m), true
		}
	}
	if b.prefer != nil {
		if v, ok := b.prefer(parts); ok {
			return v, true
		}
	}
	if m, ok := b.visible(parts, b.from...); ok {
		return b.valueOf(m), true
	}
	m, ok := b.concealed(parts, b.from...)
	if !ok && b.deep {
		for r := b.from[0].below; r != nil && !ok; r = r.below {
			m, ok = b.visible(parts, r)
		}
	}
	if !ok {
		m, ok = b.amongDuplicates(func(fields []field) (match, bool) {
			return b.search(parts, func(name string) []field { return b.among(fields, name) })
		})
	}
	if ok {
		b.need(m.Column)
	} else if b.ungrouped != nil {
		if m, ok = b.visible(parts, b.ungrouped); !ok {
			m, ok = b.concealed(parts, b.ungrouped)
		}
	}
	if !ok {
		return value{}, false
	}
	return b.valueOf(m), true
}

func (b *binder) valueOf(m match) value {
	if b.rolledUp && !b.inAggregate {
		m.Column = m.AsNullable()
	}
	v := m.value()
	v.name, v.sql = m.name, spelled(m.name)
	return b.path(v, m.nested)
}

// path reads the nested fields at the end of a name.
func (b *binder) path(v value, nested []string) value {
	for _, name := range nested {
		v = b.extract(v, literalValue(&plan.Literal{Type: types.String, Value: name}))
		v.name, v.named = name, true
	}
	return v
}

// bareFunctions may be called without parentheses.
var bareFunctions = []string{"current_date", "current_timestamp", "current_time", "current_user", "user", "session_user", "grouping__id"}

func (b *binder) bareFunction(parts []string) (value, bool) {
	at := slices.IndexFunc(bareFunctions, func(name string) bool { return len(parts) == 1 && b.same(name, parts[0]) })
	switch {
	case at < 0:
		return value{}, false
	case bareFunctions[at] == "grouping__id":
		v := b.expr(ast.NewCall("grouping_id"))
		v.name, v.named = parts[0], true
		return v, true
	}
	return b.expr(ast.NewCall(bareFunctions[at])), true
}

// scalar binds an expression in a clause that takes no aggregate, window or generator.
func (b *binder) scalar(e ast.Expr) value {
	before := b.found
	v := b.expr(e)
	b.forbid(before, v)
	return v
}

// forbid fails if v brought any call that needs a node since found was before.
func (b *binder) forbid(before contents, v value) {
	switch {
	case b.found.generators > before.generators:
		fail("UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "A generator belongs in a select list, and %q is in %s.", v.sql(), b.clause)
	case b.found.groupings > before.groupings:
		failUngrouped()
	case b.found != before:
		fail("UNSUPPORTED_EXPR_FOR_OPERATOR", "%q holds an aggregate or a window function, which cannot be used in %s.", v.sql(), b.clause)
	}
}

// condition returns a value that must be a boolean.
func (b *binder) condition(v value, condition string) plan.Expr {
	if v.dataType().Kind != types.KindBoolean {
		fail(condition, "The condition %q of %s is %s, and must be BOOLEAN.", v.sql(), b.clause, v.dataType().SQL())
	}
	return v.expr
}
