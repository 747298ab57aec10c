package vector_test

import (
	"fmt"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/data/vector/vectortest"
)

// benchmarkByType times a step on one batch of each common type, in the form that a filter or a join leaves.
func benchmarkByType(b *testing.B, step func(a *vector.Arena, v *vector.Vector)) {
	for _, t := range []*types.Type{types.Int, types.Long, types.String, types.Array(types.Int, true)} {
		b.Run(t.String(), func(b *testing.B) {
			r := vectortest.Rand(1)
			rows := make([]int32, vector.BatchSize)
			for i := range rows {
				rows[i] = r.Int32N(vector.BatchSize)
			}
			v := vectortest.Random(r, t, vector.BatchSize).Select(nil, rows)
			a := new(vector.Arena)
			for b.Loop() {
				step(a, v)
				a.Release(vector.Mark{})
			}
		})
	}
}

func BenchmarkGather(b *testing.B) {
	benchmarkByType(b, func(a *vector.Arena, v *vector.Vector) { v.Flat(a) })
}

func BenchmarkAppend(b *testing.B) {
	benchmarkByType(b, func(a *vector.Arena, v *vector.Vector) { vector.New(a, v.Type, v.Len).Append(v) })
}

func BenchmarkHashRows(b *testing.B) {
	benchmarkByType(b, func(a *vector.Arena, v *vector.Vector) { vector.HashRows(a, []*vector.Vector{v}, v.Len) })
}

func BenchmarkAppendRange(b *testing.B) {
	v := vectortest.Random(vectortest.Rand(1), types.String, vector.BatchSize)
	for _, rows := range []int{4, 16, 32} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			a := new(vector.Arena)
			for b.Loop() {
				out := vector.New(a, v.Type, v.Len)
				for lo := 0; lo < v.Len; lo += rows {
					out.AppendRange(v, lo, lo+rows)
				}
				a.Release(vector.Mark{})
			}
		})
	}
}
