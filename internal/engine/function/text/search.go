package text

import (
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// bindPart binds contains, startswith or endswith. With a constant it is the LIKE that has before and
// after around that constant.
func bindPart(has func(s, part string) bool, before, after string) function.Binder {
	general := function.Binary(func(s, part string) (bool, error) { return has(s, part), nil })
	return func(c *function.Call) (plan.Expr, error) {
		t, traits := commonText(c.Args...), function.Total
		if t == types.Binary {
			traits |= function.Nullable
		}
		return c.Typed(types.Boolean, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
			part, ok := constant(args[1])
			if !ok {
				return general(ctx, result, args, n)
			}
			p := likePattern{{{text: part}}}
			if before != "" {
				p = likePattern{nil, p[0]}
			}
			if after != "" {
				p = append(p, nil)
			}
			return p.matchAll(ctx.Arena, args[0]), nil
		}, traits, t)
	}
}

func instr(s, part string) (int32, error) { return indexFrom(s, part, 0), nil }

// indexFrom returns the position of part in s, counting from 1, after the first characters; or 0.
func indexFrom(s, part string, first int) int32 {
	if part == "" {
		return 1
	}
	s = s[skip(s, first):]
	at := strings.Index(s, part)
	if at < 0 {
		return 0
	}
	return int32(first + countChars(s[:at]) + 1)
}

func bindLocate(c *function.Call) (plan.Expr, error) {
	c.Defaults(2, function.IntLiteral(1))
	if err := c.Expect(types.String, types.String, types.Int); err != nil {
		return nil, err
	}
	call := c.Scalar(types.Int, function.RowsWithNulls(func(out *vector.Vector, args []*vector.Vector, row int) error {
		var position int32
		if !args[2].IsNull(row) {
			if args[0].IsNull(row) || args[1].IsNull(row) {
				return function.ErrNull
			}
			if start := int(args[2].Int(row)); start > 0 {
				position = indexFrom(args[1].Str(row), args[0].Str(row), start-1)
			}
		}
		vector.Push(out, position)
		return nil
	}), function.Total, function.SeesNulls)
	call.Fn.Nullable, call.Fn.LastArgFirst = plan.AnyNullable(c.Args[:2]), true
	call.Fn.Reads = func(args []*vector.Vector, arg, row int) bool { return arg == 2 || !args[2].IsNull(row) }
	return call, nil
}

func findInSet(s, list string) (int32, error) {
	var position int32
	for item := range strings.SplitSeq(list, ",") {
		position++
		if item == s {
			return position, nil
		}
	}
	return 0, nil
}
