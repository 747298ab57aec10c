package connect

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

func (c *converter) literal(l *pb.Expression_Literal) *ast.Literal {
	t, value := c.value(l)
	return &ast.Literal{Value: &plan.Literal{Type: t, Value: value}}
}

func intLiteral(n int32) *ast.Literal {
	return &ast.Literal{Value: &plan.Literal{Type: types.Int, Value: n}}
}

func (c *converter) value(l *pb.Expression_Literal) (*types.Type, any) {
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
		return &types.Type{Kind: types.KindTime, Precision: int(valueOr(x.Time.Precision, 6))}, x.Time.GetNano()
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
			panic(invalidPlan("a map literal has %d keys and %d values", len(keys), len(values)))
		}
		entries := make([][2]any, len(keys))
		for i := range entries {
			entries[i] = [2]any{keys[i], values[i]}
		}
		return t, entries
	case *pb.Expression_Literal_Struct_:
		t := c.declaredType(l, func() *types.Type { return c.dataType(x.Struct.GetStructType()) }, types.KindStruct)
		if len(t.Fields) != len(x.Struct.GetElements()) {
			panic(invalidPlan("a literal of %s has %d values", t, len(x.Struct.GetElements())))
		}
		return t, c.values(x.Struct.GetElements(), func(i int) *types.Type { return t.Fields[i].Type })
	}
	panic(sparkerr.Unsupported("the literal %s", chosen(l, "literal_type")))
}

// declaredType returns the type of a nested literal, which older clients put inside it.
func (c *converter) declaredType(l *pb.Expression_Literal, inside func() *types.Type, kind types.Kind) (t *types.Type) {
	if l.GetDataType() != nil {
		t = c.dataType(l.GetDataType())
	} else {
		t = inside()
	}
	if t.Kind != kind {
		panic(invalidPlan("a literal is no %s", t))
	}
	return t
}

func (c *converter) values(literals []*pb.Expression_Literal, typeAt func(int) *types.Type) []any {
	values := make([]any, len(literals))
	for i, l := range literals {
		wanted := typeAt(i)
		found, value := c.value(l)
		if unscaled, ok := value.(decimal.Int128); ok && wanted.Kind == types.KindDecimal {
			value = must(decimal.Parse(unscaled.Format(found.Scale), wanted.Precision, wanted.Scale))
		} else if value != nil && !found.Equal(wanted) {
			panic(invalidPlan("a literal of %s stands where one of %s must", found, wanted))
		}
		values[i] = value
	}
	return values
}

// decimalValue gives a decimal the digits that it is written with. Spark Connect widens that to the
// type that the client sends, and classic Spark does not.
func (c *converter) decimalValue(d *pb.Expression_Literal_Decimal) (*types.Type, any) {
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
		panic(sparkerr.NumberFormat.New("INVALID_NUMERIC_LITERAL_RANGE", "%s is no value of %s.", d.GetValue(), t))
	}
	return t, value
}

// valueToProto returns the protocol's form of a value of type t.
func valueToProto(t *types.Type, value any) *pb.Expression_Literal {
	l := &pb.Expression_Literal{}
	switch x := value.(type) {
	case nil:
		l.LiteralType = &pb.Expression_Literal_Null{Null: typeToProto(t)}
	case bool:
		l.LiteralType = &pb.Expression_Literal_Boolean{Boolean: x}
	case int8:
		l.LiteralType = &pb.Expression_Literal_Byte{Byte: int32(x)}
	case int16:
		l.LiteralType = &pb.Expression_Literal_Short{Short: int32(x)}
	case float32:
		l.LiteralType = &pb.Expression_Literal_Float{Float: x}
	case float64:
		l.LiteralType = &pb.Expression_Literal_Double{Double: x}
	case decimal.Int128:
		l.LiteralType = &pb.Expression_Literal_Decimal_{Decimal: &pb.Expression_Literal_Decimal{
			Value: x.Format(t.Scale), Precision: new(int32(t.Precision)), Scale: new(int32(t.Scale))}}
	case types.CalendarInterval:
		l.LiteralType = &pb.Expression_Literal_CalendarInterval_{CalendarInterval: &pb.Expression_Literal_CalendarInterval{
			Months: x.Months, Days: x.Days, Microseconds: x.Micros}}
	default:
		setByKind(l, t, value)
	}
	return l
}

// setByKind fills in a literal whose Go value could be of several types.
func setByKind(l *pb.Expression_Literal, t *types.Type, value any) {
	switch t.Kind {
	case types.KindInt:
		l.LiteralType = &pb.Expression_Literal_Integer{Integer: value.(int32)}
	case types.KindDate:
		l.LiteralType = &pb.Expression_Literal_Date{Date: value.(int32)}
	case types.KindYearMonth:
		l.LiteralType = &pb.Expression_Literal_YearMonthInterval{YearMonthInterval: value.(int32)}
	case types.KindLong:
		l.LiteralType = &pb.Expression_Literal_Long{Long: value.(int64)}
	case types.KindTimestamp:
		l.LiteralType = &pb.Expression_Literal_Timestamp{Timestamp: value.(int64)}
	case types.KindTimestampNTZ:
		l.LiteralType = &pb.Expression_Literal_TimestampNtz{TimestampNtz: value.(int64)}
	case types.KindDayTime:
		l.LiteralType = &pb.Expression_Literal_DayTimeInterval{DayTimeInterval: value.(int64)}
	case types.KindTime:
		l.LiteralType = &pb.Expression_Literal_Time_{Time: &pb.Expression_Literal_Time{Nano: value.(int64), Precision: new(int32(t.Precision))}}
	case types.KindString:
		l.LiteralType = &pb.Expression_Literal_String_{String_: strings.ToValidUTF8(value.(string), "\uFFFD")}
	case types.KindBinary:
		l.LiteralType = &pb.Expression_Literal_Binary{Binary: []byte(value.(string))}
	case types.KindArray:
		l.LiteralType = &pb.Expression_Literal_Array_{Array: &pb.Expression_Literal_Array{ElementType: typeToProto(t.Elem),
			Elements: convertAll(value.([]any), func(element any) *pb.Expression_Literal { return valueToProto(t.Elem, element) })}}
	default:
		panic(sparkerr.Unsupported("an observed metric of %s, which the client cannot read", t))
	}
}
