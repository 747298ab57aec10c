package parquet

import (
	"cmp"
	"fmt"
	"slices"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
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

// fieldType is typeOf, but for a repeated field outside any list, which is a list by itself.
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
	return nil, sparkerr.Analysis.New("PARQUET_TYPE_ILLEGAL", "The Parquet column `%s` is %s, which no Spark type stands for. %s", n.dotted(), n.describe(), advice)
}

// leafType returns nil if Spark has no type for the leaf.
func (f *Format) leafType(n *node) *types.Type {
	binary := n.physical == byteArray
	switch n.logical {
	case noLogical, logNull:
		if n.logical == logNull && respectUnknown.In(f.conf) {
			return types.Null
		}
		if binary && binaryAsString.In(f.conf) {
			return types.String
		}
		return [...]*types.Type{types.Boolean, types.Int, types.Long, types.Timestamp, types.Float, types.Double, types.Binary, types.Binary}[n.physical]
	case logString, logEnum, logJSON:
		return when(binary, types.String)
	case logBSON:
		return when(binary, types.Binary)
	case logDecimal:
		return when(n.precision > 0 && n.precision <= types.MaxPrecision && n.scale >= 0 && n.scale <= n.precision, types.Decimal(n.precision, n.scale))
	case logDate:
		return when(n.physical == int32Type, types.Date)
	case logTime:
		return when(n.physical == int64Type && n.unit == micros && n.local, types.Time)
	case logTimestamp:
		if n.unit == nanos {
			return when(nanosAsLong.In(f.conf), types.Long)
		}
		if n.local && inferNTZ.In(f.conf) {
			return types.TimestampNTZ
		}
		return types.Timestamp
	case logInteger:
		size := slices.Index([]int{8, 16, 32, 64}, n.bits)
		if size < 0 {
			return nil
		}
		if n.unsigned {
			size++
		}
		return [...]*types.Type{types.Byte, types.Short, types.Int, types.Long, types.Decimal(20, 0)}[size]
	}
	return nil
}

func when(condition bool, t *types.Type) *types.Type {
	if condition {
		return t
	}
	return nil
}

// merge returns the type that has the fields of both, as mergeSchema does.
func (f *Format) merge(a, b *types.Type, path string) (merged *types.Type, err error) {
	switch {
	case a.Equal(b) && a.Unsupported() == b.Unsupported(), b.Kind == types.KindNull:
		return a, nil
	case a.Kind == types.KindNull:
		return b, nil
	case a.Kind != b.Kind:
	case a.Collation != b.Collation || ((a.UserDefined != "" || b.UserDefined != "") && a.Unsupported() != b.Unsupported()):
		return nil, fmt.Errorf("`%s` has %s in only some of the files", path[1:], cmp.Or(a.Unsupported(), b.Unsupported()))
	case a.Kind == types.KindDecimal && a.Scale == b.Scale:
		return types.Decimal(max(a.Precision, b.Precision), a.Scale), nil
	case a.Kind == types.KindYearMonth || a.Kind == types.KindDayTime:
		return types.IntervalOf(min(a.Start, b.Start), max(a.End, b.End)), nil
	case a.Kind == types.KindArray || a.Kind == types.KindMap:
		both := *a
		if both.Elem, err = f.merge(a.Elem, b.Elem, path); err == nil && a.Key != nil {
			both.Key, err = f.merge(a.Key, b.Key, path)
		}
		return &both, err
	case a.Kind == types.KindStruct:
		fields := slices.Clone(a.Fields)
		for _, field := range b.Fields {
			if i := files.FieldIndex(a.Fields, field.Name, f.conf); i < 0 {
				fields = append(fields, field)
			} else if fields[i].Type, err = f.merge(fields[i].Type, field.Type, path+"."+field.Name); err != nil {
				return nil, err
			}
		}
		return types.Struct(fields...), nil
	}
	return nil, fmt.Errorf("`%s` is %s there and %s in the files before it", path[1:], b.SQL(), a.SQL())
}
