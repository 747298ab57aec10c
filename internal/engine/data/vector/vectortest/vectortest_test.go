package vectortest

import (
	"errors"
	"strings"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

func TestEveryFormHasTheSameRows(t *testing.T) {
	columns := append([]*types.Type{types.Null, types.Variant, types.Time, types.Decimal(1, 0)}, Types...)
	for seed := range 10 {
		r := Rand(seed)
		batch := RandomBatch(r, columns, r.IntN(100))
		for _, form := range Forms {
			batches := form.Encode(r, batch)
			for _, encoded := range batches {
				if err := encoded.Validate(columns); err != nil {
					t.Fatalf("seed %d, %s: %v", seed, form, err)
				}
			}
			if err := Diff(Rows(batches...), Rows(batch)); err != nil {
				t.Errorf("seed %d, %s: %v", seed, form, err)
			}
		}
	}
}

func TestCheckFormsFindsMistakes(t *testing.T) {
	tests := []struct {
		name    string
		compute func(arg *vector.Vector) (*vector.Vector, error)
		want    string // in the error; empty for none
	}{
		{"correct", func(arg *vector.Vector) (*vector.Vector, error) { return arg.Clone(), nil }, ""},
		{"always fails", func(*vector.Vector) (*vector.Vector, error) { return nil, errors.New("failed") }, ""},
		{"ignores the index", func(arg *vector.Vector) (*vector.Vector, error) { return arg.Storage(), nil }, "not valid"},
		{"reads under NULLs", func(arg *vector.Vector) (*vector.Vector, error) {
			return vector.Of(types.Long, vector.Values[int64](arg.Flat(nil))), nil
		}, "irregular input: row"},
		{"refuses constants", func(arg *vector.Vector) (*vector.Vector, error) {
			if arg.IsConst() {
				return nil, errors.New("failed")
			}
			return arg, nil
		}, "constant input gives the error"},
		{"writes to its argument", func(arg *vector.Vector) (*vector.Vector, error) {
			clear(arg.Storage().Data)
			return arg, nil
		}, "arguments were changed"},
	}
	for _, test := range tests {
		r := Rand(1)
		args := BatchOf(Random(r, types.Long, 50))
		err := CheckForms(r, args, types.Long, func(_ *vector.Arena, args *vector.Batch) (*vector.Vector, error) {
			return test.compute(args.Cols[0])
		})
		if (err == nil) != (test.want == "") || (err != nil && !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%s: got %v, want %q", test.name, err, test.want)
		}
	}
}
