package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
)

func TestSelectionAgreesWithSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		values, distinct := make([]int, 1+r.IntN(500)), 1+r.IntN(1<<r.IntN(12))
		for i := range values {
			values[i] = r.IntN(distinct)
		}
		sorted := slices.Sorted(slices.Values(values))
		for range 3 {
			if rank := r.IntN(len(values)); nth(values, rank) != sorted[rank] {
				t.Fatalf("rank %d of %v", rank, values)
			}
		}
	}
}

func TestMergedQuantilesKeepTheirAccuracy(t *testing.T) {
	const count, relativeError = 60000, 0.01
	merged := &quantiles{relativeError: relativeError}
	for ranks := range slices.Chunk(rand.New(rand.NewPCG(3, 4)).Perm(count), 7001) {
		part := &quantiles{relativeError: relativeError}
		for _, rank := range ranks {
			_ = part.Add(vector.Of(types.Long, []int64{int64(rank)}), 0)
		}
		state, _ := part.AppendState(nil)
		if err := merged.Merge(string(state)); err != nil {
			t.Fatal(err)
		}
	}
	for fraction := 0.0; fraction <= 1; fraction += 1.0 / 64 {
		if got := merged.query(fraction); math.Abs(got-fraction*count) > relativeError*count {
			t.Errorf("percentile %v is %v", fraction, got)
		}
	}
}
