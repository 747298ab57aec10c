package variant

import (
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// Unshred puts together variants that Parquet keeps in columns. v is structs of metadata, a value
// and a typed_value; a typed object or array has such a pair of values for each field or element.
func Unshred(a *vector.Arena, v *vector.Vector) (_ *vector.Vector, err error) {
	defer sparkerr.Recover(&err)
	var b Builder
	out := vector.New(a, types.Variant, v.Len)
	for row := range v.Len {
		if v.IsNull(row) {
			out.AppendNull()
			continue
		}
		metadata, at := present(v, row, "metadata")
		require(metadata != nil && metadata.Layout == vector.Bytes)
		b.unshred(v, row, metadata.Str(at))
		if err := b.finish(out); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// present returns where a struct's field is stored, or nil if it lacks the field or that is NULL.
func present(v *vector.Vector, row int, name string) (*vector.Vector, int) {
	v, row = v.Locate(row)
	field := slices.IndexFunc(v.Type.Fields, func(f types.Field) bool { return f.Name == name })
	if field < 0 || v.Nulls.Get(row) || v.Children[field].IsNull(row) {
		return nil, 0
	}
	return v.Children[field].Locate(row)
}

func (b *Builder) unshred(pair *vector.Vector, row int, metadata string) {
	rest := value{metadata: metadata}
	if untyped, at := present(pair, row, "value"); untyped != nil {
		require(untyped.Layout == vector.Bytes)
		rest.data = untyped.Str(at)
	}
	typed, row := present(pair, row, "typed_value")
	switch start := b.begin(); {
	case typed == nil && rest.missing():
		b.primitive(codeNull, 0)
	case typed == nil:
		b.copy(rest)
	case typed.Type.Kind == types.KindArray:
		for at, end := typed.Range(row); at < end; at++ {
			b.element()
			b.unshred(typed.Elements(), at, metadata)
		}
		b.end(start, basicArray)
	case typed.Type.Kind == types.KindStruct:
		for i, child := range typed.Children {
			untyped, _ := present(child, row, "value")
			if inner, _ := present(child, row, "typed_value"); inner != nil || untyped != nil {
				b.field(typed.Type.Fields[i].Name)
				b.unshred(child, row, metadata)
			}
		}
		if !rest.missing() {
			require(rest.data[0]&3 == basicObject)
			for m, i := rest.members(), 0; i < m.count; i++ {
				b.field(m.key(i))
				b.copy(m.at(i))
			}
		}
		b.end(start, basicObject)
	default:
		b.encode(typed, row)
	}
}
