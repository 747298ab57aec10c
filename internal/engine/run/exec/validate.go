package exec

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/invariants"
)

// Validating returns an emit that first checks each batch that an operator emits, if the build has -tags invariants.
// Otherwise it returns emit itself.
func Validating(operator string, columns []*plan.Column, emit kernel.Emit) kernel.Emit {
	if !invariants.Enabled {
		return emit
	}
	return validating(operator, columns, emit)
}

func validating(operator string, columns []*plan.Column, emit kernel.Emit) kernel.Emit {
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
