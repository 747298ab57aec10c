package collection

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// bindSortMaps orders the entries of every map in a value by their keys, so that equal maps are stored identically.
func bindSortMaps(c *function.Call) (plan.Expr, error) {
	return c.Scalar(c.Type(0), func(ctx *kernel.Context, _ *types.Type, args []*vector.Vector, _ int) (*vector.Vector, error) {
		return sortMaps(ctx.Arena, args[0])
	}, function.Total), nil
}

func sortMaps(a *vector.Arena, v *vector.Vector) (_ *vector.Vector, err error) {
	if !v.Type.Contains(types.KindMap) {
		return v, nil
	}
	n := v.Len
	nulls := vector.NullsOf(a, v.Len, v)
	if v.Type.Kind == types.KindStruct {
		fields := make([]*vector.Vector, len(v.Type.Fields))
		for i := range fields {
			if fields[i], err = sortMaps(a, v.Field(a, i)); err != nil {
				return nil, err
			}
		}
		return vector.StructOf(v.Type, n, fields).WithNulls(a, nulls), nil
	}

	u, err := Unnest(a, v)
	if err != nil {
		return nil, err
	}
	children := make([]*vector.Vector, len(u.Children))
	for i, child := range u.Children {
		if children[i], err = sortMaps(a, child); err != nil {
			return nil, err
		}
	}

	if v.Type.Kind == types.KindMap {
		order := vector.Sequence(a, 0, len(u.Owners))
		compare := comparer(children[0].Flat(a), true)
		for _, span := range u.Spans {
			slices.SortFunc(order[span.Off:span.Off+span.Len], compare)
		}
		children[0], children[1] = children[0].Select(a, order), children[1].Select(a, order)
	}
	return listOf(v.Type, u.Spans, nulls, children...), nil
}
