package arrowconv

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// ForbiddenNull returns the first column of b that has a NULL, at any depth, where its field allows none, and the row
// of that NULL. Arrow does not enforce nullability, and the engine's operators rely on it.
func ForbiddenNull(fields []types.Field, b *vector.Batch) (field types.Field, row int, found bool) {
	for col, field := range fields {
		if !mayHaveForbiddenNull(field.Type, field.Nullable, b.Cols[col]) {
			continue
		}
		for row := range b.Len {
			if hasForbiddenNull(field.Type, field.Nullable, b.Cols[col], row) {
				return field, row, true
			}
		}
	}
	return types.Field{}, 0, false
}

// mayHaveForbiddenNull looks at no rows, so that data without NULLs costs nothing to check.
func mayHaveForbiddenNull(t *types.Type, nullable bool, v *vector.Vector) bool {
	if !nullable && v.MayHaveNulls() {
		return true
	}
	switch t.Kind {
	case types.KindArray:
		return mayHaveForbiddenNull(t.Elem, t.ElemNullable, v.Elements())
	case types.KindMap:
		return mayHaveForbiddenNull(t.Key, false, v.Keys()) || mayHaveForbiddenNull(t.Elem, t.ElemNullable, v.Elements())
	case types.KindStruct:
		for i, field := range t.Fields {
			if mayHaveForbiddenNull(field.Type, field.Nullable, v.Storage().Children[i]) {
				return true
			}
		}
		return false
	default:
		return false
	}
}

func hasForbiddenNull(t *types.Type, nullable bool, v *vector.Vector, row int) bool {
	if v.IsNull(row) {
		return !nullable
	}
	switch t.Kind {
	case types.KindArray, types.KindMap:
		for element, end := v.Range(row); element < end; element++ {
			if t.Kind == types.KindMap && hasForbiddenNull(t.Key, false, v.Keys(), element) {
				return true
			}
			if hasForbiddenNull(t.Elem, t.ElemNullable, v.Elements(), element) {
				return true
			}
		}
	case types.KindStruct:
		storage, at := v.Locate(row)
		for i, field := range t.Fields {
			if hasForbiddenNull(field.Type, field.Nullable, storage.Children[i], at) {
				return true
			}
		}
	default: // It has no values inside it.
	}
	return false
}
