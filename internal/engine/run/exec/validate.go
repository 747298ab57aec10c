package exec

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// Validating returns an emit that first checks each batch that an operator emits. It reads every row, so it is for tests
// and for builds with -tags invariants.
func Validating(operator string, columns []*plan.Column, emit kernel.Emit) kernel.Emit {
	columnTypes := plan.TypesOf(columns)
	return func(batch *vector.Batch) error {
		if batch.Len <= 0 {
			return sparkerr.Internal("%s emitted an empty batch", operator)
		}
		if err := batch.Validate(columnTypes); err != nil {
			return sparkerr.Internal("%s emitted an invalid batch: %v", operator, err)
		}
		return emit(batch)
	}
}
