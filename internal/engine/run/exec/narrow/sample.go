package narrow

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	javarandom "vonk/internal/engine/java/random"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
)

// Sample keeps rows at random. A seed keeps the rows that it keeps on Spark.
func Sample(t *exec.Task, node *plan.Sample, in exec.Input, emit kernel.Emit) error {
	generator := javarandom.NewXORShift(node.Seed + int64(t.Partition))
	copies := func() int {
		if draw := generator.Float64(); draw >= node.Lower && draw < node.Upper {
			return 1
		}
		return 0
	}
	if node.WithReplacement {
		copies = javarandom.NewPoisson(node.Upper-node.Lower, node.Seed, t.Partition).Next
	}
	return in(func(batch *vector.Batch) error {
		rows := vector.Alloc[int32](t.Arena, batch.Len)[:0]
		for row := range int32(batch.Len) {
			for range copies() {
				rows = append(rows, row)
			}
		}
		return t.EmitAll(batch.Select(t.Arena, rows), emit)
	})
}
