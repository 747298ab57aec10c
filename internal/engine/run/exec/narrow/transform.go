package narrow

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/memory"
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

// MapGroups passes each group through a user's function. The inputs are sorted by their keys.
func MapGroups(t *exec.Task, node *plan.MapGroups, inputs []*sorting.Cursor, emit kernel.Emit) error {
	key, err := sorting.NextKey(1, inputs...)
	if key == nil || err != nil {
		return err // Most partitions of a small input are empty, and need not start the function.
	}
	stream, err := node.Fn.Start(t.Context, func(batch *vector.Batch) error { return t.EmitAll(batch, emit) })
	if err != nil {
		return err
	}

	reservation := t.Reserve()
	what := "One group of " + node.Fn.Name
	groups := make([]*vector.Batch, len(inputs))
	for i, input := range node.Inputs {
		groups[i] = vector.NewBatch(nil, plan.TypesOf(input.Output()[:node.Widths[i]]), 0)
	}
	for key != nil {
		if err := readGroup(inputs, key, groups, reservation, what); err != nil {
			return err
		}
		keyRow := &vector.Batch{Len: 1, Cols: key[:len(node.Keys[0])]}
		if err := t.Scoped(func() error { return stream.Group(keyRow, groups) }); err != nil {
			return err
		}
		if key, err = sorting.NextKey(1, inputs...); err != nil {
			return err
		}
	}
	return stream.Finish()
}

// readGroup fills each of groups with the rows that its input has for a key.
func readGroup(inputs []*sorting.Cursor, key []*vector.Vector, groups []*vector.Batch, reservation *memory.Reservation, what string) error {
	var held int64
	for i, group := range groups {
		group.Reset()
		err := inputs[i].UpTo(key)(func(batch *vector.Batch) error {
			group.Append(&vector.Batch{Len: batch.Len, Cols: batch.Cols[:len(group.Cols)]})
			return reservation.Require(held+group.Size(), what)
		})
		if err != nil {
			return err
		}
		held += group.Size()
	}
	return nil
}
