package parquet

import (
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/sparkerr"
)

// The keys under which Spark describes the files that it writes.
const (
	keySchema      = "org.apache.spark.sql.parquet.row.metadata"
	keyVersion     = "org.apache.spark.version"
	keyLegacyDates = "org.apache.spark.legacyDateTime"
	keyLegacyInt96 = "org.apache.spark.legacyINT96"
	keyZone        = "org.apache.spark.timeZone"
)

// schemaOf returns the schema that Spark infers from a footer.
func (f *Format) schemaOf(meta *footer) (*types.Type, error) {
	if schema, err := types.ParseJSON(meta.values[keySchema]); err == nil && schema.Kind == types.KindStruct {
		return schema, nil
	}
	return f.structOf(meta.root)
}

func (f *Format) structOf(group *node) (*types.Type, error) {
	fields := make([]types.Field, len(group.children))
	for i, child := range group.children {
		t, err := f.fieldType(child)
		if err != nil {
			return nil, err
		}
		fields[i] = types.Field{Name: child.name, Type: t, Nullable: true}
	}
	return types.Struct(fields...), nil
}

// fieldType is typeOf, except that a repeated field outside any list is a list by itself.
func (f *Format) fieldType(n *node) (*types.Type, error) {
	t, err := f.typeOf(n)
	if n.repetition == repeated {
		t = types.Array(t, true)
	}
	return t, err
}

func (f *Format) typeOf(n *node) (*types.Type, error) {
	if entry, element := n.element(); entry != nil {
		convert := f.fieldType
		if entry == element {
			convert = f.typeOf
		}
		t, err := convert(element)
		return types.Array(t, true), err
	}
	if entry := n.entry(); entry != nil {
		pair, err := f.structOf(entry)
		if err != nil {
			return nil, err
		}
		return types.Map(pair.Fields[0].Type, pair.Fields[1].Type, true), nil
	}
	switch {
	case n.physical != groupType:
		if t := f.leafType(n); t != nil {
			return t, nil
		}
	case n.logical == noLogical:
		return f.structOf(n)
	case n.logical == logVariant:
		return types.Variant, nil
	}

	advice := "Give a schema that leaves it out."
	if n.logical == logTimestamp && n.unit == nanos {
		advice = "Write it in microseconds, or set " + nanosAsLong.Key + " to read it as a number."
	}
	return nil, sparkerr.Analysis.New("PARQUET_TYPE_ILLEGAL",
		"Illegal Parquet type: the column `%s` is %s, for which Spark has no type. %s", n.dottedPath(), n.describe(), advice)
}

// physicalTypes has the type of a leaf without an annotation.
var physicalTypes = [...]*types.Type{
	boolean:    types.Boolean,
	int32Type:  types.Int,
	int64Type:  types.Long,
	int96Type:  types.Timestamp,
	floatType:  types.Float,
	doubleType: types.Double,
	byteArray:  types.Binary,
	fixedBytes: types.Binary,
}

// leafType returns nil if Spark has no type for the leaf.
func (f *Format) leafType(n *node) *types.Type {
	isBinary := n.physical == byteArray
	isPlain := n.logical == noLogical || n.logical == logNull
	isText := n.logical == logString || n.logical == logEnum || n.logical == logJSON
	isValidDecimal := n.precision > 0 && n.precision <= types.MaxPrecision && n.scale >= 0 && n.scale <= n.precision
	switch {
	case n.logical == logNull && respectUnknown.In(f.conf):
		return types.Null
	case isBinary && isText, isBinary && isPlain && binaryAsString.In(f.conf):
		return types.String
	case isPlain, isBinary && n.logical == logBSON:
		return physicalTypes[n.physical]
	case n.logical == logDecimal && isValidDecimal:
		return types.Decimal(n.precision, n.scale)
	case n.logical == logDate && n.physical == int32Type:
		return types.Date
	case n.logical == logTime && n.physical == int64Type && n.unit == micros && n.local:
		return types.Time
	case n.logical == logTimestamp:
		return f.timestampTypeOf(n)
	case n.logical == logInteger:
		return integerTypeOf(n)
	}
	return nil
}

func (f *Format) timestampTypeOf(n *node) *types.Type {
	switch {
	case n.unit == nanos && nanosAsLong.In(f.conf):
		return types.Long
	case n.unit == nanos:
		return nil
	case n.local && inferNTZ.In(f.conf):
		return types.TimestampNTZ
	}
	return types.Timestamp
}

// integerTypeOf gives an unsigned integer the next wider type.
func integerTypeOf(n *node) *types.Type {
	var signed, unsigned *types.Type
	switch n.bits {
	case 8:
		signed, unsigned = types.Byte, types.Short
	case 16:
		signed, unsigned = types.Short, types.Int
	case 32:
		signed, unsigned = types.Int, types.Long
	case 64:
		signed, unsigned = types.Long, types.Decimal(int64Digits, 0)
	}
	if n.unsigned {
		return unsigned
	}
	return signed
}
