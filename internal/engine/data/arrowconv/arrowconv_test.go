package arrowconv

import (
	"reflect"
	"testing"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/sparkerr"
)

// sample has a column of every type, each with two values and a NULL.
func sample() (*types.Type, *vector.Batch) {
	pair := types.Struct(types.Field{Name: "a", Type: types.Int, Nullable: true}, types.Field{Name: "a", Type: types.String})
	listsByName := types.Map(types.String, types.Array(types.Long, true), true)
	columns := []*vector.Vector{
		vector.FromValues(types.Null, nil, nil, nil),
		vector.FromValues(types.Boolean, true, nil, false),
		vector.FromValues(types.Byte, int8(-1), nil, int8(2)),
		vector.FromValues(types.Short, int16(-1), nil, int16(2)),
		vector.FromValues(types.Date, int32(-1), nil, int32(2)),
		vector.FromValues(types.Timestamp, int64(-1), nil, int64(2)),
		vector.FromValues(types.TimestampNTZ, int64(-1), nil, int64(2)),
		vector.FromValues(types.Time, int64(1000), nil, int64(2000)),
		vector.FromValues(types.IntervalOf(types.Hour, types.Minute), int64(-1), nil, int64(2)),
		vector.FromValues(types.YearMonth, int32(13), nil, int32(2)),
		vector.FromValues(types.Interval, types.CalendarInterval{Months: 1, Days: 2, Micros: -3}, nil, types.CalendarInterval{}),
		vector.FromValues(types.Float, float32(0.5), nil, float32(2)),
		vector.FromValues(types.Decimal(10, 2), decimal.FromInt64(-5), nil, decimal.FromInt64(7)),
		vector.FromValues(types.Decimal(38, 0), decimal.Int128{Hi: 9}, nil, decimal.FromInt64(7)),
		vector.FromValues(types.String, "é", nil, ""),
		vector.FromValues(types.Binary, "\xff", nil, "b"),
		vector.FromValues(types.Array(pair, true), []any{[]any{nil, "x"}, nil}, nil, []any{}),
		vector.FromValues(listsByName, [][2]any{{"k", []any{int64(1)}}}, nil, [][2]any{{"l", nil}}),
		vector.FromValues(types.Struct(), []any{}, nil, []any{}),
		vector.FromValues(types.Variant, []any{"\x00", "\x01\x00\x00"}, nil, []any{"\x04", "\x01\x00\x00"}),
	}
	batch := vectortest.BatchOf(columns...)
	return schemaOf(vectortest.TypesOf(batch)...), batch
}

func schemaOf(columns ...*types.Type) *types.Type {
	schema := types.Struct()
	for _, t := range columns {
		schema.Fields = append(schema.Fields, types.Field{Name: "c", Type: t, Nullable: true})
	}
	return schema
}

func TestEveryFormMakesTheRoundTrip(t *testing.T) {
	schema := schemaOf(vectortest.Types...)
	encoder := NewEncoder(schema.Fields, "UTC")
	r := vectortest.Rand(1)
	flat := vectortest.RandomBatch(r, vectortest.Types, 70)
	for _, form := range vectortest.Forms {
		var got []string
		for _, batch := range form.Encode(r, flat) {
			stream, err := encoder.Append(nil, batch)
			if err != nil {
				t.Fatal(err)
			}
			_, decoded, err := Decode(stream, schema)
			if err != nil {
				t.Fatal(err)
			}
			if err := decoded[0].Validate(vectortest.Types); err != nil {
				t.Fatalf("%s: %v", form, err)
			}
			got = append(got, vectortest.Rows(decoded...)...)
		}
		if err := vectortest.Diff(got, vectortest.Rows(flat)); err != nil {
			t.Errorf("%s: %v", form, err)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	schema, whole := sample()
	encoder := NewEncoder(schema.Fields, "UTC")
	for _, batch := range []*vector.Batch{whole, whole.Select(nil, []int32{2, 0, 0, 1}), whole.Slice(nil, 1, 2), whole.Slice(nil, 0, 0)} {
		stream, err := encoder.Append(nil, batch)
		if err != nil {
			t.Fatal(err)
		}
		found, batches, err := Decode(stream, schema)
		if err != nil || !found.Equal(schema) || len(batches) != 1 || batches[0].Len != batch.Len {
			t.Fatalf("decoded %v in %d batches: %v", found, len(batches), err)
		}
		for row := range batch.Len {
			if got, want := batches[0].Row(row), batch.Row(row); !reflect.DeepEqual(got, want) {
				t.Errorf("row %d is %v, want %v", row, got, want)
			}
		}
	}
}

func TestInvalidUTF8IsReplaced(t *testing.T) {
	batch := &vector.Batch{Len: 2, Cols: []*vector.Vector{vector.FromValues(types.String, "a\xffb", "c")}}
	stream, err := NewEncoder([]types.Field{{Type: types.String}}, "UTC").Append(nil, batch)
	if err != nil {
		t.Fatal(err)
	}
	_, batches, err := Decode(stream, nil)
	if err != nil || batches[0].Cols[0].Str(0) != "a\uFFFDb" || batches[0].Cols[0].Str(1) != "c" {
		t.Errorf("got %v, %v", batches, err)
	}
}

func TestCutStreamIsAnError(t *testing.T) {
	schema, batch := sample()
	stream, err := NewEncoder(schema.Fields, "UTC").Append(nil, batch)
	if err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{0, 5, 100, len(stream) - 20} {
		if _, _, err := Decode(stream[:size], nil); sparkerr.Condition(err) != "INVALID_ARROW_DATA" {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}
