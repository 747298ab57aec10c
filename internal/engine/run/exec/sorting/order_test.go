package sorting

import (
	"slices"
	"strings"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
	"vonk/internal/engine/sparkerr"
)

func TestParallelSortIsTheSerialOne(t *testing.T) {
	n := 3 * parallelRows
	keys := vectortest.RandomBatch(vectortest.Rand(1), []*types.Type{types.Int, types.String}, n).Cols
	order := Order{{Descending: true}, {}}
	if !slices.Equal(order.Permutation(keys, n, 4), order.Permutation(keys, n, 1)) {
		t.Error("four cores give another order than one")
	}
}

func TestPanicInAnotherGoroutineReachesTheCaller(t *testing.T) {
	// Only the two least rows tie, so only the goroutine that sorts the lower half reads the second key, which has no rows.
	first := vector.Sequence(nil, 0, 2*parallelRows)
	first[1] = 0
	keys := []*vector.Vector{vector.Of(types.Int, first), vector.New(nil, types.Int, 0)}
	err := func() (err error) {
		defer sparkerr.Recover(&err)
		Order{{}, {}}.Permutation(keys, len(first), 2)
		return nil
	}()
	if err == nil || !strings.Contains(err.Error(), "index out of range") {
		t.Errorf("got %v, want the panic", err)
	}
}
