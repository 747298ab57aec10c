package delta

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// evolve returns the table's type with the fields that only the data's has. As in Delta's own
// writer, data fits a column of its own type or, if it is a small integer, of a wider one.
func evolve(table, data *types.Type, path string) (merged *types.Type, err error) {
	switch {
	case data.Kind == types.KindNull, data.IsIntegral() && table.IsIntegral() && data.Kind <= table.Kind:
		return table, nil
	case table.Kind == types.KindNull:
		return public(data).AsNullable(), nil
	case table.Kind != data.Kind:
	case table.Kind == types.KindArray, table.Kind == types.KindMap:
		both := *table
		if both.Elem, err = evolve(table.Elem, data.Elem, path); err == nil && table.Key != nil {
			both.Key, err = evolve(table.Key, data.Key, path)
		}
		return &both, err
	case table.Kind == types.KindStruct:
		fields := slices.Clone(table.Fields)
		for _, field := range data.Fields {
			if at := fieldNamed(table, field.Name); at < 0 {
				fields = append(fields, public(types.Struct(field)).AsNullable().Fields[0])
			} else if fields[at].Type, err = evolve(fields[at].Type, field.Type, path+"."+field.Name); err != nil {
				return nil, err
			}
		}
		return types.Struct(fields...), nil
	case table.Equal(data), table.Kind == types.KindDecimal && function.CanUpCast(data, table):
		return table, nil
	}
	return nil, sparkerr.Analysis.New("DELTA_FAILED_TO_MERGE_FIELDS", "The column `%s` is %s in the table and %s in the rows. Cast it, or overwrite the table with the option overwriteSchema.", path[1:], table.SQL(), data.SQL())
}

// conform returns v in the table's type, which evolve has let it into: fields go by name, and
// missing ones are NULL.
func conform(ctx *kernel.Context, v *vector.Vector, from, to *types.Type) (*vector.Vector, error) {
	switch {
	case from.Equal(to):
		return v, nil
	case from.Kind == types.KindNull:
		return vector.Const(to, nil, v.Len), nil
	case !to.IsNested():
		return cast.Kernel(&plan.Cast{Child: &plan.Literal{Type: from}, To: to})(ctx, []*vector.Vector{v}, v.Len)
	}
	flat := v.Flat(ctx.Arena)
	out := &vector.Vector{Type: to, Len: v.Len, Layout: v.Layout, Nulls: flat.Nulls, Data: flat.Data}
	given := from.Children()
	for i, t := range to.Children() {
		if to.Kind == types.KindStruct {
			i = fieldNamed(from, to.Fields[i].Name)
		}
		if i < 0 {
			out.Children = append(out.Children, vector.Const(t, nil, v.Len))
			continue
		}
		child, err := conform(ctx, flat.Children[i], given[i], t)
		if err != nil {
			return nil, err
		}
		out.Children = append(out.Children, child)
	}
	return out, nil
}
