package text

import (
	"strings"

	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

// partTest is contains, startswith or endswith. With a constant part it is a LIKE, with % before or after the part.
type partTest struct {
	has                 func(s, part string) bool
	anyBefore, anyAfter bool
}

func (k partTest) bind(c *function.Call) (plan.Expr, error) {
	t := commonText(c.Args...)
	traits := function.Total
	if t == types.Binary {
		traits |= function.Nullable
	}
	general := function.Binary(func(s, part string) (bool, error) { return k.has(s, part), nil })
	return c.Typed(types.Boolean, func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		part, ok := constant(args[1])
		if !ok {
			return general(ctx, result, args, n)
		}
		p := likePattern{{{text: part}}}
		if k.anyBefore {
			p = likePattern{nil, p[0]}
		}
		if k.anyAfter {
			p = append(p, nil)
		}
		return p.matchAll(ctx.Arena, args[0]), nil
	}, traits, t)
}

func instr(s, part string) (int32, error) { return indexFrom(s, part, 0), nil }

// indexFrom returns the position of part in s, counting from 1, after the first characters; or 0.
func indexFrom(s, part string, first int) int32 {
	if part == "" {
		return 1
	}
	s = s[prefixBytes(s, first):]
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
	call.Fn.Nullable = plan.AnyNullable(c.Args[:2])
	call.Fn.LastArgFirst = true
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
