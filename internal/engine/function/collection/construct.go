package collection

import (
	"fmt"
	"slices"
	"strconv"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/kernel"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/function"
	"vonk/internal/engine/plan"
)

var emptyHasStringType = conf.Declare("spark.sql.legacy.createEmptyCollectionUsingStringType", "false", conf.Bool,
	"array() and map() hold strings, and not values without a type.")

// memberType returns the type of the members of a collection that is written out, given the one that they have in common.
func memberType(c *function.Call, common *types.Type) *types.Type {
	if len(c.Args) == 0 && emptyHasStringType.In(c.Conf) {
		return types.String
	}
	return common
}

func bindArray(c *function.Call) (plan.Expr, error) {
	elem, err := c.Unify(0)
	if err != nil {
		return nil, err
	}
	elem = memberType(c, elem)
	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		return listOf(result, evenSpans(ctx.Arena, n, len(args)), nil, Alternate(ctx.Arena, elem, args, n)), nil
	}
	return c.Scalar(types.Array(elem, plan.AnyNullable(c.Args)), body, function.Total|function.NeverNull), nil
}

// Alternate returns the first row of each of the parts, then the second of each, and so on.
func Alternate(a *vector.Arena, t *types.Type, parts []*vector.Vector, n int) *vector.Vector {
	all := vector.New(a, t, n*len(parts))
	rows := vector.Alloc[int32](a, n*len(parts))
	for i, part := range parts {
		start := all.Len
		mask := -1
		if part.IsConst() {
			part = part.Base
			mask = 0
		}
		for row := range n {
			rows[row*len(parts)+i] = int32(start + row&mask)
		}
		all.Append(part)
	}
	return all.Select(a, rows)
}

func evenSpans(a *vector.Arena, n, size int) []vector.Span {
	spans := vector.Alloc[vector.Span](a, n)
	for row := range spans {
		spans[row] = vector.Span{Off: uint32(row * size), Len: uint32(size)}
	}
	return spans
}

func bindMap(c *function.Call) (plan.Expr, error) {
	if len(c.Args)%2 != 0 {
		return nil, c.WrongCount("a value for each key")
	}
	keyType, err := unifyAlternate(c, 0, "CREATE_MAP_KEY_DIFF_TYPES", "keys")
	if err != nil {
		return nil, err
	}
	valueType, err := unifyAlternate(c, 1, "CREATE_MAP_VALUE_DIFF_TYPES", "values")
	if err != nil {
		return nil, err
	}
	nullable := plan.AnyNullable(everyOther(c.Args, 1))

	body := func(ctx *kernel.Context, result *types.Type, args []*vector.Vector, n int) (*vector.Vector, error) {
		keys := Alternate(ctx.Arena, result.Key, everyOther(args, 0), n)
		values := Alternate(ctx.Arena, result.Elem, everyOther(args, 1), n)
		return listOf(result, evenSpans(ctx.Arena, n, len(args)/2), nil, keys, values), nil
	}
	return makeMap(c, types.Map(keyType, valueType, nullable), body, function.NeverNull)
}

// unifyAlternate casts every other argument, from the first given on, to their common type.
func unifyAlternate(c *function.Call, first int, mismatch, role string) (*types.Type, error) {
	common, ok := c.CommonType(plan.TypesOf(everyOther(c.Args, first))...)
	if !ok {
		return nil, c.Mismatch(mismatch, "all %s must have the same type", role)
	}
	for arg := first; arg < len(c.Args); arg += 2 {
		c.SetArg(arg, c.Cast(c.Args[arg], common))
	}
	return memberType(c, common), nil
}

func everyOther[T any](all []T, first int) (some []T) {
	for i := first; i < len(all); i += 2 {
		some = append(some, all[i])
	}
	return some
}

func bindStruct(c *function.Call) (plan.Expr, error) {
	names := make([]string, len(c.Args))
	for arg := range names {
		names[arg] = argName(c, arg)
		if names[arg] == "" {
			names[arg] = "col" + strconv.Itoa(arg+1)
		}
	}
	return structOf(names, c.Args), nil
}

func argName(c *function.Call, arg int) string {
	if arg < len(c.ArgNames) {
		return c.ArgNames[arg]
	}
	return ""
}

func bindNamedStruct(c *function.Call) (plan.Expr, error) {
	if len(c.Args)%2 != 0 {
		return nil, c.WrongCount("a value for each name")
	}
	var names []string
	var values []plan.Expr
	for arg := 0; arg < len(c.Args); arg += 2 {
		name, err := c.Fold(c.Args[arg])
		switch {
		case err != nil:
			return nil, err
		case name == nil || name.Type.Kind != types.KindString:
			return nil, c.Mismatch("CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING", "argument %d must be a constant string", arg+1)
		case name.Value == nil:
			return nil, c.Mismatch("UNEXPECTED_NULL", "the name of a field cannot be NULL")
		}
		names = append(names, name.String())
		values = append(values, c.Args[arg+1])
	}
	return structOf(names, values), nil
}

// structOf returns a call whose arguments are the fields of a struct.
func structOf(names []string, values []plan.Expr) *plan.Call {
	fields := make([]types.Field, len(values))
	for i, value := range values {
		fields[i] = types.Field{Name: names[i], Type: value.DataType(), Nullable: value.IsNullable()}
		switch value := value.(type) {
		case *plan.Column:
			fields[i].Metadata = value.Metadata
		case *plan.Field:
			fields[i].Metadata = value.Child.DataType().Fields[value.Ordinal].Metadata
		}
	}

	t := types.Struct(fields...)
	compute := func(_ *kernel.Context, args []*vector.Vector, n int) (*vector.Vector, error) {
		return vector.StructOf(t, n, slices.Clone(args)), nil
	}
	return &plan.Call{
		Args: values,
		Fn: &kernel.Scalar{
			Name:    "struct",
			Variant: fmt.Sprintf("%q", names),
			Type:    t,
			Total:   true,
			New:     func() kernel.Func { return compute },
		},
	}
}
