package operator

import (
	"slices"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

func bindIn(c *function.Call) (plan.Expr, error) {
	c.Display = func(args []string) string { return "(" + args[0] + " IN (" + strings.Join(args[1:], ", ") + "))" }
	c.Args = slices.Clone(c.Args)
	for arg, e := range c.Args {
		c.Args[arg] = c.Cast(e, namedLike(e.DataType(), c.Type(0)))
	}
	t, err := c.Unify(0)
	if err != nil {
		return nil, err
	}
	if err := c.ExpectOrderable(t); err != nil {
		return nil, err
	}

	keep := selector(keepAnyEqual)
	if members := constantMembers(c, t); members != nil {
		keep = setOf(members)
	}
	emptyIsFalse := len(c.Args) == 1 && !function.NullInEmptyListIsNull(c.Conf)
	call := predicate(c, keep, func(a *vector.Arena, args []*vector.Vector, kept []int32, n int) vector.Bitmap {
		nulls := vector.NullsOf(a, n, args...)
		if nulls == nil || emptyIsFalse {
			return nil
		}
		for _, row := range kept {
			nulls.Clear(int(row))
		}
		return nulls
	}, function.SeesNulls)
	if emptyIsFalse {
		call.Fn.Variant = "never NULL"
	}
	call.Fn.Reads = func(args []*vector.Vector, arg, row int) bool {
		matches := func(item *vector.Vector) bool { return vector.Compare(args[0], row, item, row) == 0 }
		return arg == 0 || (!args[0].IsNull(row) && !slices.ContainsFunc(args[1:arg], matches))
	}
	return call, nil
}

// constantMembers returns the items that are not NULL, if all are literals.
func constantMembers(c *function.Call, t *types.Type) *vector.Vector {
	members := vector.New(nil, t, len(c.Args))
	for _, item := range c.Args[1:] {
		inner := item
		if cast, ok := item.(*plan.Cast); ok {
			inner = cast.Child
		}
		literal, ok := inner.(*plan.Literal)
		if ok && inner != item {
			// An item that fails to cast must do so only when a row reaches it.
			if literal, _ = c.Fold(item); literal == nil {
				return nil
			}
		}
		if !ok {
			return nil
		}
		if literal.Value != nil {
			members.AppendValue(literal.Value)
		}
	}
	return members
}

func keepAnyEqual(a *vector.Arena, args []*vector.Vector, n int) []int32 {
	marks := vector.Zeroed[uint8](a, n)
	for _, item := range args[1:] {
		mark := a.Mark()
		for _, row := range equal.keep(a, []*vector.Vector{args[0], item}, n) {
			marks[row] = 1
		}
		a.Release(mark)
	}
	return vector.Of(types.Boolean, marks).TrueRows(a)
}

const (
	// maxScannedStrings is how many strings are compared in turn. Most differ in length, which is cheaper to see than a hash.
	maxScannedStrings = 8
	// maxDenseSpan keeps the table of a dense set, a byte for each integer, within the second-level cache.
	maxDenseSpan = 1 << 17
	// slotsPerMember keeps a hashed set sparse, since most rows miss and a miss probes until it finds a free slot.
	slotsPerMember = 4
	minSlots       = 16
)

// memberTest is a loop that keeps the rows of a flat vector that are in a set.
type memberTest func(a *vector.Arena, rows []int32, v *vector.Vector) (count int)

// setOf returns the selector of the rows whose first argument is among the members.
func setOf(members *vector.Vector) selector {
	test := hashedSet(members)
	switch {
	case members.Layout == vector.Int32:
		test = denseSet[int32](members, test)
	case members.Layout == vector.Int64:
		test = denseSet[int64](members, test)
	case members.Layout == vector.Bytes && members.Len <= maxScannedStrings:
		test = fewStrings(members)
	}

	keep := func(a *vector.Arena, v *vector.Vector) []int32 {
		rows := vector.Alloc[int32](a, v.Len)
		return dropNulls(rows[:test(a, rows, v)], v.Nulls)
	}
	return func(a *vector.Arena, args []*vector.Vector, n int) []int32 {
		if v := args[0]; v.Index != nil && v.Base.Len < n {
			return throughDictionary(a, v, keep(a, v.Base))
		}
		return keep(a, args[0].Flat(a))
	}
}

func hashedSet(members *vector.Vector) memberTest {
	size := minSlots
	for size < slotsPerMember*members.Len {
		size *= 2
	}
	// A slot holds a member's position plus one.
	slots := make([]int32, size)
	mask := uint64(size - 1)
	hashes := vector.HashRows(nil, []*vector.Vector{members}, members.Len)
	find := func(hash uint64, v *vector.Vector, row int) *int32 {
		for at := hash & mask; ; at = (at + 1) & mask {
			if member := slots[at]; member == 0 || (hashes[member-1] == hash && vector.Compare(members, int(member-1), v, row) == 0) {
				return &slots[at]
			}
		}
	}
	for member, hash := range hashes {
		*find(hash, members, member) = int32(member + 1)
	}

	return func(a *vector.Arena, rows []int32, v *vector.Vector) (count int) {
		for row, hash := range vector.HashRows(a, []*vector.Vector{v}, v.Len) {
			rows[count] = int32(row)
			count += function.OneIf(*find(hash, v, row) != 0)
		}
		return count
	}
}

// denseSet looks integers up in a table if they span a small range.
func denseSet[T int32 | int64](members *vector.Vector, otherwise memberTest) memberTest {
	values := vector.Values[T](members)
	if len(values) == 0 {
		return otherwise
	}
	lo := int64(slices.Min(values))
	span := uint64(int64(slices.Max(values)) - lo)
	if span > maxDenseSpan {
		return otherwise
	}

	table := make([]uint8, span+2) // the last stands for all that is out of range
	for _, x := range values {
		table[int64(x)-lo] = 1
	}
	return func(a *vector.Arena, rows []int32, v *vector.Vector) (count int) {
		if v.Layout != members.Layout {
			return otherwise(a, rows, v)
		}
		for row, x := range vector.Values[T](v) {
			rows[count] = int32(row)
			count += int(table[min(uint64(int64(x)-lo), span+1)])
		}
		return count
	}
}

func fewStrings(members *vector.Vector) memberTest {
	words := make([]string, members.Len)
	for i := range words {
		words[i] = members.Str(i)
	}
	return func(_ *vector.Arena, rows []int32, v *vector.Vector) (count int) {
		for row, span := range vector.Values[vector.Span](v) {
			rows[count] = int32(row)
			count += function.OneIf(slices.Contains(words, span.In(v.Heap)))
		}
		return count
	}
}
