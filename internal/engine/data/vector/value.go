package vector

import (
	"fmt"
	"strings"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
)

// Value returns a copy of a row as the Go value that types.Kind describes, or nil for NULL. It
// serves literals, planning and tests, and is too slow for data.
func (v *Vector) Value(row int) any {
	v, row = v.Locate(row)
	switch {
	case v.Nulls.Get(row):
		return nil
	case v.Type.Kind == types.KindDecimal:
		return v.Decimal(row)
	}
	switch v.Layout {
	case Bool:
		return At[bool](v, row)
	case Int8:
		return At[int8](v, row)
	case Int16:
		return At[int16](v, row)
	case Int32:
		return At[int32](v, row)
	case Float32:
		return At[float32](v, row)
	case Float64:
		return At[float64](v, row)
	case Interval:
		return At[types.CalendarInterval](v, row)
	case Bytes:
		return strings.Clone(v.Str(row))
	case List:
		return v.listValue(row)
	case Struct:
		fields := make([]any, len(v.Children))
		for i, child := range v.Children {
			fields[i] = child.Value(row)
		}
		return fields
	default:
		return At[int64](v, row)
	}
}

func (v *Vector) listValue(row int) any {
	lo, hi := v.Range(row)
	if v.Type.Kind == types.KindMap {
		entries := make([][2]any, hi-lo)
		for i := range entries {
			entries[i] = [2]any{v.Keys().Value(lo + i), v.Elements().Value(lo + i)}
		}
		return entries
	}
	elements := make([]any, hi-lo)
	for i := range elements {
		elements[i] = v.Elements().Value(lo + i)
	}
	return elements
}

// AppendValue appends what Value returns.
func (v *Vector) AppendValue(value any) {
	switch x := value.(type) {
	case nil:
		v.AppendNull()
	case bool:
		Push(v, x)
	case int8:
		Push(v, x)
	case int16:
		Push(v, x)
	case int32:
		Push(v, x)
	case int64:
		Push(v, x)
	case float32:
		Push(v, x)
	case float64:
		Push(v, x)
	case types.CalendarInterval:
		Push(v, x)
	case decimal.Int128:
		v.AppendDecimal(x)
	case string:
		v.AppendString(x)
	case [][2]any:
		for _, entry := range x {
			v.Children[0].AppendValue(entry[0])
			v.Children[1].AppendValue(entry[1])
		}
		v.EndList(v.Children[0].Len - len(x))
	case []any:
		if v.Layout == Struct {
			for i, field := range x {
				v.Children[i].AppendValue(field)
			}
			v.EndStruct()
			return
		}
		for _, element := range x {
			v.Children[0].AppendValue(element)
		}
		v.EndList(v.Children[0].Len - len(x))
	default:
		panic(fmt.Sprintf("vector: %T is not a value of %s", value, v.Type))
	}
}

// FromValues returns a flat vector of the values.
func FromValues(t *types.Type, values ...any) *Vector {
	v := New(nil, t, len(values))
	for _, value := range values {
		v.AppendValue(value)
	}
	return v
}
