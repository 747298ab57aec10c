package spill

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

func TestBatchesComeBackAsTheyWent(t *testing.T) {
	columns := []*types.Type{types.Long, types.Int, types.String, types.Double, types.Array(types.String, true)}
	file := NewFile(In(t.TempDir()), columns)
	r := rand.New(rand.NewPCG(1, 2))
	defer file.Close()
	var scratch Scratch
	for range 300 {
		batch := vector.NewBatch(nil, columns, 0)
		shift := r.IntN(65)
		base := []int64{0, -5, math.MinInt64, math.MaxInt64}[r.IntN(4)]
		for batch.Len = r.IntN(100); batch.Cols[0].Len < batch.Len; {
			x := base + int64(r.Uint64()>>shift)
			text := strings.Repeat("é", r.IntN(200))
			for i, value := range []any{x, int32(x), text, float64(x), []any{text, nil, ""}[:r.IntN(4)]} {
				if r.IntN(20) == 0 {
					value = nil
				}
				batch.Cols[i].AppendValue(value)
			}
		}
		extent, err := file.Write(&scratch, batch)
		if err != nil {
			t.Fatal(err)
		}
		got, err := file.Read(&scratch, extent)
		if err != nil || got.Len != batch.Len {
			t.Fatalf("got %v, %v", got, err)
		}
		for row := range batch.Len {
			if !reflect.DeepEqual(got.Row(row), batch.Row(row)) {
				t.Fatalf("got %v, want %v", got.Row(row), batch.Row(row))
			}
		}
	}
}
