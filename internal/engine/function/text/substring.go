package text

import (
	"math"
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

// substringBounds returns the range that SQL's position and length select of size units.
func substringBounds(size, position, length int) (lo, hi int) {
	lo = max(position-1, 0)
	if position < 0 {
		lo = size + position
	}
	hi = min(max(lo+length, 0), size)
	return min(max(lo, 0), hi), hi
}

func substringOf(s string, position, length int, binary bool) string {
	size := len(s)
	if position < 0 && !binary {
		size = countChars(s)
	}
	lo, hi := substringBounds(size, position, length)
	if binary {
		return s[lo:hi]
	}
	s = s[prefixBytes(s, lo):]
	return s[:prefixBytes(s, hi-lo)]
}

func substring(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
	in := args[0].Flat(ctx.Arena)
	positions := function.Read[int32](ctx.Arena, args[1])
	lengths := function.Read[int32](ctx.Arena, args[2])
	out, spans := vector.Make[vector.Span](ctx.Arena, result, n)
	out.Heap = in.Heap
	out.Nulls = vector.NullsOf(ctx.Arena, n, in, args[1], args[2])
	plain := isSingleByte(in)
	for row, span := range vector.Values[vector.Span](in) {
		position, length := int(positions.At(row)), int(lengths.At(row))
		if plain {
			lo, hi := substringBounds(int(span.Len), position, length)
			spans[row] = vector.Span{Off: span.Off + uint32(lo), Len: uint32(hi - lo)}
		} else {
			spans[row] = function.SpanOf(in.Heap, substringOf(span.In(in.Heap), position, length, false))
		}
	}
	return out, nil
}

func bindSubstring(c *function.Call) (plan.Expr, error) {
	c.Defaults(2, function.IntLiteral(math.MaxInt32))
	t, err := expectText(c, types.Int)
	if err != nil {
		return nil, err
	}
	return c.Scalar(t, substring, function.Total), nil
}

func bindLeft(c *function.Call) (plan.Expr, error) {
	if _, err := expectText(c, types.Int); err != nil {
		return nil, err
	}
	return c.Apply("substring", c.Args[0], function.IntLiteral(1), c.Args[1])
}

func right(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
	counts := function.Read[int32](ctx.Arena, args[1])
	return function.FillParts(ctx, result, args, n, func(s string, row int) (string, error) {
		count := max(int(counts.At(row)), 0)
		return substringOf(s, -count, count, false), nil
	})
}

func bindOverlay(c *function.Call) (plan.Expr, error) {
	c.Defaults(3, function.IntLiteral(-1))
	t := commonText(c.Args[0])
	if (c.Type(1).Kind == types.KindBinary) != (t == types.Binary) {
		return nil, c.DifferentTypes(plan.TypesOf(c.Args[:2]))
	}
	return c.Typed(t, function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		s := args[0].Str(row)
		insert := args[1].Str(row)
		position := int32(args[2].Int(row))
		length := int32(args[3].Int(row))
		binary := t == types.Binary
		if length < 0 {
			length = int32(len(insert))
			if !binary {
				length = int32(countChars(insert))
			}
		}
		dst = append(append(dst, substringOf(s, 1, int(position-1), binary)...), insert...)
		return append(dst, substringOf(s, int(position+length), math.MaxInt32, binary)...), nil
	}), function.Total, t, t, types.Int)
}

func substringIndex(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
	return function.FillParts(ctx, result, args, n, func(s string, row int) (string, error) {
		delimiter := args[1].Str(row)
		count := int(args[2].Int(row))
		if delimiter == "" || count == 0 {
			return "", nil
		}
		// Delimiters may overlap, so each search starts one byte from the last find.
		if count > 0 {
			at := -1
			for range count {
				next := strings.Index(s[at+1:], delimiter)
				if next < 0 {
					return s, nil
				}
				at += 1 + next
			}
			return s[:at], nil
		}
		end := len(s) + 1
		for range -count {
			at := strings.LastIndex(s[:end-1], delimiter)
			if at < 0 {
				return s, nil
			}
			end = at + len(delimiter)
		}
		return s[end:], nil
	})
}

var errPartZero = sparkerr.Runtime.New("INVALID_INDEX_OF_ZERO", "The index 0 is invalid: the first part is 1, and the last is -1.")

func bindSplitPart(c *function.Call) (plan.Expr, error) {
	traits := function.Nullable
	if part, ok := c.Args[2].(*plan.Literal); ok && part.Type.Kind == types.KindInt && part.Value != int32(0) {
		traits |= function.Total
	}
	return c.Typed(types.String, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		delimiters := function.Read[string](ctx.Arena, args[1])
		parts := function.Read[int32](ctx.Arena, args[2])
		return function.FillParts(ctx, result, args, n, func(s string, row int) (string, error) {
			return splitPart(s, delimiters.At(row), int(parts.At(row)))
		})
	}, traits, types.String, types.String, types.Int)
}

func splitPart(s, delimiter string, part int) (string, error) {
	switch {
	case part == 0:
		return "", errPartZero
	case delimiter == "" && (part == 1 || part == -1):
		return s, nil
	case delimiter == "":
		return "", nil
	case part < 0:
		part += strings.Count(s, delimiter) + 2
	}
	var field string
	for more := true; part > 0; part-- {
		if !more {
			return "", nil
		}
		field, s, more = strings.Cut(s, delimiter)
	}
	return field, nil
}

// side is the ends of a string that a function works on.
type side uint8

const (
	leading side = 1 << iota
	trailing
	both = leading | trailing
)

// bindSQLTrim binds trim, ltrim and rtrim, which take the characters to remove before the string.
func bindSQLTrim(ends side, keyword string) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if len(c.Args) == 2 {
			c.Args = []plan.Expr{c.Args[1], c.Args[0]}
			c.ShowLike("TRIM(" + keyword + " %[1]s FROM %[2]s)")
		}
		return ends.bindTrim(c)
	}
}

func (ends side) bindTrim(c *function.Call) (plan.Expr, error) {
	return c.Typed(types.String, ends.trim, function.Total, types.String)
}

func (ends side) trim(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
	if len(args) == 2 {
		return function.FillParts(ctx, result, args, n, func(s string, row int) (string, error) {
			if ends&leading != 0 {
				s = strings.TrimLeft(s, args[1].Str(row))
			}
			if ends&trailing != 0 {
				s = strings.TrimRight(s, args[1].Str(row))
			}
			return s, nil
		})
	}

	in := args[0].Flat(ctx.Arena)
	out, spans := vector.Make[vector.Span](ctx.Arena, result, n)
	out.Heap, out.Nulls = in.Heap, in.Nulls
	for row, span := range vector.Values[vector.Span](in) {
		for ends&leading != 0 && span.Len > 0 && in.Heap[span.Off] == ' ' {
			span.Off, span.Len = span.Off+1, span.Len-1
		}
		for ends&trailing != 0 && span.Len > 0 && in.Heap[span.Off+span.Len-1] == ' ' {
			span.Len--
		}
		spans[row] = span
	}
	return out, nil
}
