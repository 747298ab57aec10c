package variant

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

// Unshred reassembles variants that Parquet has shredded into columns. v is structs of metadata, value and typed_value.
// A typed object or array has such a pair of value and typed_value for each field or element:
//
//	value    typed_value                         the variant
//	NULL     {a: (value NULL, typed_value 1)}    {"a":1}
//	{"b":2}  {a: (value "x", typed_value NULL)}  {"a":"x","b":2}
//	true     NULL                                true
func Unshred(a *vector.Arena, v *vector.Vector) (_ *vector.Vector, err error) {
	defer sparkerr.Recover(&err)
	var b Builder
	out := vector.New(a, types.Variant, v.Len)
	for row := range v.Len {
		if v.IsNull(row) {
			out.AppendNull()
			continue
		}
		metadata, at := locateField(v, row, "metadata")
		require(metadata != nil && metadata.Layout == vector.Bytes)
		b.unshred(v, row, metadata.Str(at))
		if err := b.finish(out); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// locateField returns where a struct's field is stored, or nil if the struct lacks the field or it is NULL.
func locateField(v *vector.Vector, row int, name string) (*vector.Vector, int) {
	v, row = v.Locate(row)
	field := v.Type.FieldIndex(name)
	if field < 0 || v.Nulls.Get(row) || v.Children[field].IsNull(row) {
		return nil, 0
	}
	return v.Children[field].Locate(row)
}

func (b *Builder) unshred(pair *vector.Vector, row int, metadata string) {
	untyped := Value{metadata: metadata}
	if column, at := locateField(pair, row, "value"); column != nil {
		require(column.Layout == vector.Bytes)
		untyped.data = column.Str(at)
	}
	typed, typedRow := locateField(pair, row, "typed_value")
	switch {
	case typed == nil && untyped.IsMissing():
		b.primitive(codeNull, 0)
	case typed == nil:
		b.copy(untyped)
	case typed.Type.Kind == types.KindArray:
		start := b.begin()
		for at, end := typed.Range(typedRow); at < end; at++ {
			b.element()
			b.unshred(typed.Elements(), at, metadata)
		}
		b.end(start, basicArray)
	case typed.Type.Kind == types.KindStruct:
		b.unshredObject(typed, typedRow, untyped)
	default:
		b.encode(typed, typedRow)
	}
}

// unshredObject joins the fields that have columns of their own with the other ones.
func (b *Builder) unshredObject(typed *vector.Vector, row int, others Value) {
	start := b.begin()
	for i, pair := range typed.Children {
		untypedPart, _ := locateField(pair, row, "value")
		typedPart, _ := locateField(pair, row, "typed_value")
		if untypedPart != nil || typedPart != nil {
			b.field(typed.Type.Fields[i].Name)
			b.unshred(pair, row, others.metadata)
		}
	}
	if !others.IsMissing() {
		require(others.IsObject())
		members := others.Members()
		for i := range members.Len {
			b.field(members.Key(i))
			b.copy(members.At(i))
		}
	}
	b.end(start, basicObject)
}
