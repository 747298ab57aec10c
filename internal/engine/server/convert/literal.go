package convert

import (
	"strconv"
	"strings"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/plan"
	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/ast"
)

func (c *Converter) literal(l *pb.Expression_Literal) *ast.Literal {
	t, value := c.value(l)
	return &ast.Literal{Value: &plan.Literal{Type: t, Value: value}}
}

func intLiteral(n int32) *ast.Literal {
	return &ast.Literal{Value: &plan.Literal{Type: types.Int, Value: n}}
}

func (c *Converter) value(l *pb.Expression_Literal) (*types.Type, any) {
	switch x := l.GetLiteralType().(type) {
	case *pb.Expression_Literal_Null:
		return c.dataType(x.Null), nil
	case *pb.Expression_Literal_Binary:
		return types.Binary, string(x.Binary)
	case *pb.Expression_Literal_Boolean:
		return types.Boolean, x.Boolean
	case *pb.Expression_Literal_Byte:
		return types.Byte, int8(x.Byte)
	case *pb.Expression_Literal_Short:
		return types.Short, int16(x.Short)
	case *pb.Expression_Literal_Integer:
		return types.Int, x.Integer
	case *pb.Expression_Literal_Long:
		return types.Long, x.Long
	case *pb.Expression_Literal_Float:
		return types.Float, x.Float
	case *pb.Expression_Literal_Double:
		return types.Double, x.Double
	case *pb.Expression_Literal_Decimal_:
		return c.decimalValue(x.Decimal)
	case *pb.Expression_Literal_String_:
		return types.String, x.String_
	case *pb.Expression_Literal_Date:
		return types.Date, x.Date
	case *pb.Expression_Literal_Timestamp:
		return types.Timestamp, x.Timestamp
	case *pb.Expression_Literal_TimestampNtz:
		return types.TimestampNTZ, x.TimestampNtz
	case *pb.Expression_Literal_Time_:
		return &types.Type{Kind: types.KindTime, Precision: int(valueOr(x.Time.Precision, defaultTimePrecision))}, x.Time.GetNano()
	case *pb.Expression_Literal_YearMonthInterval:
		return types.YearMonth, x.YearMonthInterval
	case *pb.Expression_Literal_DayTimeInterval:
		return types.DayTime, x.DayTimeInterval
	case *pb.Expression_Literal_CalendarInterval_:
		i := x.CalendarInterval
		return types.Interval, types.CalendarInterval{Months: i.GetMonths(), Days: i.GetDays(), Micros: i.GetMicroseconds()}
	case *pb.Expression_Literal_Array_:
		t := c.declaredType(l, func() *types.Type { return types.Array(c.dataType(x.Array.GetElementType()), true) }, types.KindArray)
		return t, c.values(x.Array.GetElements(), func(int) *types.Type { return t.Elem })
	case *pb.Expression_Literal_Map_:
		t := c.declaredType(l, func() *types.Type {
			return types.Map(c.dataType(x.Map.GetKeyType()), c.dataType(x.Map.GetValueType()), true)
		}, types.KindMap)
		keys := c.values(x.Map.GetKeys(), func(int) *types.Type { return t.Key })
		values := c.values(x.Map.GetValues(), func(int) *types.Type { return t.Elem })
		if len(keys) != len(values) {
			panic(InvalidPlan("a map literal has %d keys and %d values", len(keys), len(values)))
		}
		entries := make([][2]any, len(keys))
		for i := range entries {
			entries[i] = [2]any{keys[i], values[i]}
		}
		return t, entries
	case *pb.Expression_Literal_Struct_:
		t := c.declaredType(l, func() *types.Type { return c.dataType(x.Struct.GetStructType()) }, types.KindStruct)
		if len(t.Fields) != len(x.Struct.GetElements()) {
			panic(InvalidPlan("a literal of %s has %d values", t, len(x.Struct.GetElements())))
		}
		return t, c.values(x.Struct.GetElements(), func(i int) *types.Type { return t.Fields[i].Type })
	}
	panic(sparkerr.Unsupported("the literal %s", chosen(l, "literal_type")))
}

// declaredType returns the type of a nested literal, which older clients put inside it.
func (c *Converter) declaredType(l *pb.Expression_Literal, inside func() *types.Type, kind types.Kind) (t *types.Type) {
	if l.GetDataType() != nil {
		t = c.dataType(l.GetDataType())
	} else {
		t = inside()
	}
	if t.Kind != kind {
		panic(InvalidPlan("a literal does not match its type %s", t))
	}
	return t
}

func (c *Converter) values(literals []*pb.Expression_Literal, typeAt func(int) *types.Type) []any {
	values := make([]any, len(literals))
	for i, l := range literals {
		wanted := typeAt(i)
		found, value := c.value(l)
		if unscaled, ok := value.(decimal.Int128); ok && wanted.Kind == types.KindDecimal {
			value = must(decimal.Parse(unscaled.Format(found.Scale), wanted.Precision, wanted.Scale))
		} else if value != nil && !found.Equal(wanted) {
			panic(InvalidPlan("a literal is of type %s, but must be of type %s", found, wanted))
		}
		values[i] = value
	}
	return values
}

// decimalValue gives a decimal the digits that it is written with. Spark Connect widens that to the
// type that the client sends, and classic Spark does not.
func (c *Converter) decimalValue(d *pb.Expression_Literal_Decimal) (*types.Type, any) {
	mantissa, power, _ := strings.Cut(strings.ToUpper(d.GetValue()), "E")
	exponent, _ := strconv.Atoi(power) // Parse reports a bad one.
	whole, fraction, _ := strings.Cut(mantissa, ".")
	scale := len(fraction) - exponent
	precision := max(1, len(strings.TrimLeft(whole+fraction, "+-0"))) + max(0, -scale)
	scale = max(0, scale)
	if !c.classic && !c.narrowsDecimals {
		precision = max(precision, int(d.GetPrecision()))
		scale = max(scale, int(d.GetScale()))
	}
	t := decimalType(max(precision, scale), scale)
	value, err := decimal.Parse(d.GetValue(), t.Precision, t.Scale)
	if err != nil {
		panic(sparkerr.NumberFormat.New("INVALID_NUMERIC_LITERAL_RANGE", "%s is not a valid %s.", d.GetValue(), t))
	}
	return t, value
}
