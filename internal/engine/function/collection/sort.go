package collection

import (
	"cmp"
	"slices"
	"strings"

	"vonk/internal/engine/function"
	"vonk/internal/engine/function/random"
	"vonk/internal/engine/kernel"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/types"
	"vonk/internal/engine/vector"
)

func bindSortArray(c *function.Call) (plan.Expr, error) {
	c.Defaults(1, plan.True)
	t, err := expectArray(c, 0)
	if err != nil {
		return nil, err
	}
	if c.Type(1).Kind > types.KindBoolean {
		return nil, c.WrongType(1, "BOOLEAN")
	}
	if _, err := c.Constant(1); err != nil {
		return nil, err
	}
	return c.Scalar(t, sorter(true), function.Total), expectOrderable(c, t.Elem)
}

// sorter sorts each array, in descending order if a second argument is false.
func sorter(nullsFirst bool) function.Body {
	return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		u, err := Unnest(ctx.Arena, args[0])
		if err != nil {
			return nil, err
		}
		elements, order := u.Children[0].Flat(ctx.Arena), vector.Sequence(ctx.Arena, 0, len(u.Owners))
		compare := comparer(elements, nullsFirst)
		if ascending := compare; len(args) > 1 && !vector.At[bool](args[1], 0) {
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
		return c.Scalar(t, sorter(false), function.Total), expectOrderable(c, t.Elem)
	}
	element := types.Field{Type: t.Elem, Nullable: t.ElemNullable}
	lambda, err := bindLambda(c, 1, 0, element, element)
	if err != nil {
		return nil, err
	}
	if lambda.DataType().Kind != types.KindInt {
		return nil, c.Mismatch("UNEXPECTED_RETURN_TYPE", "the comparator must give INT, and gives %s", lambda.DataType().SQL())
	}
	return higherOrder(c, t, 1, func(ctx *kernel.Context, args []*vector.Vector, lambdas []kernel.Lambda, _ int) (*vector.Vector, error) {
		u, err := Unnest(ctx.Arena, args[0])
		if err != nil {
			return nil, err
		}
		order, err := mergeSort(ctx, u, lambdas[0])
		if err != nil {
			return nil, err
		}
		return u.list(t, u.Children[0].Select(ctx.Arena, order)), nil
	}), nil
}

// merge is two neighbouring sorted runs on their way to becoming one, which is filled up to to.
type merge struct{ left, leftEnd, right, rightEnd, to int }

// mergeSort sorts all the arrays at once, so that one call of the comparator advances every merge.
func mergeSort(ctx *kernel.Context, u *Unnested, compare kernel.Lambda) ([]int32, error) {
	order, next := vector.Sequence(ctx.Arena, 0, len(u.Owners)), vector.Sequence(ctx.Arena, 0, len(u.Owners))
	defer onHeap(ctx)()
	for width := 1; ; width *= 2 {
		var merges []merge
		for _, span := range u.Spans {
			for lo, hi := span.Bounds(); lo+width < hi; lo += 2 * width {
				merges = append(merges, merge{lo, lo + width, lo + width, min(lo+2*width, hi), lo})
			}
		}
		if len(merges) == 0 {
			return order, nil
		}
		for len(merges) > 0 {
			lefts, rights, owners := make([]int32, len(merges)), make([]int32, len(merges)), make([]int32, len(merges))
			for i, m := range merges {
				lefts[i], rights[i], owners[i] = order[m.left], order[m.right], u.Owners[m.left]
			}
			signs, err := compare(ctx, []*vector.Vector{u.Children[0].Select(nil, rights), u.Children[0].Select(nil, lefts)}, owners)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			if hasNull(signs, 0, signs.Len) {
				return nil, sparkerr.Spark.New("COMPARATOR_RETURNS_NULL", "The comparator of `array_sort` gave NULL. It must give a negative number, 0 or a positive number.")
			}
			merges = advance(merges, signs, order, next)
		}
		copy(order, next)
	}
}

// advance moves one element in each merge, and returns those that have more to compare.
func advance(merges []merge, signs *vector.Vector, from, to []int32) []merge {
	open := merges[:0]
	for i, m := range merges {
		head := &m.left
		if vector.At[int32](signs, i) < 0 {
			head = &m.right
		}
		to[m.to] = from[*head]
		*head++
		if m.to++; m.left < m.leftEnd && m.right < m.rightEnd {
			open = append(open, m)
		} else {
			copy(to[m.to:], from[m.left:m.leftEnd])
			copy(to[m.to:], from[m.right:m.rightEnd])
		}
	}
	return open
}

func bindShuffle(c *function.Call) (plan.Expr, error) {
	c.ShowFirst(c.Name, 1)
	t, err := expectArray(c, 0)
	if err != nil {
		return nil, err
	}
	seed, err := random.Seed(c, 1)
	if err != nil {
		return nil, err
	}
	return c.Stateful(t, func() function.Body {
		var source *random.Twister
		shuffle := rearrange(func(_ []*vector.Vector, _ int, rows []int32) {
			// Spark's inside-out Fisher-Yates, which draws for the first element too.
			for i, row := range rows {
				j := source.IntN(int32(i + 1))
				rows[i], rows[j] = rows[j], row
			}
		})
		return func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
			if source == nil {
				source = random.NewTwister(seed + int64(ctx.Partition))
			}
			return shuffle(ctx, result, args, n)
		}
	}, function.Total|function.Volatile), nil
}
