package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// bindPadChars pads the strings in a value with spaces, and cuts none. The arguments after the value are literals: the
// length of each STRING in its type, from left to right, or 0 for one that is not a CHAR.
func bindPadChars(c *function.Call) (plan.Expr, error) {
	var lengths []int
	for arg := 1; arg < len(c.Args); arg++ {
		literal, err := c.Constant(arg)
		if err != nil {
			return nil, err
		}
		length, _ := literal.Value.(int32)
		lengths = append(lengths, int(length))
	}
	return c.Scalar(c.Type(0), func(ctx *kernel.Context, _ *types.Type, args []*vector.Vector, _ int) (*vector.Vector, error) {
		padded, _ := padChars(ctx.Arena, args[0], lengths)
		return padded, nil
	}, function.Total), nil
}

// padChars also returns the lengths that it has not used.
func padChars(a *vector.Arena, v *vector.Vector, lengths []int) (_ *vector.Vector, rest []int) {
	switch {
	case len(lengths) == 0 || !v.Type.Contains(types.KindString):
		return v, lengths
	case v.Type.Kind == types.KindString:
		return padStrings(a, v, lengths[0]), lengths[1:]
	}
	out := *v.Flat(a)
	out.Stable = false
	out.Children = slices.Clone(out.Children)
	for i, child := range out.Children {
		out.Children[i], lengths = padChars(a, child, lengths)
	}
	return &out, lengths
}

func padStrings(a *vector.Arena, v *vector.Vector, length int) *vector.Vector {
	missing := func(row int) int { return max(0, length-utf8.RuneCountInString(v.Str(row))) }
	first := 0
	for first < v.Len && (v.IsNull(first) || missing(first) == 0) {
		first++
	}
	if first == v.Len { // Most writers have padded already.
		return v
	}
	out := vector.New(a, v.Type, v.Len)
	for row := range v.Len {
		if v.IsNull(row) {
			out.AppendNull()
		} else {
			out.AppendString(v.Str(row) + strings.Repeat(" ", missing(row)))
		}
	}
	return out
}
