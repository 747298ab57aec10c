package analyze

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/syntax/ast"
	"vonk/internal/lists"
)

var setNames = map[ast.SetKind]string{ast.Union: "UNION", ast.Intersect: "INTERSECT", ast.Except: "EXCEPT"}

func (a *analyzer) setOperation(r *ast.SetOp) *relation {
	left, right := a.relation(r.Left), a.relation(r.Right)
	if r.ByName {
		left, right = a.alignByName(left, right, r.AllowMissing)
	}
	if r.Kind == ast.Union {
		out := a.union(left, right)
		if !r.All {
			return a.distinct(out, nil)
		}
		return out
	}
	common := a.commonTypes(setNames[r.Kind], left, right)
	node := &plan.SetOp{At: a.at, Left: a.castColumns(left, common), Right: a.castColumns(right, common), Except: r.Kind == ast.Except, All: r.All}
	requireComparable(node.Output())
	items, narrowed := plan.Pass(node.Output()), false
	for i, col := range node.Right.Output() {
		if kept := items[i].Column; !node.Except && kept.Nullable && !col.Nullable { // no NULL is on both sides
			items[i].Column, narrowed = kept.Fresh(), true
			items[i].Column.Nullable = false
		}
	}
	if narrowed {
		return likeFirst(&plan.Project{At: a.at, Child: node, Items: items}, left)
	}
	return likeFirst(node, left)
}

// likeFirst returns the relation of a node whose columns stand for those of its first input.
func likeFirst(node plan.Node, first *relation) *relation {
	out := newRelation(node, first)
	for i, f := range first.fields {
		out.fields[i].qualifier = f.qualifier
	}
	return out.renaming(first.columns(), out.columns())
}

// union returns the rows of both, by position. A chain of unions is one node.
func (a *analyzer) union(left, right *relation) *relation {
	common := a.commonTypes("UNION", left, right)
	node := &plan.Union{At: a.at}
	sides := []plan.Node{a.castColumns(left, common), a.castColumns(right, common)}
	first, second := sides[0].Output(), sides[1].Output()
	for i, f := range left.fields {
		col := plan.NewColumn(f.Name, loosest(first[i].Type, second[i].Type), first[i].Nullable || second[i].Nullable)
		col.Metadata = f.Metadata
		node.Columns = append(node.Columns, col)
	}
	for _, side := range sides {
		if inner, ok := side.(*plan.Union); ok {
			node.Inputs = append(node.Inputs, inner.Inputs...)
		} else {
			node.Inputs = append(node.Inputs, side)
		}
	}
	return likeFirst(node, left)
}

// loosest returns the one of two equal types that allows NULL wherever either does.
func loosest(x, y *types.Type) *types.Type {
	switch x.Kind {
	case types.KindArray:
		return types.Array(loosest(x.Elem, y.Elem), x.ElemNullable || y.ElemNullable)
	case types.KindMap:
		return types.Map(loosest(x.Key, y.Key), loosest(x.Elem, y.Elem), x.ElemNullable || y.ElemNullable)
	case types.KindStruct:
		fields := slices.Clone(x.Fields)
		for i, other := range y.Fields {
			fields[i].Type = loosest(fields[i].Type, other.Type)
			fields[i].Nullable = fields[i].Nullable || other.Nullable
		}
		return types.Struct(fields...)
	}
	return x
}

func (a *analyzer) commonTypes(operator string, left, right *relation) []*types.Type {
	if len(left.fields) != len(right.fields) {
		fail("NUM_COLUMNS_MISMATCH", "The sides of %s must have the same number of columns, and have %d and %d.", operator, len(left.fields), len(right.fields))
	}
	common := make([]*types.Type, len(left.fields))
	for i, l := range left.fields {
		r := right.fields[i]
		var ok bool
		if common[i], ok = a.env.CommonType(l.Type, r.Type); ok {
			continue
		}
		if !sameShape(l.Type, r.Type) {
			fail("INCOMPATIBLE_COLUMN_TYPE", "Column %d of %s is %s on the left (%s) and %s on the right (%s), which have no common type.",
				i+1, operator, l.Type.SQL(), quote(l.Name), r.Type.SQL(), quote(r.Name))
		}
		common[i] = l.Type.AsNullable()
	}
	return common
}

// sameShape reports whether two types differ only in the names of fields.
func sameShape(x, y *types.Type) bool {
	if !x.IsNested() {
		return x.Equal(y)
	}
	return x.Kind == y.Kind && slices.EqualFunc(x.Children(), y.Children(), sameShape)
}

// alignByName puts the columns of both sides, and the fields inside them, in one order.
func (a *analyzer) alignByName(left, right *relation, allowMissing bool) (*relation, *relation) {
	for _, side := range []*relation{left, right} {
		a.requireUnique(lists.Map(side.fields, func(f field) string { return f.Name }))
	}
	schema := a.mergedType(plan.SchemaOf(left.columns()), plan.SchemaOf(right.columns()), allowMissing)
	if !allowMissing {
		for _, f := range left.fields {
			if len(a.named(right, f.Name)) == 0 {
				fail("_LEGACY_ERROR_TEMP_1201", "There is no column named %s among %s.", quote(f.Name), listFields(right.fields))
			}
		}
		if len(right.fields) != len(left.fields) {
			return left, right
		}
	}
	align := func(side *relation) *relation {
		values := lists.Map(schema.Fields, func(want types.Field) value {
			found := a.named(side, want.Name)
			if len(found) == 0 {
				return literalValue(nullOf(want.Type)).as(want.Name)
			}
			v := found[0].value()
			v.expr = a.reorder(v.expr, want.Type, allowMissing)
			return v
		})
		if slices.Equal(exprsOf(values), plan.Refs(side.columns())) {
			return side
		}
		return a.projectValues(side, values)
	}
	return align(left), align(right)
}

// mergedType returns x with, if addMissing, the fields that only y has at the end of each struct.
func (a *analyzer) mergedType(x, y *types.Type, addMissing bool) *types.Type {
	switch {
	case !addMissing || x.Kind != y.Kind:
	case x.Kind == types.KindArray:
		return types.Array(a.mergedType(x.Elem, y.Elem, true), x.ElemNullable)
	case x.Kind == types.KindStruct:
		fields := slices.Clone(x.Fields)
		for _, other := range y.Fields {
			if at := slices.IndexFunc(x.Fields, func(f types.Field) bool { return a.same(f.Name, other.Name) }); at >= 0 {
				fields[at].Type = a.mergedType(fields[at].Type, other.Type, true)
			} else {
				fields = append(fields, other)
			}
		}
		return types.Struct(fields...)
	}
	return x
}

// reorder gives the structs in e the order of fields that they have in a type.
func (a *analyzer) reorder(e plan.Expr, want *types.Type, allowMissing bool) plan.Expr {
	t := e.DataType()
	if t.Kind != want.Kind || t.Equal(want) || !t.Contains(types.KindStruct) || t.Kind == types.KindMap {
		return e
	}
	if t.Kind == types.KindArray {
		return a.mapElements("transform", e, func(elem plan.Expr) plan.Expr { return a.reorder(elem, want.Elem, allowMissing) })
	}
	rest := a.members(e)
	members := lists.Map(want.Fields, func(f types.Field) member {
		at := slices.IndexFunc(rest, func(m member) bool { return a.same(m.name, f.Name) })
		if at < 0 {
			if !allowMissing {
				a.fieldIndex(t, f.Name)
			}
			return member{f.Name, nullOf(f.Type)}
		}
		found := rest[at].expr
		rest = slices.Delete(rest, at, at+1)
		return member{f.Name, a.reorder(found, f.Type, allowMissing)}
	})
	return a.rebuild(e, append(members, rest...))
}

func (a *analyzer) requireUnique(names []string) {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[a.key(name)] {
			fail("COLUMN_ALREADY_EXISTS", "There is more than one column named %s.", quote(name))
		}
		seen[a.key(name)] = true
	}
}
