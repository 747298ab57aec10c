package collection

import (
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// arenaSteps is how many calls of a lambda may leave their temporaries in the arena. Later ones use the heap, so that
// memory does not grow with the length of the longest array.
const arenaSteps = 32

func bindAggregate(c *function.Call) (plan.Expr, error) {
	array, err := expectArray(c, 0)
	if err != nil {
		return nil, err
	}
	if c.Args[1] == nil {
		return nil, misplacedLambda(c)
	}

	state := types.Field{Name: "state", Type: c.Type(1).AsNullable(), Nullable: true}
	element := types.Field{Name: "element", Type: array.Elem, Nullable: array.ElemNullable}
	if _, err := bindLambda(c, 2, 0, state, element); err != nil {
		return nil, err
	}
	if err := expectResult(c, 2, state.Type); err != nil {
		return nil, err
	}
	if len(c.Args) == 3 {
		params := columnsOf([]types.Field{state})
		c.Args = append(c.Args[:3:3], &plan.Lambda{Params: params, Body: params[0]})
		c.ShowAs(c.Name, "lambdafunction(namedlambdavariable(), namedlambdavariable())")
	} else if _, err := bindLambda(c, 3, 0, state); err != nil {
		return nil, err
	}

	compute := func(ctx *kernel.Context, args []*vector.Vector, lambdas []kernel.Lambda, n int) (*vector.Vector, error) {
		states, err := fold(ctx, state.Type, args[0], args[1], lambdas[0])
		if err != nil {
			return nil, err
		}
		present := vector.NullsOf(ctx.Arena, n, args[0]).Unset(ctx.Arena, n)
		results, err := lambdas[1](ctx, []*vector.Vector{states.Select(ctx.Arena, present)}, present)
		if err != nil || len(present) == n {
			return results, err
		}
		return vector.Interleave(ctx.Arena, []*vector.Vector{results}, [][]int32{present}, n), nil
	}
	call := higherOrder(c, c.Type(3), 1, compute)
	call.Fn.Nullable = call.Fn.Nullable || c.Args[3].IsNullable()
	call.Fn.Reads = func(args []*vector.Vector, arg, row int) bool { return arg == 0 || !args[0].IsNull(row) }
	return call, nil
}

// fold merges the first element of every array into its state, then the second, and so on.
func fold(ctx *kernel.Context, t *types.Type, arrays, states *vector.Vector, merge kernel.Lambda) (*vector.Vector, error) {
	n := arrays.Len
	finished := vector.New(ctx.Arena, t, n)
	places := vector.Alloc[int32](ctx.Arena, n)
	active := vector.Sequence(ctx.Arena, 0, n)
	for step := 0; len(active) > 0; step++ {
		if step == arenaSteps {
			defer onHeap(ctx)()
		}
		a := ctx.Arena
		staying := vector.Alloc[int32](a, len(active))[:0]
		elements := vector.Alloc[int32](a, len(active))[:0]
		for i, row := range active {
			if lo, hi := arrays.Range(int(row)); lo+step < hi && !arrays.IsNull(int(row)) {
				staying = append(staying, int32(i))
				elements = append(elements, int32(lo+step))
			} else {
				places[row] = int32(finished.Len)
				finished.AppendRow(states, i)
			}
		}
		if len(staying) < len(active) {
			active = vector.Gather(a, active, staying)
			states = states.Select(a, staying)
		}
		var err error
		if states, err = merge(ctx, []*vector.Vector{states, arrays.Elements().Select(a, elements)}, active); err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return finished.Select(ctx.Arena, places), nil
}
