package analyze

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
)

// reference resolves a reference to a column.
func (b *binder) reference(ref *ast.Column) value {
	if b.meansFileMetadata(ref) {
		v, ok := b.fileMetadataOf(ref)
		if !ok {
			unresolved(ref.Parts, b.fields())
		}
		return v
	}
	if ref.HasPlanID {
		return aliasedIfNested(b.dataFrameColumn(ref))
	}
	return b.resolve(ref.Parts)
}

// resolve returns what a name means. The first of these that has the name wins:
//
//  1. A parameter of a lambda, the innermost first.
//  2. Inside an aggregate that is above a grouping, a column of the grouped rows.
//  3. What the clause puts before its columns; see reach.beforeColumns.
//  4. A column of the inputs.
//  5. A hidden column of the inputs, such as a key that a USING join merged.
//  6. In a clause that sees dropped columns, one that a projection left out, the nearest first.
//  7. A column that was hidden or left out below a dropDuplicates.
//  8. Above a grouping, a column of the grouped rows, which must then be part of a key.
//  9. The column _metadata of a file.
//  10. A function that needs no parentheses, such as current_date.
//  11. What the clause puts after its columns; see reach.afterColumns.
//  12. Steps 1 to 8 in each outer query, the nearest first.
//  13. A session variable.
//
// Within a step that looks at columns, as much of the name as possible is a qualifier, so a.b is the column b of the
// table a before it is the field b of the column a. Two matches within one step are an error.
//
// A column of a DataFrame, df.x, is not looked up by name; see dataFrameColumn.
func (b *binder) resolve(parts []string) value {
	if v, ok := b.resolveLocal(parts); ok {
		return v
	}
	if v, ok := b.fileMetadata(parts); ok {
		return v
	}
	if v, ok := b.bareFunction(parts); ok {
		return v
	}
	if v, ok := b.afterColumns.resolve(parts); ok {
		return v
	}
	for outer := b.enclosing; outer != nil; outer = outer.enclosing {
		if v, ok := outer.resolveLocal(parts); ok {
			return asOuterReference(v)
		}
	}
	v, ok := b.variable(parts)
	if !ok {
		unresolved(parts, b.fields())
	}
	return v
}

func (r nameResolver) resolve(parts []string) (value, bool) {
	if r == nil {
		return value{}, false
	}
	return r(parts)
}

// asOuterReference names a column of an outer query as Spark does.
func asOuterReference(v value) value {
	inner := v.sql
	prefix := ""
	for _, part := range v.qualifier {
		prefix += part + "."
	}
	v.sql = func() string { return "outer(" + prefix + inner() + ")" }
	v.qualifier = nil
	v.aliased = true // The subquery defines a column of its own.
	return v
}

// resolveLocal is steps 1 to 8 of resolve, which stay within the query.
func (b *binder) resolveLocal(parts []string) (value, bool) {
	for _, params := range slices.Backward(b.lambdas) {
		if found := b.withName(params, parts[0]); len(found) > 0 {
			v := found[0].value()
			v.sql = fixedSQL("namedlambdavariable()")
			return b.path(v, parts[1:]), true
		}
	}
	if b.inAggregate && b.groupedRows != nil {
		if m, ok := b.findIn(parts, b.groupedRows); ok {
			return b.valueOf(m), true
		}
	}
	if v, ok := b.beforeColumns.resolve(parts); ok {
		return v, true
	}
	if m, ok := b.findVisible(parts, b.from...); ok {
		return b.valueOf(m), true
	}
	if m, ok := b.findBelow(parts); ok {
		b.need(m.Column)
		return b.valueOf(m), true
	}
	if b.groupedRows != nil {
		if m, ok := b.findIn(parts, b.groupedRows); ok {
			return b.valueOf(m), true
		}
	}
	return value{}, false
}

// findBelow is steps 5 to 7 of resolve: the columns that exist under the inputs, and that the inputs do not give.
func (b *binder) findBelow(parts []string) (match, bool) {
	if m, ok := b.findHidden(parts, b.from...); ok {
		return m, true
	}
	if b.seesDropped {
		for r := b.from[0].below; r != nil; r = r.below {
			if m, ok := b.findVisible(parts, r); ok {
				return m, true
			}
		}
	}
	return b.findBelowDeduplication(func(fields []field) (match, bool) { return b.findAmong(parts, fields) })
}

func (b *binder) valueOf(m match) value {
	if b.hasGroupingSets && !b.inAggregate {
		m.Column = m.AsNullable()
	}
	v := m.value()
	v.name = m.name
	v.sql = fixedSQL(m.name)
	return b.path(v, m.nested)
}

// path reads the nested fields at the end of a name.
func (b *binder) path(v value, nested []string) value {
	for _, name := range nested {
		v = b.extract(v, literalValue(&plan.Literal{Type: types.String, Value: name}))
		v.name = name
		v.named = true
	}
	return v
}
