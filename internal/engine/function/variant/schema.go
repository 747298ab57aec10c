package variant

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

func (v value) schema() *types.Type {
	switch v.kind() {
	case types.KindStruct:
		m := v.members()
		fields := make([]types.Field, m.count)
		for i := range fields {
			fields[i] = types.Field{Name: strings.Clone(m.key(i)), Type: m.at(i).schema(), Nullable: true}
		}
		return types.Struct(fields...)
	case types.KindArray:
		elem := types.Null
		for m, i := v.members(), 0; i < m.count; i++ {
			elem = merged(elem, m.at(i).schema())
		}
		return types.Array(elem, true)
	case types.KindDecimal:
		x, scale := v.decimal()
		return types.Decimal(max(x.Digits(), scale), scale)
	}
	return v.atomType()
}

// merged returns the type that has the values of both, which at worst is VARIANT.
func merged(x, y *types.Type) *types.Type {
	if x.Kind > y.Kind {
		x, y = y, x
	}
	switch {
	case x.Kind == types.KindNull, x.Equal(y):
		return y
	case x.IsNumeric() && y.Kind == types.KindDouble, x.Kind == types.KindLong && y.Kind == types.KindFloat:
		return y
	case x.IsNumeric() && y.Kind == types.KindDecimal:
		x = types.DecimalFor(x)
		scale := max(x.Scale, y.Scale)
		if precision := scale + max(x.Precision-x.Scale, y.Precision-y.Scale); precision <= types.MaxPrecision {
			return types.Decimal(precision, scale)
		}
		return types.Double
	case x.Kind == types.KindDate && y.Kind <= types.KindTimestampNTZ:
		return y
	case x.Kind == types.KindTimestamp && y.Kind == types.KindTimestampNTZ:
		return x
	case x.Kind == types.KindArray && y.Kind == x.Kind:
		return types.Array(merged(x.Elem, y.Elem), true)
	case x.Kind == types.KindStruct && y.Kind == x.Kind:
		all := slices.Concat(x.Fields, y.Fields)
		slices.SortFunc(all, func(p, q types.Field) int { return strings.Compare(p.Name, q.Name) })
		fields := all[:0]
		for _, field := range all {
			if last := len(fields) - 1; last >= 0 && fields[last].Name == field.Name {
				fields[last].Type = merged(fields[last].Type, field.Type)
			} else {
				fields = append(fields, field)
			}
		}
		return types.Struct(fields...)
	}
	return types.Variant
}

// appendSchema is Type.SQL with OBJECT for STRUCT.
func appendSchema(dst []byte, t *types.Type) []byte {
	switch t.Kind {
	case types.KindArray:
		return append(appendSchema(append(dst, "ARRAY<"...), t.Elem), '>')
	case types.KindStruct:
		dst = append(dst, "OBJECT<"...)
		for i, field := range t.Fields {
			if i > 0 {
				dst = append(dst, ", "...)
			}
			dst = appendSchema(append(dst, types.QuoteIfNeeded(field.Name)+": "...), field.Type)
		}
		return append(dst, '>')
	}
	return append(dst, t.SQL()...)
}

// schemaSketch is the state of schema_of_variant_agg.
type schemaSketch struct{ t *types.Type }

func (s *schemaSketch) Size() int { return 64 * (1 + len(s.t.Fields)) }
func (s *schemaSketch) AppendState(dst []byte) ([]byte, error) {
	return append(dst, s.t.JSON()...), nil
}

func (s *schemaSketch) Add(v *vector.Vector, row int) error {
	s.t = merged(s.t, valueAt(v, row).schema())
	return nil
}

func (s *schemaSketch) Merge(state string) error {
	t, err := types.ParseJSON(state)
	if err == nil {
		s.t = merged(s.t, t)
	}
	return err
}

func (s *schemaSketch) Finish(out *vector.Vector) error {
	out.AppendBytes(appendSchema(nil, s.t))
	return nil
}
