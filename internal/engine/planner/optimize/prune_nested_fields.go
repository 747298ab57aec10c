package optimize

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	"vonk/internal/lists"
)

// pruneNestedFields narrows the type of a scanned struct to the fields that are read:
//
//	Project [address.city] over Relation [address: struct<street, city>]  =>  ... over Relation [address: struct<city>]
//
// The column must only ever be passed along and taken apart, so that nothing sees its type.
func (o *optimizer) pruneNestedFields(n plan.Node) plan.Node {
	used := fieldUses{}
	plan.Walk(n, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			for _, col := range scan.Columns {
				if col.Type.Kind == types.KindStruct {
					used[col.ID] = &fieldUse{}
				}
			}
		}
	})
	if len(used) == 0 {
		return n
	}

	used.noteAll(plan.Refs(n.Output()))
	plan.Transform(n, func(n plan.Node) plan.Node { used.noteNode(n); return n })
	return plan.Transform(n, used.narrowNode)
}

// fieldUse is what is read of a value: all of it, or some fields by their ordinals. A plan that reads s.a and s.c.y
// of s: struct<a, b, c: struct<x, y>> has for s
//
//	{fields: {0: {entire}, 2: {fields: {1: {entire}}}}}
type fieldUse struct {
	entire bool
	fields map[int]*fieldUse
}

type fieldUses map[plan.ColumnID]*fieldUse

func (u fieldUses) noteNode(n plan.Node) {
	switch n := n.(type) {
	case *plan.Project:
		u.noteAll(plan.ExprsOf(computedItems(n.Items)))
		return
	case *plan.Union, *plan.Write, *plan.MapPartitions, *plan.MapGroups, *plan.Recursion:
		for _, input := range plan.Inputs(n) {
			u.noteAll(plan.Refs(input.Output()))
		}
	}
	u.noteAll(plan.Exprs(n))
}

func (u fieldUses) noteAll(exprs []plan.Expr) {
	for _, e := range exprs {
		if use := u.of(e); use != nil {
			use.entire = true
		} else {
			u.noteAll(plan.Exprs(e))
		}
	}
}

// of returns the use of a scanned struct or of a path of fields in it, and nil for anything else.
func (u fieldUses) of(e plan.Expr) *fieldUse {
	switch e := e.(type) {
	case *plan.Column:
		return u[e.ID]
	case *plan.Field:
		parent := u.of(e.Child)
		if parent == nil {
			return nil
		}
		if parent.fields == nil {
			parent.fields = map[int]*fieldUse{}
		}
		if parent.fields[e.Ordinal] == nil {
			parent.fields[e.Ordinal] = &fieldUse{}
		}
		return parent.fields[e.Ordinal]
	}
	return nil
}

func (use *fieldUse) narrowType(t *types.Type) *types.Type {
	if use == nil || use.entire || len(use.fields) == 0 {
		return t
	}
	var fields []types.Field
	for i, field := range t.Fields {
		if use.fields[i] != nil {
			field.Type = use.fields[i].narrowType(field.Type)
			fields = append(fields, field)
		}
	}
	return types.Struct(fields...)
}

func (u fieldUses) narrowColumn(col *plan.Column) *plan.Column {
	if t := u[col.ID].narrowType(col.Type); t != col.Type {
		col = copyOf(col)
		col.Type = t
	}
	return col
}

func (u fieldUses) narrowExpr(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Column:
		return u.narrowColumn(e)
	case *plan.Field:
		child := u.narrowExpr(e.Child)
		ordinal := e.Ordinal
		if before, after := e.Child.DataType().Fields, child.DataType().Fields; len(after) < len(before) {
			ordinal = slices.IndexFunc(after, func(field types.Field) bool { return field.Name == before[e.Ordinal].Name })
		}
		return &plan.Field{Child: child, Ordinal: ordinal}
	}
	return plan.MapExprs(e, u.narrowExpr)
}

func (u fieldUses) narrowNode(n plan.Node) plan.Node {
	switch n := plan.MapExprs(n, u.narrowExpr).(type) {
	case *plan.Scan:
		return &plan.Scan{At: n.At, Table: n.Table, Columns: lists.Map(n.Columns, u.narrowColumn)}
	case *plan.Project:
		return &plan.Project{At: n.At, Child: n.Child, Items: lists.Map(n.Items, func(item plan.Item) plan.Item {
			return plan.Item{Column: u.narrowColumn(item.Column), Expr: item.Expr}
		})}
	default:
		return n
	}
}
