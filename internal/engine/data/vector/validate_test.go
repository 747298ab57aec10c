package vector_test

import (
	"strings"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/invariants"
)

func TestValidateFindsEachFault(t *testing.T) {
	list := types.Array(types.Struct(types.Field{Name: "text", Type: types.String, Nullable: true}), true)
	columns := []*types.Type{types.Boolean, types.Decimal(9, 2), list}
	const flag, amount, nested = 0, 1, 2
	field := func(b *vector.Batch) *vector.Vector { return b.Cols[nested].Elements().Children[0] }

	faults := map[string]func(b *vector.Batch){
		"has 2 columns":            func(b *vector.Batch) { b.Cols = b.Cols[:2] },
		"is nil":                   func(b *vector.Batch) { b.Cols[flag] = nil },
		"has 2 rows, want 3":       func(b *vector.Batch) { b.Len = 3 },
		"its type is decimal(9,3)": func(b *vector.Batch) { b.Cols[amount].Type = types.Decimal(9, 3) },
		"does not suit":            func(b *vector.Batch) { b.Cols[amount] = b.Cols[amount].Wide(nil) },
		"bytes of data":            func(b *vector.Batch) { b.Cols[amount].Data = b.Cols[amount].Data[:8] },
		"bitmap has 0 words":       func(b *vector.Batch) { b.Cols[flag].Nulls = vector.Bitmap{} },
		"bits past the last row":   func(b *vector.Batch) { b.Cols[flag].Nulls.Set(2) },
		"boolean is stored as 2":   func(b *vector.Batch) { b.Cols[flag].Data[0] = 2 },
		"index but no base":        func(b *vector.Batch) { b.Cols[flag].Index = []int32{0, 1} },
		"index 2 is outside":       func(b *vector.Batch) { b.Cols[flag] = b.Cols[flag].Select(nil, []int32{0, 2}) },
		"index -1 is outside":      func(b *vector.Batch) { b.Cols[flag] = b.Cols[flag].Select(nil, []int32{-1, 0}) },
		"has 0 children":           func(b *vector.Batch) { b.Cols[nested].Children = nil },
		"field 0 has 2 rows":       func(b *vector.Batch) { field(b).AppendNull() },
		"row 1: the span":          func(b *vector.Batch) { vector.Values[vector.Span](b.Cols[nested])[1].Off = 9 },
		"child 0, row 0: the span": func(b *vector.Batch) { field(b).Heap = nil },
		"index has 1 entries": func(b *vector.Batch) {
			b.Cols[flag] = b.Cols[flag].Select(nil, []int32{0, 1})
			b.Cols[flag].Index = []int32{0}
		},
		"base is not flat": func(b *vector.Batch) {
			b.Cols[flag] = vector.Const(types.Boolean, true, 2)
			b.Cols[flag].Base = vector.Const(types.Boolean, true, 1)
		},
		"constant is empty": func(b *vector.Batch) {
			b.Cols[flag] = vector.Const(types.Boolean, true, 2)
			b.Cols[flag].Base.Reset()
		},
	}
	for want, damage := range faults {
		batch := vectortest.BatchOf(
			vector.FromValues(types.Boolean, true, nil),
			vector.FromValues(columns[amount], nil, nil),
			vector.FromValues(list, []any{[]any{"x"}}, nil),
		)
		if err := batch.Validate(columns); err != nil {
			t.Fatal(err)
		}
		damage(batch)
		if err := batch.Validate(columns); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestReleasedMemoryIsPoisonedOnlyWithInvariants(t *testing.T) {
	a := new(vector.Arena)
	flags := vector.FromValues(types.Boolean, true, false)
	mark := a.Mark()
	var stale []*vector.Vector
	for range 20 { // over several pages
		stale = append(stale, flags.Select(a, vector.Zeroed[int32](a, 20_000)))
	}
	a.Release(mark)
	for i, v := range stale {
		if err := v.Validate(types.Boolean, v.Len); (err != nil) != invariants.Enabled {
			t.Errorf("validating vector %d after its release gives %v", i, err)
		}
	}
}
