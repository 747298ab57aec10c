package cast

import (
	"time"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/variant"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// variant casts from or to a variant.
func (c caster) variant() converter {
	body := ToVariant()
	if c.to.Kind != types.KindVariant {
		body = FromVariant(c.mode != plan.CastTry, c.cast.Zone, nil)
	}
	return func(ctx *kernel.Context, v *vector.Vector) (*vector.Vector, error) {
		return body(ctx, c.to, []*vector.Vector{v}, v.Len)
	}
}

// ToVariant returns a body that encodes its argument as variants, for one task.
func ToVariant() function.Body {
	var builder variant.Builder
	return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
		return builder.AppendRow(out, args[0], row)
	})
}

// VariantPicker chooses the part of a row's variant to cast.
type VariantPicker func(v variant.Value, args []*vector.Vector, row int) (variant.Value, error)

// FromVariant returns a body that casts the variants of its first argument, for one task. If strict, a value that
// cannot be cast is an error, and otherwise it is NULL. pick may be nil.
func FromVariant(strict bool, zone *time.Location, pick VariantPicker) function.Body {
	c := &variantCaster{strict: strict, zone: zone}
	var values []variant.Value
	return func(ctx *kernel.Context, to *types.Type, args []*vector.Vector, n int) (_ *vector.Vector, err error) {
		values = values[:0]
		for row := range n {
			v := variant.At(args[0], row)
			if pick != nil && !v.IsMissing() {
				if v, err = pick(v, args, row); err != nil {
					return nil, err
				}
			}
			values = append(values, v)
		}
		return c.cast(ctx, values, to)
	}
}

// variantCaster gives the values of a batch a SQL type, one level of nesting at a time.
type variantCaster struct {
	strict  bool
	zone    *time.Location
	builder variant.Builder
	scratch []byte
}

func (c *variantCaster) cast(ctx *kernel.Context, values []variant.Value, to *types.Type) (*vector.Vector, error) {
	switch {
	case len(values) == 0:
		return vector.New(ctx.Arena, to, 0), nil
	case to.Kind == types.KindVariant:
		return c.toVariants(ctx, values)
	case to.IsNested():
		return c.toNested(ctx, values, to)
	}
	return c.toScalars(ctx, values, to)
}

// failure returns the error, if any, for a value that could not be cast.
func (c *variantCaster) failure(v variant.Value, to *types.Type) error {
	if !c.strict || v.IsNull() {
		return nil
	}
	return sparkerr.Runtime.New("INVALID_VARIANT_CAST",
		"The VARIANT value %.200s cannot be cast to %s. Use try_variant_get or try_cast to get NULL instead.",
		v.AppendJSON(nil, calendar.ZoneOf(c.zone)), to.SQL())
}

func (c *variantCaster) toVariants(ctx *kernel.Context, values []variant.Value) (*vector.Vector, error) {
	out := vector.New(ctx.Arena, types.Variant, len(values))
	for _, v := range values {
		if v.IsMissing() {
			out.AppendNull()
		} else if err := c.builder.AppendCopy(out, v); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (c *variantCaster) toNested(ctx *kernel.Context, values []variant.Value, to *types.Type) (_ *vector.Vector, err error) {
	hasRightShape := variant.Value.IsObject
	if to.Kind == types.KindArray {
		hasRightShape = variant.Value.IsArray
	}

	out := vector.New(ctx.Arena, to, len(values))
	fields := make([][]variant.Value, len(to.Fields))
	var elements []variant.Value
	var nullRows []int
	for row, v := range values {
		var members variant.Members
		if hasRightShape(v) {
			members = v.Members()
		} else {
			if err := c.failure(v, to); err != nil {
				return nil, err
			}
			nullRows = append(nullRows, row)
		}

		if to.Kind == types.KindStruct {
			for i, field := range to.Fields {
				fields[i] = append(fields[i], members.Field(field.Name))
			}
			out.EndStruct()
			continue
		}
		vector.Push(out, vector.Span{Off: uint32(len(elements)), Len: uint32(members.Len)})
		for i := range members.Len {
			elements = append(elements, members.At(i))
			if to.Kind == types.KindMap {
				out.Children[0].AppendString(members.Key(i))
			}
		}
	}
	for _, row := range nullRows {
		out.SetNull(row)
	}

	if to.Kind != types.KindStruct {
		out.Children[len(out.Children)-1], err = c.cast(ctx, elements, to.Elem)
		return out, err
	}
	for i, field := range to.Fields {
		if out.Children[i], err = c.cast(ctx, fields[i], field.Type); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// toScalars gathers the values of each type in a vector, and gives each vector to the ordinary cast.
func (c *variantCaster) toScalars(ctx *kernel.Context, values []variant.Value, to *types.Type) (*vector.Vector, error) {
	parts, rows := c.groupByType(ctx, values, to)
	for i := 1; i < len(parts); i++ {
		convert := Kernel(&plan.Cast{Child: plan.NewColumn("", parts[i].Type, false), To: to, Mode: plan.CastTry, Zone: c.zone})
		converted, err := convert(ctx, parts[i:i+1], parts[i].Len)
		if err != nil {
			return nil, err
		}
		parts[i] = converted
	}

	out := vector.Interleave(ctx.Arena, parts, rows, len(values))
	for row, v := range values {
		if !out.IsNull(row) {
			continue
		}
		if err := c.failure(v, to); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// groupByType returns a vector for each type among the values that can be cast, and the rows that each came from.
// The first vector is empty and has the target type, which Interleave gives its result.
func (c *variantCaster) groupByType(ctx *kernel.Context, values []variant.Value, to *types.Type) (parts []*vector.Vector, rows [][]int32) {
	parts = []*vector.Vector{vector.New(ctx.Arena, to, 0)}
	rows = [][]int32{nil}
	var partOfKind [1 << 8]uint8
	var partOfScale [types.MaxPrecision + 1]uint8
	for row, v := range values {
		if v.IsNull() || (v.IsContainer() && to.Kind != types.KindString) {
			continue
		}
		from := types.String
		if !v.IsContainer() {
			from = v.ScalarType()
		}
		part := &partOfKind[from.Kind]
		scale := 0
		if from.Kind == types.KindDecimal {
			_, scale = v.Decimal()
			part = &partOfScale[scale]
		}

		if *part == 0 {
			if from.Kind == types.KindDecimal {
				from = types.Decimal(types.MaxPrecision, scale)
			}
			if !function.CanCast(from, to, plan.CastANSI) {
				continue
			}
			*part = uint8(len(parts))
			parts = append(parts, vector.New(ctx.Arena, from, 0))
			rows = append(rows, nil)
		}
		c.appendScalar(parts[*part], v)
		rows[*part] = append(rows[*part], int32(row))
	}
	return parts, rows
}

// appendScalar appends a value to a vector of its own type, and an object or an array as JSON text.
func (c *variantCaster) appendScalar(out *vector.Vector, v variant.Value) {
	switch v.Kind() {
	case types.KindStruct, types.KindArray:
		c.scratch = v.AppendJSON(c.scratch[:0], calendar.ZoneOf(c.zone))
		out.AppendBytes(c.scratch)
	case types.KindString, types.KindBinary:
		out.AppendString(v.Text())
	case types.KindBoolean:
		vector.Push(out, v.Bool())
	case types.KindDecimal:
		x, _ := v.Decimal()
		out.AppendDecimal(x)
	case types.KindFloat:
		vector.Push(out, float32(v.Float()))
	case types.KindDouble:
		vector.Push(out, v.Float())
	case types.KindDate:
		vector.Push(out, int32(v.Int()))
	default:
		vector.Push(out, v.Int())
	}
}
