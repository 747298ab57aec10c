package keytable

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

// With half a million keys, some share the half of the hash that a slot holds.
func TestEqualKeysAndNoOthersShareANumber(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	dictionary := func() *vector.Vector {
		v := vector.New(nil, types.String, 0)
		for range 3000 {
			v.AppendString(fmt.Sprint(r.IntN(2000)))
		}
		v.AppendNull()
		v.Stable = true
		return v
	}
	table := New([]*types.Type{types.String, types.String})
	want := map[[2]any]int32{}
	dictionaries := []*vector.Vector{dictionary(), dictionary()}
	for turn := range 150 {
		batch := &vector.Batch{Len: vector.BatchSize}
		for i, base := range dictionaries {
			rows := make([]int32, batch.Len)
			for row := range rows {
				rows[row] = r.Int32N(int32(base.Len))
			}
			batch.Cols = append(batch.Cols, base.Select(nil, rows))
			if r.IntN(20) == 0 {
				dictionaries[i] = dictionary()
			}
		}
		for row, id := range table.Insert(nil, batch) {
			key := [2]any(batch.Row(row))
			if known, ok := want[key]; (ok && known != id) || [2]any(table.Keys.Row(int(id))) != key {
				t.Fatalf("in batch %d, %v has the number of %v", turn, key, table.Keys.Row(int(id)))
			}
			want[key] = id
		}
	}
	if table.Len() != len(want) {
		t.Errorf("%d keys, want %d", table.Len(), len(want))
	}
}
