// Package variant holds the functions and casts of VARIANT, whose bytes are those of Parquet's
// Variant Binary Encoding: a value, and metadata that holds the keys of its objects.
package variant

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/text"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/format/textual"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/aggregate"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var (
	duplicateKeys = conf.Declare("spark.sql.variant.allowDuplicateKeys", "false", conf.Bool, "parse_json keeps the last of an object's equal keys, which are otherwise an error.")
	errNotJSON    = errors.New("it is not JSON")
)

// Defs defines the package's functions.
func Defs() []function.Def {
	one, input := function.Exactly(1), []string{"input"}
	return []function.Def{
		{Name: "is_variant_null", Args: one, Bind: ofVariant(bindIsNull)},
		{Name: "parse_json", Args: one, Bind: bindParse},
		{Name: "schema_of_variant", Args: one, Bind: ofVariant(bindSchema)},
		{Name: "schema_of_variant_agg", Kind: function.AggregateKind, Args: one, Bind: ofVariant(bindSchemaOfAll)},
		{Name: "to_variant_object", Args: one, Bind: bindToObject},
		{Name: "try_parse_json", Args: one, Bind: bindParse},
		{Name: "try_variant_get", Args: function.Between(2, 3), Bind: bindGet},
		{Name: "variant_explode", Kind: function.GeneratorKind, Args: one, Params: input, Bind: ofVariant(bindExplode)},
		{Name: "variant_explode_outer", Kind: function.GeneratorKind, Args: one, Params: input, Bind: ofVariant(bindExplode)},
		{Name: "variant_get", Args: function.Between(2, 3), Bind: bindGet},
	}
}

func init() {
	cast.Variant.Kernel = func(c *plan.Cast) kernel.Func {
		if c.To.Kind == types.KindVariant {
			return encoding().Returning(c.To)
		}
		return extracting(c.Mode != plan.CastTry, c.Zone, nil).Returning(c.To)
	}
	text.AppendVariant = func(dst []byte, v *vector.Vector, row int, zone *calendar.Zone) []byte {
		return valueAt(v, row).appendJSON(dst, zone)
	}
}

func ofVariant(bind function.Binder) function.Binder {
	return func(c *function.Call) (plan.Expr, error) {
		if err := c.ExpectExactly(types.Variant); err != nil {
			return nil, err
		}
		return bind(c)
	}
}

func bindIsNull(c *function.Call) (plan.Expr, error) {
	return c.Scalar(types.Boolean, func(ctx *kernel.Context, t *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		return function.Fill(ctx, t, nil, n, func(row int) (bool, error) {
			v := valueAt(args[0], row)
			return !v.missing() && v.isNull(), nil
		})
	}, function.NeverNull), nil
}

func bindParse(c *function.Call) (plan.Expr, error) {
	if err := c.ExpectStrings(0); err != nil {
		return nil, err
	}
	try := c.Name == "try_parse_json"
	duplicates := function.Obey(c, duplicateKeys)
	traits := function.Trait(0)
	if try {
		traits = function.Total | function.Nullable
	}
	return c.Stateful(types.Variant, func() function.Body {
		b := &Builder{DuplicateKeys: duplicates}
		return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
			switch err := b.AppendParsed(out, args[0].Str(row)); {
			case err != nil && try:
				return function.ErrNull
			case err != nil:
				return sparkerr.Spark.New("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "parse_json cannot read %.200q (%v). try_parse_json gives NULL instead.", args[0].Str(row), err)
			}
			return nil
		})
	}, traits), nil
}

func bindSchema(c *function.Call) (plan.Expr, error) {
	return c.Scalar(types.String, function.RowAppender(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		return appendSchema(dst, valueAt(args[0], row).schema()), nil
	})), nil
}

func bindSchemaOfAll(c *function.Call) (plan.Expr, error) {
	return aggregate.Sketching(c, types.String, false, func() aggregate.Sketch { return &schemaSketch{types.Null} }), nil
}

func bindToObject(c *function.Call) (plan.Expr, error) {
	if t := c.Type(0); !t.IsNested() || !function.CanCast(types.Variant, t, plan.CastANSI) {
		return nil, c.Mismatch("CAST_WITHOUT_SUGGESTION", "%s is no struct, map or array that a VARIANT can hold", t.SQL())
	}
	return c.Stateful(types.Variant, encoding), nil
}

func bindGet(c *function.Call) (plan.Expr, error) {
	c.ShowFirst(c.Name, 2)
	to := types.Variant
	strict := c.Name == "variant_get"
	zone := c.Zone()
	if len(c.Args) == 3 {
		var err error
		if to, err = textual.SchemaArg(c, 2); err != nil {
			return nil, err
		}
		c.Args = c.Args[:2]
	}
	if err := c.ExpectExactly(types.Variant, types.String); err != nil {
		return nil, err
	}
	if !function.CanCast(types.Variant, to, plan.CastANSI) {
		return nil, c.Mismatch("CAST_WITHOUT_SUGGESTION", "a VARIANT cannot be read as %s", to.SQL())
	}
	return c.Stateful(to, func() function.Body {
		paths := function.Memo(parsePath)
		return extracting(strict, zone, func(v value, args []*vector.Vector, row int) (value, error) {
			if args[1].IsNull(row) {
				return value{}, nil
			}
			path, err := paths(args[1].Str(row))
			return v.follow(path), err
		})
	}, function.Nullable), nil
}

// step is an index, or if that is negative a key.
type step struct {
	key   string
	index int
}

var stepSyntax = regexp.MustCompile(`^(?:\.([^.\[]+)|\['([^']*)'\]|\["([^"]*)"\]|\[(\d+)\])`)

func parsePath(text string) (path []step, _ error) {
	rest, ok := strings.CutPrefix(text, "$")
	for ok && rest != "" {
		match := stepSyntax.FindStringSubmatch(rest)
		ok = match != nil
		if ok {
			next := step{key: match[1] + match[2] + match[3], index: -1}
			if match[4] != "" {
				next.index, _ = strconv.Atoi(match[4]) // out of range, it is the greatest int
			}
			path, rest = append(path, next), rest[len(match[0]):]
		}
	}
	if !ok {
		return nil, sparkerr.Runtime.New("INVALID_VARIANT_GET_PATH", "%q is no path. A path is $ and then any of .name, ['name'] and [0].", text)
	}
	return path, nil
}

func (v value) follow(path []step) value {
	for _, next := range path {
		switch {
		case v.missing():
		case next.index < 0 && v.data[0]&3 == basicObject:
			v = v.members().field(next.key)
		case next.index >= 0 && v.data[0]&3 == basicArray && next.index < v.members().count:
			v = v.members().at(next.index)
		default:
			v = value{}
		}
	}
	return v
}

func bindExplode(c *function.Call) (plan.Expr, error) {
	outer := c.Name == "variant_explode_outer"
	return &plan.GeneratorCall{Args: c.Args, Outer: outer, Fn: &kernel.Generator{Name: "variant_explode",
		Fields: []types.Field{{Name: "pos", Type: types.Int, Nullable: outer}, {Name: "key", Type: types.String, Nullable: true}, {Name: "value", Type: types.Variant, Nullable: outer}},
		New:    func() func(*kernel.Context, []*vector.Vector, int) (*vector.Batch, []int32, error) { return explode }}}, nil
}

func explode(ctx *kernel.Context, args []*vector.Vector, n int) (out *vector.Batch, from []int32, _ error) {
	out = vector.NewBatch(ctx.Arena, []*types.Type{types.Int, types.String, types.Variant}, n)
	var b Builder
	for row := range n {
		v := valueAt(args[0], row)
		if v.missing() || v.data[0]&3 < basicObject {
			continue
		}
		for m, i := v.members(), 0; i < m.count; i++ {
			vector.Push(out.Cols[0], int32(i))
			if m.keySize > 0 {
				out.Cols[1].AppendString(m.key(i))
			} else {
				out.Cols[1].AppendNull()
			}
			b.copy(m.at(i))
			if err := b.finish(out.Cols[2]); err != nil {
				return nil, nil, err
			}
			from = append(from, int32(row))
		}
	}
	out.Len = len(from)
	return out, from, nil
}
