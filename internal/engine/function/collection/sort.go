package collection

import (
	"cmp"
	"slices"
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/random"
	javarandom "vonk/internal/engine/java/random"
	"vonk/internal/engine/plan"
)

func bindSortArray(c *function.Call) (plan.Expr, error) {
	c.Defaults(1, plan.True)
	t, err := expectArray(c, 0)
	if err != nil {
		return nil, err
	}
	if _, err := c.Constant(1); err != nil {
		return nil, err
	}
	if kind := c.Type(1).Kind; kind != types.KindBoolean && kind != types.KindNull {
		return nil, c.WrongType(1, "BOOLEAN")
	}
	return c.Scalar(t, sorter(true), function.Total), c.ExpectOrderable(t.Elem)
}

// sorter sorts each array, in descending order if a second argument is false.
func sorter(nullsFirst bool) function.Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		u, err := Unnest(ctx.Arena, args[0])
		if err != nil {
			return nil, err
		}
		elements := u.Children[0].Flat(ctx.Arena)
		order := vector.Sequence(ctx.Arena, 0, len(u.Owners))
		compare := comparer(elements, nullsFirst)
		ascending := compare
		if len(args) > 1 && !vector.At[bool](args[1], 0) {
			compare = func(i, j int32) int { return ascending(j, i) }
		}
		for _, span := range u.Spans {
			// Breaking ties by position is as good as a stable sort, and faster.
			slices.SortFunc(order[span.Off:span.Off+span.Len], func(i, j int32) int { return cmp.Or(compare(i, j), int(i-j)) })
		}
		return listOf(result, u.Spans, vector.NullsOf(ctx.Arena, n, args...), elements.Select(ctx.Arena, order)), nil
	}
}

// comparer orders the rows of a flat vector.
func comparer(v *vector.Vector, nullsFirst bool) func(i, j int32) int {
	if v.Nulls == nil {
		switch v.Layout {
		case vector.Int32:
			values := vector.Values[int32](v)
			return func(i, j int32) int { return cmp.Compare(values[i], values[j]) }
		case vector.Int64:
			values := vector.Values[int64](v)
			return func(i, j int32) int { return cmp.Compare(values[i], values[j]) }
		case vector.Bytes:
			spans := vector.Values[vector.Span](v)
			return func(i, j int32) int { return strings.Compare(spans[i].In(v.Heap), spans[j].In(v.Heap)) }
		default: // The general comparison below serves the other layouts.
		}
	}

	return func(i, j int32) int {
		if !nullsFirst && v.Nulls.Get(int(i)) != v.Nulls.Get(int(j)) {
			i, j = j, i
		}
		return vector.Compare(v, int(i), v, int(j))
	}
}

// defaultComparator is how Spark names the comparator that array_sort has when given none.
var defaultComparator = strings.ReplaceAll("lambdafunction((IF(((x IS NULL) AND (x IS NULL)), 0, (IF((x IS NULL), 1, (IF((x IS NULL), -1, "+
	"(IF((x < x), -1, (IF((x > x), 1, 0)))))))))), x, x)", "x", "namedlambdavariable()")

func bindArraySort(c *function.Call) (plan.Expr, error) {
	t, err := expectArray(c, 0)
	if err != nil {
		return nil, err
	}
	if len(c.Args) == 1 {
		c.ShowAs(c.Name, defaultComparator)
		return c.Scalar(t, sorter(false), function.Total), c.ExpectOrderable(t.Elem)
	}

	element := types.Field{Type: t.Elem, Nullable: t.ElemNullable}
	lambda, err := bindLambda(c, 1, 0, element, element)
	if err != nil {
		return nil, err
	}
	if lambda.DataType().Kind != types.KindInt {
		return nil, c.Mismatch("UNEXPECTED_RETURN_TYPE", "the comparator must return INT, but it returns %s", lambda.DataType().SQL())
	}

	return higherOrder(c, t, 1, func(ctx *kernel.Context, args []*vector.Vector, lambdas []kernel.Lambda, _ int) (*vector.Vector, error) {
		u, err := Unnest(ctx.Arena, args[0])
		if err != nil {
			return nil, err
		}
		order, err := sortBy(ctx, u, lambdas[0])
		if err != nil {
			return nil, err
		}
		return u.list(t, u.Children[0].Select(ctx.Arena, order)), nil
	}), nil
}

func bindShuffle(c *function.Call) (plan.Expr, error) {
	c.ShowFirst(c.Name, 1)
	t, err := expectArray(c, 0)
	if err != nil {
		return nil, err
	}
	from, err := random.SeedOf(c, 1)
	if err != nil {
		return nil, err
	}

	return from.Call(c, t, func(seed int64) function.Body {
		var source *javarandom.Twister
		shuffle := rearrange(func(_ []*vector.Vector, _ int, rows []int32) {
			// Spark's inside-out Fisher-Yates, which draws for the first element too.
			for i, row := range rows {
				j := source.IntN(int32(i + 1))
				rows[i], rows[j] = rows[j], row
			}
		})
		return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
			if source == nil {
				source = javarandom.NewTwister(seed + int64(ctx.Partition))
			}
			return shuffle(ctx, result, args, n)
		}
	}, function.Total), nil
}
