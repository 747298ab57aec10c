package variant

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/variant"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/aggregate"
	"vonk/internal/engine/plan"
)

func bindSchema(c *function.Call) (plan.Expr, error) {
	return c.Scalar(types.String, function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		return appendSchema(dst, schemaOf(variant.At(args[0], row))), nil
	})), nil
}

func bindSchemaAggregate(c *function.Call) (plan.Expr, error) {
	return aggregate.SketchCall(c, types.String, false, func() aggregate.Sketch { return &schemaSketch{types.Null} }), nil
}

func schemaOf(v variant.Value) *types.Type {
	switch v.Kind() {
	case types.KindStruct:
		members := v.Members()
		fields := make([]types.Field, members.Len)
		for i := range fields {
			fields[i] = types.Field{Name: strings.Clone(members.Key(i)), Type: schemaOf(members.At(i)), Nullable: true}
		}
		return types.Struct(fields...)
	case types.KindArray:
		members := v.Members()
		elem := types.Null
		for i := range members.Len {
			elem = commonType(elem, schemaOf(members.At(i)))
		}
		return types.Array(elem, true)
	case types.KindDecimal:
		x, scale := v.Decimal()
		return types.Decimal(max(x.Digits(), scale), scale)
	default:
		return v.ScalarType()
	}
}

// commonType returns the type that has the values of both, which at worst is VARIANT.
func commonType(x, y *types.Type) *types.Type {
	isExact := func(t *types.Type) bool { return t.Kind == types.KindLong || t.Kind == types.KindDecimal }
	switch {
	case x.Equal(y), widensTo(x, y):
		return y
	case widensTo(y, x):
		return x
	case isExact(x) && isExact(y):
		return commonDecimal(types.DecimalFor(x), types.DecimalFor(y))
	case x.Kind == types.KindArray && y.Kind == types.KindArray:
		return types.Array(commonType(x.Elem, y.Elem), true)
	case x.Kind == types.KindStruct && y.Kind == types.KindStruct:
		return commonStruct(x, y)
	}
	return types.Variant
}

func widensTo(from, to *types.Type) bool {
	switch to.Kind {
	case types.KindDouble:
		return from.Kind == types.KindNull || from.IsNumeric()
	case types.KindFloat:
		return from.Kind == types.KindNull || from.Kind == types.KindLong
	case types.KindTimestamp:
		return from.Kind == types.KindNull || from.IsDatetime()
	case types.KindTimestampNTZ:
		return from.Kind == types.KindNull || from.Kind == types.KindDate
	default:
		return from.Kind == types.KindNull
	}
}

func commonDecimal(x, y *types.Type) *types.Type {
	scale := max(x.Scale, y.Scale)
	precision := scale + max(x.Precision-x.Scale, y.Precision-y.Scale)
	if precision > types.MaxPrecision {
		return types.Double
	}
	return types.Decimal(precision, scale)
}

func commonStruct(x, y *types.Type) *types.Type {
	all := slices.Concat(x.Fields, y.Fields)
	slices.SortFunc(all, func(p, q types.Field) int { return strings.Compare(p.Name, q.Name) })
	fields := all[:0]
	for _, field := range all {
		if last := len(fields) - 1; last >= 0 && fields[last].Name == field.Name {
			fields[last].Type = commonType(fields[last].Type, field.Type)
		} else {
			fields = append(fields, field)
		}
	}
	return types.Struct(fields...)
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
	default:
		return append(dst, t.SQL()...)
	}
}

// schemaSketch is the state of schema_of_variant_agg.
type schemaSketch struct{ t *types.Type }

// fieldBytes is about the memory of a types.Field.
const fieldBytes = 64

func (s *schemaSketch) Size() int { return fieldBytes * (1 + len(s.t.Fields)) }

func (s *schemaSketch) AppendState(dst []byte) ([]byte, error) {
	return append(dst, s.t.JSON()...), nil
}

func (s *schemaSketch) Add(v *vector.Vector, row int) error {
	s.t = commonType(s.t, schemaOf(variant.At(v, row)))
	return nil
}

func (s *schemaSketch) Merge(state string) error {
	t, err := types.ParseJSON(state)
	if err == nil {
		s.t = commonType(s.t, t)
	}
	return err
}

func (s *schemaSketch) Finish(out *vector.Vector) error {
	out.AppendBytes(appendSchema(nil, s.t))
	return nil
}
