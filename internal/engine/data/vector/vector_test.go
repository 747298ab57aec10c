package vector_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"vonk/internal/engine/data/decimal"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
)

// eachVector calls test with a random column of every type in every form, and with its rows as text.
func eachVector(t *testing.T, test func(r *rand.Rand, a *vector.Arena, v *vector.Vector, rows []string) error) {
	for seed, columnType := range vectortest.Types {
		r := vectortest.Rand(seed)
		flat := vectortest.BatchOf(vectortest.Random(r, columnType, 150))
		for _, form := range vectortest.Forms {
			for _, batch := range form.Encode(r, flat) {
				if err := test(r, new(vector.Arena), batch.Cols[0], vectortest.Rows(batch)); err != nil {
					t.Fatalf("%s, %s: %v", columnType, form, err)
				}
			}
		}
	}
}

// expect returns an error unless v is valid and has the rows.
func expect(v *vector.Vector, want []string) error {
	if err := v.Validate(v.Type, len(want)); err != nil {
		return err
	}
	return vectortest.Diff(vectortest.Rows(vectortest.BatchOf(v)), want)
}

const nullRow = "[NULL]"

func randomRows(r *rand.Rand, below int) []int32 {
	rows := make([]int32, r.IntN(2*below))
	for i := range rows {
		rows[i] = r.Int32N(int32(below))
	}
	return rows
}

func at(texts []string, rows []int32) []string {
	picked := make([]string, len(rows))
	for i, row := range rows {
		picked[i] = texts[row]
	}
	return picked
}

func TestViews(t *testing.T) {
	eachVector(t, func(r *rand.Rand, a *vector.Arena, v *vector.Vector, rows []string) error {
		picked := randomRows(r, v.Len)
		lo := r.IntN(v.Len)
		hi := lo + r.IntN(v.Len-lo+1)
		return cmp.Or(
			expect(v.Flat(a), rows),
			expect(v.Select(a, picked), at(rows, picked)),
			expect(v.Select(a, picked).Flat(a), at(rows, picked)),
			expect(v.Slice(a, lo, hi), rows[lo:hi]),
			expect(v.Repeat(a, lo, 70), slices.Repeat(rows[lo:lo+1], 70)),
			expect(v.Repeat(a, lo, 70).Flat(a), slices.Repeat(rows[lo:lo+1], 70)),
		)
	})
}

func TestAppendCopiesDeeply(t *testing.T) {
	eachVector(t, func(r *rand.Rand, a *vector.Arena, v *vector.Vector, rows []string) error {
		source := vector.New(a, v.Type, 0)
		source.Append(v)
		lo := r.IntN(v.Len)
		out := vector.New(nil, v.Type, 0)
		out.AppendRow(v, lo)
		out.AppendNull()
		out.Append(source)
		out.AppendRange(v, lo, v.Len)

		source.Reset()
		source.Append(vectortest.Random(r, v.Type, v.Len))
		return expect(out, slices.Concat([]string{rows[lo], nullRow}, rows, rows[lo:]))
	})
}

func TestWithNullsAndInterleave(t *testing.T) {
	eachVector(t, func(r *rand.Rand, a *vector.Arena, v *vector.Vector, rows []string) error {
		nulls := vector.NewBitmap(a, v.Len)
		want := slices.Clone(rows)
		var parts [2][]int32
		for row := range v.Len {
			if part := r.IntN(3); part < len(parts) {
				parts[part] = append(parts[part], int32(row))
			} else {
				nulls.Set(row)
				want[row] = nullRow
			}
		}
		merged := vector.Interleave(a, []*vector.Vector{v.Select(a, parts[0]), v.Select(a, parts[1])}, parts[:], v.Len)
		return cmp.Or(expect(v.WithNulls(a, nulls), want), expect(merged, want), expect(v, rows))
	})
}

func TestEqualRowsHaveEqualHashesInEveryForm(t *testing.T) {
	for seed, columnType := range vectortest.Types {
		r := vectortest.Rand(seed)
		v := vectortest.Random(r, columnType, 80)
		hashes := vector.HashRows(nil, []*vector.Vector{v}, v.Len)
		for x := range v.Len {
			for y := range v.Len {
				order := vector.Compare(v, x, v, y)
				if order != -vector.Compare(v, y, v, x) || (order == 0 && hashes[x] != hashes[y]) {
					t.Fatalf("%v and %v compare as %d, and hash to %x and %x", v.Value(x), v.Value(y), order, hashes[x], hashes[y])
				}
			}
		}
		hash := func(a *vector.Arena, args *vector.Batch) (*vector.Vector, error) {
			return vector.Of(types.Long, vector.HashRows(a, args.Cols, args.Len)), nil
		}
		if err := vectortest.CheckForms(r, vectortest.BatchOf(v), types.Long, hash); err != nil {
			t.Errorf("%s: %v", columnType, err)
		}
	}
}

func TestCompareOrdersAsSparkDoes(t *testing.T) {
	for _, ascending := range []*vector.Vector{
		vector.FromValues(types.Double, nil, math.Inf(-1), -1.0, 0.0, math.Inf(1), math.NaN()),
		vector.FromValues(types.String, nil, "", "B", "a", "ab", "é"),
		vector.FromValues(types.Decimal(38, 0), decimal.Pow10(30).Neg(), decimal.FromInt64(-1), decimal.Pow10(30)),
		vector.FromValues(types.Array(types.Int, true), nil, []any{}, []any{nil}, []any{int32(1)}, []any{int32(1), nil}, []any{int32(2)}),
	} {
		for row := 1; row < ascending.Len; row++ {
			if vector.Compare(ascending, row-1, ascending, row) >= 0 {
				t.Errorf("%v does not come before %v", ascending.Value(row-1), ascending.Value(row))
			}
		}
	}
	narrow := vector.FromValues(types.Decimal(38, 0), decimal.FromInt64(-7))
	if vector.Compare(narrow, 0, narrow.Wide(nil), 0) != 0 || vector.Compare(narrow.Wide(nil), 0, narrow, 0) != 0 {
		t.Error("a decimal differs from itself in wide storage")
	}
}

func TestTrueRowsAndComplement(t *testing.T) {
	v := vectortest.Irregular(vectortest.Rand(1), vector.FromValues(types.Boolean, true, nil, false, nil, true, nil))
	rows := v.TrueRows(nil)
	if rest := vector.Complement(nil, rows, v.Len); !slices.Equal(rows, []int32{0, 4}) || !slices.Equal(rest, []int32{1, 2, 3, 5}) {
		t.Errorf("the true rows are %v, and the others %v", rows, rest)
	}
}

func TestArenaReusesWhatIsReleased(t *testing.T) {
	a := new(vector.Arena)
	kept := vector.Sequence(a, 0, 100)
	mark := a.Mark()
	first := vector.Alloc[int64](a, 1000)
	for range 100 { // over several pages
		clear(vector.Alloc[int64](a, 4000))
	}
	a.Release(mark)
	if again := vector.Zeroed[int64](a, 1000); &again[0] != &first[0] || slices.Max(again) != 0 || slices.Min(again) != 0 {
		t.Error("the arena did not give the released memory again, zeroed")
	}
	if !slices.Equal(kept, vector.Sequence(nil, 0, 100)) {
		t.Error("memory from before the mark has changed")
	}
}
