package connect

import (
	"strings"

	"vonk/internal/engine/data/types"
	pb "vonk/internal/engine/server/connect/sparkpb"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/syntax/sqlparse"
)

var plainTypes = map[types.Kind]*pb.DataType{
	types.KindNull:         {Kind: &pb.DataType_Null{Null: &pb.DataType_NULL{}}},
	types.KindBoolean:      {Kind: &pb.DataType_Boolean_{Boolean: &pb.DataType_Boolean{}}},
	types.KindByte:         {Kind: &pb.DataType_Byte_{Byte: &pb.DataType_Byte{}}},
	types.KindShort:        {Kind: &pb.DataType_Short_{Short: &pb.DataType_Short{}}},
	types.KindInt:          {Kind: &pb.DataType_Integer_{Integer: &pb.DataType_Integer{}}},
	types.KindLong:         {Kind: &pb.DataType_Long_{Long: &pb.DataType_Long{}}},
	types.KindFloat:        {Kind: &pb.DataType_Float_{Float: &pb.DataType_Float{}}},
	types.KindDouble:       {Kind: &pb.DataType_Double_{Double: &pb.DataType_Double{}}},
	types.KindString:       {Kind: &pb.DataType_String_{String_: &pb.DataType_String{Collation: "UTF8_BINARY"}}},
	types.KindBinary:       {Kind: &pb.DataType_Binary_{Binary: &pb.DataType_Binary{}}},
	types.KindDate:         {Kind: &pb.DataType_Date_{Date: &pb.DataType_Date{}}},
	types.KindTimestamp:    {Kind: &pb.DataType_Timestamp_{Timestamp: &pb.DataType_Timestamp{}}},
	types.KindTimestampNTZ: {Kind: &pb.DataType_TimestampNtz{TimestampNtz: &pb.DataType_TimestampNTZ{}}},
	types.KindInterval:     {Kind: &pb.DataType_CalendarInterval_{CalendarInterval: &pb.DataType_CalendarInterval{}}},
	types.KindVariant:      {Kind: &pb.DataType_Variant_{Variant: &pb.DataType_Variant{}}},
}

// typeToProto returns the protocol's form of a type.
func typeToProto(t *types.Type) *pb.DataType {
	switch t.Kind {
	case types.KindDecimal:
		return &pb.DataType{Kind: &pb.DataType_Decimal_{Decimal: &pb.DataType_Decimal{Precision: new(int32(t.Precision)), Scale: new(int32(t.Scale))}}}
	case types.KindTime:
		return &pb.DataType{Kind: &pb.DataType_Time_{Time: &pb.DataType_Time{Precision: new(int32(t.Precision))}}}
	case types.KindYearMonth:
		return &pb.DataType{Kind: &pb.DataType_YearMonthInterval_{YearMonthInterval: &pb.DataType_YearMonthInterval{
			StartField: new(int32(t.Start)), EndField: new(int32(t.End))}}}
	case types.KindDayTime:
		return &pb.DataType{Kind: &pb.DataType_DayTimeInterval_{DayTimeInterval: &pb.DataType_DayTimeInterval{
			StartField: new(int32(t.Start - types.Day)), EndField: new(int32(t.End - types.Day))}}}
	case types.KindArray:
		return &pb.DataType{Kind: &pb.DataType_Array_{Array: &pb.DataType_Array{ElementType: typeToProto(t.Elem), ContainsNull: t.ElemNullable}}}
	case types.KindMap:
		return &pb.DataType{Kind: &pb.DataType_Map_{Map: &pb.DataType_Map{
			KeyType: typeToProto(t.Key), ValueType: typeToProto(t.Elem), ValueContainsNull: t.ElemNullable}}}
	case types.KindStruct:
		return &pb.DataType{Kind: &pb.DataType_Struct_{Struct: &pb.DataType_Struct{Fields: convertAll(t.Fields, fieldToProto)}}}
	}
	return plainTypes[t.Kind]
}

func fieldToProto(field types.Field) *pb.DataType_StructField {
	converted := &pb.DataType_StructField{Name: strings.ToValidUTF8(field.Name, "\uFFFD"), DataType: typeToProto(field.Type), Nullable: field.Nullable}
	if field.Metadata != "" {
		converted.Metadata = &field.Metadata
	}
	return converted
}

// namedTypes are the types without parameters, by the name of their field in the protocol.
var namedTypes = map[string]*types.Type{
	"null": types.Null, "boolean": types.Boolean, "byte": types.Byte, "short": types.Short, "integer": types.Int,
	"long": types.Long, "float": types.Float, "double": types.Double, "binary": types.Binary, "date": types.Date,
	"string": types.String, "char": types.String, "var_char": types.String, "timestamp": types.Timestamp,
	"timestamp_ntz": types.TimestampNTZ, "calendar_interval": types.Interval, "variant": types.Variant,
}

func (c *converter) dataType(t *pb.DataType) *types.Type {
	switch kind := t.GetKind().(type) {
	case *pb.DataType_String_:
		if collation := kind.String_.GetCollation(); collation != "" && !strings.EqualFold(collation, "UTF8_BINARY") {
			panic(sparkerr.Unsupported("the collation %s", collation))
		}
	case *pb.DataType_Decimal_:
		return decimalType(int(valueOr(kind.Decimal.Precision, 10)), int(kind.Decimal.GetScale()))
	case *pb.DataType_Time_:
		return &types.Type{Kind: types.KindTime, Precision: int(valueOr(kind.Time.Precision, 6))}
	case *pb.DataType_YearMonthInterval_:
		return intervalType(types.Year, types.Month, kind.YearMonthInterval.StartField, kind.YearMonthInterval.EndField)
	case *pb.DataType_DayTimeInterval_:
		return intervalType(types.Day, types.Second, kind.DayTimeInterval.StartField, kind.DayTimeInterval.EndField)
	case *pb.DataType_Array_:
		return types.Array(c.dataType(kind.Array.GetElementType()), kind.Array.GetContainsNull())
	case *pb.DataType_Map_:
		return types.Map(c.dataType(kind.Map.GetKeyType()), c.dataType(kind.Map.GetValueType()), kind.Map.GetValueContainsNull())
	case *pb.DataType_Struct_:
		return types.Struct(convertAll(kind.Struct.GetFields(), func(field *pb.DataType_StructField) types.Field {
			return types.Field{Name: field.GetName(), Type: c.dataType(field.GetDataType()), Nullable: field.GetNullable(), Metadata: metadata(field.GetMetadata())}
		})...)
	case *pb.DataType_Unparsed_:
		return must(sqlparse.Schema(kind.Unparsed.GetDataTypeString(), c.conf))
	case *pb.DataType_Udt:
		panic(sparkerr.Unsupported("user-defined types, such as %s", kind.Udt.GetPythonClass()))
	}
	name := chosen(t, "kind")
	if namedTypes[name] == nil {
		panic(sparkerr.Unsupported("the type %s", name))
	}
	return namedTypes[name]
}

func metadata(object string) string {
	if object == "{}" {
		return ""
	}
	return object
}

func decimalType(precision, scale int) *types.Type {
	switch {
	case precision > types.MaxPrecision:
		panic(sparkerr.Arithmetic.New("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "A decimal has at most %d digits, not %d.", types.MaxPrecision, precision))
	case scale < 0 || scale > precision:
		panic(invalidPlan("decimal(%d,%d) is no type", precision, scale))
	}
	return types.Decimal(precision, scale)
}

func intervalType(first, last types.Unit, start, end *int32) *types.Type {
	widest := int32(last - first)
	from, to := valueOr(start, 0), valueOr(end, valueOr(start, widest))
	if from < 0 || from > to || to > widest {
		panic(invalidPlan("an interval cannot run from field %d to field %d", from, to))
	}
	return types.IntervalOf(first+types.Unit(from), first+types.Unit(to))
}

// schemaText parses a type that is spelled as JSON or as DDL.
func (c *converter) schemaText(text string) *types.Type {
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, `"`) {
		t := must(types.ParseJSON(text))
		if what := t.Unsupported(); what != "" {
			panic(sparkerr.Unsupported("%s", what))
		}
		return t
	}
	return must(sqlparse.Schema(text, c.conf))
}

// structType checks that t can be the schema of a relation.
func structType(t *types.Type) *types.Type {
	if t.Kind != types.KindStruct {
		panic(sparkerr.Analysis.New("INVALID_SCHEMA.NON_STRUCT_TYPE", "A schema must be a struct, not %s.", t))
	}
	return t
}
