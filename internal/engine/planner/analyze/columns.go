package analyze

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

// kept returns the value of a select list that passes a field on.
func (f field) kept() value {
	return value{expr: f.Column, name: f.Name, named: true, metadata: f.Metadata, qualifier: f.qualifier}
}

func (a *analyzer) withColumns(input *relation, columns []*ast.Alias) *relation {
	a.requireUnique(lists.Map(columns, func(col *ast.Alias) string { return col.Names[0] }))
	s := a.selection(input)
	replacements := map[plan.ColumnID]*ast.Alias{}
	var added []*ast.Alias
	for _, col := range columns {
		found := a.named(input, col.Names[0])
		for _, f := range found {
			replacements[f.ID] = col
		}
		if len(found) == 0 {
			added = append(added, col)
		}
	}
	s.kept = input.fields
	for id := range replacements {
		s.kept = input.fields[:min(len(s.kept), indexOf(input.fields, id))]
	}
	for _, f := range input.fields[len(s.kept):] {
		if col := replacements[f.ID]; col != nil {
			s.push(s.expr(col))
		} else {
			s.values = append(s.values, f.kept())
		}
	}
	for _, col := range added {
		s.push(s.expr(col))
	}
	return s.finish()
}

func (a *analyzer) rename(r *ast.Rename) *relation {
	input := a.relation(r.Input)
	values := lists.Map(input.fields, field.kept)
	for pair, from := range r.From {
		for i, v := range values {
			if a.same(v.name, from) {
				values[i] = v.as(r.To[pair])
			}
		}
	}
	return a.projectValues(input, values)
}

func (a *analyzer) drop(r *ast.Drop) *relation {
	input := a.relation(r.Input)
	dropped := plan.ColumnSet{}
	for _, name := range r.Names {
		for _, f := range a.named(input, name) {
			dropped[f.ID] = true
		}
	}
	for _, e := range r.Columns {
		err := a.attempt(func() {
			// Classic Spark goes by the id alone, so after a join with a summary of itself it drops the left key.
			if ref, ok := e.(*ast.Column); ok && ref.HasPlanID && frameOf(ref) != nil {
				if m, ok := a.visible(ref.Parts, frameOf(ref)); ok && len(m.nested) == 0 && indexOf(input.fields, m.ID) >= 0 {
					dropped[m.ID] = true
					return
				}
			}
			if col, ok := a.binder("drop", input).expr(e).expr.(*plan.Column); ok {
				dropped[col.ID] = true
			}
		})
		if condition := sparkerr.Condition(err); condition == sparkerr.AmbiguousReference || condition == sparkerr.AmbiguousColumnReference {
			check(err)
		}
	}
	if len(dropped) == 0 {
		return input
	}
	rest := slices.DeleteFunc(slices.Clone(input.fields), func(f field) bool { return dropped[f.ID] })
	return a.projectValues(input, lists.Map(rest, field.kept))
}

func (a *analyzer) toDF(input *relation, names []string) *relation {
	if len(names) != len(input.fields) {
		fail("ASSIGNMENT_ARITY_MISMATCH", "There are %d names for the %d columns %s.", len(names), len(input.fields), listFields(input.fields))
	}
	values := make([]value, len(names))
	for i, f := range input.fields {
		values[i] = f.kept().as(names[i])
	}
	return a.projectValues(input, values)
}

func (a *analyzer) toSchema(r *ast.ToSchema) *relation {
	input := a.relation(r.Input)
	return a.projectValues(input, lists.Map(r.Schema.Fields, func(want types.Field) value {
		m, ok := a.visible([]string{want.Name}, input)
		if !ok && !want.Nullable {
			unresolved([]string{want.Name}, input.fields)
		}
		v := literalValue(nullOf(want.Type))
		if ok {
			v = m.value()
			v.expr = a.reconcile(v.expr, want.Type, want.Nullable, []string{want.Name})
		}
		if want.Metadata != "" && want.Metadata != "{}" {
			v.metadata = want.Metadata
		}
		return v.as(want.Name)
	}))
}

// reconcile converts a value to a type for DataFrame.to, matching the fields of structs by name.
func (a *analyzer) reconcile(e plan.Expr, want *types.Type, nullable bool, path []string) plan.Expr {
	if e.IsNullable() && !nullable {
		fail("NULLABLE_COLUMN_OR_FIELD", "%s may be NULL, and the schema does not allow that.", quote(path...))
	}
	element := func(t *types.Type, nullable bool) func(plan.Expr) plan.Expr {
		return func(elem plan.Expr) plan.Expr { return a.reconcile(elem, t, nullable, path) }
	}
	switch t := e.DataType(); {
	case !t.IsNested() && t.Equal(want):
		return e
	case t.Kind != want.Kind || !t.IsNested():
		if !function.CanStore(t, want) {
			fail("INVALID_COLUMN_OR_FIELD_DATA_TYPE", "%s is %s, and cannot become %s.", quote(path...), t.SQL(), want.SQL())
		}
		return must(function.Cast(e, want, plan.CastANSI, a.env.Zone()))
	case t.Kind == types.KindArray:
		return a.mapElements("transform", e, element(want.Elem, want.ElemNullable))
	case t.Kind == types.KindMap:
		return a.mapElements("transform_values", a.mapElements("transform_keys", e, element(want.Key, false)), element(want.Elem, want.ElemNullable))
	}
	return a.rebuild(e, lists.Map(want.Fields, func(f types.Field) member {
		t := e.DataType()
		if f.Nullable && !slices.ContainsFunc(t.Fields, func(have types.Field) bool { return a.same(have.Name, f.Name) }) {
			return member{f.Name, nullOf(f.Type)}
		}
		at := a.fieldIndex(t, f.Name)
		return member{f.Name, a.reconcile(&plan.Field{Child: e, Ordinal: at}, f.Type, f.Nullable || !t.Fields[at].Nullable, append(slices.Clip(path), f.Name))}
	}))
}
