package variant

import (
	"regexp"
	"strconv"
	"strings"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/variant"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/function/serde"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

func bindGet(c *function.Call) (plan.Expr, error) {
	c.ShowFirst(c.Name, 2)
	to := types.Variant
	if len(c.Args) == 3 {
		var err error
		if to, err = serde.Schema(c, 2); err != nil {
			return nil, err
		}
		c.Args = c.Args[:2]
	}
	if err := c.ExpectExactly(types.Variant, types.String); err != nil {
		return nil, err
	}
	if !function.CanCast(types.Variant, to, plan.CastANSI) {
		return nil, c.Mismatch("CAST_WITHOUT_SUGGESTION", "a VARIANT cannot be cast to %s", to.SQL())
	}

	strict := !c.Def().Try
	zone := c.Zone()
	return c.Stateful(to, func() function.Body {
		paths := function.Memo(parsePath)
		return cast.FromVariant(strict, zone, func(v variant.Value, args []*vector.Vector, row int) (variant.Value, error) {
			if args[1].IsNull(row) {
				return variant.Value{}, nil
			}
			path, err := paths(args[1].Str(row))
			return follow(v, path), err
		})
	}, function.Nullable), nil
}

// step is a key of an object, or an index of an array.
type step struct {
	key     string
	index   int
	isIndex bool
}

// stepSyntax matches .key, ['key'], ["key"] or [0], each with a group of its own.
var stepSyntax = regexp.MustCompile(`^(?:\.([^.\[]+)|\['([^']*)'\]|\["([^"]*)"\]|\[(\d+)\])`)

func parsePath(text string) (path []step, _ error) {
	rest, ok := strings.CutPrefix(text, "$")
	if !ok {
		return nil, invalidPath(text)
	}
	for rest != "" {
		match := stepSyntax.FindStringSubmatch(rest)
		if match == nil {
			return nil, invalidPath(text)
		}
		next := step{key: match[1] + match[2] + match[3], isIndex: match[4] != ""}
		if next.isIndex {
			next.index, _ = strconv.Atoi(match[4]) // Out of range, it is the greatest int.
		}
		path = append(path, next)
		rest = rest[len(match[0]):]
	}
	return path, nil
}

func invalidPath(text string) error {
	return sparkerr.Runtime.New("INVALID_VARIANT_GET_PATH",
		"%q is not a valid variant path. A path starts with $, followed by any of .name, ['name'] and [0].", text)
}

// follow returns the missing value if there is nothing at the path.
func follow(v variant.Value, path []step) variant.Value {
	for _, next := range path {
		switch {
		case !next.isIndex && v.IsObject():
			v = v.Members().Field(next.key)
		case next.isIndex && v.IsArray() && next.index < v.Members().Len:
			v = v.Members().At(next.index)
		default:
			return variant.Value{}
		}
	}
	return v
}
