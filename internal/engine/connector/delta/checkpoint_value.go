package delta

import (
	"reflect"
	"strings"

	"vonk/internal/engine/data/types"
)

// columnType returns the type in which a checkpoint stores what JSON stores in a Go type.
func columnType(t reflect.Type) *types.Type {
	switch t.Kind() {
	case reflect.Pointer:
		return columnType(t.Elem())
	case reflect.Slice:
		return types.Array(columnType(t.Elem()), true)
	case reflect.Map:
		return types.Map(types.String, columnType(t.Elem()), true)
	case reflect.Struct:
		var fields []types.Field
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			fields = append(fields, types.Field{Name: name, Type: columnType(field.Type), Nullable: true})
		}
		return types.Struct(fields...)
	case reflect.Bool:
		return types.Boolean
	case reflect.Int32:
		return types.Int
	case reflect.Int64:
		return types.Long
	case reflect.String:
		return types.String
	default:
		return nil // Only commitInfo has other types, and a checkpoint leaves it out.
	}
}

// decodeValue sets dst from a value, as vector.Value gives it, of dst's columnType.
func decodeValue(dst reflect.Value, value any) {
	if value == nil {
		return
	}
	switch dst.Kind() {
	case reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		decodeValue(dst.Elem(), value)
	case reflect.Slice:
		dst.Set(reflect.MakeSlice(dst.Type(), len(value.([]any)), len(value.([]any))))
		for i, element := range value.([]any) {
			decodeValue(dst.Index(i), element)
		}
	case reflect.Map:
		dst.Set(reflect.MakeMap(dst.Type()))
		for _, entry := range value.([][2]any) {
			key, _ := entry[0].(string)
			element := reflect.New(dst.Type().Elem()).Elem()
			decodeValue(element, entry[1])
			dst.SetMapIndex(reflect.ValueOf(key), element)
		}
	case reflect.Struct:
		for i, field := range value.([]any) {
			decodeValue(dst.Field(i), field)
		}
	default:
		dst.Set(reflect.ValueOf(value))
	}
}

// encodeValue is the reverse of decodeValue. What JSON would leave out is NULL.
func encodeValue(src reflect.Value) any {
	switch src.Kind() {
	case reflect.Pointer:
		if src.IsNil() {
			return nil
		}
		return encodeValue(src.Elem())
	case reflect.Slice:
		if src.IsNil() {
			return nil
		}
		elements := []any{}
		for _, element := range src.Seq2() {
			elements = append(elements, encodeValue(element))
		}
		return elements
	case reflect.Map:
		entries := [][2]any{}
		for key, element := range src.Seq2() {
			entries = append(entries, [2]any{key.String(), encodeValue(element)})
		}
		return entries
	case reflect.Struct:
		values := make([]any, src.NumField())
		for field, value := range src.Fields() {
			isOmitted := value.IsZero() && strings.Contains(field.Tag.Get("json"), ",omit")
			if !isOmitted {
				values[field.Index[0]] = encodeValue(value)
			}
		}
		return values
	default:
		return src.Interface()
	}
}
