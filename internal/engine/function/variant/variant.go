// Package variant holds the functions of VARIANT. Its encoding is in data/variant, and its casts are in function/cast.
package variant

import (
	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/variant"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/function/cast"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/sparkerr"
)

var duplicateKeys = conf.Declare("spark.sql.variant.allowDuplicateKeys", "false", conf.Bool,
	"parse_json keeps the last of an object's duplicate keys, which are otherwise an error.")

// Defs defines the package's functions.
func Defs() []function.Def {
	one := function.Exactly(1)
	input := []string{"input"}
	return []function.Def{
		{Name: "is_variant_null", Args: one, Bind: ofVariant(bindIsNull)},
		{Name: "parse_json", Args: one, Bind: bindParse},
		{Name: "schema_of_variant", Args: one, Bind: ofVariant(bindSchema)},
		{Name: "schema_of_variant_agg", Kind: function.AggregateKind, Args: one, Bind: ofVariant(bindSchemaAggregate)},
		{Name: "to_variant_object", Args: one, Bind: bindToObject},
		{Name: "try_parse_json", Args: one, Try: true, Bind: bindParse},
		{Name: "try_variant_get", Args: function.Between(2, 3), Try: true, Bind: bindGet},
		{Name: "variant_explode", Kind: function.GeneratorKind, Args: one, Params: input, Bind: ofVariant(bindExplode)},
		{Name: "variant_explode_outer", Kind: function.GeneratorKind, Args: one, Params: input, Bind: ofVariant(bindExplodeOuter)},
		{Name: "variant_get", Args: function.Between(2, 3), Bind: bindGet},
	}
}

// ofVariant checks that the argument is a variant before it binds.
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
			v := variant.At(args[0], row)
			return !v.IsMissing() && v.IsNull(), nil
		})
	}, function.NeverNull), nil
}

func bindParse(c *function.Call) (plan.Expr, error) {
	if err := c.ExpectStrings(0); err != nil {
		return nil, err
	}
	allowsDuplicates := function.Obey(c, duplicateKeys)
	var traits function.Trait
	isTry := c.Def().Try
	if isTry {
		traits = function.Total | function.Nullable
	}
	return c.Stateful(types.Variant, func() function.Body {
		builder := &variant.Builder{DuplicateKeys: allowsDuplicates}
		return function.Rows(func(out *vector.Vector, args []*vector.Vector, row int) error {
			text := args[0].Str(row)
			err := builder.AppendParsed(out, text)
			switch {
			case err == nil:
				return nil
			case isTry:
				return function.ErrNull
			}
			return sparkerr.Spark.New("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
				"parse_json cannot parse the malformed record %.200q (%v). Use try_parse_json to get NULL instead.", text, err)
		})
	}, traits), nil
}

func bindToObject(c *function.Call) (plan.Expr, error) {
	if t := c.Type(0); !t.IsNested() || !function.CanCast(types.Variant, t, plan.CastANSI) {
		return nil, c.Mismatch("CAST_WITHOUT_SUGGESTION", "%s is not a struct, map or array that a VARIANT can hold", t.SQL())
	}
	return c.Stateful(types.Variant, cast.ToVariant), nil
}

func bindExplode(c *function.Call) (plan.Expr, error)      { return explodeCall(c, false), nil }
func bindExplodeOuter(c *function.Call) (plan.Expr, error) { return explodeCall(c, true), nil }

func explodeCall(c *function.Call, outer bool) plan.Expr {
	return &plan.GeneratorCall{Args: c.Args, Outer: outer, Fn: &kernel.Generator{
		Name: "variant_explode",
		Fields: []types.Field{
			{Name: "pos", Type: types.Int, Nullable: outer},
			{Name: "key", Type: types.String, Nullable: true},
			{Name: "value", Type: types.Variant, Nullable: outer},
		},
		New: func() func(*kernel.Context, []*vector.Vector, int) (*vector.Batch, []int32, error) { return explode },
	}}
}

func explode(ctx *kernel.Context, args []*vector.Vector, n int) (out *vector.Batch, inputRows []int32, _ error) {
	out = vector.NewBatch(ctx.Arena, []*types.Type{types.Int, types.String, types.Variant}, n)
	positions, keys, values := out.Cols[0], out.Cols[1], out.Cols[2]
	var builder variant.Builder
	for row := range n {
		v := variant.At(args[0], row)
		if !v.IsContainer() {
			continue
		}
		members := v.Members()
		for i := range members.Len {
			vector.Push(positions, int32(i))
			if v.IsObject() {
				keys.AppendString(members.Key(i))
			} else {
				keys.AppendNull()
			}
			if err := builder.AppendCopy(values, members.At(i)); err != nil {
				return nil, nil, err
			}
			inputRows = append(inputRows, int32(row))
		}
	}
	out.Len = len(inputRows)
	return out, inputRows, nil
}
