package narrow

import (
	"slices"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/eval"
	"vonk/internal/engine/run/exec"
)

// Generate emits each input row once for every row that a generator makes from it, with that row's columns appended.
func Generate(t *exec.Task, node *plan.Generate, in exec.Input, emit kernel.Emit) error {
	call := node.Call.(*plan.GeneratorCall)
	program := eval.Compile(call.Args, node.Child.Output())
	generate := call.Fn.New()
	return in(func(batch *vector.Batch) error {
		args, err := program.Eval(t.Context, batch)
		if err != nil {
			return err
		}
		generated, from, err := generate(t.Context, args, batch.Len)
		if err != nil {
			return err
		}
		if len(from) == 0 {
			generated = vector.NewBatch(t.Arena, plan.TypesOf(node.Columns), 0)
		}
		if call.Outer {
			generated, from = withOuterRows(t.Arena, generated, from, batch.Len)
		}
		return t.Chunks(len(from), func(lo, hi int) error {
			cols := slices.Concat(batch.Select(t.Arena, from[lo:hi]).Cols, generated.Slice(t.Arena, lo, hi).Cols)
			return emit(&vector.Batch{Len: hi - lo, Cols: cols})
		})
	})
}

// withOuterRows adds a row of NULLs for each of the n input rows that generated none.
func withOuterRows(a *vector.Arena, generated *vector.Batch, from []int32, n int) (*vector.Batch, []int32) {
	all := vector.Alloc[int32](a, len(from)+n)[:0] // the input row of each output row
	places := vector.Alloc[int32](a, len(from))    // the output row of each generated row
	next := 0
	for row := range int32(n) {
		if next == len(from) || from[next] != row {
			all = append(all, row)
		}
		for ; next < len(from) && from[next] == row; next++ {
			places[next] = int32(len(all))
			all = append(all, row)
		}
	}
	if len(all) == len(from) {
		return generated, from
	}

	out := &vector.Batch{Len: len(all)}
	for _, col := range generated.Cols {
		out.Cols = append(out.Cols, vector.Interleave(a, []*vector.Vector{col}, [][]int32{places}, len(all)))
	}
	return out, all
}
