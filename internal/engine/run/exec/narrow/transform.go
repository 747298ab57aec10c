package narrow

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/exec/sorting"
)

// MapPartitions passes a partition through a user's function.
func MapPartitions(t *exec.Task, node *plan.MapPartitions, in exec.Input, emit kernel.Emit) error {
	stream, err := node.Fn.Start(t.Context, func(batch *vector.Batch) error { return t.EmitAll(batch, emit) })
	if err != nil {
		return err
	}
	if err := in(stream.Push); err != nil {
		return err
	}
	return stream.Finish()
}

// MapGroups passes each group of inputs that are sorted by their keys through a user's function.
func MapGroups(t *exec.Task, node *plan.MapGroups, inputs []*sorting.Cursor, emit kernel.Emit) error {
	var stream kernel.GroupStream // started by the first group, since most partitions of a small input have none
	memory := t.Reserve()
	groups := make([]*vector.Batch, len(inputs))
	for i, input := range node.Inputs {
		groups[i] = vector.NewBatch(nil, plan.TypesOf(input.Output()[:node.Widths[i]]), 0)
	}
	for {
		key, err := sorting.NextKey(1, inputs...)
		if key == nil {
			if err != nil || stream == nil {
				return err
			}
			return stream.Finish()
		}
		var held int64
		for i, group := range groups {
			group.Reset()
			err := inputs[i].Through(key)(func(batch *vector.Batch) error {
				group.Append(&vector.Batch{Len: batch.Len, Cols: batch.Cols[:len(group.Cols)]})
				return memory.Require(held+group.Size(), "One group of "+node.Fn.Name)
			})
			held += group.Size()
			if err != nil {
				return err
			}
		}
		if stream == nil {
			if stream, err = node.Fn.Start(t.Context, func(batch *vector.Batch) error { return t.EmitAll(batch, emit) }); err != nil {
				return err
			}
		}
		if err := t.Scoped(func() error { return stream.Group(&vector.Batch{Len: 1, Cols: key[:len(node.Keys[0])]}, groups) }); err != nil {
			return err
		}
	}
}
