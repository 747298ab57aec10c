package variant

import (
	"time"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// converter gives the values of a batch a SQL type, one level of nesting at a time.
type converter struct {
	strict  bool // a value that does not convert is an error, and not NULL
	zone    *time.Location
	builder Builder
}

// extracting returns a kernel that converts what find gives for each row.
func extracting(strict bool, zone *time.Location, find func(v value, args []*vector.Vector, row int) (value, error)) function.Body {
	c := &converter{strict: strict, zone: zone}
	var values []value
	return func(ctx *kernel.Context, to *types.Type, args []*vector.Vector, n int) (_ *vector.Vector, err error) {
		values = values[:0]
		for row := range n {
			v := valueAt(args[0], row)
			if find != nil && !v.missing() {
				if v, err = find(v, args, row); err != nil {
					return nil, err
				}
			}
			values = append(values, v)
		}
		return c.convert(ctx, values, to)
	}
}

func (c *converter) convert(ctx *kernel.Context, values []value, to *types.Type) (*vector.Vector, error) {
	switch {
	case len(values) == 0:
		return vector.New(ctx.Arena, to, 0), nil
	case to.Kind == types.KindVariant:
		out := vector.New(ctx.Arena, to, len(values))
		for _, v := range values {
			if v.missing() {
				out.AppendNull()
				continue
			}
			c.builder.copy(v)
			if err := c.builder.finish(out); err != nil {
				return nil, err
			}
		}
		return out, nil
	case to.IsNested():
		return c.containers(ctx, values, to)
	}
	return c.atoms(ctx, values, to)
}

// refuse returns the error, if any, for a value that did not convert.
func (c *converter) refuse(v value, to *types.Type) error {
	if !c.strict || v.isNull() {
		return nil
	}
	return sparkerr.Runtime.New("INVALID_VARIANT_CAST", "The VARIANT %.200s is no %s. Use try_variant_get or try_cast to get NULL.", v.appendJSON(nil, calendar.ZoneOf(c.zone)), to.SQL())
}

func (c *converter) containers(ctx *kernel.Context, values []value, to *types.Type) (_ *vector.Vector, err error) {
	out := vector.New(ctx.Arena, to, len(values))
	children := make([][]value, max(len(to.Fields), 1))
	var nulls []int
	for row, v := range values {
		var m members
		if !v.missing() && v.data[0]&3 >= basicObject && (v.kind() == types.KindArray) == (to.Kind == types.KindArray) {
			m = v.members()
		} else if err := c.refuse(v, to); err != nil {
			return nil, err
		} else {
			nulls = append(nulls, row)
		}
		if to.Kind == types.KindStruct {
			for i, field := range to.Fields {
				children[i] = append(children[i], m.field(field.Name))
			}
			out.EndStruct()
			continue
		}
		vector.Push(out, vector.Span{Off: uint32(len(children[0])), Len: uint32(m.count)})
		for i := range m.count {
			children[0] = append(children[0], m.at(i))
			if to.Kind == types.KindMap {
				out.Children[0].AppendString(m.key(i))
			}
		}
	}
	for _, row := range nulls {
		out.SetNull(row)
	}
	if to.Kind != types.KindStruct {
		out.Children[len(out.Children)-1], err = c.convert(ctx, children[0], to.Elem)
	}
	for i := 0; i < len(to.Fields) && err == nil; i++ {
		out.Children[i], err = c.convert(ctx, children[i], to.Fields[i].Type)
	}
	return out, err
}

// atoms gathers the values of each type in a vector, and casts that.
func (c *converter) atoms(ctx *kernel.Context, values []value, to *types.Type) (*vector.Vector, error) {
	parts := []*vector.Vector{vector.New(ctx.Arena, to, 0)}
	rows := [][]int32{nil}
	var places [types.KindVariant + types.MaxPrecision + 1]int
	for row, v := range values {
		if v.isNull() {
			continue
		}
		from, scale := types.String, 0
		if v.data[0]&3 < basicObject {
			from = v.atomType()
		} else if to.Kind != types.KindString {
			continue
		}
		place := &places[from.Kind]
		if from.Kind == types.KindDecimal {
			_, scale = v.decimal()
			place = &places[int(types.KindVariant)+scale]
		}
		if *place == 0 {
			if from.Kind == types.KindDecimal {
				from = types.Decimal(types.MaxPrecision, scale)
			}
			if !function.CanCast(from, to, plan.CastANSI) {
				continue
			}
			*place = len(parts)
			parts = append(parts, vector.New(ctx.Arena, from, 0))
			rows = append(rows, nil)
		}
		c.appendAtom(parts[*place], v)
		rows[*place] = append(rows[*place], int32(row))
	}
	for i, part := range parts[1:] {
		var err error
		convert := cast.Kernel(&plan.Cast{Child: plan.NewColumn("", part.Type, false), To: to, Mode: plan.CastTry, Zone: c.zone})
		if parts[1+i], err = convert(ctx, []*vector.Vector{part}, part.Len); err != nil {
			return nil, err
		}
	}
	out := vector.Interleave(ctx.Arena, parts, rows, len(values))
	for row, v := range values {
		if out.IsNull(row) {
			if err := c.refuse(v, to); err != nil {
				return nil, err
			}
		}
	}
	return out, nil
}

// appendAtom appends an object or an array as JSON.
func (c *converter) appendAtom(out *vector.Vector, v value) {
	switch v.kind() {
	case types.KindStruct, types.KindArray:
		c.builder.scratch = v.appendJSON(c.builder.scratch[:0], calendar.ZoneOf(c.zone))
		out.AppendBytes(c.builder.scratch)
	case types.KindString, types.KindBinary:
		out.AppendString(v.text())
	case types.KindBoolean:
		vector.Push(out, v.code() == codeTrue)
	case types.KindDecimal:
		x, _ := v.decimal()
		out.AppendDecimal(x)
	case types.KindFloat:
		vector.Push(out, float32(v.float()))
	case types.KindDouble:
		vector.Push(out, v.float())
	case types.KindDate:
		vector.Push(out, int32(v.integer()))
	default:
		vector.Push(out, v.integer())
	}
}
